//go:build linux

package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/master-dns/master-dns-operator/test/fleet"
	"github.com/master-dns/master-dns-operator/test/lab"
)

// commands are in an order in which pin and unpin each have something to write.
var commands = []string{
	"status --all", "plan --all", "verify --all", "history --all", "export", "render -o zone --all",
	"publish --all --yes", "confirm --yes", "adopt --from-owner nobody --all --yes", "pin etcd-0 192.0.2.99 --yes", "unpin etcd-0 --yes",
}

// verbs has no peer. The yardstick is kubectl printing the DNSEndpoints.
func (b *bench) verbs() {
	w := b.newWorld()
	_, provider := w.useBIND()
	f := fleet.New(b, w.Cluster)
	w.configure(provider, fleet.Spec)
	w.startOperator()
	w.AwaitReady("masters")
	measure := func(fleetSize string, runs int) {
		times, kubectl := make([]figure, len(commands)), seconds()
		for range runs {
			start := time.Now()
			w.Kubectl("", "get", "dnsendpoints.masterdns.operator.openshift.io", "-o", "json").OK(b)
			kubectl.samples = append(kubectl.samples, since(start))
			for i, line := range commands {
				command := lab.Command(b, []string{"KUBECONFIG=" + w.Kubeconfig}, lab.Binary(b, "kubectl-masterdns"), strings.Fields(line)...)
				start := time.Now()
				lab.Run(b, command, "").OK(b)
				times[i] = seconds(append(times[i].samples, since(start))...)
			}
			w.AwaitReady("masters")
		}
		for i, line := range commands {
			b.compare(fmt.Sprintf("`%s`, %s", strings.Fields(line)[0], fleetSize), times[i], "`kubectl get`", kubectl, 0)
		}
	}
	measure("no fleet", 5)
	for _, c := range f.Add(b.clusters) {
		w.AwaitReady(c.EndpointName())
	}
	measure(fmt.Sprintf("%d clusters", b.clusters), 3)
}
