package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/miekg/dns"
)

// RRs returns the set as resource records. An alias has none.
func (s Set) RRs() ([]dns.RR, error) {
	rrs := make([]dns.RR, 0, len(s.Values))
	for _, value := range s.ZoneValues() {
		rr, err := dns.NewRR(fmt.Sprintf("%s %d IN %s %s", s.Name.FQDN(), s.TTL, s.Type, value))
		if err != nil {
			return nil, fmt.Errorf("encoding %s: %w", s, err)
		}
		rrs = append(rrs, rr)
	}
	return rrs, nil
}

// FromRRs groups resource records into sets, sorted by name and type.
func FromRRs(rrs []dns.RR) []Set {
	singles := make([]Set, len(rrs))
	for i, rr := range rrs {
		header := rr.Header()
		singles[i] = Set{
			Name: FoldName(header.Name), Type: Type(dns.Type(header.Rrtype).String()), TTL: header.Ttl,
			Values: []string{strings.TrimPrefix(rr.String(), header.String())},
		}
	}
	slices.SortStableFunc(singles, Compare)
	var sets []Set
	for len(singles) > 0 {
		first := singles[0]
		var texts []string
		for len(singles) > 0 && Compare(singles[0], first) == 0 {
			texts, singles = append(texts, singles[0].Values...), singles[1:]
		}
		sets = append(sets, FoundSet(first.Name, first.Type, first.TTL, texts...))
	}
	return sets
}
