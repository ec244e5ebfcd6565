package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/plan"
)

func (s *session) planCommand() *cobra.Command {
	return with(&cobra.Command{
		Use: "plan", Args: needArgs(0, 0, ""),
		Short: "Show what would change at each provider, and why",
		Long:  "Show what would change at each provider, and why. Nothing is written, and the operator need not be installed.",
		Example: "# What would the operator do now?\nmasterdns plan\n\n" +
			"# What would it do with this config, which is not applied yet?\nmasterdns plan -f config.yaml --with-cluster",
		RunE: func(command *cobra.Command, _ []string) error { return s.runPlan(command.Context()) },
	}, s.outputFlag, s.providerFlag, s.scopeFlags, s.viewFlag("both"))
}

func (s *session) publishCommand() *cobra.Command {
	return with(&cobra.Command{
		Use: "publish", Args: needArgs(0, 0, ""),
		Short: "Write the records once, as the operator would",
		Long: "Write the records once, as the operator would, and wait until they are served.\n\n" +
			"It needs an owner ID. An operator with the same one later carries on with these records as its own.",
		Example: "# Before there is a cluster: the config has ownerID, and the bootstrap node in api.bootstrapAddresses\n" +
			"masterdns publish -f config.yaml -f machines.yaml --yes",
		RunE: func(command *cobra.Command, _ []string) error { return s.runPublish(command.Context()) },
	}, s.writeFlags, s.scopeFlags, s.viewFlag("both"))
}

func (s *session) runPlan(ctx context.Context) error {
	if err := s.load(ctx); err != nil {
		return err
	}
	w, targets, err := s.planAll(ctx)
	if err != nil {
		return err
	}
	c := s.describe(w, targets, false)
	if s.settings.OwnerID == "" {
		c.Notes = append(c.Notes, "the config has no owner ID, so every marked name counts as another cluster's; set spec.ownerID")
	}
	if s.settings.State == v1alpha1.Unmanaged {
		c.Notes = append(c.Notes, "managementState is Unmanaged, so none of this is written until it is Managed")
	}
	return s.finish(c, failedIf(slices.ContainsFunc(targets, func(t *target) bool { return t.err != nil })))
}

func (s *session) runPublish(ctx context.Context) error {
	if err := s.loadToWrite(ctx, v1alpha1.Managed, v1alpha1.Removed); err != nil {
		return err
	}
	w, targets, err := s.planAll(ctx)
	if err != nil {
		return err
	}
	return s.write(ctx, targets, func(applied bool) *changes { return s.describe(w, targets, applied) }, nil)
}

// loadToWrite is load for a verb that writes in an owner's name.
func (s *session) loadToWrite(ctx context.Context, states ...v1alpha1.ManagementState) error {
	if err := s.load(ctx); err != nil {
		return err
	}
	if s.settings.OwnerID == "" {
		return errors.New("there is no owner ID to mark the records with; set spec.ownerID to the one that the cluster has or will have, " +
			"which on OpenShift is its infrastructure name")
	}
	return s.needState(states...)
}

func (s *session) needState(states ...v1alpha1.ManagementState) error {
	if !slices.Contains(states, s.settings.State) {
		return fmt.Errorf("spec.managementState is %s, so nothing was written; set it to Managed first", s.settings.State)
	}
	return nil
}

// providersOf is open for a verb that has nothing to do without a provider.
func (s *session) providersOf(ctx context.Context, view v1alpha1.View) ([]*target, error) {
	targets, err := s.open(ctx, view)
	switch {
	case err != nil || len(targets) > 0:
		return targets, err
	case len(s.settings.Providers) == 0:
		return nil, errors.New("the config has no provider; add one to spec.providers, or print the records with `oc masterdns render -o zone`")
	}
	return nil, fmt.Errorf("no provider has the %s view; check --view and --provider", view)
}

// planAll plans the operator's own pass at each provider.
func (s *session) planAll(ctx context.Context) (wanted, []*target, error) {
	w, err := s.want(ctx)
	if err != nil {
		return w, nil, err
	}
	targets, err := s.providersOf(ctx, v1alpha1.View(s.view))
	for _, t := range targets {
		t.once = s.once(w, t.spec.View)
		t.once.Consent, t.once.RecentDeletions = s.consent(), s.recentDeletions(t.spec.Name)
	}
	s.plan(ctx, targets)
	return w, targets, err
}

// consent returns the deletion plans that a person has confirmed.
func (s *session) consent() plan.Consent {
	return plan.ParseConsent(s.config().Annotations[v1alpha1.ConfirmAnnotation])
}

func (s *session) recentDeletions(providerName string) (names int) {
	for _, status := range s.config().Status.Providers {
		for _, minute := range status.RecentDeletions {
			if status.Name == providerName && time.Since(minute.Time.Time) < time.Hour {
				names += int(minute.Count)
			}
		}
	}
	return names
}

// describe reports on a whole pass.
func (s *session) describe(w wanted, targets []*target, applied bool) *changes {
	c := &changes{Applied: applied}
	c.Attention, c.Notes = s.remarks(w)
	c.incomplete = len(c.Attention) > 0
	c.add(targets)
	if len(w.scoped) < len(w.sources) && s.fleetCluster == "" {
		c.Notes = append(c.Notes, "the fleet was left out, and so was the search for orphans; --all includes both")
	}
	return c
}

// write shows what the providers' plans would change, asks, and applies them. first, if any, is written before them.
func (s *session) write(ctx context.Context, targets []*target, describe func(applied bool) *changes, first func() error) error {
	before := describe(false)
	previewed := before.writes()
	if len(previewed) == 0 {
		return s.finish(before, failedIf(before.incomplete))
	}
	err := s.ask(func(p *page) {
		// With --yes the result follows at once, and says the rest.
		if s.yes {
			before.printTable(p)
		} else {
			before.print(p)
		}
	})
	if err == nil && first != nil {
		err = first()
	}
	if err != nil {
		return err
	}
	s.apply(ctx, targets)
	after := describe(true)
	after.previewed = previewed
	return s.finish(after, failedIf(after.incomplete))
}
