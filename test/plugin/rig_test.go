// Package plugin_test runs the built kubectl-masterdns against a model of Route53, a real API server, and the built
// operator and agent.
package plugin_test

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

const (
	etcd0   = "c-etcd-0.example.test"
	etcd1   = "c-etcd-1.example.test"
	etcd2   = "c-etcd-2.example.test"
	api     = "c-api.example.test"
	srv     = "_etcd-server-ssl._tcp.c.example.test"
	owner   = "ownerID: c-x7k2p"
	oneZone = "providers: [{name: private, route53: {zoneID: Z1}}]"
	// twoZones are of one view.
	twoZones = "providers: [{name: private, route53: {zoneID: Z1}}, {name: second, route53: {zoneID: Z2}}]"
)

// rig is an AWS account with two zones named example.test, and at most one cluster.
type rig struct {
	t            testing.TB
	aws          *route53model.Model
	zone, second *route53model.Zone
	cluster      *lab.Cluster
	env          []string
}

func newRig(t testing.TB) *rig {
	t.Helper()
	r := &rig{t: t, aws: route53model.Start(t)}
	r.zone = r.aws.AddZone(route53model.ZoneSpec{Name: "example.test", ID: "Z1", Private: true, Quota: 100000})
	r.second = r.aws.AddZone(route53model.ZoneSpec{Name: "example.test", ID: "Z2"})
	r.env = r.aws.Env()
	return r
}

// withCluster starts a cluster that has three masters, and nothing of ours.
func (r *rig) withCluster() *rig {
	r.t.Helper()
	r.cluster = lab.StartCluster(r.t)
	r.cluster.InstallCRDs(lab.OpenShiftMachines)
	r.cluster.Apply(lab.ThreeMasters()...)
	r.env = append(r.env, "KUBECONFIG="+r.cluster.Kubeconfig)
	return r
}

// install applies the manifests and some objects, starts the operator, and waits until it has published.
func (r *rig) install(objects ...string) *lab.Operator {
	r.t.Helper()
	r.cluster.Install("manifests")
	r.cluster.Apply(objects...)
	operator := r.cluster.StartOperator(r.aws.Env())
	r.ok("status", "--wait")
	return operator
}

func (r *rig) file(documents ...string) string {
	r.t.Helper()
	return lab.WriteFile(r.t, "dns.yaml", strings.Join(documents, "---\n"))
}

// masters returns a file with three masters, and a config with these lines of spec.
func (r *rig) masters(spec ...string) string {
	r.t.Helper()
	return r.file(append(lab.ThreeMasters(), lab.Config(spec...))...)
}

func (r *rig) run(args ...string) lab.Result {
	r.t.Helper()
	return lab.Run(r.t, lab.Command(r.t, r.env, lab.Binary(r.t, "kubectl-masterdns"), args...), "")
}

// ok runs a command that must succeed, and returns its output.
func (r *rig) ok(args ...string) string {
	r.t.Helper()
	return r.run(args...).OK(r.t)
}

// fails runs a command that must exit with a code, and returns all that it printed.
func (r *rig) fails(code int, args ...string) string {
	r.t.Helper()
	result := r.run(args...)
	if result.Code != code {
		r.t.Fatalf("%v: exit code %d, want %d:\n%s%s", args, result.Code, code, result.Stdout, result.Stderr)
	}
	return result.Stdout + result.Stderr
}

// eventually runs a command until its output has each of some texts, and returns that output.
func (r *rig) eventually(args []string, texts ...string) (output string) {
	r.t.Helper()
	lab.Eventually(r.t, func() error {
		result := r.run(args...)
		output = result.Stdout + result.Stderr
		return lacks(output, texts...)
	})
	return output
}

// lacks compares with any run of spaces taken as one, so that a table's row can be given on its own.
func lacks(output string, texts ...string) error {
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(output), " "), text) {
			return fmt.Errorf("the output lacks %q:\n%s", text, output)
		}
	}
	return nil
}

func has(t testing.TB, output string, texts ...string) {
	t.Helper()
	lab.Must(t, lacks(output, texts...))
}

func hasNot(t testing.TB, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if lacks(output, text) == nil {
			t.Fatalf("the output has %q:\n%s", text, output)
		}
	}
}

func differs(zone *route53model.Zone, name string, want ...string) error {
	if got := zone.Values(name, "A"); !slices.Equal(got, want) {
		return fmt.Errorf("%s in %s is %v, want %v", name, zone.ID, got, want)
	}
	return nil
}

func (r *rig) holds(zone *route53model.Zone, name string, want ...string) {
	r.t.Helper()
	lab.Must(r.t, differs(zone, name, want...))
}

// writesNothing fails the test if do leads to a write.
func (r *rig) writesNothing(do func()) {
	r.t.Helper()
	before := len(r.aws.Calls(route53model.Write))
	if do(); len(r.aws.Calls(route53model.Write)) != before {
		r.t.Fatalf("there was a write: %+v", r.aws.Batches())
	}
}

func put(zone *route53model.Zone, name, kind string, values ...string) {
	zone.Put(route53model.Set{Name: name, Type: kind, TTL: 60, Values: values})
}

// serve answers queries from a zone, as its nameserver would, and returns its address.
func (r *rig) serve(zone *route53model.Zone) string {
	r.t.Helper()
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	lab.Must(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close() })
	go func() {
		_ = dns.ActivateAndServe(nil, conn, dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
			reply, name, kind := new(dns.Msg).SetReply(query), query.Question[0].Name, dns.TypeToString[query.Question[0].Qtype]
			for _, value := range zone.Values(name, kind) {
				if rr, err := dns.NewRR(name + " 60 IN " + kind + " " + value); err == nil {
					reply.Answer = append(reply.Answer, rr)
				}
			}
			_ = w.WriteMsg(reply)
		}))
	}()
	return conn.LocalAddr().String()
}

// created gives a Machine in a file a creation time.
func created(machine, date string) string {
	return strings.Replace(machine, "metadata:\n", "metadata:\n  creationTimestamp: \""+date+"T00:00:00Z\"\n", 1)
}
