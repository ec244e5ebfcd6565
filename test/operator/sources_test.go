package operator_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

func capi(namespace, cluster, name, address string) string {
	return lab.Machine{Name: name, Addresses: []string{address}}.ClusterAPI(namespace, cluster)
}

func TestOnlyOurClusterAPIClusterIsInMasters(t *testing.T) {
	w := newWorld(t, lab.ClusterAPIMachines)
	w.Apply(lab.Namespace("a"), lab.Namespace("b"),
		capi("a", "c", "c-0", "192.0.2.10"), capi("a", "d", "d-1", "192.0.2.21"), capi("b", "e", "e-2", "192.0.2.32"))
	w.start()
	w.awaitMembers("0=192.0.2.10")
	w.await("c-api", "A", "192.0.2.10")
}

func TestSeveralClustersThatCouldBeOursWriteNothing(t *testing.T) {
	w := newWorld(t, lab.ClusterAPIMachines)
	w.Apply(lab.Namespace("a"), lab.Namespace("b"), capi("a", "c", "c-0", "192.0.2.10"), capi("b", "c", "c-0", "192.0.2.20"))
	untouched := w.untouched("")
	w.start()
	w.awaitStatus("instance", "several Cluster API clusters could be this one (a/c, b/c)")
	w.awaitCondition("Degraded", metav1.ConditionTrue, "NoMembers")
	untouched()

	w.configure("clusterNamespace: b")
	w.awaitMembers("0=192.0.2.20")
	w.awaitCondition("Degraded", metav1.ConditionFalse, "AsExpected")
}

func TestAPIInstalledLaterTakesOverFromNodes(t *testing.T) {
	w := newWorld(t)
	w.Apply(node("cp-a", "192.0.2.10").YAML(), node("cp-b", "192.0.2.11").YAML())
	w.start()
	w.awaitMembers("0=192.0.2.10 1=192.0.2.11")

	w.InstallCRDs(lab.ClusterAPIMachines)
	second := lab.Machine{Name: "m-bbbbb", Addresses: []string{"192.0.2.11"}, Node: "cp-b"}.ClusterAPI("a", "management")
	w.Apply(lab.Namespace("a"), second, lab.Machine{Name: "m-zzzzz", Addresses: []string{"192.0.2.10"}, Node: "cp-a"}.ClusterAPI("a", "management"))
	w.awaitStatus("masters", "machine: m-bbbbb", "machine: m-zzzzz")
	w.AwaitReady("masters")
	w.awaitMembers("0=192.0.2.10 1=192.0.2.11")
}

func TestClusterAPIV1beta1(t *testing.T) {
	w := newWorld(t, lab.ClusterAPIMachines)
	w.Kubectl("", "patch", "crd", "machines.cluster.x-k8s.io", "--type=json", "-p", `[
		{"op": "test", "path": "/spec/versions/1/name", "value": "v1beta2"}, {"op": "replace", "path": "/spec/versions/1/served", "value": false},
		{"op": "replace", "path": "/spec/versions/1/storage", "value": false}, {"op": "replace", "path": "/spec/versions/0/storage", "value": true}]`).OK(t)
	machine := strings.NewReplacer("v1beta2", "v1beta1", "apiGroup: lab.example.test", "apiVersion: lab.example.test/v1").Replace(capi("a", "c", "c-0", "192.0.2.10"))
	w.Apply(lab.Namespace("a"), machine)
	w.start()
	w.awaitMembers("0=192.0.2.10")
}

const openShiftOnAWS = `apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata: {name: cluster}
spec: {}
status:
  infrastructureName: c-x7k2p
  apiServerURL: https://api.c.example.test:6443
  platformStatus: {type: AWS, aws: {region: us-east-2}}
---
apiVersion: config.openshift.io/v1
kind: DNS
metadata: {name: cluster}
spec:
  baseDomain: c.example.test
  privateZone: {tags: {Name: c-x7k2p-int, kubernetes.io/cluster/c-x7k2p: owned}}
  publicZone: {id: Z1}
`

func TestStockOpenShiftOnAWSNeedsNoConfig(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines, lab.Infrastructures, lab.DNSes, lab.ClusterOperators)
	public := w.zone
	w.zone = w.aws.AddZone(route53model.ZoneSpec{Name: "c.example.test", Private: true,
		Tags: map[string]string{"Name": "c-x7k2p-int", "kubernetes.io/cluster/c-x7k2p": "owned"}})
	for _, name := range []string{"api", "api-int", "*.apps"} {
		w.zone.Put(route53model.Set{Name: name + ".c" + domain, Type: "A", Alias: &route53model.Alias{HostedZoneID: "ZELB", DNSName: "lb.elb.us-east-2.amazonaws.com."}})
	}
	w.Apply(append(lab.ThreeMasters(), openShiftOnAWS,
		lab.Secret("aws-credentials", map[string]string{"aws_access_key_id": route53model.AccessKeyID, "aws_secret_access_key": route53model.SecretAccessKey}))...)
	w.operator = w.StartOperator([]string{"AWS_ENDPOINT_URL=" + w.aws.URL, "RELEASE_VERSION=4.99.0"})

	w.awaitMembersOf("etcd-%d.c", srvName, "0=192.0.2.10 1=192.0.2.11 2=192.0.2.12")
	w.AwaitReady("masters")
	w.awaitCondition("Available", metav1.ConditionTrue, "AsExpected")
	w.awaitStatus("instance", "clusterName: c ", "baseDomain: example.test", "naming: Subdomain", "ownerID: c-x7k2p")
	for _, change := range w.changes(0, "") {
		if strings.Contains(change, "api") || strings.Contains(change, "apps") {
			t.Errorf("a load balancer's name was touched: %s", change)
		}
	}
	if len(public.Sets()) != 2 {
		t.Errorf("the public zone was written to: %v", public.Sets())
	}
	lab.Eventually(t, func() error {
		got := w.Kubectl("", "get", "clusteroperator", "master-dns", "--no-headers").Stdout
		if !strings.HasPrefix(strings.Join(strings.Fields(got), " "), "master-dns 4.99.0 True False False") {
			return fmt.Errorf("oc get co prints %q", got)
		}
		return nil
	})

	// What was discovered is remembered.
	w.Delete(openShiftOnAWS)
	w.restart()
	w.Apply(lab.Master("c-master-0", "192.0.2.20"))
	w.await("etcd-0.c", "A", "192.0.2.20")
}

func TestOnPremisesVIPsAreDiscovered(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines, lab.Infrastructures, lab.DNSes)
	w.Apply(lab.Master("c-master-0", "192.0.2.5", "192.0.2.6", "192.0.2.10"), lab.BareConfig(route53),
		strings.Replace(openShiftOnAWS, "{type: AWS, aws: {region: us-east-2}}",
			`{type: VSphere, vsphere: {apiServerInternalIPs: [192.0.2.5, "2001:db8::5"], ingressIPs: [192.0.2.6]}}`, 1))
	w.operator = w.StartOperator(w.aws.Env())
	w.awaitMembersOf("etcd-%d.c", srvName, "0=192.0.2.10")
	w.AwaitReady("masters")
	w.expect("api.c", "A", "192.0.2.5")
	w.expect("api-int.c", "AAAA", "2001:db8::5")
	w.expect("*.apps.c", "A", "192.0.2.6")
}

func TestPredecessorsObjectsAreTakenOverWithNoGap(t *testing.T) {
	w := newWorld(t, lab.LegacyMachines)
	w.Apply(lab.Namespace("openshift-cluster-api"), `apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-config-v1, namespace: kube-system}
data: {install-config: "{metadata: {name: c}, baseDomain: example.test}"}`)
	var records []string
	for slot := range 3 {
		name, address := fmt.Sprintf("c-etcd-%d", slot), fmt.Sprintf("192.0.2.1%d", slot)
		w.put(name, "A", address)
		records = append(records, name+domain+" A "+address)
		// The third Machine has gone, and its record must stay.
		if slot < 2 {
			w.Apply(lab.Machine{Name: fmt.Sprintf("c-master-%d", slot), Addresses: []string{address}}.Legacy())
		}
	}
	w.Kubectl(lab.DNSEndpoint("masters", records...)+"---\n"+lab.BareConfig("managementState: Managed", "automaticUpdates: true",
		"imagePullSpec: master-dns:latest", "imagePullPolicy: Always", `version: "4.0"`, `logging: {level: 4, vmodule: ""}`, route53),
		"apply", "--validate=strict", "-f", "-").OK(t)
	w.neverWithout("c-etcd-0", "c-etcd-1", "c-etcd-2")
	w.operator = w.StartOperator(w.aws.Env(), "--log-level", "warn")
	w.awaitMembers("0=192.0.2.10 1=192.0.2.11 2=192.0.2.12")
	w.AwaitReady("masters")
	if marker := w.zone.Values("_masterdns.c-etcd-0"+domain, "TXT"); len(marker) != 1 || !strings.Contains(marker[0], "adopted=A") {
		t.Errorf("the marker is %q, want it to say adopted", marker)
	}
}

func TestAPITargetsArePublishedBeforeAnyMachine(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	public := w.publicZone()
	w.start("naming: Subdomain", "api: {targets: [192.0.2.5], externalTargets: [203.0.113.5]}", "apiInt: {targets: [192.0.2.4]}",
		"ingress: {targets: [192.0.2.6], externalTargets: [Router.Example.NET.]}", twoViews)
	w.AwaitReady("masters")
	w.AwaitReady("masters-external")
	w.expect("api.c", "A", "192.0.2.5")
	w.expect("api-int.c", "A", "192.0.2.4")
	w.expect("*.apps.c", "A", "192.0.2.6")
	public.expect("api.c", "A", "203.0.113.5")
	public.expect("*.apps.c", "CNAME", "router.example.net.")
	public.expect("api-int.c", "A")
}

func TestFailedOrEmptyMachineListDeletesNothing(t *testing.T) {
	w := running(t, "api: {targets: [192.0.2.5]}")
	untouched := w.untouched("")
	w.Apply(node("cp-a", "192.0.2.99").YAML())
	w.Kubectl("", "delete", "crd", "machines.machine.openshift.io").OK(t)
	w.awaitStatus("masters", "no control-plane Machines or Nodes were found")
	untouched()

	w.InstallCRDs(lab.OpenShiftMachines)
	w.Kubectl("", "patch", "clusterrole", "master-dns-operator", "--type=json", "-p",
		`[{"op": "test", "path": "/rules/2/resources/0", "value": "machines"}, {"op": "remove", "path": "/rules/2"}]`).OK(t)
	w.restart()
	w.awaitCondition("Degraded", metav1.ConditionTrue, "CannotRead")
	w.awaitStatus("instance", "listing machines.machine.openshift.io", "forbidden")
	untouched()
}

func TestMastersEditedByHandIsStillPublished(t *testing.T) {
	w := running(t)
	w.configure("automaticUpdates: false")
	w.awaitCondition("Available", metav1.ConditionTrue, "AsExpected")
	w.Apply(lab.Master("c-master-1", "192.0.2.21"))
	w.Kubectl("", "patch", "dnsendpoint", "masters", "--type=json", "-p", `[{"op": "replace", "path": "/spec/endpoints/0/targets/0", "value": "192.0.2.99"}]`).OK(t)
	w.awaitMembers("0=192.0.2.99 1=192.0.2.11 2=192.0.2.12")
	w.configure()
	w.awaitMembers("0=192.0.2.10 1=192.0.2.21 2=192.0.2.12")
}
