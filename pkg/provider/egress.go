package provider

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"

	"golang.org/x/net/http/httpproxy"
)

// Egress is how the cluster reaches the web: its proxy, and the authorities that it trusts. With the zero value,
// the process's environment and the system's authorities apply. It is never used for the API server.
type Egress struct {
	// Proxy may hold a password, so it must not appear in an error or a log.
	Proxy httpproxy.Config
	// CABundle is PEM. It adds to the authorities that are trusted already.
	CABundle string
}

// Configure makes a transport go the cluster's way. Every provider that speaks HTTP calls it.
func (e Egress) Configure(transport *http.Transport) {
	transport.Proxy = http.ProxyFromEnvironment
	if e.Proxy.HTTPProxy != "" || e.Proxy.HTTPSProxy != "" {
		choose := e.Proxy.ProxyFunc()
		transport.Proxy = func(request *http.Request) (*url.URL, error) { return choose(request.URL) }
	}
	if e.CABundle != "" {
		transport.TLSClientConfig, _ = Trusting(transport.TLSClientConfig, e.CABundle)
	}
}

// Trusting returns a copy of config, which may be nil, that also trusts the authorities in a PEM bundle.
// It reports whether the bundle has any.
func Trusting(config *tls.Config, bundle string) (*tls.Config, bool) {
	if config = config.Clone(); config == nil {
		config = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	if config.RootCAs != nil {
		config.RootCAs = config.RootCAs.Clone()
	} else if config.RootCAs, _ = x509.SystemCertPool(); config.RootCAs == nil {
		config.RootCAs = x509.NewCertPool()
	}
	return config, config.RootCAs.AppendCertsFromPEM([]byte(bundle))
}
