package resolver

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	maxCNAMEs = 8
	// negativeTTL is short because a new etcd member waits for its own name.
	negativeTTL = 5
)

// answer follows the question through our names, adding to reply. If it comes to a name that is not ours,
// it returns that name and false.
func (t *Table) answer(reply *dns.Msg, name record.Name, kind uint16) (record.Name, bool) {
	for range maxCNAMEs {
		o := t.find(name)
		if o == nil {
			return name, false
		}
		if rrs := o.records(kind); rrs != nil {
			reply.Answer = appendAs(reply.Answer, name, o, rrs)
			t.addAddresses(reply, rrs)
			return name, true
		}
		alias := o.records(dns.TypeCNAME)
		if alias == nil {
			t.deny(reply, name, kind, o)
			return name, true
		}
		reply.Answer = appendAs(reply.Answer, name, o, alias)
		name = record.FoldName(alias[0].(*dns.CNAME).Target)
	}
	reply.Rcode, reply.Answer = dns.RcodeServerFailure, nil
	return name, true
}

// appendAs appends an owner's records under the name that was asked for, starting anywhere: that is the round robin.
func appendAs(answer []dns.RR, name record.Name, o *owner, rrs []dns.RR) []dns.RR {
	if len(rrs) > 1 {
		first := rand.IntN(len(rrs))
		rrs = slices.Concat(rrs[first:], rrs[:first])
	}
	if name == o.name && answer == nil {
		return rrs
	}
	for _, rr := range rrs {
		if name != o.name {
			rr = dns.Copy(rr)
			rr.Header().Name = name.FQDN()
		}
		answer = append(answer, rr)
	}
	return answer
}

// addAddresses adds the addresses of SRV and MX targets that are ours.
func (t *Table) addAddresses(reply *dns.Msg, rrs []dns.RR) {
	var added []*owner
	for _, rr := range rrs {
		var target string
		switch rr := rr.(type) {
		case *dns.SRV:
			target = rr.Target
		case *dns.MX:
			target = rr.Mx
		default:
			return
		}
		if o := t.owned[record.FoldName(target)]; o != nil && !slices.Contains(added, o) {
			added = append(added, o)
			reply.Extra = append(append(reply.Extra, o.records(dns.TypeA)...), o.records(dns.TypeAAAA)...)
		}
	}
}

// deny says that a name has no such type. Outside the cluster's zones an owner is a zone of its own.
func (t *Table) deny(reply *dns.Msg, name record.Name, kind uint16, o *owner) {
	zone, ok := t.zoneOf(name)
	if !ok {
		zone = name
		if o != nil && o.name.IsWildcard() {
			zone = record.Name(strings.TrimPrefix(string(o.name), "*."))
		}
	}
	soa := &dns.SOA{
		Hdr: dns.RR_Header{Name: zone.FQDN(), Rrtype: dns.TypeSOA, Class: dns.ClassINET, Ttl: negativeTTL},
		// Nothing transfers this zone, so the serial and the timers only have to be legal.
		Ns: zone.FQDN(), Mbox: "nobody.invalid.", Serial: 1, Refresh: 3600, Retry: 600, Expire: 86400, Minttl: negativeTTL,
	}
	if kind == dns.TypeSOA && name == zone {
		reply.Answer = append(reply.Answer, soa)
	} else {
		reply.Ns = []dns.RR{soa}
	}
}

// denyName answers for a name that has no records, as the only server of its zone would.
func (t *Table) denyName(reply *dns.Msg, name record.Name, kind uint16) {
	if zone, _ := t.zoneOf(name); !t.interior[name] && name != zone {
		reply.Rcode = dns.RcodeNameError
	}
	t.deny(reply, name, kind, nil)
}
