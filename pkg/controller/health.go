package controller

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/publish"
)

const (
	// A passing fault is not Degraded. These are how long one may last.
	outageGrace  = 30 * time.Second
	pendingGrace = 5 * time.Minute

	reasonAsExpected = "AsExpected"
	reasonNoMembers  = "NoMembers"
)

// health is the operator's state as a whole. Each verdict is empty while all is well, and else the first cause found.
type health struct {
	unavailable, progressing, degraded verdict
	notes                              []string
	// recheckAt is when a fault will have lasted long enough to count.
	recheckAt time.Time
	now       time.Time
}

func (t *term) assess(settings cluster.Settings, settingsErr error, providers []publish.ProviderReport) *health {
	h := &health{now: time.Now()}
	for _, err := range t.state.Errors() {
		h.degrade("CannotRead", fmt.Sprintf("%v; what depends on it is neither followed nor deleted meanwhile. Check the operator's RBAC and the API server", err))
	}
	switch {
	case settingsErr != nil:
		h.unavailable = verdict{reasonNoSettings, settingsErr.Error()}
		h.degrade(reasonNoSettings, settingsErr.Error())
		return h
	case settings.State == v1alpha1.Unmanaged:
		h.notes = append(h.notes, "nothing is written while managementState is Unmanaged")
		return h
	case len(settings.Providers) == 0:
		h.unavailable = verdict{reasonNoProvider, "no records are published; add a provider to spec.providers"}
		h.notes = append(h.notes, h.unavailable.message)
	}
	h.assessProviders(providers)
	if settings.State == v1alpha1.Removed {
		t.assessRemoval(h, providers)
		return h
	}
	t.assessEndpoints(h, settings)
	for _, pin := range t.publisher.Pins() {
		h.notes = append(h.notes, describePin(pin))
	}
	return h
}

func (h *health) assessProviders(providers []publish.ProviderReport) {
	down := 0
	for _, report := range providers {
		if report.Err != nil {
			message := fmt.Sprintf("provider %s: %v", report.Spec.Name, report.Err)
			if provider.KindOf(report.Err) != provider.Misconfigured && !h.lasted(report.ErrSince, outageGrace) {
				h.notes = append(h.notes, message)
				continue
			}
			h.degrade("ProviderFailed", message)
			if down++; down == len(providers) {
				h.unavailable = verdict{"ProviderFailed", message}
			}
		}
		switch {
		case report.Waiting.ID == "":
		case slices.ContainsFunc(report.Waiting.Deletions, func(d plan.Deletion) bool { return d.Reason != plan.Orphan }):
			h.degrade(reasonWaiting, describeWaiting(report))
		default:
			h.notes = append(h.notes, describeWaiting(report))
		}
	}
}

func (t *term) assessEndpoints(h *health, settings cluster.Settings) {
	if settings.AutomaticUpdates && !t.findings.get(v1alpha1.Masters).observed && t.state.Endpoint(v1alpha1.Masters) == nil {
		h.progressing = verdict{reasonPending, "DNSEndpoint masters has not been written yet"}
	}
	names, troubled := t.findings.troubled()
	// This cluster's own come first, and so become the condition's message.
	slices.SortStableFunc(names, func(a, b string) int {
		return cluster.ByPrecedence(&cluster.Source{Name: a}, &cluster.Source{Name: b})
	})
	for _, name := range names {
		found := troubled[name]
		if found.stuck != "" {
			h.assessStuck(name, found)
		}
		message := fmt.Sprintf("DNSEndpoint %s: %s", name, cmp.Or(found.fault, found.unready.message))
		switch reason := found.unready.reason; {
		case found.fault != "" && name == v1alpha1.Masters:
			h.unavailable = cmp.Or(h.unavailable, verdict{reasonNoMembers, message})
			h.degrade(reasonNoMembers, message)
		case reason == "" && found.fault == "", reason == reasonNoRecords && !cluster.IsOwnSource(name):
		case reason == reasonWaiting, reason == reasonPaused, reason == reasonNoProvider && len(settings.Providers) == 0:
		case reason == reasonPending && !h.lasted(found.unreadySince, pendingGrace):
			h.progressing = cmp.Or(h.progressing, verdict{reasonPending, "DNSEndpoint " + name + " is being published"})
		case !cluster.IsOwnSource(name), reason == string(v1alpha1.Failed) && !h.lasted(found.unreadySince, outageGrace):
			// One tenant's or person's mistake is not the operator's ill health.
			h.notes = append(h.notes, message)
		default:
			h.degrade(reason, message)
		}
	}
}

// assessStuck gives a new Machine time to get its real address.
func (h *health) assessStuck(name string, found finding) {
	message := fmt.Sprintf("DNSEndpoint %s: %s", name, found.stuck)
	if name == v1alpha1.Masters && h.lasted(found.stuckSince, pendingGrace) {
		h.degrade(reasonNoMembers, message)
	} else {
		h.notes = append(h.notes, message)
	}
}

func (t *term) assessRemoval(h *health, providers []publish.ProviderReport) {
	left := 0
	t.publisher.EachName(func(name publish.NameState) {
		if !name.Released {
			left++
		}
	})
	h.unavailable = verdict{string(v1alpha1.Removed), "the records have been removed; the operator can be uninstalled"}
	if left > 0 || slices.ContainsFunc(providers, func(report publish.ProviderReport) bool { return !report.Swept }) {
		h.progressing = verdict{"Removing", fmt.Sprintf("%d names are left, and the zones are being searched for more", left)}
		h.unavailable, h.recheckAt = h.progressing, h.now.Add(configDelay)
	}
}

func (h *health) degrade(reason, message string) {
	h.degraded = cmp.Or(h.degraded, verdict{reason, message})
	if !slices.Contains(h.notes[:min(len(h.notes), maxNotes)], message) {
		h.notes = append(h.notes, message)
	}
}

// lasted reports whether a fault has outlasted its grace, and if not, when to look again.
func (h *health) lasted(since time.Time, grace time.Duration) bool {
	end := since.Add(grace)
	if end.After(h.now) && (h.recheckAt.IsZero() || end.Before(h.recheckAt)) {
		h.recheckAt = end
	}
	return !end.After(h.now)
}

func (h *health) conditions(previous []metav1.Condition, generation int64) []metav1.Condition {
	conditions, well := slices.Clone(previous), verdict{reason: reasonAsExpected}
	setCondition(&conditions, v1alpha1.ConditionAvailable, h.unavailable.reason == "", cmp.Or(h.unavailable, well), generation)
	setCondition(&conditions, v1alpha1.ConditionProgressing, h.progressing.reason != "", cmp.Or(h.progressing, well), generation)
	setCondition(&conditions, v1alpha1.ConditionDegraded, h.degraded.reason != "", cmp.Or(h.degraded, well), generation)
	return conditions
}

func missingConfig() []metav1.Condition {
	missing := verdict{"NoConfig", "nothing is written, because there is no MasterDNSOperatorConfig named instance; create one"}
	return (&health{unavailable: missing, degraded: missing}).conditions(nil, 0)
}
