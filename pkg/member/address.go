package member

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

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
			reason = "spec.machineNetworks does not cover it"
		}
		if reason != "" {
			skipped = append(skipped, fmt.Sprintf("%.50q (%s)", entry.Text, reason))
		} else if !slices.Contains(usable, address) {
			usable = append(usable, address)
		}
	}
	return usable, skipped
}

// findUsable fills in the addresses that a Machine may be published at.
func (p *pass) findUsable(c *candidate) {
	vips := p.Settings.VIPs()
	if c.Node != nil {
		vips = append(vips, c.Node.VIP)
	}
	usable, skipped := usableAddresses(p.Settings, vips, c.Addresses)
	if len(skipped) > 0 {
		p.notef("%s: skipped %s", c.label(), strings.Join(skipped, ", "))
	}
	if c.Node != nil && c.Node.Ready {
		fromNode, _ := usableAddresses(p.Settings, vips, c.Node.Addresses)
		if fromNode = without(fromNode, p.Endpoints); len(fromNode) > 0 && !overlap(fromNode, usable) {
			if len(usable) > 0 {
				p.notef("%s lists %v, but its Ready Node %s has %v; the Node is believed", c.label(), usable, c.Node.Name, fromNode)
			}
			usable = fromNode
		}
	}
	// The control plane's endpoint is probably a VIP, but may be the first master's own address: it is the last resort.
	own := without(usable, p.Endpoints)
	if len(own) < len(usable) && (len(own) > 0 || c.previous != nil && !overlap(c.published(), usable)) {
		p.notef("%s: skipped the control plane's endpoint, which may be a VIP", c.label())
		usable = own
	}
	c.usable = usable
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
			if len(c.usable) == 0 {
				take(c, c.published()...)
			}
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
		p.findFloating(c, owners)
	}
}

// ranked returns a Machine's usable addresses, the most likely to be its own on the members' network first.
func (p *pass) ranked(c *candidate) []netip.Addr {
	var settled, listed, sighted, onNode []netip.Addr
	for _, member := range p.before {
		settled = append(settled, record.ParseAddresses(member.Addresses)...)
	}
	for _, other := range p.candidates {
		if other != c {
			settled, listed = append(settled, other.addresses...), append(listed, other.usable...)
		}
	}
	for _, sighting := range p.sightings() {
		sighted = append(sighted, sighting.Addresses...)
	}
	if c.Node != nil {
		onNode, _ = usableAddresses(p.Settings, nil, c.Node.Addresses)
	}
	return slices.SortedStableFunc(slices.Values(c.usable), func(a, b netip.Addr) int {
		return cmp.Or(
			trueFirst(slices.Contains(sighted, a), slices.Contains(sighted, b)),
			trueFirst(slices.Contains(onNode, a), slices.Contains(onNode, b)),
			// An address that several Machines list is a bridge's or a VIP.
			trueFirst(!slices.Contains(listed, a), !slices.Contains(listed, b)),
			cmp.Compare(nearness(b, settled), nearness(a, settled)),
			cmp.Compare(nearness(b, listed), nearness(a, listed)),
		)
	})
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
	if c.live && len(c.usable) == 0 && len(c.addresses) > 0 {
		p.notef("%s has no usable address now; its record stays at %v", c.label(), c.addresses)
	}
}

// findFloating fills in the addresses that the outside world reaches a Machine at.
func (p *pass) findFloating(c *candidate, owners map[netip.Addr]*candidate) {
	if len(c.Addresses) == 0 && c.previous != nil {
		c.floating = record.ParseAddresses(c.previous.ExternalAddresses)
	}
	for _, entry := range c.Addresses {
		address, err := record.ParseAddress(entry.Text)
		if err == nil && entry.External && address.IsGlobalUnicast() && !hasFamily(c.floating, address) {
			c.floating = append(c.floating, address)
		}
	}
	c.floating = slices.DeleteFunc(without(c.floating, slices.Concat(c.usable, p.Settings.VIPs())), func(address netip.Addr) bool {
		return owners[address] != nil || p.Settings.InMachineNetworks(address)
	})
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
