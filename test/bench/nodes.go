//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/test/fleet"
	"github.com/master-dns/master-dns-operator/test/lab"
)

// nodes is the one workload where both sides' clocks start on the same object. They run one after the other.
func (b *bench) nodes() {
	b.peer("external-dns")
	b.rows = slices.Concat(b.someNodes(b.nodeCount/20), b.someNodes(b.nodeCount))
}

func (b *bench) someNodes(count int) []row {
	b = &bench{Session: b.subsession(), options: b.options}
	defer b.Close()
	w := b.newWorld()
	nodes := make([]lab.Node, count)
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
	const change = "One Node's address changes"
	for i, work := range []string{fmt.Sprintf("First publication of %d Nodes", len(nodes)), change, "CPU, for each such change", "Peak memory"} {
		if b.compare(work, ours[i], longCaches.name, theirs[i], 0); work == change {
			b.compare(work, ours[i], "one patch of a record in `nodes`", w.leastPatch(), 0)
		}
	}
	return b.rows
}

// leastPatch times the least that any writer of "nodes" must wait for the API server.
func (w *world) leastPatch() figure {
	took, target := seconds(), &metav1.PartialObjectMetadata{}
	target.SetGroupVersionKind(v1alpha1.DNSEndpointKind)
	target.Namespace, target.Name = v1alpha1.Namespace, v1alpha1.Nodes
	for i := range 8 {
		time.Sleep(time.Second / 2)
		patch := fmt.Appendf(nil, `[{"op": "replace", "path": "/spec/endpoints/0/targets/0", "value": "192.0.2.%d"}]`, 100+i)
		start := time.Now()
		lab.Must(w.b, w.Client.Patch(context.Background(), target.DeepCopy(), client.RawPatch(types.JSONPatchType, patch)))
		took.samples = append(took.samples, since(start))
	}
	return took
}
