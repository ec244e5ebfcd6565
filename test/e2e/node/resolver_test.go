//go:build e2e

package node_test

import (
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

const resolvedConf = "/run/systemd/resolve/resolv.conf"

// upstream is a site's DNS server. It gives its mark as the address of every name.
type upstream struct {
	*lab.Host
	mark string
	// relayed, when set, is a zone whose queries it passes on to the first master.
	relayed atomic.Pointer[string]
	// askedAPI counts the queries for the internal API name, which none should get.
	askedAPI atomic.Int32
}

func (s *site) addUpstream(mark string, addresses ...string) *upstream {
	u := &upstream{Host: s.network.AddHost(addresses...), mark: mark}
	server := &dns.Server{Handler: u}
	lab.Must(s.t, u.Do(func() (err error) {
		server.PacketConn, err = net.ListenPacket("udp", ":53")
		return err
	}))
	go func() { _ = server.ActivateAndServe() }()
	s.t.Cleanup(func() { _ = server.PacketConn.Close() })
	return u
}

func (u *upstream) ServeDNS(w dns.ResponseWriter, query *dns.Msg) {
	reply, question := new(dns.Msg).SetReply(query), query.Question[0]
	var err error
	switch zone := u.relayed.Load(); {
	case question.Name == apiInt+".":
		u.askedAPI.Add(1)
	case dns.CountLabel(question.Name) == 1:
		// systemd-resolved passes no name of one label on, nor does dnsmasq with domain-needed.
		reply.Rcode = dns.RcodeNameError
	case zone != nil && dns.IsSubDomain(*zone, question.Name):
		err = u.Do(func() (err error) {
			reply, err = dns.Exchange(query, "192.0.2.10:53")
			return err
		})
	case question.Qtype == dns.TypeA:
		reply.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: question.Name, Rrtype: dns.TypeA, Class: dns.ClassINET, Ttl: 30}, A: net.ParseIP(u.mark)}}
	}
	if err == nil {
		_ = w.WriteMsg(reply)
	}
}

var serial atomic.Int64

// uncached returns a name that no cache has.
func uncached() string { return fmt.Sprintf("n%d.elsewhere.test", serial.Add(1)) }

func nameservers(servers ...string) string {
	return "nameserver " + strings.Join(servers, "\nnameserver ") + "\n"
}

// startResolver starts only the agent of one master, whose resolv.conf has this text.
func (s *site) startResolver(text string, spec ...string) *machine {
	m := s.addMasters(1, documents(append(lab.ThreeMasters(), config(spec...))...))[0]
	m.write(resolvConf, text)
	m.start("agent")
	m.agent().AwaitLog("Serving DNS")
	return m
}

func (m *machine) forwardsTo(marks ...string) error {
	got, err := m.Lookup("127.0.0.1:53", uncached(), record.A)
	if err == nil && (len(got) != 1 || !slices.Contains(marks, got[0])) {
		err = fmt.Errorf("the answer is %v, want one of %v", got, marks)
	}
	return err
}

func (m *machine) awaitUpstream(u *upstream) {
	m.t.Helper()
	lab.Eventually(m.t, func() error { return m.forwardsTo(u.mark) })
}

// metric returns the sum of the agent's series whose names begin so.
func (m *machine) metric(name string) (sum float64) {
	m.t.Helper()
	var text string
	lab.Eventually(m.t, func() (err error) {
		text, err = fetch(m.Host, "http://127.0.0.1:18081/metrics")
		return err
	})
	for _, match := range regexp.MustCompile(`(?m)^`+name+`\S* (\S+)$`).FindAllStringSubmatch(text, -1) {
		value, err := strconv.ParseFloat(match[1], 64)
		lab.Must(m.t, err)
		sum += value
	}
	return sum
}

func expectReply(t *testing.T, from *lab.Host, server, name string, kind uint16, want string) {
	t.Helper()
	var reply *dns.Msg
	lab.Must(t, from.Do(func() (err error) {
		reply, _, err = (&dns.Client{Timeout: lab.Patience}).Exchange(new(dns.Msg).SetQuestion(name+".", kind), server)
		return err
	}))
	if got := lab.DescribeReply(reply); got != want {
		t.Errorf("%s %s, asked by %s:\n got %s\nwant %s", name, dns.TypeToString[kind], from.Address, got, want)
	}
}

func TestTheStubTheNodeAndTheVIPsAreNeverUpstreams(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// Were it asked, the VIP's holder would answer.
	s.addUpstream("203.0.113.66", apiVIP+"/24")
	behind := s.addUpstream("203.0.113.1", "192.0.2.53/24")
	// The agent listens on every address, so 127.0.0.53 leads straight back to it.
	m := s.startResolver(nameservers("127.0.0.53", "192.0.2.10", "2001:db8::10", "::1", apiVIP), apiAtVIP)
	const asked = 20
	for range asked {
		expectReply(t, m.Host, "127.0.0.53:53", uncached(), dns.TypeA, "SERVFAIL")
	}
	if got := m.metric("master_dns_agent_queries_total"); got != asked || m.metric("master_dns_agent_upstreams") != 0 {
		t.Errorf("%d queries became %v", asked, got)
	}
	m.agent().AwaitLog("lists no nameserver but loopback, this node or a VIP")

	m.write(resolvedConf, nameservers("192.0.2.10", apiVIP, behind.Address))
	m.awaitUpstream(behind)
	if got := m.metric("master_dns_agent_upstreams"); got != 1 {
		t.Errorf("%v upstreams are in use, want 1", got)
	}
	t.Logf("the agent has used %.2f s of CPU since its start", m.metric("process_cpu_seconds_total"))

	// An upstream's address becomes the node's own.
	m.IP("address add " + behind.Address + "/32 dev lo")
	m.agent().AwaitLog(`"upstreams":null`)
	expectReply(t, m.Host, "127.0.0.1:53", uncached(), dns.TypeA, "SERVFAIL")
}

// A site's one helper machine is often its load balancer and its DNS server.
func TestTheSitesOwnLoadBalancerMayBeTheUpstream(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	helper := s.addUpstream("203.0.113.1", apiVIP+"/24")
	m := s.startResolver(nameservers(helper.Address), apiAtVIP, "onNode: {loadBalancer: Disabled}")
	lab.Must(t, m.forwardsTo(helper.mark))

	m.write(clusterFile, withVIP())
	m.agent().AwaitLog(`"upstreams":null`)
	m.write(clusterFile, documents(config(), bareMetal("apiServerInternalIPs: ["+apiVIP+"], loadBalancer: {type: UserManaged}")))
	m.awaitUpstream(helper)
}

func TestUpstreamsFollowResolvConf(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first, second := s.addUpstream("203.0.113.1", "192.0.2.53/24"), s.addUpstream("203.0.113.2", "192.0.2.54/24")
	m := s.startResolver("", apiAtVIP)
	m.await(apiInt, record.A, apiVIP)
	m.write(resolvConf, nameservers(first.Address))
	m.awaitUpstream(first)

	stop := repeat(t, func() error { return m.forwardsTo(first.mark, second.mark) },
		func() error {
			return m.Do(func() error { return lab.HasAnswer("127.0.0.1:53", apiInt, record.A, apiVIP) })
		})
	m.write(resolvConf, "search example.test\nnameserver\n")
	m.agent().AwaitLog(`resolv.conf:2: \"nameserver\" needs an IP address`)
	lab.Must(t, m.forwardsTo(first.mark))
	lab.Must(t, os.Remove(m.root+resolvConf))
	m.agent().AwaitLog("NetworkManager/resolv.conf: no such file")
	lab.Must(t, m.forwardsTo(first.mark))

	twenty := []string{second.Address}
	for i := range 19 {
		twenty = append(twenty, fmt.Sprintf("192.0.2.%d", 200+i))
	}
	m.write(resolvConf, nameservers(twenty...))
	m.awaitUpstream(second)
	if got := m.metric("master_dns_agent_upstreams"); got != 15 {
		t.Errorf("%v of 20 upstreams are in use, want the first 15", got)
	}
	// In place, as an editor on Windows leaves it.
	lab.Must(t, os.WriteFile(m.root+resolvConf, []byte("\uFEFFnameserver\t"+first.Address+" # the site's\r\n"), 0o600))
	m.awaitUpstream(first)
	t.Logf("%d queries while resolv.conf changed", stop())
}

func TestUpstreamsAreTriedInOrderAndMayBeLinkLocal(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	six, four := s.addUpstream("203.0.113.6", "fe80::1/64"), s.addUpstream("203.0.113.4", "169.254.7.53/16")
	public := s.addUpstream("203.0.113.8", "192.0.2.53/24")
	m := s.startResolver("")
	m.IP("address add 169.254.7.10/16 dev eth0", "address add fe80::10/64 dev eth0 nodad")
	servers := []string{"fe80::1%eth0", four.Address, public.Address}
	for i, first := range []*upstream{six, four} {
		m.write(resolvConf, nameservers(servers[i:]...))
		m.awaitUpstream(first)
		for range 20 {
			lab.Must(t, m.forwardsTo(first.mark))
		}
	}
	four.Unplug()
	m.awaitUpstream(public)
	four.Plug()
	m.awaitUpstream(four)
}

func TestWhatIsForwardedAndForWhom(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	u := s.addUpstream("203.0.113.1", "192.0.2.53/24")
	m := s.startResolver(nameservers(u.Address), apiAtVIP)
	expectReply(t, s.client, m.dns(), apiInt, dns.TypeAAAA, "NOERROR aa | | "+domain+". SOA")
	expectReply(t, s.client, m.dns(), "registry."+domain, dns.TypeA, "NOERROR | registry."+domain+". A "+u.mark)

	m.IP("address add 198.51.100.10/24 dev eth0", "address add 10.128.0.1/23 dev eth0")
	stranger, pod := s.network.AddHost("198.51.100.66/24"), s.network.AddHost("10.128.0.7/23")
	pod.AwaitAnswer("10.128.0.1:53", "cached.elsewhere.test", record.A, u.mark)
	expectReply(t, stranger, "198.51.100.10:53", "cached.elsewhere.test", dns.TypeA, "REFUSED")
	expectReply(t, stranger, "198.51.100.10:53", "registry."+domain, dns.TypeA, "REFUSED")
	expectReply(t, stranger, "198.51.100.10:53", apiInt, dns.TypeA, "NOERROR aa | "+apiInt+". A "+apiVIP)

	balanced := "api: {targets: [lb.elsewhere.test]}"
	m.write(clusterFile, config(balanced))
	m.await(apiInt, record.CNAME, "lb.elsewhere.test")
	alias := "NOERROR aa | " + apiInt + ". CNAME lb.elsewhere.test."
	expectReply(t, s.client, m.dns(), apiInt, dns.TypeA, alias+", lb.elsewhere.test. A "+u.mark)
	expectReply(t, stranger, "198.51.100.10:53", apiInt, dns.TypeA, alias)

	m.write(clusterFile, config(balanced, "onNode: {clientNetworks: [198.51.100.0/24]}"))
	stranger.AwaitAnswer("198.51.100.10:53", uncached(), record.A, u.mark)
	if asked := u.askedAPI.Load(); asked > 0 {
		t.Errorf("the upstream was asked for %s %d times", apiInt, asked)
	}
}

func TestAnUpstreamThatLeadsBackIsDropped(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	looping, good := s.addUpstream("203.0.113.1", "192.0.2.53/24"), s.addUpstream("203.0.113.2", "192.0.2.54/24")
	looping.relayed.Store(new("."))
	// This one has delegated the cluster's domain to the node, which is no fault.
	good.relayed.Store(new(domain + "."))
	m := s.startResolver(nameservers(looping.Address, good.Address), apiAtVIP)
	m.agent().AwaitLog("An upstream leads back here")
	m.agent().AwaitLog("An upstream delegates a zone to us")
	lab.Must(t, m.forwardsTo(good.mark))
	expectReply(t, s.client, good.Address+":53", "nobody."+domain, dns.TypeA, "NXDOMAIN aa | | "+domain+". SOA")

	// A loop that begins later is found by the first query that runs into it.
	good.relayed.Store(new("."))
	lab.Eventually(t, func() error {
		if err := m.forwardsTo(); m.metric("master_dns_agent_upstreams") != 0 {
			return fmt.Errorf("the second loop is not found: %w", err)
		}
		return nil
	})
	m.await(apiInt, record.A, apiVIP)
}
