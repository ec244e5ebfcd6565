// Package webhook publishes through one of external-dns's webhook providers, with external-dns's own client.
package webhook

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/external-dns/endpoint"
	"sigs.k8s.io/external-dns/pkg/apis/externaldns"
	"sigs.k8s.io/external-dns/plan"
	upstream "sigs.k8s.io/external-dns/provider"
	"sigs.k8s.io/external-dns/provider/webhook"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/internal/endpoints"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	defaultURL     = "http://localhost:8888"
	requestTimeout = 30 * time.Second
	// maxChanges lets a provider that makes one call for each record finish within requestTimeout.
	maxChanges = 50
)

type zone struct {
	client upstream.Provider
	url    string
	calls  *provider.Calls
	info   provider.Info
}

// Open negotiates with the webhook. The result is also a Lister and an Adapter.
func Open(ctx context.Context, spec v1alpha1.Webhook, env provider.Env) (provider.Zone, error) {
	apex, err := record.ParseName(string(spec.Zone))
	if err != nil {
		return nil, provider.Errorf(provider.Misconfigured, "webhook.zone: %w", err)
	}
	routeLogs(ctx)
	z := &zone{url: cmp.Or(spec.URL, defaultURL), calls: env.Calls}
	z.info = provider.Info{ID: "webhook/" + strings.TrimSuffix(z.url, "/") + "/" + string(apex), Apex: apex, MaxChanges: maxChanges}
	err = z.call(ctx, "open", func() (err error) {
		z.client, err = webhook.New(ctx, &externaldns.Config{WebhookProviderURL: through(env.Egress, z.url), WebhookProviderReadTimeout: requestTimeout}, nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	return z, nil
}

func (z *zone) call(ctx context.Context, operation string, request func() error) error {
	return z.calls.Do(ctx, operation, func() error { return z.explain(operation, request()) })
}

func (z *zone) Info() provider.Info { return z.info }

// Read fetches every record: the protocol has no filter.
func (z *zone) Read(ctx context.Context, names []record.Name) ([]record.Set, error) {
	return z.records(ctx, "read", endpoints.At(names...))
}

func (z *zone) List(ctx context.Context, _ string) ([]record.Set, string, error) {
	sets, err := z.records(ctx, "list", func(key endpoints.Key) bool { return endpoints.IsTXT(key) && key.Name.In(z.info.Apex) })
	return sets, "", err
}

func (z *zone) records(ctx context.Context, operation string, keep func(endpoints.Key) bool) ([]record.Set, error) {
	var all []*endpoint.Endpoint
	err := z.call(ctx, operation, func() (err error) {
		all, err = z.client.Records(ctx)
		return err
	})
	return endpoints.NewIndex(all).Sets(keep, func(e *endpoint.Endpoint) record.Set {
		// A provider may keep its own IDs in the labels, and expects to get back the endpoint that it listed.
		set := endpoints.ToSet(e)
		listed, _ := json.Marshal(e) // It has just come from JSON.
		set.Stored.ID = string(listed)
		return set
	}), err
}

func asListed(set record.Set) *endpoint.Endpoint {
	listed := new(endpoint.Endpoint)
	if json.Unmarshal([]byte(set.Stored.ID), listed) != nil {
		return endpoints.FromSet(set)
	}
	return listed
}

func (z *zone) Apply(ctx context.Context, changes []record.Change) (provider.Receipt, error) {
	var batch plan.Changes
	for _, change := range changes {
		// A provider skips such a name and still reports success.
		if name := change.Subject().Name; !z.client.GetDomainFilter().Match(string(name)) {
			return "", provider.Errorf(provider.Rejected, "the webhook's domain filter leaves out %s; widen it in the webhook's own settings, and restart the operator", name)
		}
		switch {
		case change.Before == nil:
			batch.Create = append(batch.Create, endpoints.FromSet(*change.After))
		case change.After == nil:
			batch.Delete = append(batch.Delete, asListed(*change.Before))
		default:
			batch.UpdateOld = append(batch.UpdateOld, asListed(*change.Before))
			batch.UpdateNew = append(batch.UpdateNew, endpoints.FromSet(*change.After))
		}
	}
	return "", z.call(ctx, "write", func() error { return z.client.ApplyChanges(ctx, &batch) })
}

// Adapt lets the provider adjust the sets. One that it drops stays as it was, or it would look no longer wanted.
func (z *zone) Adapt(ctx context.Context, sets []record.Set) ([]record.Set, error) {
	if len(sets) == 0 {
		return nil, nil
	}
	wanted, names := make([]*endpoint.Endpoint, len(sets)), make([]record.Name, len(sets))
	for i, set := range sets {
		wanted[i], names[i] = endpoints.FromSet(set), set.Name
	}
	adjusted, err := z.adjust(ctx, wanted)
	if err != nil {
		return nil, err
	}
	index := endpoints.NewIndex(adjusted)
	adapted := index.Sets(endpoints.At(names...), endpoints.ToSet)
	for i := range adapted {
		adapted[i].Stored = record.Stored{}
	}
	for _, set := range sets {
		// A CNAME may come back as an alias A.
		standsFor := func(kind record.Type) bool {
			return index[endpoints.Key{Name: set.Name, Type: kind}] != nil && (kind == set.Type || set.Type == record.CNAME)
		}
		if !slices.ContainsFunc([]record.Type{set.Type, record.A, record.AAAA}, standsFor) {
			adapted = append(adapted, set)
		}
	}
	return adapted, nil
}

// adjust returns when ctx ends. The client takes no context here, so the request, which changes nothing, is then
// left to its timeout.
func (z *zone) adjust(ctx context.Context, wanted []*endpoint.Endpoint) ([]*endpoint.Endpoint, error) {
	var adjusted []*endpoint.Endpoint
	err := z.call(ctx, "adapt", func() error {
		done := make(chan error, 1)
		go func() {
			var err error
			adjusted, err = z.client.AdjustEndpoints(wanted)
			done <- err
		}()
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	if err != nil {
		return nil, err
	}
	return adjusted, nil
}
