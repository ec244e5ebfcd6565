package controller

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/daemon"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

// The reasons of the Ready condition, beside the names of the records' states.
const (
	reasonPublished  = string(v1alpha1.Published)
	reasonPending    = string(v1alpha1.Pending)
	reasonNoProvider = "NoProvider"
	reasonNoSettings = "NoSettings"
	reasonNoRecords  = "NoRecords"
	reasonPaused     = "Paused"
	reasonWaiting    = "DeletionWaits"
)

const (
	maxMessage = 1000
	maxNotes   = 20
)

// verdict is a condition's reason and message.
type verdict struct{ reason, message string }

// needsPerson reports whether time alone will not make a DNSEndpoint Ready.
func (v verdict) needsPerson() bool {
	return slices.Contains([]string{string(v1alpha1.Conflict), string(v1alpha1.Invalid), string(v1alpha1.Failed), reasonWaiting}, v.reason)
}

// reconcileStatus writes one DNSEndpoint's status. It is that status's only writer.
func (t *term) reconcileStatus(ctx context.Context, name string) error {
	object, report, found := t.state.Endpoint(name), t.publisher.Report(name), t.findings.get(name)
	if object == nil {
		t.concluded(name, verdict{reason: reasonPublished}, nil, false)
		return nil
	}
	status, ready, ok := t.endpointStatus(object, report, found)
	if !ok {
		return nil
	}
	var changes []v1alpha1.HistoryEntry
	status.History, changes = mergeHistory(object.Status.History, found.history)
	status.Conditions = slices.Clone(object.Status.Conditions)
	was := meta.FindStatusCondition(object.Status.Conditions, v1alpha1.ConditionReady)
	setCondition(&status.Conditions, v1alpha1.ConditionReady, ready.reason == reasonPublished, ready, object.Generation)
	if !equality.Semantic.DeepEqual(object.Status, status) {
		// The API server ignores the spec here, and a large one is costly to send.
		update := &v1alpha1.DNSEndpoint{ObjectMeta: *object.ObjectMeta.DeepCopy(), Status: *status.DeepCopy()}
		if err := t.client.Status().Update(ctx, update); err != nil {
			return wrap(err, "updating the status of DNSEndpoint "+name)
		}
	}
	t.concluded(name, ready, found.history, true)
	t.announce(ctx, object, changes)
	if ready.needsPerson() && (was == nil || was.Reason != ready.reason) {
		t.event(ctx, object, corev1.EventTypeWarning, ready.reason, ready.message)
		daemon.Warn(ctx, "Not Ready", slog.String("object", name), slog.String("reason", ready.reason), slog.String("cause", ready.message))
	}
	return nil
}

// endpointStatus returns false when there is nothing to say yet.
func (t *term) endpointStatus(object *v1alpha1.DNSEndpoint, report publish.Report, found finding) (v1alpha1.DNSEndpointStatus, verdict, bool) {
	settings := t.settings.Load()
	if settings == nil {
		// The records stay listed: after a restart, that list is what shows that a name was dropped.
		_, err := t.state.Settings()
		return object.Status, verdict{reasonNoSettings, fmt.Sprintf("nothing is written: %v", err)},
			err != nil && t.state.Known(source.Config, source.Platform)
	}
	if report.Source == nil || report.Source.Revision.Generation != object.Generation || !strings.HasPrefix(string(object.UID), report.Source.Revision.Object) {
		return v1alpha1.DNSEndpointStatus{}, verdict{}, false
	}
	status := v1alpha1.DNSEndpointStatus{ObservedGeneration: object.Generation, RecordCount: int32(len(object.Spec.Endpoints))}
	records := recordStatuses(report)
	ready := judge(*settings, report, records, found, len(object.Spec.Members) > 0)
	// After a restart, an object that was Ready does not turn Pending just because its names have not been read again yet.
	if !found.observed && ready.reason == reasonPending && len(report.Problems) == 0 && object.Status.ObservedGeneration == object.Generation &&
		slices.ContainsFunc(report.Names, func(r publish.NameReport) bool { return r.Unread }) {
		return status, ready, false
	}
	status.Records, status.Summary = listed(records), summarise(report.Providers, records)
	notes := slices.Concat(report.Problems, found.notes)
	if object.Name == v1alpha1.Masters {
		notes = append(notes, t.prober.notes()...)
	}
	if found.fault != "" {
		notes = slices.Insert(notes, 0, found.fault)
	}
	status.Notes = clipNotes(notes)
	return status, ready, true
}

// judge decides the Ready condition.
func judge(settings cluster.Settings, report publish.Report, records []v1alpha1.RecordStatus, found finding, hasMembers bool) verdict {
	switch {
	case settings.State == v1alpha1.Unmanaged:
		return verdict{string(settings.State), "nothing is written while the config's managementState is Unmanaged"}
	case report.Source.Paused:
		return verdict{reasonPaused, "nothing is written while the Cluster is paused"}
	case len(report.Providers) == 0:
		return verdict{reasonNoProvider, fmt.Sprintf("no provider has the %s view; add one to the config's spec.providers", report.Source.View)}
	case found.fault != "":
		return verdict{string(v1alpha1.Failed), found.fault}
	}
	if worst, ok := worstRecord(records); ok {
		return worst
	}
	switch {
	case settings.State == v1alpha1.Removed:
		return verdict{string(settings.State), "the records have been removed, as the config's managementState asks"}
	case found.awaitsZone:
		return verdict{reasonPending, strings.Join(found.notes, "; ")}
	case len(records) == 0 && (hasMembers || report.Source.Name == v1alpha1.Masters):
		return verdict{reasonNoRecords, strings.Join(append([]string{"there is nothing to publish yet"}, found.notes...), "; ")}
	case len(records) == 0:
		return verdict{reasonPublished, strings.Join(append([]string{"there is nothing to publish"}, found.notes...), "; ")}
	}
	return verdict{reasonPublished, describePublished(records[0].Providers)}
}

func describePublished(providers []v1alpha1.RecordAtProvider) string {
	var confirmed, parts []string
	for _, at := range providers {
		if at.Message == "" {
			confirmed = append(confirmed, at.Name)
		} else {
			parts = append(parts, at.Name+": "+at.Message)
		}
	}
	if len(confirmed) > 0 {
		parts = slices.Insert(parts, 0, "confirmed by "+strings.Join(confirmed, ", "))
	}
	return strings.Join(parts, "; ")
}

// concluded notes an object's verdict for the config's status, and that some history has been stored.
func (t *term) concluded(name string, ready verdict, stored []v1alpha1.HistoryEntry, exists bool) {
	if ready.reason == reasonPublished {
		ready = verdict{}
	}
	changed := false
	t.findings.update(name, func(f *finding) {
		f.history = slices.DeleteFunc(slices.Clone(f.history), func(entry v1alpha1.HistoryEntry) bool { return !exists || slices.Contains(stored, entry) })
		if f.unready.reason == "" {
			f.unreadySince = time.Now()
		}
		changed, f.unready, f.observed = f.unready != ready || !f.observed && name == v1alpha1.Masters, ready, exists
	})
	if changed {
		t.configStatus.AddAfter(v1alpha1.ConfigName, configDelay)
	}
}

func setCondition(conditions *[]metav1.Condition, kind string, holds bool, v verdict, generation int64) {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(conditions, metav1.Condition{
		Type: kind, Status: status, Reason: v.reason, Message: clip(v.message, maxMessage), ObservedGeneration: generation,
	})
}

func clipNotes(notes []string) []string {
	var clipped []string
	for i, note := range notes {
		if i == maxNotes {
			return append(clipped, fmt.Sprintf("and %d more", len(notes)-i))
		}
		clipped = append(clipped, clip(note, maxMessage))
	}
	return clipped
}
