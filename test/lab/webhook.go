package lab

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"sync"

	"sigs.k8s.io/external-dns/endpoint"
	"sigs.k8s.io/external-dns/plan"
	"sigs.k8s.io/external-dns/provider/webhook/api"
)

// Webhook is external-dns's own webhook server package, in this process, in front of a list of records.
type Webhook struct {
	URL string

	mu      sync.Mutex
	domain  string
	records []*endpoint.Endpoint
	writes  int
	status  int
	adjust  func([]*endpoint.Endpoint) []*endpoint.Endpoint
}

// StartWebhook serves an empty zone, with domain as its domain filter.
func StartWebhook(t T, domain string) *Webhook {
	w := &Webhook{domain: domain}
	handlers, mux := api.WebhookServer{Provider: webhookProvider{w}}, http.NewServeMux()
	mux.HandleFunc("/", handlers.NegotiateHandler)
	mux.HandleFunc(api.UrlRecords, handlers.RecordsHandler)
	mux.HandleFunc(api.UrlAdjustEndpoints, handlers.AdjustEndpointsHandler)
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		var status int
		if w.locked(func() { status = w.status }); status != 0 {
			reply.WriteHeader(status)
			return
		}
		mux.ServeHTTP(reply, request)
	}))
	t.Cleanup(server.Close)
	w.URL = server.URL
	return w
}

func (w *Webhook) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

// Add adds records, as a stranger would.
func (w *Webhook) Add(records ...*endpoint.Endpoint) {
	w.locked(func() { w.records = append(w.records, records...) })
}

// Values returns the sorted targets of a name and type.
func (w *Webhook) Values(name, kind string) (values []string) {
	w.locked(func() {
		for _, e := range w.records {
			if e.DNSName == name && e.RecordType == kind {
				values = append(values, e.Targets...)
			}
		}
	})
	slices.Sort(values)
	return values
}

// Writes returns the number of accepted writes.
func (w *Webhook) Writes() (writes int) {
	w.locked(func() { writes = w.writes })
	return writes
}

// Fail answers every request with an HTTP status. Zero ends that.
func (w *Webhook) Fail(status int) { w.locked(func() { w.status = status }) }

// SetAdjust sets what adjustendpoints does. By default it changes nothing.
func (w *Webhook) SetAdjust(adjust func([]*endpoint.Endpoint) []*endpoint.Endpoint) {
	w.locked(func() { w.adjust = adjust })
}

// webhookProvider is strict: what a write removes must be exactly what was listed, and what it adds must be new.
type webhookProvider struct{ *Webhook }

func (p webhookProvider) GetDomainFilter() endpoint.DomainFilterInterface {
	return endpoint.NewDomainFilter([]string{p.domain})
}

func (p webhookProvider) Records(context.Context) (records []*endpoint.Endpoint, _ error) {
	p.locked(func() { records = slices.Clone(p.records) })
	return records, nil
}

func (p webhookProvider) AdjustEndpoints(wanted []*endpoint.Endpoint) ([]*endpoint.Endpoint, error) {
	var adjust func([]*endpoint.Endpoint) []*endpoint.Endpoint
	if p.locked(func() { adjust = p.adjust }); adjust != nil {
		return adjust(wanted), nil
	}
	return wanted, nil
}

func (p webhookProvider) ApplyChanges(_ context.Context, changes *plan.Changes) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, old := range slices.Concat(changes.Delete, changes.UpdateOld) {
		i := slices.IndexFunc(p.records, func(e *endpoint.Endpoint) bool { return reflect.DeepEqual(e, old) })
		if i < 0 {
			return fmt.Errorf("there is no %s", old)
		}
		p.records = slices.Delete(p.records, i, i+1)
	}
	for _, added := range slices.Concat(changes.UpdateNew, changes.Create) {
		if slices.ContainsFunc(p.records, func(e *endpoint.Endpoint) bool { return e.Key() == added.Key() }) {
			return fmt.Errorf("%s exists", added)
		}
		p.records = append(p.records, added)
	}
	p.writes++
	return nil
}
