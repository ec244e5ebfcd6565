package route53

import (
	"testing"
	"time"

	"golang.org/x/time/rate"
)

func TestDelayIsTheTimeToRefill(t *testing.T) {
	// With no refill of its own, the bucket holds still for the test.
	z := &zone{budget: budget{changes: rate.NewLimiter(0, changesPerSecond)}}
	for changes, want := range map[int]time.Duration{1: 0, changesPerSecond: 0, 3 * changesPerSecond: 2 * time.Second} {
		if got := z.Delay(changes); got != want {
			t.Errorf("%d changes wait %s, want %s", changes, got, want)
		}
	}
}
