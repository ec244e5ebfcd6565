package source

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
)

func stateOf(t *testing.T, documents ...string) *State {
	t.Helper()
	objects, err := ReadFiles([]string{"-"}, strings.NewReader(strings.Join(documents, "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	state, err := FromObjects(objects)
	if err != nil {
		t.Fatal(err)
	}
	return state
}

// sameAddress is on every Machine and Node here, as a private address can be in many clusters.
const sameAddress = "addresses: [{type: InternalIP, address: 10.0.0.1}]"

func masterNode(name, providerID string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Node
metadata: {name: %s, labels: {node-role.kubernetes.io/control-plane: ""}}
spec: {providerID: %q}
status: {%s}`, name, providerID, sameAddress)
}

// machineOn returns a Machine of the Cluster namespace/name, whose nodeRef names a Node.
func machineOn(ref, node, providerID string, conditions ...string) string {
	namespace, name, _ := strings.Cut(ref, "/")
	return fmt.Sprintf(`apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata: {name: %[2]s-%[3]s, namespace: %[1]s, labels: {cluster.x-k8s.io/control-plane: ""}}
spec: {clusterName: %[2]s, providerID: %[4]q}
status: {nodeRef: {name: %[3]s}, conditions: [%[5]s], %[6]s}`, namespace, name, node, providerID, strings.Join(conditions, ", "), sameAddress)
}

func TestWhichClusterIsOurs(t *testing.T) {
	const nodes = "Nodes"
	three := func(more ...string) []string {
		return append(more, masterNode("n0", "id0"), masterNode("n1", "id1"), masterNode("n2", "id2"))
	}
	for why, test := range map[string]struct {
		objects             []string
		fleet               bool
		namespace, previous string
		want                string
	}{
		"its Machines are our Nodes":    {objects: three(machineOn("a/x", "n0", "id0"), machineOn("b/c", "n1", "other")), want: "a/x"},
		"a tenant claims our Nodes":     {objects: three(machineOn("a/x", "n0", "id0"), machineOn("a/x", "n1", "id1")), fleet: true, want: nodes},
		"ours is named, beside tenants": {objects: three(machineOn("a/x", "n0", "id0")), fleet: true, namespace: "a", want: "a/x"},
		"ours is down to one Machine":   {objects: three(machineOn("a/x", "n0", "id0")), fleet: true, previous: "a/x", want: "a/x"},
		"a Node's name and address fit": {objects: []string{masterNode("n0", ""), machineOn("a/x", "n0", "theirs")}, want: nodes},
		"it bears our name":             {objects: []string{machineOn("a/c", "n0", "")}, want: "a/c"},
		"a tenant bears our name":       {objects: []string{machineOn("a/c", "n0", "")}, fleet: true, want: nodes},
		"a person has said which":       {objects: []string{machineOn("a/c", "n0", ""), machineOn("b/c", "n0", "")}, fleet: true, namespace: "b", want: "b/c"},
		"two bear our name":             {objects: []string{machineOn("a/c", "n0", ""), machineOn("b/c", "n0", "")}, want: "(a/c, b/c)"},
		"a second comes later":          {objects: []string{machineOn("a/c", "n0", ""), machineOn("b/c", "n0", "")}, previous: "b/c", want: "b/c"},
		"our Machines have vanished":    {objects: three(), previous: "a/x", want: "a/x"},
	} {
		settings := cluster.Settings{Names: cluster.Names{Cluster: "c"}, ClusterNamespace: test.namespace}
		if test.fleet {
			settings.Fleet = &cluster.Fleet{}
		}
		if test.previous != "" {
			test.previous = string(cluster.ClusterAPI) + "/" + test.previous
		}
		plane, err := stateOf(t, test.objects...).OwnControlPlane(settings, test.previous)
		if got := plane.Group.String(); !strings.HasSuffix(got, test.want) && (err == nil || !strings.Contains(err.Error(), "one "+test.want)) {
			t.Errorf("%s: got %q, %v; want %s", why, got, err, test.want)
		}
	}
}

func TestAMachineWhoseNodeWasDeletedIsUnready(t *testing.T) {
	machines := []string{machineOn("a/c", "n0", "id0"), machineOn("a/c", "n1", "id1")}
	for want, objects := range map[string][]string{"": machines, "c-n1": append(machines, masterNode("n0", "id0"))} {
		plane, err := stateOf(t, objects...).OwnControlPlane(cluster.Settings{Names: cluster.Names{Cluster: "c"}}, "")
		got := ""
		for _, machine := range plane.Machines {
			if machine.Unready {
				got += machine.Name
			}
		}
		if got != want || len(plane.Machines) != 2 {
			t.Errorf("of %d Machines, %q is unready (%v); want %q", len(plane.Machines), got, err, want)
		}
	}
}

func TestWhatClusterAPISaysOfANode(t *testing.T) {
	for conditions, unready := range map[string]bool{
		"NodeReady False NodeNotReady":                                 true,
		"NodeReady Unknown NodeReadyUnknown":                           true,
		"NodeHealthy Unknown NodeConditionsFailed":                     true,
		"NodeReady Unknown ConnectionDown":                             false,
		"NodeHealthy Unknown NodeInspectionFailed":                     false,
		"NodeHealthy False NodeNotHealthy NodeReady True NodeReady":    false,
		"InfrastructureReady False NotReady NodeHealthy True NoReason": false,
	} {
		var list []string
		for words := range slices.Chunk(strings.Fields(conditions), 3) {
			list = append(list, fmt.Sprintf("{type: %s, status: %q, reason: %s}", words[0], words[1], words[2]))
		}
		plane := stateOf(t, machineOn("a/x", "n0", "", list...)).ControlPlane(parseGroup("cluster.x-k8s.io/a/x"))
		if got := plane.Machines[0].Unready; got != unready {
			t.Errorf("%s: unready is %v", conditions, got)
		}
	}
}
