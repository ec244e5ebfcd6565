package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	// questionsAtOnce is for each nameserver. After maxSilences questions with no answer at all, the rest are not asked.
	questionsAtOnce = 8
	maxSilences     = 8
)

// finding is what verify makes of an answer.
type finding string

const (
	right   finding = "right"
	wrong   finding = "wrong"
	unknown finding = "unknown"
)

func findingOf(err error) finding {
	switch {
	case err == nil:
		return right
	case errors.Is(err, publish.ErrWrongAnswer):
		return wrong
	}
	return unknown
}

// check is one question to one nameserver.
type check struct {
	Provider   string      `json:"provider,omitempty"`
	Nameserver string      `json:"nameserver"`
	Name       record.Name `json:"name"`
	// Type is a record type, or "etcd" for the check of an SRV record's targets.
	Type   record.Type `json:"type"`
	Result finding     `json:"result"`
	// Answer is set when it is right, and Problem when it is not.
	Answer  string `json:"answer,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// inquiry is all the questions to one nameserver.
type inquiry struct {
	provider, server string
	expected         expectation
	checks           []check

	answered atomic.Bool
	silences atomic.Int32
	silence  atomic.Pointer[error]
}

func (s *session) inquire(ctx context.Context, inquiries []*inquiry) {
	if !s.wait {
		defer s.progress(func() string { return "the nameservers" })()
	}
	var running sync.WaitGroup
	for _, q := range inquiries {
		running.Go(func() { q.run(ctx) })
	}
	running.Wait()
}

func (q *inquiry) run(ctx context.Context) {
	sets := slices.SortedFunc(slices.Values(slices.Concat(slices.Collect(maps.Values(q.expected.sets))...)), record.Compare)
	q.checks = make([]check, len(sets)+len(q.expected.discovery)+len(q.expected.gone))
	q.silences.Store(0)
	var group errgroup.Group
	group.SetLimit(questionsAtOnce)
	ask := func(i int, name record.Name, kind record.Type, question func() (string, error)) {
		group.Go(func() error {
			answer, err := q.persist(question)
			if q.checks[i] = (check{q.provider, q.server, name, kind, findingOf(err), answer, ""}); err != nil {
				q.checks[i].Answer, q.checks[i].Problem = "", strings.TrimPrefix(err.Error(), publish.ErrWrongAnswer.Error()+": ")
			}
			return nil
		})
	}
	for i, set := range sets {
		ask(i, set.Name, set.Type, func() (string, error) {
			wanted := record.Describe([]record.Set{set})
			err := publish.CheckAnswer(ctx, q.server, set)
			if findingOf(err) == wrong {
				err = fmt.Errorf("%w, and %.200s is wanted", err, wanted)
			}
			return wanted, err
		})
	}
	for i, name := range q.expected.discovery {
		ask(len(sets)+i, name, "etcd", func() (string, error) { return q.discover(ctx, name) })
	}
	for i, set := range q.expected.gone {
		ask(len(sets)+len(q.expected.discovery)+i, set.Name, set.Type, func() (string, error) { return "none", q.checkGone(ctx, set) })
	}
	_ = group.Wait() // Each check has its own error.
}

func (q *inquiry) checkGone(ctx context.Context, old record.Set) error {
	sets, err := publish.Ask(ctx, q.server, old.Name, old.Type)
	if i := slices.IndexFunc(sets, func(s record.Set) bool { return s.Name == old.Name && s.Type == old.Type }); i >= 0 {
		return fmt.Errorf("%w: %.200s is still served, and no longer wanted", publish.ErrWrongAnswer, record.Describe(sets[i:i+1]))
	}
	return err
}

// persist asks again after a lost packet, and spares a dead server a long list of questions.
func (q *inquiry) persist(question func() (string, error)) (answer string, err error) {
	for range 2 {
		if !q.answered.Load() && q.silences.Load() >= maxSilences {
			return "", *q.silence.Load()
		}
		if answer, err = question(); findingOf(err) != unknown {
			q.answered.Store(true)
			break
		}
		q.silence.Store(new(err))
		q.silences.Add(1)
	}
	return answer, err
}

// discover looks the members up as etcd does. etcd skips a target that does not resolve, and finds itself by address.
func (q *inquiry) discover(ctx context.Context, name record.Name) (string, error) {
	sets, err := publish.Ask(ctx, q.server, name, record.SRV)
	if err != nil {
		return "", err
	}
	srv, ok := record.OfType(sets, record.SRV)
	if !ok && len(q.expected.sets[name]) == 0 {
		return "no SRV record is published or wanted yet", nil
	}
	var members, faults []string
	if !ok {
		faults = append(faults, "there is no SRV record")
	}
	holders := map[netip.Addr]record.Name{}
	for _, host := range srv.Hosts() {
		addresses, fault, err := q.resolveMember(ctx, host)
		if err != nil {
			return "", err
		}
		for _, address := range addresses {
			if other := holders[address]; other != "" && other != host {
				fault = cmp.Or(fault, fmt.Sprintf("%s and %s are both at %s", other, host, address))
			}
			holders[address] = host
		}
		if members = append(members, host.FirstLabel()+"="+strings.Join(record.Strings(addresses), "+")); fault != "" {
			faults = append(faults, fault)
		}
	}
	if len(faults) > 0 {
		return "", fmt.Errorf("%w: etcd cannot find its members: %s", publish.ErrWrongAnswer, strings.Join(faults, "; "))
	}
	return strings.Join(members, " "), nil
}

func (q *inquiry) resolveMember(ctx context.Context, host record.Name) (addresses []netip.Addr, fault string, err error) {
	for _, kind := range []record.Type{record.A, record.AAAA} {
		sets, err := publish.Ask(ctx, q.server, host, kind)
		if err != nil {
			return nil, "", err
		}
		found, wanted := record.AddressesOf(sets), q.expected.sets[host]
		_, isWanted := record.OfType(wanted, kind)
		switch addresses = append(addresses, found...); {
		case len(found) > 1:
			fault = fmt.Sprintf("%s has %d %s records, and a member has one", host, len(found), kind)
		case len(found) == 1 && !isWanted && len(record.AddressesOf(wanted)) > 0:
			fault = fmt.Sprintf("%s also has %s, which is not the member's", host, found[0])
		}
	}
	if len(addresses) == 0 {
		fault = string(host) + " does not resolve"
	}
	return addresses, fault, nil
}

// verification is verify's result.
type verification struct {
	Result    finding  `json:"result"`
	Checks    []check  `json:"checks"`
	Attention []string `json:"attention,omitempty"`
	Notes     []string `json:"notes,omitempty"`
}

func (v *verification) messages() [][]string { return [][]string{v.Attention, v.Notes} }

// note lists a problem. One wrong answer makes the whole wrong, whatever else is unknown.
func (v *verification) note(result finding, problem string) {
	if v.Attention = append(slices.Clip(v.Attention), problem); v.Result != wrong {
		v.Result = result
	}
}

// with returns a copy of the report that has the nameservers' answers too.
func (v *verification) with(inquiries []*inquiry) *verification {
	full := *v
	full.Checks = []check{}
	for _, q := range inquiries {
		full.Checks = append(full.Checks, q.checks...)
		for _, result := range []finding{wrong, unknown} {
			var found causes
			for _, c := range q.checks {
				if c.Result == result {
					found.add(string(c.Name), cmp.Or(q.provider, q.server), c.Problem)
				}
			}
			if lines := found.lines(); len(lines) > 0 {
				full.note(result, lines[0])
				full.Attention = append(full.Attention, lines[1:]...)
			}
		}
	}
	if len(full.Checks) == 0 && full.Result == right {
		full.note(unknown, "no record is wanted there, so nothing was checked; the External view needs a provider of its own, and floating IPs or externalTargets")
	}
	return &full
}

func (v *verification) print(p *page) {
	var rows []row
	for _, c := range v.Checks {
		if c.Result != right || len(v.Checks) <= maxRows || p.wide {
			rows = append(rows, row{map[finding]tone{wrong: bad, unknown: waiting}[c.Result],
				[]string{c.Provider, c.Nameserver, string(c.Name), string(c.Type), string(c.Result), p.brief(c.Answer)}})
		}
	}
	p.table([]string{"PROVIDER", "NAMESERVER", "NAME", "TYPE", "RESULT", "ANSWER"}, rows)
	p.gap()
	switch v.Result {
	case right:
		p.linef("Right: %s passed.", count(len(v.Checks), "check"))
	case wrong:
		p.linef("Wrong. To see what would mend it, run `oc masterdns plan`.")
	case unknown:
		p.linef("Could not tell.")
	}
	p.list("Needs attention", v.Attention)
	p.list("Notes", v.Notes)
}
