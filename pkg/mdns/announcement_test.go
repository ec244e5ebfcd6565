package mdns

import (
	"net/netip"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/node"
)

var (
	scope  = Scope{Domain: "c.example.test", Networks: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("2001:db8::/64")}}
	sender = netip.MustParseAddr("192.0.2.10")
	master = Host{Name: "c-master-0", Role: node.Master, Addresses: []netip.Addr{sender, netip.MustParseAddr("2001:db8::10")}, Started: 100}
)

func pack(t testing.TB, h Host) []byte {
	t.Helper()
	service, err := scope.service(h)
	if err != nil {
		t.Fatal(err)
	}
	packet, err := announcementOf(service).Pack()
	if err != nil {
		t.Fatal(err)
	}
	return packet
}

func unpack(packet []byte) (Host, bool) {
	var message dns.Msg
	if message.Unpack(packet) != nil {
		return Host{}, false
	}
	return scope.parse(&message, sender)
}

func FuzzAnnouncement(f *testing.F) {
	if got, ok := unpack(pack(f, master)); !ok || !reflect.DeepEqual(got, master) {
		f.Fatalf("%+v was heard as %+v", master, got)
	}
	f.Add(pack(f, master))
	f.Add(pack(f, Host{Name: "worker", Role: node.Worker, Addresses: []netip.Addr{sender, netip.MustParseAddr("198.51.100.1")}}))
	f.Fuzz(func(t *testing.T, packet []byte) {
		heard, ok := unpack(packet)
		if !ok {
			return
		}
		if !slices.Contains(heard.Addresses, sender) || slices.ContainsFunc(heard.Addresses, func(a netip.Addr) bool { return !scope.contains(a) }) {
			t.Errorf("%s may not announce %v", sender, heard.Addresses)
		}
		if again, ok := unpack(pack(t, heard)); !ok || !reflect.DeepEqual(again, heard) {
			t.Errorf("%+v was heard as %+v", heard, again)
		}
	})
}

func TestAHostGoesOnlyAfterALongSilence(t *testing.T) {
	heard, start := roster{}, time.Unix(1000, 0)
	heard.hear(master, start)
	if heard.expire(start.Add(4*period)) || len(heard.hosts()) != 1 {
		t.Error("three lost announcements lost the host")
	}
	if !heard.expire(start.Add(lifetime+time.Second)) || len(heard.hosts()) != 0 {
		t.Error("a silent host stays for ever")
	}
}

func TestANameStaysWithTheLaterOfTwoMachines(t *testing.T) {
	successor := Host{Name: master.Name, Role: node.Master, Addresses: []netip.Addr{netip.MustParseAddr("192.0.2.20")}, Started: 200}
	heard, now := roster{}, time.Unix(1000, 0)
	for _, h := range []Host{master, successor, master} {
		heard.hear(h, now)
	}
	if got := heard.hosts(); !reflect.DeepEqual(got, []Host{successor}) {
		t.Errorf("the hosts are %+v, want only %+v", got, successor)
	}
}
