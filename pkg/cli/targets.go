package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/open"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// target is one provider, and how far this run has got with it.
type target struct {
	spec v1alpha1.Provider
	// zone is nil for the agent, which has none, and for a provider that did not open.
	zone provider.Zone
	// err is why the provider cannot be used. Nothing more is tried with it.
	err error

	once   publish.Once
	result publish.Result
	// sweepErr is why the zone could not be searched for orphans.
	sweepErr error
	// unconfirmed is why a write that was accepted is not known to be served.
	unconfirmed error

	busy     atomic.Bool
	watchdog atomic.Pointer[time.Timer]
}

func (t *target) usable() bool { return t.zone != nil && t.err == nil }

// open returns the providers of a view, or of both if it is empty. Those of the other view are opened too,
// because one of them may turn out to have the same zone.
func (s *session) open(ctx context.Context, view v1alpha1.View) ([]*target, error) {
	if s.opened == nil {
		if err := s.openAll(ctx); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(s.opened), func(t *target) bool { return view != "" && t.spec.View != view }), nil
}

func (s *session) openAll(ctx context.Context) error {
	if err := s.checkProviderFlag(); err != nil {
		return err
	}
	if err := s.readAccess(ctx, s.secretNames()); apierrors.IsForbidden(err) {
		s.tellf("warning: you may not read the providers' Secrets, so this workstation's own credentials are tried")
	} else if err != nil {
		return err
	}
	s.opened = []*target{}
	for _, spec := range s.settings.Providers {
		if s.isChosen(spec.Name) {
			s.opened = append(s.opened, &target{spec: spec})
		}
	}
	s.each(ctx, s.opened, s.openZone)
	first := map[string]*target{}
	for _, t := range s.opened {
		if !t.usable() {
			continue
		}
		id := t.zone.Info().ID
		if other := first[id]; other != nil {
			t.err = fmt.Errorf("providers %s and %s have the same zone, %s, and a zone takes one provider; remove one from spec.providers", other.spec.Name, t.spec.Name, id)
			other.err = t.err
		}
		first[id] = t
	}
	return nil
}

func (s *session) isChosen(providerName string) bool {
	return len(s.providers) == 0 || slices.Contains(s.providers, providerName)
}

func (s *session) checkProviderFlag() error {
	var names []string
	for _, spec := range s.settings.Providers {
		names = append(names, spec.Name)
	}
	for _, name := range s.providers {
		if !slices.Contains(names, name) {
			return fmt.Errorf("--provider: the config has no provider %q; it has %s", name, cmp.Or(strings.Join(names, ", "), "none"))
		}
	}
	return nil
}

func (s *session) openZone(ctx context.Context, t *target) error {
	env := provider.Env{
		Name: t.spec.Name, Domain: s.settings.Enclosing(), Workstation: true,
		Secret: func(_ context.Context, name string) (provider.Secret, error) { return s.state.Secret(name) },
		Calls:  provider.NewCalls(func(provider.Call) { t.watchdog.Load().Reset(s.requestTimeout) }),
	}
	zone, err := open.Zone(ctx, t.spec, env, s.kube)
	if errors.Is(err, provider.ErrNoSecret) && s.kube == nil {
		return provider.Errorf(provider.Misconfigured, "the files lack its Secret %s; add that with another -f", open.SecretName(t.spec))
	}
	if err == nil {
		t.zone = zone
	}
	return err
}

// each does one step at every provider that has not failed, at all of them at once.
func (s *session) each(ctx context.Context, targets []*target, step func(context.Context, *target) error) {
	s.parallel(targets, func(t *target) {
		if t.err == nil && !isAgent(t.spec) {
			t.err = s.retry(ctx, t, step)
		}
	})
}

func (s *session) parallel(targets []*target, do func(*target)) {
	defer s.progress(func() string {
		var names []string
		for _, t := range targets {
			if t.busy.Load() {
				names = append(names, t.spec.Name)
			}
		}
		return "provider " + strings.Join(names, ", ")
	})()
	var running sync.WaitGroup
	for _, t := range targets {
		t.busy.Store(true)
		running.Go(func() {
			defer t.busy.Store(false)
			do(t)
		})
	}
	running.Wait()
}

// retry gets a step past a lost reply or some throttling. It gives up on a provider that stays silent, however long
// one that keeps answering may take over a large zone.
func (s *session) retry(ctx context.Context, t *target, step func(context.Context, *target) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(s.requestTimeout, func() {
		cancel(fmt.Errorf("no answer within %s; check that it is up and can be reached, or raise --request-timeout", s.requestTimeout))
	})
	defer watchdog.Stop()
	t.watchdog.Store(watchdog)
	tries := map[provider.Kind]int{provider.Unavailable: 3, provider.Throttled: 8}
	pause := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 8, Cap: s.requestTimeout / 3}
	for try := 1; ; try++ {
		err := step(ctx, t)
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err == nil || try >= tries[provider.KindOf(err)] {
			return err
		}
		time.Sleep(pause.Step())
	}
}

// plan fills in each provider's result. A pin that one of a view's providers holds counts at all of them.
func (s *session) plan(ctx context.Context, targets []*target) {
	s.each(ctx, targets, planOnce)
	pins := map[v1alpha1.View]map[record.Name]record.Pin{v1alpha1.Internal: {}, v1alpha1.External: {}}
	for _, t := range targets {
		t.result.AddPins(pins[t.spec.View])
	}
	s.each(ctx, targets, func(ctx context.Context, t *target) error {
		known := map[record.Name]record.Pin{}
		t.result.AddPins(known)
		for name, pin := range pins[t.spec.View] {
			if pin.Supersedes(known[name]) {
				t.once.Pins = pins[t.spec.View]
				// Another zone may have a pin on a name that this one has never had.
				t.once.Only = slices.AppendSeq(slices.Clip(t.once.Only), maps.Keys(t.once.Pins))
				return planOnce(ctx, t)
			}
		}
		return nil
	})
}

func planOnce(ctx context.Context, t *target) (err error) {
	if t.result, err = t.once.Plan(ctx, t.zone); err == nil && t.once.Only == nil {
		// The search for orphans lists the whole zone. Later passes keep to the names that this one found.
		t.once.Only, t.sweepErr = []record.Name{}, t.result.SweepErr
		for _, outcome := range t.result.Outcomes {
			t.once.Only = append(t.once.Only, outcome.Name)
		}
	}
	return err
}

// apply writes at each provider, tells the operator, and waits until the providers serve what was written.
func (s *session) apply(ctx context.Context, targets []*target) {
	s.each(ctx, targets, func(ctx context.Context, t *target) (err error) {
		if slices.ContainsFunc(t.result.Outcomes, hasChanges) {
			var result publish.Result
			// After an error the plan stands, so that a second try is made.
			if result, err = t.once.Apply(ctx, t.zone); err == nil {
				t.result = result
			}
		}
		return err
	})
	s.recheck(ctx)
	s.await(ctx, targets)
}

func hasChanges(outcome publish.Outcome) bool { return len(outcome.Changes) > 0 }

func (s *session) await(ctx context.Context, targets []*target) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	s.parallel(targets, func(t *target) {
		if t.usable() {
			t.unconfirmed = publish.Await(ctx, t.zone, s.state.Nameservers(t.spec), t.result.Outcomes)
		}
	})
}
