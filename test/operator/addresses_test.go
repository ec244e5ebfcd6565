package operator_test

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

const twoViews = "providers: [{name: aws, route53: {zoneID: Z1}}, {name: public, view: External, route53: {zoneID: Z2}}]"

func (w *world) publicZone() *world {
	public := *w
	public.zone = w.aws.AddZone(route53model.ZoneSpec{ID: "Z2", Name: "example.test"})
	return &public
}

func TestVIPsAndLinkLocalAddressesAreSkipped(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	w.Apply(lab.Master("c-master-0", "192.0.2.5", "fe80::1", "not-an-address", "192.0.2.10", "2001:DB8:0::10"))
	w.start("api: {targets: [192.0.2.5]}")
	w.awaitMembers("0=192.0.2.10,2001:db8::10")
	w.awaitStatus("masters", `"192.0.2.5" (it is a VIP)`, `"fe80::1" (it is link-local)`, `"not-an-address" (it is not a plain IP address)`)
}

func TestBlankAddressesWriteNothing(t *testing.T) {
	w := running(t)
	untouched := w.untouched("")
	w.Apply(lab.Master("c-master-0"))
	w.awaitStatus("masters", "Machine c-master-0 has no usable address now; its record stays at [192.0.2.10]")
	untouched()
}

func TestOneAddressStandsUnderOneName(t *testing.T) {
	w := running(t)
	untouched := w.untouched("")
	w.Apply(lab.Master("c-master-0", "192.0.2.11"))
	w.awaitStatus("masters", "Machine c-master-1 and Machine c-master-0 both report 192.0.2.11")
	untouched()
}

func TestHeldSlotGivesUpAnAddressThatALiveMemberGets(t *testing.T) {
	w := running(t)
	w.Delete(lab.Master("c-master-0"))
	w.awaitStatus("masters", "held: true")
	w.aws.OnBatch(func(route53model.Batch) {
		if len(w.zone.Values(srvName+domain, "SRV")) == 3 && w.has("c-etcd-0", "A") == nil {
			t.Error("c-etcd-0 went before it left SRV")
		}
	})
	w.replace(lab.Master("c-master-1"), lab.Master("c-master-1", "192.0.2.10"))
	w.awaitMembers("1=192.0.2.10 2=192.0.2.12")
}

func TestExternalIPInsideTheMachineNetworkIsInternal(t *testing.T) {
	w := newWorld(t, lab.ClusterAPIMachines)
	public := w.publicZone()
	w.Apply(lab.Namespace("a"), lab.Machine{Name: "cp-0", External: []string{"192.0.2.10"}}.ClusterAPI("a", "c"))
	w.start("machineNetworks: [192.0.2.0/24]", twoViews)
	w.awaitMembers("0=192.0.2.10")
	w.awaitStatus("masters-external", "no master has a floating IP")
	w.AwaitReady("masters-external")
	if sets := public.zone.Sets(); len(sets) != 2 {
		t.Errorf("the public zone has more than its SOA and NS: %v", sets)
	}
}

func TestReadyNodeOutranksItsMachine(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	w.Apply(lab.Machine{Name: "c-master-0", Addresses: []string{"192.0.2.10"}, Node: "metal"}.OpenShift(), node("metal", "192.0.2.77").YAML())
	w.start()
	w.awaitMembers("0=192.0.2.77")
	w.awaitStatus("masters", "Machine c-master-0 lists [192.0.2.10], but its Ready Node metal has [192.0.2.77]")
}

func TestNodeThatReportsOnlyTheControlPlaneEndpointKeepsItsRecord(t *testing.T) {
	w := newWorld(t)
	w.Apply(node("cp-0", "192.0.2.10").YAML(), node("cp-1", "192.0.2.11").YAML(), `apiVersion: v1
kind: ConfigMap
metadata: {name: kubeadm-config, namespace: kube-system}
data: {ClusterConfiguration: "controlPlaneEndpoint: 192.0.2.5:6443"}`)
	w.start()
	w.awaitMembers("0=192.0.2.10 1=192.0.2.11")
	w.AwaitReady("masters")
	untouched := w.untouched("")
	w.Apply(node("cp-0", "192.0.2.5").YAML())
	w.awaitStatus("masters", "endpoint, which may be a VIP")
	untouched()

	w.Apply(node("cp-0", "192.0.2.30").YAML())
	w.awaitMembers("0=192.0.2.30 1=192.0.2.11")
}

func TestAPINameFollowsHealthAndMemberNamesDoNot(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	nodes := []lab.Node{node("c-master-0", "192.0.2.10"), node("c-master-1", "192.0.2.11"), node("c-master-2", "192.0.2.12")}
	for _, n := range nodes {
		w.Apply(n.YAML(), lab.Machine{Name: n.Name, Addresses: n.Addresses, Node: n.Name}.OpenShift())
	}
	w.start()
	w.await("c-api", "A", "192.0.2.10", "192.0.2.11", "192.0.2.12")

	nodes[0].NotReadyFor, nodes[1].Cordoned = time.Hour, true
	w.Apply(nodes[0].YAML())
	w.await("c-api", "A", "192.0.2.11", "192.0.2.12")
	w.Apply(nodes[1].YAML())
	w.await("c-api", "A", "192.0.2.12")

	nodes[2].NotReadyFor, nodes[2].Addresses = time.Hour, []string{"192.0.2.12", "fe80::1"}
	untouched := w.untouched("")
	w.Apply(nodes[2].YAML(), lab.Machine{Name: "c-master-2", Addresses: nodes[2].Addresses, Node: "c-master-2"}.OpenShift())
	w.awaitStatus("masters", "link-local")
	untouched()
	w.awaitMembers("0=192.0.2.10 1=192.0.2.11 2=192.0.2.12")
}

func TestReadyzProbe(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	_, port, _ := net.SplitHostPort(w.Address)
	// The first master is the real API server. The second has its certificate, and an answer that the test sets.
	var status atomic.Int32
	status.Store(http.StatusOK)
	second := httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the probe carried credentials")
		}
		rw.WriteHeader(int(status.Load()))
	}))
	listener, err := net.Listen("tcp", "127.0.0.2:"+port)
	lab.Must(t, err)
	lab.Must(t, second.Listener.Close())
	second.Listener, second.TLS = listener, &tls.Config{Certificates: []tls.Certificate{w.Certificate()}}
	second.StartTLS()
	t.Cleanup(second.Close)

	w.Apply(lab.Master("c-master-0", "127.0.0.1"), lab.Master("c-master-1", "127.0.0.2"), lab.Master("c-master-2", "127.0.0.3"))
	w.start("machineNetworks: [127.0.0.0/8]", "api: {probe: {periodSeconds: 1, port: "+port+"}}")
	w.await("c-api", "A", "127.0.0.1", "127.0.0.2")
	status.Store(http.StatusInternalServerError)
	w.await("c-api", "A", "127.0.0.1")
	status.Store(http.StatusUnauthorized)
	w.await("c-api", "A", "127.0.0.1", "127.0.0.2")
	w.awaitStatus("masters", "127.0.0.2 refuses the /readyz probe with 401", "127.0.0.3 fails its /readyz probe")
	w.awaitMembers("0=127.0.0.1 1=127.0.0.2 2=127.0.0.3")
}

func TestNodeRecords(t *testing.T) {
	w := newWorld(t)
	worker := lab.Node{Name: "worker-1.internal", Addresses: []string{"192.0.2.31", "2001:db8::31"}, Worker: true}
	w.Apply(node("cp-0", "192.0.2.10").YAML(), worker.YAML())
	w.start("nodeRecords: Enabled")
	w.await("worker-1.c", "AAAA", "2001:db8::31")
	w.await("cp-0.c", "A", "192.0.2.10")
	before := w.AwaitReady("nodes")

	worker.NotReadyFor = time.Minute
	w.Apply(worker.YAML())
	worker.Addresses = []string{"192.0.2.32"}
	w.Apply(worker.YAML())
	w.await("worker-1.c", "A", "192.0.2.32")
	w.await("worker-1.c", "AAAA")
	if after := w.AwaitReady("nodes"); after.Generation != before.Generation+1 {
		t.Errorf("a change of health and one of address made %d generations, want 1", after.Generation-before.Generation)
	}

	w.Delete(worker.YAML())
	w.await("worker-1.c", "A")
	w.configure()
	w.await("cp-0.c", "A")
	w.awaitGone("nodes")
}
