//go:build e2e

package plugin_test

import (
	"testing"

	"github.com/master-dns/master-dns-operator/test/lab"
)

// consume gives a program some text, in a file that is its last argument.
func (r *rig) consume(text, program string, args ...string) string {
	r.t.Helper()
	result := lab.Run(r.t, lab.Command(r.t, nil, lab.Tool(r.t, program), append(args, lab.WriteFile(r.t, "rendered", text))...), "")
	return result.OK(r.t) + result.Stderr
}

func TestZoneFileIsLoadedByBIND(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// Only "local" keeps it from looking up the names that lie outside the zone.
	loaded := r.consume(r.ok("render", "-o", "zone", "-f", sample), "named-checkzone", "-i", "local", "-k", "fail", "-D", "c.example.test")
	has(t, loaded, "OK", "etcd-0.c.example.test. 60 IN AAAA 2001:db8::10", "IN SRV 0 10 2380 etcd-1.c.example.test.", "*.apps.c.example.test. 60 IN A 192.0.2.6",
		`"a \"b\" \\ {$HOME} {%HOME%} {{ .Name }} ; # } <x> \195\169"`)
}

func TestLoadBalancerConfigIsTakenByHAProxy(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, flags := range [][]string{
		nil,
		{"--floating-ips", "--internal-address", "192.0.2.4"},
		{"--bind", "203.0.113.5,::", "--internal-address", "192.0.2.4,2001:db8::4", "--routers", "192.0.2.30,2001:db8::30"},
	} {
		config := r.ok(append([]string{"render", "-o", "haproxy", "-f", sample}, flags...)...)
		has(t, r.consume(config, "haproxy", "-c", "-V", "-dW", "-f"), "Configuration file is valid")
	}
}

func TestLibvirtDNSFitsLibvirtsSchema(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	element := r.ok("render", "-o", "libvirt", "-f", sample)
	has(t, element, `<host ip="192.0.2.10"> <hostname>api-int.c.example.test</hostname> <hostname>api.c.example.test</hostname>`,
		`<host ip="192.0.2.11"> <hostname>api-int.c.example.test</hostname> <hostname>api.c.example.test</hostname>`,
		`service="etcd-server-ssl" protocol="tcp" domain="c.example.test" target="etcd-1.c.example.test" port="2380"`)
	network := "<network><name>c</name>" + element + "</network>"
	has(t, r.consume(network, "xmllint", "--nonet", "--noout", "--relaxng", "/usr/share/libvirt/schemas/network.rng"), "validates")
}
