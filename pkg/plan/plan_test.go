package plan_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	apex = record.Name("example.test")
	srv  = "_etcd-server-ssl._tcp.c"
)

// set parses "NAME TYPE VALUE[,VALUE]". Names are relative to the apex, and an SRV's values are only its hosts.
func set(line string) record.Set {
	fields := strings.SplitN(line, " ", 3)
	values := []string{fields[2]}
	if fields[1] != "TXT" {
		values = strings.Split(fields[2], ",")
	}
	for i := range values {
		if fields[1] == "SRV" {
			values[i] = cluster.SRVValue(apex.Child(values[i]))
		}
	}
	return record.FoundSet(apex.Child(fields[0]), record.Type(fields[1]), 60, values...)
}

// marked returns a record and the marker that an owner's "masters" would have given it.
func marked(owner, line string) []record.Set {
	s := set(line)
	return []record.Set{s, record.Marker{Owner: owner, Source: v1alpha1.Masters, Created: []record.Type{s.Type}}.Set(s.Name)}
}

func unmarked(line string) []record.Set { return []record.Set{set(line)} }

type situation struct {
	zone [][]record.Set
	// wanted are the records of "masters", and dropped the names that it was seen to give up.
	wanted, dropped []string
	removed         bool
}

func (s situation) request() plan.Request {
	object := &v1alpha1.DNSEndpoint{}
	object.Name = v1alpha1.Masters
	for _, line := range s.wanted {
		object.Spec.Endpoints = append(object.Spec.Endpoints, cluster.Endpoints(unmarked(line))...)
	}
	source := cluster.ParseSource(object, 60)
	request := plan.Request{
		Owner: "us", Zone: plan.Zone{Apex: apex}, Removed: s.removed, Found: map[record.Name][]record.Set{},
		Source: func(string) *cluster.Source { return source },
	}
	for i, claim := range source.Claims {
		request.Items = append(request.Items, plan.Item{Name: claim.Name, Claim: &source.Claims[i], Source: source, Sets: claim.Sets})
	}
	for _, name := range s.dropped {
		request.Items = append(request.Items, plan.Item{Name: apex.Child(name), DroppedBy: []string{source.Name}, ClearedFor: source.Name})
	}
	// The plan sees only what the items ask to have read.
	for _, found := range slices.Concat(s.zone...) {
		if slices.ContainsFunc(request.Items, func(item plan.Item) bool { return slices.Contains(item.Reads(apex, true), found.Name) }) {
			request.Found[found.Name] = append(request.Found[found.Name], found)
		}
	}
	return request
}

// describe returns each step as "NAME Verdict", and its changes in order: + creates, ~ updates and - deletes.
func describe(steps []plan.Step) string {
	var lines []string
	for _, step := range steps {
		words := []string{strings.TrimSuffix(string(step.Name), "."+string(apex)), step.Verdict.String()}
		for _, change := range step.Changes {
			sign, what := "~", string(change.Subject().Type)
			if change.Before == nil {
				sign = "+"
			} else if change.After == nil {
				sign = "-"
			}
			if _, isMarker := record.MarkedName(change.Subject().Name); isMarker {
				what = "marker"
			}
			words = append(words, sign+what)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "; ")
}

func TestPlanAtAZoneWithNoCompareAndSwap(t *testing.T) {
	type zone = [][]record.Set
	type lines = []string
	for name, c := range map[string]struct {
		situation
		want string
	}{
		"the marker goes first, and addresses before SRV": {
			situation{wanted: lines{srv + " SRV c-etcd-0", "c-etcd-0 A 192.0.2.10"}},
			"c-etcd-0 Write +marker +A; " + srv + " Write +marker +SRV",
		},
		"the marker goes last, and SRV before addresses": {
			situation{
				zone:   zone{marked("us", srv+" SRV c-etcd-0,c-etcd-1"), marked("us", "c-etcd-1 A 192.0.2.11")},
				wanted: lines{srv + " SRV c-etcd-0"}, dropped: lines{"c-etcd-1"},
			},
			srv + " Write ~SRV; c-etcd-1 Delete -A -marker",
		},
		"a member stays while the installer's SRV points at it": {
			situation{zone: zone{unmarked(srv + " SRV c-etcd-1"), marked("us", "c-etcd-1 A 192.0.2.11")}, dropped: lines{"c-etcd-1"}},
			"c-etcd-1 Blocked",
		},
		"the same under Subdomain naming": {
			situation{zone: zone{unmarked(srv + " SRV etcd-1.c"), marked("us", "etcd-1.c A 192.0.2.11")}, dropped: lines{"etcd-1.c"}},
			"etcd-1.c Blocked",
		},
		"SRV waits for a target that cannot be written": {
			situation{zone: zone{marked("them", "c-etcd-0 TXT note")}, wanted: lines{srv + " SRV c-etcd-0", "c-etcd-0 A 192.0.2.10"}},
			"c-etcd-0 Conflict; " + srv + " Blocked",
		},
		"a new family is added before the old one goes": {
			situation{zone: zone{marked("us", "c-api A 192.0.2.5")}, wanted: lines{"c-api AAAA 2001:db8::5"}},
			"c-api Write ~marker +AAAA -A",
		},
		"a CNAME needs the address gone first": {
			situation{zone: zone{marked("us", "c-api A 192.0.2.5")}, wanted: lines{"c-api CNAME lb.example.net"}},
			"c-api Write ~marker -A +CNAME",
		},
		"a second pass is empty": {
			situation{zone: zone{marked("us", "c-api A 192.0.2.5"), unmarked("c-api TXT theirs")}, wanted: lines{"c-api A 192.0.2.5"}},
			"c-api Right",
		},
		"an unmarked record with the wanted value is only marked": {
			situation{zone: zone{unmarked("c-api A 192.0.2.5")}, wanted: lines{"c-api A 192.0.2.5"}},
			"c-api Write +marker",
		},
		"an unmarked record with another value": {
			situation{zone: zone{unmarked("c-api A 192.0.2.6")}, wanted: lines{"c-api A 192.0.2.5"}},
			"c-api Conflict",
		},
		"external-dns's record, though it has the wanted value": {
			situation{
				zone:   zone{unmarked("c-api A 192.0.2.5"), unmarked("a-c-api TXT heritage=external-dns,external-dns/owner=default")},
				wanted: lines{"c-api A 192.0.2.5"},
			},
			"c-api Conflict",
		},
		"another owner's name is not deleted": {
			situation{zone: zone{marked("them", "c-etcd-1 A 192.0.2.11")}, dropped: lines{"c-etcd-1"}},
			"c-etcd-1 Gone",
		},
		"Removed takes only the types that we made": {
			situation{zone: zone{marked("us", "c-api A 192.0.2.5"), unmarked("c-api AAAA 2001:db8::5")}, wanted: lines{"c-api A 192.0.2.5"}, removed: true},
			"c-api Delete -A -marker",
		},
	} {
		if got := describe(plan.Make(c.request())); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestNameDoesNotReturnToAnOlderMachine(t *testing.T) {
	then := time.Unix(1_800_000_000, 0).UTC()
	name := apex.Child("c-etcd-0")
	marker := record.Marker{Owner: "us", Source: v1alpha1.Masters, Created: []record.Type{record.A}, Holder: record.Holder{Machine: "b", Created: then}}
	for _, c := range []struct {
		created time.Time
		adopt   bool
		want    plan.Verdict
	}{
		{then.Add(-time.Second), false, plan.Conflict}, {then.Add(-time.Second), true, plan.Write},
		{then, false, plan.Write}, {then.Add(time.Second), false, plan.Write},
	} {
		request := situation{zone: [][]record.Set{{set("c-etcd-0 A 192.0.2.20"), marker.Set(name)}}, wanted: []string{"c-etcd-0 A 192.0.2.10"}}.request()
		request.Items[0].Claim.Holder, request.Items[0].Adopt = record.Holder{Machine: "a", Created: c.created}, c.adopt
		if step := plan.Make(request)[0]; step.Verdict != c.want {
			t.Errorf("a Machine of %s, adopt=%t: got %s (%s), want %s", c.created, c.adopt, step.Verdict, step.Why, c.want)
		}
	}
}
