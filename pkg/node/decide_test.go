package node

import (
	"net/netip"
	"slices"
	"testing"
)

func TestManyNodesStillHaveAnIngressVIP(t *testing.T) {
	master := netip.MustParseAddr("192.0.2.10")
	known := Known{Servers: [][]netip.Addr{{master}}}
	known.Settings.IngressTargets.Addresses = []netip.Addr{netip.MustParseAddr("192.0.2.6")}
	for address := netip.MustParseAddr("10.0.0.1"); len(known.Nodes) < 5000; address = address.Next() {
		known.Nodes = append(known.Nodes, address)
	}
	first := Decide(Worker, known, Plan{}).Routers[0].Nodes
	slices.Reverse(known.Nodes)
	if second := Decide(Master, known, Plan{}).Routers[0].Nodes; len(first) != maxPeers+1 || !slices.Contains(first, master) || !slices.Equal(first, second) {
		t.Errorf("two nodes have %d and %d peers; want the same %d and the master", len(first), len(second), maxPeers)
	}
}
