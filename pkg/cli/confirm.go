package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

func (s *session) confirmCommand() *cobra.Command {
	return with(&cobra.Command{
		Use: "confirm", Args: needArgs(0, 0, ""),
		Short: "Allow the deletions that wait for a person",
		Long: "Show the deletions that wait for a person, and allow exactly those.\n\n" +
			"With a cluster, the operator then deletes them. With -f, this command does, as part of one publish.",
		Example: "masterdns confirm\nmasterdns confirm --provider private\nmasterdns confirm --fleet-cluster team-a/shop",
		RunE: func(command *cobra.Command, _ []string) error {
			if len(s.files) > 0 {
				return s.confirmHere(command.Context())
			}
			return s.confirmToOperator(command.Context())
		},
	}, s.writeFlags, s.fleetClusterFlag)
}

// confirmedDomain returns the domain that consent is limited to, if any. Its cluster need not exist any more.
func (s *session) confirmedDomain() (record.Name, error) {
	if s.fleetCluster == "" {
		return "", nil
	}
	names, err := s.names()
	return names.Domain(), err
}

func (s *session) confirmHere(ctx context.Context) error {
	if err := s.loadToWrite(ctx, v1alpha1.Managed); err != nil {
		return err
	}
	domain, err := s.confirmedDomain()
	if err != nil {
		return err
	}
	// What waits at a provider is one plan, whichever clusters it concerns.
	s.all, s.fleetCluster = true, ""
	w, targets, err := s.planAll(ctx)
	if err != nil {
		return err
	}
	targets = s.narrow(ctx, targets, domain)
	if !w.hasMembers() {
		return errors.New("the files have no masters with addresses, so every name looks unwanted, and nothing was deleted; add the Machines, or use an export")
	}
	if name := unwantedForLackOfMachines(w, targets); name != "" {
		return fmt.Errorf("the files have no masters with addresses for DNSEndpoint %s, so its names look unwanted, and nothing was deleted; "+
			"add its Machines, or use an export", name)
	}
	if absent := absentFleetClusters(w, targets); absent > 0 && s.kube == nil {
		return fmt.Errorf("the files lack %s of the fleet that the zone has, and only the API server can tell whether that is gone, so nothing was deleted; "+
			"run confirm without -f", count(absent, "cluster"))
	}
	if len(targets) == 0 {
		return s.show(&consent{})
	}
	for _, t := range targets {
		t.once.Consent = []string{t.result.Waiting.ID}
	}
	s.each(ctx, targets, planOnce)
	return s.write(ctx, targets, func(applied bool) *changes { return s.describe(w, targets, applied) }, nil)
}

// narrow returns the providers where a deletion waits in a domain, with plans for that domain alone. Every name is in the empty one.
func (s *session) narrow(ctx context.Context, targets []*target, domain record.Name) []*target {
	targets = slices.DeleteFunc(targets, func(t *target) bool {
		return t.err == nil && !slices.ContainsFunc(t.result.Waiting.Deletions, func(d plan.Deletion) bool { return d.Name.In(domain) })
	})
	if domain == "" {
		return targets
	}
	for _, t := range targets {
		t.once.Only = slices.DeleteFunc(t.once.Only, func(name record.Name) bool { return !name.In(domain) })
	}
	s.each(ctx, targets, planOnce)
	return targets
}

// unwantedForLackOfMachines returns a DNSEndpoint whose names would go only because its Machines were not given.
func unwantedForLackOfMachines(w wanted, targets []*target) string {
	memberless := w.memberless()
	for _, t := range targets {
		for _, outcome := range t.result.Outcomes {
			name := outcome.Marker.Source
			if cluster.IsOwnSource(name) {
				name = v1alpha1.Masters
			}
			if outcome.Verdict == plan.Unwanted && slices.Contains(memberless, name) {
				return name
			}
		}
	}
	return ""
}

// absentFleetClusters counts those that only the zones know of.
func absentFleetClusters(w wanted, targets []*target) int {
	absent := map[string]bool{}
	for _, t := range targets {
		for _, outcome := range t.result.Outcomes {
			if _, isFleet := cluster.FleetRef(outcome.Marker.Source); isFleet && outcome.Verdict == plan.Unwanted {
				absent[outcome.Marker.Source] = true
			}
		}
	}
	for _, source := range w.sources {
		delete(absent, source.Name)
	}
	return len(absent)
}

// consent is the deletions that the operator holds back.
type consent struct {
	Confirmed bool              `json:"confirmed"`
	Providers []providerConsent `json:"providers,omitempty"`
	// Domain, if any, limits it to one cluster of the fleet.
	Domain record.Name `json:"domain,omitempty"`
}

type providerConsent struct {
	Name string `json:"name"`
	v1alpha1.WaitingDeletions
}

func (s *session) confirmToOperator(ctx context.Context) error {
	if err := s.load(ctx); err != nil {
		return err
	}
	domain, err := s.confirmedDomain()
	if err := errors.Join(err, s.needState(v1alpha1.Managed), s.checkProviderFlag()); err != nil {
		return err
	}
	c := &consent{Domain: domain}
	var plans []string
	for _, status := range s.config().Status.Providers {
		if status.Waiting == nil || status.Waiting.Plan == "" {
			continue
		}
		// The operator may not have seen an earlier consent yet.
		plans = append(plans, s.consent().To(status.Waiting.Plan)...)
		if waiting := within(*status.Waiting, domain); waiting.Count > 0 && s.isChosen(status.Name) {
			c.Providers, plans = append(c.Providers, providerConsent{status.Name, waiting}), append(plans, plan.ConsentTo(waiting.Plan, domain))
		}
	}
	if len(c.Providers) == 0 {
		return s.show(c)
	}
	if err := s.ask(c.printTable); err != nil {
		return err
	}
	if err := s.annotate(ctx, v1alpha1.ConfirmAnnotation, strings.Join(slices.Compact(slices.Sorted(slices.Values(plans))), ",")); err != nil {
		return fmt.Errorf("your consent was not recorded: %w", err)
	}
	c.Confirmed = true
	return s.show(c)
}

// within leaves out the listed names that are outside a domain. Those that status does not list still count.
func within(waiting v1alpha1.WaitingDeletions, domain record.Name) v1alpha1.WaitingDeletions {
	listed := len(waiting.Names)
	waiting.Names = slices.DeleteFunc(slices.Clone(waiting.Names), func(name v1alpha1.WaitingName) bool { return !record.Name(name.Name).In(domain) })
	waiting.Count -= int32(listed - len(waiting.Names))
	return waiting
}

func (c *consent) printTable(p *page) {
	var rows []row
	var notes []string
	for _, provider := range c.Providers {
		for _, name := range provider.Names {
			rows = append(rows, row{waiting, []string{provider.Name, string(actionDelete), name.Name, plan.StopReason(name.Reason).Explain()}})
		}
		if more := int(provider.Count) - len(provider.Names); more > 0 && c.Domain != "" {
			notes = append(notes, fmt.Sprintf("of %d more that wait at %s, those in %s would go; `oc masterdns plan --all` lists them", more, provider.Name, c.Domain))
		} else if more > 0 {
			notes = append(notes, fmt.Sprintf("%d more would go at %s; `oc masterdns plan --all` lists them", more, provider.Name))
		}
	}
	p.table([]string{"PROVIDER", "ACTION", "NAME", "WHY"}, rows)
	p.list("Notes", notes)
}

func (c *consent) print(p *page) {
	if !c.Confirmed {
		p.linef("No deletion waits.")
		return
	}
	p.linef("Confirmed. The operator deletes exactly these names; to follow it, run `oc masterdns status --wait`.")
}
