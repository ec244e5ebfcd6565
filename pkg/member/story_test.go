package member

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// story is a control plane's history. In it .10 is 192.0.2.10, and ::10 is 2001:db8::10.
type story struct {
	// spec is the config's fields, beside its name and domain.
	spec     string
	replicas int
	// bare makes the members Nodes. endpoint is the control plane's.
	bare     bool
	endpoint string
	// zone and previous are member names that are there at the start, as "0=.10 1=.11". In 0=.10=a, a marker names the Machine a.
	zone, previous string
	steps          []step
}

type step struct {
	// machines has commas between. Each is a name, then addresses and the words that parseMachine knows.
	machines string
	// later is the time since the last step. An earlier step must have asked for a recheck by then.
	later time.Duration
	// want is the member names, a held one in brackets. api, external and note are checked where they are set.
	want, api, external, note string
}

func long(text string) string {
	switch {
	case strings.HasPrefix(text, "."):
		return "192.0.2" + text
	case strings.HasPrefix(text, "::"):
		return "2001:db8" + text
	}
	return text
}

var short = strings.NewReplacer("192.0.2.", ".", "2001:db8::", "::").Replace

func settings(t testing.TB, fields string) cluster.Settings {
	var spec v1alpha1.ConfigSpec
	err := yaml.UnmarshalStrict([]byte("{clusterName: c, baseDomain: example.test, "+fields+"}"), &spec)
	s, resolveErr := cluster.Resolve(spec, v1alpha1.Discovered{})
	if err := cmp.Or(err, resolveErr); err != nil {
		t.Fatal(err)
	}
	return s
}

// parseMachine reads a Machine. m-0#2 is a second one of the name m-0.
func parseMachine(text string, now time.Time) cluster.Machine {
	words := strings.Fields(text)
	name, _, _ := strings.Cut(words[0], "#")
	m, node := cluster.Machine{Name: name, UID: types.UID(words[0])}, &cluster.Node{Name: name, Ready: true}
	for _, word := range words[1:] {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "Failed", "Provisioned":
			m.Phase = key
		case "deleting":
			m.Deleting = true
		case "hook":
			m.EtcdHook = true
		case "index":
			m.Index = value
		case "external":
			m.Addresses = append(m.Addresses, cluster.Address{Text: long(value), External: true})
		case "node":
			m.Node, node.Addresses = node, append(node.Addresses, cluster.Address{Text: long(value), Internal: true})
		case "notReady":
			ago, _ := time.ParseDuration(value)
			m.Node, node.Ready, node.NotReadySince = node, false, now.Add(-ago)
		case "cordoned":
			m.Node, node.Cordoned = node, true
		default:
			m.Addresses = append(m.Addresses, cluster.Address{Text: long(word), Internal: true})
		}
	}
	return m
}

func asBareNode(m cluster.Machine) cluster.Machine {
	m.Group.API, m.Node = cluster.NodeAPI, cmp.Or(m.Node, &cluster.Node{Name: m.Name, Ready: true})
	m.Node.Addresses = m.Addresses
	return m
}

func sightings(text string) (found []Sighting) {
	for entry := range strings.FieldsSeq(text) {
		address, machine, _ := strings.Cut(entry[2:], "=")
		found = append(found, Sighting{Slot: int(entry[0] - '0'), Addresses: []netip.Addr{netip.MustParseAddr(long(address))}, Machine: machine})
	}
	return found
}

func parseSpec(spec v1alpha1.DNSEndpointSpec) *cluster.Source {
	object := &v1alpha1.DNSEndpoint{Spec: spec}
	object.Name = v1alpha1.Masters
	return cluster.ParseSource(object, 60)
}

func answers(spec v1alpha1.DNSEndpointSpec, name record.Name) string {
	if claim, ok := parseSpec(spec).Claim(name); ok {
		return short(record.Describe(claim.Sets))
	}
	return "none"
}

func memberNames(s cluster.Settings, spec v1alpha1.DNSEndpointSpec) string {
	var names []string
	for _, claim := range parseSpec(spec).Claims {
		if slot, ok := s.Slot(claim.Name); ok {
			names = append(names, fmt.Sprintf(map[bool]string{false: "%d=%s", true: "%d=(%s)"}[claim.Held], slot, answers(spec, claim.Name)))
		}
	}
	return strings.Join(names, " ")
}

func (s story) tell(t *testing.T) {
	in := Input{Settings: settings(t, s.spec), Zone: &Zone{Sightings: sightings(s.zone)}, Now: start}
	in.Replicas, in.Endpoints = s.replicas, record.ParseAddresses([]string{long(s.endpoint)})
	for _, found := range sightings(s.previous) {
		in.Previous.Endpoints = append(in.Previous.Endpoints, cluster.Endpoints(record.AddressSets(in.Settings.Member(found.Slot), 60, found.Addresses))...)
	}
	created := map[types.UID]time.Time{}
	var last Result
	for i, step := range s.steps {
		in.Now, in.Machines = in.Now.Add(step.later), nil
		for text := range strings.FieldsFuncSeq(step.machines, func(r rune) bool { return r == ',' }) {
			m := parseMachine(text, in.Now)
			m.Created = cmp.Or(created[m.UID], in.Now.Add(time.Duration(len(created))*time.Second-time.Minute))
			if created[m.UID] = m.Created; s.bare {
				m = asBareNode(m)
			}
			in.Machines = append(in.Machines, m)
		}
		result := Decide(in)
		got := memberNames(in.Settings, result.Internal)
		timeAlone := i > 0 && step.machines == s.steps[i-1].machines && got != s.steps[i-1].want
		if timeAlone && (last.RecheckAt.IsZero() || last.RecheckAt.After(in.Now)) {
			t.Errorf("step %d: time changed the names, but the recheck was set for %s", i, last.RecheckAt)
		}
		api, external := answers(result.Internal, in.Settings.API()), answers(result.External, in.Settings.API())
		notes := short(strings.Join(slices.Concat(result.Notes, result.ExternalNotes), "\n"))
		if got != step.want || api != cmp.Or(step.api, api) || external != cmp.Or(step.external, external) || !strings.Contains(notes, step.note) {
			t.Fatalf("step %d gave %q, api %s, external %s, and the notes\n%s\nwant %+v", i, got, api, external, notes, step)
		}
		last, in.Previous, in.PreviousExternal = result, result.Internal, result.External
	}
}

func tell(t *testing.T, stories map[string]story) {
	for name, s := range stories {
		t.Run(name, s.tell)
	}
}
