package source

import (
	"golang.org/x/net/http/httpproxy"

	"github.com/master-dns/master-dns-operator/pkg/provider"
)

// proxyFields is OpenShift's Proxy. Only its status has been validated, and has the cluster's own networks in noProxy.
type proxyFields struct {
	Status struct {
		HTTPProxy  string `json:"httpProxy"`
		HTTPSProxy string `json:"httpsProxy"`
		NoProxy    string `json:"noProxy"`
	} `json:"status"`
}

func parseProxy(object Object) (httpproxy.Config, error) {
	proxy, err := decode[proxyFields](object)
	return httpproxy.Config{HTTPProxy: proxy.Status.HTTPProxy, HTTPSProxy: proxy.Status.HTTPSProxy, NoProxy: proxy.Status.NoProxy}, err
}

// trustedCAFields is the ConfigMap that OpenShift fills in. Elsewhere a person may.
type trustedCAFields struct {
	Data struct {
		Bundle string `json:"ca-bundle.crt"`
	} `json:"data"`
}

func parseTrustedCA(object Object) (string, error) {
	fields, err := decode[trustedCAFields](object)
	return fields.Data.Bundle, err
}

// Egress returns the cluster's proxy and trusted CA bundle.
func (s *State) Egress() provider.Egress {
	proxy, _ := s.proxy.only()
	bundle, _ := s.trustedCA.only()
	return provider.Egress{Proxy: proxy, CABundle: bundle}
}
