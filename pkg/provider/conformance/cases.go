package conformance

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

type testCase struct {
	name string
	run  func(*walk)
}

func cases() []testCase {
	return []testCase{
		{"lifecycle", lifecycle},
		{"types", everyType},
		{"change-of-type", changeOfType},
		{"text", text},
		{"wildcard", wildcard},
		{"markers", markers},
		{"strangers", strangers},
		{"delegation", delegation},
		{"compare-and-swap", compareAndSwap},
		{"cancelled", cancelled},
	}
}

func lifecycle(w *walk) {
	w.wantAbsent(w.name("a"))
	w.reach(w.set("a", record.A, "192.0.2.1"))
	moved := w.set("a", record.A, "192.0.2.2", "192.0.2.3")
	w.reach(moved)
	moved.TTL = 120
	w.reach(moved)
	w.reach()
	w.awaitAnswer(record.Set{Name: w.name("a"), Type: record.A})
}

func everyType(w *walk) {
	a, b := string(w.name("a")), string(w.name("b"))
	rest := []record.Set{
		w.set("a", record.A, "192.0.2.1"),
		w.set("a", record.AAAA, "2001:db8::1", "2001:db8:0:1::a"),
		w.set("mail", record.MX, "10 "+a),
		w.set("pointer", record.PTR, a),
	}
	w.reach(append(rest, w.set("_etcd-server-ssl._tcp", record.SRV, "0 10 2380 "+a, "0 10 2380 "+b))...)
	w.reach(append(rest, w.set("_etcd-server-ssl._tcp", record.SRV, "0 10 2380 "+b))...)
}

func changeOfType(w *walk) {
	addresses := []record.Set{w.set("api", record.A, "192.0.2.1"), w.set("api", record.AAAA, "2001:db8::1")}
	w.reach(addresses...)
	w.reach(w.set("api", record.CNAME, "lb.example.net"))
	w.reach(addresses...)
}

func text(w *walk) {
	w.reach(
		w.set("plain", record.TXT, "two words", "Mixed Case; (and more)"),
		w.set("quoted", record.TXT, `say "hello" to C:\dir\101 now`),
		w.set("bytes", record.TXT, "tab\there, café"),
		w.set("long", record.TXT, strings.Repeat("0123456789", 70)),
		w.set("edge", record.TXT, strings.Repeat("x", 254), strings.Repeat("y", 255)),
	)
	w.reach(w.set("long", record.TXT, strings.Repeat(`a "b" `, 60)+"c"))
}

func wildcard(w *walk) {
	w.reach(
		w.set("*.apps", record.A, "192.0.2.6"),
		w.set("same.apps", record.A, "192.0.2.6"), // Real, though the wildcard would give the same answer.
		w.set("*.same.apps", record.A, "192.0.2.6"),
		w.set("*.alias", record.CNAME, "lb.example.net"),
	)
	w.awaitAnswer(w.set("console.apps", record.A, "192.0.2.6"))
	w.wantAbsent(w.name("apps"), w.name("console.apps"), w.name("_masterdns.console.apps"), w.name("*.deep.apps"),
		w.name("a-*.apps"), w.name("console.alias"), w.name("srv-_etcd-server-ssl._tcp"))
}

func markers(w *walk) {
	marker := record.Marker{Owner: "c-x7k2p", Source: "masters", Created: []record.Type{record.A}, Serial: 1}
	long := marker
	long.Holder = record.Holder{Machine: strings.Repeat("m", 253), Created: time.Unix(1_700_000_000, 0)}
	sets := []record.Set{
		Set(w.Domain, record.A, "192.0.2.1"), marker.Set(w.Domain),
		w.set("*.apps", record.A, "192.0.2.6"), marker.Set(w.name("*.apps")),
		w.set("api", record.CNAME, "lb.example.net"), marker.Set(w.name("api")),
		w.set("etcd-0", record.A, "192.0.2.10"),
	}
	w.reach(append(sets, long.Set(w.name("etcd-0")))...)
	long.Serial++
	sets = append(sets, long.Set(w.name("etcd-0")))
	w.reach(sets...)

	lister, ok := w.Zone.(provider.Lister)
	if !ok {
		return
	}
	var listed []record.Set
	for cursor, more := "", true; more; more = cursor != "" {
		page, next, err := lister.List(w.Context(), cursor)
		if provider.KindOf(err) == provider.Rejected {
			w.Logf("this server cannot be listed: %v", err)
			return
		}
		if err != nil {
			w.Fatalf("List: %v", err)
		}
		listed, cursor = append(listed, page...), next
	}
	for _, set := range sets {
		same := func(s record.Set) bool { return s.Name == set.Name && s.SameValues(set) }
		if set.Type == record.TXT && !slices.ContainsFunc(listed, same) {
			w.Errorf("List lacks %s", set)
		}
	}
}

// strangers surrounds one set with others that a loose match would take for it.
func strangers(w *walk) {
	others := []record.Set{
		w.set("api", record.TXT, "theirs"), w.set("api-int", record.A, "192.0.2.91"), w.set("x.api", record.A, "192.0.2.92"),
		w.set("xapi", record.A, "192.0.2.93"), w.set("ap", record.A, "192.0.2.94"),
	}
	w.reach(others...)
	w.reach(append(others, w.set("api", record.A, "192.0.2.1"))...)
	if found := Read(w, w.Zone, w.name("api")); len(found) != 2 {
		w.Errorf("one name with an A and a TXT set reads as %v", found)
	}
	w.wantAbsent(w.name("a_i"))
	w.reach(append(others, w.set("api", record.A, "192.0.2.2"))...)
	w.reach(others...)
}

func delegation(w *walk) {
	w.reach(w.set("child", record.NS, "ns1.example.net", "ns2.example.net"))
	w.wantAbsent(w.name("api.child"))
}

func compareAndSwap(w *walk) {
	w.reach(w.set("a", record.A, "192.0.2.1"), w.set("gone", record.A, "192.0.2.1"), w.set("bystander", record.A, "192.0.2.1"))
	old, gone := Read(w, w.Zone, w.name("a"))[0], Read(w, w.Zone, w.name("gone"))[0]
	now := []record.Set{w.set("a", record.A, "192.0.2.1", "192.0.2.2"), w.set("alias", record.CNAME, "lb.example.net")}
	w.reach(now...)

	for name, change := range map[string]record.Change{
		"update of a changed set":   {Before: &old, After: new(w.set("a", record.A, "192.0.2.3"))},
		"deletion of a changed set": {Before: &old},
		"deletion of an absent set": {Before: &gone},
		"creation of a present set": {After: new(w.set("a", record.A, "192.0.2.3"))},
		"creation beside a CNAME":   {After: new(w.set("alias", record.A, "192.0.2.3"))},
		"CNAME beside another set":  {After: new(w.set("a", record.CNAME, "lb.example.net"))},
	} {
		_, err := w.Zone.Apply(w.Context(), append(Creations(w.set("bystander", record.A, "192.0.2.9")), change))
		if provider.KindOf(err) != provider.Stale {
			w.Errorf("%s: got %v, want a Stale error", name, err)
		}
		if extra, missing := diff(w.found(), now); len(extra)+len(missing) > 0 {
			w.Fatalf("%s: a refused batch left %v", name, w.found())
		}
	}
}

func cancelled(w *walk) {
	ctx, cancel := context.WithCancel(w.Context())
	cancel()
	if _, err := w.Zone.Read(ctx, []record.Name{w.name("a")}); err == nil {
		w.Error("Read ignored its context")
	}
	w.names = append(w.names, w.name("a"))
	if _, err := w.Zone.Apply(ctx, Creations(w.set("a", record.A, "192.0.2.1"))); err == nil {
		w.Error("Apply ignored its context")
	}
	w.wantAbsent(w.name("a"))
}
