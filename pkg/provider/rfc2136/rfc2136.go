// Package rfc2136 publishes by dynamic update, with prerequisites as compare-and-swap.
package rfc2136

import (
	"context"
	"slices"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

type zone struct {
	server server
	info   provider.Info
	// fullANY says that an ANY query gives every set. RFC 8482 lets a server give fewer.
	fullANY bool
}

// SecretName returns the Secret that Open reads, or "" when updates are not signed.
func SecretName(spec v1alpha1.RFC2136) string {
	if spec.SecretRef == nil {
		return ""
	}
	return spec.SecretRef.Name
}

// Open checks that the server has the zone and takes the key. The result is also a Lister.
func Open(ctx context.Context, spec v1alpha1.RFC2136, env provider.Env) (provider.Zone, error) {
	apex, err := record.ParseName(string(spec.Zone))
	if err != nil {
		return nil, provider.Errorf(provider.Misconfigured, "rfc2136.zone: %w", err)
	}
	z := &zone{server: server{address: provider.ServerAddress(spec.Server), calls: env.Calls}}
	// The limits keep an update, with its prerequisites, inside one message of 65,535 bytes.
	z.info = provider.Info{Apex: apex, Atomic: true, MaxBatchValues: 400, MaxBatchBytes: 40_000, NameBytes: 3}
	unsigned := z.server
	if name := SecretName(spec); name != "" {
		if z.server.key, err = readKey(ctx, env, name); err != nil {
			return nil, err
		}
	}
	// The key is no part of the ID. Two keys may lead to two views, but nothing in an answer proves that they do.
	peer, err := z.server.peer(ctx)
	if err != nil {
		return nil, err
	}
	z.info.ID = "rfc2136/" + peer + "/" + string(apex)

	replies, err := z.server.exchange(ctx, "open", query(apex, dns.TypeSOA), query(apex, dns.TypeANY))
	if err != nil {
		return nil, err
	}
	soa, found := record.OfType(setsAt(apex, replies[0].Answer), record.SOA)
	if !found || !replies[0].Authoritative {
		return nil, z.notServed(replies[0])
	}
	all := setsAt(apex, replies[1].Answer)
	z.fullANY = hasType(all, record.SOA) && hasType(all, record.NS)

	// Others ask with no key, so the server is of use to them only if that leads to the same view.
	if replies, err := unsigned.exchange(ctx, "open", query(apex, dns.TypeSOA)); err == nil &&
		slices.ContainsFunc(setsAt(apex, replies[0].Answer), soa.SameValues) {
		z.info.Nameservers = []string{z.server.address}
	}
	return z, nil
}

func (z *zone) Info() provider.Info { return z.info }

func (z *zone) notServed(reply *dns.Msg) error {
	return provider.Errorf(provider.Misconfigured, "%s does not serve zone %s to us (%s); check rfc2136.server and rfc2136.zone, and its allow-query",
		z.server.address, z.info.Apex, dns.RcodeToString[reply.Rcode])
}

func hasType(sets []record.Set, kind record.Type) bool {
	_, found := record.OfType(sets, kind)
	return found
}
