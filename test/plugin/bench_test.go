package plugin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/test/lab"
)

// bulk is what a real Node has beside the little that we read.
var bulk = "  images:\n" + strings.Repeat("  - names: [registry.example.test/team/image@sha256:"+strings.Repeat("0123456789abcdef", 4)+"]\n    sizeBytes: 123456789\n", 40)

func fleet(clusters int) (objects []string) {
	for i := range clusters {
		name := fmt.Sprintf("t%d", i)
		objects = append(objects, lab.ClusterAPICluster("tenants", name, false))
		for slot := range 3 {
			machine := lab.Machine{Name: fmt.Sprintf("%s-cp-%d", name, slot), Addresses: []string{fmt.Sprintf("10.%d.%d.%d", i/250, i%250, slot+1)}}
			objects = append(objects, machine.ClusterAPI("tenants", name))
		}
	}
	return objects
}

// nodeList is one List, as `oc get nodes -o yaml` prints it.
func nodeList(nodes int) string {
	var list strings.Builder
	list.WriteString("apiVersion: v1\nkind: List\nitems:\n")
	for i := range nodes {
		node := lab.Node{Name: fmt.Sprintf("w%d", i), Worker: true, Addresses: []string{fmt.Sprintf("10.9.%d.%d", i/250, i%250+1)}}
		list.WriteString("- " + strings.ReplaceAll(strings.TrimSpace(node.YAML()+bulk), "\n", "\n  ") + "\n")
	}
	return list.String()
}

// BenchmarkVerbs gives the figures in docs/plugin.md. Run it with -benchtime 1x: each verb builds on the one before.
func BenchmarkVerbs(b *testing.B) {
	for _, c := range []struct {
		name, spec string
		objects    []string
		strangers  int
	}{
		{name: "small"},
		{name: "zone", strangers: 9000},
		{name: "fleet", spec: "fleet: {}", objects: fleet(500)},
		{name: "nodes", spec: "nodeRecords: Enabled", objects: []string{nodeList(5000)}},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := newRig(b)
			for i := range c.strangers {
				put(r.zone, fmt.Sprintf("%c-%d.example.test", 'a'+i%26, i), "A", "198.51.100.1")
			}
			// history reads only what an operator has reported on.
			config := lab.Config(owner, oneZone, c.spec) + "status: {observedGeneration: 1}\n"
			raw := r.file(append(append(lab.ThreeMasters(), config), c.objects...)...)
			r.measure(b, "export", "export -f "+raw)
			file := " -f " + r.file(r.ok("export", "-f", raw))
			for _, command := range []string{
				"publish -A -y", "plan -A", "verify -A --nameserver " + r.serve(r.zone), "render -A -o zone", "history -A",
				"pin etcd-0 192.0.2.20 -y", "unpin etcd-0 -y", "adopt api -y", "confirm -y",
			} {
				r.measure(b, strings.Fields(command)[0], command+file)
			}
		})
	}
}

// BenchmarkLiveFleet reads 500 clusters from an API server, once the operator has published them.
func BenchmarkLiveFleet(b *testing.B) {
	r := newRig(b).withCluster()
	r.cluster.InstallCRDs(lab.ClusterAPIClusters, lab.ClusterAPIMachines)
	r.cluster.Apply(append([]string{lab.Namespace("tenants")}, fleet(500)...)...)
	r.install(lab.Config(owner, oneZone, "fleet: {}"))
	r.ok("status", "--all", "--wait")
	for _, command := range []string{"status", "status -A", "history -A", "export", "plan -A", "pin etcd-0 192.0.2.20 -y --fleet-cluster tenants/t7"} {
		r.measure(b, command, command)
	}
}

func (r *rig) measure(b *testing.B, name, args string) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			command, calls := lab.Command(b, r.env, lab.Binary(b, "kubectl-masterdns"), strings.Fields(args)...), len(r.aws.Calls())
			lab.Run(b, command, "").OK(b)
			b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), "cpu-s")
			b.ReportMetric(float64(len(r.aws.Calls())-calls), "calls")
		}
	})
}
