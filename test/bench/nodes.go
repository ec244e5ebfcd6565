//go:build linux

package main

import (
	"fmt"
	"time"

	"github.com/master-dns/master-dns-operator/test/fleet"
	"github.com/master-dns/master-dns-operator/test/lab"
)

// nodes is the one workload where both sides' clocks start on the same object. They run one after the other.
func (b *bench) nodes() {
	b.peer("external-dns")
	w := b.newWorld()
	nodes := make([]lab.Node, b.nodeCount)
	for i := range nodes {
		nodes[i] = lab.Node{Name: fmt.Sprint("worker-", i), Worker: true, Addresses: []string{fmt.Sprintf("10.0.%d.%d", i/250, 1+i%250)}}
	}
	fleet.Each(b, nodes, func(node lab.Node) error { return fleet.Create(w.Cluster, node.YAML()) })

	one := &lane{change: w.mover(object("v1", "Node", "", nodes[0].Name))}
	measure := func(bind *lab.BIND, run func() *lab.Process) []figure {
		start := time.Now()
		p := run()
		defer p.Stop()
		for _, node := range nodes {
			b.untilAnswered(time.Now(), bind.Address, node.Name+"."+domain)
		}
		first := seconds(since(start))
		time.Sleep(5 * time.Second)
		one.arrival = b.polled(answers(bind.Address, nodes[0].Name+"."+domain))
		cpu := b.cpu(p)
		spans := one.run(b.window, usualGap)
		return []figure{first, lengths(spans), seconds((b.cpu(p) - cpu) / float64(len(spans))), b.peak(p)}
	}
	bind, provider := w.useBIND()
	w.configure(provider, "nodeRecords: Enabled")
	ours := measure(bind, func() *lab.Process { return w.startOperator().Process })
	bind = lab.StartBIND(b, lab.BINDOptions{})
	theirs := measure(bind, func() *lab.Process {
		return w.startExternalDNS(longCaches, nil, append(toBIND(bind), "--source=node", "--fqdn-template={{.Name}}."+domain, "--rfc2136-batch-change-size=200")...).Process
	})
	for i, work := range []string{fmt.Sprintf("First publication of %d Nodes", len(nodes)), "One Node's address changes", "CPU, for each such change", "Peak memory"} {
		b.compare(work, ours[i], longCaches.name, theirs[i], 0)
	}
}
