package webhook

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/sirupsen/logrus"
	"sigs.k8s.io/external-dns/endpoint"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/conformance"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

func openURL(ctx context.Context, url string) (provider.Zone, error) {
	return Open(ctx, v1alpha1.Webhook{URL: url, Zone: "example.test"}, conformance.Env("", nil))
}

func start(t *testing.T, filter string) (*lab.Webhook, *zone) {
	server := lab.StartWebhook(t, filter)
	z, err := openURL(t.Context(), server.URL)
	lab.Must(t, err)
	return server, z.(*zone)
}

func TestConformance(t *testing.T) {
	_, z := start(t, "example.test")
	conformance.Run(t, conformance.Subject{Zone: z})
	if logrus.StandardLogger().Out != io.Discard {
		t.Error("logrus still writes by itself")
	}
}

func TestProvidersHabits(t *testing.T) {
	server, z := start(t, "example.test")
	server.Add(
		&endpoint.Endpoint{DNSName: "split.example.test", RecordType: "A", Targets: []string{"192.0.2.2"}},
		&endpoint.Endpoint{DNSName: "split.example.test", RecordType: "A", Targets: []string{"192.0.2.1"}},
		&endpoint.Endpoint{DNSName: "weighted.example.test", RecordType: "A", SetIdentifier: "blue", Targets: []string{"192.0.2.3"}},
		&endpoint.Endpoint{DNSName: "Labelled.example.test.", RecordType: "TXT", Targets: []string{"bare"}, Labels: endpoint.Labels{"id": "7"}},
	)
	found := conformance.Read(t, z, "labelled.example.test", "split.example.test", "weighted.example.test")
	if len(found) != 3 || record.Describe(found) != "bare,192.0.2.1,192.0.2.2,192.0.2.3" || !found[2].Stored.Routed {
		t.Fatalf("read %v", found)
	}
	_, err := z.Apply(t.Context(), []record.Change{{Before: &found[0]}})
	lab.Must(t, err)
}

func TestAdapt(t *testing.T) {
	server, z := start(t, "example.test")
	server.SetAdjust(func(wanted []*endpoint.Endpoint) []*endpoint.Endpoint {
		alias := wanted[0].WithProviderSpecific("alias", "true")
		alias.RecordType, alias.RecordTTL = "A", 300
		return []*endpoint.Endpoint{alias, nil, {DNSName: "uninvited.example.test", RecordType: "A"}}
	})
	dropped := conformance.Set("_x._tcp.example.test", record.SRV, "0 0 1 a.example.test")
	adapted, err := z.Adapt(t.Context(), []record.Set{conformance.Set("api.example.test", record.CNAME, "lb.example.net"), dropped})
	lab.Must(t, err)
	alias := record.Set{Type: record.A, TTL: 300, Values: []string{"lb.example.net"}, Options: []record.Option{{Name: "alias", Value: "true"}}}
	if !slices.EqualFunc(adapted, []record.Set{alias, dropped}, record.Set.Satisfies) {
		t.Fatalf("adapted to %v", adapted)
	}
	conformance.Create(t, z, adapted[0])
	if found := conformance.Read(t, z, "api.example.test"); !found[0].Satisfies(alias) {
		t.Errorf("read %v", found)
	}

	ctx, cancel := context.WithCancel(t.Context())
	server.SetAdjust(func([]*endpoint.Endpoint) []*endpoint.Endpoint {
		cancel()
		<-t.Context().Done()
		return nil
	})
	_, err = z.Adapt(ctx, []record.Set{dropped})
	conformance.WantError(t, err, provider.Unavailable, "context canceled")
}

func TestErrorKinds(t *testing.T) {
	server, z := start(t, "c.example.test")
	_, err := z.Apply(t.Context(), conformance.Creations(conformance.Set("c-api.example.test", record.A, "192.0.2.1")))
	conformance.WantError(t, err, provider.Rejected, "domain filter")

	for status, want := range map[int]struct{ read, write provider.Kind }{
		http.StatusForbidden:           {provider.Misconfigured, provider.Rejected},
		http.StatusTooManyRequests:     {provider.Throttled, provider.Throttled},
		http.StatusInternalServerError: {provider.Unavailable, provider.Rejected},
		http.StatusBadGateway:          {provider.Unavailable, provider.Unavailable},
	} {
		server.Fail(status)
		_, err := z.Read(t.Context(), []record.Name{"c.example.test"})
		conformance.WantError(t, err, want.read, "webhook's log")
		_, err = z.Apply(t.Context(), conformance.Creations(conformance.Set("c.example.test", record.A, "192.0.2.1")))
		conformance.WantError(t, err, want.write, "webhook's log")
	}

	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer other.Close()
	_, err = openURL(t.Context(), other.URL)
	conformance.WantError(t, err, provider.Misconfigured, "webhook.url")
}

// pkg/record writes this format without external-dns's code.
func TestExternalDNSReadsOurMarkers(t *testing.T) {
	targets, err := record.ParseTargets([]string{"192.0.2.1", "2001:db8::1"})
	lab.Must(t, err)
	marker := record.Marker{
		Owner: "c-x7k2p", Source: "masters", Created: []record.Type{record.A, record.AAAA}, Serial: 3,
		Revision: record.Revision{Object: "0a1b", Generation: 2},
		Holder:   record.Holder{Machine: "c-master-0", Created: time.Unix(1_700_000_000, 0)},
		Pin:      record.Pin{Targets: targets, At: time.Unix(1_700_000_001, 0)},
	}
	labels, err := endpoint.NewLabelsFromStringPlain(record.QuoteTXT(marker.String()))
	lab.Must(t, err)
	if labels[endpoint.OwnerLabelKey] != marker.Owner {
		t.Errorf("external-dns reads the labels %v", labels)
	}
	labels, err = endpoint.NewLabelsFromStringPlain(marker.String())
	lab.Must(t, err)
	if again := labels.SerializePlain(false); again != marker.String() {
		t.Errorf("external-dns writes\n%s\nfor our\n%s", again, marker)
	}
}
