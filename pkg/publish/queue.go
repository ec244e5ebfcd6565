package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	// ownDriftPeriod leaves time for a retry within the minute that a repair of this cluster's own names may take.
	ownDriftPeriod = 30 * time.Second
	// patience is how long confirmations and background work give way to a steady stream of changes.
	patience = 3 * time.Second
	// twinWait is how long a first write waits to learn whether another provider has the same zone.
	twinWait = 2 * time.Second
)

// entry is one name at one provider.
type entry struct {
	// version rises with each change of what is wanted, so that a pass which was overtaken reports nothing.
	version int
	state   v1alpha1.RecordState
	message string
	// since is when the name stopped being Published.
	since    time.Time
	failures int
	// ours says that the last pass found the name ours and usable. That allows a quick read, unless recheck is set.
	ours, recheck bool

	// receipt and expect are what the name still waits for: the provider's word, then right answers.
	receipt provider.Receipt
	expect  []record.Set

	// kept is what the zone keeps in place of an outdated claim.
	kept              []record.Set
	outdated, rewound bool
	// released is set under Removed, once nothing of ours is left.
	released bool
}

// queue is one provider's state and work. The Publisher's lock guards it.
type queue struct {
	p      *Publisher
	ledger *ledger
	target Target
	calls  *provider.Calls

	work, questions chan struct{}
	stop            context.CancelFunc
	// cancel ends the call in flight, and epoch tells its caller to drop the result.
	cancel context.CancelFunc
	epoch  int

	zone     provider.Zone
	info     provider.Info
	opened   bool
	openedAt time.Time
	// err is why the provider cannot be used, and errSince since when.
	err      error
	errSince time.Time
	failures int
	retryAt  time.Time

	entries         map[record.Name]*entry
	agenda          agenda
	retries, asking timers
	toLookUp        []cluster.Names
	serial          int
	ownDriftAt      time.Time
	// busySince is when the queue last had nothing to do, or did background work.
	busySince time.Time

	receipts
	deletions
	background
}

func newQueue(p *Publisher, target Target) *queue {
	name := target.Spec.Name
	q := &queue{
		p: p, ledger: p.views[target.Spec.View], target: target,
		calls: provider.NewCalls(func(call provider.Call) { p.observer.Called(name, call) }),
		work:  make(chan struct{}, 1), questions: make(chan struct{}, 1), cancel: func() {},
		entries: map[record.Name]*entry{},
		deletions: deletions{
			unwanted: map[record.Name]*unwanted{}, dropped: map[string]map[record.Name]bool{},
			recent: slices.Clone(target.RecentDeletions),
		},
	}
	q.startOver()
	return q
}

func (q *queue) wake() { signal(q.work) }

func (q *queue) interrupt() {
	q.cancel()
	q.epoch++
}

func (q *queue) retire() {
	if q.interrupt(); q.stop != nil {
		q.stop()
	}
}

func (q *queue) reopen() {
	q.interrupt()
	q.opened, q.failures, q.retryAt = false, 0, time.Time{}
}

// startOver forgets all that was learnt from the zone.
func (q *queue) startOver() {
	q.interrupt()
	q.receipts, q.background = receipts{}, background{chunk: minChunk, driftAt: q.p.now().Add(minDriftPeriod)}
	clear(q.entries)
	for _, name := range slices.Concat(slices.Collect(maps.Keys(q.unwanted)), slices.Collect(maps.Keys(q.ledger.claimants)), slices.Collect(maps.Keys(q.ledger.pins))) {
		q.change(name)
	}
	for _, source := range q.ledger.sources {
		for _, name := range source.Dropped {
			q.change(name)
			q.drop(name, source.Name)
		}
	}
	q.ownDriftAt = q.p.now().Add(ownDriftPeriod)
	q.askAgain()
	q.announceAll()
}

// change says that what is wanted at a name is different now.
func (q *queue) change(name record.Name) {
	winner := q.ledger.winner(name)
	e, u := q.entries[name], bulk
	if e == nil {
		e = &entry{}
		q.entries[name] = e
	}
	if e.ours && winner != nil || winner != nil && cluster.IsOwnSource(winner.Name) {
		u = urgent
	}
	q.serial++
	e.version, e.failures, e.expect, e.released = q.serial, 0, nil, false
	q.settle(e, v1alpha1.Pending, "")
	q.trackUnwanted(name)
	q.asking.cancel(name)
	q.agenda.add(name, u)
	q.makeWay()
}

func (q *queue) settle(e *entry, state v1alpha1.RecordState, message string) {
	if state == v1alpha1.Published {
		e.since, e.failures = time.Time{}, 0
	} else if e.since.IsZero() {
		e.since = q.p.now()
	}
	e.state, e.message = state, message
}

// reread puts a name on the agenda for a thorough read. What is known of it stands meanwhile.
func (q *queue) reread(name record.Name, u urgency) {
	if e := q.entries[name]; e != nil {
		e.recheck = true
		q.agenda.add(name, u)
	}
}

func (q *queue) recheck() {
	for name := range q.entries {
		q.reread(name, bulk)
	}
	q.ownDriftAt, q.sweepAt, q.retryAt = time.Time{}, time.Time{}, time.Time{}
	q.wake()
}

// unlocked makes a call with the lock released, and reports whether its result still counts.
func (q *queue) unlocked(ctx context.Context, call func(context.Context)) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	epoch := q.epoch
	q.cancel = cancel
	q.p.mu.Unlock()
	call(ctx)
	q.p.mu.Lock()
	return epoch == q.epoch && ctx.Err() == nil
}

// step does the most pressing piece of work, and returns when to come back.
func (q *queue) step(ctx context.Context) time.Time {
	q.p.mu.Lock()
	defer q.p.mu.Unlock()
	now := q.p.now()
	switch {
	case !q.p.active:
		return time.Time{}
	case now.Before(q.retryAt):
		return q.retryAt
	case !q.opened:
		q.open(ctx)
		return now
	case q.twin() != nil:
		return time.Time{}
	case q.mayHaveTwin() && now.Before(q.openedAt.Add(twinWait)):
		return q.openedAt.Add(twinWait)
	}
	q.schedule(now)
	bulkAt, confirmAt, backgroundAt := q.nextBulk(now), q.nextConfirmation(), q.nextBackground()
	isDue := func(at time.Time, grace time.Duration) bool { return !at.IsZero() && !now.Before(at.Add(grace)) }
	switch {
	case isDue(confirmAt, patience):
		q.confirm(ctx)
	case isDue(backgroundAt, patience) && q.busySince.Add(patience).Before(now) && !q.agenda.has(bulk):
		q.runBackground(ctx)
	case q.agenda.has(urgent):
		q.pass(ctx, urgent, q.passSize())
	case len(q.toLookUp) > 0:
		q.lookUp(ctx)
	case isDue(bulkAt, 0):
		q.pass(ctx, bulk, q.passSize())
	case isDue(confirmAt, 0):
		q.confirm(ctx)
	case !bulkAt.IsZero():
		return earliest(bulkAt, confirmAt)
	case isDue(backgroundAt, 0):
		q.runBackground(ctx)
	default:
		q.busySince = time.Time{}
		if q.p.settings.State == v1alpha1.Removed {
			return earliest(confirmAt, backgroundAt, q.retries.next)
		}
		return earliest(confirmAt, backgroundAt, q.retries.next, q.ownDriftAt)
	}
	return now
}

// schedule puts on the agenda whatever has come due.
func (q *queue) schedule(now time.Time) {
	if q.busySince.IsZero() {
		q.busySince = now
	}
	for _, name := range q.retries.take(now, math.MaxInt) {
		q.reread(name, bulk)
	}
	if !now.Before(q.ownDriftAt) && q.p.settings.State != v1alpha1.Removed {
		q.ownDriftAt = now.Add(ownDriftPeriod)
		for _, own := range []string{v1alpha1.Masters, v1alpha1.MastersExternal} {
			if source := q.ledger.sources[own]; source != nil {
				for _, claim := range source.Claims {
					q.reread(claim.Name, urgent)
				}
			}
		}
	}
	if q.stopStale {
		q.applyStop(now)
	}
}

func (q *queue) open(ctx context.Context) {
	var zone provider.Zone
	var err error
	target := q.target
	if !q.unlocked(ctx, func(ctx context.Context) { zone, err = target.Open(ctx, q.calls) }) {
		return
	}
	if err == nil && zone == nil && len(target.Nameservers) == 0 {
		err = errors.New("there is no Service master-dns-agent to ask; apply the overlay manifests/coredns, or set the provider's nameservers")
	}
	if q.openedAt = q.p.now(); err != nil {
		q.fail(err)
	} else {
		q.use(zone)
	}
	for _, other := range q.p.queues {
		other.wake()
	}
}

func (q *queue) use(zone provider.Zone) {
	previous := q.info.ID
	if q.zone, q.info, q.opened = zone, (provider.Info{}), true; zone != nil {
		q.info = zone.Info()
	}
	if previous != "" && previous != q.info.ID {
		q.startOver()
	}
	if len(q.agenda.urgencies) == 0 {
		q.succeed()
	}
	if twin := q.twin(); twin != nil {
		twin.announceAll()
	}
	q.announceAll()
}

// twin returns another provider that has the same zone. Neither writes then: they would undo each other's records.
func (q *queue) twin() *queue {
	for _, other := range q.p.queues {
		if other != q && q.opened && other.opened && q.zone != nil && other.info.ID == q.info.ID {
			return other
		}
	}
	return nil
}

// mayHaveTwin reports whether a provider of the same kind and the other view has yet to say which zone it has.
func (q *queue) mayHaveTwin() bool {
	return slices.ContainsFunc(q.p.queues, func(other *queue) bool {
		return other.openedAt.IsZero() && other.ledger != q.ledger && other.target.Spec.Kind() == q.target.Spec.Kind()
	})
}

// problem returns why the provider cannot be used, or nil.
func (q *queue) problem() error {
	if twin := q.twin(); twin != nil {
		return fmt.Errorf("provider %s has the same zone, %s, so neither writes; take one out of spec.providers", twin.target.Spec.Name, q.info.ID)
	}
	return q.err
}

func (q *queue) fail(err error) {
	first := 100 * time.Millisecond
	switch provider.KindOf(err) {
	case provider.Throttled:
		first = time.Second
	case provider.Misconfigured:
		first, q.opened = time.Second, false
	default:
	}
	now := q.p.now()
	q.retryAt, q.failures = now.Add(q.p.backoff(first, 20*time.Second, q.failures)), q.failures+1
	news := q.err == nil || q.err.Error() != err.Error()
	if q.err, q.errSince = err, earliest(q.errSince, now); news {
		q.announceAll()
	}
}

func (q *queue) succeed() {
	if q.failures = 0; q.err != nil {
		q.err, q.errSince = nil, time.Time{}
		q.announceAll()
	}
}

// announce says that a name's state has changed.
func (q *queue) announce(name record.Name) {
	if winner := q.ledger.winner(name); winner != nil {
		q.p.observer.SourceChanged(winner.Name)
	}
	if u := q.unwanted[name]; u != nil {
		for _, source := range u.droppedBy {
			q.p.observer.SourceChanged(source)
		}
	}
}

func (q *queue) announceAll() {
	q.p.observer.ProviderChanged(q.target.Spec.Name)
	for name := range q.ledger.sources {
		q.p.observer.SourceChanged(name)
	}
	for names := range q.p.lookups {
		q.p.observer.Sighted(names)
	}
}

// request returns a plan's request that may be used with the lock released.
func (q *queue) request() plan.Request {
	request := q.p.views.request(q.p.settings, q.target.Spec.View)
	source := request.Source
	request.Source = func(name string) *cluster.Source {
		q.p.mu.Lock()
		defer q.p.mu.Unlock()
		return source(name)
	}
	return request
}
