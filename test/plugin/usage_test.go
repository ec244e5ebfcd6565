package plugin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/test/lab"
)

func TestInstalledAsAPlugin(t *testing.T) {
	t.Parallel()
	r, dir := newRig(t), t.TempDir()
	for _, name := range []string{"kubectl-masterdns", "kubectl_complete-masterdns", "oc-masterdns"} {
		lab.Must(t, os.Symlink(lab.Binary(t, "kubectl-masterdns"), filepath.Join(dir, name)))
	}
	run := func(host string, args ...string) string {
		// The server is for the host program, which would otherwise look for one of its own choosing.
		env := append(r.aws.Env(), "PATH="+dir, "KUBERNETES_MASTER=http://"+lab.FreeAddress(t))
		return lab.Run(t, lab.Command(t, env, lab.Tool(t, host), args...), "").OK(t)
	}
	has(t, run("kubectl", "masterdns", "--version"), "kubectl masterdns version v")
	has(t, run("kubectl", "__complete", "masterdns", "ve"), "verify")
	has(t, run("kubectl", "__complete", "masterdns", "pin", "-f", r.masters(), "a"), "api")
	has(t, run("kubectl", "__complete", "masterdns", "render", "-o", ""), "libvirt")
	has(t, run("oc", "masterdns", "pin", "--help"), "oc masterdns pin etcd-0 192.0.2.20 -f dns.yaml")
}

func TestReferenceHasEveryVerbAndFlag(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	page, err := os.ReadFile(filepath.Join(lab.Root(), "docs", "plugin.md"))
	lab.Must(t, err)
	for verb := range strings.FieldsSeq("status plan verify history export render pin unpin adopt confirm publish") {
		help := r.ok(verb, "--help")
		has(t, help, "Examples: ", "kubectl masterdns "+verb)
		_, flags, _ := strings.Cut(help, "\nFlags:")
		flags, _, _ = strings.Cut(flags, "Global Flags:")
		for word := range strings.FieldsSeq("`" + verb + " " + flags) {
			if (strings.HasPrefix(word, "--") || word == "`"+verb) && word != "--help" && !strings.Contains(string(page), strings.TrimRight(word, ",.)")) {
				t.Errorf("docs/plugin.md lacks %s of %s", word, verb)
			}
		}
	}
}

func TestBadFileStopsEveryWrite(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	slip := r.file(strings.Replace(lab.Master("c-master-3", "192.0.2.13"), "addresses", "adresses", 1))
	r.writesNothing(func() {
		has(t, r.fails(1, "publish", "--yes", "-f", r.masters(owner, oneZone), "-f", slip), slip+":1:", `"status.adresses"; did you mean "addresses"?`)
		has(t, r.fails(1, "publish", "--yes", "-f", r.masters(owner, oneZone, "naming: flat")), "dns.yaml:", "spec.naming")
		has(t, r.fails(1, "plan"), "there is no kubeconfig", "-f FILE")
	})
	worker := r.file(strings.Replace(lab.Master("c-master-3", "192.0.2.13"), "role: master", "role: Master", 1))
	has(t, r.run("plan", "-f", r.masters(owner, oneZone), "-f", worker).Stderr, "warning:", "c-master-3 is not counted as a master")
}

func TestExportSaysWhichKeyItLacks(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	file := r.file(lab.Config(`providers: [{name: bind, rfc2136: {server: "`+lab.FreeAddress(t)+`", zone: example.test, secretRef: {name: tsig}}}]`),
		lab.Secret("tsig", map[string]string{"name": "key", "secret": "aHVudGVyMg=="}))
	bare := r.run("export", "-f", file)
	has(t, bare.Stderr, "provider bind needs Secret tsig")
	hasNot(t, bare.OK(t), "aHVudGVyMg")
	has(t, r.fails(1, "pin", "etcd-0", "192.0.2.20", "--yes", "-f", r.file(bare.Stdout)), "the files lack its Secret tsig")
	has(t, r.ok("export", "--with-secrets", "-f", file), "aHVudGVyMg")
}

func TestNothingToReadIsNoSuccess(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	has(t, r.printsNothing("export", "-f", r.file("# Emptied by a redirection.\n")), "there is no MasterDNSOperatorConfig")
	has(t, r.printsNothing("history", "-f", r.masters()), "only an export carries")
}

func TestFleetClusterThatHasNoNamesIsExplained(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	file := r.file(append(fleet(1), lab.Config(oneZone, "fleet: {}"), lab.ClusterAPICluster("tenants", "asleep", true))...)
	has(t, r.printsNothing("export", "--fleet-cluster", "tenants/t9", "-f", file), "has no cluster tenants/t9")
	has(t, r.printsNothing("plan", "--fleet-cluster", "tenants/asleep", "-f", file), "tenants/asleep is paused")
	picky := r.file(append(fleet(1), lab.Config(oneZone, "fleet: {clusterSelector: {matchLabels: {dns: managed}}}"))...)
	has(t, r.printsNothing("plan", "--fleet-cluster", "tenants/t0", "-f", picky), "spec.fleet does not select")
}

// Run as printed with no flags, it would act on whichever cluster is the current one.
func TestSuggestedCommandKeepsItsFlagsInEveryFormat(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	file := r.masters(owner, oneZone)
	put(r.zone, api, "A", "192.0.2.99")
	for _, format := range []string{"wide", "json", "yaml"} {
		has(t, r.ok("plan", "-o", format, "-f", file, "--as", "admin"), "`kubectl masterdns adopt "+api+" -f "+file+" --as admin`")
	}
}

// An export is kept for years, and read on the worst day by whichever release is at hand.
func TestStoredExportIsStillRead(t *testing.T) {
	t.Parallel()
	r, stored := newRig(t), filepath.Join("testdata", "stored", "export-v1.yaml")
	has(t, r.ok("render", "-o", "hosts", "-f", stored), "192.0.2.20 "+etcd0, "192.0.2.21 "+etcd1, "192.0.2.12 "+etcd2)
	has(t, r.ok("status", "-f", stored), etcd0+" A 192.0.2.20 (pinned) c-master-0 Published")
	has(t, r.ok("history", "-f", stored), etcd1+" 192.0.2.11 192.0.2.21")
	r.ok("publish", "--yes", "-f", stored)
	if marker := markerOf(t, r.zone, etcd1); marker.Owner == "" || marker.Holder.Machine != "c-master-1" {
		t.Errorf("the owner ID or the slot was not read: %v", marker)
	}
}
