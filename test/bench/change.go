//go:build linux

package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/master-dns/master-dns-operator/test/lab"
)

const (
	otherRecords = 9000
	// settle outlasts the extra sync that --events makes after a start. busy then lies within one default interval.
	settle, busy = 8 * time.Second, 50 * time.Second
)

// result is what one contestant did with one cluster in one zone.
type result struct {
	name                         string
	latency, repair, cpu, memory figure
	changing, resting            traffic
}

// change runs every contestant at once, in an empty zone and in a large one, because most of it is waiting.
func (b *bench) change() {
	b.peer("external-dns")
	tunings := []tuning{byDefault, withEvents, shortCaches, longCaches}
	small, large := make([]result, 1+len(tunings)), make([]result, 1+len(tunings))
	var runs []func()
	for others, results := range map[int][]result{0: small, otherRecords: large} {
		w, ours := b.newWorld(), b.newAccount(others)
		w.configure(route53)
		lab.Binary(b, "master-dns-operator")
		runs = append(runs, func() {
			results[0] = b.contend("master-dns-operator", w.startOperator(ours.Env()...).Process, ours, w.masterMover(), usualGap)
		})
		for i, t := range tunings {
			namespace, theirs := fmt.Sprint("peer", i), b.newAccount(others)
			move := w.giveExternalDNS(namespace, domain)
			runs = append(runs, func() {
				results[1+i] = b.contend(t.name, w.startExternalDNS(t, theirs.Env(), fromCRD(namespace, "--provider=aws")...).Process, theirs, move, t.gap)
			})
		}
	}
	together(runs...)
	b.reportChange(small, large)
}

// contend waits for the first publication, spoils a record and leaves the contestant alone, and then keeps changing an address.
func (b *bench) contend(name string, p *lab.Process, a *account, move func(string), gap time.Duration) result {
	const spoilt = "etcd-1." + domain
	isRight := func() bool { return slices.Equal(a.zone.Values(spoilt, "A"), masterAddresses[1:2]) }
	b.until(time.Now(), name+" to publish", func() bool {
		if !p.Running() {
			b.Fatalf("%s ended", name)
		}
		return isRight()
	})
	time.Sleep(settle)
	r, start, cpu := result{name: name}, time.Now(), b.cpu(p)
	a.put(spoilt, "203.0.113.66")
	r.repair = seconds(within(start, time.Minute, isRight))
	time.Sleep(time.Until(start.Add(time.Minute)))
	r.resting, r.cpu = a.during(span{start, time.Now()}), seconds(b.cpu(p)-cpu)

	spans := (&lane{change: move, arrival: a.accepted(member)}).run(busy, gap)
	r.latency, r.changing, r.memory = lengths(spans), a.during(spans...), b.peak(p)
	return r
}

func (b *bench) reportChange(small, large []result) {
	const inLarge = ", 9,000 other records"
	each := func(work string, results []result, pick func(result) figure, target float64) {
		for _, peer := range results[1:] {
			b.compare(work, pick(results[0]), peer.name, pick(peer), target)
		}
	}
	flat := func(work string, pick func(result) figure, target float64) {
		b.compare(work, pick(large[0]), "ours, empty zone", pick(small[0]), target)
	}
	latency, memory := func(r result) figure { return r.latency }, func(r result) figure { return r.memory }
	calls := func(r result) figure { return r.changing.calls }
	each("An address changes, until Route53 accepts it", small, latency, 0.1)
	each("The same"+inLarge, large, latency, 0.1)
	each("Drift is repaired"+inLarge, large, func(r result) figure { return r.repair }, 0)
	b.compare("Drift is repaired"+inLarge, large[0].repair, "the promise", seconds(60), 1)
	each("Calls for a change"+inLarge, large, calls, 0)
	flat("Calls for a change"+inLarge, calls, 1)
	b.compare("Writes among them", large[0].changing.writes, "the promise", count(1), 1)
	each("Record sets that they read", large, func(r result) figure { return r.changing.setsRead }, 0)
	each("Calls in the first minute at rest"+inLarge, large, func(r result) figure { return r.resting.calls }, 0)
	each("CPU in that minute", large, func(r result) figure { return r.cpu }, 0)
	each("Peak memory", small, memory, 0.6)
	each("Peak memory"+inLarge, large, memory, 0.6)
	flat("Peak memory"+inLarge, memory, level)

	var strips []strip
	for i := range small {
		strips = append(strips, strip{small[i].name, small[i].latency, i == 0}, strip{"\u2003with 9,000 other records", large[i].latency, i == 0})
	}
	b.plot("An address changes, until a model of Route53 accepts it: every sample, and the median", strips)
}
