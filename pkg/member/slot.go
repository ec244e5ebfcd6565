package member

import (
	"cmp"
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
		if (member.State == v1alpha1.MemberActive || member.State == v1alpha1.MemberHeld) && member.Slot >= 0 && member.Slot <= cluster.MaxSlot {
			p.before[int(member.Slot)] = &member
		}
	}
	for _, claim := range p.parse(p.Previous).Claims {
		if slot, ok := p.Settings.Slot(claim.Name); ok && p.before[slot] == nil {
			p.before[slot] = &v1alpha1.Member{Slot: int32(slot), Addresses: record.Strings(record.AddressesOf(claim.Sets))}
		}
	}
}

func (p *pass) assignSlots() {
	for _, c := range p.candidates {
		c.slot, c.stated = p.statedSlot(c)
		if !c.stated {
			c.slot = p.rememberedSlot(c)
			p.NeedsZone = p.NeedsZone || len(p.before) == 0 && p.Zone == nil && len(c.addresses) > 0
		}
	}
	p.Internal.ControlPlane.Source, p.Internal.ControlPlane.Newest = p.Group.String(), p.Previous.ControlPlane.Newest
	if p.NeedsZone {
		return
	}
	p.markProvisional()
	p.seatHolders()
	// Each round seats live Machines that have an address, oldest first, in slots that no earlier round filled.
	for _, choose := range []func(*candidate) int{
		func(c *candidate) int { return only(c.stated, c.slot) },
		func(c *candidate) int { return c.slot },
		func(c *candidate) int { return only(!c.stated, p.lowestFreeSlot()) },
	} {
		for _, c := range p.candidates {
			if c.canSit() && !c.seated {
				p.seat(c, choose(c))
			}
		}
	}
	p.hold()
	p.listMembers()
}

// seatHolders seats the Machines that had a slot. One that wants another moves only if that one is free or is being
// left too. Otherwise it stays, which may in turn stop a move to its own slot.
func (p *pass) seatHolders() {
	holders := slices.DeleteFunc(slices.Clone(p.candidates), func(c *candidate) bool { return !c.canSit() || c.previous == nil })
	for {
		clear(p.slots)
		slices.SortStableFunc(holders, func(a, b *candidate) int { return trueFirst(a.slot == previousSlot(a), b.slot == previousSlot(b)) })
		i := slices.IndexFunc(holders, func(c *candidate) bool { return !p.seat(c, c.slot) })
		if i < 0 {
			return
		}
		p.noteWait(holders[i])
		holders[i].slot = previousSlot(holders[i])
	}
}

func (c *candidate) canSit() bool { return c.live && len(c.addresses) > 0 }

func (p *pass) seat(c *candidate, slot int) bool {
	if c.seated = slot != noSlot && p.slots[slot] == nil; c.seated {
		p.slots[slot] = p.member(c, slot, v1alpha1.MemberActive)
	}
	return c.seated
}

func only(condition bool, slot int) int {
	if condition {
		return slot
	}
	return noSlot
}

func previousSlot(c *candidate) int {
	if c.previous == nil {
		return noSlot
	}
	return int(c.previous.Slot)
}

func (p *pass) lowestFreeSlot() int {
	for slot := range cluster.MaxSlot + 1 {
		// A Machine that states its slot keeps it free while it waits for an address.
		free := p.slots[slot] == nil || p.slots[slot].State == v1alpha1.MemberHeld
		if free && !slices.ContainsFunc(p.candidates, func(c *candidate) bool { return c.live && !c.seated && c.slot == slot }) {
			return slot
		}
	}
	return noSlot
}

// statedSlot returns the slot that a Machine's annotation or name gives.
func (p *pass) statedSlot(c *candidate) (int, bool) {
	if index := cmp.Or(c.Index, cmp.Or(c.Node, &cluster.Node{}).Index); index != "" {
		if slot, ok := parseSlot(strings.TrimSpace(index)); ok {
			return slot, true
		}
		p.notef("%s: ignored %s=%.20q; it must be a number from 0 to %d", c.label(), v1alpha1.IndexAnnotation, index, cluster.MaxSlot)
	}
	host, _, _ := strings.Cut(c.Name, ".")
	parts := strings.Split(host, "-")
	slot, ok := parseSlot(parts[len(parts)-1])
	if !ok || len(parts) < 2 {
		return noSlot, false
	}
	// A name such as host-2-26 stays the tail of an address when the Machine no longer has that address.
	_, err := strconv.ParseUint(parts[len(parts)-2], 10, 8)
	wasTail := err == nil && c.last != nil && int(c.last.Slot) != slot
	return slot, !wasTail && !endsInAddress(parts, slices.Concat(c.listed(), c.published()))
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
			c.isNamedBy,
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
	member := &v1alpha1.Member{
		Slot: int32(slot), DNSName: string(p.Settings.Member(slot)), State: state,
		Machine: c.Name, UID: c.UID, Created: metav1.NewTime(c.Created),
		Addresses: record.Strings(c.addresses), ExternalAddresses: record.Strings(c.floating), StaleAddresses: record.Strings(c.stale),
	}
	if state != v1alpha1.MemberWaiting {
		member.CountsFrom = p.countsFrom(c, slot)
	}
	return member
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
	for _, slot := range slices.Sorted(maps.Keys(p.slots)) {
		member := p.slots[slot]
		p.Internal.Members = append(p.Internal.Members, *member)
		if member.HolderTime().After(plane.Newest.Time) {
			plane.Newest = member.HolderTime()
		}
	}
	waiting := slices.DeleteFunc(slices.Clone(p.candidates), func(c *candidate) bool { return !c.live || c.seated })
	for _, c := range waiting {
		c.slot = only(c.stated, c.slot)
	}
	for _, c := range waiting {
		p.wait(c)
	}
	p.listRetired()
}

func (p *pass) wait(c *candidate) {
	if c.slot == noSlot {
		c.slot = max(p.lowestFreeSlot(), 0)
	}
	p.noteWait(c)
	p.Internal.Members = append(p.Internal.Members, *p.member(c, c.slot, v1alpha1.MemberWaiting))
}

func (p *pass) noteWait(c *candidate) {
	name := p.Settings.Member(c.slot).FirstLabel()
	if holder := p.slots[c.slot]; holder != nil && len(c.addresses) > 0 {
		p.notef("%s waits for %s, which %s still holds", c.label(), name, holder.Machine)
	} else {
		p.notef("%s waits for an address of its own to take %s", c.label(), name)
	}
}
