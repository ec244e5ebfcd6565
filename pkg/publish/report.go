package publish

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// DeletionWaits begins the message of a name whose deletion needs a person's consent.
const DeletionWaits = "its deletion waits"

// Report is how one DNSEndpoint's names stand.
type Report struct {
	// Source is the version that the report is about. It is nil for a DNSEndpoint that the Publisher was not given.
	Source *cluster.Source
	// Providers are the names of its view's providers, and Problems why any of them cannot be used.
	Providers, Problems []string
	// Names has the claims in order, and then the names that are still to be deleted.
	Names []NameReport
}

// NameReport is how one name stands.
type NameReport struct {
	Name record.Name
	// Claim is nil for a name that is to be deleted.
	Claim *cluster.Claim
	// Sets are what the name should hold: the claim's, unless a pin or a newer Machine outranks it.
	Sets []record.Set
	// PinnedAt is zero unless a pin stands.
	PinnedAt          time.Time
	Outdated, Rewound bool
	// Unread says that some provider has nothing to say of the name yet.
	Unread bool
	// At leaves out the providers that have finished deleting the name.
	At []v1alpha1.RecordAtProvider
}

// Source returns a DNSEndpoint as it was last Set, or nil.
func (p *Publisher) Source(name string) *cluster.Source {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.views.source(name)
}

// Report returns how a DNSEndpoint's names stand.
func (p *Publisher) Report(sourceName string) Report {
	p.mu.Lock()
	defer p.mu.Unlock()
	source := p.views.source(sourceName)
	if source == nil {
		return Report{}
	}
	report, ledger, queues := Report{Source: source}, p.views[source.View], p.queuesOf(source.View)
	problems := make([]error, len(queues))
	dropped := map[record.Name]bool{}
	for i, q := range queues {
		report.Providers = append(report.Providers, q.target.Spec.Name)
		if problems[i] = q.problem(); problems[i] != nil {
			report.Problems = append(report.Problems, fmt.Sprintf("provider %s: %v", q.target.Spec.Name, problems[i]))
		}
		for name := range q.dropped[sourceName] {
			// An orphan must not be listed: after a restart, the list is proof that the name was dropped.
			dropped[name] = dropped[name] || q.unwanted[name].deletion.Source != ""
		}
	}
	maps.DeleteFunc(dropped, func(_ record.Name, seen bool) bool { return !seen })
	add := func(name record.Name, claim *cluster.Claim) {
		winner, pin := ledger.winner(name), ledger.pins[name]
		r := NameReport{Name: name, Claim: claim}
		if claim != nil {
			r.Sets = claim.Sets
		}
		if pin.Stands() && (claim == nil || winner == source && !pin.Lapses(claim.Sets, claim.Holder)) {
			r.Sets, r.PinnedAt = pin.Over(name, r.Sets, p.settings.TTL), pin.At
		}
		for i, q := range queues {
			if claim != nil && winner != source {
				r.At = append(r.At, v1alpha1.RecordAtProvider{Name: q.target.Spec.Name, State: v1alpha1.Conflict,
					Message: "DNSEndpoint " + winner.Name + " claims this name too, and wins; take it out of one of them"})
			} else {
				q.describe(&r, problems[i])
			}
		}
		report.Names = append(report.Names, r)
	}
	for i, claim := range source.Claims {
		add(claim.Name, &source.Claims[i])
	}
	for _, name := range slices.Sorted(maps.Keys(dropped)) {
		add(name, nil)
	}
	return report
}

func (q *queue) describe(r *NameReport, problem error) {
	e := q.entries[r.Name]
	if e == nil || e.released && e.state == v1alpha1.Published {
		return
	}
	at := v1alpha1.RecordAtProvider{Name: q.target.Spec.Name, State: e.state, Message: e.message}
	if gone := q.unwanted[r.Name]; gone != nil && gone.reason != "" {
		at.Message = DeletionWaits + ", because " + gone.reason.Explain() + "; to go ahead, run `oc masterdns confirm`"
	} else if e.state == v1alpha1.Pending && problem != nil {
		if at.Message = problem.Error(); provider.KindOf(problem) != provider.Throttled {
			at.State = v1alpha1.Failed
		}
	}
	if e.outdated && (e.state == v1alpha1.Conflict || e.state == v1alpha1.Published) {
		r.Outdated, r.Sets = true, e.kept
	}
	r.Unread = r.Unread || at.State == v1alpha1.Pending && at.Message == ""
	r.Rewound, r.At = r.Rewound || e.rewound, append(r.At, at)
}

// ProviderReport is how one provider stands.
type ProviderReport struct {
	Spec v1alpha1.Provider
	// Zone is empty until the provider has been opened.
	Zone string
	// Err is why it cannot be used, and ErrSince since when.
	Err         error
	ErrSince    time.Time
	DriftPeriod time.Duration
	// Swept says that the zone has been searched for orphans, or cannot be. SweepErr is why not.
	Swept           bool
	SweepErr        error
	Waiting         plan.Waiting
	RecentDeletions []v1alpha1.DeletionCount
}

// Providers returns how each provider stands, in the config's order.
func (p *Publisher) Providers() []ProviderReport {
	p.mu.Lock()
	defer p.mu.Unlock()
	reports := make([]ProviderReport, len(p.queues))
	for i, q := range p.queues {
		_, lists := q.zone.(provider.Lister)
		reports[i] = ProviderReport{
			Spec: q.target.Spec, Zone: q.info.ID, Err: q.problem(), ErrSince: q.errSince, DriftPeriod: q.driftPeriod(),
			Swept: q.opened && (!lists || !q.sweepAt.IsZero()), SweepErr: q.sweepErr,
			Waiting: q.waiting, RecentDeletions: slices.Clone(q.recent),
		}
	}
	return reports
}

// NameState is one name at one provider, for counting.
type NameState struct {
	Provider string
	Name     record.Name
	// Source is empty for a name that nothing wants.
	Source string
	State  v1alpha1.RecordState
	// Since is when the name stopped being Published.
	Since time.Time
	// Released says that nothing of ours is left at the name.
	Released bool
}

// EachName visits every name at every provider. visit must not call the Publisher.
func (p *Publisher) EachName(visit func(NameState)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, q := range p.queues {
		for name, e := range q.entries {
			state := NameState{Provider: q.target.Spec.Name, Name: name, State: e.state, Since: e.since, Released: e.released && e.receipt == ""}
			if winner := q.ledger.winner(name); winner != nil && winner.Paused {
				continue
			} else if winner != nil {
				state.Source = winner.Name
			}
			visit(state)
		}
	}
}

// StandingPin is a pin that is in force.
type StandingPin struct {
	record.Pin
	Name record.Name
	View v1alpha1.View
}

// Pins returns the pins that are in force, by view and name.
func (p *Publisher) Pins() []StandingPin {
	p.mu.Lock()
	defer p.mu.Unlock()
	var pins []StandingPin
	for view, ledger := range p.views {
		for name, pin := range ledger.pins {
			if pin.Stands() {
				pins = append(pins, StandingPin{Pin: pin, Name: name, View: view})
			}
		}
	}
	slices.SortFunc(pins, func(a, b StandingPin) int { return cmp.Or(cmp.Compare(b.View, a.View), cmp.Compare(a.Name, b.Name)) })
	return pins
}
