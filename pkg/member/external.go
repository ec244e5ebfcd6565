package member

import (
	"net/netip"
	"slices"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// findFloating fills in the addresses that the outside world reaches each Machine at.
func (p *pass) findFloating() {
	p.private = map[netip.Addr]bool{}
	p.keepPrivate(slices.Concat(p.Settings.VIPs(), p.Settings.Bootstrap))
	for _, c := range p.candidates {
		p.keepPrivate(c.reported(func(entry cluster.Address) bool { return entry.Internal }))
	}
	for _, c := range p.candidates {
		var listed []netip.Addr
		if len(c.Addresses) == 0 && c.last != nil {
			listed = record.ParseAddresses(c.last.ExternalAddresses)
		}
		for _, entry := range c.Addresses {
			if address, err := record.ParseAddress(entry.Text); err == nil && entry.External && address.IsGlobalUnicast() {
				listed = append(listed, address)
			}
		}
		c.floating = onePerFamily(p.public(listed))
	}
}

func (p *pass) keepPrivate(addresses []netip.Addr) {
	for _, address := range addresses {
		p.private[address] = true
	}
}

// public returns the addresses that may stand in the External view.
func (p *pass) public(addresses []netip.Addr) []netip.Addr {
	return slices.DeleteFunc(slices.Clone(addresses), func(address netip.Addr) bool {
		return p.private[address] || p.Settings.InMachineNetworks(address)
	})
}

func (p *pass) externalAPISets() []record.Set {
	name := p.Settings.API()
	if !p.Settings.ExternalAPI.IsEmpty() {
		return p.Settings.ExternalAPI.Sets(name, p.Settings.TTL)
	}
	p.External.ControlPlane.Newest = p.Internal.ControlPlane.Newest
	var floating []netip.Addr
	for _, member := range p.Internal.Members {
		p.keepPrivate(record.ParseAddresses(member.Addresses))
		floating = append(floating, record.ParseAddresses(member.ExternalAddresses)...)
	}
	lastSets := p.lastSets(p.PreviousExternal, name)
	last := p.public(record.AddressesOf(lastSets))
	if slices.ContainsFunc(p.candidates, func(c *candidate) bool { return c.live && len(c.addresses)+len(c.floating) > 0 }) {
		// A floating IP that was given back may be a stranger's by now. If none is left, the name's deletion waits for a person.
		last = p.roundRobin(within(last, floating), func(c *candidate) []netip.Addr { return p.public(c.floating) })
	} else if _, isName := record.OfType(lastSets, record.CNAME); isName {
		return lastSets
	}
	return record.AddressSets(name, p.Settings.TTL, last)
}
