package member

import (
	"slices"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

func (p *pass) sightings() []Sighting {
	if p.Zone == nil {
		return nil
	}
	return p.Zone.Sightings
}

// markProvisional notes slots that were chosen before there was a provider, as on an install that is configured afterwards.
func (p *pass) markProvisional() {
	was := p.Previous.ControlPlane.Provisional
	allStated := len(p.candidates) > 0 && !slices.ContainsFunc(p.candidates, func(c *candidate) bool { return !c.stated })
	switch plane := &p.Internal.ControlPlane; {
	case allStated:
	case p.Zone == nil:
		plane.Provisional, p.NeedsZone = was, was
	case p.Zone.NoProvider:
		plane.Provisional = was || len(p.before) == 0 && slices.ContainsFunc(p.candidates, (*candidate).canSit)
	}
}

// reconsider puts the zone's word in the place of provisional slots, if it knows any of the Machines.
// A guessed slot that the zone has for another is then held, and not dropped.
func (p *pass) reconsider() {
	isKnown := func(c *candidate) bool {
		return slices.ContainsFunc(p.sightings(), func(s Sighting) bool { return c.isNamedBy(s) || overlap(s.Addresses, c.listed()) })
	}
	if !p.Previous.ControlPlane.Provisional || !slices.ContainsFunc(p.candidates, isKnown) {
		return
	}
	guessed := p.before
	p.before, p.Previous.ControlPlane.Size = map[int]*v1alpha1.Member{}, 0
	for _, s := range p.sightings() {
		if guessed[s.Slot] != nil && p.before[s.Slot] == nil {
			p.before[s.Slot] = s.member()
		}
	}
}

func (c *candidate) isNamedBy(s Sighting) bool {
	return s.Machine != "" && (s.Machine == c.Name || s.Machine == c.NodeName)
}

func (s Sighting) member() *v1alpha1.Member {
	return &v1alpha1.Member{Slot: int32(s.Slot), Machine: s.Machine, Addresses: record.Strings(s.Addresses)}
}

// recogniseInZone lets Machines with no address yet keep what the zone has under their names. After a move their addresses
// come back one by one. A name alone proves nothing, so one Machine must match in its address too.
func (p *pass) recogniseInZone() {
	sighted := func(c *candidate) Sighting {
		if i := slices.IndexFunc(p.sightings(), c.isNamedBy); i >= 0 {
			return p.sightings()[i]
		}
		return Sighting{}
	}
	if len(p.before) > 0 || !slices.ContainsFunc(p.candidates, func(c *candidate) bool { return overlap(sighted(c).Addresses, c.listed()) }) {
		return
	}
	// Two providers may name different holders of one slot.
	given := map[int]bool{}
	for _, c := range p.candidates {
		if s := sighted(c); c.live && len(s.Addresses) > 0 && len(c.listed()) == 0 && !given[s.Slot] {
			c.previous, given[s.Slot] = s.member(), true
			c.last = c.previous
		}
	}
}
