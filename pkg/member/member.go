// Package member decides which Machine holds which slot, and which records follow from that.
// It is pure: the same input always gives the same DNSEndpoints.
package member

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
)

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
type Zone struct{ Sightings []Sighting }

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
	// NeedsZone means that the members were left out until Input.Zone is given: their names do not say their slots.
	NeedsZone bool
	// RecheckAt is when time alone will change the result. It is zero if it never will.
	RecheckAt time.Time
}

// candidate is a Machine on its way through the rules.
type candidate struct {
	cluster.Machine
	live bool
	// previous is the slot that this very Machine held.
	previous            *v1alpha1.Member
	usable              []netip.Addr
	addresses, floating []netip.Addr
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
}

// Decide applies the rules for addresses, slots and health.
func Decide(in Input) Result {
	p := &pass{Input: in, slots: map[int]*v1alpha1.Member{}}
	p.recall()
	for _, machine := range in.Machines {
		p.candidates = append(p.candidates, p.newCandidate(machine))
	}
	slices.SortFunc(p.candidates, func(a, b *candidate) int {
		return cmp.Or(trueFirst(a.live, b.live), a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
	})
	if len(p.candidates) == 0 {
		p.notef("no control-plane Machines or Nodes were found; any member records stay as they are")
	}
	p.chooseAddresses()
	p.assignSlots()
	p.writeRecords()
	return p.Result
}

func (p *pass) newCandidate(machine cluster.Machine) *candidate {
	c := &candidate{Machine: machine, live: p.isLive(machine)}
	for _, member := range p.before {
		if c.is(member) {
			c.previous = member
		}
	}
	return c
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
