// Package publish reads, plans, applies and confirms, for many DNSEndpoints and providers at once.
// It has no Kubernetes client. Publisher keeps zones right for as long as it runs; Once is a single pass.
package publish

import (
	"context"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Target is one provider, and the way to reach it.
type Target struct {
	Spec v1alpha1.Provider
	// Nameservers, as HOST:PORT, must answer right before a name counts as published.
	Nameservers []string
	// Secret and Egress are what Open will use. When one changes, the zone is opened afresh.
	Secret provider.Secret
	Egress provider.Egress
	// Open returns no zone for a provider that is only asked.
	Open func(ctx context.Context, calls *provider.Calls) (provider.Zone, error)
	// RecentDeletions carries the deletion stop's count over a restart.
	RecentDeletions []v1alpha1.DeletionCount
}

// Observer hears what the Publisher does. Its methods must return at once, and must not call the Publisher.
type Observer interface {
	// SourceChanged says that Report may now differ for a DNSEndpoint, and ProviderChanged that Providers may.
	SourceChanged(name string)
	ProviderChanged(name string)
	// Sighted says that Sightings may now have an answer for a cluster.
	Sighted(names cluster.Names)
	// Noticed gives a change to a DNSEndpoint's name that its spec does not show: a pin, an adoption, a repair.
	Noticed(source string, change v1alpha1.HistoryEntry)
	// Wrote gives an accepted write, and how long the name had waited for it.
	Wrote(providerName string, outcome Outcome, waited time.Duration)
	Called(providerName string, call provider.Call)
}

// Publisher gives each provider a queue of its own. One lock guards all of its state, and no call to a provider holds it.
type Publisher struct {
	observer Observer
	now      func() time.Time

	mu     sync.Mutex
	jitter *rand.Rand
	// active is false until Configure, and after Suspend.
	active   bool
	settings cluster.Settings
	consent  plan.Consent
	views    ledgers
	queues   []*queue
	lookups  map[cluster.Names]*lookup

	reconfigured chan struct{}
}

// New returns a Publisher with no providers. seed makes its retries repeatable.
func New(observer Observer, now func() time.Time, seed uint64) *Publisher {
	return &Publisher{
		observer: observer, now: now, jitter: rand.New(rand.NewPCG(seed, 0)),
		views: newLedgers(), lookups: map[cluster.Names]*lookup{}, reconfigured: make(chan struct{}, 1),
	}
}

// Configure sets the settings and the providers. consent says which waiting deletions may go ahead.
// A provider that is left out is forgotten, and its records stay.
func (p *Publisher) Configure(settings cluster.Settings, targets []Target, consent plan.Consent) {
	p.mu.Lock()
	defer p.mu.Unlock()
	was := p.settings
	rulesChanged := !p.active || was.OwnerID != settings.OwnerID || was.State != settings.State ||
		was.AutomaticUpdates != settings.AutomaticUpdates || !slices.Equal(was.MachineNetworks, settings.MachineNetworks)
	p.active, p.settings, p.consent = settings.State != v1alpha1.Unmanaged, settings, consent
	old := p.queues
	p.queues = nil
	for _, target := range targets {
		i := slices.IndexFunc(old, func(q *queue) bool {
			return q.target.Spec.Name == target.Spec.Name && q.target.Spec.View == target.Spec.View
		})
		if i < 0 {
			p.queues = append(p.queues, newQueue(p, target))
			continue
		}
		q := old[i]
		old, p.queues = slices.Delete(old, i, i+1), append(p.queues, q)
		moved := !reflect.DeepEqual(q.target.Spec, target.Spec) || !slices.Equal(q.target.Nameservers, target.Nameservers)
		if moved || was.Names != settings.Names || q.target.Egress != target.Egress || !reflect.DeepEqual(q.target.Secret, target.Secret) {
			q.reopen()
		}
		if q.target = target; moved || rulesChanged {
			q.startOver()
		}
	}
	for _, q := range old {
		q.retire()
	}
	for _, q := range p.queues {
		q.stopStale = true
		q.wake()
	}
	signal(p.reconfigured)
}

// Suspend stops all reads and writes until the next Configure.
func (p *Publisher) Suspend() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.active = false
	for _, q := range p.queues {
		q.interrupt()
	}
}

// Set says what some DNSEndpoints want now. A name that a later generation of the same object lacks is deleted.
func (p *Publisher) Set(sources ...*cluster.Source) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, source := range sources {
		for view, ledger := range p.views {
			previous, next := ledger.sources[source.Name], source
			if view != source.View {
				next = nil
			}
			// After an etcd restore the generation has gone back, and what is missing was never dropped.
			p.replace(view, source.Name, next, previous != nil && previous.Revision.Before(source.Revision))
		}
	}
}

// Remove says that a DNSEndpoint has gone. Its records go only if deleted is set.
func (p *Publisher) Remove(name string, deleted bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for view := range p.views {
		p.replace(view, name, nil, deleted)
	}
	// The object had the slots. If it is made again they must come from the zone as it is now.
	if ref, isFleet := cluster.FleetRef(name); isFleet {
		tenant, _ := p.settings.ForFleetCluster(ref) // A cluster with no names has no lookup.
		delete(p.lookups, tenant.Names)
	}
}

func (p *Publisher) replace(view v1alpha1.View, name string, next *cluster.Source, dropsSeen bool) {
	ledger := p.views[view]
	previous := ledger.sources[name]
	if previous == nil && next == nil {
		return
	}
	changed := ledger.replace(name, next)
	var dropped []record.Name
	for _, changedName := range changed {
		if dropsSeen && (next == nil || !hasClaim(next, changedName)) {
			dropped = append(dropped, changedName)
		}
		for _, rival := range ledger.claimants[changedName] {
			p.observer.SourceChanged(rival.Name)
		}
	}
	if next != nil && previous == nil {
		for pinned, pin := range next.Pins {
			if ledger.winner(pinned) == next && pin.Supersedes(ledger.pins[pinned]) {
				ledger.pins[pinned] = pin
			}
		}
	}
	if next != nil {
		dropped = append(dropped, slices.DeleteFunc(slices.Clone(next.Dropped), func(n record.Name) bool {
			return previous != nil && slices.Contains(previous.Dropped, n)
		})...)
	}
	for _, q := range p.queuesOf(view) {
		for _, changedName := range slices.Concat(changed, dropped) {
			q.change(changedName)
		}
		for _, droppedName := range dropped {
			q.drop(droppedName, name)
		}
	}
	p.observer.SourceChanged(name)
}

func (p *Publisher) queuesOf(view v1alpha1.View) []*queue {
	return slices.DeleteFunc(slices.Clone(p.queues), func(q *queue) bool { return q.target.Spec.View != view })
}

// Recheck rereads every name at once, and searches each zone for orphans and pins.
func (p *Publisher) Recheck() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, q := range p.queues {
		q.recheck()
	}
}

// Run works the queues until the context ends.
func (p *Publisher) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for {
		p.mu.Lock()
		for _, q := range p.queues {
			if q.stop == nil {
				queueCtx, stop := context.WithCancel(ctx)
				q.stop = stop
				running.Go(func() { p.loop(queueCtx, q.work, q.step) })
				running.Go(func() { p.loop(queueCtx, q.questions, q.ask) })
			}
		}
		p.mu.Unlock()
		select {
		case <-p.reconfigured:
		case <-ctx.Done():
			return
		}
	}
}

// loop calls turn again when it is due, or is woken.
func (p *Publisher) loop(ctx context.Context, woken <-chan struct{}, turn func(context.Context) time.Time) {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for ctx.Err() == nil {
		wait := time.Hour
		if next := turn(ctx); !next.IsZero() {
			wait = next.Sub(p.now())
		}
		if wait <= 0 {
			continue
		}
		timer.Reset(wait)
		select {
		case <-woken:
		case <-timer.C:
		case <-ctx.Done():
		}
	}
}

// Step does one turn of a provider's queue, in place of Run, for a caller that owns the clock.
// It returns when the next turn is due, or zero if only a change will bring one.
func (p *Publisher) Step(ctx context.Context, providerName string) time.Time {
	p.mu.Lock()
	q := p.queues[slices.IndexFunc(p.queues, func(q *queue) bool { return q.target.Spec.Name == providerName })]
	p.mu.Unlock()
	return q.step(ctx)
}

// backoff returns a wait that doubles with each failure, up to a limit, and is spread so that clients do not retry in step.
func (p *Publisher) backoff(first, limit time.Duration, failures int) time.Duration {
	wait := min(first<<min(failures, 20), limit)
	return wait/2 + time.Duration(p.jitter.Int64N(int64(wait/2)))
}

func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
