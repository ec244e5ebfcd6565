package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

func (s *session) verifyCommand() *cobra.Command {
	var nameservers []string
	command := &cobra.Command{
		Use: "verify", Args: needArgs(0, 0, ""),
		Short: "Ask the nameservers, and compare their answers with what is wanted",
		Long: "Ask each provider's nameservers, and compare their answers with what is wanted. Also check what etcd needs:\n" +
			"that each SRV target resolves, and to one member.\n\n" +
			"The exit code is 0 when all is right, 1 when something is wrong, and 2 when it could not tell.",
		Example: "masterdns verify\n\n# What does one resolver answer? A private zone can be asked only this way\n" +
			"masterdns verify --nameserver 192.0.2.2 -f dns.yaml",
		RunE: func(command *cobra.Command, _ []string) error { return s.runVerify(command.Context(), nameservers) },
	}
	command.Flags().Var(list{&nameservers}, "nameserver", "Ask these servers, as HOST or HOST:PORT, in place of the providers'")
	return with(command, s.outputFlag, s.providerFlag, s.scopeFlags, s.waitFlags, s.viewFlag("both, or Internal with --nameserver"))
}

func (s *session) runVerify(ctx context.Context, nameservers []string) error {
	if err := s.load(ctx); err != nil {
		return err
	}
	if s.settings.State == v1alpha1.Removed {
		return errors.New("spec.managementState is Removed, so no record is wanted; `oc masterdns plan` shows any that are left")
	}
	report, inquiries, err := s.prepareInquiries(ctx, nameservers)
	if err != nil {
		return err
	}
	s.inquire(ctx, inquiries)
	v := report.with(inquiries)
	s.poll(ctx, func() string { return cmp.Or(v.Attention...) }, func() {
		s.inquire(ctx, inquiries)
		v = report.with(inquiries)
	})
	return s.finish(v, map[finding]exitCode{wrong: exitFailed, unknown: exitUnknown}[v.Result])
}

// prepareInquiries decides whom to ask for what. The report has what is known to be amiss before anyone is asked.
func (s *session) prepareInquiries(ctx context.Context, nameservers []string) (report verification, inquiries []*inquiry, err error) {
	w, err := s.want(ctx)
	if err != nil {
		return report, nil, err
	}
	view := v1alpha1.View(s.view)
	if len(nameservers) > 0 {
		view = view.OrDefault()
	}
	targets, err := s.open(ctx, view)
	if err != nil {
		return report, nil, err
	}
	if len(targets)+len(nameservers) == 0 {
		return report, nil, errors.New("there is no provider whose nameservers could be asked; name one with --nameserver")
	}
	for _, t := range targets {
		// Only the wanted names are read, for their pins: orphans are not this verb's concern.
		t.once = s.once(w, t.spec.View)
		t.once.Only = w.namesIn(t.spec.View)
	}
	s.plan(ctx, targets)
	report.Result = right
	problems, _ := s.remarks(w)
	for _, problem := range problems {
		report.note(wrong, problem)
	}
	for _, t := range targets {
		if t.err != nil {
			report.Notes = append(report.Notes, fmt.Sprintf("provider %s could not be read, so a pin that only it holds is not known: %v", t.spec.Name, t.err))
		}
	}
	subjects := targets
	if len(nameservers) > 0 {
		subjects = []*target{{spec: v1alpha1.Provider{View: view, Nameservers: nameservers}}}
	}
	for _, t := range subjects {
		expected, err := s.expect(ctx, w, t, targets, &report)
		if err != nil {
			return report, nil, err
		}
		servers := s.nameserversOf(t)
		if len(servers) == 0 {
			report.note(unknown, fmt.Sprintf("provider %s has no nameserver that is known here, as with a private zone; "+
				"name one that serves it: `oc masterdns verify --provider %[1]s --view %s --nameserver HOST`", t.spec.Name, t.spec.View))
		}
		for _, server := range servers {
			inquiries = append(inquiries, &inquiry{provider: t.spec.Name, server: server, expected: expected})
		}
	}
	if !w.hasMembers() && view != v1alpha1.External {
		report.note(unknown, "no master with an address is known, so the members' answers were compared with nothing; add the Machines, or use an export")
	} else if view != v1alpha1.External {
		for _, name := range w.memberless() {
			report.Notes = append(report.Notes, fmt.Sprintf("DNSEndpoint %s has no master with an address, so its members' answers were not checked", name))
		}
	}
	return report, inquiries, nil
}

// nameserversOf never falls back on this machine's resolver, whose cache and view say nothing about the zone.
func (s *session) nameserversOf(t *target) []string {
	servers := s.state.Nameservers(t.spec)
	switch {
	case len(servers) > 0:
		return servers
	case t.zone != nil:
		return t.zone.Info().Nameservers
	case t.spec.RFC2136 != nil:
		return []string{provider.ServerAddress(t.spec.RFC2136.Server)}
	}
	return nil
}

// expectation is what a nameserver should answer.
type expectation struct {
	sets map[record.Name][]record.Set
	// gone are sets of ours, at those names, of types that are no longer wanted.
	gone []record.Set
	// discovery are the SRV names that etcd would look up.
	discovery []record.Name
}

// expect returns what a provider's nameservers should answer. Its own zone knows best of pins and newer Machines;
// failing that, another zone of its view does; and failing that, status.
func (s *session) expect(ctx context.Context, w wanted, t *target, all []*target, report *verification) (expectation, error) {
	outcomes, err := s.ideal(ctx, w, t.spec.View)
	witness := t
	if i := slices.IndexFunc(all, func(other *target) bool { return other.usable() && other.spec.View == t.spec.View }); i >= 0 && !t.usable() {
		witness = all[i]
	}
	e := expectation{sets: map[record.Name][]record.Set{}}
	for _, outcome := range outcomes {
		e.sets[outcome.Name] = outcome.After
	}
	for _, outcome := range witness.result.Outcomes {
		switch {
		case witness != t && slices.ContainsFunc(outcome.After, record.Set.IsAlias):
		case outcome.Verdict == plan.Right || outcome.Verdict == plan.Write || outcome.Outdated:
			e.sets[outcome.Name] = outcome.After
			e.gone = append(e.gone, slices.DeleteFunc(slices.Clone(outcome.Before), func(old record.Set) bool {
				_, stays := record.OfType(outcome.After, old.Type)
				return stays
			})...)
		case witness == t && (outcome.Verdict == plan.Invalid || outcome.Verdict == plan.Failed):
			report.note(wrong, fmt.Sprintf("%s at %s: %s", outcome.Name, t.spec.Name, outcome.Why))
			delete(e.sets, outcome.Name)
		}
	}
	e.discovery = slices.DeleteFunc(slices.Sorted(maps.Keys(e.sets)), func(name record.Name) bool { return !cluster.IsSRVName(name) })
	if names, _ := s.names(); len(e.discovery) == 0 && t.spec.View == v1alpha1.Internal {
		e.discovery = []record.Name{names.SRV()}
	}
	return e, err
}
