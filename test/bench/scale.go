//go:build linux

package main

import (
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/fleet"
	"github.com/master-dns/master-dns-operator/test/lab"
)

// turns is how often one fleet is rolled, cut and filled up again.
const turns = 2

// scale uses BIND, which has no rate limit to hide what the operator itself costs. The two sizes take turns, and go
// first in turn, so that a slow spell of the machine falls on both.
func (b *bench) scale() {
	var small, large findings
	for i := range 2 * b.rounds {
		if i%4 == 0 || i%4 == 3 {
			b.live(b.clusters, &small)
		} else {
			b.live(10*b.clusters, &large)
		}
	}
	for i, r := range large {
		b.compare(r.work, r.ours, fmt.Sprintf("ours, %d clusters", b.clusters), small[i].ours, r.target)
	}
}

// findings gathers the samples of each work, in the order in which the works were first done.
type findings []row

func (f *findings) add(work string, samples figure, target float64) {
	if i := slices.IndexFunc(*f, func(r row) bool { return r.work == work }); i >= 0 {
		(*f)[i].ours.samples = append((*f)[i].ours.samples, samples.samples...)
	} else {
		*f = append(*f, row{work: work, ours: samples, target: target})
	}
}

// live publishes a fleet and changes one address. Then it rolls, deletes and adds as many clusters as the smaller fleet has.
func (b *bench) live(total int, found *findings) {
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
	start, servers := time.Now(), b.cpu(w.APIServer())
	clusters := f.Add(total)
	const control = "Creating the Clusters and Machines, with no operator"
	found.add(control+": time per cluster", seconds(since(start)/float64(total)), 0)
	found.add(control+": the API server's CPU per cluster", seconds((b.cpu(w.APIServer())-servers)/float64(total)), 0)

	var operator *lab.Operator
	// measure times do, which returns the clusters that it touched, until their records and their DNSEndpoints have followed.
	measure := func(work string, do func() []*fleet.Cluster) {
		writes := w.operatorWrites()
		start, ours, servers := time.Now(), 0.0, b.cpu(w.APIServer())
		if operator != nil {
			ours = b.cpu(operator.Process)
		}
		touched := do()
		b.untilAnswersFit(bind, touched)
		w.untilReadyOrGone(touched)
		took, each := since(start), float64(len(touched))
		found.add(work+": time per cluster", seconds(took/each), level)
		found.add(work+": the operator's CPU per cluster", seconds((b.cpu(operator.Process)-ours)/each), level)
		found.add(work+": the API server's CPU per cluster", seconds((b.cpu(w.APIServer())-servers)/each), 0)
		found.add(work+": the operator's writes to it per cluster", count((w.operatorWrites()-writes)/each), level)
		b.Logf("%s, among %d: %s", work, total, formatSeconds(took))
		lab.Eventually(b, func() error { return b.fleetZone(bind).Check(clusters) })
	}
	measure(fmt.Sprintf("Publishing %d clusters", total), func() []*fleet.Cluster {
		operator = w.startOperator()
		return clusters
	})
	one := &lane{change: w.tenantMover(clusters[0]), arrival: b.polled(answers(bind.Address, "etcd-0."+clusters[0].Domain()))}
	found.add("One change among them", lengths(one.run(b.window/4, time.Second/2)), 2)
	for range turns {
		oldest := clusters[:b.clusters]
		measure(fmt.Sprintf("Replacing a Machine in %d of them", b.clusters), func() []*fleet.Cluster {
			f.Roll(oldest)
			return oldest
		})
		measure("Deleting those", func() []*fleet.Cluster {
			f.Delete(oldest)
			clusters = clusters[b.clusters:]
			return oldest
		})
		measure("Adding as many", func() []*fleet.Cluster {
			added := f.Add(b.clusters)
			clusters = append(clusters, added...)
			return added
		})
	}
	peak := b.peak(operator.Process)
	found.add("Peak memory per cluster, above that with none", size((peak.median()-base)/float64(total)), level)
	found.add("Peak memory", peak, 0)
}

// untilReadyOrGone waits until each cluster's DNSEndpoint is Ready, or has gone with the cluster's Machines.
func (w *world) untilReadyOrGone(clusters []*fleet.Cluster) {
	for _, c := range clusters {
		if len(c.Machines) > 0 {
			w.AwaitReady(c.EndpointName())
			continue
		}
		w.b.until(time.Now(), c.EndpointName()+" to go", func() bool {
			_, err := w.Endpoint(c.EndpointName())
			return apierrors.IsNotFound(err)
		})
	}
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
