//go:build e2e

package recovery_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/runbook"
)

func TestPublicAPINameMovesToALoadBalancer(t *testing.T) {
	t.Parallel()
	page, s := runbook.Open(t, "external-load-balancer.md"), newSite(t)
	public := s.addNameserver("203.0.113.53", "tsig-public")
	machines := []string{lab.Namespace("openshift-machine-api")}
	for _, n := range []string{"0", "1", "2"} {
		machines = append(machines, lab.Machine{Name: "c-master-" + n, Addresses: []string{"192.0.2.1" + n}, External: []string{"203.0.113.1" + n}}.OpenShift())
		s.network.AddHost("203.0.113.1"+n+"/24").Expose(":6443", s.cluster.Address)
	}
	s.publish(machines, "providers: ["+provider+`, {name: public, view: External, rfc2136: {server: "203.0.113.53:53", zone: example.test, secretRef: {name: tsig-public}}}]`)
	s.cluster.AwaitReady("masters-external")
	balancer := s.addHost("lb", "203.0.113.5/24")

	page.Follow(s.terminals, "Write the config")
	lab.Must(t, os.Link(filepath.Join(s.workstation.dir, "haproxy.cfg"), filepath.Join(balancer.dir, "haproxy.cfg")))
	page.Follow(s.terminals, "Start HAProxy", "Probe it")
	lab.Must(t, lab.HasAnswer(public.Address, "api."+domain, record.A, "203.0.113.10", "203.0.113.11", "203.0.113.12"))
	page.Follow(s.terminals, "Move the name")
	lab.Must(t, lab.HasAnswer(public.Address, "api."+domain, record.A, "203.0.113.5"))
	lab.Must(t, lab.HasAnswer(s.bind.Address, "api."+domain, record.A, "192.0.2.10", "192.0.2.11", "192.0.2.12"))
	page.Follow(s.terminals, "To go back")
	lab.Must(t, lab.HasAnswer(public.Address, "api."+domain, record.A, "203.0.113.10", "203.0.113.11", "203.0.113.12"))
}
