package agent_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

// moveMaster gives c-master-0 one address after another, and logs how long each took to be answered.
func moveMaster(t *testing.T, c *lab.Cluster, a *agent, network string) {
	t.Helper()
	var took []time.Duration
	cpu := a.cpu()
	for i := range 21 {
		address := fmt.Sprintf("%s.%d", network, 100+i)
		c.Apply(lab.Master("c-master-0", address))
		updated := time.Now()
		a.await(etcd0, address)
		took = append(took, time.Since(updated).Round(100*time.Microsecond))
		for range 5 {
			a.has(etcd0, record.A, address)
		}
	}
	slices.Sort(took)
	t.Logf("from the Machine's update to the new answer: median %s, worst %s, of %d", took[len(took)/2], took[len(took)-1], len(took))
	a.awaitSnapshot(network + ".120")
	t.Logf("until they were all in the snapshot, the agent used %.2f s of CPU", a.cpu()-cpu)
}

func nodeAddress(i int) string { return fmt.Sprintf("198.18.%d.%d", i/250, 1+i%250) }

// This test does not run beside the others, which would spoil its figures.
func TestChangesShowAtOnceAndHeartbeatsNotAtAll(t *testing.T) {
	const count = 5000
	ctx := context.Background()
	c, a := startCluster(t, lab.Config())
	c.InstallCRDs(lab.OpenShiftMachines)
	c.Apply(lab.ThreeMasters()...)
	c.StartOperator(nil)
	a.await(etcd0, "192.0.2.10")
	moveMaster(t, c, a, "192.0.2")

	var group errgroup.Group
	group.SetLimit(8)
	node := func(i int) *corev1.Node {
		return &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("worker-%d", i)},
			Status:     corev1.NodeStatus{Addresses: []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: nodeAddress(i)}}},
		}
	}
	for i := range count {
		group.Go(func() error { return c.Client.Create(ctx, node(i)) })
	}
	lab.Must(t, group.Wait())
	c.Apply(lab.Config("nodeRecords: Enabled"))
	for i := range count {
		name := node(i).Name + ".c.example.test"
		reverse, _ := dns.ReverseAddr(nodeAddress(i))
		a.await(name, nodeAddress(i))
		a.has(reverse, record.PTR, name)
	}
	a.awaitSnapshot("worker-4999")
	a.restart()
	a.has("worker-4999.c.example.test", record.A, nodeAddress(4999))
	a.awaitMetric("api_connected 1")

	before, err := c.Endpoint(v1alpha1.Nodes)
	lab.Must(t, err)
	logged := len(a.Log())
	heartbeat := fmt.Appendf(nil, `{"status": {"conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": %q}]}}`, time.Now().Format(time.RFC3339))
	for i := range 200 {
		group.Go(func() error {
			return c.Client.Status().Patch(ctx, node(i), client.RawPatch(types.MergePatchType, heartbeat))
		})
	}
	lab.Must(t, group.Wait())
	// This comes through the same watches, after the heartbeats.
	c.Apply(lab.Node{Name: "worker-7", Worker: true, Addresses: []string{"198.19.0.7"}}.YAML())
	a.await("worker-7.c.example.test", "198.19.0.7")
	a.has("7.0.19.198.in-addr.arpa", record.PTR, "worker-7.c.example.test")
	if got := a.ask("udp", "8.0.18.198.in-addr.arpa", dns.TypePTR); got != "REFUSED" {
		t.Errorf("the old address still has a PTR: %s", got)
	}
	after, err := c.Endpoint(v1alpha1.Nodes)
	lab.Must(t, err)
	a.AwaitLog(`"name":"worker-7.c.example.test"`)
	if news := a.Log()[logged:]; after.Generation != before.Generation+1 || strings.Count(news, "changed") != 1 {
		t.Errorf("200 heartbeats and one move took %d writes, and the agent logged:\n%s", after.Generation-before.Generation, news)
	}
	moveMaster(t, c, a, "198.51.100")

	c.Delete(lab.Node{Name: "worker-7"}.YAML())
	a.await("worker-7.c.example.test")
}
