package publish

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

const askTimeout = 2 * time.Second

// ErrWrongAnswer marks a nameserver that answered, and was wrong. Any other error means that it could not tell.
var ErrWrongAnswer = errors.New("wrong answer")

// Ask returns the sets in a nameserver's answer, which may begin with a CNAME. A name that does not exist has none.
func Ask(ctx context.Context, server string, name record.Name, kind record.Type) ([]record.Set, error) {
	query := new(dns.Msg).SetQuestion(name.FQDN(), dns.StringToType[string(kind)]).SetEdns0(1232, false)
	reply, _, err := (&dns.Client{Timeout: askTimeout}).ExchangeContext(ctx, query, server)
	if err == nil && reply.Truncated {
		reply, _, err = (&dns.Client{Net: "tcp", Timeout: askTimeout}).ExchangeContext(ctx, query, server)
	}
	// The whole error has our own port in it, and would rewrite status at each try.
	if network, ok := errors.AsType[*net.OpError](err); ok {
		err = network.Err
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("nameserver %s does not answer: %w", server, err)
	case reply.Rcode != dns.RcodeSuccess && reply.Rcode != dns.RcodeNameError:
		return nil, fmt.Errorf("nameserver %s answers %s", server, dns.RcodeToString[reply.Rcode])
	}
	return record.FromRRs(reply.Answer), nil
}

// CheckAnswer asks a nameserver for a set. An alias is right when it gives any address.
func CheckAnswer(ctx context.Context, server string, want record.Set) error {
	sets, err := Ask(ctx, server, want.Name, want.Type)
	if err != nil {
		return err
	}
	sets = slices.DeleteFunc(sets, func(s record.Set) bool { return s.Name != want.Name })
	if got, ok := record.OfType(sets, want.Type); ok && (want.IsAlias() || got.SameValues(want)) {
		return nil
	}
	var got []string
	for _, set := range sets {
		got = append(got, set.Values...)
	}
	return fmt.Errorf("%w: nameserver %s gives [%.200s] for %s", ErrWrongAnswer, server, strings.Join(got, ", "), want.Type)
}

func checkAnswers(ctx context.Context, servers []string, sets []record.Set) error {
	for _, server := range servers {
		for _, set := range sets {
			if err := CheckAnswer(ctx, server, set); err != nil {
				return err
			}
		}
	}
	return nil
}
