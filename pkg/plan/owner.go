package plan

import (
	"fmt"
	"slices"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// name is an item with what the zone holds for it.
type name struct {
	Item
	found []record.Set
	// markerSet is nil when there is no marker. unreadable is why one that is there gives no Marker.
	markerSet  *record.Set
	marker     record.Marker
	unreadable error
	ours       bool
}

func (p *planner) look(item Item) *name {
	// A signed zone's own records stand beside anything, and are nobody's to change.
	found := slices.DeleteFunc(slices.Clone(p.Found[item.Name]), func(s record.Set) bool { return s.Type == "RRSIG" || s.Type == "NSEC" })
	n := &name{Item: item, found: found}
	set, ok := record.OfType(p.Found[record.MarkerName(item.Name)], record.TXT)
	if !ok {
		return n
	}
	n.markerSet, n.unreadable = &set, fmt.Errorf("it has %d values", len(set.Values))
	if len(set.Values) == 1 {
		n.marker, n.unreadable = record.ParseMarker(set.Values[0])
	}
	n.ours = n.unreadable == nil && (n.marker.Owner == p.Owner || n.marker.Owner == "")
	return n
}

// covered returns the found sets that the marker says are its owner's.
func (n *name) covered() []record.Set {
	return slices.DeleteFunc(slices.Clone(n.found), func(s record.Set) bool { return !n.marker.Covers(s.Type) || s.Stored.Routed })
}

func (n *name) adoptAdvice() string {
	return fmt.Sprintf("to take it over, run `oc masterdns adopt %s`", ShellWord(n.Name))
}

// ShellWord returns a name as it is typed in a command.
func ShellWord(name record.Name) string {
	if name.IsWildcard() {
		return "'" + string(name) + "'"
	}
	return string(name)
}

// otherOwner says who else has marked the name, or nothing.
func (p *planner) otherOwner(n *name) string {
	switch {
	case n.unreadable != nil:
		return fmt.Sprintf("the marker %s cannot be read: %v; %s", n.markerSet.Name, n.unreadable, n.adoptAdvice())
	case n.markerSet != nil && !n.ours && (n.Source == nil || !p.moved[n.Source.Name] || n.marker.Source != n.Source.Name):
		return fmt.Sprintf("it belongs to owner %.63q; if that cluster is gone, run `oc masterdns adopt --from-owner %.63q`", n.marker.Owner, n.marker.Owner)
	case n.Source != nil && cluster.IsOperatorSource(n.marker.Source) && !cluster.IsOperatorSource(n.Source.Name) && !p.seen(n):
		return fmt.Sprintf("it belongs to the operator's DNSEndpoint %s; %s", n.marker.Source, n.adoptAdvice())
	case n.Source != nil && cluster.IsOwnSource(n.marker.Source) && cluster.IsOwnSource(n.Source.Name) && n.marker.Source != n.Source.Name:
		return "a provider of the other view has written it, so two providers may have this zone; if this is now the only one, " + n.adoptAdvice()
	}
	if owner, changes := p.externalDNS(n); len(changes) > 0 {
		return fmt.Sprintf("an external-dns with owner ID %.63q has marked it; stop that one, since it may delete a name that leaves its sources, and then %s", owner, n.adoptAdvice())
	}
	return ""
}

// externalDNS returns the owner that an external-dns has marked the name with, and the changes that unmark it.
func (p *planner) externalDNS(n *name) (owner string, unmark []record.Change) {
	for _, at := range n.externalDNSNames() {
		set, ok := record.OfType(p.Found[at], record.TXT)
		if !ok || at == n.Name && n.marker.Covers(record.TXT) {
			continue
		}
		rest := record.Set{Name: at, Type: record.TXT, TTL: set.TTL}
		for _, value := range set.Values {
			if id, marks := record.ExternalDNSOwner(value); marks {
				owner = id
			} else {
				rest.Values = append(rest.Values, value)
			}
		}
		if len(rest.Values) == 0 {
			unmark = append(unmark, record.Change{Before: &set})
		} else if len(rest.Values) < len(set.Values) {
			unmark = append(unmark, record.Change{Before: &set, After: &rest})
		}
	}
	return owner, unmark
}

// movedSources finds the fleet clusters that another management cluster may have had. A move re-creates each Machine
// under its name and at its address, so one member name that matches in both is the evidence.
func (r Request) movedSources() map[string]bool {
	moved, p := map[string]bool{}, planner{Request: r}
	for _, item := range r.Items {
		if item.memberRank() == 0 {
			continue
		}
		if _, isFleet := cluster.FleetRef(item.Source.Name); !isFleet {
			continue
		}
		n := p.look(item)
		if n.marker.Source != item.Source.Name || n.marker.Holder.Machine != item.Claim.Holder.Machine || !sameValues(n.covered(), item.Sets) {
			continue
		}
		// Only the later copy takes over, so two operators that both have the cluster do not fight.
		// A name that is already ours lets a takeover that stopped halfway finish.
		later := n.ours || n.marker.Holder.OlderThan(item.Claim.Holder)
		if earlier, ok := moved[item.Source.Name]; !ok || earlier {
			moved[item.Source.Name] = later
		}
	}
	return moved
}

// mayAdopt reports whether an unmarked set may become want with no word from a person.
func (p *planner) mayAdopt(n *name, found, want record.Set) bool {
	if found.SameValues(want) {
		return true
	}
	// The installer made this cluster's member and SRV names. A dead Machine's address is no reason to change one.
	if n.Claim == nil || !cluster.IsOwnSource(n.Source.Name) || n.Claim.Held || found.IsAlias() {
		return false
	}
	if n.Claim.Role != cluster.Member {
		return n.Claim.Role == cluster.Discovery
	}
	return !slices.ContainsFunc(n.Source.Claims, func(other cluster.Claim) bool {
		set, _ := record.OfType(other.Sets, found.Type)
		return other.Role == cluster.Member && other.Name != n.Name && !other.Held &&
			slices.ContainsFunc(set.Values, func(value string) bool { return slices.Contains(found.Values, value) })
	})
}

func sameValues(found, want []record.Set) bool {
	return len(found) == len(want) && !slices.ContainsFunc(want, func(w record.Set) bool { return !slices.ContainsFunc(found, w.SameValues) })
}
