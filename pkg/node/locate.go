package node

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
)

// Place is an address of this node, and its interface.
type Place struct {
	Interface string
	Address   netip.Addr
}

// Link is a route to a network that the node is attached to.
type Link struct {
	Network   netip.Prefix
	Interface string
	Metric    int
	// Source is the route's preferred source, if it names one.
	Source netip.Addr
	// Addresses are the interface's lasting ones.
	Addresses []netip.Addr
}

// Locate returns the node's own place on the network that has target. It takes the route that the kernel would,
// and on that an address that is known to be this node's, or else the route's source. It never returns a VIP.
func Locate(links []Link, target netip.Prefix, known, vips []netip.Addr) (Place, error) {
	links = slices.Clone(links)
	slices.SortStableFunc(links, func(a, b Link) int {
		return cmp.Or(cmp.Compare(b.Network.Bits(), a.Network.Bits()), cmp.Compare(a.Metric, b.Metric))
	})
	for _, link := range links {
		if !link.Network.Overlaps(target) || link.Network.IsSingleIP() {
			continue
		}
		own := sorted(slices.DeleteFunc(slices.Clone(link.Addresses), func(a netip.Addr) bool {
			return !link.Network.Contains(a) || slices.Contains(vips, a) || !target.IsSingleIP() && !target.Contains(a)
		}))
		for _, address := range slices.Concat(known, []netip.Addr{link.Source}, own) {
			if slices.Contains(own, address) {
				return Place{Interface: link.Interface, Address: address}, nil
			}
		}
	}
	return Place{}, fmt.Errorf("this node has no address on a network with %s", target)
}
