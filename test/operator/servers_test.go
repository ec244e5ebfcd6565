//go:build e2e

package operator_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

const firstMember = "c-etcd-0" + domain

func TestRealDesignate(t *testing.T) {
	// Tokens run out several times during these tests, and each write leaves the zone PENDING for a while.
	cloud := lab.StartOpenStack(t, lab.OpenStackOptions{TokenLifetime: 15 * time.Second, PollDelay: time.Second})
	t.Run("one config reaches every provider", func(t *testing.T) { everyProvider(t, cloud) })
	t.Run("the External view", func(t *testing.T) { externalView(t, cloud) })
}

func everyProvider(t *testing.T, cloud *lab.OpenStack) {
	w := newWorld(t, lab.OpenShiftMachines)
	cloud.CreateZone("example.test")
	bind, agent := lab.StartBIND(t, lab.BINDOptions{}), w.StartAgent()
	w.Apply(append(lab.ThreeMasters(), cloud.SecretYAML("openstack-credentials"), bind.SecretYAML("tsig"))...)
	w.start(fmt.Sprintf(`providers:
- {name: aws, route53: {zoneID: Z1}}
- {name: designate, designate: {cloud: lab, zone: example.test}, nameservers: [%q]}
- {name: bind, rfc2136: {server: %[2]q, zone: example.test, secretRef: {name: tsig}}, nameservers: [%[2]q]}
- {name: nodes, coreDNS: {}, nameservers: [%q]}`, cloud.Nameserver, bind.Address, agent.Address))
	w.awaitStatus("masters", "confirmed by aws, designate, bind, nodes")

	follow := func(address string, servers ...string) {
		t.Helper()
		w.Delete(lab.Master("c-master-0"))
		w.awaitStatus("masters", "(held)")
		w.Apply(lab.Master("c-master-0", address))
		start := time.Now()
		w.await("c-etcd-0", "A", address)
		times := []time.Duration{time.Since(start).Round(time.Millisecond)}
		for _, server := range servers {
			lab.AwaitAnswer(t, server, firstMember, record.A, address)
			times = append(times, time.Since(start).Round(time.Millisecond))
		}
		t.Logf("Route53 and then %v had it after %v", servers, times)
	}
	follow("192.0.2.20", agent.Address, bind.Address, cloud.Nameserver)
	w.AwaitReady("masters")

	// A stopped process takes connections and never answers, which is the slowest way to be down.
	bind.Signal(syscall.SIGSTOP)
	follow("192.0.2.21", agent.Address, cloud.Nameserver)
	w.awaitStatus("masters", `status: "False"`, "at bind")
	bind.Signal(syscall.SIGCONT)
	lab.AwaitAnswer(t, bind.Address, firstMember, record.A, "192.0.2.21")
	w.AwaitReady("masters")
	for _, server := range []string{agent.Address, bind.Address, cloud.Nameserver} {
		lab.Must(t, lab.HasAnswer(server, "c-api"+domain, record.A, "192.0.2.11", "192.0.2.12", "192.0.2.21"))
		lab.Must(t, lab.HasAnswer(server, srvName+domain, record.SRV,
			"0 10 2380 c-etcd-0"+domain, "0 10 2380 c-etcd-1"+domain, "0 10 2380 c-etcd-2"+domain))
	}
}

func externalView(t *testing.T, cloud *lab.OpenStack) {
	w := newWorld(t, lab.OpenShiftMachines)
	cloud.CreateZone("public.test")
	const api = "api.c.public.test"
	configure := func(spec ...string) {
		w.Apply(lab.BareConfig(append(spec, "clusterName: c", "baseDomain: public.test", "naming: Subdomain",
			"providers: [{name: public, view: External, designate: {cloud: lab-appcred, zone: public.test}}]")...))
	}
	w.Apply(cloud.SecretYAML("openstack-credentials"), lab.Master("c-master-0", "192.0.2.10"))
	configure()
	w.StartOperator(nil)
	w.awaitStatus("masters-external", "no master has a floating IP")
	lab.Must(t, lab.HasAnswer(cloud.Nameserver, api, record.A))

	w.Delete(lab.Master("c-master-0"))
	configure("api: {externalTargets: [203.0.113.5]}")
	w.awaitStatus("masters-external", "203.0.113.5", "confirmed by public")
	lab.Must(t, lab.HasAnswer(cloud.Nameserver, api, record.A, "203.0.113.5"))

	w.Apply(lab.Machine{Name: "c-master-0", Addresses: []string{"192.0.2.10"}, External: []string{"203.0.113.10"}}.OpenShift())
	configure()
	lab.AwaitAnswer(t, cloud.Nameserver, api, record.A, "203.0.113.10")
	w.AwaitReady("masters-external")
	for _, internal := range []string{"etcd-0.c.public.test", "api-int.c.public.test"} {
		lab.Must(t, lab.HasAnswer(cloud.Nameserver, internal, record.A))
	}
}

func TestBINDThatRefusesTransfers(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	bind := lab.StartBIND(t, lab.BINDOptions{RefuseTransfers: true, Records: []string{"c-api A 198.51.100.1", "c-etcd-0 A 192.0.2.99"}})
	w.Apply(append(lab.ThreeMasters(), bind.SecretYAML("tsig"))...)
	w.start(fmt.Sprintf("providers: [{name: bind, rfc2136: {server: %q, zone: example.test, secretRef: {name: tsig}}}]", bind.Address))
	lab.AwaitAnswer(t, bind.Address, firstMember, record.A, "192.0.2.10")
	w.awaitStatus("masters", "an unmarked A record (198.51.100.1) is there")
	w.awaitStatus("instance", "transfer")

	w.replaceFirstMaster("192.0.2.20")
	lab.AwaitAnswer(t, bind.Address, firstMember, record.A, "192.0.2.20")
	lab.Must(t, lab.HasAnswer(bind.Address, "c-api"+domain, record.A, "198.51.100.1"))
}
