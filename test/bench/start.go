//go:build linux

package main

import (
	"os"
	"time"

	"github.com/master-dns/master-dns-operator/pkg/snapshot"
	"github.com/master-dns/master-dns-operator/test/lab"
)

const starts = 9

func (b *bench) start() {
	b.peer("external-dns")
	w := b.newWorld()
	w.configure(route53)
	w.giveExternalDNS("peer", domain)
	first, agent := w.startOperator(b.newAccount(0).Env()...), w.StartAgent()
	w.AwaitReady("masters")
	b.untilAnswered(time.Now(), agent.Address, member)
	agent.Await(func() error { _, err := os.Stat(snapshot.Path(agent.StateDir)); return err })
	first.Stop()
	agent.Stop()

	publishing := func(run func(env []string) *lab.Process) float64 {
		a, start := b.newAccount(0), time.Now()
		defer run(a.Env()).Stop()
		return b.until(start, "a first write", func() bool { return len(a.zone.Values(member, "A")) > 0 })
	}
	answering := func(server string, run func() *lab.Process) float64 {
		start := time.Now()
		defer run().Kill()
		return b.untilAnswered(start, server, member)
	}
	operator, peer, ours, stock := seconds(), seconds(), seconds(), seconds()
	kubeconfig, files := w.KubeconfigFor("master-dns-operator"), b.stockCoreDNS("")
	for range starts {
		operator.samples = append(operator.samples, publishing(func(env []string) *lab.Process {
			return lab.Start(b, env, lab.Binary(b, "master-dns-operator"), "--kubeconfig", kubeconfig)
		}))
		peer.samples = append(peer.samples, publishing(func(env []string) *lab.Process {
			return w.startExternalDNS(longCaches, env, fromCRD("peer", "--provider=aws")...).Process
		}))
	}
	kubeconfig = w.KubeconfigFor("master-dns-agent")
	w.Stop()
	for range starts {
		ours.samples = append(ours.samples, answering(agent.Address, func() *lab.Process {
			return lab.Start(b, nil, lab.Binary(b, "master-dns-agent"), "--kubeconfig", kubeconfig, "--listen", agent.Address, "--state-dir", agent.StateDir)
		}))
		stock.samples = append(stock.samples, answering(files.address, func() *lab.Process { return b.startCoreDNS(files) }))
	}
	b.compare("The operator starts, until an empty zone has the records", operator, longCaches.name, peer, 0)
	b.compare("The agent starts with no API server, until it answers", ours, stockName, stock, 0)
}
