//go:build linux

package main

import (
	"fmt"
	"time"

	"github.com/master-dns/master-dns-operator/test/fleet"
	"github.com/master-dns/master-dns-operator/test/lab"
)

const (
	churnClusters = 50
	churnStep     = time.Second
)

// churn replaces a Machine each second. Every fifth second it also changes a master's address, and replaces a whole
// cluster with one of a new name. The first third is left out: the operator remembers a new cluster's lookup for ten minutes.
func (b *bench) churn() {
	w, a := b.newWorld(), b.newAccount(0)
	f := fleet.New(b, w.Cluster)
	w.configure(route53, fleet.Spec)
	clusters, move := f.Add(churnClusters), w.masterMover()
	operator, agentMetrics := w.startOperator(a.Env()...), lab.FreeAddress(b)
	w.StartAgent("--metrics-bind-address", agentMetrics, "--metrics-secure=false")
	b.untilPublished(operator, fleet.Names*(len(clusters)+1))

	type gauge struct {
		work, address, series string
		thirds                [3]figure
	}
	var gauges []*gauge
	for _, program := range [][2]string{{"The operator's", operator.Metrics}, {"The agent's", agentMetrics}} {
		gauges = append(gauges,
			&gauge{program[0] + " resident memory", program[1], "process_resident_memory_bytes", [3]figure{size(), size(), size()}},
			&gauge{program[0] + " heap", program[1], "go_memstats_heap_alloc_bytes", [3]figure{size(), size(), size()}},
			&gauge{program[0] + " goroutines", program[1], "go_goroutines", [3]figure{count(), count(), count()}})
	}
	ticks, start, steps := time.Tick(churnStep), time.Now(), 0
	for ; time.Since(start) < b.churnFor; steps++ {
		third := 3 * time.Since(start) / b.churnFor
		<-ticks
		if f.Roll(clusters[steps%len(clusters):][:1]); steps%5 > 0 {
			continue
		}
		move(fmt.Sprint("198.18.0.", 1+steps/5%250))
		f.Delete(clusters[:1])
		clusters = append(clusters[1:], f.Add(1)...)
		for _, g := range gauges {
			samples := &g.thirds[min(third, 2)].samples
			*samples = append(*samples, metric(g.address, g.series))
		}
	}
	for _, g := range gauges {
		b.compare(g.work+", last third", g.thirds[2], "the middle third", g.thirds[1], level)
	}
	lab.Eventually(b, func() error { return a.fleetZone().Check(clusters) })
	fmt.Printf("%d Machines and %d clusters were replaced in %s, and then every record was right.\n\n", steps, (steps+4)/5, b.churnFor)
}
