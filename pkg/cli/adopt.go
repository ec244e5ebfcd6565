package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

func (s *session) adoptCommand() *cobra.Command {
	var owner string
	command := &cobra.Command{
		Use:   "adopt (NAME... | --from-owner ID)",
		Short: "Take over names that are in conflict",
		Long: "Take over names that are unmarked, or marked by another cluster or an external-dns, and write the wanted values.\n\n" +
			"After an etcd restore, this is also your word that a name may return to an older Machine.",
		Example: "# One name\nmasterdns adopt api\n\n" +
			"# Every wanted name that an earlier cluster, or an external-dns, has marked\nmasterdns adopt --from-owner c-x7k2p",
		ValidArgsFunction: s.completeName,
		RunE: func(command *cobra.Command, args []string) error {
			if (owner == "") == (len(args) == 0) {
				return usageError(command, "give either names or --from-owner")
			}
			return s.runAdopt(command.Context(), args, owner)
		},
	}
	command.Flags().StringVar(&owner, "from-owner", "", "Take every wanted name that this owner ID has marked")
	return with(command, s.writeFlags, s.scopeFlags, s.viewFlag("Internal, or both with --from-owner"))
}

func (s *session) runAdopt(ctx context.Context, args []string, owner string) error {
	if err := s.loadToWrite(ctx, v1alpha1.Managed); err != nil {
		return err
	}
	if owner == s.settings.OwnerID {
		return fmt.Errorf("--from-owner: %s is this cluster's own owner ID; `oc masterdns plan` names the owner of each conflict", owner)
	}
	var targets []*target
	var err error
	if owner != "" {
		targets, err = s.findMarkedBy(ctx, owner)
	} else {
		targets, err = s.findNamed(ctx, args)
	}
	if err != nil {
		return err
	}
	for _, t := range targets {
		t.once.Only = append([]record.Name{}, t.once.Adopt...)
	}
	s.plan(ctx, targets)
	return s.write(ctx, targets, func(applied bool) *changes {
		c := &changes{Applied: applied}
		c.add(targets)
		if !slices.ContainsFunc(targets, func(t *target) bool { return len(t.once.Adopt) > 0 || t.err != nil }) {
			c.Notes = append(c.Notes, fmt.Sprintf("owner %q has marked none of the wanted names; `oc masterdns plan` names the owner of each conflict", owner))
		}
		return c
	}, nil)
}

// findMarkedBy needs no listing of the zone: the plan says who has each wanted name.
func (s *session) findMarkedBy(ctx context.Context, owner string) ([]*target, error) {
	_, targets, err := s.planAll(ctx)
	for _, t := range targets {
		for _, outcome := range t.result.Outcomes {
			if outcome.OtherOwner == owner {
				t.once.Adopt = append(t.once.Adopt, outcome.Name)
			}
		}
		t.once.Pins = nil
	}
	return targets, err
}

func (s *session) findNamed(ctx context.Context, args []string) ([]*target, error) {
	w, err := s.want(ctx)
	if err != nil {
		return nil, err
	}
	view := v1alpha1.View(s.view).OrDefault()
	isWanted := func(name record.Name) bool { return w.claims(view, name) }
	names := make([]record.Name, len(args))
	for i, arg := range args {
		if names[i], err = s.fullName(arg, isWanted); err != nil {
			return nil, err
		}
		if !isWanted(names[i]) {
			return nil, fmt.Errorf("nothing in the %s view wants %s, so there is no value to give it; `oc masterdns plan -o wide` lists the wanted names", view, names[i])
		}
	}
	targets, err := s.providersOf(ctx, view)
	for _, t := range targets {
		t.once = s.once(w, view)
		t.once.Adopt = names
	}
	return targets, err
}
