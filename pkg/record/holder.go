package record

import (
	"slices"
	"time"
)

// Holder is the Machine that a member name belongs to.
// On a name that all members share it has no Machine, and Created is that of the newest member so far.
type Holder struct {
	Machine string
	Created time.Time
}

// OlderThan reports whether handing a name from other to h would turn time back, as an etcd restore does.
// A Machine of unknown age, such as one typed into a file, is not older than any.
func (h Holder) OlderThan(other Holder) bool {
	return !h.Created.IsZero() && h.Created.Before(other.Created)
}

// Pin is a person's word on where a name points. With no targets it says that a pin ended at that time,
// so that a provider which missed the end cannot bring the pin back.
type Pin struct {
	Targets Targets
	At      time.Time
}

// Stands reports whether the pin is in force.
func (p Pin) Stands() bool { return !p.Targets.IsEmpty() }

// Supersedes reports whether p is later word than other. The end of a pin outranks that same pin.
func (p Pin) Supersedes(other Pin) bool {
	return p.At.After(other.At) || p.At.Equal(other.At) && other.Stands() && !p.Stands()
}

// Lapses reports whether a standing pin ends: the Machines' sets agree with it, or a later Machine holds the name.
func (p Pin) Lapses(wanted []Set, holder Holder) bool {
	if !p.Stands() || len(wanted) == 0 {
		return false
	}
	// Creation times are whole seconds, so a Machine of the pin's own second is not known to be later.
	if holder.Machine != "" && holder.Created.After(p.At) {
		return true
	}
	disagrees := func(pinned Set) bool { return !slices.ContainsFunc(wanted, pinned.SameValues) }
	return !slices.ContainsFunc(p.Targets.Sets(wanted[0].Name, 0), disagrees)
}

// Over returns the wanted sets of a name with the pin's in place of its A, AAAA and CNAME.
func (p Pin) Over(name Name, wanted []Set, defaultTTL uint32) []Set {
	if !p.Stands() {
		return wanted
	}
	ttl := defaultTTL
	if len(wanted) > 0 && wanted[0].TTL > 0 {
		ttl = wanted[0].TTL
	}
	sets := p.Targets.Sets(name, ttl)
	for _, set := range wanted {
		if !set.Type.IsHost() && p.Targets.Host == "" {
			sets = append(sets, set)
		}
	}
	return sets
}
