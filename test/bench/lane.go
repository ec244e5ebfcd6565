//go:build linux

package main

import (
	"math"
	"math/rand/v2"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

// usualGap keeps a stream of changes inside the operator's share of Route53's rate, so each finds it at rest.
const usualGap = 2500 * time.Millisecond

// fresh are the addresses that lanes change to. They only rise.
var fresh = netip.MustParsePrefix("198.18.0.0/16")

// lane is one address that keeps changing, and the place where the change should arrive.
type lane struct {
	change func(address string)
	// arrival waits until isNew holds for the address there, and returns when that began.
	arrival func(isNew func(address string) bool) time.Time
	last    netip.Addr
}

// span is the time from just before a change was sent until it arrived.
type span struct{ from, to time.Time }

// run makes changes at random moments, about gap apart, whether or not the last has arrived. So no change is in step
// with a peer's timer. One that is overtaken arrives with its successor.
func (l *lane) run(window, gap time.Duration) []span {
	spans := make([]span, max(window/gap, 1))
	var waiting sync.WaitGroup
	for i := range spans {
		time.Sleep(gap*3/4 + rand.N(gap/2))
		if !l.last.IsValid() {
			l.last = fresh.Addr()
		}
		address := l.last.Next()
		l.last, spans[i].from = address, time.Now()
		l.change(address.String())
		waiting.Go(func() {
			spans[i].to = l.arrival(func(text string) bool {
				found, _ := netip.ParseAddr(text)
				return fresh.Contains(found) && !found.Less(address)
			})
		})
	}
	waiting.Wait()
	return spans
}

func lengths(spans []span) figure {
	f := seconds()
	for _, s := range spans {
		f.samples = append(f.samples, s.to.Sub(s.from).Seconds())
	}
	return f
}

// within returns the seconds from start until done held, or infinity after limit. It looks every millisecond,
// or every hundredth of the time so far if that is longer.
func within(start time.Time, limit time.Duration, done func() bool) float64 {
	for !done() {
		if time.Since(start) > limit {
			return math.Inf(1)
		}
		time.Sleep(max(time.Millisecond, time.Since(start)/100))
	}
	return since(start)
}

// until is within, for what must happen.
func (b *bench) until(start time.Time, what string, done func() bool) float64 {
	took := within(start, lab.Patience, done)
	if math.IsInf(took, 1) {
		b.Fatalf("gave up waiting for %s", what)
	}
	return took
}

// polled returns a lane's arrival for a place that has to be asked.
func (b *bench) polled(addresses func() []string) func(func(string) bool) time.Time {
	return func(isNew func(string) bool) time.Time {
		b.until(time.Now(), "a change to arrive", func() bool { return slices.ContainsFunc(addresses(), isNew) })
		return time.Now()
	}
}

// answers returns a function that asks a server for a name's addresses. No answer is no address.
func answers(server, name string) func() []string {
	return func() []string {
		addresses, _ := lab.Lookup(server, name, record.A)
		return addresses
	}
}

func (b *bench) untilAnswered(start time.Time, server, name string) float64 {
	return b.until(start, name+" at "+server, func() bool { return len(answers(server, name)()) > 0 })
}

// together runs some functions at once.
func together(functions ...func()) {
	var running sync.WaitGroup
	for _, f := range functions {
		running.Go(f)
	}
	running.Wait()
}
