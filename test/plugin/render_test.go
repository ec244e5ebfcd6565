package plugin_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/coredns/caddy"
	_ "github.com/coredns/coredns/core/dnsserver"
	_ "github.com/coredns/coredns/plugin/bind"
	_ "github.com/coredns/coredns/plugin/errors"
	_ "github.com/coredns/coredns/plugin/forward"
	_ "github.com/coredns/coredns/plugin/template"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

// sample has every type of record, both families, and text that each format would like to take for syntax.
const sample = "testdata/render.yaml"

var awkwardText = []string{`a "b" \ {$HOME} {%HOME%} {{ .Name }} ; # } <x> é`, strings.Repeat("0123456789", 30)}

func TestCorefileIsServedByCoreDNS(t *testing.T) {
	t.Parallel()
	r, address := newRig(t), lab.FreeAddress(t)
	put(r.zone, "other.example.test", "A", "192.0.2.99")
	_, port, _ := net.SplitHostPort(address)
	start := func(args ...string) *caddy.Instance {
		corefile := r.ok(append([]string{"render", "-o", "corefile", "-f", sample}, args...)...)
		corefile = strings.Replace(corefile, ". {", fmt.Sprintf(".:%s {\n    bind 127.0.0.1", port), 1)
		server, err := caddy.Start(caddy.CaddyfileInput{Contents: []byte(corefile), ServerTypeName: "dns"})
		lab.Must(t, err)
		return server
	}
	server := start("--upstream", r.serve(r.zone))
	for _, c := range []struct {
		name string
		kind record.Type
		want []string
	}{
		{"ETCD-0.c.example.test", record.A, []string{"192.0.2.10"}},
		{"etcd-0.c.example.test", record.AAAA, []string{"2001:db8::10"}},
		{"etcd-1.c.example.test", record.AAAA, nil},
		{"api.c.example.test", record.A, []string{"192.0.2.10", "192.0.2.11"}},
		{srv, record.SRV, []string{"0 10 2380 etcd-0.c.example.test", "0 10 2380 etcd-1.c.example.test"}},
		{"a.b.apps.c.example.test", record.A, []string{"192.0.2.6"}},
		{"own.apps.c.example.test", record.A, []string{"192.0.2.7"}},
		{"www.c.example.test", record.CNAME, []string{"api.c.example.test"}},
		{"www.c.example.test", record.A, []string{"192.0.2.10", "192.0.2.11"}},
		{"text.c.example.test", record.TXT, awkwardText},
		{"c.example.test", record.MX, []string{"10 mail.example.net"}},
		{"other.example.test", record.A, []string{"192.0.2.99"}},
	} {
		if err := lab.HasAnswer(address, c.name, c.kind, c.want...); err != nil {
			t.Error(err)
		}
	}
	lab.Must(t, server.Stop())

	address = lab.FreeAddress(t)
	_, port, _ = net.SplitHostPort(address)
	server = start()
	lab.Must(t, lab.HasAnswer(address, "etcd-1.c.example.test", record.A, "192.0.2.11"))
	if _, err := lab.Lookup(address, "other.example.test", record.A); err == nil || !strings.Contains(err.Error(), "REFUSED") {
		t.Errorf("with no upstream, another name gives %v", err)
	}
	lab.Must(t, server.Stop())
}

func TestDNSEndpointIsTakenByExternalDNSsCRD(t *testing.T) {
	t.Parallel()
	r, cluster := newRig(t), lab.StartCluster(t)
	cluster.InstallCRDs(lab.ExternalDNSEndpoints)
	cluster.Kubectl(r.ok("render", "-o", "dnsendpoint", "-f", sample), "create", "--validate=strict", "-n", "default", "-f", "-").OK(t)
	has(t, cluster.Kubectl("", "get", "dnsendpoints", "c-masters", "-n", "default", "-o", "yaml").OK(t), "0 10 2380 etcd-0.c.example.test.")
}

func TestRenderSaysWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	hosts := r.run("render", "-o", "hosts", "-f", sample)
	has(t, hosts.OK(t), "2001:db8::10 etcd-0.c.example.test")
	hasNot(t, hosts.Stdout, "*")
	has(t, hosts.Stderr, "*.apps.c.example.test A is left out")

	leak := r.file(strings.Replace(lab.DNSEndpoint("leak", "x.c.example.test A 192.0.2.10"), "spec: {", "spec: {view: External, ", 1))
	public := r.run("render", "-o", "zone", "--view", "External", "-f", sample, "-f", leak)
	has(t, public.OK(t), "api.c.example.test. 60 IN A 203.0.113.10")
	hasNot(t, public.Stdout, "192.0.2.", "etcd")
	has(t, public.Stderr, "x.c.example.test is left out")

	has(t, r.run("render", "-o", "haproxy", "-f", r.masters()).Stderr, "go only to the masters")
}

// printsNothing runs a command that must fail before it has printed any of its result, and returns its messages.
func (r *rig) printsNothing(args ...string) string {
	r.t.Helper()
	result := r.run(args...)
	if result.Code != 1 || result.Stdout != "" {
		r.t.Fatalf("%v: exit code %d, want 1 and no output:\n%s%s", args, result.Code, result.Stdout, result.Stderr)
	}
	return result.Stderr
}

func TestRenderIsPartialOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	bare := r.file(lab.Config("api: {targets: [192.0.2.5]}", "ingress: {targets: [192.0.2.6], externalTargets: [203.0.113.6]}"))
	waiting := r.file(lab.Config(), lab.Master("c-master-0", "192.0.2.10"), lab.Master("c-master-1"))
	for format := range strings.FieldsSeq("zone corefile hosts libvirt dnsendpoint") {
		has(t, r.printsNothing("render", "-o", format, "-f", bare), "would lack etcd's names", "--partial")
		has(t, r.printsNothing("render", "-o", format, "-f", waiting), "c-master-1 waits", "--partial")
		partial := r.run("render", "-o", format, "-f", bare, "--partial")
		has(t, partial.OK(t), "192.0.2.5")
		has(t, partial.Stderr, "lacks etcd's names")
		hasNot(t, partial.Stderr, "stay as they are")
	}
	has(t, r.printsNothing("render", "-o", "zone", "--view", "External", "-f", bare), "would lack the API name")
	has(t, r.printsNothing("render", "-o", "haproxy", "-f", bare), "no back end")
	has(t, r.printsNothing("render", "-o", "haproxy", "-f", bare, "--partial"), "no back end")
}

func TestRenderOfAFleetNamesEachPartialCluster(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	tenants := r.file(append(fleet(1), lab.Config("fleet: {}"), lab.ClusterAPICluster("tenants", "young", false))...)
	has(t, r.printsNothing("render", "-o", "zone", "--all", "-f", tenants), "would lack etcd's names")
	whole := r.run("render", "-o", "zone", "--all", "-f", tenants, "-f", r.file(lab.ThreeMasters()...))
	has(t, whole.OK(t), etcd0, "etcd-0.t0.tenants.example.test")
	has(t, whole.Stderr, "fleet.tenants.young: this lacks etcd's names")
}

func TestRenderPrintsNoFileThatHoldsNoRecord(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	has(t, r.printsNothing("render", "-o", "zone", "--origin", "example.net", "-f", sample), "outside the zone", "every record was left out")
	has(t, r.printsNothing("render", "-o", "hosts", "--partial", "-f", r.file(lab.Config("ingress: {targets: [192.0.2.6]}"))), "every record was left out")
}

func TestLoadBalancerKeepsTheMachineConfigServerInside(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	render := []string{"render", "-o", "haproxy", "-f", sample}
	hasNot(t, r.ok(render...), "22623")
	floating := r.ok(append(render, "--floating-ips", "--internal-address", "192.0.2.4")...)
	has(t, floating, "listen machine-config bind 192.0.2.4:22623 balance", "203.0.113.11:6443")
	hasNot(t, floating, "192.0.2.1")
	has(t, r.fails(1, append(render, "--internal-address", "0.0.0.0")...), "hands out the cluster's credentials")
	has(t, r.fails(1, append(render, "--bind", "192.0.2.4\nlisten x")...), "is not an IP address")
	has(t, r.ok(append(render, "--routers", "192.0.2.30\n192.0.2.31")...), "192.0.2.30:443", "192.0.2.31:443")
}
