package member

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// maxNeighbours bounds the work of ranking, which one fleet cluster could otherwise make long for all.
const maxNeighbours = 64

// usableAddresses returns the entries that can be a machine's own, and why each other candidate cannot.
func usableAddresses(s cluster.Settings, vips []netip.Addr, entries []cluster.Address) (usable []netip.Addr, skipped []string) {
	for _, entry := range entries {
		address, err := record.ParseAddress(entry.Text)
		inside := err == nil && s.InMachineNetworks(address)
		var reason string
		switch {
		case !entry.Internal && !inside:
			continue
		case err != nil:
			reason = "it is not a plain IP address"
		case slices.Contains(vips, address):
			reason = "it is a VIP"
		case address.IsLinkLocalUnicast():
			reason = "it is link-local"
		case !address.IsGlobalUnicast() && !address.IsLoopback():
			reason = "it is not a host's address"
		case !inside && (address.IsLoopback() || len(s.MachineNetworks) > 0):
			reason = fmt.Sprintf("it is outside the machine networks %v; set machineNetworks", s.MachineNetworks)
		}
		if reason != "" {
			skipped = append(skipped, fmt.Sprintf("%.50q (%s)", entry.Text, reason))
		} else if !slices.Contains(usable, address) {
			usable = append(usable, address)
		}
	}
	return usable, skipped
}

// findUsable fills in the addresses that a Machine may be published at, and the published ones that it keeps unlisted.
func (p *pass) findUsable(c *candidate) {
	vips := p.Settings.VIPs()
	if c.Node != nil {
		vips = append(vips, c.Node.VIP)
	}
	usable, skipped := usableAddresses(p.Settings, vips, c.Addresses)
	if len(usable)+len(skipped) == 0 {
		for _, address := range c.reported(func(entry cluster.Address) bool { return !entry.Internal }) {
			skipped = append(skipped, fmt.Sprintf("%q (it is no InternalIP; to use it, set machineNetworks to cover it)", address))
		}
	}
	if c.skipped = skipped; len(skipped) > 0 {
		p.notef("%s: skipped %s", c.label(), strings.Join(skipped, ", "))
	}
	usable = p.heedNode(c, vips, usable)
	if c.usable = withoutEndpoints(usable, p.Endpoints, c.published()); len(c.usable) < len(usable) {
		p.notef("%s: skipped the control plane's endpoint, which may be a VIP", c.label())
	}
	// A VIP can take the place of a Machine's own address in one family and leave the other alone.
	shown := within(c.listed(), slices.Concat(vips, p.Endpoints))
	c.kept = slices.DeleteFunc(c.published(), func(address netip.Addr) bool {
		return len(c.usable) > 0 && (hasFamily(c.usable, address) || !hasFamily(shown, address))
	})
}

// heedNode believes a Ready Node that has none of its Machine's addresses. What the Node has shown to be stale
// stays so while the Node is away, or each reboot would send the name back to an old lease.
func (p *pass) heedNode(c *candidate, vips, usable []netip.Addr) []netip.Addr {
	var fromNode, wasStale []netip.Addr
	if c.Node != nil && c.Node.Ready {
		fromNode, _ = usableAddresses(p.Settings, vips, c.Node.Addresses)
	}
	if c.last != nil {
		wasStale = record.ParseAddresses(c.last.StaleAddresses)
	}
	switch own := without(fromNode, p.Endpoints); {
	case len(own) == 0:
		c.stale = wasStale
		return without(usable, wasStale)
	case overlap(own, usable):
		return usable
	}
	if c.stale = without(usable, fromNode); len(c.stale) > 0 {
		p.notef("%s lists %v, but its Ready Node %s has %v; the Node is believed", c.label(), usable, c.Node.Name, fromNode)
	}
	if c.last != nil {
		// An address that is new on the Machine may be right: a Node stays Ready for a while after it has moved.
		c.stale = within(c.stale, slices.Concat(record.ParseAddresses(c.last.Addresses), wasStale))
	}
	return fromNode
}

// withoutEndpoints drops the control plane's endpoint, which is probably a VIP. It may also be the first master's
// own address, so it stays where there is no other of its family, unless the name is published without it.
func withoutEndpoints(usable, endpoints, published []netip.Addr) []netip.Addr {
	own := without(usable, endpoints)
	return slices.DeleteFunc(slices.Clone(usable), func(address netip.Addr) bool {
		return slices.Contains(endpoints, address) && (hasFamily(own, address) || len(published) > 0 && !slices.Contains(published, address))
	})
}

// listed returns every address that the Machine or its Node reports, usable or not.
func (c *candidate) listed() []netip.Addr {
	return c.reported(func(cluster.Address) bool { return true })
}

func (c *candidate) reported(keep func(cluster.Address) bool) []netip.Addr {
	var texts []string
	for _, entry := range slices.Concat(c.Addresses, cmp.Or(c.Node, &cluster.Node{}).Addresses) {
		if keep(entry) {
			texts = append(texts, entry.Text)
		}
	}
	return record.ParseAddresses(texts)
}

func (c *candidate) published() []netip.Addr {
	if c.previous == nil {
		return nil
	}
	return record.ParseAddresses(c.previous.Addresses)
}

// chooseAddresses gives each Machine at most one address of each family, and no address to two Machines.
func (p *pass) chooseAddresses() {
	owners := map[netip.Addr]*candidate{}
	take := func(c *candidate, addresses ...netip.Addr) {
		for _, address := range addresses {
			if owners[address] == nil && !hasFamily(c.addresses, address) {
				owners[address], c.addresses = c, append(c.addresses, address)
			}
		}
	}
	for _, c := range p.candidates {
		p.findUsable(c)
	}
	// The dead choose only when the live have all that they want.
	for _, live := range []bool{true, false} {
		turn := slices.DeleteFunc(slices.Clone(p.candidates), func(c *candidate) bool { return c.live != live })
		for _, c := range turn {
			take(c, c.kept...)
			take(c, within(c.published(), c.usable)...)
		}
		// Those with the least choice go first, and show the others which network the members share.
		slices.SortStableFunc(turn, func(a, b *candidate) int { return cmp.Compare(len(a.usable), len(b.usable)) })
		for _, c := range turn {
			take(c, p.ranked(c)...)
		}
		for _, c := range turn {
			if len(c.addresses) == 0 {
				take(c, c.published()...)
			}
		}
	}
	for _, c := range p.candidates {
		slices.SortFunc(c.addresses, netip.Addr.Compare)
		p.noteShortfall(c, owners)
	}
}

// ranked returns a Machine's usable addresses, the most likely to be its own on the members' network first.
func (p *pass) ranked(c *candidate) []netip.Addr {
	if len(c.usable) < 2 {
		return c.usable
	}
	var chosen, settled, listed, sighted, onNode []netip.Addr
	if c.last != nil {
		chosen = record.ParseAddresses(c.last.Addresses)
	}
	for _, slot := range slices.Sorted(maps.Keys(p.before)) {
		sighted = append(sighted, record.ParseAddresses(p.before[slot].Addresses)...)
	}
	settled = slices.Clone(sighted)
	for _, other := range p.candidates {
		if other != c {
			settled, listed = append(settled, other.addresses...), append(listed, other.usable...)
		}
	}
	settled, listed = settled[:min(len(settled), maxNeighbours)], listed[:min(len(listed), maxNeighbours)]
	for _, sighting := range p.sightings() {
		sighted = append(sighted, sighting.Addresses...)
	}
	if c.Node != nil {
		onNode, _ = usableAddresses(p.Settings, nil, c.Node.Addresses)
	}
	ranks := make(map[netip.Addr][]int, len(c.usable))
	for _, address := range c.usable {
		ranks[address] = []int{
			// A Machine that waits for a slot has no name yet, but is in the API's round robin.
			trueFirst(slices.Contains(chosen, address), false),
			trueFirst(slices.Contains(sighted, address), false),
			trueFirst(slices.Contains(onNode, address), false),
			// An address that several Machines list is a bridge's or a VIP.
			trueFirst(!slices.Contains(listed, address), false),
			-nearness(address, settled), -nearness(address, listed),
		}
	}
	return slices.SortedStableFunc(slices.Values(c.usable), func(a, b netip.Addr) int { return slices.Compare(ranks[a], ranks[b]) })
}

// nearness is the longest prefix that an address shares with any other. Bits within a subnet say nothing, and do not count.
func nearness(address netip.Addr, others []netip.Addr) int {
	bits := 64
	if address.Is4() {
		bits = 24
	}
	for bits > 0 && !slices.ContainsFunc(others, netip.PrefixFrom(address, bits).Contains) {
		bits -= 4
	}
	return bits
}

func (p *pass) noteShortfall(c *candidate, owners map[netip.Addr]*candidate) {
	for _, address := range c.usable {
		if owner := owners[address]; owner != nil && owner != c && c.live && !hasFamily(within(c.addresses, c.usable), address) {
			p.notef("%s and %s both report %s; it stands for %s only. Correct the other's addresses", owner.label(), c.label(), address, owner.Name)
		}
	}
	if c.live && len(c.addresses) == 0 && len(c.skipped) > 0 {
		p.Stuck = cmp.Or(p.Stuck, fmt.Sprintf("%s has no usable address: skipped %s", c.label(), strings.Join(c.skipped, ", ")))
	}
	if c.live && len(c.usable) == 0 && len(c.addresses) > 0 {
		p.notef("%s has no usable address now; its record stays at %v", c.label(), c.addresses)
	}
}

func hasFamily(addresses []netip.Addr, like netip.Addr) bool {
	return slices.ContainsFunc(addresses, func(address netip.Addr) bool { return address.Is4() == like.Is4() })
}

func without(addresses, unwanted []netip.Addr) []netip.Addr {
	return slices.DeleteFunc(slices.Clone(addresses), func(address netip.Addr) bool { return slices.Contains(unwanted, address) })
}

func within(addresses, allowed []netip.Addr) []netip.Addr {
	return without(addresses, without(addresses, allowed))
}
