package publish

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// deletions is a queue's account of the names that nothing wants.
type deletions struct {
	unwanted map[record.Name]*unwanted
	// dropped has the unwanted names of each source that was seen to give them up.
	dropped map[string]map[record.Name]bool
	recent  []v1alpha1.DeletionCount
	waiting plan.Waiting
	// stopStale says that the stop must be decided again.
	stopStale bool
}

type unwanted struct {
	droppedBy []string
	// deletion has a Marker once the name has been read, and markedBy is that marker's source.
	deletion plan.Deletion
	markedBy string
	// clearedFor, confirmed and reason are the stop's decision.
	clearedFor, confirmed string
	reason                plan.StopReason
	// leftOver has the plans of which others went and this did not. Consent to those still holds for it.
	leftOver []string
}

// trackUnwanted starts or ends the account of a name, by whether anything claims it.
func (q *queue) trackUnwanted(name record.Name) {
	gone := q.unwanted[name]
	if winner := q.ledger.winner(name); winner == nil {
		if gone == nil {
			gone = &unwanted{}
		}
		q.unwanted[name], q.stopStale = &unwanted{droppedBy: gone.droppedBy, deletion: plan.Deletion{Name: name, Source: gone.deletion.Source}}, true
	} else if gone != nil {
		q.untrack(name)
	}
}

func (q *queue) untrack(name record.Name) {
	for _, source := range q.unwanted[name].droppedBy {
		if delete(q.dropped[source], name); len(q.dropped[source]) == 0 {
			delete(q.dropped, source)
		}
		q.p.observer.SourceChanged(source)
	}
	delete(q.unwanted, name)
	q.stopStale = true
}

// drop notes that a source was seen to give up a name.
func (q *queue) drop(name record.Name, source string) {
	gone := q.unwanted[name]
	if gone == nil || slices.Contains(gone.droppedBy, source) {
		return
	}
	if q.dropped[source] == nil {
		q.dropped[source] = map[record.Name]bool{}
	}
	gone.droppedBy, gone.deletion.Source, q.dropped[source][name] = append(gone.droppedBy, source), source, true
}

// noteUnwanted keeps what a read showed of a name that nothing claims.
func (q *queue) noteUnwanted(o Outcome) {
	gone := q.unwanted[o.Name]
	if gone == nil || o.Verdict == plan.Gone {
		return
	}
	if o.SeenBy != "" {
		q.drop(o.Name, o.SeenBy)
	}
	if found := deletionOf(o.Step); found != gone.deletion {
		if gone.confirmed != found.Marker {
			gone.confirmed = ""
		}
		gone.deletion, gone.markedBy, gone.leftOver, q.stopStale = found, o.Marker.Source, nil, true
	}
}

// forget drops a name of which nothing is left. One that is still claimed stays, to show that Removed has finished with it.
func (q *queue) forget(name record.Name) {
	if q.unwanted[name] == nil {
		return
	}
	q.untrack(name)
	delete(q.entries, name)
	q.agenda.remove(name)
	if !slices.ContainsFunc(q.p.queuesOf(q.target.Spec.View), func(other *queue) bool { return other.entries[name] != nil }) {
		delete(q.ledger.pins, name)
	}
}

// applyStop decides which deletions go ahead, and puts those on the agenda.
func (q *queue) applyStop(now time.Time) {
	q.stopStale = false
	// The hour does not run out on a stop: only a person lifts it.
	if !slices.ContainsFunc(q.waiting.Deletions, func(d plan.Deletion) bool { return d.Reason == plan.UnusualShare }) {
		q.recent = slices.DeleteFunc(q.recent, func(c v1alpha1.DeletionCount) bool { return now.Sub(c.Time.Time) > time.Hour })
	}
	recent := 0
	for _, count := range q.recent {
		recent += int(count.Count)
	}
	var pending []plan.Deletion
	for name, gone := range q.unwanted {
		if !q.ledger.pins[name].Stands() && !q.entries[name].released && gone.confirmed == "" && q.p.settings.State != v1alpha1.Removed {
			pending = append(pending, gone.deletion)
		}
	}
	cleared, waiting := plan.Stop(q.p.settings, q.p.views.source, q.info.ID, pending, len(q.ledger.claimants), recent)
	for _, deletion := range pending {
		gone := q.unwanted[deletion.Name]
		if source := cleared[deletion.Name]; source != gone.clearedFor {
			if gone.clearedFor, gone.reason = source, ""; source != "" {
				q.agenda.add(deletion.Name, bulk)
			}
		}
	}
	if q.applyConsent(waiting, now) {
		q.applyStop(now)
		return
	}
	for _, deletion := range waiting.Deletions {
		if gone := q.unwanted[deletion.Name]; gone.reason != deletion.Reason {
			gone.reason = deletion.Reason
			q.announce(deletion.Name)
		}
	}
	if waiting.ID != q.waiting.ID || len(waiting.Deletions) != len(q.waiting.Deletions) {
		q.p.observer.ProviderChanged(q.target.Spec.Name)
	}
	q.waiting = waiting
}

// applyConsent lets go the deletions that a person has confirmed, and reports whether there were any.
func (q *queue) applyConsent(waiting plan.Waiting, now time.Time) bool {
	var left []*unwanted
	for _, deletion := range waiting.Deletions {
		gone := q.unwanted[deletion.Name]
		if !q.p.consent.Covers(deletion.Name, waiting.ID) && !q.p.consent.Covers(deletion.Name, gone.leftOver...) {
			left = append(left, gone)
			continue
		}
		gone.confirmed, gone.reason = deletion.Marker, ""
		q.agenda.add(deletion.Name, bulk)
		q.announce(deletion.Name)
		// It still counts, or confirming a part would let the rest go as a usual share.
		if deletion.Reason == plan.UnusualShare {
			q.countRecent(now)
		}
	}
	if len(left) == len(waiting.Deletions) {
		return false
	}
	if len(left) == 0 {
		q.recent = nil
	}
	for _, gone := range left {
		gone.leftOver = append(gone.leftOver, waiting.ID)
	}
	return true
}

func (q *queue) countDeletion(name record.Name, now time.Time) {
	if gone := q.unwanted[name]; gone != nil && gone.confirmed == "" && !gone.deletion.IsRoutine(q.p.views.source) {
		q.countRecent(now)
	}
}

func (q *queue) countRecent(now time.Time) {
	minute := metav1.NewTime(now.Truncate(time.Minute))
	if len(q.recent) == 0 || !q.recent[len(q.recent)-1].Time.Equal(&minute) {
		q.recent = append(q.recent, v1alpha1.DeletionCount{Time: minute})
	}
	q.recent[len(q.recent)-1].Count++
	q.p.observer.ProviderChanged(q.target.Spec.Name)
}
