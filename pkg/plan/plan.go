// Package plan compares what is wanted with what a zone holds, and says what to write and what to leave alone.
// It is pure, and it is the only place that knows the rules of ownership, time, pins and order.
package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Request is one look at some names of one zone.
type Request struct {
	Owner string
	// TTL is for a pinned name that no DNSEndpoint has.
	TTL  uint32
	Zone Zone
	// Removed gives up every name: what we created goes, and what we adopted is unmarked.
	Removed bool
	// Private is set for the External view.
	Private *Private
	Items   []Item
	// Found has every set at the names that Item.Reads gave.
	Found map[record.Name][]record.Set
	// Source returns a DNSEndpoint of this view, or nil.
	Source func(name string) *cluster.Source
}

// Zone is what the plan needs to know of a provider.
type Zone struct {
	Apex      record.Name
	Atomic    bool
	MaxValues int
}

// Item is one name, and what is known of it outside the zone.
type Item struct {
	Name record.Name
	// Claim and Source are nil for a name that nothing wants. Sets is the claim as the provider would store it.
	Claim  *cluster.Claim
	Source *cluster.Source
	Sets   []record.Set
	// Pin is the latest that the view's other providers know.
	Pin record.Pin

	// DroppedBy are the DNSEndpoints that were seen to give the name up.
	DroppedBy []string
	// ClearedFor lets the deletion go ahead if that DNSEndpoint was seen to give the name up.
	// Confirmed lets it go ahead in any case, while the marker is this one.
	ClearedFor, Confirmed string
	// TargetOf is a wanted SRV set that points at the name.
	TargetOf record.Name

	// Adopt is a person's word that the name is ours, whoever has it and however new its holder.
	Adopt bool
	// PinOrder is a person's word to pin or unpin the name. Nothing else about the item counts then.
	PinOrder *record.Pin
}

// Verdict is what becomes of a name.
type Verdict int

// The verdicts.
const (
	// Right needs no write.
	Right Verdict = iota
	// Write and Delete have changes.
	Write
	Delete
	// Gone is a name that nothing wants, and that we do not have.
	Gone
	// Unwanted is a name of ours that nothing wants, and whose deletion has not been cleared.
	Unwanted
	// Blocked waits for another name.
	Blocked
	Conflict
	Invalid
	Failed
)

// String returns the verdict as one word.
func (v Verdict) String() string {
	return [...]string{"Right", "Write", "Delete", "Gone", "Unwanted", "Blocked", "Conflict", "Invalid", "Failed"}[v]
}

// Step is the plan for one name.
type Step struct {
	Name    record.Name
	Verdict Verdict
	// Why gives the cause, and the next step where a person is needed.
	Why string
	// Before and After are our sets at the name, without the marker.
	Before, After []record.Set
	// Changes include the marker's, in an order that is safe to stop at any point.
	Changes []record.Change
	// Needs are the names whose steps must succeed first.
	Needs []record.Name
	// Again means that the marker needs one more pass after these changes.
	Again bool

	// Marker is the name's marker once the step is done, when it is ours or a pin was ordered.
	Marker record.Marker
	// Adopts says that the step takes over something that was not ours.
	Adopts bool
	// OtherOwner is the owner ID of the cluster or external-dns whose mark is the Conflict.
	OtherOwner string
	// Outdated says that the zone knows a newer Machine than the claim does.
	Outdated bool
	// SeenBy is the DNSEndpoint that was seen to give up a name that nothing wants. Without one, the name is an orphan.
	SeenBy string
	// Unconfirmed says that the provider has not finished publishing what it holds.
	Unconfirmed bool
}

// Phase orders steps: addresses before SRV when adding, and SRV before addresses when removing.
func (s Step) Phase() int {
	_, hadSRV := record.OfType(s.Before, record.SRV)
	_, hasSRV := record.OfType(s.After, record.SRV)
	switch {
	case s.Verdict == Delete && !hadSRV:
		return 2
	case hadSRV || hasSRV:
		return 1
	}
	return 0
}

// Reads returns the names to read for an item. A name that is known to be ours needs only itself and its marker;
// thorough adds what shows a delegation or an external-dns.
func (item Item) Reads(apex record.Name, thorough bool) []record.Name {
	if !item.Name.In(apex) {
		return nil
	}
	names := []record.Name{item.Name, record.MarkerName(item.Name)}
	// An SRV set that nothing wants yet, such as the installer's, may still point at a member that is to go.
	if srv, isMember := cluster.SRVOf(item.Name); isMember && item.Claim == nil {
		names = append(names, srv)
	}
	if thorough {
		names = append(names, item.externalDNSNames()...)
		for parent := item.Name.Parent(); apex != "" && parent != apex && parent.In(apex); parent = parent.Parent() {
			names = append(names, parent)
		}
	}
	return slices.DeleteFunc(names, func(name record.Name) bool { return !name.In(apex) })
}

func (item Item) externalDNSNames() []record.Name {
	// A name's host types replace one another, so a marker on any of them counts.
	kinds := []record.Type{record.A, record.AAAA, record.CNAME}
	if len(item.Sets) > 0 && !slices.ContainsFunc(item.Sets, func(s record.Set) bool { return s.Type.IsHost() }) {
		kinds = []record.Type{record.CNAME}
	}
	for _, set := range item.Sets {
		if !set.Type.IsHost() {
			kinds = append(kinds, set.Type)
		}
	}
	return record.ExternalDNSMarkerNames(item.Name, kinds)
}

// Make returns one step for each item, in the order to apply them.
func Make(r Request) []Step {
	p := planner{Request: r, moved: r.movedSources()}
	// Members go first, because what the zone keeps for them shapes the API's round robin.
	items := slices.SortedFunc(slices.Values(r.Items), func(a, b Item) int {
		return cmp.Or(cmp.Compare(b.memberRank(), a.memberRank()), cmp.Compare(a.Name, b.Name))
	})
	steps := make([]Step, len(items))
	for i, item := range items {
		steps[i] = p.step(item)
	}
	p.link(steps)
	slices.SortStableFunc(steps, func(a, b Step) int { return cmp.Compare(a.Phase(), b.Phase()) })
	return steps
}

func (item Item) memberRank() int {
	if item.Claim != nil && item.Claim.Role == cluster.Member {
		return 1
	}
	return 0
}

type planner struct {
	Request
	// moved are the fleet clusters that have come here from another management cluster.
	moved map[string]bool
	// kept maps a stale Machine's address, in a source, to the newer ones that the zone keeps.
	kept map[sourceValue][]string
}

type sourceValue struct{ source, value string }

func (p *planner) step(item Item) Step {
	wanted := !p.Removed && (item.Claim != nil || item.Pin.Stands()) || item.PinOrder != nil
	n := p.look(item)
	delegation := p.delegation(item.Name)
	switch {
	case !wanted && !item.Name.In(p.Zone.Apex):
		return Step{Name: item.Name, Verdict: Gone}
	case !item.Name.In(p.Zone.Apex):
		return n.refuse(Invalid, "the name is outside the zone %s; correct the name, or the provider's zone", p.Zone.Apex)
	case wanted && delegation != "":
		return n.refuse(Failed, "the zone delegates %s to other servers, so nothing written here would be seen; "+
			"point the provider at that zone, or remove the delegation", delegation)
	case item.PinOrder != nil:
		return p.pin(n)
	case wanted || !p.Removed && n.ours && n.marker.Pin.Stands():
		return p.claim(n)
	}
	return p.release(n)
}

// delegation returns the name at or above this one that the zone hands to other servers, if there is one.
func (p *planner) delegation(name record.Name) record.Name {
	for ; name != p.Zone.Apex && name != ""; name = name.Parent() {
		if _, ok := record.OfType(p.Found[name], record.NS); ok {
			return name
		}
	}
	return ""
}

func (n *name) refuse(verdict Verdict, format string, args ...any) Step {
	step := Step{Name: n.Name, Verdict: verdict, Why: fmt.Sprintf(format, args...), Before: n.found, After: n.found}
	if n.ours {
		step.Marker = n.marker
	}
	return step
}
