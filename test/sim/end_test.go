package sim_test

import (
	"maps"
	"slices"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// judgeTheEnd checks that the zones come right unasked, that consent clears what is left, and that writing then stops.
func (h *history) judgeTheEnd() {
	h.wait(100 * time.Second)
	// Only a search finds a pin on a name that nothing wants. The plugin asks for one.
	if h.everPinned {
		h.operators[0].publisher.Recheck()
		h.wait(5 * time.Second)
	}
	h.endPins()
	h.wait(50 * time.Second)
	for _, o := range h.operators {
		h.judgeMembers(o)
		h.judgeWanted(o)
		o.publisher.Recheck()
	}
	h.wait(5 * time.Second)
	h.logf("== a person confirms")
	for _, o := range h.operators {
		for _, report := range o.publisher.Providers() {
			o.consent = append(o.consent, report.Waiting.ID)
		}
		o.configure()
	}
	h.wait(100 * time.Second)
	for _, o := range h.operators {
		h.judgeLeftovers(o)
		o.start()
	}
	h.logf("== a last restart")
	writes := h.writes()
	if h.wait(5 * time.Second); h.writes() != writes {
		h.breakf("%s: a restart still writes", ruleConverges)
	}
}

func (h *history) writes() (writes int) {
	for _, z := range h.zones {
		writes += z.writes
	}
	return writes
}

// judgeMembers checks that each real master is wanted under exactly one member name.
func (h *history) judgeMembers(o *operator) {
	for _, m := range o.plane.machines {
		names := slices.DeleteFunc(o.source(v1alpha1.Masters).Claims, func(c cluster.Claim) bool {
			return c.Role != cluster.Member || !slices.Contains(c.Sets[0].Values, m.address)
		})
		if len(names) != 1 {
			h.breakf("%s: %s of %s has %d names", ruleConverges, m.name, o.party, len(names))
		}
	}
}

// judgeWanted checks that each wanted name is right and Published, or else has a real cause and is reported with one.
func (h *history) judgeWanted(o *operator) {
	for _, source := range slices.Sorted(maps.Keys(o.store.endpoints)) {
		for _, name := range o.publisher.Report(source).Names {
			for _, at := range name.At {
				z := h.zones[slices.IndexFunc(h.zones, func(z *zone) bool { return z.info.ID == at.Name })]
				switch {
				case name.Claim == nil:
				case at.State == v1alpha1.Published && !z.holds(name.Claim.Sets):
					h.breakf("%s: %s of %s is called Published, but %s has %v", ruleConverges, name.Name, o.party, at.Name, z.sets[name.Name])
				case at.State != v1alpha1.Published && (at.Message == "" || !o.isHindered(z, source, name)):
					h.breakf("%s: %s of %s is %s at %s (%s)", ruleConverges, name.Name, o.party, at.State, at.Name, at.Message)
				}
			}
		}
	}
}

func (z *zone) holds(sets []record.Set) bool {
	return !slices.ContainsFunc(sets, func(want record.Set) bool {
		found := z.get(want.Name, want.Type)
		return found == nil || !found.Satisfies(want)
	})
}

// isHindered reports whether something that only a person can move stands in a name's way.
func (o *operator) isHindered(z *zone, source string, name publish.NameReport) bool {
	for other := range o.store.endpoints {
		if _, claims := o.source(other).Claim(name.Name); claims && other != source && o.source(other).View == z.view {
			return true
		}
	}
	for _, want := range name.Claim.Sets {
		isTaken := func(at record.Name) bool {
			return slices.ContainsFunc(slices.Concat(z.sets[at], z.sets[record.MarkerName(at)]), func(s stored) bool {
				return s.owner != o.party && (s.owner != stranger || s.Type == want.Type || s.Type == record.CNAME || want.Type == record.CNAME)
			})
		}
		if isTaken(name.Name) || want.Type == record.SRV && slices.ContainsFunc(want.Hosts(), isTaken) ||
			z.view == v1alpha1.External && (write{by: o}).isInternal(want) {
			return true
		}
	}
	return false
}

// judgeLeftovers checks that nothing of an operator's stays unwanted, unless an SRV set still needs it.
func (h *history) judgeLeftovers(o *operator) {
	for _, z := range h.zones {
		wanted := map[record.Name]bool{}
		for name := range o.store.endpoints {
			if source := o.source(name); source.View == z.view {
				for _, claim := range source.Claims {
					wanted[claim.Name] = true
				}
			}
		}
		if srv := z.get(o.settings.SRV(), record.SRV); srv != nil {
			for _, host := range srv.Hosts() {
				wanted[host] = true
			}
		}
		for _, set := range z.all() {
			if marked, _ := record.MarkedName(set.Name); set.owner == o.party && !wanted[set.Name] && !wanted[marked] {
				h.breakf("%s: %s of %s is left in %s", ruleConverges, set, o.party, z.info.ID)
			}
		}
	}
}
