package publish

import (
	"cmp"
	"context"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	// backgroundShare is the part of our own request rate, and of our time, that drift checks and sweeps may take.
	backgroundShare = 0.2
	// minPerName paces the checks where nothing else does, such as at the agent.
	minPerName     = 5 * time.Millisecond
	minDriftPeriod = 30 * time.Second
	sweepPeriod    = time.Hour
	sweepRetry     = 5 * time.Minute
	lull           = 250 * time.Millisecond
	// maxGivenWay is how often in a row one background read is ended for the sake of a change.
	maxGivenWay = 3

	minChunk, maxChunk = 8, 200
)

// background is a queue's paced work: checking every name for drift, and sweeping the zone for orphans.
type background struct {
	// restUntil is when the last piece of work has been paid for.
	restUntil time.Time
	// changedAt is when what is wanted last changed.
	changedAt time.Time

	driftAt time.Time
	// chunk is how many names one check takes, and perName what each has lately cost, rest included.
	chunk   int
	perName time.Duration

	sweepAt  time.Time
	cursor   string
	sweepErr error
	// sweptLast makes sweeps and drift checks take turns.
	sweptLast bool

	// mayGiveWay is set during a read that a change ends.
	mayGiveWay                 bool
	driftGaveWay, sweepGaveWay int
}

// makeWay wakes the queue for fresh work, and has background work stand back.
func (q *queue) makeWay() {
	if q.changedAt = q.p.now(); q.mayGiveWay {
		q.interrupt()
	}
	q.wake()
}

// readAside is unlocked, for a background read. A write is never ended so: it could land after the change's own.
// Work that did not get its lull has waited long enough, and is not ended either.
func (q *queue) readAside(ctx context.Context, gaveWay *int, read func(context.Context)) bool {
	q.mayGiveWay = *gaveWay < maxGivenWay && !q.p.now().Before(q.changedAt.Add(lull))
	finished := q.unlocked(ctx, read)
	if q.mayGiveWay, *gaveWay = false, *gaveWay+1; finished {
		*gaveWay = 0
	}
	return finished
}

func (q *queue) nextBackground() time.Time {
	var due time.Time
	if _, lists := q.zone.(provider.Lister); lists {
		due = cmp.Or(q.sweepAt, q.openedAt)
	}
	if q.p.settings.State != v1alpha1.Removed {
		if due = earliest(due, q.driftAt); q.agenda.has(routine) {
			due = q.openedAt
		}
	}
	if due.IsZero() {
		return due
	}
	if due.Before(q.restUntil) {
		due = q.restUntil
	}
	// One change is often followed by more, so the work waits for a lull, though not for ever.
	if quiet := q.changedAt.Add(lull); due.Before(quiet) {
		return earliest(quiet, due.Add(patience))
	}
	return due
}

func (q *queue) runBackground(ctx context.Context) {
	start, callsBefore := q.p.now(), q.calls.Count()
	if !q.agenda.has(routine) && !start.Before(q.driftAt) && q.p.settings.State != v1alpha1.Removed {
		q.driftAt = start.Add(minDriftPeriod)
		for name := range q.entries {
			if winner := q.ledger.winner(name); winner == nil || !cluster.IsOwnSource(winner.Name) {
				q.agenda.add(name, routine)
			}
		}
	}
	lister, lists := q.zone.(provider.Lister)
	checked := 0
	if q.sweptLast = lists && !start.Before(q.sweepAt) && (!q.sweptLast || !q.agenda.has(routine)); q.sweptLast {
		q.sweep(ctx, lister)
	} else {
		checked = q.pass(ctx, routine, q.chunk)
	}
	q.busySince = q.p.now()
	took, calls := q.busySince.Sub(start), q.calls.Count()-callsBefore
	cost := took
	rate, limited := q.calls.Rate()
	if limited {
		cost = max(cost, time.Duration(float64(calls)/rate*float64(time.Second)))
	}
	rest := max(time.Duration(float64(cost)/backgroundShare), time.Duration(checked)*minPerName)
	if q.restUntil = start.Add(rest); checked < q.chunk {
		return
	}
	q.perName = rest / time.Duration(checked)
	q.p.observer.ProviderChanged(q.target.Spec.Name)
	// Neighbouring names come cheaply in one read. Scattered ones do not, and a change must not wait behind them.
	if calls <= 2 || !limited && took < 50*time.Millisecond {
		q.chunk = min(2*q.chunk, maxChunk)
	} else if calls > 4 && (limited || took > 200*time.Millisecond) {
		q.chunk = max(q.chunk/2, minChunk)
	}
}

// sweep reads one page of the zone, and takes up each name of ours that the queue does not know.
func (q *queue) sweep(ctx context.Context, lister provider.Lister) {
	var names []record.Name
	var err error
	cursor, ours := q.cursor, oursBy(q.p.settings)
	if !q.readAside(ctx, &q.sweepGaveWay, func(ctx context.Context) { names, cursor, err = listMarked(ctx, lister, cursor, ours) }) {
		return
	}
	for _, name := range names {
		if q.entries[name] == nil {
			q.change(name)
		}
	}
	switch kind := provider.KindOf(err); {
	case err != nil && (kind == provider.Throttled || kind == provider.Unavailable) && q.sweepErr == nil:
		// One passing fault costs no place in a long listing.
	case err != nil:
		q.cursor, q.sweepAt = "", q.p.now().Add(sweepRetry)
	case cursor == "":
		q.cursor, q.sweepAt = "", q.p.now().Add(sweepPeriod)
	default:
		q.cursor = cursor
	}
	if cause(err) != cause(q.sweepErr) || q.cursor == "" {
		q.p.observer.ProviderChanged(q.target.Spec.Name)
	}
	q.sweepErr = err
}

// driftPeriod returns about how long it takes to check every name.
func (q *queue) driftPeriod() time.Duration {
	return max(minDriftPeriod, max(q.perName, minPerName)*time.Duration(len(q.entries)))
}
