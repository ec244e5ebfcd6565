package plan_test

import (
	"fmt"
	"testing"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

var settings = cluster.Settings{Names: cluster.Names{Cluster: "c", Base: apex, Naming: v1alpha1.Flat}, MaxDeletedPercent: 30}

func noSource(string) *cluster.Source { return nil }

func TestNothingGoesAsAMistypedDomainIsPutRight(t *testing.T) {
	for source, name := range map[string]string{v1alpha1.Masters: "*.apps.c", v1alpha1.Nodes: "cp-0.c", "fleet.a.web": "api.web.a"} {
		mistyped := &cluster.Source{Claims: []cluster.Claim{{Name: record.Name(name + ".exampel.test")}}}
		deletions := []plan.Deletion{{Name: apex.Child(name), Source: source, Marker: "m"}}
		if cleared, _ := plan.Stop(settings, func(string) *cluster.Source { return mistyped }, "Z1", deletions, 100, 0); len(cleared) > 0 {
			t.Errorf("%v would go before its DNSEndpoint has followed the config", cleared)
		}
	}
}

func TestWhichDeletionsWait(t *testing.T) {
	for _, c := range []struct {
		name           record.Name
		source         string
		wanted, recent int
		want           plan.StopReason
	}{
		{"www.example.test", "mine", 0, 9, ""},
		{"www.example.test", "mine", 0, 10, plan.UnusualShare},
		{"www.example.test", "mine", 70, 29, ""},
		{"www.example.test", "mine", 69, 30, plan.UnusualShare},
		{"www.example.test", "", 100, 0, plan.Orphan},
		{"c-etcd-3.example.test", v1alpha1.Masters, 0, 50, ""},
		{"c-etcd-0.exampel.test", v1alpha1.Masters, 100, 0, plan.Renamed},
		{"c-api.example.test", v1alpha1.Masters, 100, 0, plan.VitalName},
		{"api.web.a.example.test", "fleet.a.web", 100, 0, ""},
		{"api.web.a.exampel.test", "fleet.a.web", 100, 0, plan.Renamed},
	} {
		cleared, waiting := plan.Stop(settings, noSource, "Z1", []plan.Deletion{{Name: c.name, Source: c.source, Marker: "m"}}, c.wanted, c.recent)
		var got plan.StopReason
		if len(waiting.Deletions) > 0 {
			got = waiting.Deletions[0].Reason
		}
		if got != c.want || (len(cleared) == 1) != (c.want == "") {
			t.Errorf("%+v: it waits for %q, and %v is cleared", c, got, cleared)
		}
	}
}

func TestARolledFleetDoesNotMeetTheStop(t *testing.T) {
	living := &cluster.Source{Claims: []cluster.Claim{{Name: "api.web.a.example.test"}}}
	source := func(name string) *cluster.Source {
		return map[string]*cluster.Source{"fleet.a.web": living, "fleet.a.db": {}}[name]
	}
	deletions := []plan.Deletion{{Name: "etcd-0.db.a.example.test", Source: "fleet.a.db", Marker: "m"}}
	for slot := range 20 {
		deletions = append(deletions, plan.Deletion{Name: apex.Child(fmt.Sprintf("etcd-%d.web.a", slot)), Source: "fleet.a.web", Marker: "m"})
	}
	for recent, want := range map[int]int{0: 0, 10: 1} {
		if _, waiting := plan.Stop(settings, source, "Z1", deletions, 6, recent); len(waiting.Deletions) != want {
			t.Errorf("after %d others, these wait: %v", recent, waiting.Deletions)
		}
	}
}

func TestConsentNamesExactlyTheDeletions(t *testing.T) {
	id := func(zone string, markers ...string) string {
		var deletions []plan.Deletion
		for i, marker := range markers {
			deletions = append(deletions, plan.Deletion{Name: apex.Child(fmt.Sprint("h", i)), Marker: marker})
		}
		_, waiting := plan.Stop(settings, noSource, zone, deletions, 0, 0)
		return waiting.ID
	}
	seen := map[string]bool{"": true}
	for _, got := range []string{id("Z1", "a"), id("Z2", "a"), id("Z1", "b"), id("Z1", "a", "a")} {
		if seen[got] {
			t.Errorf("the ID %q is empty, or stands for two plans", got)
		}
		seen[got] = true
	}
	if got := id("Z1", "a", ""); got != "" {
		t.Errorf("a plan with a name that has not been read has the ID %q", got)
	}
}

func TestConsentToADomainCoversNoOther(t *testing.T) {
	for text, want := range map[string]bool{
		"p1": true, "p0, p1": true, "p1:web.a.test": true, "p1:db.a.test,p1:web.a.test": true,
		"": false, "p0": false, "p0:web.a.test": false, "p1:eb.a.test": false, "p1:web.b.test": false, "p1:": false, ":web.a.test": false,
	} {
		if got := plan.ParseConsent(text).Covers("api.web.a.test", "p1", ""); got != want {
			t.Errorf("consent %q covers the name: %t, want %t", text, got, want)
		}
	}
}
