package agent

import (
	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/resolver"
)

// table returns the answers. For each name the first word counts: the latest pin, a DNSEndpoint that states
// the name, one that used to, and last what was heard by mDNS.
func (m memory) table(pins map[record.Name]record.Pin, heard []*entry) *resolver.Table {
	entries, size := append(m.byPrecedence(), heard...), len(pins)
	if m.settings.State == v1alpha1.Removed {
		entries, heard = nil, nil
	}
	for _, e := range entries {
		size += len(e.served.Claims)
	}
	table := resolver.NewTable(m.settings.Names, size)
	add := func(e *entry, kept bool) {
		newer := e.newerSets(m.ttl())
		for _, claim := range e.served.Claims {
			if e.kept[claim.Name] != kept || table.Sets(claim.Name) != nil {
				continue
			}
			sets, outranked := newer[claim.Name]
			if !outranked {
				sets = claim.Sets
			}
			table.Add(claim.Name, e.latestPin(claim.Name, pins).Over(claim.Name, sets, m.ttl()))
			if e.object.Name == v1alpha1.Nodes {
				table.MarkNode(claim.Name)
			}
		}
		// The zones may have names that a restored cluster has never heard of.
		for _, row := range e.object.Status.Records {
			name, err := record.ParseName(row.Name)
			if _, claimed := e.served.Claim(name); err == nil && !claimed {
				table.Add(name, e.latestPin(name, pins).Over(name, newer[name], m.ttl()))
			}
		}
	}
	known := entries[:len(entries)-len(heard)]
	// This cluster's own names are never given to another object, even while "masters" is missing.
	for _, e := range known {
		if add(e, false); e.object.Name == v1alpha1.Masters {
			add(e, true)
		}
	}
	for _, e := range known {
		if len(e.kept) > 0 {
			add(e, true)
		}
	}
	for _, e := range heard {
		add(e, false)
	}
	for name, pin := range pins {
		table.Add(name, pin.Over(name, nil, m.ttl()))
	}
	return table
}

// addWayBack adds the API's names where they stand for VIPs. Without them, a node under Removed could never hear
// of another state.
func addWayBack(table *resolver.Table, s cluster.Settings) {
	table.Add(s.API(), record.AddressSets(s.API(), s.TTL, s.APITargets.Addresses))
	if name, ok := s.APIInt(); ok {
		table.Add(name, record.AddressSets(name, s.TTL, s.APIIntTargets.Addresses))
	}
}

// latestPin returns the later of this node's own word on a name and the cluster's.
func (e *entry) latestPin(name record.Name, local map[record.Name]record.Pin) record.Pin {
	if pin, ok := local[name]; ok && !e.served.Pins[name].Supersedes(pin) {
		return pin
	}
	return e.served.Pins[name]
}
