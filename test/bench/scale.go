//go:build linux

package main

import (
	"fmt"
	"time"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/fleet"
	"github.com/master-dns/master-dns-operator/test/lab"
)

// scale uses BIND, which has no rate limit to hide what the operator itself costs.
func (b *bench) scale() {
	small, large := b.live(b.clusters), b.live(10*b.clusters)
	for i, r := range large {
		b.compare(r.work, r.ours, fmt.Sprintf("ours, %d clusters", b.clusters), small[i].ours, r.target)
	}
}

// live publishes a fleet, changes one address, and then rolls and deletes as many clusters as the smaller fleet has.
func (b *bench) live(total int) (rows []row) {
	b = &bench{Session: b.subsession(), options: b.options}
	defer b.Close()
	w := b.newWorld()
	bind, provider := w.useBIND()
	f := fleet.New(b, w.Cluster)
	w.configure(provider, fleet.Spec)
	bare := w.startOperator()
	w.AwaitReady("masters")
	base := b.peak(bare.Process).median()
	bare.Stop()
	clusters := f.Add(total)
	some := clusters[:b.clusters]

	var operator *lab.Operator
	measure := func(work string, touched []*fleet.Cluster, do func()) {
		start, cpu := time.Now(), 0.0
		if operator != nil {
			cpu = b.cpu(operator.Process)
		}
		do()
		b.untilAnswersFit(bind, touched)
		each := float64(len(touched))
		rows = append(rows,
			row{work: work + ": time per cluster", ours: seconds(since(start) / each), target: level},
			row{work: work + ": the operator's CPU per cluster", ours: seconds((b.cpu(operator.Process) - cpu) / each), target: level})
		lab.Eventually(b, func() error { return b.fleetZone(bind).Check(clusters) })
	}
	awaitReady := func(clusters []*fleet.Cluster) {
		for _, c := range clusters {
			w.AwaitReady(c.EndpointName())
		}
	}
	measure(fmt.Sprintf("Publishing %d clusters, until all are Ready", total), clusters, func() {
		operator = w.startOperator()
		awaitReady(clusters)
	})
	peak := b.peak(operator.Process)
	rows = append(rows,
		row{work: "Peak memory per cluster, above that with none", ours: size((peak.median() - base) / float64(total)), target: level},
		row{work: "Peak memory", ours: peak})
	one := &lane{change: w.tenantMover(some[0]), arrival: b.polled(answers(bind.Address, "etcd-0."+some[0].Domain()))}
	rows = append(rows, row{work: "One change among them", ours: lengths(one.run(b.window/2, time.Second/2)), target: 2})
	measure(fmt.Sprintf("Replacing a Machine in %d of them", len(some)), some, func() { f.Roll(some) })
	awaitReady(some)
	clusters = clusters[len(some):]
	measure("Deleting those", some, func() { f.Delete(some) })
	return rows
}

// untilAnswersFit waits until each cluster's API name has its Machines' addresses.
func (b *bench) untilAnswersFit(bind *lab.BIND, clusters []*fleet.Cluster) {
	for _, c := range clusters {
		var addresses []string
		for _, m := range c.Machines {
			addresses = append(addresses, m.Address)
		}
		lab.AwaitAnswer(b, bind.Address, "api."+c.Domain(), record.A, addresses...)
	}
}

func (b *bench) fleetZone(bind *lab.BIND) fleet.Zone {
	zone := fleet.Zone{}
	for _, set := range b.transfer(bind) {
		zone.Add(string(set.Name), string(set.Type), set.Values...)
	}
	return zone
}

// subsession returns a session that may be closed sooner than this one.
func (b *bench) subsession() *lab.Session {
	session := &lab.Session{}
	b.Cleanup(session.Close)
	return session
}
