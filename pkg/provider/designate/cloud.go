package designate

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"
	"gopkg.in/yaml.v2"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
)

const defaultSecret = "openstack-credentials" //nolint:gosec // It is the Secret's name.

// SecretName returns the Secret that Open reads.
func SecretName(spec v1alpha1.Designate) string {
	if spec.SecretRef != nil {
		return spec.SecretRef.Name
	}
	return defaultSecret
}

// cloud is one entry of clouds.yaml, ready for use.
type cloud struct {
	auth     gophercloud.AuthOptions
	endpoint gophercloud.EndpointOpts
	tls      *tls.Config
}

func loadCloud(ctx context.Context, spec v1alpha1.Designate, env provider.Env) (cloud, error) {
	name := SecretName(spec)
	secret, err := env.ReadSecret(ctx, name)
	if errors.Is(err, provider.ErrNoSecret) && env.Workstation {
		return usersCloud(name, cmp.Or(spec.Cloud, os.Getenv("OS_CLOUD")))
	}
	if err != nil {
		return cloud{}, err
	}
	parsed, err := parseSecret(secret, spec.Cloud)
	if err != nil {
		return cloud{}, provider.BadSecret(name, err.Error())
	}
	return parsed, nil
}

func usersCloud(secretName, cloudName string) (cloud, error) {
	if parsed, ok := parseClouds(clouds.WithCloudName(cloudName)); ok {
		return parsed, nil
	}
	return cloud{}, provider.Errorf(provider.Misconfigured, "there is no Secret %s, and your own clouds.yaml has no usable cloud %q; "+
		"check designate.cloud or OS_CLOUD, OS_CLIENT_CONFIG_FILE, and the files that the entry names", secretName, cloudName)
}

// parseClouds drops gophercloud's error, which can quote the file.
func parseClouds(options ...clouds.ParseOption) (parsed cloud, ok bool) {
	defer func() { _ = recover() }() // gophercloud panics on an entry with no auth.
	var err error
	parsed.auth, parsed.endpoint, parsed.tls, err = clouds.Parse(options...)
	return parsed, err == nil
}

func parseSecret(secret provider.Secret, name string) (cloud, error) {
	entry, err := chooseEntry(secret.Text("clouds.yaml"), name)
	if err != nil {
		return cloud{}, err
	}
	if entry.AuthInfo == nil || !isWebAddress(entry.AuthInfo.AuthURL) {
		return cloud{}, errors.New("the cloud's auth.auth_url must be an http or https URL")
	}
	// OpenShift's copy names a CA file that only its own pods have, and a profile lives in a file that we lack.
	authority := secret.Text("cacert")
	if _, err := os.Stat(entry.CACertFile); err != nil || authority != "" {
		entry.CACertFile = ""
	}
	entry.Cloud, entry.Profile = "", ""
	fillDomains(entry.AuthInfo)

	const only = "only"
	text, err := yaml.Marshal(clouds.Clouds{Clouds: map[string]clouds.Cloud{only: entry}})
	parsed, ok := parseClouds(clouds.WithCloudsYAML(bytes.NewReader(text)), clouds.WithCloudName(only), clouds.WithRegion(""), clouds.WithEndpointType(""))
	if err != nil || !ok {
		return cloud{}, errors.New("the cloud's cacert, cert, key or system_scope cannot be used")
	}
	if authority != "" {
		if parsed.tls, ok = provider.Trusting(parsed.tls, authority); !ok {
			return cloud{}, errors.New("its key cacert holds no PEM certificate")
		}
	}
	return parsed, nil
}

func chooseEntry(text, name string) (clouds.Cloud, error) {
	var file clouds.Clouds
	// The parser's error quotes the input.
	if yaml.Unmarshal([]byte(text), &file) != nil {
		return clouds.Cloud{}, errors.New("its key clouds.yaml is not valid YAML in the form of a clouds.yaml")
	}
	names := slices.Sorted(maps.Keys(file.Clouds))
	switch _, found := file.Clouds[name]; {
	case len(names) == 0:
		return clouds.Cloud{}, errors.New("it needs the key clouds.yaml, with at least one entry under clouds")
	case name == "" && len(names) == 1:
		name = names[0]
	case !found:
		return clouds.Cloud{}, fmt.Errorf("set designate.cloud to one of its clouds: %.300s", strings.Join(names, ", "))
	}
	return file.Clouds[name], nil
}

func isWebAddress(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

// fillDomains gives a user or project that is known only by name the default domain, as the openstack command does.
func fillDomains(auth *clouds.AuthInfo) {
	if auth.DomainID+auth.DomainName != "" {
		return
	}
	domain := cmp.Or(auth.DefaultDomain, "default")
	if auth.Username != "" && auth.UserID+auth.UserDomainID+auth.UserDomainName == "" {
		auth.UserDomainID = domain
	}
	if auth.ProjectName != "" && auth.ProjectDomainID+auth.ProjectDomainName == "" {
		auth.ProjectDomainID, auth.ProjectDomainName = auth.UserDomainID, auth.UserDomainName
	}
}
