package operator_test

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

// noDeletions fails the test if any name that the zone has now ever goes.
func (w *world) noDeletions() {
	var names []string
	for _, set := range w.zone.Sets() {
		if set.Type == "A" {
			names = append(names, set.Name[:len(set.Name)-len(domain)-1])
		}
	}
	w.neverWithout(names...)
}

func TestDeletedConfigDeletesNothingAndStaysDeleted(t *testing.T) {
	w := running(t)
	batches := len(w.aws.Batches())
	w.Delete(lab.Config())
	w.awaitStatus("masters", "there is no MasterDNSOperatorConfig named instance")
	w.Apply(lab.Master("c-master-0", "192.0.2.20"), lab.DNSEndpoint("mine", "www.example.test A 192.0.2.80"))
	w.restart()
	w.Apply(lab.DNSEndpoint("later"))
	w.awaitStatus("later", "reason: NoSettings")
	if _, err := w.OperatorConfig(); err == nil || len(w.aws.Batches()) != batches {
		t.Fatalf("the config came back (%v), or something was written: %q", err, w.changes(batches, ""))
	}
	w.configure()
	w.await("c-etcd-0", "A", "192.0.2.20")
}

func TestMistypedDomainDeletesNothingUntilConfirmed(t *testing.T) {
	w := newWorld(t)
	w.Apply(node("cp-0", "192.0.2.10").YAML())
	w.start("nodeRecords: Enabled", "ingress: {targets: [192.0.2.6]}")
	w.AwaitReady("masters")
	w.AwaitReady("nodes")
	w.noDeletions()
	w.Apply(lab.BareConfig("clusterName: c", "baseDomain: exmaple.test", "nodeRecords: Enabled", "ingress: {targets: [192.0.2.6]}", route53))
	waits := func() {
		w.awaitCondition("Degraded", metav1.ConditionTrue, "DeletionWaits")
		w.awaitStatus("instance", "count: 5", "name: c-api.example.test reason: VitalName", "name: cp-0.c.example.test reason: Renamed")
		w.awaitStatus("masters", "outside the zone", "its deletion waits")
		w.barrier()
	}
	waits()
	w.restart()
	waits()

	w.configure("nodeRecords: Enabled", "ingress: {targets: [192.0.2.6]}")
	w.awaitCondition("Degraded", metav1.ConditionFalse, "AsExpected")
	w.AwaitReady("masters")

	w.aws.OnBatch(nil)
	w.configure("naming: Subdomain", "nodeRecords: Enabled", "ingress: {targets: [192.0.2.6]}")
	w.await("etcd-0.c", "A", "192.0.2.10")
	w.expect("c-etcd-0", "A", "192.0.2.10")
	w.confirm(2)
	w.await("c-etcd-0", "A")
	w.await("c-api", "A")
	w.AwaitReady("masters")
}

func hosts(count int) []string {
	var records []string
	for i := range count {
		records = append(records, fmt.Sprintf("h%02d.example.test A 198.51.100.%d", i, 100+i))
	}
	return records
}

func TestUnusualShareWaitsForConsent(t *testing.T) {
	w := running(t)
	w.Apply(lab.DNSEndpoint("mine", hosts(30)...))
	w.AwaitReady("mine")
	w.Apply(lab.DNSEndpoint("mine", hosts(24)...))
	w.await("h24", "A")
	w.AwaitReady("mine")
	w.awaitStatus("instance", "recentDeletions: - count:")

	// Six more would be usual alone. With the six before the restart they are not.
	w.restart()
	w.Apply(lab.DNSEndpoint("mine", hosts(18)...))
	w.awaitStatus("mine", "reason: DeletionWaits", "an unusual share")
	w.annotate("masterdns.operator.openshift.io/confirm", "0123456789ab")
	w.barrier()
	w.expect("h18", "A", "198.51.100.118")
	w.confirm(6)
	w.await("h18", "A")
	w.AwaitReady("mine")
}

func TestOnlyASeenDeletionDeletes(t *testing.T) {
	w := running(t)
	w.Apply(lab.DNSEndpoint("seen", "seen.example.test A 192.0.2.80"), lab.DNSEndpoint("unseen", "unseen.example.test A 192.0.2.81"),
		lab.DNSEndpoint("edited", "stays.example.test A 192.0.2.82", "dropped.example.test A 192.0.2.83"))
	w.AwaitReady("seen")
	w.AwaitReady("unseen")
	w.AwaitReady("edited")
	w.Delete(lab.DNSEndpoint("seen"))
	w.await("seen", "A")
	w.await("_masterdns.seen", "TXT")

	w.operator.Stop()
	w.Delete(lab.DNSEndpoint("unseen"))
	w.Apply(lab.DNSEndpoint("edited", "stays.example.test A 192.0.2.82"))
	w.restart()
	w.await("dropped", "A")
	w.awaitStatus("instance", "name: unseen.example.test reason: Orphan")
	w.awaitCondition("Degraded", metav1.ConditionFalse, "AsExpected")
	w.expect("unseen", "A", "192.0.2.81")
	w.confirm(1)
	w.await("unseen", "A")
}

func TestUninstallDeletesNothing(t *testing.T) {
	w := running(t)
	w.Apply(lab.DNSEndpoint("first", "first.example.test A 192.0.2.80"), lab.DNSEndpoint("second", "second.example.test A 192.0.2.81"))
	w.AwaitReady("first")
	w.AwaitReady("second")
	w.noDeletions()
	// With no namespace controller here, the test deletes the object as that controller would.
	w.Kubectl("", "delete", "namespace", "openshift-master-dns", "--wait=false").OK(t)
	w.Delete(lab.DNSEndpoint("first"))
	w.awaitStatus("instance", "name: first.example.test reason: Orphan")
	w.Kubectl("", "delete", "crd", "dnsendpoints.masterdns.operator.openshift.io").OK(t)
	w.awaitStatus("instance", "name: second.example.test reason: Orphan", "name: c-etcd-0.example.test reason: Orphan")
}

func TestProviderOrZoneTakenOutKeepsItsRecords(t *testing.T) {
	w := running(t)
	second := w.publicZone()
	w.noDeletions()
	w.configure("providers: [{name: aws, route53: {zoneID: Z2}}]")
	second.awaitMembers("0=192.0.2.10 1=192.0.2.11 2=192.0.2.12")
	w.Apply(lab.Master("c-master-0", "192.0.2.20"))
	second.await("c-etcd-0", "A", "192.0.2.20")
	w.configure("providers: []")
	w.awaitStatus("masters", "reason: NoProvider")
	w.awaitMembers("0=192.0.2.10 1=192.0.2.11 2=192.0.2.12")
	second.awaitMembers("0=192.0.2.20 1=192.0.2.11 2=192.0.2.12")
}

// nextSecond waits until a new object would have a later creation time than all before it.
func nextSecond() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) }

func TestEtcdRestoreDoesNotTurnTimeBack(t *testing.T) {
	w := running(t)
	w.Stop()
	restore := w.Backup()
	w.Start()
	nextSecond()
	w.replace(lab.Master("c-master-0"), lab.Master("c-master-0", "192.0.2.20"))
	w.awaitMembers("0=192.0.2.20 1=192.0.2.11 2=192.0.2.12")
	w.replace(lab.Master("c-master-1"), lab.Master("c-master-3", "192.0.2.23"))
	w.Apply(lab.DNSEndpoint("later", "later.example.test A 192.0.2.80"))
	w.awaitMembers("0=192.0.2.20 2=192.0.2.12 3=192.0.2.23")
	w.AwaitReady("later")

	w.noDeletions()
	memberUntouched, srvUntouched := w.untouched("c-etcd-0"), w.untouched(srvName)
	w.Stop()
	restore()
	w.Start()
	w.awaitStatus("masters", "the zone keeps 192.0.2.20 from a newer Machine", "outdated: true")
	w.awaitStatus("instance", "name: c-etcd-3.example.test reason: Orphan", "name: later.example.test reason: Orphan")
	memberUntouched()
	srvUntouched()
	w.await("c-api", "A", "192.0.2.11", "192.0.2.12", "192.0.2.20")

	w.plugin("adopt", "etcd-0", "--yes")
	w.await("c-etcd-0", "A", "192.0.2.10")
	w.awaitStatus("masters", "adopted: true")
	if !w.operator.Running() {
		t.Error("the operator exited while the API server was away")
	}
}

func TestDriftIsRepairedUnasked(t *testing.T) {
	w := running(t)
	w.Apply(lab.DNSEndpoint("mine", "www.example.test A 192.0.2.80"))
	w.AwaitReady("mine")
	w.put("c-etcd-0", "A", "192.0.2.66")
	w.zone.Delete("c-etcd-1"+domain, "A")
	w.zone.Delete("_masterdns.c-etcd-2"+domain, "TXT")
	w.zone.Put(route53model.Set{Name: "www" + domain, Type: "A", TTL: 60, Values: []string{"192.0.2.67"}})
	w.awaitMembers("0=192.0.2.10 1=192.0.2.11 2=192.0.2.12")
	w.await("www", "A", "192.0.2.80")
	w.awaitStatus("masters", "from: 192.0.2.66", "why: drift repaired at aws", "why: adopted at aws")
}
