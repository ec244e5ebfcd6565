//go:build linux

package main

import (
	"fmt"
	"time"

	"github.com/master-dns/master-dns-operator/test/fleet"
	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

// peerPatience is how long a peer gets for a first publication.
const peerPatience = 90 * time.Second

// paced has batches that just fit Route53's rate of changes, for 500 clusters.
var paced = tuning{longCaches.name + ", paced batches", longCaches.flags + " --aws-batch-change-size=250 --aws-batch-change-interval=2s", usualGap}

func (b *bench) fleet() {
	b.peer("external-dns")
	w, ours := b.newWorld(), b.newAccount(0)
	f := fleet.New(b, w.Cluster)
	w.configure(route53, fleet.Spec)
	clusters := f.Add(1)
	name := "etcd-0." + clusters[0].Domain()
	one := &lane{change: w.tenantMover(clusters[0]), arrival: ours.accepted(name)}
	operator := w.startOperator(ours.Env()...)
	w.AwaitReady(clusters[0].EndpointName())
	alone := lengths(one.run(b.window, usualGap))
	operator.Stop()

	clusters = append(clusters, f.Add(b.clusters-1)...)
	var domains []string
	for _, c := range clusters {
		domains = append(domains, c.Domain())
	}
	w.giveExternalDNS("plain", domains...)
	plain, tuned := b.newAccount(0), b.newAccount(0)
	theirs := &lane{change: w.giveExternalDNS("tuned", domains...), arrival: tuned.accepted(name)}
	startTuned := func() externalDNS {
		return w.startExternalDNS(paced, tuned.Env(), fromCRD("tuned", "--provider=aws")...)
	}

	// Each name has a marker. What the account's burst does not cover comes at its rate.
	sets, rates := 2*fleet.Names*len(clusters), route53model.RealRates()
	allowed := float64(max(sets-rates.ChangeBurst, 0)) / float64(rates.Changes)
	start := time.Now()
	complete := func(a *account, limit time.Duration, more int) figure {
		return seconds(within(start, limit, func() bool {
			time.Sleep(100 * time.Millisecond)
			return len(a.zone.Sets()) >= 2+sets+more
		}))
	}
	operator = w.startOperator(ours.Env()...)
	plainPeer, tunedPeer := w.startExternalDNS(byDefault, plain.Env(), fromCRD("plain", "--provider=aws")...), startTuned()
	var first, firstPlain, firstTuned, meanwhile figure
	together(
		func() { first = complete(ours, lab.Patience, 2*fleet.Names) },
		func() { meanwhile = lengths(one.run(time.Duration(allowed)*time.Second, 9*time.Second)) },
		func() { firstPlain = complete(plain, peerPatience, 0); plainPeer.Kill() },
		func() { firstTuned = complete(tuned, lab.Patience, 0) },
	)
	lab.Eventually(b, func() error { return ours.fleetZone().Check(clusters) })
	work := fmt.Sprintf("First publication of %d clusters", len(clusters))
	b.compare(work, first, "what the rate limit allows", seconds(allowed), 1.5)
	b.compare(work, first, byDefault.name, firstPlain, 0)
	b.compare(work, first, paced.name, firstTuned, 0)
	b.compare("One change during it", meanwhile, "ours, one cluster", alone, 0)

	// One at a time, because a peer that plans every second would take the processor from the other.
	amongTheirs, theirMemory := lengths(theirs.run(b.window, usualGap)), b.peak(tunedPeer.Process)
	tunedPeer.Kill()
	among := lengths(one.run(b.window, usualGap))
	b.compare("One change among them", among, "ours, one cluster", alone, 2)
	b.compare("One change among them", among, paced.name, amongTheirs, 0)
	b.compare("Peak memory", b.peak(operator.Process), paced.name, theirMemory, 0)
	b.compare("Every name is checked for drift, by its status", seconds(metric(operator.Metrics, `master_dns_drift_period_seconds{provider="main"}`)), "", figure{}, 0)

	operator.Stop()
	ourRestart := span{from: time.Now()}
	operator = w.startOperator(ours.Env()...)
	b.untilPublished(operator, fleet.Names*(len(clusters)+1))
	ourRestart.to = time.Now()
	theirRestart := span{from: time.Now()}
	tunedPeer = startTuned()
	b.until(time.Now(), "external-dns to sync", func() bool {
		time.Sleep(20 * time.Millisecond)
		return metric(tunedPeer.metrics, "external_dns_controller_last_sync_timestamp_seconds") > 0
	})
	theirRestart.to = time.Now()
	b.compare("A restart, until every name is checked", lengths([]span{ourRestart}), paced.name, lengths([]span{theirRestart}), 0)
	b.compare("Calls for it", ours.during(ourRestart).calls, paced.name, tuned.during(theirRestart).calls, 0)
	b.compare("Writes among them", ours.during(ourRestart).writes, "the promise", count(0), 1)
}

// untilPublished waits until the operator has confirmed so many names. It asks seldom, since asking costs the operator.
func (b *bench) untilPublished(operator *lab.Operator, names int) {
	b.until(time.Now(), "every name to be published", func() bool {
		time.Sleep(100 * time.Millisecond)
		return metric(operator.Metrics, `master_dns_names{provider="main",state="Published"}`) == float64(names)
	})
}
