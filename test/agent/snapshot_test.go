package agent_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/snapshot"
	"github.com/master-dns/master-dns-operator/pkg/source"
	"github.com/master-dns/master-dns-operator/test/lab"
)

func TestNoStateOfTheAPIServerErasesAnything(t *testing.T) {
	t.Parallel()
	c, a := startCluster(t)
	a.awaitMetric("api_connected 1")
	c.Stop()
	restoreEmpty := c.Backup()
	c.Start()

	registry, passing := lab.DNSEndpoint("registry", "registry.example.test A 192.0.2.80"), lab.DNSEndpoint("passing", "passing.example.test A 192.0.2.81")
	c.Apply(lab.Config(), masters("0 192.0.2.20 05", "1 192.0.2.11 02"), registry, passing)
	a.await("passing.example.test", "192.0.2.81")
	c.Delete(passing)
	a.await("passing.example.test")
	c.Apply(lab.DNSEndpoint("last", "last.example.test A 192.0.2.82"))
	a.awaitSnapshot("last.example.test")
	hasAll := func() {
		t.Helper()
		a.has(etcd0, record.A, "192.0.2.20")
		a.has(srv, record.SRV, "0 10 2380 c-etcd-0.example.test", "0 10 2380 c-etcd-1.example.test")
		a.has("registry.example.test", record.A, "192.0.2.80")
		a.has("passing.example.test", record.A)
	}

	c.Stop()
	a.awaitMetric("api_connected 0")
	hasAll()
	a.restart()
	hasAll()
	lab.Must(t, lab.Get("http://"+a.health+"/readyz"))

	restoreEmpty()
	c.Start()
	a.AwaitLog("Names have gone with no deletion seen")
	hasAll()

	// An older backup has the Machine that was replaced.
	c.Apply(lab.Config(), masters("0 192.0.2.10 01", "1 192.0.2.11 02"))
	a.AwaitLog("The cluster has gone back to an older Machine")
	hasAll()
	a.restart()
	hasAll()
	a.AwaitLog("The cluster has gone back to an older Machine")
	hasAll()

	c.Apply(masters("0 192.0.2.30 09", "1 192.0.2.11 02"))
	a.await(etcd0, "192.0.2.30")
	c.Kubectl("", "annotate", "masterdnsoperatorconfig", "instance", v1alpha1.ForgetAnnotation+"=registry.example.test").OK(t)
	a.await("registry.example.test")
	a.has("last.example.test", record.A, "192.0.2.82")
}

func TestKeptNamesCannotOverfillTheSnapshot(t *testing.T) {
	t.Parallel()
	nodes := func(domain string) string {
		var records []string
		for i := range v1alpha1.MaxEndpoints/2 + 1 {
			records = append(records, fmt.Sprintf("worker-%d.%s A %s", i, domain, nodeAddress(i)))
		}
		return lab.DNSEndpoint(v1alpha1.Nodes, records...)
	}
	c, a := startCluster(t, lab.Config(), masters("0 192.0.2.10 01"), nodes("old.test"))
	a.await("worker-0.old.test", nodeAddress(0))
	c.Delete(lab.DNSEndpoint(v1alpha1.Nodes))
	c.Apply(nodes("new.test"))
	a.awaitSnapshot("new.test")
	c.Stop()
	a.restart()
	a.has(etcd0, record.A, "192.0.2.10")
	a.has("worker-0.old.test", record.A, nodeAddress(0))
	a.has("worker-6000.new.test", record.A, nodeAddress(6000))
}

func TestOddTextCannotStopTheSnapshot(t *testing.T) {
	t.Parallel()
	c, a := startCluster(t, lab.Config(), masters("0 192.0.2.10 01"))
	const odd = "a\x7f\u0085\u009f\ufffe\n---\n\\ \"b\""
	object := source.NewEndpoint("odd")
	object.Spec.Endpoints = []v1alpha1.Endpoint{
		{DNSName: "option.example.test", RecordType: "A", Targets: []string{"192.0.2.80"}, ProviderSpecific: []v1alpha1.ProviderOption{{Name: "note", Value: odd}}},
		{DNSName: "text.example.test", RecordType: "TXT", Targets: []string{odd}},
	}
	lab.Must(t, c.Client.Create(t.Context(), object))
	a.await("option.example.test", "192.0.2.80")
	before := a.ask("tcp", "text.example.test", dns.TypeTXT)
	c.Apply(masters("0 192.0.2.20 02"))
	a.awaitSnapshot("192.0.2.20")
	c.Stop()
	a.restart()
	a.has(etcd0, record.A, "192.0.2.20")
	a.has("option.example.test", record.A, "192.0.2.80")
	if after := a.ask("tcp", "text.example.test", dns.TypeTXT); after != before {
		t.Errorf("the snapshot gives %s\nwant %s", after, before)
	}
}

// stored is what nodes have on their disks. Every later release must serve it.
const stored = "../../pkg/snapshot/testdata/version-1"

func TestStoredStateIsServedWithNoOtherInput(t *testing.T) {
	t.Parallel()
	a := newAgent(t, "--kubeconfig", t.TempDir()+"/none")
	lab.Must(t, os.CopyFS(a.dir, os.DirFS(stored)))
	a.start()
	a.has(etcd0, record.A, "192.0.2.10")
	a.has("c-etcd-1.example.test", record.A, "192.0.2.21")
	a.has("c-etcd-1.example.test", record.AAAA, "2001:db8::21")
	a.has(srv, record.SRV, "0 10 2380 c-etcd-0.example.test", "0 10 2380 c-etcd-1.example.test", "0 10 2380 c-etcd-2.example.test")
	a.has("c-api.example.test", record.CNAME, "lb.elsewhere.test")
	a.has("console.apps.c.example.test", record.A, "192.0.2.6")
	a.has("30.2.0.192.in-addr.arpa", record.PTR, "worker-0.c.example.test")
	a.awaitMetric("kept_names 1")
}

func TestABrokenSnapshotIsReportedAndSetAside(t *testing.T) {
	t.Parallel()
	good, err := os.ReadFile(snapshot.Path(stored))
	lab.Must(t, err)
	for _, row := range []struct{ text, cause string }{
		{"", `begins with \"\"`},
		{strings.Replace(string(good), "version 1", "version 2", 1), "version 2"},
		{string(good) + "  - [", "snapshot.yaml: line"},
		{string(good) + "\x00\x00\x00", "is not text"},
	} {
		a := newAgent(t, "-f", lab.WriteFile(t, "cluster.yaml", documents(lab.Config(), lab.Master("c-master-0", "192.0.2.40"))))
		lab.Must(t, os.WriteFile(snapshot.Path(a.dir), []byte(row.text), 0o600))
		a.start()
		a.AwaitLog(row.cause)
		a.has(etcd0, record.A, "192.0.2.40")
		a.awaitSnapshot("192.0.2.40")
		if aside, err := os.ReadFile(snapshot.Path(a.dir) + ".unreadable"); err != nil || string(aside) != row.text {
			t.Errorf("the snapshot that fails with %s was not kept: %v", row.cause, err)
		}
	}
}
