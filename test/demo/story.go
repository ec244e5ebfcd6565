package main

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"time"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

const (
	replaced = "c-etcd-0.example.test"
	// successor is named as a ControlPlaneMachineSet would name it.
	successor = "c-master-x7k2p-0"
)

type demo struct {
	t       lab.T
	cluster *lab.Cluster
	agent   *lab.Agent
}

// play tells the whole story, and stops the program at a wrong answer.
func play(t lab.T) demo {
	fmt.Println("\n1. Starting etcd, kube-apiserver, the operator and the agent (CoreDNS) on loopback")
	d := demo{t: t, cluster: lab.StartCluster(t)}
	d.cluster.Install("manifests")
	d.cluster.InstallCRDs(lab.OpenShiftMachines)
	d.agent = d.cluster.StartAgent()
	d.cluster.Apply(lab.Config(fmt.Sprintf("providers: [{name: agent, coreDNS: {}, nameservers: [%q]}]", d.agent.Address)))

	fmt.Println("\n2. Creating three masters. DNS answers:")
	d.cluster.Apply(lab.ThreeMasters()...)
	d.cluster.StartOperator(nil)
	d.showAnswers("192.0.2.10")

	fmt.Printf("\n3. Replacing c-master-0 with %s, at 192.0.2.20. DNS answers:\n", successor)
	started := time.Now()
	d.cluster.Delete(lab.Master("c-master-0"))
	d.cluster.Apply(lab.Master(successor, "192.0.2.20"))
	lab.AwaitAnswer(t, d.agent.Address, replaced, record.A, "192.0.2.20")
	took := time.Since(started)
	d.showAnswers("192.0.2.20")
	fmt.Printf("\n   From deleting the old Machine to the new answer: %d ms\n", took.Milliseconds())

	fmt.Println("\n4. `kubectl describe dnsendpoint masters` ends with:")
	d.showDescription()
	return d
}

// showAnswers checks and prints every name, once the operator says that they are ready.
func (d demo) showAnswers(first string) {
	lab.AwaitAnswer(d.t, d.agent.Address, replaced, record.A, first)
	d.cluster.AwaitReady("masters")
	addresses := []string{first, "192.0.2.11", "192.0.2.12"}
	var members []string
	for slot, address := range addresses {
		name := fmt.Sprintf("c-etcd-%d.example.test", slot)
		d.showAnswer(name, record.A, address)
		members = append(members, "0 10 2380 "+name)
	}
	d.showAnswer("c-api.example.test", record.A, addresses...)
	d.showAnswer("_etcd-server-ssl._tcp.c.example.test", record.SRV, members...)
}

func (d demo) showAnswer(name string, kind record.Type, want ...string) {
	lab.Must(d.t, lab.HasAnswer(d.agent.Address, name, kind, want...))
	values, err := lab.Lookup(d.agent.Address, name, kind)
	lab.Must(d.t, err)
	separator := " "
	if kind == record.SRV {
		separator = "\n" + strings.Repeat(" ", 46)
	}
	fmt.Printf("   %-38s%-5s%s\n", name, kind, strings.Join(values, separator))
}

// showDescription waits for the replacement's Event, which follows the records.
func (d demo) showDescription() {
	var description string
	lab.Eventually(d.t, func() error {
		description = d.cluster.Kubectl("", "describe", "dnsendpoint", "masters").OK(d.t)
		if _, events, _ := strings.Cut(description, "\nEvents:"); !strings.Contains(events, "192.0.2.10 -> 192.0.2.20") {
			return fmt.Errorf("no Event tells of the replacement:\n%s", description)
		}
		return nil
	})
	// The spec and status before it would push the answers off the screen.
	for line := range strings.Lines(description[max(strings.Index(description, "  Summary:"), 0):]) {
		fmt.Print("   ", line)
	}
}

func (d demo) suggest() {
	host, port, _ := net.SplitHostPort(d.agent.Address)
	fmt.Printf(`
Every answer was right, and it is all still running. Try:

  export KUBECONFIG='%s' PATH='%s':'%s':"$PATH"
  kubectl masterdns status
  kubectl -n openshift-machine-api patch machine c-master-1 --subresource status --type merge \
    -p '{"status": {"addresses": [{"type": "InternalIP", "address": "192.0.2.21"}]}}'
  dig +short @%s -p %s c-etcd-1.example.test
  kubectl masterdns history

To stop it and clean up: make demo-stop
`, d.cluster.Kubeconfig, filepath.Join(lab.Root(), "bin"), filepath.Dir(lab.Tool(d.t, "kubectl")), host, port)
}
