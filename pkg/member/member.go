// Package member decides which Machine holds which slot, and which records follow from that.
// It is pure: the same input always gives the same DNSEndpoints.
package member

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
)

// maxMachines keeps the API's round robin, with the bootstrap node in it, within what a DNSEndpoint can hold.
const maxMachines = v1alpha1.MaxTargets - 2

// Input is all that is known of one control plane.
type Input struct {
	Settings cluster.Settings
	cluster.ControlPlane
	// Previous and PreviousExternal are the last result, or empty.
	Previous, PreviousExternal v1alpha1.DNSEndpointSpec
	// Zone is what the providers hold under the member names. It is nil until they have been asked.
	Zone *Zone
	// Failing are the addresses whose /readyz probe fails.
	Failing []netip.Addr
	Now     time.Time
}

// Zone is what was found under a cluster's member names.
type Zone struct {
	Sightings []Sighting
	// NoProvider says that there is no zone yet, and that one may be added.
	NoProvider bool
}

// Sighting is one member name as a zone has it.
type Sighting struct {
	Slot      int
	Addresses []netip.Addr
	// Machine is the holder that the marker names, if there is a marker.
	Machine string
}

// Result is the DNSEndpoints of the two views.
type Result struct {
	Internal, External v1alpha1.DNSEndpointSpec
	// Notes and ExternalNotes are for status.
	Notes, ExternalNotes []string
	// Stuck is why a member's name is missing or may be wrong, where waiting is unlikely to mend that.
	Stuck string
	// NeedsZone means that the members were left out, or as they were, until Input.Zone is given: their names do not say their slots.
	NeedsZone bool
	// RecheckAt is when time alone will change the result. It is zero if it never will.
	RecheckAt time.Time
}

// candidate is a Machine on its way through the rules.
type candidate struct {
	cluster.Machine
	live bool
	// previous is the slot that this very Machine held. last is that, or its entry while it waited for one.
	previous, last *v1alpha1.Member
	// usable are what it may be published at, kept what stays published unlisted, and stale what its Node has left.
	usable, kept, stale []netip.Addr
	addresses, floating []netip.Addr
	// skipped are the listed addresses that it may not be published at, each with its reason.
	skipped []string
	// slot is the one that it wants, or noSlot; seated says that it has it.
	slot   int
	stated bool
	seated bool
}

// pass is one run of the rules.
type pass struct {
	Input
	Result
	candidates []*candidate
	// before has the previous holder of each slot, and slots the new one.
	before, slots map[int]*v1alpha1.Member
	// private has the addresses that are known to be internal.
	private map[netip.Addr]bool
}

// Decide applies the rules for addresses, slots and health.
func Decide(in Input) Result {
	p := &pass{Input: in, slots: map[int]*v1alpha1.Member{}}
	p.recall()
	for _, machine := range in.Machines {
		p.candidates = append(p.candidates, &candidate{Machine: machine, live: p.isLive(machine)})
	}
	slices.SortFunc(p.candidates, func(a, b *candidate) int {
		return cmp.Or(trueFirst(a.live, b.live), a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
	})
	if len(p.candidates) == 0 {
		const none = "no control-plane Machines or Nodes were found; any member records stay as they are"
		// A hosted control plane never has any.
		if p.Notes = append(p.Notes, none); len(p.before) > 0 {
			p.Stuck = none
		}
	}
	if len(p.candidates) > maxMachines {
		p.notef("there are %d control-plane Machines, and only the oldest %d count; delete the rest", len(p.candidates), maxMachines)
		p.candidates = p.candidates[:maxMachines]
	}
	p.reconsider()
	p.recognise()
	p.recogniseInZone()
	p.chooseAddresses()
	p.findFloating()
	p.assignSlots()
	p.writeRecords()
	return p.Result
}

// recognise pairs each previous slot with at most one Machine, and each Machine with at most one slot.
func (p *pass) recognise() {
	for _, member := range slices.SortedFunc(maps.Values(p.before), func(a, b *v1alpha1.Member) int {
		return cmp.Or(trueFirst(a.State == v1alpha1.MemberActive, b.State == v1alpha1.MemberActive), cmp.Compare(a.Slot, b.Slot))
	}) {
		if i := slices.IndexFunc(p.candidates, func(c *candidate) bool { return c.previous == nil && c.is(member) }); i >= 0 {
			p.candidates[i].previous = member
		}
	}
	for _, c := range p.candidates {
		c.last = c.previous
		if i := slices.IndexFunc(p.Previous.Members, func(m v1alpha1.Member) bool { return m.State == v1alpha1.MemberWaiting && c.is(&m) }); i >= 0 {
			c.last = cmp.Or(c.previous, &p.Previous.Members[i])
		}
	}
}

// is reports whether member is this very Machine. One that was typed into a file has no UID, and its name decides.
func (c *candidate) is(member *v1alpha1.Member) bool {
	return member.Machine == c.Name && (member.UID == c.UID || member.UID == "" || c.UID == "")
}

// label names the Machine in a note.
func (c *candidate) label() string {
	if c.Group.API == cluster.NodeAPI {
		return "Node " + c.Name
	}
	return "Machine " + c.Name
}

func (p *pass) notef(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func (p *pass) recheck(at time.Time) {
	if at.After(p.Now) && (p.RecheckAt.IsZero() || at.Before(p.RecheckAt)) {
		p.RecheckAt = at
	}
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
