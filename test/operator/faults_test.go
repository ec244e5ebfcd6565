package operator_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

func TestAPIServerRejectsABadConfigByField(t *testing.T) {
	w := newWorld(t)
	for spec, want := range map[string]string{
		"clusterName: a.b":                                                "spec.clusterName",
		"baseDomain: exa mple.test":                                       "spec.baseDomain",
		"ownerID: 'a,b=c'":                                                "spec.ownerID",
		"ttlSeconds: -1":                                                  "spec.ttlSeconds",
		"naming: flat":                                                    "spec.naming",
		"machineNetworks: [192.0.2.0]":                                    "spec.machineNetworks[0]",
		"api: {targets: [192.0.2.5, lb.example.net]}":                     "spec.api.targets",
		"ingress: {externalTargets: [192.0.2.500]}":                       "spec.ingress.externalTargets",
		"providers: [{name: a}]":                                          "spec.providers[0]: Invalid value: \"object\": set exactly one of",
		"providers: [{name: a, coreDNS: {}, route53: {}}]":                "set exactly one of",
		"providers: [{name: a, view: External, coreDNS: {}}]":             "spec.providers[0].view",
		"providers: [{name: a, route53: {zoneID: Z1, zoneTags: {a: b}}}]": "spec.providers[0].route53",
		"providers: [{name: a, route53: {zoneID: Z1}}, {name: b, route53: {zoneID: Z1}}]": "a zone takes one provider",
		"providers: [{name: a, rfc2136: {zone: example.test}}]":                           "spec.providers[0].rfc2136.server",
		"providers: [{name: a, webhook: {zone: example.test, url: 'http://u:p@h'}}]":      "spec.providers[0].webhook.url",
		"providers: [" + repeat(17, "{name: p%d, coreDNS: {}}") + "]":                     "at most 16",
	} {
		if err := w.TryApply(lab.BareConfig(spec)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want a refusal with %q", spec, err, want)
		}
	}
	if err := w.TryApply(strings.Replace(lab.Config(), "instance", "other", 1)); err == nil {
		t.Error("a config with another name was accepted")
	}
	if err := w.TryApply(lab.DNSEndpoint("big", "a.example.test A "+repeat(v1alpha1.MaxTargets+1, "192.0.2.%d"))); err == nil {
		t.Error("a record with too many targets was accepted")
	}
	if err := w.TryApply(strings.Replace(lab.DNSEndpoint("big"), "[]", "["+repeat(v1alpha1.MaxEndpoints+1, "{dnsName: h%d}")+"]", 1)); err == nil {
		t.Error("a DNSEndpoint with too many records was accepted")
	}
	// An agent would store these, and then be unable to read its snapshot.
	for _, fields := range []string{"slot: 100", "slot: 0, machine: My Machine", "slot: 0, uid: a_b"} {
		object := strings.Replace(lab.DNSEndpoint("mine"), "endpoints: []", "members: [{dnsName: a, state: Held, "+fields+"}]", 1)
		if err := w.TryApply(object); err == nil || !strings.Contains(err.Error(), "spec.members[0]") {
			t.Errorf("a member with %s gave %v", fields, err)
		}
	}
	w.Apply(lab.BareConfig("clusterName: C", "baseDomain: Example.TEST.", "api: {targets: [LB.example.net.]}"))
}

func repeat(count int, format string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func TestFirstInstallOnPlainKubernetesSaysWhatToSet(t *testing.T) {
	w := newWorld(t)
	w.operator = w.StartOperator(w.aws.Env())
	w.awaitCondition("Available", metav1.ConditionFalse, "NoSettings")
	w.awaitStatus("instance", "set spec.clusterName and spec.baseDomain")
	w.Kubectl(lab.Config("logLevel: debug", route53), "apply", "--server-side", "-f", "-").OK(t)
	w.operator.AwaitLog(`"level":"DEBUG`)
}

func TestZoneThatIsMissingOrAmbiguous(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	w.publicZone()
	w.aws.AddZone(route53model.ZoneSpec{ID: "Z3", Name: "c.example.test"})
	w.Apply(lab.ThreeMasters()...)
	w.start("providers: [{name: aws, route53: {zoneID: ZNONE}}]")
	w.awaitCondition("Available", metav1.ConditionFalse, "ProviderFailed")
	w.awaitStatus("masters", "state: Failed", "ZNONE")

	w.configure("naming: Subdomain", "providers: [{name: any, route53: {}}]")
	w.awaitStatus("instance", "Z1", "Z2", "Z3")
	if changes := w.changes(0, ""); len(changes) > 0 {
		t.Fatalf("wrote to a zone that was not chosen: %q", changes)
	}
	w.configure("naming: Subdomain")
	w.awaitMembersOf("etcd-%d.c", srvName, "0=192.0.2.10 1=192.0.2.11 2=192.0.2.12")
	for _, batch := range w.aws.Batches() {
		if batch.Zone != w.zone {
			t.Errorf("wrote to zone %s", batch.Zone.ID)
		}
	}
}

func TestReadyWaitsForINSYNCAndForNameservers(t *testing.T) {
	w := running(t)
	w.aws.Hold()
	w.Apply(lab.Master("c-master-0", "192.0.2.20"))
	w.awaitStatus("masters", `reason: Pending status: "False"`, "waiting for the provider to confirm")
	w.aws.Release()
	w.AwaitReady("masters")

	silent := lab.FreeAddress(t)
	w.configure("providers: [{name: aws, route53: {zoneID: Z1}, nameservers: ['" + silent + "']}]")
	w.awaitStatus("masters", `status: "False"`, "nameserver "+silent+" does not answer")

	agent := w.StartAgent()
	w.configure("providers: [{name: aws, route53: {zoneID: Z1}, nameservers: ['" + agent.Address + "']}, {name: nodes, coreDNS: {}, nameservers: ['" + agent.Address + "']}]")
	w.awaitStatus("masters", "confirmed by aws, nodes")
	lab.AwaitAnswer(t, agent.Address, "c-etcd-0"+domain, record.A, "192.0.2.20")
}

func TestThrottlingIsExplainedAndOutlasted(t *testing.T) {
	w := running(t)
	w.aws.SetFault(route53model.Always(route53model.Throttle))
	w.Apply(lab.Master("c-master-0", "192.0.2.20"))
	w.awaitStatus("masters", "reason: Pending", "Route53 is throttling this account")
	w.aws.SetFault(nil)
	w.await("c-etcd-0", "A", "192.0.2.20")
	w.AwaitReady("masters")
}

func TestLostReplyIsNoConflict(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	w.Apply(lab.ThreeMasters()...)
	w.aws.SetFault(route53model.Once(route53model.Write, route53model.LoseReply))
	w.start()
	w.AwaitReady("masters")
	w.aws.SetFault(route53model.Once(route53model.Write, route53model.LoseReply))
	w.Apply(lab.Master("c-master-0", "192.0.2.20"))
	w.await("c-etcd-0", "A", "192.0.2.20")
	w.AwaitReady("masters")
	if events := w.Kubectl("", "get", "events").OK(t); len(w.aws.Batches()) != 2 || strings.Contains(events, "Conflict") {
		t.Errorf("want 2 writes and no Conflict, got %d and\n%s", len(w.aws.Batches()), events)
	}
}

func TestHungProviderHoldsUpNoOther(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	second := w.publicZone()
	w.Apply(lab.ThreeMasters()...)
	w.start("providers: [{name: aws, route53: {zoneID: Z1}}, {name: second, route53: {zoneID: Z2}}]")
	w.AwaitReady("masters")
	// The first provider's request is not answered until the second has made three changes.
	release := make(chan struct{})
	w.aws.SetFault(func(call route53model.Call) route53model.Fault {
		if call.ZoneID == "Z1" {
			<-release
		}
		return route53model.NoFault
	})
	func() {
		defer close(release)
		for _, address := range []string{"192.0.2.20", "192.0.2.21", "192.0.2.22"} {
			w.Apply(lab.Master("c-master-0", address))
			second.await("c-etcd-0", "A", address)
		}
		w.awaitStatus("masters", "c-master-0 Pending Published")
	}()
	w.await("c-etcd-0", "A", "192.0.2.22")
}

func TestCredentialsAreReadAgainWhenTheyChange(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	const secret = "hunter2-the-secret"
	keys := func(id string) string {
		return lab.Secret("keys", map[string]string{"aws_access_key_id": id, "aws_secret_access_key": secret})
	}
	w.aws.AcceptKeys("AKIAFIRST")
	w.Apply(lab.ThreeMasters()...)
	w.start("providers: [{name: aws, route53: {zoneID: Z1, secretRef: {name: keys}}}]")
	w.awaitStatus("masters", "state: Failed", "keys")
	w.Apply(lab.Secret("keys", map[string]string{"credentials": "[default\n" + secret}))
	w.awaitStatus("instance", "credentials")
	seen := w.describe("instance") + w.describe("masters")

	w.Delete(keys(""))
	w.Apply(keys("AKIAFIRST"))
	w.AwaitReady("masters")
	w.aws.AcceptKeys("AKIASECOND")
	w.Apply(lab.Master("c-master-0", "192.0.2.20"))
	w.awaitCondition("Degraded", metav1.ConditionTrue, "ProviderFailed")
	seen += w.describe("instance") + w.describe("masters")
	w.Apply(keys("AKIASECOND"))
	w.await("c-etcd-0", "A", "192.0.2.20")
	if seen += w.operator.Log() + w.Kubectl("", "get", "events").OK(t); strings.Contains(seen, secret) {
		t.Errorf("the secret leaked: %s", seen)
	}
}

func TestSteadyStreamOfChangesIsPublishedAsItGoes(t *testing.T) {
	w := running(t)
	// Changes go on until three writes have been made, so any debounce would wait for ever.
	var writes atomic.Int32
	w.aws.OnBatch(func(route53model.Batch) { writes.Add(1) })
	address, deadline := "", time.Now().Add(lab.Patience)
	for i := 0; writes.Load() < 3; i++ {
		if time.Now().After(deadline) {
			t.Fatalf("%d writes after %d changes", writes.Load(), i)
		}
		address = fmt.Sprintf("192.0.2.%d", 20+i%200)
		w.Apply(lab.Master("c-master-0", address))
	}
	w.await("c-etcd-0", "A", address)
}

func (w *world) lease() *coordinationv1.Lease {
	lease := &coordinationv1.Lease{}
	lab.Must(w.t, w.Client.Get(context.Background(), client.ObjectKey{Namespace: v1alpha1.Namespace, Name: "master-dns-operator"}, lease))
	return lease
}

func TestStandbyTakesOver(t *testing.T) {
	w := running(t)
	for i, end := range []func(*lab.Process){(*lab.Process).Stop, (*lab.Process).Kill} {
		standby := w.StartOperator(w.aws.Env())
		standby.AwaitLog("Attempting to acquire")
		if w.barrier(); strings.Contains(standby.Log(), "Leading") {
			t.Fatal("two replicas lead")
		}
		start, address := time.Now(), fmt.Sprintf("192.0.2.2%d", i)
		end(w.operator.Process)
		if holder := *w.lease().Spec.HolderIdentity; i == 0 && strings.HasSuffix(holder, w.operator.Health) {
			t.Errorf("after a clean stop the lease is still %s's", holder)
		}
		w.Apply(lab.Master("c-master-0", address))
		w.await("c-etcd-0", "A", address)
		t.Logf("%s: published after %s", []string{"clean stop", "kill -9"}[i], time.Since(start).Round(time.Millisecond))
		w.operator = standby
	}
}

func TestOperatorWaitsForAnAbsentAPIServer(t *testing.T) {
	w := running(t)
	w.noDeletions()
	credentials := w.KubeconfigFor("master-dns-operator")
	w.Stop()
	w.operator.AwaitLog("No longer leading")
	late := lab.Start(t, w.aws.Env(), lab.Binary(t, "master-dns-operator"), "--kubeconfig", credentials)
	late.AwaitLog("connection refused")
	w.Start()
	w.Apply(lab.Master("c-master-0", "192.0.2.20"))
	w.await("c-etcd-0", "A", "192.0.2.20")
	if !w.operator.Running() || !late.Running() {
		t.Error("an operator exited")
	}
}

func TestStandbyHearsOfACleanStop(t *testing.T) {
	w := running(t)
	// A poll may by chance come before the news does, so the standby has several tries.
	for range 8 {
		standby := w.StartOperator(w.aws.Env())
		standby.AwaitLog("Attempting to acquire")
		w.barrier()
		w.operator.Stop()
		standby.AwaitLog("Leading")
		if w.operator = standby; strings.Count(standby.Log(), "Attempting to acquire") > 1 {
			return
		}
	}
	t.Error("the standby always waited for its next poll")
}
