//go:build linux

package main

import (
	"context"
	"fmt"
	"net"

	"github.com/miekg/dns"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/fleet"
	"github.com/master-dns/master-dns-operator/test/lab"
)

const (
	zoneName = "example.test"
	domain   = "c." + zoneName
	// member is the name whose address changes.
	member = "etcd-0." + domain
)

var masterAddresses = []string{"192.0.2.10", "192.0.2.11", "192.0.2.12"}

// world is an API server with our manifests, external-dns's CRD, and three masters.
type world struct {
	*lab.Cluster
	b *bench
}

func (b *bench) newWorld() *world {
	lab.Binary(b, "master-dns-operator") // Or a clock might run while it is built.
	w := &world{Cluster: lab.StartCluster(b), b: b}
	w.Install("manifests/coredns")
	w.InstallCRDs(lab.OpenShiftMachines, lab.ExternalDNSEndpoints)
	w.Apply(lab.ThreeMasters()...)
	return w
}

func (w *world) configure(spec ...string) { w.Apply(lab.Config(append(spec, "naming: Subdomain")...)) }

func (w *world) startOperator(env ...string) *lab.Operator {
	return w.StartOperator(env, "--metrics-secure=false")
}

func object(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"namespace": namespace, "name": name},
	}}
}

// mover returns a lane's change: one request that gives a Machine or a Node another address.
func (w *world) mover(target *unstructured.Unstructured) func(string) {
	return func(address string) {
		patch := fmt.Appendf(nil, `[{"op": "replace", "path": "/status/addresses/0/address", "value": %q}]`, address)
		lab.Must(w.b, w.Client.Status().Patch(context.Background(), target.DeepCopy(), client.RawPatch(types.JSONPatchType, patch)))
	}
}

func (w *world) masterMover() func(string) {
	return w.mover(object("machine.openshift.io/v1beta1", "Machine", "openshift-machine-api", "c-master-0"))
}

// tenantMover changes the address of a fleet cluster's first Machine.
func (w *world) tenantMover(c *fleet.Cluster) func(string) {
	move := w.mover(object("cluster.x-k8s.io/v1beta2", "Machine", c.Namespace, c.Machines[0].Name))
	return func(address string) {
		c.Machines[0].Address = address
		move(address)
	}
}

// useBIND starts a server, and returns it with the line of the config that publishes to it.
func (w *world) useBIND() (*lab.BIND, string) {
	bind := lab.StartBIND(w.b, lab.BINDOptions{})
	w.Apply(bind.SecretYAML("tsig"))
	return bind, fmt.Sprintf("providers: [{name: main, rfc2136: {server: %q, zone: %s, secretRef: {name: tsig}}}]", bind.Address, zoneName)
}

// transfer returns all of a BIND's zone.
func (b *bench) transfer(bind *lab.BIND) []record.Set {
	key := dns.Fqdn(string(bind.Secret["name"]))
	request := new(dns.Msg).SetAxfr(zoneName+".").SetTsig(key, dns.HmacSHA256, 300, 0)
	envelopes, err := (&dns.Transfer{TsigSecret: map[string]string{key: string(bind.Secret["secret"])}}).In(request, bind.Address)
	lab.Must(b, err)
	var records []dns.RR
	for envelope := range envelopes {
		lab.Must(b, envelope.Error)
		records = append(records, envelope.RR...)
	}
	return record.FromRRs(records)
}

func port(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}
