package designate

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/config"

	"github.com/master-dns/master-dns-operator/pkg/provider"
)

const requestTimeout = 30 * time.Second

// connect logs in, and returns a client that logs in again when its token expires.
func (c cloud) connect(ctx context.Context, egress provider.Egress) (*gophercloud.ServiceClient, error) {
	transport := &http.Transport{TLSClientConfig: c.tls, ForceAttemptHTTP2: true, IdleConnTimeout: 90 * time.Second}
	egress.Configure(transport)
	httpClient := http.Client{Transport: transport, Timeout: requestTimeout}
	c.auth.AllowReauth = c.auth.TokenID == ""
	if c.auth.ApplicationCredentialSecret != "" {
		c.auth.Scope, c.auth.TenantID, c.auth.TenantName = nil, "", "" // It has its project, and Keystone refuses to hear of one.
	}
	session, err := config.NewProviderClient(ctx, c.auth, config.WithHTTPClient(httpClient))
	// Old files still name version 2.0, which Keystone dropped in 2018.
	if base, old := strings.CutSuffix(strings.TrimSuffix(c.auth.IdentityEndpoint, "/"), "/v2.0"); old && gophercloud.ResponseCodeIs(err, http.StatusNotFound) {
		c.auth.IdentityEndpoint = base + "/v3"
		session, err = config.NewProviderClient(ctx, c.auth, config.WithHTTPClient(httpClient))
	}
	if err != nil {
		return nil, explainLogin(err)
	}

	// The search of the catalog asks the service for its versions, and takes no context.
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	session.HTTPClient.Transport = boundTransport{ctx, transport}
	client, err := openstack.NewDNSV2(session, c.endpoint)
	session.HTTPClient.Transport = transport
	if errors.As(err, new(*gophercloud.ErrEndpointNotFound)) {
		return nil, provider.Errorf(provider.Misconfigured, "the cloud's catalog has no dns service; check region_name and interface in clouds.yaml, and that it runs Designate")
	}
	return client, explain("open", err)
}

type boundTransport struct {
	ctx  context.Context
	next http.RoundTripper
}

func (t boundTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	return t.next.RoundTrip(request.WithContext(t.ctx))
}
