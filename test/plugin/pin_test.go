package plugin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

func markerOf(t *testing.T, zone *route53model.Zone, name string) record.Marker {
	t.Helper()
	text, err := record.ParseValue(record.TXT, strings.Join(zone.Values("_masterdns."+name, "TXT"), ""))
	lab.Must(t, err)
	marker, err := record.ParseMarker(text)
	lab.Must(t, err)
	return marker
}

func TestPinOutlivesAnOutageAndLapsesWhenTheMachinesAgree(t *testing.T) {
	t.Parallel()
	r := newRig(t).withCluster()
	operator := r.install(lab.Config(oneZone))
	agent := r.cluster.StartAgent()
	lab.AwaitAnswer(t, agent.Address, etcd0, record.A, "192.0.2.10")
	realOwner := markerOf(t, r.zone, etcd0).Owner

	operator.Stop()
	r.cluster.Stop()
	for _, verb := range []string{"status", "plan", "history", "export", "publish", "confirm", "adopt api", "pin etcd-0 192.0.2.20", "unpin etcd-0", "render -o zone"} {
		has(t, r.fails(1, strings.Fields(verb)...), "cannot read from the API server", "add -f FILE")
	}
	has(t, r.fails(2, "verify"), "add -f FILE")
	// The config that the help prints is all that is at hand.
	_, typed, _ := strings.Cut(r.ok("pin", "--help"), "enough for -f:\n")
	typed, _, _ = strings.Cut(typed, "Usage:")
	typed = strings.NewReplacer("Z123", "Z1", "naming: Subdomain", "naming: Flat").Replace(typed)
	r.ok("pin", "etcd-0", "192.0.2.20", "--yes", "-f", r.file(typed))
	r.holds(r.zone, etcd0, "192.0.2.20")
	r.ok("pin", "etcd-0", "192.0.2.20", "--yes", "--state-dir", agent.StateDir)
	lab.AwaitAnswer(t, agent.Address, etcd0, record.A, "192.0.2.20")
	if got := markerOf(t, r.zone, etcd0).Owner; got != realOwner || got == "" {
		t.Fatalf("the pin changed the owner from %q to %q", realOwner, got)
	}

	r.cluster.Start()
	r.cluster.StartOperator(r.aws.Env())
	// Once this later change is published, the operator has been through the stale Machines.
	r.cluster.Apply(lab.Master("c-master-2", "192.0.2.22"))
	r.eventually([]string{"status"}, etcd0+" A 192.0.2.20 (pinned) c-master-0 Published", etcd2+" A 192.0.2.22 c-master-2 Published", "unpin "+etcd0)
	lab.AwaitAnswer(t, agent.Address, etcd2, record.A, "192.0.2.22")
	r.holds(r.zone, etcd0, "192.0.2.20")
	lab.Must(t, lab.HasAnswer(agent.Address, etcd0, record.A, "192.0.2.20"))
	has(t, r.ok("render", "-o", "hosts"), "192.0.2.20 "+etcd0)
	has(t, r.ok("verify", "--nameserver", agent.Address), "c-etcd-0=192.0.2.20")

	r.cluster.Apply(lab.Master("c-master-0", "192.0.2.20"))
	r.eventually([]string{"status"}, etcd0+" A 192.0.2.20 c-master-0 Published")
	r.eventually([]string{"unpin", "etcd-0", "--state-dir", agent.StateDir}, "is not pinned")
	r.cluster.Apply(lab.Master("c-master-0", "192.0.2.30"))
	lab.Eventually(t, func() error { return differs(r.zone, etcd0, "192.0.2.30") })
	lab.AwaitAnswer(t, agent.Address, etcd0, record.A, "192.0.2.30")
}

func TestPinAndUnpinReachEveryProviderOfTheView(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	file := r.masters(owner, twoZones)
	r.ok("publish", "--yes", "-f", file)
	has(t, r.ok("pin", "c-etcd-0", "192.0.2.20", "2001:db8::20", "--yes", "-f", file), "second update "+etcd0+" 192.0.2.10 192.0.2.20,2001:db8::20 pinned")
	if a, b := markerOf(t, r.zone, etcd0).Pin, markerOf(t, r.second, etcd0).Pin; !a.Stands() || !a.At.Equal(b.At) {
		t.Errorf("the providers have different pins: %v and %v", a, b)
	}
	r.writesNothing(func() { has(t, r.ok("publish", "-f", file), "is pinned") })

	has(t, r.ok("unpin", etcd0, "--yes", "-f", file), "192.0.2.20,2001:db8::20 192.0.2.10 the pin ends")
	r.holds(r.zone, etcd0, "192.0.2.10")
	r.holds(r.second, etcd0, "192.0.2.10")
	r.writesNothing(func() { has(t, r.ok("unpin", "etcd-0", "-f", file), "is not pinned") })

	typed := r.file(lab.Config(twoZones))
	r.ok("pin", "etcd-0", "192.0.2.20", "--yes", "-f", typed)
	has(t, r.ok("unpin", "etcd-0", "--yes", "-f", typed), "keeps its value")
	r.holds(r.zone, etcd0, "192.0.2.20")
}

func TestPinNamesTheProviderThatItMissed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	file := r.masters(owner, twoZones)
	r.ok("publish", "--yes", "-f", file)
	r.second.Protect(etcd0, "A")
	has(t, r.fails(1, "pin", "etcd-0", "192.0.2.20", "--yes", "-f", file),
		"private: 1 name written", "did not reach second", "`kubectl masterdns pin "+etcd0+" 192.0.2.20 --provider second -f "+file+"`")
	r.holds(r.zone, etcd0, "192.0.2.20")
	has(t, r.ok("plan", "-f", file), "second update "+etcd0+" 192.0.2.10 192.0.2.20 pinned")

	agents := r.masters("providers: [{name: private, route53: {zoneID: Z1}}, {name: nodes, coreDNS: {}}]")
	has(t, r.fails(1, "pin", "etcd-1", "192.0.2.21", "--yes", "-f", agents), "did not reach nodes", "--state-dir DIR")
	r.ok("pin", "etcd-1", "192.0.2.21", "--yes", "-f", agents, "--state-dir", t.TempDir())
}

func TestPinRefusesOrWarnsOfSlips(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	file := r.masters("providers: [{name: private, route53: {zoneID: Z1}}, {name: public, view: External, route53: {zoneID: Z2}}]")
	r.writesNothing(func() {
		for command, want := range map[string]string{
			"pin etcd0 192.0.2.20":                 "none of the cluster's names",
			"pin etcd-0 192.0.2.300":               "must be IP addresses",
			"pin etcd-0 0.0.0.0":                   "no host's address",
			"pin etcd-0":                           "where it should point",
			"pin etcd-0.example.net 192.0.2.20":    "outside the zone",
			"pin _etcd-server-ssl._tcp 192.0.2.20": "SRV record lists names",
			"pin api 192.0.2.10 --view External":   "never published in the External view",
			"pin api 192.0.2.10 --provider none":   `no provider "none"`,
			"pin api 192.0.2.10 --state-dir /none": "the --state-dir that the agent runs with",
		} {
			has(t, r.fails(1, append(strings.Fields(command), "--yes", "-f", file)...), want)
		}
		has(t, r.fails(1, "pin", "etcd-0", "192.0.2.11", "-f", file), "give that address to "+etcd1, "is new at private")
		has(t, r.fails(1, "pin", "etcd-0", "192.0.2.20", "192.0.2.21", "-f", file), "one address of each family")
		has(t, r.fails(1, "pin", "etcd-0", "192.0.2.20", "--yes", "--state-dir", t.TempDir()), "give the full name")
	})
	r.ok("pin", etcd0, "192.0.2.20", "--yes", "--state-dir", t.TempDir())
}

func TestPinNamesTheAPINamesThatKeepTheOldAddress(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const subdomain, apiInt = "naming: Subdomain", "api-int.c.example.test"
	r.ok("publish", "--yes", "-f", r.masters(owner, twoZones, subdomain))
	typed := r.file(lab.Config(twoZones, subdomain))
	has(t, r.ok("pin", "etcd-1", "192.0.2.21", "--yes", "-f", typed), "api.c.example.test still has 192.0.2.11,", apiInt+" still has 192.0.2.11,")
	r.holds(r.zone, apiInt, "192.0.2.10", "192.0.2.11", "192.0.2.12")

	// The second pin's advice covers the first's too.
	mend := "pin " + apiInt + " 192.0.2.10 192.0.2.21 192.0.2.22 -f " + typed
	has(t, r.ok("pin", "etcd-2", "192.0.2.22", "--yes", "-f", typed), apiInt+" still has 192.0.2.11 and 192.0.2.12,", "`kubectl masterdns "+mend+"`")
	r.ok(append(strings.Fields(mend), "--yes")...)
	r.holds(r.second, apiInt, "192.0.2.10", "192.0.2.21", "192.0.2.22")
	again := r.ok("pin", "etcd-2", "192.0.2.22", "--yes", "-f", typed)
	has(t, again, "api.c.example.test still has")
	hasNot(t, again, apiInt)
}

func TestPinsAdviceAddsNoUnhealthyMasterAndSparesAVIP(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	file := r.masters(owner, oneZone)
	r.ok("publish", "--yes", "-f", file)
	put(r.zone, api, "A", "192.0.2.10", "192.0.2.12")
	has(t, r.ok("pin", "etcd-2", "192.0.2.22", "--yes", "-f", file), "pin "+api+" 192.0.2.10 192.0.2.22 -f")
	put(r.zone, api, "A", "192.0.2.5")
	hasNot(t, r.ok("pin", "etcd-0", "192.0.2.20", "--yes", "-f", file), api)
}

func TestPinOnANodeGoesByTheAgentsSnapshot(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	has(t, r.ok("pin", etcd0, "192.0.2.20", "--yes", "--state-dir", t.TempDir()), "has no snapshot")

	stored, err := os.ReadFile(filepath.Join("testdata", "stored", "export-v1.yaml"))
	lab.Must(t, err)
	dir := filepath.Dir(lab.WriteFile(t, "snapshot.yaml", string(stored)))
	has(t, r.ok("pin", "etcd-2", "192.0.2.22", "--yes", "--state-dir", dir),
		api+" still has 192.0.2.10 and 192.0.2.12,", "`kubectl masterdns pin "+api+" 192.0.2.20 192.0.2.21 192.0.2.22 --state-dir "+dir+"`")
	carried := r.ok("unpin", "etcd-0", "--yes", "--state-dir", dir)
	has(t, carried, "serves the providers' pin of "+etcd0)
	hasNot(t, carried, "is not pinned")
	has(t, r.fails(1, "pin", "etcd-1.c.example.test", "192.0.2.31", "--state-dir", dir), "this-node create", "is new at this-node")
	has(t, r.fails(1, "pin", "etcd-1", "192.0.2.31", "--state-dir", dir, "-f", r.file(lab.Config())), "this-node update "+etcd1+" 192.0.2.21 192.0.2.31")
}
