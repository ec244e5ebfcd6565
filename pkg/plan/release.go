package plan

import (
	"cmp"
	"slices"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// release plans a name that nothing wants.
func (p *planner) release(n *name) Step {
	// A marker with no owner is a pin that may be any cluster's. It is ours to remove only if we wanted the name.
	if !n.ours || n.marker.Owner == "" && n.Claim == nil && len(n.DroppedBy) == 0 {
		return Step{Name: n.Name, Verdict: Gone}
	}
	step := Step{Name: n.Name, Verdict: Delete, Before: n.covered(), Marker: n.marker}
	if p.seen(n) {
		step.SeenBy = cmp.Or(append([]string{n.marker.Source}, n.DroppedBy...)...)
	}
	switch {
	case p.Removed:
		step.Why = "managementState is Removed"
		step.After = slices.DeleteFunc(n.covered(), func(s record.Set) bool { return slices.Contains(n.marker.Created, s.Type) })
	case n.Confirmed == n.marker.String():
		step.Why = "deletion confirmed"
	case step.SeenBy != "" && step.SeenBy == n.ClearedFor:
		step.Why = "no longer wanted"
	default:
		step.Verdict, step.After = Unwanted, step.Before
		return step
	}
	if _, marks := p.externalDNS(n); len(marks) > 0 {
		step.After, step.Why = step.Before, "an external-dns has marked it, so only our marker goes"
	}
	step.Changes = append(diff(step.Before, step.After), record.Change{Before: n.markerSet})
	return step
}

// seen reports whether the DNSEndpoint that marked the name was seen to give it up.
func (p *planner) seen(n *name) bool {
	source := p.Source(n.marker.Source)
	if source != nil && (source.Paused || source.Newest.OlderThan(n.marker.Holder)) {
		return false
	}
	if slices.Contains(n.DroppedBy, n.marker.Source) || n.marker.Source == "" && len(n.DroppedBy) > 0 {
		return true
	}
	// The same object wanted the name at an earlier generation. That proves a drop which no watch saw, except for
	// a member: after an etcd restore the generations run a second time, and the member may be alive.
	return source != nil && n.marker.Holder.Machine == "" && n.marker.Revision.Before(source.Revision)
}
