package operator_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

// plugin runs kubectl-masterdns against the cluster, and expects it to succeed.
func (w *world) plugin(args ...string) {
	w.t.Helper()
	command := lab.Command(w.t, append(w.aws.Env(), "KUBECONFIG="+w.Kubeconfig), lab.Binary(w.t, "kubectl-masterdns"), args...)
	lab.Run(w.t, command, "").OK(w.t)
}

func TestInstallersRecords(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	w.put("c-etcd-0", "A", "192.0.2.99")
	w.put("c-etcd-1", "A", "192.0.2.12")
	w.zone.Put(route53model.Set{Name: "c-api" + domain, Type: "A", Alias: &route53model.Alias{HostedZoneID: "ZELB", DNSName: "lb.elb.us-east-2.amazonaws.com."}})
	w.Apply(lab.ThreeMasters()...)
	w.neverWithout("c-etcd-0")
	apiUntouched, secondUntouched := w.untouched("c-api"), w.untouched("c-etcd-1")
	w.start()

	// The first holds an old address, and the second another live member's.
	w.awaitMembers("0=192.0.2.10 1=192.0.2.12 2=192.0.2.12")
	w.awaitStatus("masters", "an unmarked A record (lb.elb.us-east-2.amazonaws.com) is there", "oc masterdns adopt c-etcd-1.example.test")
	w.awaitCondition("Degraded", metav1.ConditionTrue, "Conflict")
	apiUntouched()
	secondUntouched()
}

func TestRemovedLeavesWhatIsNotOurs(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	w.put("c-etcd-0", "A", "192.0.2.10")
	w.put("c-etcd-1", "TXT", `"a stranger's note"`)
	w.Apply(append(lab.ThreeMasters(), lab.DNSEndpoint("mine", "*.apps.c.example.test A 192.0.2.6", "example.test MX 10 mail.example.test"))...)
	w.start()
	w.AwaitReady("masters")
	w.AwaitReady("mine")

	other := join(t, w.aws, w.zone, lab.OpenShiftMachines)
	other.Apply(lab.Master("d-master-0", "192.0.2.50"), lab.BareConfig("clusterName: d", "baseDomain: example.test", route53))
	other.operator = other.StartOperator(w.aws.Env())
	other.AwaitReady("masters")

	w.configure("managementState: Removed")
	w.awaitCondition("Available", metav1.ConditionFalse, "Removed")
	var left []string
	for _, set := range w.zone.Sets() {
		left = append(left, strings.TrimSuffix(set.Name, domain+".")+" "+set.Type)
	}
	const want = "example.test. NS, example.test. SOA, c-etcd-0 A, c-etcd-1 TXT, d-api A, _masterdns.d-api TXT, d-etcd-0 A, _masterdns.d-etcd-0 TXT, " +
		"_etcd-server-ssl._tcp.d SRV, _masterdns._etcd-server-ssl._tcp.d TXT"
	if got := strings.Join(left, ", "); got != want {
		t.Fatalf("the zone has\n%s\nwant\n%s", got, want)
	}

	w.configure()
	w.awaitMembers("0=192.0.2.10 1=192.0.2.11 2=192.0.2.12")
}

func TestUnmanagedWritesNothing(t *testing.T) {
	w := running(t)
	w.configure("managementState: Unmanaged")
	w.awaitStatus("masters", "reason: Unmanaged")
	batches := len(w.aws.Batches())
	w.Apply(lab.Master("c-master-0", "192.0.2.20"), lab.DNSEndpoint("mine", "www.example.test A 192.0.2.80"))
	w.awaitStatus("mine", "reason: Unmanaged")
	if changes := w.changes(batches, ""); len(changes) > 0 {
		t.Fatalf("wrote while Unmanaged: %q", changes)
	}
	w.configure()
	w.await("c-etcd-0", "A", "192.0.2.20")
	w.await("www", "A", "192.0.2.80")
}

func TestBadRecordsFailAlone(t *testing.T) {
	w := running(t)
	w.put("taken", "CNAME", "elsewhere.example.net.")
	w.put("theirs", "A", "192.0.2.81")
	w.put("a-theirs", "TXT", `"heritage=external-dns,external-dns/owner=default"`)
	w.zone.Protect("locked"+domain, "A")
	batches := len(w.aws.Batches())
	w.Apply(lab.DNSEndpoint("mine",
		"taken.example.test A 192.0.2.80", "empty..example.test A 192.0.2.80", "outside.example.org A 192.0.2.80", "typo.example.test A 192.0.2.800",
		"theirs.example.test A 192.0.2.81", "c-etcd-0.example.test A 192.0.2.80", "Good.Example.TEST. a 192.0.2.80"))
	w.awaitStatus("mine", "an unmarked CNAME record (elsewhere.example.net) is there", "has an empty label", "outside the zone example.test",
		`"192.0.2.800" is not an address`, `an external-dns with owner ID "default"`, "DNSEndpoint masters claims this name too")
	w.await("good", "A", "192.0.2.80")
	if changes := w.changes(batches, ""); len(w.aws.Batches()) != batches+1 || len(changes) != 2 {
		t.Errorf("want one write, of the good record and its marker: %q", changes)
	}

	w.Apply(lab.DNSEndpoint("second", "locked.example.test A 192.0.2.82", "good.example.test A 192.0.2.82", "other.example.test A 192.0.2.82"))
	w.await("other", "A", "192.0.2.82")
	w.awaitStatus("second", "state: Failed", "DNSEndpoint mine claims this name too")
	w.awaitCondition("Degraded", metav1.ConditionFalse, "AsExpected")

	// A typo in a published record deletes nothing, and the loser of a clash takes over when the winner goes.
	w.Apply(lab.DNSEndpoint("mine", "good.example.test A 192.0.2.8O"))
	w.awaitStatus("mine", `"192.0.2.8O" is not an address`)
	w.barrier()
	w.expect("good", "A", "192.0.2.80")
	w.neverWithout("good")
	w.Delete(lab.DNSEndpoint("mine"))
	w.await("good", "A", "192.0.2.82")
}

func TestSpellingsOfOneRecordWriteNothing(t *testing.T) {
	w := running(t)
	w.Apply(lab.DNSEndpoint("mine", "_x._tcp.example.test SRV 0 10 80 c-etcd-0.example.test.", "v6.example.test AAAA 2001:db8::1"))
	w.AwaitReady("mine")
	untouched := w.untouched("")
	w.Apply(lab.DNSEndpoint("mine", "_X._tcp.example.test. SRV 0  10 080 C-etcd-0.example.test", "v6.example.test AAAA 2001:DB8:0::1"))
	w.AwaitReady("mine")
	untouched()
}

func TestTTLAloneIsOneUpdateInPlace(t *testing.T) {
	w := running(t)
	w.neverWithout("c-etcd-0", "c-api")
	batches := len(w.aws.Batches())
	w.configure("ttlSeconds: 5")
	w.awaitStatus("masters", "observedGeneration: 2 recordCount")
	w.AwaitReady("masters")
	if set, _ := w.zone.Get("c-etcd-0"+domain, "A"); set.TTL != 5 || len(w.aws.Batches()) != batches+1 {
		t.Errorf("the TTL is %d after %d writes, want 5 after 1", set.TTL, len(w.aws.Batches())-batches)
	}
}

func TestAPITargetChangesTypeAndBack(t *testing.T) {
	w := running(t)
	const balancer = "c-int-0123456789abcdef.elb.us-east-2.amazonaws.com"
	for _, step := range []struct{ target, kind, value, absent string }{
		{"lb.example.net", "CNAME", "lb.example.net.", "A"},
		{"192.0.2.5", "A", "192.0.2.5", "CNAME"},
		{balancer, "A", balancer + ".", "CNAME"},
		{"lb.example.net", "CNAME", "lb.example.net.", "A"},
		{"2001:db8::5", "AAAA", "2001:db8::5", "CNAME"},
	} {
		w.configure(`api: {targets: ["` + step.target + `"]}`)
		w.await("c-api", step.kind, step.value)
		w.expect("c-api", step.absent)
		w.AwaitReady("masters")
	}
}

func TestRebuiltClusterTakesOverWithOneCommand(t *testing.T) {
	old := running(t)
	old.operator.Stop()
	w := join(t, old.aws, old.zone, lab.OpenShiftMachines)
	w.Apply(lab.Master("c-master-0", "192.0.2.20"), lab.Master("c-master-1", "192.0.2.21"), lab.Master("c-master-2", "192.0.2.22"))
	untouched := w.untouched("")
	w.start()
	config, err := old.OperatorConfig()
	lab.Must(t, err)
	w.awaitStatus("masters", "reason: Conflict", "adopt --from-owner", config.Status.Settings.OwnerID)
	untouched()

	w.plugin("adopt", "--from-owner", config.Status.Settings.OwnerID, "--yes")
	w.awaitMembers("0=192.0.2.20 1=192.0.2.21 2=192.0.2.22")
	w.AwaitReady("masters")
}

func TestInternalValuesNeverReachTheExternalView(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	public := w.publicZone()
	w.Apply(lab.Machine{Name: "c-master-0", Addresses: []string{"192.0.2.10"}, External: []string{"203.0.113.10"}}.OpenShift())
	w.start(twoViews)
	public.await("c-api", "A", "203.0.113.10")
	w.Apply(strings.Replace(lab.DNSEndpoint("mine", "a.example.test A 192.0.2.10", "b.example.test CNAME c-etcd-0.example.test",
		"c-etcd-1.example.test A 203.0.113.1", "www.example.test A 203.0.113.80"), "spec: {", "spec: {view: External, ", 1))
	public.await("www", "A", "203.0.113.80")
	w.awaitStatus("mine", "192.0.2.10 is internal", "c-etcd-0.example.test is internal", "c-etcd-1.example.test is internal")
	if sets := public.zone.Sets(); len(sets) != 6 {
		t.Errorf("the public zone should have its SOA and NS, and two names with their markers: %v", sets)
	}
	w.expect("www", "A")
}

func TestTwoProvidersOnOneZoneWriteNothing(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	w.Apply(lab.ThreeMasters()...)
	w.start("providers: [{name: aws, route53: {zoneID: Z1}}, {name: public, view: External, route53: {zone: example.test}}]")
	w.awaitStatus("masters", "provider public has the same zone")
	if changes := w.changes(0, ""); len(changes) > 0 {
		t.Errorf("wrote: %q", changes)
	}
	w.configure()
	w.AwaitReady("masters")
}

func TestDelegationIsNamed(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	w.put("c", "NS", "ns.example.net.")
	w.Apply(lab.ThreeMasters()...)
	untouched := w.untouched("")
	w.start("naming: Subdomain")
	w.awaitStatus("masters", `reason: Failed status: "False"`, "the zone delegates c.example.test to other servers")
	untouched()
}
