package plugin_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

func TestPublishShowsItsPlanAndNeedsConsent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	file := r.masters(owner, oneZone)
	r.writesNothing(func() {
		has(t, r.ok("plan", "-f", file), "private create "+etcd0+" - 192.0.2.10 new", "private: 5 names to change")
		has(t, r.fails(1, "publish", "-f", file), "private create "+etcd0, "no terminal", "--yes")
		has(t, r.fails(1, "publish", "--yes", "-f", r.masters(oneZone)), "set spec.ownerID")
		has(t, r.fails(1, "publish", "--yes", "-f", r.masters(owner, oneZone, "managementState: Unmanaged")), "Unmanaged")
		has(t, r.fails(1, "pin", "etcd-0", "192.0.2.20", "--yes", "-f", r.masters(oneZone, "managementState: Unmanaged")), "Unmanaged")
	})
	has(t, r.ok("publish", "--yes", "-f", file), "5 names written and confirmed")
	r.holds(r.zone, api, "192.0.2.10", "192.0.2.11", "192.0.2.12")
	r.writesNothing(func() { has(t, r.ok("publish", "-f", file), "nothing to change, 5 already right") })

	r.ok("publish", "--yes", "-f", r.masters(owner, oneZone, "managementState: Removed"))
	if sets := r.zone.Sets(); len(sets) != 2 {
		t.Errorf("more than SOA and NS is left: %v", sets)
	}
}

func TestPublishWaitsForTheProvider(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.aws.Hold()
	has(t, r.fails(1, "publish", "--yes", "--timeout", "200ms", "-f", r.masters(owner, oneZone)), "5 names written, not confirmed", "verify --wait")
}

func TestPublishListsALargeZoneOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const pages = 10
	for i := range pages * 300 {
		put(r.zone, fmt.Sprintf("other-%d.example.test", i), "A", "198.51.100.1")
	}
	r.ok("publish", "--yes", "-f", r.masters(owner, oneZone))
	if calls := len(r.aws.Calls()); calls >= 2*pages {
		t.Errorf("%d calls, for a zone of %d pages", calls, pages)
	}
}

func TestJSONIsTheOnlyThingOnStdout(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var result struct {
		Applied   bool
		Providers []struct {
			Names []struct {
				Name, Action string
				To           []struct{ Targets []string }
			}
		}
	}
	lab.Must(t, json.Unmarshal([]byte(r.ok("pin", "etcd-0", "192.0.2.20", "-y", "-o", "json", "-f", r.masters(oneZone))), &result))
	if got := result.Providers[0].Names[0]; !result.Applied || got.Name != etcd0 || got.Action != "create" || got.To[0].Targets[0] != "192.0.2.20" {
		t.Errorf("got %+v", result)
	}
}

func TestFileWithNoMachinesNeverEmptiesAZone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ok("publish", "--yes", "-f", r.masters(owner, oneZone))
	bare := r.file(lab.Config(owner, oneZone))
	r.writesNothing(func() {
		has(t, r.ok("publish", "--yes", "-f", bare), "the deletion of 5 names waits", "no control-plane Machines")
		has(t, r.fails(1, "confirm", "--yes", "-f", bare), "no masters")
		has(t, r.fails(1, "render", "-o", "zone", "-f", bare), "no records")
	})
}

func TestAnotherClustersMachinesDoNotStandInForMissingOnes(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	config, own, tenants := r.file(lab.Config(owner, oneZone, "fleet: {}")), r.file(lab.ThreeMasters()...), r.file(fleet(1)...)
	r.ok("publish", "--yes", "--all", "-f", config, "-f", own, "-f", tenants)
	r.writesNothing(func() {
		has(t, r.fails(1, "confirm", "--yes", "-f", config, "-f", tenants), "no masters with addresses for DNSEndpoint masters")
		has(t, r.fails(1, "confirm", "--yes", "-f", config, "-f", own, "-f", r.file(fleet(1)[0])), "for DNSEndpoint fleet.tenants.t0")
		has(t, r.fails(1, "confirm", "--yes", "-f", config, "-f", own), "the files lack 1 cluster of the fleet")
	})
	has(t, r.ok("verify", "--all", "--nameserver", r.serve(r.zone), "-f", config, "-f", tenants), "DNSEndpoint masters has no master with an address")
}

func TestConfirmDeletesOrphansFromAFile(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	file := r.masters(owner, oneZone)
	r.ok("publish", "--yes", "-f", file, "-f", r.file(lab.DNSEndpoint("web", "web.example.test A 192.0.2.80")))
	has(t, r.ok("publish", "--yes", "-f", file), "`kubectl masterdns confirm -f "+file+"`")
	r.holds(r.zone, "web.example.test", "192.0.2.80")
	has(t, r.ok("confirm", "--yes", "-f", file), "private delete web.example.test 192.0.2.80 - nothing wants it")
	r.holds(r.zone, "web.example.test")
	r.holds(r.zone, etcd0, "192.0.2.10")
	has(t, r.ok("confirm", "-f", file), "No deletion waits")
}

func TestOneBadProviderOrRecordHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.aws.SetFault(func(call route53model.Call) route53model.Fault {
		if call.ZoneID == "Z2" {
			return route53model.Deny
		}
		return route53model.NoFault
	})
	output := r.fails(1, "publish", "--yes", "-f", r.masters(owner, twoZones), "-f", r.file(lab.DNSEndpoint("web", "a..example.test A 192.0.2.80")))
	has(t, output, "private: 5 names written and confirmed", "second: failed", "provider second:", "empty label")
	r.holds(r.zone, etcd0, "192.0.2.10")
}

func TestSilentProviderIsGivenUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.aws.SetFault(route53model.Always(route53model.Hang))
	has(t, r.fails(1, "plan", "--request-timeout", "200ms", "-f", r.masters(owner, oneZone)), "no answer within 200ms")
}

func TestPassingFaultsAreRetried(t *testing.T) {
	t.Parallel()
	for _, fault := range []route53model.Fault{route53model.LoseReply, route53model.Throttle} {
		r := newRig(t)
		r.aws.SetFault(route53model.Once(route53model.Write, fault))
		r.ok("publish", "--yes", "-f", r.masters(owner, oneZone))
		r.holds(r.zone, etcd2, "192.0.2.12")
	}
}

func TestTwoProvidersOnOneZone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	file := r.masters(owner, "providers: [{name: a, route53: {zoneID: Z1}}, {name: b, view: External, route53: {zoneID: /hostedzone/Z1}}]")
	r.writesNothing(func() {
		has(t, r.fails(1, "publish", "--yes", "-f", file), "providers a and b have the same zone")
		has(t, r.fails(1, "pin", "etcd-0", "192.0.2.20", "--yes", "-f", file), "providers a and b have the same zone")
	})
}

func TestMembersKeepTheSlotsThatTheZoneGivesThem(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	put(r.zone, etcd2, "A", "192.0.2.10")
	put(r.zone, etcd0, "A", "192.0.2.11")
	file := r.file(lab.Config(owner, oneZone), lab.Master("cp-a", "192.0.2.10"), lab.Master("cp-b", "192.0.2.11"), lab.Master("cp-c", "192.0.2.12"))
	has(t, r.ok("render", "-o", "hosts", "-f", file), "192.0.2.11 "+etcd0, "192.0.2.12 "+etcd1, "192.0.2.10 "+etcd2)
	r.aws.SetFault(route53model.Always(route53model.Deny))
	has(t, r.fails(1, "render", "-o", "hosts", "-f", file), "do not say their slots")
}

func TestAdopt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const views = "api: {externalTargets: [203.0.113.5]}\nproviders: [{name: private, route53: {zoneID: Z1}}, {name: public, view: External, route53: {zoneID: Z2}}]"
	put(r.second, api, "A", "203.0.113.99")
	old := r.masters("ownerID: c-old", views)
	has(t, r.fails(1, "publish", "--yes", "-f", old), "`kubectl masterdns adopt "+api+" --view External -f "+old+"`")
	r.holds(r.second, api, "203.0.113.99")
	r.ok("adopt", "api", "--view", "External", "--yes", "-f", old)
	r.holds(r.second, api, "203.0.113.5")

	rebuilt := r.file(lab.Config(owner, views), lab.Master("c-master-0", "192.0.2.30"))
	r.writesNothing(func() {
		has(t, r.fails(1, "publish", "--yes", "-f", rebuilt), `3 names at private: it belongs to owner "c-old"`)
		has(t, r.ok("adopt", "--from-owner", "c-other", "--yes", "-f", rebuilt), "has marked none")
		has(t, r.fails(1, "adopt", "--from-owner", "c-x7k2p", "--yes", "-f", rebuilt), "this cluster's own owner ID")
		has(t, r.fails(1, "adopt", "etcd-1", "--yes", "-f", rebuilt), "nothing in the Internal view wants "+etcd1)
	})
	has(t, r.ok("adopt", "--from-owner", "c-old", "--yes", "-f", rebuilt), "private: 3 names written", "public: 1 name written")
	r.holds(r.zone, etcd0, "192.0.2.30")
	r.holds(r.zone, etcd1, "192.0.2.11")
	r.writesNothing(func() { r.ok("publish", "-f", rebuilt) })
}

func TestNameReturnsToAnOlderMachineOnlyOnAPersonsWord(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ok("publish", "--yes", "-f", r.file(lab.Config(owner, oneZone), created(lab.Master("c-master-0", "192.0.2.20"), "2025-06-01")))
	stale := r.file(lab.Config(owner, oneZone), created(lab.Master("c-master-0", "192.0.2.10"), "2025-01-01"))
	has(t, r.fails(1, "publish", "--yes", "-f", stale), "from a newer Machine")
	r.holds(r.zone, etcd0, "192.0.2.20")
	has(t, r.ok("adopt", "etcd-0", "--yes", "-f", stale), "returned to an older Machine")
	r.holds(r.zone, etcd0, "192.0.2.10")
}

func TestFleetIsTakenOneClusterOrAll(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	file := r.file(append(lab.ThreeMasters(), lab.Config(owner, oneZone, "fleet: {}"),
		lab.ClusterAPICluster("a", "one", false), lab.Machine{Name: "one-0", Addresses: []string{"198.51.100.1"}}.ClusterAPI("a", "one"),
		lab.ClusterAPICluster("b", "two", false), lab.Machine{Name: "two-0", Addresses: []string{"198.51.100.2"}}.ClusterAPI("b", "two"))...)
	has(t, r.ok("publish", "--yes", "-f", file), "5 names written", "--all")
	r.holds(r.zone, "api.one.a.example.test")
	r.ok("publish", "--yes", "--fleet-cluster", "a/one", "-f", file)
	r.holds(r.zone, "api.one.a.example.test", "198.51.100.1")
	r.holds(r.zone, "api.two.b.example.test")
	has(t, r.ok("publish", "--yes", "--all", "-f", file), "4 names written and confirmed, 9 already right")
	r.ok("pin", "etcd-0", "198.51.100.9", "--yes", "--fleet-cluster", "b/two", "-f", file)
	r.holds(r.zone, "etcd-0.two.b.example.test", "198.51.100.9")
	has(t, r.fails(1, "plan", "--fleet-cluster", "a/none", "-f", file), "has no cluster a/none")
	export := r.ok("export", "--fleet-cluster", "a/one", "-f", file)
	has(t, export, "name: one-0")
	hasNot(t, export, "two")
}

func TestTextFromAZoneStaysText(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	put(r.zone, "note.example.test", "TXT", `"a\033[2J\012b"`)
	output := r.ok("plan", "-f", r.masters(owner, oneZone), "-f", r.file(lab.DNSEndpoint("note", "note.example.test TXT hello")))
	if has(t, output, `a\x1b[2J\nb`); strings.Contains(output, "\x1b") {
		t.Errorf("an escape code was printed: %q", output)
	}
}
