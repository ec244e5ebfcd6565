package plugin_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
	"github.com/master-dns/master-dns-operator/test/runbook"
)

// workstation has the real oc, and a working directory with the manifests in it.
func (r *rig) workstation(t *testing.T) runbook.Terminals {
	t.Helper()
	dir, env := t.TempDir(), append([]string{runbook.Path(t)}, r.env...)
	lab.Must(t, os.CopyFS(filepath.Join(dir, "manifests"), os.DirFS(filepath.Join(lab.Root(), "manifests"))))
	return runbook.Terminals{runbook.Workstation: func(args ...string) *lab.Process {
		return lab.Start(t, env, "sh", append([]string{"-c", `cd "$0" && exec bash "$@"`, dir}, args...)...)
	}}
}

// replace makes a Machine anew. Creation times count whole seconds, so it waits for the next.
func (r *rig) replace(name, address string) {
	r.t.Helper()
	r.cluster.Delete(lab.Master(name))
	deleted := time.Now().Unix()
	lab.Eventually(r.t, func() error {
		if time.Now().Unix() == deleted {
			return errors.New("the clock stands still")
		}
		return nil
	})
	r.cluster.Apply(lab.Master(name, address))
}

func TestRunbookRestoreEtcd(t *testing.T) {
	t.Parallel()
	page, r := runbook.Open(t, "restore-etcd.md"), newRig(t).withCluster()
	terminals := r.workstation(t)
	r.install(lab.Config(owner, oneZone)).Stop()
	r.cluster.Stop()
	restore := r.cluster.Backup()
	r.cluster.Start()
	r.replace("c-master-1", "192.0.2.21")
	r.replace("c-master-2", "192.0.2.22")
	operator := r.cluster.StartOperator(r.aws.Env())
	r.ok("status", "--wait")
	page.Follow(terminals, "Before the restore")

	operator.Stop()
	r.cluster.Stop()
	restore()
	r.cluster.Start()
	r.cluster.StartOperator(r.aws.Env())
	r.eventually([]string{"status"}, "192.0.2.21 (kept)", "192.0.2.22 (kept)", "192.0.2.10,192.0.2.21,192.0.2.22 (kept) - Published")
	page.Follow(terminals, "See what was kept")
	hasNot(t, r.ok("render", "-o", "zone"), "192.0.2.11", "192.0.2.12")
	r.holds(r.zone, etcd1, "192.0.2.21")
	r.holds(r.zone, api, "192.0.2.10", "192.0.2.21", "192.0.2.22")

	page.Follow(terminals, "Where the newer host is the real one")
	r.holds(r.zone, etcd1, "192.0.2.21")
	r.replace("c-master-1", "192.0.2.21")
	page.Follow(terminals, "Where the older host is back", "Check")
	r.holds(r.zone, etcd2, "192.0.2.12")
	r.holds(r.zone, api, "192.0.2.10", "192.0.2.12", "192.0.2.21")
}

func deployment(namespace, name string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %s, namespace: %s}
spec:
  selector: {matchLabels: {name: %[1]s}}
  template: {metadata: {labels: {name: %[1]s}}, spec: {containers: [{name: main, image: none}]}}`, name, namespace)
}

func TestRunbookTakeOver(t *testing.T) {
	t.Parallel()
	page, r := runbook.Open(t, "take-over.md"), newRig(t).withCluster()
	terminals := r.workstation(t)
	const apps = "*.apps.c.example.test"
	r.cluster.Apply(lab.Namespace("openshift-master-dns"), deployment("openshift-master-dns", "master-dns-operator"), deployment("openshift-master-dns", "external-dns"),
		lab.Namespace("external-dns"), deployment("external-dns", "external-dns"))
	put(r.zone, etcd0, "A", "192.0.2.10")
	put(r.zone, etcd1, "A", "192.0.2.11")
	put(r.zone, etcd2, "A", "192.0.2.99")
	put(r.zone, api, "A", "192.0.2.9")
	put(r.zone, apps, "A", "192.0.2.6")
	put(r.zone, "a-"+apps, "TXT", `"heritage=external-dns,external-dns/owner=default"`)

	r.writesNothing(func() {
		page.Follow(terminals, "See what would change", "Stop the predecessor", "Stop external-dns", "Install")
	})
	r.cluster.StartOperator(r.aws.Env())
	page.Follow(terminals, "Adopt what is in conflict")
	r.holds(r.zone, etcd2, "192.0.2.12")
	r.holds(r.zone, api, "192.0.2.5")
	for _, batch := range r.aws.Batches() {
		for _, change := range batch.Changes {
			if change.Set.Type == "A" && change.Action == "DELETE" && !slices.ContainsFunc(batch.Changes, func(c route53model.Change) bool {
				return c.Action != "DELETE" && c.Set.Name == change.Set.Name && c.Set.Type == "A"
			}) {
				t.Errorf("%s went without a record", change.Set.Name)
			}
		}
	}
}

func TestRunbookRemove(t *testing.T) {
	t.Parallel()
	page := runbook.Open(t, "remove.md")
	for _, keepRecords := range []bool{false, true} {
		r := newRig(t).withCluster()
		terminals := r.workstation(t)
		put(r.zone, etcd0, "A", "192.0.2.10")
		operator := r.install(lab.Config(owner, oneZone))
		page.Follow(terminals, "Keep an export")
		if !keepRecords {
			page.Follow(terminals, "Remove the records, or skip this to keep them")
		}
		r.writesNothing(func() {
			page.Follow(terminals, "Uninstall")
			r.cluster.Kubectl("", "wait", "--for=delete", "crd/dnsendpoints.masterdns.operator.openshift.io", "--timeout", lab.Patience.String()).OK(t)
			operator.Stop()
		})
		if keepRecords {
			r.holds(r.zone, etcd1, "192.0.2.11")
			page.Follow(terminals, "To remove the records later")
		}
		if r.holds(r.zone, etcd0, "192.0.2.10"); len(r.zone.Sets()) != 3 {
			t.Errorf("more than SOA, NS and the adopted record is left: %v", r.zone.Sets())
		}
		r.cluster.Stop()
	}
}
