package operator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/external-dns/endpoint"

	"github.com/master-dns/master-dns-operator/test/lab"
)

// replaceFirstMaster gives slot 0 a new Machine.
func (w *world) replaceFirstMaster(address string) {
	w.t.Helper()
	w.replace(lab.Master("c-master-0"), lab.Master("c-master-0", address))
}

func TestReplacementReachesMoto(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines)
	moto := lab.StartMoto(t)
	zone := moto.CreateZone("example.test")
	w.Apply(lab.ThreeMasters()...)
	w.configure("providers: [{name: aws, route53: {zoneID: " + zone + "}}]")
	w.StartOperator(moto.Env())
	w.AwaitReady("masters")
	w.replaceFirstMaster("192.0.2.20")
	lab.Eventually(t, func() error {
		if listing := moto.List(zone); !strings.Contains(listing, "192.0.2.20") || strings.Contains(listing, "192.0.2.10") {
			return fmt.Errorf("moto has %s", listing)
		}
		return nil
	})
	w.AwaitReady("masters")
}

func TestReplacementReachesAWebhookAndExternalDNS(t *testing.T) {
	w := newWorld(t, lab.OpenShiftMachines, lab.ExternalDNSEndpoints)
	hook := lab.StartWebhook(t, "example.test")
	hook.Add(endpoint.NewEndpoint("c-api"+domain, "TXT", "theirs"))
	w.Apply(lab.ThreeMasters()...)
	w.start(fmt.Sprintf("providers: [{name: hook, webhook: {url: %q, zone: example.test}}, {name: cloud, externalDNS: {}}]", hook.URL))
	w.AwaitReady("masters")
	w.awaitStatus("masters", "confirmed by hook; cloud: handed over")

	w.replaceFirstMaster("192.0.2.20")
	lab.Eventually(t, func() error {
		mirror := w.Kubectl("", "get", "dnsendpoints.externaldns.k8s.io", "master-dns-cloud", "-n", "kube-system", "-o", "yaml").OK(t)
		if got := hook.Values("c-etcd-0"+domain, "A"); !slices.Equal(got, []string{"192.0.2.20"}) || !strings.Contains(mirror, "192.0.2.20") {
			return fmt.Errorf("the webhook has %v, and external-dns is given\n%s", got, mirror)
		}
		return nil
	})
	if got := hook.Values("c-api"+domain, "TXT"); !slices.Equal(got, []string{"theirs"}) {
		t.Errorf("the stranger's record is now %q", got)
	}
}

// A provider with no compare-and-swap gets the marker first when adding, and last when deleting.
func TestCrashBetweenMarkerAndRecordIsNoConflict(t *testing.T) {
	w := running(t)
	w.Apply(lab.DNSEndpoint("mine", "coming.example.test A 192.0.2.80", "going.example.test A 192.0.2.81"))
	w.AwaitReady("mine")
	w.operator.Stop()
	w.Apply(lab.DNSEndpoint("mine", "coming.example.test A 192.0.2.80"))
	w.zone.Delete("coming"+domain, "A")
	w.zone.Delete("going"+domain, "A")

	w.StartOperator(w.aws.Env())
	w.await("coming", "A", "192.0.2.80")
	w.await("_masterdns.going", "TXT")
	w.AwaitReady("mine")
	if events := w.Kubectl("", "get", "events").OK(t); strings.Contains(events, "Conflict") {
		t.Errorf("a false Conflict:\n%s", events)
	}
}
