package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/master-dns/master-dns-operator/pkg/node"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

func TestANodeKeepsItsBearingsWhileTheClusterComesAndGoes(t *testing.T) {
	t.Parallel()
	vips := []string{"api: {targets: [192.0.2.5]}", "ingress: {targets: [192.0.2.6]}"}
	c := lab.StartCluster(t)
	c.Install("manifests/coredns")
	file := lab.WriteFile(t, "cluster.yaml", documents(append(lab.ThreeMasters(), lab.Config(vips...))...))
	a := startAgent(t, "-f", file, "--kubeconfig", c.KubeconfigFor("master-dns-agent"), "--role", "master", "--static-pod-dir", t.TempDir())
	hasItsPlan := func(marker string) {
		t.Helper()
		// The second change is answered only once the plan for the first has been written.
		for _, address := range []string{"198.51.100.1", "198.51.100.2"} {
			c.Apply(lab.DNSEndpoint(marker, fmt.Sprintf("%s.example.test A %s", marker, address)))
			a.await(marker+".example.test", address)
		}
		plan, err := node.ReadPlan(a.dir)
		if lab.Must(t, err); len(plan.Routers) != 2 || slices.ContainsFunc(plan.Routers, func(r node.Router) bool { return r.Alone }) {
			t.Fatalf("want both VIPs, shared with other masters: %+v", plan)
		}
	}

	c.Apply(lab.BareConfig() + "status: {discovered: {clusterName: c, baseDomain: example.test}}\n")
	hasItsPlan("empty-config")

	c.Apply(lab.Config(vips...), lab.Node{Name: "c-master-0", Addresses: []string{"192.0.2.20"}}.YAML())
	c.StartOperator(nil)
	a.await(etcd0, "192.0.2.20")
	hasItsPlan("first-node")

	c.Apply(lab.Config(append(vips, "managementState: Removed")...))
	lab.AwaitAnswer(t, a.address, etcd0, record.A)
	a.has("c-api.example.test", record.A, "192.0.2.5")
}

func TestAPlanThatCannotBeWrittenIsTriedAgain(t *testing.T) {
	t.Parallel()
	file := lab.WriteFile(t, "cluster.yaml", documents(append(lab.ThreeMasters(), lab.Config("api: {targets: [192.0.2.5]}"))...))
	a := newAgent(t, "-f", file, "--role", "master", "--static-pod-dir", t.TempDir())
	// This stands in for a disk that is full for a while.
	obstacle := filepath.Join(a.dir, "plan.json")
	lab.Must(t, os.Mkdir(obstacle, 0o750))
	a.start()
	a.awaitMetric(`input_failing{input="plan"} 1`)
	lab.Must(t, os.Remove(obstacle))
	a.awaitMetric(`input_failing{input="plan"} 0`)
	if plan, err := node.ReadPlan(a.dir); err != nil || len(plan.Backends) != 3 {
		t.Errorf("want three back ends: %+v, %v", plan, err)
	}
}
