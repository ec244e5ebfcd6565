package designate

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/conformance"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

func openWith(t *testing.T, spec v1alpha1.Designate, secret provider.Secret) (*zone, error) {
	opened, err := Open(t.Context(), spec, conformance.Env("c.example.test", map[string]provider.Secret{defaultSecret: secret}))
	z, _ := opened.(*zone)
	return z, err
}

func cloudsYAML(text string) provider.Secret { return provider.Secret{"clouds.yaml": []byte(text)} }

func TestBadSecrets(t *testing.T) {
	auth := `{auth: {auth_url: "http://` + lab.FreeAddress(t) + `/v3", password: hunter2}}`
	for want, secret := range map[string]provider.Secret{
		"needs the key clouds.yaml":   {"password": []byte("hunter2")},
		"not valid YAML":              cloudsYAML("clouds: {a: {auth: hunter2}}"),
		"one of its clouds: a, b":     cloudsYAML("clouds: {b: " + auth + ", a: " + auth + "}"),
		"auth_url must be":            cloudsYAML("clouds: {a: {}}"),
		"an http or https URL":        cloudsYAML("clouds: {a: {auth: {auth_url: hunter2}}}"),
		"cert, key":                   cloudsYAML("clouds: {a: {cert: /hunter2, key: /hunter2, " + auth[1:] + "}"),
		"a username and password":     cloudsYAML("clouds: {a: " + auth + "}"),
		"cacert holds no PEM certifi": {"clouds.yaml": []byte("clouds: {a: " + auth + "}"), "cacert": []byte("hunter2")},
	} {
		_, err := openWith(t, v1alpha1.Designate{}, secret)
		conformance.WantError(t, err, provider.Misconfigured, want)
		conformance.WantDiscreet(t, err, "hunter2")
	}
}

func TestTheNamedCloudIsUsed(t *testing.T) {
	t.Setenv("OS_CLOUD", "old")
	t.Setenv("OS_REGION_NAME", "elsewhere")
	parsed, err := parseSecret(cloudsYAML(`
clouds:
  old: {auth: {auth_url: "https://old.example.test/v2.0"}}
  new: {region_name: here, cacert: /absent, profile: vendor, auth: {auth_url: "https://new.example.test/v3", password: 0123}}`), "new")
	lab.Must(t, err)
	if parsed.auth.IdentityEndpoint != "https://new.example.test/v3" || parsed.auth.Password != "0123" || parsed.endpoint.Region != "here" {
		t.Errorf("got %+v", parsed)
	}
}

func TestABrokenFileOnAWorkstation(t *testing.T) {
	t.Setenv("OS_CLIENT_CONFIG_FILE", lab.WriteFile(t, "clouds.yaml", "clouds: {a: {}}"))
	_, err := usersCloud(defaultSecret, "a")
	conformance.WantError(t, err, provider.Misconfigured, "your own clouds.yaml")
}

func TestErrorKinds(t *testing.T) {
	for _, test := range []struct {
		status      int
		body        string
		read, write provider.Kind
	}{
		{403, `{"type": "forbidden"}`, provider.Misconfigured, provider.Rejected},
		{401, `{"error": {"code": 401}}`, provider.Misconfigured, provider.Misconfigured},
		{404, `{"type": "zone_not_found"}`, provider.Misconfigured, provider.Misconfigured},
		{400, `{"type": "invalid_ttl"}`, provider.Misconfigured, provider.Rejected},
		{429, "", provider.Throttled, provider.Throttled},
		{504, "<html>", provider.Unavailable, provider.Unavailable},
	} {
		refusal := gophercloud.ErrUnexpectedResponseCode{Actual: test.status, Body: []byte(test.body)}
		conformance.WantError(t, explain("read", refusal), test.read)
		conformance.WantError(t, explain("write", refusal), test.write)
	}
}

func FuzzSecret(f *testing.F) {
	f.Add("clouds: {a: {auth: {auth_url: 'http://a.test', password: ", "}}}")
	f.Fuzz(func(t *testing.T, before, after string) {
		_, err := parseSecret(cloudsYAML(before+"hunter2"+after), "")
		if err != nil && !strings.Contains(err.Error(), "one of its clouds") {
			conformance.WantDiscreet(t, err, "hunter2")
		}
	})
}

func FuzzPatternFitsEveryName(f *testing.F) {
	f.Add("c-etcd-0.example.test _masterdns.c-etcd-0.example.test *.apps.c.example.test")
	f.Add("example.test a.example.test")
	f.Fuzz(func(t *testing.T, text string) {
		var names []record.Name
		for word := range strings.FieldsSeq(text) {
			if name, err := record.ParseName(word); err == nil {
				names = append(names, name)
			}
		}
		if len(names) == 0 {
			return
		}
		like := regexp.MustCompile("^" + strings.NewReplacer(".", `\.`, "*", ".*", "_", ".").Replace(pattern(names)) + "$")
		for _, name := range names {
			if !like.MatchString(name.FQDN()) {
				t.Errorf("%s does not fit %s", name, pattern(names))
			}
		}
	})
}
