package member

import (
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const noSlot = -1

// recall reads the previous slots. A member name with no entry, as the predecessor or a person writes it, is held.
func (p *pass) recall() {
	p.before = map[int]*v1alpha1.Member{}
	for _, member := range p.Previous.Members {
		if member.State == v1alpha1.MemberActive || member.State == v1alpha1.MemberHeld {
			p.before[int(member.Slot)] = &member
		}
	}
	for _, claim := range p.parse(p.Previous).Claims {
		if slot, ok := p.Settings.Slot(claim.Name); ok && p.before[slot] == nil {
			p.before[slot] = &v1alpha1.Member{Slot: int32(slot), Addresses: record.Strings(record.AddressesOf(claim.Sets))}
		}
	}
}

func (p *pass) sightings() []Sighting {
	if p.Zone == nil {
		return nil
	}
	return p.Zone.Sightings
}

func (p *pass) assignSlots() {
	for _, c := range p.candidates {
		c.slot, c.stated = p.statedSlot(c)
		if !c.stated {
			c.slot = p.rememberedSlot(c)
			p.NeedsZone = p.NeedsZone || len(p.before) == 0 && p.Zone == nil && len(c.addresses) > 0
		}
	}
	if p.NeedsZone {
		p.Internal.ControlPlane.Source = p.Group.String()
		return
	}
	// Each round seats live Machines that have an address, oldest first, in slots that no earlier round filled.
	for _, choose := range []func(*candidate) int{
		func(c *candidate) int { return only(c.previous != nil && int(c.previous.Slot) == c.slot, c.slot) },
		func(c *candidate) int { return only(c.stated, c.slot) },
		func(c *candidate) int { return c.slot },
		previousSlot,
		func(c *candidate) int { return only(!c.stated, p.lowestFreeSlot()) },
	} {
		for _, c := range p.candidates {
			if slot := choose(c); c.live && !c.seated && len(c.addresses) > 0 && slot != noSlot && p.slots[slot] == nil {
				c.seated, p.slots[slot] = true, p.member(c, slot, v1alpha1.MemberActive)
			}
		}
	}
	p.hold()
	p.listMembers()
}

func only(condition bool, slot int) int {
	if condition {
		return slot
	}
	return noSlot
}

// previousSlot lets a Machine that cannot yet move to a new slot stay where it is.
func previousSlot(c *candidate) int {
	if c.previous == nil {
		return noSlot
	}
	return int(c.previous.Slot)
}

func (p *pass) lowestFreeSlot() int {
	for slot := range cluster.MaxSlot + 1 {
		// A Machine that states its slot keeps it free while it waits for an address.
		if p.slots[slot] == nil && !slices.ContainsFunc(p.candidates, func(c *candidate) bool { return c.live && !c.seated && c.slot == slot }) {
			return slot
		}
	}
	return noSlot
}

// statedSlot returns the slot that a Machine's annotation or name gives.
func (p *pass) statedSlot(c *candidate) (int, bool) {
	if c.Index != "" {
		if slot, ok := parseSlot(strings.TrimSpace(c.Index)); ok {
			return slot, true
		}
		p.notef("%s: ignored %s=%.20q; it must be a number from 0 to %d", c.label(), v1alpha1.IndexAnnotation, c.Index, cluster.MaxSlot)
	}
	host, _, _ := strings.Cut(c.Name, ".")
	parts := strings.Split(host, "-")
	slot, ok := parseSlot(parts[len(parts)-1])
	return slot, ok && len(parts) > 1 && !endsInAddress(parts, c.usable)
}

func parseSlot(text string) (int, bool) {
	slot, err := strconv.ParseUint(text, 10, 8)
	return int(slot), err == nil && len(text) <= 2
}

// endsInAddress reports whether a name, such as ip-192-0-2-26 or host-2-26, ends in two or more parts of an address.
func endsInAddress(parts []string, own []netip.Addr) bool {
	if _, err := netip.ParseAddr(strings.Join(parts[max(len(parts)-4, 0):], ".")); err == nil {
		return true
	}
	tail := "-" + strings.Join(parts[len(parts)-2:], "-")
	dashed := strings.NewReplacer(".", "-", ":", "-")
	return slices.ContainsFunc(own, func(address netip.Addr) bool { return strings.HasSuffix(dashed.Replace(address.String()), tail) })
}

// rememberedSlot returns the slot that this member had, by the previous result or else by the zone.
func (p *pass) rememberedSlot(c *candidate) int {
	if c.previous != nil {
		return int(c.previous.Slot)
	}
	var known []Sighting
	for _, slot := range slices.Sorted(maps.Keys(p.before)) {
		member := p.before[slot]
		if !slices.ContainsFunc(p.candidates, func(other *candidate) bool { return other.live && other.previous == member }) {
			known = append(known, Sighting{Slot: slot, Machine: member.Machine, Addresses: record.ParseAddresses(member.Addresses)})
		}
	}
	for _, sightings := range [][]Sighting{known, p.sightings()} {
		for _, matches := range []func(Sighting) bool{
			func(s Sighting) bool { return s.Machine != "" && (s.Machine == c.Name || s.Machine == c.NodeName) },
			func(s Sighting) bool { return overlap(s.Addresses, c.addresses) },
		} {
			if i := slices.IndexFunc(sightings, matches); i >= 0 {
				return sightings[i].Slot
			}
		}
	}
	return noSlot
}

func (p *pass) member(c *candidate, slot int, state v1alpha1.MemberState) *v1alpha1.Member {
	return &v1alpha1.Member{
		Slot: int32(slot), DNSName: string(p.Settings.Member(slot)), State: state,
		Machine: c.Name, UID: c.UID, Created: metav1.NewTime(c.Created), CountsFrom: p.countsFrom(c, slot),
		Addresses: record.Strings(c.addresses), ExternalAddresses: record.Strings(c.floating),
	}
}

// countsFrom lets a Machine follow a newer one in a slot, if the last result listed both. A restore brings back
// Machines that it does not list.
func (p *pass) countsFrom(c *candidate, slot int) metav1.Time {
	listed := slices.ContainsFunc(p.Previous.Members, func(m v1alpha1.Member) bool { return c.is(&m) && m.State != v1alpha1.MemberRetired })
	for _, last := range p.Previous.Members {
		switch {
		case int(last.Slot) != slot || last.State == v1alpha1.MemberWaiting:
		case c.is(&last):
			return last.CountsFrom
		case listed && !c.Created.IsZero() && last.HolderTime().After(c.Created):
			return metav1.NewTime(last.HolderTime().Add(time.Second))
		}
	}
	return metav1.Time{}
}

// listMembers writes spec.members: the slots in order, then the Machines that wait, then the retired slots.
func (p *pass) listMembers() {
	plane := &p.Internal.ControlPlane
	plane.Source, plane.Newest = p.Group.String(), p.Previous.ControlPlane.Newest
	for _, slot := range slices.Sorted(maps.Keys(p.slots)) {
		member := p.slots[slot]
		p.Internal.Members = append(p.Internal.Members, *member)
		if member.HolderTime().After(plane.Newest.Time) {
			plane.Newest = member.HolderTime()
		}
	}
	for _, c := range p.candidates {
		if c.live && !c.seated && len(p.Internal.Members) <= 2*cluster.MaxSlot {
			p.wait(c)
		}
	}
	p.listRetired()
}

func (p *pass) wait(c *candidate) {
	if c.slot == noSlot {
		c.slot = max(p.lowestFreeSlot(), 0)
	}
	name := p.Settings.Member(c.slot).FirstLabel()
	if holder := p.slots[c.slot]; holder != nil && len(c.addresses) > 0 {
		p.notef("%s waits for %s, which %s still holds", c.label(), name, holder.Machine)
	} else {
		p.notef("%s waits for an address of its own to take %s", c.label(), name)
	}
	p.Internal.Members = append(p.Internal.Members, *p.member(c, c.slot, v1alpha1.MemberWaiting))
}
