package plan

import (
	"net/netip"
	"slices"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Private is what must never reach the External view.
type Private struct {
	Settings cluster.Settings
	// Masters and Nodes are the Internal view's own DNSEndpoints. Either may be nil.
	Masters, Nodes *cluster.Source

	addresses map[netip.Addr]bool
}

// leak returns the first internal name or address in a set, or nothing.
func (p *Private) leak(set record.Set) string {
	if p == nil {
		return ""
	}
	for _, name := range append(set.Hosts(), set.Name, set.Alias.Target) {
		if p.hasName(name) {
			return string(name)
		}
	}
	for _, address := range record.AddressesOf([]record.Set{set}) {
		if p.Settings.InMachineNetworks(address) || p.machineAddresses()[address] {
			return address.String()
		}
	}
	return ""
}

func (p *Private) hasName(name record.Name) bool {
	apiInt, _ := p.Settings.APIInt()
	_, isMember := p.Settings.Slot(name)
	if isMember || name == apiInt || name == p.Settings.SRV() {
		return true
	}
	if p.Nodes == nil || name == p.Settings.API() {
		return false
	}
	_, isNode := p.Nodes.Claim(name)
	return isNode
}

func (p *Private) machineAddresses() map[netip.Addr]bool {
	if p.addresses != nil {
		return p.addresses
	}
	p.addresses = map[netip.Addr]bool{}
	for _, source := range slices.DeleteFunc([]*cluster.Source{p.Masters, p.Nodes}, func(s *cluster.Source) bool { return s == nil }) {
		for _, claim := range source.Claims {
			for _, address := range record.AddressesOf(claim.Sets) {
				p.addresses[address] = p.addresses[address] || source == p.Nodes || claim.Role == cluster.Member
			}
		}
	}
	return p.addresses
}
