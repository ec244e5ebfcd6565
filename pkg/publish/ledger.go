package publish

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// ledger is what one view wants, whatever the provider.
type ledger struct {
	sources map[string]*cluster.Source
	// claimants has the sources that claim each name, the winner first.
	claimants map[record.Name][]*cluster.Source
	// linked has the names of each source that are only ever planned together: SRV sets, their targets, and a control plane's.
	linked map[string][]record.Name
	// srvOf has the wanted SRV sets that point at each name.
	srvOf map[record.Name][]record.Name
	// pins has the latest word that any of the view's providers holds.
	pins map[record.Name]record.Pin
}

func newLedger() *ledger {
	return &ledger{
		sources: map[string]*cluster.Source{}, claimants: map[record.Name][]*cluster.Source{},
		linked: map[string][]record.Name{}, srvOf: map[record.Name][]record.Name{}, pins: map[record.Name]record.Pin{},
	}
}

// replace puts next in place of the source of that name, or removes that one if next is nil.
// It returns the names whose claim by this source is new, different or gone.
func (l *ledger) replace(name string, next *cluster.Source) (changed []record.Name) {
	previous := l.sources[name]
	delete(l.sources, name)
	delete(l.linked, name)
	if previous != nil {
		for _, claim := range previous.Claims {
			removeFrom(l.claimants, claim.Name, previous)
			for _, host := range srvHosts(claim) {
				removeFrom(l.srvOf, host, claim.Name)
			}
			if next == nil || !hasClaim(next, claim.Name) {
				changed = append(changed, claim.Name)
			}
		}
	}
	if next == nil {
		return changed
	}
	l.sources[name] = next
	for i, claim := range next.Claims {
		l.claimants[claim.Name] = append(l.claimants[claim.Name], next)
		slices.SortFunc(l.claimants[claim.Name], cluster.ByPrecedence)
		hosts := srvHosts(claim)
		for _, host := range hosts {
			l.srvOf[host] = append(l.srvOf[host], claim.Name)
		}
		if len(hosts) > 0 || claim.Role != cluster.Plain {
			l.linked[name] = append(append(l.linked[name], claim.Name), hosts...)
		}
		if previous == nil || previous.Paused != next.Paused || previous.Provisional != next.Provisional {
			changed = append(changed, claim.Name)
		} else if old, _ := previous.Claim(claim.Name); !reflect.DeepEqual(old, &next.Claims[i]) {
			changed = append(changed, claim.Name)
		}
	}
	return changed
}

func hasClaim(source *cluster.Source, name record.Name) bool {
	_, ok := source.Claim(name)
	return ok
}

func removeFrom[K, V comparable](lists map[K][]V, key K, value V) {
	if i := slices.Index(lists[key], value); i >= 0 {
		if lists[key] = slices.Delete(lists[key], i, i+1); len(lists[key]) == 0 {
			delete(lists, key)
		}
	}
}

func srvHosts(claim cluster.Claim) []record.Name {
	set, _ := record.OfType(claim.Sets, record.SRV)
	return set.Hosts()
}

// winner returns the source whose claim on a name counts, or nil.
func (l *ledger) winner(name record.Name) *cluster.Source {
	if claimants := l.claimants[name]; len(claimants) > 0 {
		return claimants[0]
	}
	return nil
}

// item returns what the view knows of a name.
func (l *ledger) item(name record.Name) plan.Item {
	item := plan.Item{Name: name, Source: l.winner(name), Pin: l.pins[name]}
	if item.Source != nil {
		item.Claim, _ = item.Source.Claim(name)
	}
	if sets := l.srvOf[name]; len(sets) > 0 {
		item.TargetOf = sets[0]
	}
	return item
}

// mayBeSRV reports whether a name that nothing wants any more could hold an SRV set.
func mayBeSRV(name record.Name) bool { return strings.HasPrefix(string(name), "_") }

// ledgers has a ledger for each view.
type ledgers map[v1alpha1.View]*ledger

func newLedgers() ledgers {
	return ledgers{v1alpha1.Internal: newLedger(), v1alpha1.External: newLedger()}
}

func (l ledgers) source(name string) *cluster.Source {
	return cmp.Or(l[v1alpha1.Internal].sources[name], l[v1alpha1.External].sources[name])
}

// request returns a plan's request for a view, with no items yet.
func (l ledgers) request(s cluster.Settings, view v1alpha1.View) plan.Request {
	request := plan.Request{
		Owner: s.OwnerID, TTL: s.TTL, Removed: s.State == v1alpha1.Removed,
		Source: func(name string) *cluster.Source { return l[view].sources[name] },
	}
	if internal := l[v1alpha1.Internal].sources; view == v1alpha1.External {
		request.Private = &plan.Private{Settings: s, Masters: internal[v1alpha1.Masters], Nodes: internal[v1alpha1.Nodes]}
	}
	return request
}
