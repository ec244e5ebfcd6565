// Package sim_test runs the real member rules, plan and publisher through random histories, against zones in memory
// and on a clock of its own.
package sim_test

import (
	"flag"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/master-dns/master-dns-operator/pkg/provider"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first history's seed")
	histories = flag.Uint64("histories", 10_000, "how many histories to run")
	onlyRule  = flag.String("only", "", "fail only where this rule is the first to break")
)

func TestMain(m *testing.M) {
	// The histories keep little and allocate much.
	debug.SetGCPercent(800)
	m.Run()
}

func TestHistories(t *testing.T) {
	var writes atomic.Int64
	group, stopped := errgroup.WithContext(t.Context())
	group.SetLimit(runtime.GOMAXPROCS(0))
	for seed := *firstSeed; seed < *firstSeed+*histories && stopped.Err() == nil; seed++ {
		group.Go(func() error {
			h := newHistory(seed, false)
			h.run()
			if writes.Add(int64(h.writes())); h.broken != nil && strings.HasPrefix(h.broken.Error(), *onlyRule) {
				t.Errorf("%s\nseed %d: %v\nrun it again with: go test ./test/sim -run Histories -seed %[2]d -histories 1", trace(seed), seed, h.broken)
				return h.broken
			}
			return nil
		})
	}
	if group.Wait() == nil {
		t.Logf("%d histories, %d writes judged", *histories, writes.Load())
	}
}

func trace(seed uint64) string {
	h := newHistory(seed, true)
	h.run()
	return h.trace.String()
}

func TestASeedAlwaysGivesTheSameHistory(t *testing.T) {
	for seed := range uint64(100) {
		if first, second := trace(seed), trace(seed); first != second {
			t.Fatalf("seed %d gave\n%s\nand then\n%s", seed, first, second)
		}
	}
}

func TestTwoMinutesOfThrottling(t *testing.T) {
	var retries [][]time.Duration
	for seed := range uint64(2) {
		h := newHistory(seed, false)
		h.operators = h.operators[:1]
		h.heal()
		h.wait(time.Minute)
		o, z, start := h.operators[0], h.zones[0], h.now
		z.calls, z.faultEnds, z.faultKind = nil, start.Add(2*time.Minute), provider.Throttled
		o.plane.destroy(o.plane.machines[0])
		for o.plane.progress() {
			o.machinesChanged()
		}
		h.wait(2 * time.Minute)
		var gaps []time.Duration
		for i := 1; i < len(z.calls); i++ {
			gaps = append(gaps, z.calls[i].Sub(z.calls[i-1]))
		}
		if len(gaps) < 6 || len(gaps) > 16 || gaps[0] > time.Second || gaps[len(gaps)-1] < 10*time.Second {
			t.Errorf("the retries did not back off: %v", gaps)
		}
		if err := o.publisher.Providers()[0].Err; provider.KindOf(err) != provider.Throttled {
			t.Errorf("the provider's state is %v", err)
		}
		h.wait(25 * time.Second)
		if h.judgeWanted(o); h.broken != nil {
			t.Error(h.broken)
		}
		retries = append(retries, gaps[:6])
	}
	if slices.Equal(retries[0], retries[1]) {
		t.Errorf("two operators retry in step: %v", retries[0])
	}
}
