// Package agent_test drives the built agent on loopback, with no root.
package agent_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/snapshot"
	"github.com/master-dns/master-dns-operator/test/lab"
)

const (
	etcd0 = "c-etcd-0.example.test"
	srv   = "_etcd-server-ssl._tcp.c.example.test"
)

type agent struct {
	*lab.Process
	t                             testing.TB
	address, health, metrics, dir string
	args                          []string
}

func newAgent(t testing.TB, args ...string) *agent {
	t.Helper()
	return &agent{t: t, address: lab.FreeAddress(t), health: lab.FreeAddress(t), metrics: lab.FreeAddress(t), dir: t.TempDir(), args: args}
}

func startAgent(t testing.TB, args ...string) *agent {
	t.Helper()
	a := newAgent(t, args...)
	a.start()
	return a
}

// restart gives the agent no chance to save anything.
func (a *agent) restart() {
	a.t.Helper()
	a.Kill()
	a.start()
}

func (a *agent) start() {
	a.t.Helper()
	a.Process = lab.Start(a.t, nil, lab.Binary(a.t, "master-dns-agent"), append([]string{
		"--listen", a.address, "--state-dir", a.dir, "--health-probe-bind-address", a.health, "--metrics-bind-address", a.metrics, "--metrics-secure=false",
	}, a.args...)...)
	a.Await(func() error { return lab.Get("http://" + a.health + "/healthz") })
}

func startCluster(t testing.TB, documents ...string) (*lab.Cluster, *agent) {
	t.Helper()
	c := lab.StartCluster(t)
	c.Install("manifests/coredns")
	c.Apply(documents...)
	return c, startAgent(t, "--kubeconfig", c.KubeconfigFor("master-dns-agent"))
}

func (a *agent) await(name string, want ...string) {
	a.t.Helper()
	lab.AwaitAnswer(a.t, a.address, name, record.A, want...)
}

func (a *agent) has(name string, kind record.Type, want ...string) {
	a.t.Helper()
	lab.Must(a.t, lab.HasAnswer(a.address, name, kind, want...))
}

func (a *agent) awaitSnapshot(text string) {
	a.t.Helper()
	lab.Eventually(a.t, func() error {
		if saved, _ := os.ReadFile(snapshot.Path(a.dir)); !strings.Contains(string(saved), text) {
			return fmt.Errorf("the snapshot lacks %q:\n%.4000s", text, saved)
		}
		return nil
	})
}

// scrape waits until the metrics have text, and returns what follows it.
func (a *agent) scrape(text string) (rest string) {
	a.t.Helper()
	lab.Eventually(a.t, func() error {
		response, err := http.Get("http://" + a.metrics + "/metrics")
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		var found bool
		if _, rest, found = strings.Cut(string(body), text); !found {
			return fmt.Errorf("the metrics lack %q", text)
		}
		return nil
	})
	return rest
}

func (a *agent) awaitMetric(line string) {
	a.t.Helper()
	a.scrape("\nmaster_dns_agent_" + line + "\n")
}

func (a *agent) cpu() (seconds float64) {
	a.t.Helper()
	_, err := fmt.Sscan(a.scrape("\nprocess_cpu_seconds_total "), &seconds)
	lab.Must(a.t, err)
	return seconds
}

// ask returns a reply on one line: its code, its flags, and its three sections.
func (a *agent) ask(network, name string, kind uint16) string {
	a.t.Helper()
	reply, _, err := (&dns.Client{Net: network}).Exchange(new(dns.Msg).SetQuestion(dns.Fqdn(name), kind), a.address)
	lab.Must(a.t, err)
	return lab.DescribeReply(reply)
}

// masters returns the DNSEndpoint as the operator writes it. Each member is "SLOT ADDRESS DAY": its Machine was made that day.
func masters(members ...string) string {
	var endpoints, holders, targets []string
	newest := ""
	for _, member := range members {
		f := strings.Fields(member)
		name, created := "c-etcd-"+f[0]+".example.test", "2020-01-"+f[2]+"T00:00:00Z"
		endpoints = append(endpoints, fmt.Sprintf("{dnsName: %s, recordType: A, targets: [%s]}", name, f[1]))
		holders = append(holders, fmt.Sprintf("{slot: %s, dnsName: %s, state: Active, machine: m-%s, created: %q, addresses: [%s]}", f[0], name, f[2], created, f[1]))
		targets, newest = append(targets, "0 10 2380 "+name), max(newest, created)
	}
	return fmt.Sprintf(`apiVersion: masterdns.operator.openshift.io/v1alpha1
kind: DNSEndpoint
metadata: {name: masters, namespace: openshift-master-dns}
spec:
  endpoints: [%s, {dnsName: %s, recordType: SRV, targets: [%s]}]
  members: [%s]
  controlPlane: {newest: %q}
`, strings.Join(endpoints, ", "), srv, strings.Join(targets, ", "), strings.Join(holders, ", "), newest)
}

func documents(texts ...string) string { return strings.Join(texts, "---\n") }
