package lab

import (
	"slices"
	"strings"

	"github.com/miekg/dns"
)

// DescribeReply returns a DNS reply on one line, as "NOERROR aa | ANSWER | AUTHORITY | ADDITIONAL".
// A record has no TTL or class, an SOA no data, and the records of a set are sorted.
func DescribeReply(reply *dns.Msg) string {
	parts := []string{dns.RcodeToString[reply.Rcode] + when(reply.Authoritative, " aa") + when(reply.Truncated, " tc")}
	for _, section := range [][]dns.RR{reply.Answer, reply.Ns, reply.Extra} {
		var lines []string
		for _, rr := range section {
			fields := strings.Fields(rr.String())
			switch rr.Header().Rrtype {
			case dns.TypeOPT:
			case dns.TypeSOA:
				lines = append(lines, fields[0]+" SOA")
			default:
				lines = append(lines, strings.Join(slices.Delete(fields, 1, 3), " "))
			}
		}
		if len(lines) > 0 && section[0].Header().Rrtype != dns.TypeCNAME {
			slices.Sort(lines)
		}
		parts = append(parts, strings.Join(lines, ", "))
	}
	return strings.TrimRight(strings.Join(strings.Fields(strings.Join(parts, " | ")), " "), " |")
}
