package member

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
)

const others = ", m-1 .11, m-2 .12"

var three = step{machines: "m-0 .10" + others, want: "0=.10 1=.11 2=.12"}

func TestWhereASlotComesFrom(t *testing.T) {
	tell(t, map[string]story{
		"the name's end": {steps: []step{{machines: "c-master-7bq2k-4 .10, cp-02.example.test .12, cp-245 .13, 7 .14", want: "0=.13 1=.14 2=.12 4=.10"}}},
		"the annotation": {steps: []step{{machines: "m-3 .10 index=0, m-1 .11 index=100", want: "0=.10 1=.11", note: "must be a number from 0 to 99"}}},
		"not an address's tail, even once the address has gone": {steps: []step{
			{machines: "ip-198-51-100-26 .10, host-2-27 .27", want: "0=.10 1=.27"},
			{machines: "ip-198-51-100-26 .10, host-2-27", want: "0=.10 1=.27"},
			{machines: "ip-198-51-100-26 .10, host-2-27 .77", want: "0=.10 1=.77"},
			{machines: "ip-198-51-100-26 .10, host-2-27 .77", want: "0=.10 1=.77"},
		}},
		"the zone":        {zone: "2=.10 0=.11", steps: []step{{machines: "a .10, b .11, c .12", want: "0=.11 1=.12 2=.10"}}},
		"the predecessor": {previous: "2=.10 0=.11 1=.12", steps: []step{{machines: "a .10, b .11", want: "0=.11 1=(.12) 2=.10"}}},
		"the lowest that nobody waits for": {steps: []step{
			{machines: "m-0, a .11", want: "1=.11", note: "the first SRV record waits"},
		}},
	})
}

func TestSlotsChosenWithNoProviderYieldToTheFirstZone(t *testing.T) {
	in := Input{Settings: settings(t, ""), Now: start}
	for i, text := range []string{"a .10", "b .11", "c .12"} {
		m := parseMachine(text, start)
		m.Created = start.Add(time.Duration(i) * time.Second)
		in.Machines = append(in.Machines, m)
	}
	for i, step := range []struct {
		zone        *Zone
		want        string
		provisional bool
	}{
		{&Zone{NoProvider: true}, "0=.10 1=.11 2=.12", true},
		{nil, "0=.10 1=.11 2=.12", true},
		{&Zone{Sightings: sightings("2=.10 0=.11")}, "0=.11 1=.12 2=.10", false},
		{&Zone{NoProvider: true}, "0=.11 1=.12 2=.10", false},
		{&Zone{Sightings: sightings("0=.10")}, "0=.11 1=.12 2=.10", false},
	} {
		in.Zone = step.zone
		result := Decide(in)
		in.Previous = result.Internal
		if got := memberNames(in.Settings, in.Previous); got != step.want || in.Previous.ControlPlane.Provisional != step.provisional || result.NeedsZone != (step.zone == nil) {
			t.Fatalf("step %d gave %q and %+v", i, got, result)
		}
	}
}

func TestAGuessEndsAsIfTheZoneHadBeenThere(t *testing.T) {
	for _, c := range []struct{ machines, zone, want string }{
		{"a 172.22.0.1 .10, b 172.22.0.2 .11", "1=.10 0=.11", "0=.11 1=.10"},
		{"a .20, b .21", "1=.10=a 0=.11=b", "0=.21 1=.20"},
		{"a .10, b .11", "0=.12=c 1=.10=a 2=.11=b", "0=(.12) 1=.10 2=.11"},
		{"a .10, b .11", "1=.99", "0=.10 1=.11"},
	} {
		in := Input{Settings: settings(t, ""), Now: start, Zone: &Zone{NoProvider: true}}
		for text := range strings.SplitSeq(c.machines, ",") {
			in.Machines = append(in.Machines, parseMachine(text, start))
		}
		in.Previous, in.Zone = Decide(in).Internal, &Zone{Sightings: sightings(c.zone)}
		if got := memberNames(in.Settings, Decide(in).Internal); got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestMachinesWhoseAddressesComeBackOneByOne(t *testing.T) {
	const zone, slots = "0=.9=c 1=.2=a 2=.3=b", "0=.9 1=.2 2=.3"
	tell(t, map[string]story{
		"after a move": {zone: zone, steps: []step{
			{machines: "a Provisioned, b Provisioned, c Provisioned", want: "", api: "none"},
			{machines: "a .2 Provisioned, b Provisioned, c Provisioned", want: slots, api: ".2,.3,.9"},
			{machines: "a .2 Provisioned, b .4 Provisioned, c Provisioned", want: "0=.9 1=.2 2=.4"},
		}},
		"at two providers that disagree":         {zone: "0=.9=b 0=.8=c 1=.2=a", steps: []step{{machines: "a .2, b, c", want: "0=.9 1=.2"}}},
		"in another cluster with the same names": {zone: zone, steps: []step{{machines: "a .20, b, c", want: "1=.20", api: ".20"}}},
	})
}

func TestSuccession(t *testing.T) {
	tell(t, map[string]story{
		"destroyed and made again": {steps: []step{
			three,
			{machines: "m-0#2" + others, want: "0=(.10) 1=.11 2=.12", note: "waits for an address of its own to take c-etcd-0"},
			{machines: "m-0#2 .20 Provisioned" + others, want: "0=.20 1=.11 2=.12"},
		}},
		"a random name waits for the held slot": {steps: []step{three, {machines: "new" + others, want: "0=(.10) 1=.11 2=.12", note: "to take c-etcd-0"}}},
		"the etcd hook": {steps: []step{
			{machines: "m-0 .10 deleting hook, n-0 .20", want: "0=.10", note: "n-0 waits for c-etcd-0, which m-0 still holds"},
			{machines: "m-0 .10 deleting, n-0 .20", want: "0=.20"},
			{machines: "m-0 .10 deleting hook, n-0 .20", want: "0=.20"},
		}},
		"Failed, with and without a Ready Node": {steps: []step{
			{machines: "m-0 .10 Failed node=.10, n-0 .20", want: "0=.10"},
			{machines: "m-0 .10 Failed notReady=1s, n-0 .20", want: "0=.20"},
		}},
		"a Machine's Node may be away for ever": {steps: []step{{machines: "m-0 .10 notReady=900h, n-0 .20", want: "0=.10"}}},
		"a bare Node for five minutes": {bare: true, steps: []step{
			{machines: "m-0 .10 notReady=4m59s, n-0 .20", want: "0=.10"},
			{machines: "m-0 .10 notReady=5m, n-0 .20", want: "0=.20"},
		}},
		"of two that are dead at first sight, the later": {steps: []step{{machines: "m-0 .10 Failed, n-0 .20 Failed" + others, want: "0=(.20) 1=.11 2=.12"}}},
		"two swap slots": {steps: []step{three, {machines: "m-0 .10, m-1 .11 index=2, m-2 .12 index=1", want: "0=.10 1=.12 2=.11"}}},
		"one that cannot move is not pushed out": {steps: []step{three, {
			machines: "m-0 .10, m-1 .11 index=0, m-2 .12 index=1, n-2 .22", want: three.want, note: "m-1 waits for c-etcd-0, which m-0 still holds",
		}}},
		"one that moves leaves no name behind": {replicas: 5, steps: []step{three, {machines: "m-0 .20 index=4" + others, want: "1=.11 2=.12 4=.20"}}},
	})
}

func TestHeldSlots(t *testing.T) {
	const day, four = 24 * time.Hour, "m-0 .10" + others + ", m-3 .13"
	held := step{machines: others, want: "0=(.10) 1=.11 2=.12"}
	tell(t, map[string]story{
		"for a day": {steps: []step{
			three, held,
			{machines: others, later: day - time.Second, want: held.want},
			{machines: others, later: time.Second, want: "1=.11 2=.12"},
			{machines: "m-0 .10 Failed" + others, want: "1=.11 2=.12"},
		}},
		"for ever while most are dead": {steps: []step{
			three,
			{machines: "m-2 .12", want: "0=(.10) 1=(.11) 2=.12"},
			{machines: "m-2 .12", later: 30 * day, want: "0=(.10) 1=(.11) 2=.12"},
		}},
		"with no Machines at all": {replicas: 1, steps: []step{
			three, {want: "0=(.10) 1=(.11) 2=(.12)"}, {later: 30 * day, want: "0=(.10) 1=(.11) 2=(.12)", api: ".10,.11,.12", note: "no control-plane Machines"},
		}},
		"until a member under a new slot comes": {steps: []step{three, held, {machines: others + ", m-3 .13", want: "1=.11 2=.12 3=.13"}}},
		"until the replicas are all live": {replicas: 3, steps: []step{
			{machines: four + ", m-4 .14", want: three.want + " 3=.13 4=.14"}, three,
		}},
		"not after a surge": {steps: []step{three, {machines: four, later: 9 * day, want: three.want + " 3=.13"}, three}},
		"in a control plane of four": {steps: []step{
			{machines: four, want: three.want + " 3=.13"},
			{machines: four, later: day, want: three.want + " 3=.13"},
			{machines: three.machines, want: three.want + " 3=(.13)"},
		}},
		"not at a live Machine's address": {steps: []step{three, held, {machines: others + ", n-1 .10", want: "1=.11 2=.12"}}},
	})
}

func TestMembersWaitForTheZoneOnlyWhenTheirNamesSayNothing(t *testing.T) {
	for machine, want := range map[string]bool{"m-0 .10": false, "a .10 index=0": false, "a .10": true} {
		in := Input{Settings: settings(t, ""), Now: start}
		in.Machines = []cluster.Machine{parseMachine(machine, start)}
		if got := Decide(in); got.NeedsZone != want || (len(got.Internal.Members) == 0) != want || answers(got.Internal, in.Settings.API()) != ".10" {
			t.Errorf("%s gave %+v", machine, got)
		}
	}
}

func TestMembersThatWereEditedByHand(t *testing.T) {
	in := Input{Settings: settings(t, ""), Now: start}
	in.Machines = []cluster.Machine{parseMachine("a .10", start)}
	for _, slot := range []int32{-1, 100, 2, 1} {
		in.Previous.Members = append(in.Previous.Members, v1alpha1.Member{Slot: slot, Machine: "a", State: v1alpha1.MemberActive, Addresses: []string{"192.0.2.10"}})
	}
	if got := memberNames(in.Settings, Decide(in).Internal); got != "1=.10" {
		t.Errorf("got %s", got)
	}
}

func TestAHugeControlPlaneStillFitsItsObject(t *testing.T) {
	in := Input{Settings: settings(t, "api: {bootstrapAddresses: [192.0.2.1, 192.0.2.2]}"), Zone: &Zone{}, Now: start}
	for i := range 300 {
		in.Machines = append(in.Machines, parseMachine(fmt.Sprintf("m%d 10.0.%d.%d", i, i/200, i%200+1), start))
	}
	result := Decide(in)
	if problems := parseSpec(result.Internal).Problems; len(problems) > 0 || !strings.Contains(strings.Join(result.Notes, ""), "only the oldest 98 count") {
		t.Errorf("got the problems %v and the notes %q", problems, result.Notes)
	}
}
