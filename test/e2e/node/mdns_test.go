//go:build e2e

package node_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

const withMDNS = "onNode: {mdns: Enabled}"

func TestEtcdFormsFromMDNSAlone(t *testing.T) {
	s := newSite(t)
	masters := s.addMasters(3, config(withMDNS))
	masters[0].start("agent")
	masters[1].start("agent")
	masters[0].await("etcd-1."+domain, record.A, "192.0.2.11")
	// Two of three in the SRV record would be a cluster that the third could never join. There is no upstream to ask.
	expectReply(t, s.client, masters[0].dns(), srv, dns.TypeSRV, "SERVFAIL")

	masters[2].start("agent")
	masters[2].await(srv, record.SRV, srvValues(0, 1, 2)...)
	for _, m := range masters {
		m.agent().Kill()
		lab.Must(t, os.RemoveAll(m.root+stateDir))
		m.start("agent")
	}
	for _, m := range masters {
		m.await(srv, record.SRV, srvValues(0, 1, 2)...)
		m.await("c-master-2."+domain, record.AAAA, "2001:db8::12")
		m.await("10.2.0.192.in-addr.arpa", record.PTR, "c-master-0."+domain)
	}
	startEtcd(t, masters)

	// The node keeps its name, and gets another lease.
	masters[2].IP("address del 192.0.2.12/24 dev eth0", "address add 192.0.2.22/24 dev eth0")
	masters[0].await("c-master-2."+domain, record.A, "192.0.2.22")
	masters[0].await("etcd-2."+domain, record.A, "192.0.2.22")
}

func TestANewcomerNumbersUnnumberedMastersAsTheOthersDo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	start := func(name, address string) *machine {
		m := s.addMachine(name, "master", config(withMDNS), address+"/24")
		m.start("agent")
		return m
	}
	masters := []*machine{start("alpha", "192.0.2.10"), start("beta", "192.0.2.11"), start("gamma", "192.0.2.12")}
	for _, m := range masters {
		m.await(srv, record.SRV, srvValues(0, 1, 2)...)
	}
	masters[0].agent().Kill()
	omega := start("omega", "192.0.2.20")
	for slot, address := range []string{"192.0.2.20", "192.0.2.11", "192.0.2.12"} {
		omega.await(fmt.Sprintf("etcd-%d.%s", slot, domain), record.A, address)
	}
}

func TestALostMDNSReplyLosesNoMaster(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	masters := s.addMasters(2, config(withMDNS))
	worker, nft := s.addMachine("worker-0", "worker", config(withMDNS), "192.0.2.30/24"), lab.Tool(t, "nft")
	loseSecond := func() {
		// The bit is the DNS header's QR.
		worker.Run(nft, "table ip lossy { chain input { type filter hook input priority 0; ip saddr 192.0.2.11 udp dport 5353 @th,80,1 1 counter drop; }; }").OK(t)
	}
	awaitLoss := func() {
		lab.Eventually(t, func() error {
			if strings.Contains(worker.Run(nft, "list", "ruleset").OK(t), "packets 0 ") {
				return errors.New("no reply has been lost")
			}
			return nil
		})
	}
	loseSecond()
	for _, m := range append(masters, worker) {
		m.start("agent")
	}
	awaitLoss()
	worker.Run(nft, "flush", "ruleset").OK(t)
	worker.await("etcd-0."+domain, record.A, "192.0.2.10")
	worker.await("etcd-1."+domain, record.A, "192.0.2.11")

	// A newcomer has everyone announce again, and the worker build its records anew.
	loseSecond()
	s.addMachine("worker-1", "worker", config(withMDNS), "192.0.2.31/24").start("agent")
	awaitLoss()
	worker.await("worker-1."+domain, record.A, "192.0.2.31")
	for i, m := range masters {
		name := fmt.Sprintf("etcd-%d.%s", i, domain)
		expectReply(t, s.client, worker.dns(), name, dns.TypeA, "NOERROR aa | "+name+". A "+m.Address)
	}
}

// announcement returns the packet in which a master announces itself.
func announcement(t *testing.T, cluster, host, address string) []byte {
	message := &dns.Msg{MsgHdr: dns.MsgHdr{Response: true}}
	for _, line := range []string{host + "._master-dns._udp.local. TXT cluster=" + cluster + " role=master", host + ".local. A " + address} {
		rr, err := dns.NewRR(line)
		lab.Must(t, err)
		message.Answer = append(message.Answer, rr)
	}
	packet, err := message.Pack()
	lab.Must(t, err)
	return packet
}

func TestWhichAnnouncementsCount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	known := []string{lab.Master("c-master-0", "192.0.2.10"), lab.DNSEndpoint("site", "registry."+domain+" A 192.0.2.80")}
	m := s.addMachine("c-master-0", "master", documents(append(known, config())...), "192.0.2.10/24", "198.51.100.10/24")
	m.start("agent")
	m.agent().AwaitLog("Serving DNS")
	if sockets := m.Run(lab.Tool(t, "ss"), "-Hlnu").OK(t); strings.Contains(sockets, ":5353") {
		t.Errorf("mDNS runs by default:\n%s", sockets)
	}
	m.write(clusterFile, documents(append(known, config(withMDNS))...))
	m.agent().AwaitLog("Announcing by mDNS")

	send := func(from *lab.Host, to string, packets ...[]byte) {
		conn, err := from.Dial(context.Background(), "udp", to+":5353")
		lab.Must(t, err)
		defer conn.Close()
		for _, packet := range packets {
			_, err := conn.Write(packet)
			lab.Must(t, err)
		}
	}
	own, random := s.client.Address, rand.New(rand.NewPCG(1, 2))
	for range 500 {
		packet := announcement(t, "other.example.test", "broken", own)
		packet[random.IntN(len(packet))] = byte(random.Uint32())
		send(s.client, m.Address, packet[:1+random.IntN(len(packet))], packet)
	}
	outsider := s.network.AddHost("198.51.100.66/24")
	// The last is good, so once it counts the others have been read.
	lab.Eventually(t, func() error {
		send(outsider, "198.51.100.10", announcement(t, domain, "outsider", outsider.Address))
		send(s.client, m.Address, announcement(t, "other.example.test", "neighbour", own), announcement(t, domain, "hearsay", "192.0.2.77"),
			announcement(t, domain, "registry", own), announcement(t, domain, "other-master-0", own), announcement(t, domain, "good", own))
		return s.client.Do(func() error { return lab.HasAnswer(m.dns(), "good."+domain, record.A, own) })
	})
	for _, host := range []string{"outsider", "neighbour", "hearsay", "broken"} {
		expectReply(t, s.client, m.dns(), host+"."+domain, dns.TypeA, "SERVFAIL")
	}
	for host, address := range map[string]string{"registry": "192.0.2.80", "etcd-0": "192.0.2.10"} {
		expectReply(t, s.client, m.dns(), host+"."+domain, dns.TypeA, "NOERROR aa | "+host+"."+domain+". A "+address)
	}
}
