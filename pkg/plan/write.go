package plan

import (
	"slices"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// write returns the step that makes the name hold want, under the marker next. unmark are changes to make first.
func (p *planner) write(n *name, next record.Marker, want []record.Set, unmark []record.Change) Step {
	step := Step{Name: n.Name, Verdict: Write, After: want, Adopts: len(unmark) > 0 || n.markerSet != nil && !n.ours && n.PinOrder == nil}
	inherited := len(n.marker.Adopted) > 0
	for _, found := range n.found {
		wanted, replaces := record.OfType(want, found.Type)
		_, wantsCNAME := record.OfType(want, record.CNAME)
		clashes := replaces || wantsCNAME || found.Type == record.CNAME && len(want) > 0
		i := slices.IndexFunc(unmark, func(c record.Change) bool { return c.Before.Name == n.Name && found.Type == record.TXT })
		switch {
		case found.Stored.Routed && clashes:
			return n.refuse(Conflict, "its %s records have a routing policy, which is never changed; remove them, or use another name", found.Type)
		case found.Stored.Routed:
			continue
		case i >= 0 && replaces:
			unmark = slices.Delete(unmark, i, i+1)
		case i >= 0 && unmark[i].After == nil:
			continue
		case n.marker.Covers(found.Type):
			step.Before = append(step.Before, found)
			continue
		case n.Adopt && (replaces || found.Type.IsHost() && (clashes || n.PinOrder != nil)), replaces && p.mayAdopt(n, found, wanted):
		case !clashes:
			continue
		case replaces || found.Type.IsHost():
			return n.refuse(Conflict, "an unmarked %s record (%s) is there; %s", found.Type, record.Describe([]record.Set{found}), n.adoptAdvice())
		default:
			return n.refuse(Conflict, "a CNAME cannot stand beside the %s record that is there; remove that, or use addresses", found.Type)
		}
		step.Before, step.Adopts, inherited = append(step.Before, found), true, true
	}

	next.Created, next.Adopted = nil, nil
	for _, set := range want {
		// A set that replaces an adopted one of another type is adopted too: the name was there before us.
		_, existed := record.OfType(step.Before, set.Type)
		replaced := slices.ContainsFunc(step.Before, func(s record.Set) bool { return s.Type == record.CNAME || set.Type == record.CNAME })
		if !slices.Contains(n.marker.Created, set.Type) && (existed || n.marker.Covers(set.Type) || inherited && replaced) {
			next.Adopted = append(next.Adopted, set.Type)
		} else {
			next.Created = append(next.Created, set.Type)
		}
	}
	changes := slices.Concat(unmark, diff(step.Before, want))
	if step.Marker = next; len(changes) == 0 && n.markerSet != nil && next.String() == n.marker.String() {
		return settled(n, step)
	}
	p.mark(n, &step, changes)
	step.Why = reason(n, step)
	return step
}

func settled(n *name, step Step) Step {
	step.Verdict = Right
	for _, set := range append(slices.Clip(step.Before), *n.markerSet) {
		step.Unconfirmed = step.Unconfirmed || set.Stored.Unconfirmed
		if set.Stored.Fault != "" {
			step.Verdict, step.Why = Failed, set.Stored.Fault
		}
	}
	return step
}

// diff updates in place, and adds before it deletes, so that the name always resolves.
// Only a CNAME, which can stand beside nothing, needs the other order.
func diff(before, after []record.Set) []record.Change {
	var writes, deletions []record.Change
	for _, want := range after {
		if found, ok := record.OfType(before, want.Type); !ok {
			writes = append(writes, record.Change{After: &want})
		} else if !found.Satisfies(want) {
			writes = append(writes, record.Change{Before: &found, After: &want})
		}
	}
	for _, found := range before {
		if _, ok := record.OfType(after, found.Type); !ok {
			deletions = append(deletions, record.Change{Before: &found})
		}
	}
	if _, ok := record.OfType(slices.Concat(before, after), record.CNAME); ok {
		return append(deletions, writes...)
	}
	return append(writes, deletions...)
}

// mark puts the marker's change among the records'. With compare-and-swap it joins every write, and guards it.
// Without, it covers a type before the type is written, and until after it is deleted.
func (p *planner) mark(n *name, step *Step, changes []record.Change) {
	swap := func(marker record.Marker) []record.Change {
		if marker.Serial++; n.Source != nil && (n.Source.Revision.Object != "" || n.marker.Source != n.Source.Name) {
			marker.Revision = n.Source.Revision
		}
		set := marker.Set(n.Name)
		return []record.Change{{Before: n.markerSet, After: &set}}
	}
	during := step.Marker
	for _, set := range step.Before {
		if !during.Covers(set.Type) && slices.Contains(n.marker.Created, set.Type) {
			during.Created = append(slices.Clip(during.Created), set.Type)
		} else if !during.Covers(set.Type) {
			during.Adopted = append(slices.Clip(during.Adopted), set.Type)
		}
	}
	shrinks := during.String() != step.Marker.String()
	switch {
	case p.Zone.Atomic:
		step.Changes = append(swap(step.Marker), changes...)
	case n.markerSet == nil || during.String() != n.marker.String():
		step.Changes, step.Again = append(swap(during), changes...), shrinks
	case shrinks:
		step.Changes = slices.Concat(changes, swap(step.Marker))
	default:
		step.Changes = changes
	}
}

func reason(n *name, step Step) string {
	was, is := n.marker, step.Marker
	switch {
	case is.Pin.Stands() && !is.Pin.At.Equal(was.Pin.At):
		return "pinned"
	case was.Pin.Stands() && !is.Pin.Stands():
		return "the pin ends"
	case step.Adopts && was.Owner != "" && was.Owner != is.Owner:
		return "taken over from owner " + was.Owner
	case step.Adopts:
		return "adopted"
	case len(step.Before) == 0:
		return "new"
	case is.Rewound && !was.Rewound:
		return "returned to an older Machine"
	case is.Holder.Machine != "" && was.Holder.Machine != "" && was.Holder.OlderThan(is.Holder):
		return "Machine " + was.Holder.Machine + " replaced"
	case !sameValues(step.Before, step.After):
		return "targets differ"
	case len(diff(step.Before, step.After)) > 0:
		return "TTL or options differ"
	}
	return "marker only"
}
