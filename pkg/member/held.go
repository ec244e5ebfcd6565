package member

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	// holdFor is how long a slot with no holder keeps its record while most slots are live.
	holdFor = 24 * time.Hour
	// surgeFor is how long a replacement may leave a control plane one member too large.
	surgeFor = 24 * time.Hour
	// listRetiredFor is how long a retired slot stays in spec.members, for a provider that was away.
	listRetiredFor = 24 * time.Hour
)

// hold keeps the records of slots that have no live holder, as far as the control plane still has room for them.
func (p *pass) hold() {
	live := len(p.slots)
	held := p.findHeld()
	size := p.size(live, len(held))
	// The slot that has been empty longest is the first to give way.
	slices.SortFunc(held, func(a, b *v1alpha1.Member) int {
		return cmp.Or(b.Since.Compare(a.Since.Time), cmp.Compare(b.Slot, a.Slot))
	})
	if live > 0 {
		held = held[:min(len(held), max(size-live, 0))]
	}
	mostAreLive := live > len(held)
	for _, member := range held {
		expiry := member.Since.Add(holdFor)
		if mostAreLive && !p.Now.Before(expiry) {
			size--
			continue
		}
		p.recheck(expiry)
		p.slots[int(member.Slot)] = member
	}
	if p.Replicas > 0 {
		size = p.Replicas
	}
	p.Internal.ControlPlane.Size = int32(size)
}

func (p *pass) findHeld() []*v1alpha1.Member {
	empty := map[int]v1alpha1.Member{}
	for slot, member := range p.before {
		empty[slot] = *member
	}
	var taken []netip.Addr
	// Newest first, since of two dead Machines the later one had the slot last.
	for _, c := range slices.Backward(p.candidates) {
		if c.live {
			taken = append(taken, c.addresses...)
			if c.seated {
				delete(empty, previousSlot(c))
			}
			continue
		}
		// A member that was already dead when we first looked has a name too: etcd still counts it.
		_, claimed := empty[c.slot]
		if slot := max(previousSlot(c), only(len(p.before) == 0 && !claimed, c.slot)); slot != noSlot {
			member := p.member(c, slot, v1alpha1.MemberHeld)
			member.Since = empty[slot].Since
			empty[slot] = *member
		}
	}
	var held []*v1alpha1.Member
	for _, slot := range slices.Sorted(maps.Keys(empty)) {
		member := empty[slot]
		addresses := without(record.ParseAddresses(member.Addresses), taken)
		if member.Addresses = record.Strings(addresses); p.slots[slot] != nil || len(addresses) == 0 {
			continue
		}
		if member.Since.IsZero() {
			member.Since = p.now()
		}
		member.State, member.DNSName = v1alpha1.MemberHeld, string(p.Settings.Member(slot))
		held, taken = append(held, &member), append(taken, addresses...)
	}
	return held
}

// size returns how many members the control plane is meant to have. With no replicas to read, it is the size
// that the control plane last settled at: most etcd clusters are odd, so a fourth or sixth member is at first taken for a surge.
func (p *pass) size(live, held int) int {
	if p.Replicas > 0 {
		return p.Replicas
	}
	size, count := int(p.Previous.ControlPlane.Size), live
	if size == 0 {
		count += held
	} else if held > 0 && live < size || slices.ContainsFunc(p.candidates, func(c *candidate) bool { return c.seated && c.Deleting }) {
		return size
	}
	if count > 3 && count%2 == 0 && (count > live || p.maySurge()) {
		count--
	}
	return max(size, count)
}

// maySurge reports whether some member is new enough to be a replacement that is still under way.
func (p *pass) maySurge() bool {
	var newest time.Time
	for _, member := range p.slots {
		if member.Created.After(newest) {
			newest = member.Created.Time
		}
	}
	p.recheck(newest.Add(surgeFor))
	return p.Now.Before(newest.Add(surgeFor))
}

func (p *pass) listRetired() {
	var retired []v1alpha1.Member
	for _, member := range p.Previous.Members {
		if member.State == v1alpha1.MemberRetired && p.Now.Sub(member.Since.Time) < listRetiredFor && p.slots[int(member.Slot)] == nil {
			retired = append(retired, member)
		}
	}
	for _, slot := range slices.Sorted(maps.Keys(p.before)) {
		if member := *p.before[slot]; p.slots[slot] == nil {
			member.State, member.Since, member.DNSName = v1alpha1.MemberRetired, p.now(), string(p.Settings.Member(slot))
			member.Addresses, member.ExternalAddresses, member.StaleAddresses = nil, nil, nil
			retired = append(retired, member)
		}
	}
	p.Internal.Members = append(p.Internal.Members, retired[max(len(retired)-cluster.MaxSlot, 0):]...)
}

// now is the time as the API server will store it.
func (p *pass) now() metav1.Time { return metav1.NewTime(p.Now.Truncate(time.Second)) }
