package publish

import (
	"context"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// passSize bounds a pass, and so how long an urgent change waits behind one.
func (q *queue) passSize() int {
	if q.info.MaxChanges == 1 {
		return minChunk
	}
	return maxChunk
}

// nextBulk returns when a pass of bulk names is due, or zero if there are none. Waiting for the provider's rate
// here and not inside the pass, with some changes to spare, lets an urgent change go by.
func (q *queue) nextBulk(now time.Time) time.Time {
	const changesPerName, spare = 2, 60
	if !q.agenda.has(bulk) {
		return time.Time{}
	}
	if pacer, paced := q.zone.(provider.Pacer); paced {
		return now.Add(pacer.Delay(changesPerName*min(len(q.agenda.lists[bulk]), q.passSize()) + spare))
	}
	return now
}

// pass takes names off the agenda, and reads, plans and applies them together. It returns how many it got to.
func (q *queue) pass(ctx context.Context, u urgency, limit int) int {
	request, versions, knownOurs := q.request(), map[record.Name]int{}, map[record.Name]bool{}
	taken := q.takeNames(u, limit)
	for _, name := range slices.Sorted(maps.Keys(taken)) {
		e, item := q.entries[name], q.ledger.item(name)
		if e == nil || item.Source != nil && q.holdsBack(item.Source) {
			continue
		}
		if gone := q.unwanted[name]; gone != nil {
			item.DroppedBy, item.ClearedFor, item.Confirmed = slices.Clone(gone.droppedBy), gone.clearedFor, gone.confirmed
		}
		request.Items = append(request.Items, item)
		versions[name], knownOurs[name] = e.version, e.ours && !e.recheck && u != routine && item.Claim != nil && !request.Removed
	}
	if len(request.Items) == 0 {
		return 0
	}
	var outcomes []Outcome
	var err error
	zone, counts := q.zone, true
	if zone != nil && u == routine {
		counts = q.readAside(ctx, &q.driftGaveWay, func(ctx context.Context) { err = read(ctx, zone, &request, knownOurs) })
	}
	if zone == nil {
		outcomes = q.expectOfAgent(request)
	} else if counts && err == nil {
		counts = q.unlocked(ctx, func(ctx context.Context) { outcomes, err = converge(ctx, zone, request, knownOurs) })
	}
	for _, outcome := range outcomes {
		if counts && (err == nil || outcome.Wrote()) {
			q.record(outcome, versions[outcome.Name])
			delete(versions, outcome.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		q.agenda.add(name, taken[name])
	}
	if !counts {
		return 0
	}
	if err != nil {
		q.fail(err)
	} else {
		q.succeed()
	}
	return len(request.Items)
}

// holdsBack reports whether nothing may be written for a source. Provisional slots are about to be settled, unless a person keeps them.
func (q *queue) holdsBack(source *cluster.Source) bool {
	s := q.p.settings
	return source.Paused || source.Provisional && s.State == v1alpha1.Managed && (s.AutomaticUpdates || !cluster.IsOwnSource(source.Name))
}

// takeNames returns the next names of an urgency, each with those that must be planned beside it.
// One of those may be more urgent, and must stay so if the pass fails.
func (q *queue) takeNames(u urgency, limit int) map[record.Name]urgency {
	taken, linked := map[record.Name]urgency{}, map[string]bool{}
	take := func(names ...record.Name) {
		for _, name := range names {
			taken[name] = max(taken[name], u, q.agenda.urgencies[name])
			q.agenda.remove(name)
			q.retries.cancel(name)
		}
	}
	for name, ok := q.agenda.peek(u); ok && len(taken) < limit; name, ok = q.agenda.peek(u) {
		take(name)
		var sources []string
		if winner := q.ledger.winner(name); winner != nil {
			sources = []string{winner.Name}
		} else if gone := q.unwanted[name]; gone != nil {
			sources = append([]string{gone.markedBy}, gone.droppedBy...)
		}
		for _, source := range sources {
			if !linked[source] {
				linked[source] = true
				take(q.linkedNames(source)...)
			}
		}
	}
	return taken
}

// linkedNames returns a source's names that an SRV set ties together, with those that it may just have let go.
func (q *queue) linkedNames(source string) []record.Name {
	names, dropped := q.ledger.linked[source], slices.Collect(maps.Keys(q.dropped[source]))
	if len(names) == 0 && !slices.ContainsFunc(dropped, mayBeSRV) {
		return nil
	}
	return slices.Concat(names, dropped)
}

// expectOfAgent stands in for a plan at a provider that reads the DNSEndpoints itself.
func (q *queue) expectOfAgent(request plan.Request) []Outcome {
	outcomes := make([]Outcome, len(request.Items))
	for i, item := range request.Items {
		outcomes[i].Step = plan.Step{Name: item.Name, Verdict: plan.Gone}
		if item.Claim == nil || request.Removed {
			continue
		}
		outcomes[i].Verdict, outcomes[i].After = plan.Right, item.Claim.Sets
		if !item.Pin.Lapses(item.Claim.Sets, item.Claim.Holder) {
			outcomes[i].After = item.Pin.Over(item.Name, item.Claim.Sets, request.TTL)
		}
	}
	return outcomes
}

// record keeps what a pass learnt of one name.
func (q *queue) record(o Outcome, version int) {
	e := q.entries[o.Name]
	if e == nil {
		return
	}
	if o.Wrote() {
		q.noteWrite(o, e, version)
	}
	if o.Err == nil && o.Verdict != plan.Delete {
		q.sharePin(o)
	}
	if e.version != version {
		return
	}
	defer q.announce(o.Name)
	e.ours, e.recheck, e.expect = false, false, nil
	e.outdated, e.rewound, e.kept = o.Outdated, o.Marker.Rewound && o.Err == nil, nil
	if o.Outdated {
		e.kept = o.After
	}
	q.asking.cancel(o.Name)
	q.noteUnwanted(o)
	switch {
	case o.Err != nil:
		q.retry(o.Name, v1alpha1.Failed, describeRefusal(o.Err))
	case o.Verdict == plan.Right && o.Unconfirmed:
		e.ours = true
		q.retry(o.Name, v1alpha1.Pending, waitsForProvider)
	case o.Verdict == plan.Right, o.Verdict == plan.Write:
		e.ours, e.expect = true, o.After
		if o.Wrote() {
			q.settle(e, v1alpha1.Pending, "")
		}
		q.advance(o.Name)
	case o.Verdict == plan.Delete, o.Verdict == plan.Gone:
		e.released = true
		q.advance(o.Name)
	case o.Verdict == plan.Unwanted:
		q.settle(e, v1alpha1.Pending, "")
	case o.Verdict == plan.Blocked:
		q.retry(o.Name, v1alpha1.Pending, o.Why)
	case o.Verdict == plan.Failed:
		q.retry(o.Name, v1alpha1.Failed, o.Why)
	case o.Verdict == plan.Invalid:
		q.settle(e, v1alpha1.Invalid, o.Why)
	default:
		q.settle(e, v1alpha1.Conflict, o.Why)
	}
}

func describeRefusal(err error) string {
	if provider.KindOf(err) == provider.OverQuota {
		return "over the provider's quota: " + err.Error()
	}
	return err.Error()
}

func (q *queue) retry(name record.Name, state v1alpha1.RecordState, message string) {
	e := q.entries[name]
	q.settle(e, state, message)
	q.retries.set(name, q.p.now().Add(q.p.backoff(500*time.Millisecond, time.Minute, e.failures)))
	e.failures++
}

func (q *queue) noteWrite(o Outcome, e *entry, version int) {
	now, providerName := q.p.now(), q.target.Spec.Name
	q.p.observer.Wrote(providerName, o, now.Sub(earliest(e.since, now)))
	if e.receipt = o.Receipt; o.Receipt != "" {
		q.awaitReceipt(o.Receipt, o.Name)
	}
	if o.Verdict == plan.Delete {
		q.countDeletion(o.Name, now)
	}
	change := v1alpha1.HistoryEntry{Time: metav1.NewTime(now), Name: string(o.Name), From: record.Describe(o.Before), To: record.Describe(o.After)}
	switch {
	case o.Adopts:
		change.Why = o.Why + " at " + providerName
	case e.state == v1alpha1.Published && e.version == version && change.From != change.To && !o.Marker.Pin.Supersedes(q.ledger.pins[o.Name]):
		change.Why = "drift repaired at " + providerName
	default:
		return
	}
	q.notice(o.Name, change)
}

func (q *queue) notice(name record.Name, change v1alpha1.HistoryEntry) {
	if winner := q.ledger.winner(name); winner != nil {
		q.p.observer.Noticed(winner.Name, change)
	}
}

// sharePin carries a pin, or its end, to the view's other providers.
func (q *queue) sharePin(o Outcome) {
	was, is := q.ledger.pins[o.Name], o.Marker.Pin
	if !is.Supersedes(was) {
		return
	}
	q.ledger.pins[o.Name] = is
	for _, other := range q.p.queuesOf(q.target.Spec.View) {
		if other != q {
			other.change(o.Name)
		}
	}
	q.p.observer.ProviderChanged(q.target.Spec.Name)
	item := q.ledger.item(o.Name)
	if item.Claim == nil || !was.Stands() && !is.Stands() {
		return
	}
	change := v1alpha1.HistoryEntry{
		Time: metav1.NewTime(is.At), Name: string(o.Name), Why: "pinned",
		From: record.Describe(was.Over(o.Name, item.Claim.Sets, 0)), To: record.Describe(is.Over(o.Name, item.Claim.Sets, 0)),
	}
	if !is.Stands() && is.At.Equal(was.At) {
		change.Time, change.Why = metav1.NewTime(q.p.now()), "the pin lapsed"
	} else if !is.Stands() {
		change.Why = "unpinned"
	}
	q.notice(o.Name, change)
}
