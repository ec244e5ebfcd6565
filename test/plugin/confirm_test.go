package plugin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/test/lab"
)

func TestConfirmForOneClusterLeavesTheOthersWaiting(t *testing.T) {
	t.Parallel()
	r := newRig(t).withCluster()
	r.cluster.InstallCRDs(lab.ClusterAPIClusters, lab.ClusterAPIMachines)
	r.cluster.Apply(append([]string{lab.Namespace("tenants")}, fleet(4)...)...)
	r.install(lab.Config(owner, oneZone, "fleet: {}"))
	r.ok("status", "--all", "--wait")
	deleteCluster := func(name string) { r.cluster.Delete(lab.ClusterAPICluster("tenants", name, false)) }
	awaitGone := func(name string) {
		lab.Eventually(t, func() error { return differs(r.zone, "api."+name+".tenants.example.test") })
	}
	// The first is a usual share.
	deleteCluster("t3")
	awaitGone("t3")
	deleteCluster("t0")
	deleteCluster("t1")
	deleteCluster("t2")
	r.eventually([]string{"status"}, "the deletion of 18 names waits")
	config, err := r.cluster.OperatorConfig()
	lab.Must(t, err)

	has(t, r.ok("confirm", "--fleet-cluster", "tenants/t9"), "No deletion waits")
	one := r.ok("confirm", "--yes", "--fleet-cluster", "tenants/t0")
	has(t, one, "private delete api.t0.tenants.example.test")
	hasNot(t, one, "t1.tenants")
	awaitGone("t0")
	r.eventually([]string{"status"}, "the deletion of 12 names waits")

	// A script's next command may still have read the first plan.
	r.cluster.Kubectl("", "annotate", "--overwrite", "mdnsconfig", "instance",
		v1alpha1.ConfirmAnnotation+"="+config.Status.Providers[0].Waiting.Plan+":t1.tenants.example.test").OK(t)
	awaitGone("t1")
	r.eventually([]string{"status"}, "the deletion of 6 names waits")
	r.holds(r.zone, "etcd-0.t2.tenants.example.test", "10.0.2.1")
	r.ok("confirm", "--yes")
	awaitGone("t2")

	// Twelve names go at once. Six alone would be a usual share.
	var records []string
	for _, name := range []string{"api", "b", "c", "d", "e", "f"} {
		records = append(records, fmt.Sprint(name, ".t5.tenants.example.test A 192.0.2.85"), fmt.Sprint(name, ".t6.tenants.example.test A 192.0.2.86"))
	}
	web := lab.DNSEndpoint("web", records...)
	r.cluster.Apply(web)
	r.cluster.AwaitReady("web")
	r.cluster.Delete(web)
	r.eventually([]string{"status"}, "the deletion of 12 names waits")
	r.ok("confirm", "--yes", "--fleet-cluster", "tenants/t5")
	awaitGone("t5")
	r.eventually([]string{"status"}, "the deletion of 6 names waits")
	r.holds(r.zone, "api.t6.tenants.example.test", "192.0.2.86")
}

func TestConfirmForOneClusterFromAFile(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	own := r.masters(owner, oneZone, "fleet: {}")
	web := lab.DNSEndpoint("web", "web.t0.tenants.example.test A 192.0.2.80", "web.example.test A 192.0.2.81")
	r.ok("publish", "--yes", "--all", "-f", own, "-f", r.file(web))
	has(t, r.ok("confirm", "-f", own, "--fleet-cluster", "tenants/t1"), "No deletion waits")
	if output := r.ok("confirm", "--yes", "-f", own, "--fleet-cluster", "tenants/t0"); strings.Contains(output, "192.0.2.81") {
		t.Errorf("it shows a name outside the cluster:\n%s", output)
	}
	r.holds(r.zone, "web.t0.tenants.example.test")
	r.holds(r.zone, "web.example.test", "192.0.2.81")
}
