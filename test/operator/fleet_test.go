package operator_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

const fleet = "fleet: {clusterSelector: {}}"

var clusterAPI = []lab.CRD{lab.ClusterAPIMachines, lab.ClusterAPIClusters}

// tenant returns a Cluster with three Machines of random-looking names, at 198.51.<subnet>.1 to 3.
func tenant(namespace, name string, subnet int) []string {
	objects := []string{lab.ClusterAPICluster(namespace, name, false)}
	for i, suffix := range []string{"bq9zd", "mmw4t", "x7k2p"} {
		objects = append(objects, capi(namespace, name, name+"-"+suffix, fmt.Sprintf("198.51.%d.%d", subnet, i+1)))
	}
	return objects
}

func (w *world) awaitTenant(namespace, name, want string) {
	w.t.Helper()
	w.awaitMembersOf("etcd-%d."+name+"."+namespace, "_etcd-server-ssl._tcp."+name+"."+namespace, want)
}

func TestTenantsStayInTheirOwnSubdomains(t *testing.T) {
	w := newWorld(t, clusterAPI...)
	w.Apply(lab.Namespace("a"), lab.Namespace("b"), lab.Namespace("c"), node("cp-0", "192.0.2.10").YAML())
	w.start(fleet, "ingress: {targets: [192.0.2.6]}")
	w.AwaitReady("masters")
	mastersUntouched := w.untouched("c-etcd-0")

	w.Apply(tenant("a", "web", 1)...)
	w.Apply(tenant("b", "web", 2)...)
	// One bears our name and claims our Node, one would lie under our wildcard, and one under another tenant.
	w.Apply(lab.ClusterAPICluster("b", "c", false), lab.Machine{Name: "c-0", Addresses: []string{"198.51.3.1"}, Node: "cp-0"}.ClusterAPI("b", "c"))
	w.Apply(tenant("c", "apps", 4)...)
	w.Apply(tenant("a", "x.web", 5)...)
	w.awaitTenant("a", "web", "0=198.51.1.1 1=198.51.1.2 2=198.51.1.3")
	w.awaitTenant("b", "web", "0=198.51.2.1 1=198.51.2.2 2=198.51.2.3")
	w.awaitTenant("b", "c", "0=198.51.3.1")
	w.awaitStatus("instance", "cluster c/apps gets no names", "cluster a/x.web gets no names: its name is not one DNS label")
	w.awaitCondition("Degraded", metav1.ConditionFalse, "AsExpected")
	w.expect("api.apps.c", "A")
	w.expect("api.x.web.a", "A")
	w.Delete(lab.ClusterAPICluster("a", "x.web", false))
	w.awaitSilence("instance", "x.web")

	otherUntouched := w.untouched("etcd-1.web.b")
	w.replace(capi("a", "web", "web-mmw4t", ""), capi("a", "web", "web-h2m4n", "198.51.1.9"))
	w.awaitTenant("a", "web", "0=198.51.1.1 1=198.51.1.9 2=198.51.1.3")
	otherUntouched()
	mastersUntouched()
}

func TestATenantsChangeIsOneEvent(t *testing.T) {
	w := newWorld(t, clusterAPI...)
	w.Apply(lab.Namespace("a"), lab.ClusterAPICluster("a", "web", false), capi("a", "web", "web-bq9zd", "198.51.1.1"))
	w.start(fleet)
	w.await("etcd-0.web.a", "A", "198.51.1.1")
	w.AwaitReady("fleet.a.web")

	w.Apply(capi("a", "web", "web-bq9zd", "198.51.1.2"))
	const want = "etcd-0: 198.51.1.1 -> 198.51.1.2 (Machine web-bq9zd has another address); api"
	lab.Eventually(t, func() error {
		got := w.Kubectl("", "get", "events", "--field-selector=involvedObject.name=fleet.a.web", `-o=jsonpath={range .items[*]}{.message}{"\n"}{end}`).OK(t)
		if !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 1 {
			return fmt.Errorf("the Events are %q, want one that begins %q", got, want)
		}
		return nil
	})
}

func TestFleetClusterLifecycle(t *testing.T) {
	w := newWorld(t, clusterAPI...)
	w.Apply(lab.Namespace("a"))
	w.start(fleet)
	first := lab.Machine{Name: "web-bq9zd", Phase: "Provisioned", Addresses: []string{"198.51.1.1"}}
	w.Apply(lab.ClusterAPICluster("a", "web", false), first.ClusterAPI("a", "web"))
	w.await("api.web.a", "A", "198.51.1.1")
	w.AwaitReady("fleet.a.web")

	w.Apply(lab.ClusterAPICluster("a", "web", true))
	w.awaitStatus("fleet.a.web", "reason: Paused")
	untouched := w.untouched("")
	first.Addresses = []string{"198.51.1.2"}
	w.Apply(first.ClusterAPI("a", "web"))
	w.put("api.web.a", "A", "198.51.1.66")
	w.recheck()
	untouched()
	w.Apply(lab.ClusterAPICluster("a", "web", false))
	w.await("api.web.a", "A", "198.51.1.2")

	// A Cluster with a finalizer is seen deleting. One without is only seen to go.
	w.Apply(tenant("a", "db", 2)...)
	w.AwaitReady("fleet.a.db")
	w.Kubectl("", "patch", "cluster", "web", "-n", "a", "--type=merge", "-p", `{"metadata": {"finalizers": ["lab.example.test/cluster"]}}`).OK(t)
	w.Delete(lab.ClusterAPICluster("a", "web", false), lab.ClusterAPICluster("a", "db", false))
	w.awaitGone("fleet.a.web")
	w.awaitGone("fleet.a.db")
	for _, set := range w.zone.Sets() {
		if strings.HasSuffix(set.Name, ".a.example.test.") {
			t.Errorf("left behind: %v", set)
		}
	}
}

func TestDeletedFleetDNSEndpointKeepsItsSlots(t *testing.T) {
	w := newWorld(t, clusterAPI...)
	w.Apply(append([]string{lab.Namespace("a")}, tenant("a", "web", 1)...)...)
	w.start(fleet)
	w.AwaitReady("fleet.a.web")
	w.replace(capi("a", "web", "web-bq9zd", ""), capi("a", "web", "web-zzb5c", "198.51.1.9"))
	w.awaitTenant("a", "web", "0=198.51.1.9 1=198.51.1.2 2=198.51.1.3")
	untouched := w.untouched("etcd-0.web.a")
	w.Delete(lab.DNSEndpoint("fleet.a.web"))
	w.AwaitReady("fleet.a.web")
	untouched()
}

func TestFleetSelectorsAndRemovedAPIDeleteNothing(t *testing.T) {
	w := newWorld(t, clusterAPI...)
	w.Apply(lab.Namespace("a"), lab.Namespace("b"))
	w.Apply(append(tenant("a", "web", 1), tenant("b", "web", 2)...)...)
	w.Kubectl("", "label", "namespace", "a", "dns=yes").OK(t)
	w.start("fleet: {namespaceSelector: {matchLabels: {dns: 'yes'}}}")
	w.AwaitReady("fleet.a.web")
	w.barrier()
	w.expect("api.web.b", "A")
	w.Kubectl("", "label", "namespace", "b", "dns=yes").OK(t)
	w.AwaitReady("fleet.b.web")

	w.noDeletions()
	w.Kubectl("", "label", "namespace", "a", "dns-").OK(t)
	w.awaitStatus("instance", "name: api.web.a.example.test reason: Orphan")
	w.Kubectl("", "delete", "crd", "clusters.cluster.x-k8s.io").OK(t)
	w.awaitStatus("instance", "name: api.web.b.example.test reason: Orphan")
}

func TestMovedClusterKeepsItsNamesAndSlots(t *testing.T) {
	from := newWorld(t, clusterAPI...)
	from.Apply(append([]string{lab.Namespace("a")}, tenant("a", "web", 1)...)...)
	from.start(fleet)
	from.awaitTenant("a", "web", "0=198.51.1.1 1=198.51.1.2 2=198.51.1.3")
	from.replace(capi("a", "web", "web-bq9zd", ""), capi("a", "web", "web-zzb5c", "198.51.1.9"))
	const slots = "0=198.51.1.9 1=198.51.1.2 2=198.51.1.3"
	from.awaitTenant("a", "web", slots)
	from.noDeletions()
	memberUntouched := from.untouched("etcd-0.web.a")

	to := join(t, from.aws, from.zone, clusterAPI...)
	to.Apply(lab.Namespace("a"), lab.BareConfig("clusterName: d", "baseDomain: example.test", fleet, route53))
	to.operator = to.StartOperator(to.aws.Env())

	// As clusterctl move does: pause, copy, delete, and resume at the other end.
	// It copies no status, so the addresses come back one by one, and no Machine is Running yet.
	copies := []lab.Machine{
		{Name: "web-mmw4t", Addresses: []string{"198.51.1.2"}}, {Name: "web-x7k2p", Addresses: []string{"198.51.1.3"}}, {Name: "web-zzb5c", Addresses: []string{"198.51.1.9"}},
	}
	var machines []string
	for _, m := range copies {
		machines = append(machines, lab.Machine{Name: m.Name, Phase: "Provisioning"}.ClusterAPI("a", "web"))
	}
	paused := lab.ClusterAPICluster("a", "web", true)
	from.Apply(paused)
	nextSecond()
	to.Apply(append([]string{paused}, machines...)...)
	from.Delete(append(machines, paused)...)
	from.awaitGone("fleet.a.web")
	to.Apply(lab.ClusterAPICluster("a", "web", false))
	for _, m := range copies {
		m.Phase = "Provisioned"
		to.Apply(m.ClusterAPI("a", "web"))
		to.AwaitReady("fleet.a.web")
		to.awaitSilence("fleet.a.web", m.Name+" has no usable address")
		to.awaitTenant("a", "web", slots)
		to.expect("api.web.a", "A", "198.51.1.2", "198.51.1.3", "198.51.1.9")
		to.restart()
	}
	memberUntouched()

	to.Apply(capi("a", "web", "web-x7k2p", "198.51.1.7"))
	to.awaitTenant("a", "web", "0=198.51.1.9 1=198.51.1.2 2=198.51.1.7")
}

func TestAClusterMadeAgainUnseenInheritsNoMembers(t *testing.T) {
	w := newWorld(t, clusterAPI...)
	w.Apply(append([]string{lab.Namespace("a")}, tenant("a", "web", 1)...)...)
	w.start(fleet)
	w.awaitTenant("a", "web", "0=198.51.1.1 1=198.51.1.2 2=198.51.1.3")
	w.AwaitReady("fleet.a.web")
	w.operator.Stop()
	w.Delete(tenant("a", "web", 1)...)
	nextSecond()
	w.Apply(lab.ClusterAPICluster("a", "web", false), capi("a", "web", "web-h2m4n", "198.51.2.1"))
	w.operator = w.StartOperator(w.aws.Env())
	w.awaitTenant("a", "web", "0=198.51.2.1")
}

func TestATenantWithOnlyExternalIPsNeedsTheFleetsNetworks(t *testing.T) {
	w := newWorld(t, clusterAPI...)
	w.Apply(lab.Namespace("a"), lab.ClusterAPICluster("a", "web", false), lab.Machine{Name: "web-bq9zd", External: []string{"192.0.2.10"}}.ClusterAPI("a", "web"))
	w.start(fleet)
	w.awaitStatus("fleet.a.web", "reason: NoRecords")
	w.awaitStatus("instance", "fleet.a.web: Machine web-bq9zd has no usable address", "set machineNetworks")
	w.configure("fleet: {machineNetworks: [192.0.2.0/24]}")
	w.await("api.web.a", "A", "192.0.2.10")
	w.awaitSilence("instance", "web-bq9zd")
}

func TestManyClustersGoingMeetsTheStop(t *testing.T) {
	w := newWorld(t, clusterAPI...)
	w.Apply(lab.Namespace("a"))
	const clusters = 10
	for i := range clusters {
		w.Apply(tenant("a", fmt.Sprint("t", i), i)...)
	}
	w.start(fleet)
	for i := range clusters {
		w.AwaitReady(fmt.Sprint("fleet.a.t", i))
	}
	// Three of ten are within the default of 30 percent.
	for i := range clusters {
		if w.Delete(lab.ClusterAPICluster("a", fmt.Sprint("t", i), false)); i < 3 {
			w.awaitGone(fmt.Sprint("fleet.a.t", i))
		}
	}
	w.awaitCondition("Degraded", metav1.ConditionTrue, "DeletionWaits")
	w.awaitStatus("fleet.a.t9", "reason: DeletionWaits")
	w.restart()
	w.barrier()
	w.awaitTenant("a", "t9", "0=198.51.9.1 1=198.51.9.2 2=198.51.9.3")
	w.confirm(7 * 6)
	w.awaitGone("fleet.a.t9")
	w.awaitTenant("a", "t9", "")
}

func TestQuotaIsReportedAsSuch(t *testing.T) {
	w := newWorld(t, clusterAPI...)
	w.zone = w.aws.AddZone(route53model.ZoneSpec{ID: "ZSMALL", Name: "example.test", Quota: 16})
	w.Apply(append([]string{lab.Namespace("a")}, tenant("a", "web", 1)...)...)
	w.start(fleet, "providers: [{name: aws, route53: {zoneID: ZSMALL}}]")
	w.AwaitReady("fleet.a.web")
	w.Apply(tenant("a", "db", 2)...)
	w.awaitStatus("fleet.a.db", "reason: Failed", "quota:")
	w.Apply(capi("a", "web", "web-x7k2p", "198.51.1.7"))
	w.await("etcd-2.web.a", "A", "198.51.1.7")
	w.Delete(lab.ClusterAPICluster("a", "web", false))
	w.AwaitReady("fleet.a.db")
}
