package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

func parse(t *testing.T, fields string) *Source {
	t.Helper()
	object := decode[v1alpha1.DNSEndpoint](t, fields)
	return ParseSource(&object, 60)
}

func TestABadEndpointSpoilsNoOther(t *testing.T) {
	const address = "recordType: A, targets: [192.0.2.2]"
	for bad, want := range map[string]string{
		"dnsName: a..test, " + address:                                   "empty label",
		"dnsName: _masterdns.a.test, " + address:                         "reserved",
		"dnsName: " + strings.Repeat("xxxxxxxx.", 26) + "a, " + address:  "no room for its marker",
		"dnsName: a.test, setIdentifier: blue, " + address:               "routing policies",
		"dnsName: a.test, recordTTL: 4294967297, " + address:             "recordTTL",
		"dnsName: a.test, recordType: CNAME, targets: [b.test]":          "can share its name with no other",
		"dnsName: b.test, recordType: CNAME, targets: [B.test.]":         "points at itself",
		"dnsName: a.test, recordType: NS, targets: [ns.test]":            "not supported",
		"dnsName: a.test, recordType: AAAA, targets: ['fe80::1%a;b {}']": "not an address",
	} {
		s := parse(t, "spec: {endpoints: [{dnsName: A.test., recordType: a, targets: [192.0.2.1]}, {"+bad+"}]}")
		if len(s.Problems) != 1 || !strings.Contains(s.Problems[0].Err.Error(), want) {
			t.Errorf("%s has the problems %v, want %q", bad, s.Problems, want)
		}
		claim, _ := s.Claim("a.test")
		if record.Describe(claim.Sets) != "192.0.2.1" || claim.Incomplete != strings.HasPrefix(bad, "dnsName: a.test") {
			t.Errorf("beside %s, a.test is %+v", bad, claim)
		}
	}
}

func TestOnlyTheOperatorsObjectsHaveRolesAndHolders(t *testing.T) {
	const spec = `spec: {controlPlane: {newest: "2026-01-02T00:00:00Z"},
  members: [{slot: 0, dnsName: c-etcd-0.test, state: Held, machine: old, created: "2026-01-01T00:00:00Z"},
    {slot: 0, dnsName: c-etcd-0.test, state: Waiting, machine: new}],
  endpoints: [{dnsName: _etcd-server-ssl._tcp.c.test}, {dnsName: c-api.test}, {dnsName: c-etcd-.test}, {dnsName: c-etcd-0.test}]}`
	day := func(n int) time.Time { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC) }
	operators := []Claim{
		{Role: Discovery, Holder: record.Holder{Created: day(2)}}, {Role: APIServer}, {},
		{Role: Member, Holder: record.Holder{Machine: "old", Created: day(1)}, Held: true},
	}
	for name, want := range map[string][]Claim{"masters": operators, "fleet.a.b": operators, "nodes": make([]Claim, 4), "mine": make([]Claim, 4)} {
		got := parse(t, "metadata: {name: "+name+"}, "+spec).Claims
		if !slices.EqualFunc(got, want, func(a, b Claim) bool { return a.Role == b.Role && a.Holder == b.Holder && a.Held == b.Held }) {
			t.Errorf("%s has the claims %+v", name, got)
		}
	}
}

func TestAnObjectRemembersItsDroppedNamesAndPins(t *testing.T) {
	s := parse(t, `spec: {endpoints: [{dnsName: a.test}], members: [{slot: 1, dnsName: c-etcd-1.test, state: Retired}]},
status: {records: [{name: gone.test}, {name: "bad name"},
  {name: a.test, type: A, targets: [192.0.2.9], pinned: true}, {name: a.test, type: AAAA, targets: ["::9"], pinned: true}]}`)
	if got := fmt.Sprint(s.Dropped, s.Pins["a.test"].Targets.Strings()); got != "[c-etcd-1.test gone.test] [192.0.2.9 ::9]" {
		t.Errorf("got %s", got)
	}
}

func TestPrecedence(t *testing.T) {
	var inOrder []*Source
	for _, s := range []struct {
		name string
		age  int64
	}{{"masters", 0}, {"fleet.a.b", 1}, {"older", 3}, {"a-newer", 2}, {"b-newer", 2}} {
		inOrder = append(inOrder, &Source{Name: s.name, Created: time.Unix(-s.age, 0)})
	}
	for i, winner := range inOrder {
		for _, loser := range inOrder[i+1:] {
			if ByPrecedence(winner, loser) >= 0 {
				t.Errorf("%s does not win over %s", winner.Name, loser.Name)
			}
		}
	}
}

func FuzzAClaimSurvivesBeingWrittenOut(f *testing.F) {
	f.Add("A.test.", "txt", `"\"a\""`, "b")
	f.Add("_x._tcp.test", "SRV", "0 0 1 a.test.", "0 0 1 .")
	f.Fuzz(func(t *testing.T, name, kind, first, second string) {
		claims := func(endpoints ...v1alpha1.Endpoint) []Claim {
			return ParseSource(&v1alpha1.DNSEndpoint{Spec: v1alpha1.DNSEndpointSpec{Endpoints: endpoints}}, 60).Claims
		}
		for _, want := range claims(
			v1alpha1.Endpoint{DNSName: name, RecordType: kind, Targets: []string{first}},
			v1alpha1.Endpoint{DNSName: name, RecordType: kind, Targets: []string{second}},
		) {
			if got := claims(Endpoints(want.Sets)...); len(want.Sets) > 0 && !slices.EqualFunc(got[0].Sets, want.Sets, record.Set.Satisfies) {
				t.Errorf("%v came back as %v", want.Sets, got[0].Sets)
			}
		}
	})
}
