package resolver

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// FuzzResolvConf checks that whatever is read is something that CoreDNS takes as exactly those upstreams.
func FuzzResolvConf(f *testing.F) {
	f.Add("search example.test\nnameserver 192.0.2.53 # first\r\nnameserver\nnameserver 127.0.0.53\n")
	f.Add("nameserver fe80::1%eth0\nnameserver ::ffff:127.0.0.1\nnameserver 2001:db8::53\nnameserver fe80::1%a{b\n")
	f.Add("nameserver ::%eth0\nnameserver ::ffff:192.0.2.53%eth0\nnameserver fe80::1%eth0.100\n")
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "resolv.conf")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		upstreams, err := ResolvConf{Path: path, Resolved: path}.Upstreams(nil)
		if len(upstreams) == 0 {
			if err == nil {
				t.Fatal("there is no upstream, and no error")
			}
			return
		}
		for _, upstream := range upstreams {
			if address := upstream.Addr().WithZone("").Unmap(); address.IsLoopback() || address.IsUnspecified() {
				t.Errorf("%s leads back to this node", upstream)
			}
		}
		upstreams = upstreams[:min(len(upstreams), maxUpstreams)]
		// Nothing is sent until there is a query.
		_, handler, err := newChain(upstreams)
		if err != nil {
			t.Fatal(err)
		}
		var used []string
		for _, proxy := range handler.List() {
			used = append(used, proxy.Addr())
			proxy.Stop()
		}
		if !slices.Equal(used, record.Strings(upstreams)) {
			t.Errorf("CoreDNS uses %v for %v", used, upstreams)
		}
	})
}
