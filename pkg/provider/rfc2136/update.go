package rfc2136

import (
	"context"
	"fmt"
	"slices"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Apply sends one update. Its prerequisites compare values; the protocol cannot compare a TTL.
func (z *zone) Apply(ctx context.Context, changes []record.Change) (provider.Receipt, error) {
	update, err := z.update(changes)
	if err != nil {
		return "", provider.Errorf(provider.Rejected, "%w", err)
	}
	return "", z.server.calls.Do(ctx, "write", func() error {
		replies, err := z.server.send(ctx, update)
		if err != nil {
			return err
		}
		return z.explain(replies[0].Rcode)
	})
}

func (z *zone) update(changes []record.Change) (*dns.Msg, error) {
	update := new(dns.Msg).SetUpdate(z.info.Apex.FQDN())
	update.Compress = true
	// Removals go first: a server silently skips a record that would stand beside a CNAME.
	removed := map[record.Name][]record.Type{}
	for _, change := range changes {
		if before := change.Before; before != nil {
			rrs, err := storedRRs(*before)
			if err != nil {
				return nil, err
			}
			update.Used(rrs)
			update.RemoveRRset(header(before.Name, before.Type))
			removed[before.Name] = append(removed[before.Name], before.Type)
		}
	}
	for _, change := range changes {
		after := change.After
		if after == nil {
			continue
		}
		if after.Type == record.CNAME && after.Name == z.info.Apex {
			return nil, fmt.Errorf("%s is the zone's apex, which cannot be a CNAME; give it addresses", after.Name)
		}
		rrs, err := after.RRs()
		if err != nil {
			return nil, err
		}
		if change.Before == nil {
			requireRoom(update, *after, removed[after.Name])
		}
		update.Insert(rrs)
	}
	return update, nil
}

// requireRoom makes the update fail if a new set exists, or if the server would skip it for a clash with a CNAME.
func requireRoom(update *dns.Msg, set record.Set, removed []record.Type) {
	rivals := []record.Type{set.Type, record.CNAME}
	if set.Type == record.CNAME {
		if len(removed) == 0 {
			update.NameNotUsed(header(set.Name, set.Type))
			return
		}
		rivals = knownTypes()
	}
	for _, kind := range rivals {
		if !slices.Contains(removed, kind) {
			update.RRsetNotUsed(header(set.Name, kind))
		}
	}
}

func header(name record.Name, kind record.Type) []dns.RR {
	return []dns.RR{&dns.ANY{Hdr: dns.RR_Header{Name: name.FQDN(), Rrtype: dns.StringToType[string(kind)]}}}
}

// storedRRs keeps the server's own spelling, since it compares a TXT record string by string.
func storedRRs(set record.Set) ([]dns.RR, error) {
	if len(set.Stored.Values) == 0 {
		return set.RRs()
	}
	var rrs []dns.RR
	for _, value := range set.Stored.Values {
		rr, err := dns.NewRR(fmt.Sprintf("%s 0 IN %s %s", set.Name.FQDN(), set.Type, value))
		if err != nil {
			return nil, fmt.Errorf("encoding %s: %w", set, err)
		}
		rrs = append(rrs, rr)
	}
	return rrs, nil
}

func (z *zone) explain(rcode int) error {
	answer := fmt.Sprintf("%s answered %s to an update of %s", z.server.address, dns.RcodeToString[rcode], z.info.Apex)
	switch rcode {
	case dns.RcodeSuccess:
		return nil
	case dns.RcodeNameError, dns.RcodeYXDomain, dns.RcodeYXRrset, dns.RcodeNXRrset:
		return provider.Errorf(provider.Stale, "the zone changed since it was read: %s", answer)
	case dns.RcodeRefused:
		return provider.Errorf(provider.Rejected, "%s; check that its update-policy grants our key this name and its marker, and see its log", answer)
	case dns.RcodeNotAuth, dns.RcodeNotImplemented:
		return provider.Errorf(provider.Misconfigured, "%s; rfc2136.server must be the zone's primary, and take dynamic updates", answer)
	default:
		// BIND answers SERVFAIL to one set with too many records, so the rest of the batch may still be taken.
		return provider.Errorf(provider.Rejected, "%s; see its log for a limit such as max-records-per-type, or a journal that it cannot write", answer)
	}
}
