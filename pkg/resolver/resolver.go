package resolver

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/coredns/coredns/plugin/pkg/nonwriter"
	"github.com/miekg/dns"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// maxUDPSize keeps answers clear of IP fragmentation.
const maxUDPSize = 1232

// Resolver is our CoreDNS plugin. Our names never pass through the cache, so a change shows in the next answer.
type Resolver struct {
	table     atomic.Pointer[Table]
	empty     *Table
	forwarder *Forwarder

	answered, forwarded, refused, failed prometheus.Counter
}

// New returns a Resolver that has no table yet. With a nil forwarder it answers only for our names and zones.
func New(forwarder *Forwarder, metrics prometheus.Registerer) *Resolver {
	queries := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "master_dns_agent_queries_total", Help: "DNS queries, by whether they were answered from memory, forwarded, refused or failed.",
	}, []string{"result"})
	metrics.MustRegister(queries)
	return &Resolver{
		forwarder: forwarder, empty: NewTable(cluster.Names{}, 0),
		answered: queries.WithLabelValues("answered"), forwarded: queries.WithLabelValues("forwarded"),
		refused: queries.WithLabelValues("refused"), failed: queries.WithLabelValues("failed"),
	}
}

// Serve makes a table the one that is answered from.
func (r *Resolver) Serve(table *Table) { r.table.Store(table) }

// Table returns the table that is answered from, and false if that is the empty one from before the first Serve.
func (r *Resolver) Table() (*Table, bool) {
	if table := r.table.Load(); table != nil {
		return table, true
	}
	return r.empty, false
}

// Name implements plugin.Handler.
func (*Resolver) Name() string { return "masterdns" }

// ServeDNS implements plugin.Handler. It always writes the reply itself.
func (r *Resolver) ServeDNS(ctx context.Context, w dns.ResponseWriter, query *dns.Msg) (int, error) {
	if opt := query.IsEdns0(); opt != nil && opt.UDPSize() > maxUDPSize {
		opt.SetUDPSize(maxUDPSize)
	}
	reply := &dns.Msg{MsgHdr: query.MsgHdr, Question: query.Question}
	reply.Response, reply.Authoritative, reply.RecursionAvailable = true, true, r.forwarder != nil
	reply.Rcode, reply.Truncated, reply.Zero, reply.AuthenticatedData = dns.RcodeSuccess, false, false, false
	result := r.resolve(ctx, w, query, reply)
	switch reply.Rcode {
	case dns.RcodeRefused, dns.RcodeNotImplemented:
		result, reply.Authoritative, reply.RecursionAvailable = r.refused, false, false
	case dns.RcodeServerFailure:
		result, reply.Authoritative = r.failed, false
	}
	result.Inc()
	return dns.RcodeSuccess, w.WriteMsg(reply)
}

// resolve fills in the reply, and returns the counter of the way that it took.
func (r *Resolver) resolve(ctx context.Context, w dns.ResponseWriter, query, reply *dns.Msg) prometheus.Counter {
	kind := query.Question[0].Qtype
	if query.Opcode != dns.OpcodeQuery || kind == dns.TypeAXFR || kind == dns.TypeIXFR {
		reply.Rcode = dns.RcodeRefused
		return r.refused
	}
	table, loaded := r.Table()
	name, done := table.answer(reply, record.FoldName(query.Question[0].Name), kind)
	if done {
		return r.answered
	}
	_, inZone := table.zoneOf(name)
	switch r.forwarder.route(name, w.RemoteAddr()) {
	case upstream:
		r.forward(ctx, w, query, reply, name)
		// An upstream knows nothing of our names, and must not deny the ancestor of one.
		if table.interior[name] && reply.Rcode == dns.RcodeNameError {
			reply.Rcode = dns.RcodeSuccess
		}
		return r.forwarded
	case notForClient:
		// The rest of the zone is the upstream's, so we cannot say that the name does not exist.
		inZone, loaded = false, true
	case local:
	}
	switch {
	// A load balancer's name is often in the base domain, and known only to the site's servers.
	case len(reply.Answer) > 0 && (!inZone || !name.In(table.names.Domain())):
	case inZone:
		table.denyName(reply, name, kind)
	case loaded:
		reply.Rcode = dns.RcodeRefused
	default:
		reply.Rcode = dns.RcodeServerFailure
	}
	return r.answered
}

// forward asks the upstreams for a name, which is the question's or the end of our CNAMEs.
func (r *Resolver) forward(ctx context.Context, w dns.ResponseWriter, query, reply *dns.Msg, name record.Name) {
	ours := reply.Answer
	if len(ours) > 0 {
		query = query.Copy()
		query.Question[0].Name = name.FQDN()
	}
	captured := nonwriter.New(w)
	r.forwarder.exchange(ctx, captured, query)
	if captured.Msg == nil {
		reply.Rcode, reply.Answer = dns.RcodeServerFailure, nil
		return
	}
	theirs := captured.Msg
	reply.Rcode, reply.Truncated, reply.Authoritative = theirs.Rcode, theirs.Truncated, len(ours) > 0
	reply.AuthenticatedData = theirs.AuthenticatedData && len(ours) == 0
	reply.Answer, reply.Ns, reply.Extra = slices.Concat(ours, theirs.Answer), theirs.Ns, theirs.Extra
}
