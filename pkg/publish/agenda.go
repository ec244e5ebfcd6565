package publish

import (
	"cmp"
	"slices"
	"time"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// urgency orders a queue's work.
type urgency int

const (
	// routine is a check for drift, which is paced.
	routine urgency = iota + 1
	// bulk is a name that is new to us, or a retry.
	bulk
	// urgent is a change to a name that people already rely on.
	urgent
)

// agenda has the names that wait for a pass, each once, at its highest urgency.
type agenda struct {
	urgencies map[record.Name]urgency
	lists     [urgent + 1][]agendaItem
	unsorted  [urgent + 1]bool
}

type agendaItem struct {
	name record.Name
	key  string
}

func (a *agenda) add(name record.Name, u urgency) {
	if a.urgencies[name] >= u {
		return
	}
	if a.urgencies == nil {
		a.urgencies = map[record.Name]urgency{}
	}
	a.urgencies[name], a.unsorted[u] = u, true
	a.lists[u] = append(a.lists[u], agendaItem{name: name, key: name.Reversed()})
}

func (a *agenda) remove(name record.Name) { delete(a.urgencies, name) }

// peek returns the next name of an urgency. Urgent names keep their order of arrival. The rest come in the zone's
// own order, so that one read finds many.
func (a *agenda) peek(u urgency) (record.Name, bool) {
	if a.unsorted[u] && u != urgent {
		slices.SortFunc(a.lists[u], func(x, y agendaItem) int { return cmp.Compare(x.key, y.key) })
	}
	if a.unsorted[u] = false; !a.has(u) {
		return "", false
	}
	return a.lists[u][0].name, true
}

// has sorts nothing, since an urgent change waits for it. It drops the leading names that have left this urgency.
func (a *agenda) has(u urgency) bool {
	for ; len(a.lists[u]) > 0; a.lists[u] = a.lists[u][1:] {
		if a.urgencies[a.lists[u][0].name] == u {
			return true
		}
	}
	a.lists[u] = nil
	return false
}

// timers has a time for each of some names.
type timers struct {
	at map[record.Name]time.Time
	// next is no later than the earliest time, and zero when there is none.
	next time.Time
}

func (t *timers) set(name record.Name, at time.Time) {
	if t.at == nil {
		t.at = map[record.Name]time.Time{}
	}
	t.at[name], t.next = at, earliest(t.next, at)
}

func (t *timers) cancel(name record.Name) { delete(t.at, name) }

// take removes and returns, sorted, up to limit names whose time has come.
func (t *timers) take(now time.Time, limit int) []record.Name {
	if t.next.IsZero() || t.next.After(now) {
		return nil
	}
	var due []record.Name
	t.next = time.Time{}
	for name, at := range t.at {
		if at.After(now) || len(due) == limit {
			t.next = earliest(t.next, at)
		} else {
			due = append(due, name)
			delete(t.at, name)
		}
	}
	slices.Sort(due)
	return due
}

// earliest ignores zero times.
func earliest(times ...time.Time) time.Time {
	var first time.Time
	for _, t := range times {
		if first.IsZero() || !t.IsZero() && t.Before(first) {
			first = t
		}
	}
	return first
}
