package agent

import (
	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/resolver"
)

// table returns the answers. For each name the first word counts: a pin on this node, a DNSEndpoint that states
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
		inZones := e.zoneSets(m.ttl())
		for name, sets := range inZones {
			if _, stated := e.served.Claim(name); !stated && !kept {
				table.Add(name, pins[name].Over(name, sets, m.ttl()))
			}
		}
		for _, claim := range e.served.Claims {
			if e.kept[claim.Name] != kept || table.Sets(claim.Name) != nil {
				continue
			}
			sets, outranked := inZones[claim.Name]
			if !outranked {
				sets = claim.Sets
			}
			table.Add(claim.Name, pins[claim.Name].Over(claim.Name, sets, m.ttl()))
			if e.object.Name == v1alpha1.Nodes {
				table.MarkNode(claim.Name)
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
