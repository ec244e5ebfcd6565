package install_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	"github.com/master-dns/master-dns-operator/test/lab"
)

// outside reaches this machine. Go sends nothing for 127.0.0.1 through a proxy.
const outside = "0.0.0.0"

// keyPair returns a certificate of a new authority, and the PEM that trusts it.
func keyPair(t *testing.T, host string) (certificate, key []byte) {
	t.Helper()
	certificate, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	lab.Must(t, err)
	return certificate, key
}

// behindTLS returns a URL for a server, with a certificate that nobody trusts yet.
func behindTLS(t *testing.T, plain string, pair tls.Certificate) string {
	t.Helper()
	target, err := url.Parse(plain)
	lab.Must(t, err)
	front := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(target))
	front.TLS, front.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{pair}}, log.New(io.Discard, "", 0)
	front.StartTLS()
	t.Cleanup(front.Close)
	return strings.Replace(front.URL, "127.0.0.1", outside, 1)
}

// tunnels is a proxy to this machine's own ports.
type tunnels struct {
	mu      sync.Mutex
	targets []string
	open    []net.Conn
}

func (p *tunnels) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	server, err := net.Dial("tcp", "127.0.0.1:"+r.URL.Port())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	caller, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer caller.Close()
	p.mu.Lock()
	p.targets, p.open = append(p.targets, "https://"+r.Host), append(p.open, caller)
	p.mu.Unlock()
	_, _ = io.WriteString(caller, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(server, caller) }()
	_, _ = io.Copy(caller, server)
}

// cut ends every tunnel, and returns where they led.
func (p *tunnels) cut() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, connection := range p.open {
		_ = connection.Close()
	}
	return slices.Compact(slices.Sorted(slices.Values(p.targets)))
}

func TestProxyAndTrustedCAAreFollowedWithNoRestart(t *testing.T) {
	const member = "c-etcd-0.example.test"
	s := newSite(t, proxies)
	s.Install("manifests")
	authority, key := keyPair(t, outside)
	pair, err := tls.X509KeyPair(authority, key)
	lab.Must(t, err)
	webhook := lab.StartWebhook(t, "example.test")
	route53URL, webhookURL := behindTLS(t, s.aws.URL, pair), behindTLS(t, webhook.URL, pair)
	proxy := &tunnels{}
	proxyServer := httptest.NewServer(proxy)
	defer proxyServer.Close()
	setProxy := func(noProxy string) {
		s.Apply(fmt.Sprintf("{apiVersion: config.openshift.io/v1, kind: Proxy, metadata: {name: cluster}, spec: {}, status: {httpsProxy: %q, noProxy: %q}}",
			proxyServer.URL, noProxy))
	}
	setProxy(".cluster.local")
	s.Apply(lab.Config(fmt.Sprintf("providers: [{name: aws, route53: {zoneID: Z1}}, {name: hook, webhook: {url: %q, zone: example.test}}]", webhookURL)))
	s.StartOperator(append(s.aws.Env(), "AWS_ENDPOINT_URL="+route53URL))

	lab.Eventually(t, func() error {
		return lacks(s.Kubectl("", "get", "mdnsconfig", "instance", "-o", "jsonpath={.status.providers[0].error}").Stdout, "certificate")
	})
	if calls := s.aws.Calls(); len(calls) > 0 {
		t.Fatalf("an unknown authority was trusted: %v", calls)
	}

	// This is what OpenShift does to a ConfigMap with that label.
	var bundle corev1.ConfigMap
	s.get("trusted-ca", &bundle)
	lab.Must(t, lacks(fmt.Sprint(bundle.Labels), "config.openshift.io/inject-trusted-cabundle:true"))
	bundle.Data = map[string]string{"ca-bundle.crt": string(authority)}
	lab.Must(t, s.Client.Update(t.Context(), &bundle))
	s.Install("manifests")
	s.move(member, "192.0.2.20")
	lab.Must(t, lacks(fmt.Sprint(webhook.Values(member, "A")), "[192.0.2.20]"))

	setProxy(outside)
	proxyServer.Close()
	if got, want := proxy.cut(), slices.Sorted(slices.Values([]string{route53URL, webhookURL})); !slices.Equal(got, want) {
		t.Errorf("the proxy was asked for %v, want %v", got, want)
	}
	s.move(member, "192.0.2.30")
}
