package operator_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

func TestReplacementIsOneWriteAndARestartIsNone(t *testing.T) {
	w := running(t, "api: {targets: [192.0.2.5]}")
	w.neverWithout("c-etcd-0")
	srvUntouched := w.untouched(srvName)
	w.Delete(lab.Master("c-master-0"))
	w.awaitStatus("masters", "held: true")
	w.AwaitReady("masters")

	batches, reads := len(w.aws.Batches()), len(w.aws.Calls(route53model.Read))
	w.Apply(lab.Master("c-master-0", "192.0.2.20"))
	w.awaitMembers("0=192.0.2.20 1=192.0.2.11 2=192.0.2.12")
	w.AwaitReady("masters")
	if got := len(w.aws.Batches()) - batches; got != 1 {
		t.Errorf("the replacement took %d writes, want 1: %q", got, w.changes(batches, ""))
	}
	t.Logf("reads for the replacement: %d", len(w.aws.Calls(route53model.Read))-reads)
	srvUntouched()

	lab.Eventually(t, func() error {
		screen := w.Kubectl("", "describe", "dnsendpoint", "masters").OK(t)
		lines := strings.Split(screen, "\n")
		screen = strings.Join(strings.Fields(strings.Join(lines[max(len(lines)-24, 0):], " ")), " ")
		for _, want := range []string{
			"c-etcd-0.example.test A 192.0.2.20 c-master-0 Published",
			"c-etcd-0: 192.0.2.10 -> 192.0.2.20 (Machine c-master-0 replaced)",
		} {
			if !strings.Contains(screen, want) {
				return fmt.Errorf("the last screen of describe lacks %q: %s", want, screen)
			}
		}
		return nil
	})

	untouched := w.untouched("")
	before := w.AwaitReady("masters")
	w.restart()
	untouched()
	if after := w.AwaitReady("masters"); after.ResourceVersion != before.ResourceVersion {
		t.Errorf("a restart rewrote masters:\n%+v\n%+v", before.Status, after.Status)
	}
}

func TestSlotsComeFromTheEndOfTheName(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	w.Apply(lab.Master("c-x7k2p-master-7bq2k-0", "192.0.2.10"), lab.Master("cp-bcdfg-2", "192.0.2.12"))
	w.start()
	w.awaitMembers("0=192.0.2.10 2=192.0.2.12")
}

func hooked(name, address string) lab.Machine {
	return lab.Machine{Name: name, Addresses: []string{address}, Hook: true}
}

func TestSlotStaysUntilTheEtcdHookGoes(t *testing.T) {
	w := running(t)
	old := hooked("c-master-0", "192.0.2.10")
	w.Apply(old.OpenShift())
	w.Delete(old.OpenShift())
	w.Apply(lab.Master("c-master-bcdfg-0", "192.0.2.20"))
	w.awaitStatus("masters", "Machine c-master-bcdfg-0 waits for c-etcd-0, which c-master-0 still holds")
	w.await("c-api", "A", "192.0.2.11", "192.0.2.12", "192.0.2.20")
	w.expect("c-etcd-0", "A", "192.0.2.10")

	old.Hook, old.Finalizer = false, true
	w.Apply(old.OpenShift())
	w.awaitMembers("0=192.0.2.20 1=192.0.2.11 2=192.0.2.12")

	untouched := w.untouched("c-etcd-0")
	old.Hook = true
	w.Apply(old.OpenShift())
	w.awaitStatus("masters", "Machine c-master-0 waits for c-etcd-0, which c-master-bcdfg-0 still holds")
	w.restart()
	untouched()
}

func TestAllThreeDeletingWithSuccessors(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	for slot := range 3 {
		old := hooked(fmt.Sprintf("c-master-%d", slot), fmt.Sprintf("192.0.2.1%d", slot)).OpenShift()
		w.Apply(old)
		w.replace(old, lab.Master(fmt.Sprintf("c-master-bcdfg-%d", slot), fmt.Sprintf("192.0.2.2%d", slot)))
	}
	w.start()
	w.awaitMembers("0=192.0.2.10 1=192.0.2.11 2=192.0.2.12")
}

func TestMemberUnderANewSlotReplacesAHeldOne(t *testing.T) {
	w := running(t)
	successor := lab.Machine{Name: "c-master-3", Addresses: []string{"192.0.2.13"}}
	w.replace(lab.Master("c-master-0"), successor.OpenShift())
	w.awaitMembers("1=192.0.2.11 2=192.0.2.12 3=192.0.2.13")
	w.await("_masterdns.c-etcd-0", "TXT")

	successor.Index = "0"
	w.Apply(successor.OpenShift())
	w.awaitMembers("0=192.0.2.13 1=192.0.2.11 2=192.0.2.12")
}

func kubeadm(name, address string) string {
	return lab.Machine{Name: name, Addresses: []string{address}}.ClusterAPI("a", "c")
}

func controlPlane(replicas int) string {
	return fmt.Sprintf(`apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: cp, namespace: a, labels: {cluster.x-k8s.io/cluster-name: c}}
spec:
  replicas: %d
  version: v1.34.0
  machineTemplate: {spec: {infrastructureRef: {apiGroup: lab.example.test, kind: LabMachineTemplate, name: cp}}}
`, replicas)
}

func TestRandomNamesKeepTheirSlotsThroughARollingUpdate(t *testing.T) {
	w := newWorld(t, lab.ClusterAPIMachines)
	w.Apply(lab.Namespace("a"))
	w.start()
	old := []string{kubeadm("cp-x7k2p", "192.0.2.10"), kubeadm("cp-bq9zd", "192.0.2.11"), kubeadm("cp-mmw4t", "192.0.2.12")}
	for slot, machine := range old {
		w.Apply(machine)
		w.await(fmt.Sprintf("c-etcd-%d", slot), "A", fmt.Sprintf("192.0.2.1%d", slot))
	}
	w.awaitMembers("0=192.0.2.10 1=192.0.2.11 2=192.0.2.12")
	w.AwaitReady("masters")
	untouched := w.untouched("")
	w.restart()
	untouched()

	for i, step := range []struct{ name, surged, after string }{
		{"cp-h2m4n", "0=192.0.2.10 1=192.0.2.11 2=192.0.2.12 3=192.0.2.20", "1=192.0.2.11 2=192.0.2.12 3=192.0.2.20"},
		{"cp-24567", "0=192.0.2.21 1=192.0.2.11 2=192.0.2.12 3=192.0.2.20", "0=192.0.2.21 2=192.0.2.12 3=192.0.2.20"},
		{"cp-zzb5c", "0=192.0.2.21 1=192.0.2.22 2=192.0.2.12 3=192.0.2.20", "0=192.0.2.21 1=192.0.2.22 3=192.0.2.20"},
	} {
		w.Apply(kubeadm(step.name, fmt.Sprintf("192.0.2.2%d", i)))
		w.awaitMembers(step.surged)
		w.Delete(old[i])
		w.awaitMembers(step.after)
	}
}

func TestScalingFromFiveToThree(t *testing.T) {
	w := newWorld(t, lab.ClusterAPIMachines, lab.KubeadmControlPlanes)
	w.Apply(lab.Namespace("a"), controlPlane(5))
	for slot := range 5 {
		w.Apply(kubeadm(fmt.Sprintf("cp-%d", slot), fmt.Sprintf("192.0.2.1%d", slot)))
	}
	w.start()
	const five = "0=192.0.2.10 1=192.0.2.11 2=192.0.2.12 3=192.0.2.13 4=192.0.2.14"
	w.awaitMembers(five)
	w.Delete(kubeadm("cp-4", ""))
	w.awaitStatus("masters", "held: true")
	w.awaitMembers(five)

	w.Apply(controlPlane(3))
	w.Delete(kubeadm("cp-0", ""))
	w.awaitMembers("1=192.0.2.11 2=192.0.2.12 3=192.0.2.13")
}

func node(name, address string) lab.Node { return lab.Node{Name: name, Addresses: []string{address}} }

func TestNewcomerTakesADeadNodesSlot(t *testing.T) {
	w := newWorld(t)
	dying := node("ip-192-0-2-26", "192.0.2.26")
	w.Apply(dying.YAML(), node("ip-192-0-2-27", "192.0.2.27").YAML(), node("ip-192-0-2-28", "192.0.2.28").YAML())
	w.start()
	w.awaitMembers("0=192.0.2.26 1=192.0.2.27 2=192.0.2.28")

	// Only time passes between these two states, so the operator's own timer must notice.
	dying.NotReadyFor = 5*time.Minute - 2*time.Second
	w.Apply(dying.YAML())
	w.awaitStatus("masters", "held: true")
	w.Apply(node("ip-192-0-2-209", "192.0.2.209").YAML())
	w.awaitMembers("0=192.0.2.209 1=192.0.2.27 2=192.0.2.28")
}

func TestMembersKeepTheNamesThatTheZoneHas(t *testing.T) {
	w := newWorld(t)
	w.Apply(node("cp-a", "192.0.2.10").YAML(), node("cp-b", "192.0.2.11").YAML(), node("cp-c", "192.0.2.12").YAML())
	w.put("c-etcd-2", "A", "192.0.2.10")
	w.put("c-etcd-0", "A", "192.0.2.11")
	w.put("c-etcd-1", "A", "192.0.2.12")
	w.start()
	const kept = "0=192.0.2.11 1=192.0.2.12 2=192.0.2.10"
	w.awaitMembers(kept)
	w.AwaitReady("masters")
	if changes := w.changes(0, "c-etcd-2"); len(changes) > 0 {
		t.Errorf("adopting a right record rewrote it: %q", changes)
	}

	untouched := w.untouched("")
	w.Kubectl("", "delete", "dnsendpoint", "masters").OK(t)
	w.AwaitReady("masters")
	w.operator.Stop()
	w.Kubectl("", "delete", "dnsendpoint", "masters").OK(t)
	w.restart()
	w.AwaitReady("masters")
	untouched()
	w.awaitMembers(kept)
}

func TestMembersWaitForAZoneThatCannotBeRead(t *testing.T) {
	w := newWorld(t)
	w.Apply(node("cp-a", "192.0.2.10").YAML(), node("cp-b", "192.0.2.11").YAML())
	w.put("c-etcd-1", "A", "192.0.2.10")
	w.aws.SetFault(route53model.Always(route53model.Outage))
	w.start()
	w.awaitStatus("masters", "the members wait until provider aws can be read")
	w.aws.SetFault(nil)
	w.awaitMembers("0=192.0.2.11 1=192.0.2.10")
}

func TestFirstSRVWaitsForEveryMember(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	w.Apply(lab.Master("c-master-0", "192.0.2.10"), lab.Machine{Name: "c-master-1", Phase: "Provisioning"}.OpenShift())
	w.start()
	w.awaitStatus("masters", "the first SRV record waits until every member has an address")
	w.AwaitReady("masters")
	w.expect("c-etcd-0", "A", "192.0.2.10")
	w.expect(srvName, "SRV")
	w.Apply(lab.Machine{Name: "c-master-1", Phase: "Provisioned", Addresses: []string{"192.0.2.11"}}.OpenShift())
	w.awaitMembers("0=192.0.2.10 1=192.0.2.11")
	w.expect("c-api", "A", "192.0.2.10")
}
