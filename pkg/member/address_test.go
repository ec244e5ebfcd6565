package member

import (
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
)

func TestWhichAddressIsPublished(t *testing.T) {
	tell(t, map[string]story{
		"no VIP, link-local or loopback": {spec: "api: {targets: [192.0.2.5]}", steps: []step{
			{machines: "m-0 .5 fe80::1 169.254.0.1 127.0.0.1 0.0.0.0 224.0.0.1 x .10 ::10", want: "0=.10,::10", note: `".5" (it is a VIP)`},
		}},
		"only inside machineNetworks, of any type": {spec: "machineNetworks: [192.0.2.0/24, 127.0.0.0/8]", steps: []step{
			{machines: "m-0 10.0.0.1 external=.10, m-1 127.0.0.1", want: "0=.10 1=127.0.0.1", external: "none"},
		}},
		"the published one while it is listed": {steps: []step{
			{machines: "m-0 .10", want: "0=.10"}, {machines: "m-0 .9 .10", want: "0=.10"}, {machines: "m-0 .9", want: "0=.9"},
		}},
		"the predecessor's too": {previous: "0=.10", steps: []step{{machines: "m-0 .9 .10", want: "0=.10"}}},
		"one near the others'":  {steps: []step{{machines: "m-0 172.17.0.1 10.0.0.1 .10, m-1 172.17.0.1 .11", want: "0=.10 1=.11"}}},
		"blank addresses":       {steps: []step{three, {machines: "m-0" + others, want: three.want, note: "its record stays"}}},
		"a family that has gone": {steps: []step{
			{machines: "m-0 .10 ::10", want: "0=.10,::10"}, {machines: "m-0 .10 fe80::1", want: "0=.10"},
		}},
	})
}

func TestTwoMachinesWithOneAddress(t *testing.T) {
	tell(t, map[string]story{
		"the published stays": {steps: []step{three, {machines: "m-0 .11" + others, want: three.want, note: "m-1 and Machine m-0 both report .11"}}},
		"the live one wins":   {steps: []step{three, {machines: "m-0 .10 Failed, m-1 .10, m-2 .12", want: "1=.10 2=.12"}}},
		"they swap":           {steps: []step{three, {machines: "m-0 .10, m-1 .12, m-2 .11", want: "0=.10 1=.12 2=.11"}}},
	})
}

func TestAMachineAndItsNodeDisagree(t *testing.T) {
	tell(t, map[string]story{
		"an old lease does not return when the Node reboots": {steps: []step{
			{machines: "m-0 .10 node=.10", want: "0=.10"},
			{machines: "m-0 .10 node=.77", want: "0=.77", note: "the Node is believed"},
			{machines: "m-0 .10 node=.77", want: "0=.77"},
			{machines: "m-0 .10 node=.77 notReady=1m", want: "0=.77"},
			{machines: "m-0 .10", want: "0=.77"},
			{machines: "m-0 .10 node=.10", want: "0=.10"},
		}},
		"nor when it was old at first sight": {steps: []step{
			{machines: "m-0 .10 node=.77", want: "0=.77"},
			{machines: "m-0 .10 node=.77 notReady=1m", want: "0=.77"},
			{machines: "m-0 .20 node=.77 notReady=1m", want: "0=.20"},
		}},
		"a Machine that has moved is followed once its Node is not Ready": {steps: []step{
			{machines: "m-0 .10 node=.10", want: "0=.10"},
			{machines: "m-0 .20 node=.10", want: "0=.10"},
			{machines: "m-0 .20 node=.10 notReady=1s", want: "0=.20"},
		}},
	})
}

func TestTheControlPlanesEndpoint(t *testing.T) {
	tell(t, map[string]story{
		"as a VIP": {bare: true, endpoint: ".5", steps: []step{
			{machines: "m-0 .5 .10", want: "0=.10"}, {machines: "m-0 .5", want: "0=.10", note: "may be a VIP"},
		}},
		"as a VIP in one family of two": {bare: true, endpoint: ".5", steps: []step{
			{machines: "m-0 .10 ::10", want: "0=.10,::10"}, {machines: "m-0 .5 ::10", want: "0=.10,::10"},
		}},
		"as the first master's own address": {bare: true, endpoint: ".10", steps: []step{
			{machines: "m-0 .10 ::10", want: "0=.10,::10"}, {machines: "m-0 .10 ::10", want: "0=.10,::10"},
		}},
	})
}

func TestTheAPINameFollowsHealth(t *testing.T) {
	tell(t, map[string]story{
		"and keeps its last answers": {steps: []step{
			{machines: "m-0 .10 Provisioned", want: "0=.10", api: ".10"},
			{machines: "m-0 .10 cordoned" + others, want: three.want, api: ".11,.12"},
			{machines: "m-0 .10 deleting hook, m-1 .11 notReady=1s, m-2 .12", want: three.want, api: ".12"},
			{machines: "m-0 .10 deleting hook, m-1 .11 notReady=1s, m-2 .12 notReady=1s", want: three.want, api: ".12"},
			{machines: "m-1 .11 notReady=1s", want: "0=(.10) 1=.11 2=(.12)", api: ".11"},
		}},
		"beside a bootstrap node": {spec: "api: {bootstrapAddresses: [192.0.2.9]}", steps: []step{
			{machines: "m-0 .10 Provisioned", want: "0=.10", api: ".9"},
			{machines: "m-0 .10", want: "0=.10", api: ".10,.9"},
			{machines: "m-0 .10 notReady=1s", want: "0=.10", api: ".10,.9"},
		}},
	})
}

func TestFloatingIPs(t *testing.T) {
	const float = "203.0.113.1"
	first := step{machines: "m-0 .10 external=" + float + others, want: three.want, external: float}
	tell(t, map[string]story{
		"outlast their Machine": {steps: []step{
			first,
			{machines: "m-0" + others, want: three.want, external: float},
			{machines: others, want: "0=(.10) 1=.11 2=.12", external: float},
			{want: "0=(.10) 1=(.11) 2=(.12)", external: float},
		}},
		"can be given back": {steps: []step{first, {machines: three.machines, want: three.want, external: "none", note: "no master has a floating IP"}}},
		"are nobody's internal address": {steps: []step{
			{machines: "m-0 .10 .30, m-1 .11 external=.30, m-2 .12 external=.32 node=.12 node=.32", want: three.want, external: "none"},
		}},
		"go once they prove to be internal": {steps: []step{
			{machines: "m-0 external=.10", external: ".10"}, {machines: "m-0 external=.10 node=.10", want: "0=.10", external: "none"},
		}},
	})
}

func TestNodeRecords(t *testing.T) {
	s := settings(t, "ingress: {targets: [192.0.2.6]}")
	s.Platform.ControlPlaneEndpoint = "192.0.2.10"
	var spec v1alpha1.DNSEndpointSpec
	for _, step := range []struct{ nodes, want, note string }{
		{"a .10, b.x .6 .21 ::21, b.y .22", "a=.10 b=.21 b=::21", "the older Node b.x has the name"},
		{"a .10, b.x .20 .21, " + strings.Repeat("x", 64) + " .23", "a=.10 b=.21", "gets no record"},
		{"b.x .10", "b=.21", "no usable address"},
		{"", "b=.21", "no Nodes were found"},
	} {
		var nodes []cluster.Node
		for text := range strings.FieldsFuncSeq(step.nodes, func(r rune) bool { return r == ',' }) {
			nodes = append(nodes, *asBareNode(parseMachine(text, start)).Node)
		}
		var notes, got []string
		spec, notes = NodeRecords(s, nodes, spec)
		for _, endpoint := range spec.Endpoints {
			got = append(got, strings.TrimSuffix(endpoint.DNSName, ".c.example.test")+"="+short(strings.Join(endpoint.Targets, ",")))
		}
		if strings.Join(got, " ") != step.want || !strings.Contains(strings.Join(notes, "\n"), step.note) {
			t.Fatalf("got %v and %q, want %+v", got, notes, step)
		}
	}
}
