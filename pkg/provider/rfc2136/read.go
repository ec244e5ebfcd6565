package rfc2136

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Read asks for each name, and then checks that the answers are the name's own.
func (z *zone) Read(ctx context.Context, names []record.Name) ([]record.Set, error) {
	var queries []*dns.Msg
	for _, name := range names {
		queries = append(queries, query(name, dns.TypeANY))
	}
	replies, err := z.ask(ctx, queries)
	if err != nil {
		return nil, err
	}
	var sets []record.Set
	var answered []record.Name
	found := map[record.Name][]dns.RR{}
	for i, name := range names {
		switch reply := replies[i]; {
		case !reply.Authoritative:
			sets = append(sets, setsAt(name, reply.Ns)...) // A referral: this name is the delegation, or lies beneath it.
		case len(reply.Answer) > 0 || !z.fullANY && reply.Rcode == dns.RcodeSuccess:
			answered = append(answered, name)
			found[name] = reply.Answer
		}
	}
	if answered, err = z.existing(ctx, answered); err != nil {
		return nil, err
	}
	if !z.fullANY {
		if err := z.askByType(ctx, answered, found); err != nil {
			return nil, err
		}
	}
	for _, name := range answered {
		sets = append(sets, setsAt(name, found[name])...)
	}
	return sets, nil
}

// existing drops the names that only a wildcard answers for. By RFC 4592, x.*.NAME gets that same wildcard's answer
// if NAME does not exist, and NXDOMAIN if it does, even if *.NAME exists too.
func (z *zone) existing(ctx context.Context, names []record.Name) ([]record.Name, error) {
	var probed, exist []record.Name
	var probes []*dns.Msg
	for _, name := range names {
		probe := name.Child("x.*")
		// A name too long to probe is taken at its word. If that is wrong, a write's prerequisites fail.
		if _, fits := dns.IsDomainName(probe.FQDN()); !fits {
			exist = append(exist, name)
			continue
		}
		probed, probes = append(probed, name), append(probes, query(probe, dns.TypeCNAME))
	}
	replies, err := z.ask(ctx, probes)
	for i, reply := range replies {
		if reply.Rcode == dns.RcodeNameError {
			exist = append(exist, probed[i])
		}
	}
	return exist, err
}

// askByType adds what a minimal ANY answer left out.
func (z *zone) askByType(ctx context.Context, names []record.Name, found map[record.Name][]dns.RR) error {
	var queries []*dns.Msg
	for _, name := range names {
		// RFC 8482's placeholder is no record of the zone's.
		found[name] = slices.DeleteFunc(found[name], func(rr dns.RR) bool { return rr.Header().Rrtype == dns.TypeHINFO })
		sets := setsAt(name, found[name])
		for _, kind := range knownTypes() {
			if !hasType(sets, kind) && !hasType(sets, record.CNAME) {
				queries = append(queries, query(name, dns.StringToType[string(kind)]))
			}
		}
	}
	replies, err := z.ask(ctx, queries)
	for i, reply := range replies {
		question := queries[i].Question[0]
		name := record.FoldName(question.Name)
		for _, rr := range reply.Answer {
			if rr.Header().Rrtype == question.Qtype {
				found[name] = append(found[name], rr)
			}
		}
	}
	return err
}

func knownTypes() []record.Type { return append(record.Writable(), record.NS) }

// ask returns replies that are each an authoritative answer, or a referral to a child zone.
func (z *zone) ask(ctx context.Context, queries []*dns.Msg) ([]*dns.Msg, error) {
	replies, err := z.server.exchange(ctx, "read", queries...)
	delegates := func(rr dns.RR) bool {
		owner := record.FoldName(rr.Header().Name)
		return rr.Header().Rrtype == dns.TypeNS && owner != z.info.Apex && owner.In(z.info.Apex)
	}
	for _, reply := range replies {
		switch {
		case reply.Rcode == dns.RcodeServerFailure:
			return nil, provider.Errorf(provider.Unavailable, "%s answered SERVFAIL; see in its log whether zone %s is loaded", z.server.address, z.info.Apex)
		case reply.Rcode != dns.RcodeSuccess && reply.Rcode != dns.RcodeNameError,
			!reply.Authoritative && !slices.ContainsFunc(reply.Ns, delegates):
			return nil, z.notServed(reply)
		}
	}
	return replies, err
}

func query(name record.Name, kind uint16) *dns.Msg {
	return &dns.Msg{Question: []dns.Question{{Name: name.FQDN(), Qtype: kind, Qclass: dns.ClassINET}}}
}

// setsAt returns a name's own sets, without the DNSSEC records that the server keeps up by itself.
func setsAt(name record.Name, rrs []dns.RR) []record.Set {
	return record.FromRRs(slices.DeleteFunc(slices.Clone(rrs), func(rr dns.RR) bool {
		header := rr.Header()
		return record.FoldName(header.Name) != name || header.Rrtype == dns.TypeRRSIG || header.Rrtype == dns.TypeNSEC
	}))
}

// List transfers the zone, keeps its TXT sets, and returns them as one page.
func (z *zone) List(ctx context.Context, _ string) (sets []record.Set, next string, err error) {
	err = z.server.calls.Do(ctx, "list", func() error {
		texts, err := z.transferTXT(ctx)
		sets = record.FromRRs(texts)
		return err
	})
	return sets, "", err
}

func (z *zone) transferTXT(ctx context.Context) ([]dns.RR, error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	conn, err := z.server.dial(ctx)
	if err != nil {
		return nil, err
	}
	transfer, request := &dns.Transfer{Conn: conn, ReadTimeout: timeout, WriteTimeout: timeout}, new(dns.Msg).SetAxfr(z.info.Apex.FQDN())
	if k := z.server.key; k != (key{}) {
		transfer.TsigSecret, request = map[string]string{k.name: k.secret}, z.server.sign(request)
	}
	envelopes, err := transfer.In(request, z.server.address)
	if err != nil {
		return nil, z.server.unreachable(ctx, err)
	}
	var texts []dns.RR
	for envelope := range envelopes {
		err = envelope.Error // The channel closes after one.
		texts = append(texts, slices.DeleteFunc(envelope.RR, func(rr dns.RR) bool { return rr.Header().Rrtype != dns.TypeTXT })...)
	}
	switch {
	case err == nil:
		return texts, nil
	case errors.Is(err, dns.ErrAuth) || strings.Contains(err.Error(), "xfr rcode"):
		return nil, provider.Errorf(provider.Rejected, "%s refuses to transfer zone %s, so it cannot be searched for orphans; "+
			"add our key to allow-transfer if you want that", z.server.address, z.info.Apex)
	}
	return nil, z.server.unreachable(ctx, err)
}
