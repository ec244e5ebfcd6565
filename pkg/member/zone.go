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
	if p.Zone == nil {
		p.Internal.ControlPlane.Provisional, p.NeedsZone = was, was
		return
	}
	guessed := slices.ContainsFunc(p.candidates, func(c *candidate) bool { return !c.stated && len(c.addresses) > 0 })
	p.Internal.ControlPlane.Provisional = p.Zone.NoProvider && (was || guessed && len(p.before) == 0)
}

// reconsider forgets provisional slots if the zone has one of their members under another name.
func (p *pass) reconsider() {
	contradicts := func(s Sighting) bool {
		return slices.ContainsFunc(p.Previous.Members, func(m v1alpha1.Member) bool {
			return int(m.Slot) != s.Slot && overlap(s.Addresses, record.ParseAddresses(m.Addresses))
		})
	}
	if p.Previous.ControlPlane.Provisional && slices.ContainsFunc(p.sightings(), contradicts) {
		clear(p.before)
	}
}

// recogniseInZone lets Machines with no address yet keep what the zone has under their names. After a move their addresses
// come back one by one. A name alone proves nothing, so one Machine must match in its address too.
func (p *pass) recogniseInZone() {
	sighted := func(c *candidate) Sighting {
		if i := slices.IndexFunc(p.sightings(), func(s Sighting) bool { return s.Machine == c.Name }); i >= 0 {
			return p.sightings()[i]
		}
		return Sighting{}
	}
	if len(p.before) > 0 || !slices.ContainsFunc(p.candidates, func(c *candidate) bool { return overlap(sighted(c).Addresses, c.listed()) }) {
		return
	}
	for _, c := range p.candidates {
		if s := sighted(c); c.live && len(s.Addresses) > 0 && len(c.listed()) == 0 {
			c.previous = &v1alpha1.Member{Slot: int32(s.Slot), Machine: c.Name, Addresses: record.Strings(s.Addresses)}
			c.last = c.previous
		}
	}
}
