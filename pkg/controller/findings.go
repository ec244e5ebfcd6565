package controller

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
)

// finding is what one loop has learnt about a DNSEndpoint, for another to act on or report.
type finding struct {
	// notes are the members' rules', and fault is why the object cannot be written at all.
	notes []string
	fault string
	// stuck is why a member's name is missing or may be wrong, and since when.
	stuck      string
	stuckSince time.Time
	// awaitsZone says that the members are not in the spec yet.
	awaitsZone bool
	// history has the changes that status does not have yet.
	history []v1alpha1.HistoryEntry
	// observed says that this term has worked out the object's status.
	observed bool
	// unready is the Ready condition's reason and message while it is not True, and since when.
	unready      verdict
	unreadySince time.Time

	lastSpec       *v1alpha1.DNSEndpointSpec
	deletedCluster *cluster.Cluster
}

type findings struct {
	mu     sync.Mutex
	byName map[string]finding
}

func (f *findings) get(name string) finding {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.byName[name]
}

func (f *findings) update(name string, change func(*finding)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	found := f.byName[name]
	change(&found)
	if f.byName == nil {
		f.byName = map[string]finding{}
	}
	f.byName[name] = found
	if !found.observed && found.fault == "" && found.stuck == "" && found.lastSpec == nil && found.deletedCluster == nil &&
		len(found.notes)+len(found.history) == 0 && found.unready.reason == "" && !found.awaitsZone {
		delete(f.byName, name)
	}
}

// troubled returns the names and findings of the objects that have a fault, are stuck, or are not Ready.
func (f *findings) troubled() ([]string, map[string]finding) {
	f.mu.Lock()
	defer f.mu.Unlock()
	troubled := map[string]finding{}
	for name, found := range f.byName {
		if found.fault != "" || found.stuck != "" || found.unready.reason != "" {
			troubled[name] = found
		}
	}
	return slices.Sorted(maps.Keys(troubled)), troubled
}

func (f *finding) remember(changes ...v1alpha1.HistoryEntry) {
	f.history = slices.Concat(f.history, changes)
	f.history = f.history[max(len(f.history)-maxHistory, 0):]
}
