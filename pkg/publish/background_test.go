package publish

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	// slowRead is what a listing, or a read of many names, takes on the test's own clock. All else takes no time.
	slowRead = time.Second
	changing = record.Name("h0.example.test")
	drifting = record.Name("h1.example.test")
)

// slowZone is a zone in memory.
type slowZone struct {
	mu   sync.Mutex
	sets []record.Set
	// reading is the operation that is taking its time, if any.
	reading string
}

func (*slowZone) Info() provider.Info {
	return provider.Info{ID: "slow", Apex: "example.test", Atomic: true}
}

func (z *slowZone) locked(do func()) {
	z.mu.Lock()
	defer z.mu.Unlock()
	do()
}

func (z *slowZone) linger(ctx context.Context, operation string) error {
	z.locked(func() { z.reading = operation })
	defer z.locked(func() { z.reading = "" })
	select {
	case <-time.After(slowRead):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (z *slowZone) isReading(operation string) (is bool) {
	z.locked(func() { is = z.reading == operation })
	return is
}

func (z *slowZone) at(names ...record.Name) (sets []record.Set) {
	z.locked(func() {
		sets = slices.DeleteFunc(slices.Clone(z.sets), func(s record.Set) bool { return !slices.Contains(names, s.Name) })
	})
	return sets
}

func (z *slowZone) Read(ctx context.Context, names []record.Name) (_ []record.Set, err error) {
	if len(names) > 10 {
		err = z.linger(ctx, "read")
	}
	return z.at(names...), err
}

func (z *slowZone) List(ctx context.Context, _ string) ([]record.Set, string, error) {
	return nil, "", z.linger(ctx, "list")
}

func (z *slowZone) Apply(_ context.Context, changes []record.Change) (provider.Receipt, error) {
	z.locked(func() {
		for _, change := range changes {
			z.sets = slices.DeleteFunc(z.sets, func(s record.Set) bool { return change.Before != nil && record.Compare(s, *change.Before) == 0 })
			if change.After != nil {
				z.sets = append(z.sets, *change.After)
			}
		}
	})
	return "", nil
}

// slowRig is a running Publisher with one DNSEndpoint of five names.
type slowRig struct {
	*Publisher
	zone       *slowZone
	generation int64
}

type deaf struct{}

func (deaf) SourceChanged(string)                  {}
func (deaf) ProviderChanged(string)                {}
func (deaf) Sighted(cluster.Names)                 {}
func (deaf) Noticed(string, v1alpha1.HistoryEntry) {}
func (deaf) Wrote(string, Outcome, time.Duration)  {}
func (deaf) Called(string, provider.Call)          {}

func startSlowRig(t *testing.T) *slowRig {
	r := &slowRig{Publisher: New(deaf{}, time.Now, 1), zone: &slowZone{}}
	r.Configure(cluster.Settings{State: v1alpha1.Managed, OwnerID: "us", TTL: 60}, []Target{{
		Spec: v1alpha1.Provider{Name: "slow", View: v1alpha1.Internal},
		Open: func(context.Context, *provider.Calls) (provider.Zone, error) { return r.zone, nil },
	}}, nil)
	go r.Run(t.Context())
	r.change()
	time.Sleep(slowRead)
	synctest.Wait()
	return r
}

// change gives one name a new address, and reports whether the zone had it before any time passed.
func (r *slowRig) change() bool {
	r.generation++
	object := &v1alpha1.DNSEndpoint{}
	object.Name, object.UID, object.Generation = "mine", "1", r.generation
	for i := range 5 {
		object.Spec.Endpoints = append(object.Spec.Endpoints,
			v1alpha1.Endpoint{DNSName: fmt.Sprintf("h%d.example.test", i), RecordType: "A", Targets: []string{"192.0.2.1"}})
	}
	address := fmt.Sprintf("10.0.%d.%d", r.generation/256, r.generation%256)
	object.Spec.Endpoints[0].Targets[0] = address
	r.Set(cluster.ParseSource(object, 60))
	synctest.Wait()
	return record.Describe(r.zone.at(changing)) == address
}

func TestAChangeDoesNotWaitForABackgroundRead(t *testing.T) {
	for _, operation := range []string{"list", "read"} {
		t.Run(operation, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := startSlowRig(t)
				for start := time.Now(); !r.zone.isReading(operation); time.Sleep(slowRead / 10) {
					if time.Since(start) > time.Minute {
						t.Fatal("there was no background work")
					}
				}
				if !r.change() {
					t.Error("the change waited")
				}
				if report := r.Providers()[0]; report.Err != nil || report.SweepErr != nil {
					t.Errorf("giving way counts as a fault: %+v", report)
				}
			})
		})
	}
}

func TestBackgroundWorkGetsDoneAmongChanges(t *testing.T) {
	for _, gap := range []time.Duration{lull / 2, 2 * lull} {
		t.Run(gap.String(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := startSlowRig(t)
				r.zone.locked(func() {
					r.zone.sets = slices.DeleteFunc(r.zone.sets, func(s record.Set) bool { return s.Name == drifting })
				})
				for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(gap) {
					r.change()
				}
				if len(r.zone.at(drifting)) == 0 || !r.Providers()[0].Swept {
					t.Errorf("after a minute, %s has %v, and swept is %v", drifting, r.zone.at(drifting), r.Providers()[0].Swept)
				}
			})
		})
	}
}
