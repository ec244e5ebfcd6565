// Package designate publishes to an OpenStack Designate zone.
package designate

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/dns/v2/recordsets"
	"github.com/gophercloud/gophercloud/v2/openstack/dns/v2/zones"
	"github.com/gophercloud/gophercloud/v2/pagination"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	requestsPerSecond, requestBurst = 10, 30
	// Each change is a request of its own. Small batches let an urgent change in between.
	maxChanges = 20

	statusPending, statusError = "PENDING", "ERROR"
	// zoneReceipt stands for a deletion, which leaves no recordset to ask about.
	zoneReceipt provider.Receipt = "zone"
)

type zone struct {
	client *gophercloud.ServiceClient
	calls  *provider.Calls
	id     string
	// spelling is the zone's name as it was created. Designate wants that letter case in each recordset's name.
	spelling string
	info     provider.Info
	// broad are the patterns that have matched too many of strangers' records.
	broad map[string]bool
}

// Open logs in and finds the zone. The result is also a Confirmer and a Lister.
func Open(ctx context.Context, spec v1alpha1.Designate, env provider.Env) (provider.Zone, error) {
	settings, err := loadCloud(ctx, spec, env)
	if err != nil {
		return nil, err
	}
	env.Calls.Limit(requestsPerSecond, requestBurst)
	z := &zone{calls: env.Calls, broad: map[string]bool{}}
	err = env.Calls.Do(ctx, "login", func() (err error) {
		z.client, err = settings.connect(ctx, env.Egress)
		return err
	})
	if err != nil {
		return nil, err
	}
	candidates, spellings, err := z.listZones(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := env.Choose(candidates, record.FoldName(string(spec.Zone)), "designate.zone")
	if err != nil {
		return nil, err
	}
	z.id, z.spelling = chosen.ID, spellings[chosen.ID]
	z.info = provider.Info{ID: "designate/" + z.id, Apex: chosen.Apex, MaxChanges: maxChanges}
	return z, nil
}

// listZones returns the zones that can be written to, whatever their status: each write makes a zone PENDING.
func (z *zone) listZones(ctx context.Context) (candidates []provider.Candidate, spellings map[string]string, err error) {
	spellings = map[string]string{}
	for options, more := (zones.ListOpts{Limit: maxPage}), true; more; {
		var page []zones.Zone
		if page, more, err = onePage(ctx, z, "open", zones.List(z.client, options), zones.ExtractZones); err != nil {
			return nil, nil, err
		}
		for _, found := range page {
			if options.Marker = found.ID; found.Action != "DELETE" && found.Type != "SECONDARY" {
				candidates = append(candidates, provider.Candidate{ID: found.ID, Apex: record.FoldName(found.Name)})
				spellings[found.ID] = found.Name
			}
		}
	}
	return candidates, spellings, nil
}

// onePage fetches a pager's first page. Callers page by marker, since a link can name a host behind a proxy.
func onePage[T any](ctx context.Context, z *zone, operation string, pager pagination.Pager,
	extract func(pagination.Page) ([]T, error),
) (items []T, more bool, err error) {
	err = z.call(ctx, operation, func() error {
		return pager.EachPage(ctx, func(_ context.Context, page pagination.Page) (bool, error) {
			next, linkErr := page.NextPageURL()
			items, err = extract(page)
			more = next != ""
			return false, errors.Join(linkErr, err)
		})
	})
	return items, more, err
}

func (z *zone) call(ctx context.Context, operation string, request func() error) error {
	return z.calls.Do(ctx, operation, func() error { return explain(operation, request()) })
}

func (z *zone) Info() provider.Info { return z.info }

// Apply makes one request for each change. The receipt is the last one's: nameservers take a zone's changes in order.
func (z *zone) Apply(ctx context.Context, changes []record.Change) (receipt provider.Receipt, err error) {
	for _, change := range changes {
		err := z.call(ctx, "write", func() (err error) {
			receipt, err = z.write(ctx, change)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return receipt, nil
}

func (z *zone) write(ctx context.Context, change record.Change) (provider.Receipt, error) {
	if change.After == nil {
		return zoneReceipt, recordsets.Delete(ctx, z.client, z.id, change.Before.Stored.ID).ExtractErr()
	}
	var written struct{ ID provider.Receipt }
	var err error
	if set, ttl := change.After, int(change.After.TTL); change.Before == nil {
		name := strings.TrimSuffix(set.Name.FQDN(), z.info.Apex.FQDN()) + z.spelling
		options := recordsets.CreateOpts{Name: name, Type: string(set.Type), TTL: ttl, Records: set.ZoneValues()}
		err = recordsets.Create(ctx, z.client, z.id, options).ExtractInto(&written)
	} else {
		options := recordsets.UpdateOpts{TTL: &ttl, Records: set.ZoneValues()}
		err = recordsets.Update(ctx, z.client, z.id, change.Before.Stored.ID, options).ExtractInto(&written)
	}
	return written.ID, err
}

func (z *zone) Confirm(ctx context.Context, receipt provider.Receipt) (bool, error) {
	var found struct{ Status string }
	err := z.call(ctx, "confirm", func() error {
		if receipt != zoneReceipt {
			err := recordsets.Get(ctx, z.client, z.id, string(receipt)).ExtractInto(&found)
			if !gophercloud.ResponseCodeIs(err, http.StatusNotFound) {
				return err
			}
		}
		return zones.Get(ctx, z.client, z.id).ExtractInto(&found)
	})
	if err == nil && found.Status == statusError {
		err = provider.Errorf(provider.Rejected, fault)
	}
	return found.Status == "ACTIVE", err
}
