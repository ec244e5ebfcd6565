package operator_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

func TestAProviderAddedAfterTheInstallKeepsTheZonesSlots(t *testing.T) {
	w := newWorld(t)
	w.Install("manifests/coredns")
	w.Apply(node("cp-a", "192.0.2.10").YAML(), node("cp-b", "192.0.2.11").YAML(), node("cp-c", "192.0.2.12").YAML())
	for slot, address := range map[int]string{3: "192.0.2.10", 0: "192.0.2.11", 1: "192.0.2.12"} {
		w.put(fmt.Sprint("c-etcd-", slot), "A", address)
	}
	w.start("providers: []")
	w.awaitStatus("masters", "NoProvider", "c-etcd-2")
	// The agent serves the guess by now, and its word must not outrank the zone's.
	agent := w.StartAgent()
	lab.AwaitAnswer(t, agent.Address, "c-etcd-0"+domain, record.A, "192.0.2.10")
	w.configure(fmt.Sprintf("providers: [{name: nodes, coreDNS: {}, nameservers: [%q]}, {name: aws, route53: {zoneID: Z1}}]", agent.Address))
	w.awaitMembers("0=192.0.2.11 1=192.0.2.12 3=192.0.2.10")
	w.AwaitReady("masters")
	if changes := w.changes(0, "c-etcd-2"); len(changes) > 0 {
		t.Errorf("a slot that was only guessed was published: %v", changes)
	}
}

func TestAMemberThatCannotBeNamedShowsInTheConfig(t *testing.T) {
	w := running(t, "machineNetworks: [192.0.2.0/24]")
	w.replace(lab.Master("c-master-0"), lab.Master("c-master-0", "198.51.100.20"))
	w.awaitStatus("instance", "Machine c-master-0 has no usable address", "outside the machine networks")
	w.Delete(lab.Master("c-master-0"), lab.Master("c-master-1"), lab.Master("c-master-2"))
	w.awaitStatus("instance", "no control-plane Machines or Nodes were found")
	w.Apply(lab.ThreeMasters()...)
	w.awaitSilence("instance", "control-plane Machines")
}

func TestAnotherAPIsDeadWebhookDoesNotHoldUpOpenShiftsMasters(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines, lab.ClusterAPIClusters)
	w.Apply(lab.Namespace("a"), lab.ClusterAPICluster("a", "other", false), node("cp-0", "192.0.2.10").YAML())
	// The Cluster is stored at v1beta2, and is now served only at v1beta1, through a webhook that is not there.
	w.Kubectl("", "patch", "crd", "clusters.cluster.x-k8s.io", "--type=json", "-p", fmt.Sprintf(`[{"op": "replace", "path": "/spec/versions/1/served", "value": false},
		{"op": "add", "path": "/spec/conversion", "value": {"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": {"url": "https://%s"}}}}]`,
		lab.FreeAddress(t))).OK(t)
	lab.Eventually(t, func() error {
		if result := w.Kubectl("", "get", "--raw", "/apis/cluster.x-k8s.io/v1beta1/clusters"); !strings.Contains(result.Stderr, "conversion webhook") {
			return fmt.Errorf("the list does not fail yet: %s", result.Stderr)
		}
		return nil
	})
	w.Apply(lab.DNSEndpoint("masters"))
	w.start()
	w.awaitStatus("masters", "the names do not follow the Machines now", "conversion webhook")
	w.Apply(lab.ThreeMasters()...)
	w.awaitMembers("0=192.0.2.10 1=192.0.2.11 2=192.0.2.12")
}

// mutable is a connection's end that can fall silent, as one does when its host loses power.
type mutable struct {
	io.Writer
	isMute func() bool
}

func (m mutable) Write(data []byte) (int, error) {
	if m.isMute() {
		return len(data), nil
	}
	return m.Writer.Write(data)
}

// relay passes connections on to the API server. silence mutes those that are open, and no later one.
func (w *world) relay() (address string, silence func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	lab.Must(w.t, err)
	w.t.Cleanup(func() { _ = listener.Close() })
	var silenced atomic.Bool
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", w.Address)
			if err != nil {
				return
			}
			isOld := !silenced.Load()
			pass := func(to, from net.Conn) {
				_, _ = io.Copy(mutable{to, func() bool { return isOld && silenced.Load() }}, from)
				_ = from.Close()
			}
			go pass(near, far)
			go pass(far, near)
		}
	}()
	return listener.Addr().String(), func() { silenced.Store(true) }
}

func TestStandbyTakesOverThoughItsAPIServerDiedWithTheLeader(t *testing.T) {
	w := running(t)
	address, silence := w.relay()
	kubeconfig, err := os.ReadFile(w.KubeconfigFor("master-dns-operator"))
	lab.Must(t, err)
	standby := lab.Start(t, w.aws.Env(), lab.Binary(t, "master-dns-operator"),
		"--kubeconfig", lab.WriteFile(t, "kubeconfig", strings.ReplaceAll(string(kubeconfig), w.Address, address)))
	standby.AwaitLog("Attempting to acquire")
	w.barrier()

	silence()
	start := time.Now()
	w.operator.Kill()
	standby.AwaitLog("Leading")
	// It takes about 15 s. Left to itself, client-go would not even notice within 45.
	if took := time.Since(start); took > 44*time.Second {
		t.Errorf("the standby took %s", took)
	}
	w.Apply(lab.Master("c-master-0", "192.0.2.20"))
	w.await("c-etcd-0", "A", "192.0.2.20")
}
