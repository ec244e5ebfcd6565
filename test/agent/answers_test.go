package agent_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

func TestAnswers(t *testing.T) {
	t.Parallel()
	var many []string
	for i := range 60 {
		many = append(many, fmt.Sprintf("192.0.2.%d", 100+i))
	}
	_, a := startCluster(t, lab.Config(), masters("0 192.0.2.10 01", "1 192.0.2.11 02"),
		lab.DNSEndpoint("nodes", "worker-0.c.example.test A 192.0.2.30", "worker-0.c.example.test AAAA 2001:db8::30"),
		lab.DNSEndpoint("a-older",
			etcd0+" A 192.0.2.99", "clash.example.test A 192.0.2.1", "*.apps.c.example.test A 192.0.2.6", "x.sub.apps.c.example.test A 192.0.2.7",
			"www.example.test CNAME console.apps.c.example.test", "out.example.test CNAME lb.elsewhere.test", "dangling.example.test CNAME no.c.example.test",
			"balanced.example.test CNAME lb.example.test",
			"ping.example.test CNAME pong.example.test", "pong.example.test CNAME ping.example.test", "bad.example.test A nonsense",
			"host.other.test A 192.0.2.8", `note.example.test TXT say "hi"; $x`, "many.example.test A "+strings.Join(many, ",")),
		lab.DNSEndpoint("b-newer", "clash.example.test A 192.0.2.2"),
		strings.Replace(lab.DNSEndpoint("public", "public.example.test A 203.0.113.5"), "spec: {", "spec: {view: External, ", 1))
	a.await(etcd0, "192.0.2.10")

	const noData, noName = "NOERROR aa | | example.test. SOA", "NXDOMAIN aa | | example.test. SOA"
	for _, row := range []struct{ why, name, kind, want string }{
		{"the operator's wins a clash", "C-Etcd-0.Example.Test", "A", "NOERROR aa | c-etcd-0.example.test. A 192.0.2.10"},
		{"and then the older", "clash.example.test", "A", "NOERROR aa | clash.example.test. A 192.0.2.1"},
		{"SRV has its targets' addresses", srv, "SRV", "NOERROR aa | " + srv + ". SRV 0 10 2380 c-etcd-0.example.test., " + srv +
			". SRV 0 10 2380 c-etcd-1.example.test. | | c-etcd-0.example.test. A 192.0.2.10, c-etcd-1.example.test. A 192.0.2.11"},
		{"the other family", etcd0, "AAAA", noData},
		{"ANY", etcd0, "ANY", "NOERROR aa | c-etcd-0.example.test. A 192.0.2.10"},
		{"an unknown name", "nobody.example.test", "A", noName},
		{"an empty non-terminal", "_tcp.c.example.test", "A", noData},
		{"the SOA", "example.test", "SOA", "NOERROR aa | example.test. SOA"},
		{"a wildcard", "a.b.apps.c.example.test", "A", "NOERROR aa | a.b.apps.c.example.test. A 192.0.2.6"},
		{"a wildcard's other type", "a.apps.c.example.test", "AAAA", noData},
		{"a wildcard does not cover its parent", "apps.c.example.test", "A", noData},
		{"nor an empty non-terminal", "sub.apps.c.example.test", "A", noData},
		{"nor what is beneath one", "y.sub.apps.c.example.test", "A", noName},
		{"nor a label with a dot in it", `a\.apps.c.example.test`, "A", noName},
		{"a CNAME is followed", "www.example.test", "A",
			"NOERROR aa | www.example.test. CNAME console.apps.c.example.test., console.apps.c.example.test. A 192.0.2.6"},
		{"a CNAME that leaves", "out.example.test", "A", "NOERROR aa | out.example.test. CNAME lb.elsewhere.test."},
		{"a CNAME to nothing", "dangling.example.test", "A", "NXDOMAIN aa | dangling.example.test. CNAME no.c.example.test. | example.test. SOA"},
		{"a CNAME to a name that the site's servers may have", "balanced.example.test", "A", "NOERROR aa | balanced.example.test. CNAME lb.example.test."},
		{"a CNAME loop", "ping.example.test", "A", "SERVFAIL"},
		{"an invalid endpoint", "bad.example.test", "A", noName},
		{"the External view", "public.example.test", "A", noName},
		{"text stays text", "note.example.test", "TXT", `NOERROR aa | note.example.test. TXT "say \"hi\"; $x"`},
		{"a name outside the domain", "host.other.test", "A", "NOERROR aa | host.other.test. A 192.0.2.8"},
		{"its other type", "host.other.test", "MX", "NOERROR aa | | host.other.test. SOA"},
		{"its neighbour", "next.other.test", "A", "REFUSED"},
		{"a node's PTR", "30.2.0.192.in-addr.arpa", "PTR", "NOERROR aa | 30.2.0.192.in-addr.arpa. PTR worker-0.c.example.test."},
		{"a node's short name", "worker-0", "AAAA", "NOERROR aa | worker-0. AAAA 2001:db8::30"},
		{"a zone transfer", "example.test", "AXFR", "REFUSED"},
	} {
		for _, network := range []string{"udp", "tcp"} {
			if got := a.ask(network, row.name, dns.StringToType[row.kind]); got != row.want {
				t.Errorf("%s, over %s:\n got %s\nwant %s", row.why, network, got, row.want)
			}
		}
	}
	reverse, _ := dns.ReverseAddr("2001:db8::30")
	a.has(reverse, record.PTR, "worker-0.c.example.test")
	if got := a.ask("udp", "many.example.test", dns.TypeA); !strings.HasPrefix(got, "NOERROR aa tc") {
		t.Errorf("60 addresses fit in 512 bytes: %s", got)
	}
	if got := a.ask("tcp", "many.example.test", dns.TypeA); strings.Count(got, " A ") != len(many) {
		t.Errorf("TCP lacks addresses: %s", got)
	}
}

func TestMalformedPacketsStopNothing(t *testing.T) {
	t.Parallel()
	a := startAgent(t, "-f", lab.WriteFile(t, "cluster.yaml", documents(append(lab.ThreeMasters(), lab.Config())...)))
	good, err := new(dns.Msg).SetQuestion(srv+".", dns.TypeSRV).SetEdns0(4096, true).Pack()
	lab.Must(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 2000 {
		packet := append([]byte(nil), good[:len(good)-random.IntN(len(good))*random.IntN(2)]...)
		for range 3 {
			packet[random.IntN(len(packet))] = byte(random.Uint32())
		}
		network := "udp"
		if i%20 == 0 {
			network, packet = "tcp", append([]byte{0, byte(len(good))}, packet...)
			a.has(etcd0, record.A, "192.0.2.10")
		}
		conn, err := net.Dial(network, a.address)
		lab.Must(t, err)
		_, err = conn.Write(packet)
		lab.Must(t, err)
		lab.Must(t, conn.Close())
	}
	if a.has(etcd0, record.A, "192.0.2.10"); strings.Contains(a.Log(), "panic") {
		t.Fatalf("a packet caused a panic:\n%s", a.Log())
	}
}
