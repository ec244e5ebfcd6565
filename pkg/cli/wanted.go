package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/member"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

// wanted is every DNSEndpoint as the operator would leave it.
type wanted struct {
	source.Outcome
	// sources has them all, by precedence, and scoped those that the flags select.
	sources, scoped []*cluster.Source
}

// inScope reports whether the flags select a DNSEndpoint. With none, they select all but the fleet's.
func (s *session) inScope(endpointName string) bool {
	ref, isFleet := cluster.FleetRef(endpointName)
	if s.fleetCluster != "" {
		return isFleet && ref.String() == s.fleetCluster
	}
	return s.all || !isFleet
}

// names returns the names of the cluster that the flags select.
func (s *session) names() (cluster.Names, error) {
	if s.fleetCluster == "" {
		return s.settings.Names, nil
	}
	namespace, name, ok := strings.Cut(s.fleetCluster, "/")
	ref := cluster.Ref{Namespace: namespace, Name: name}
	switch {
	case !ok:
		return cluster.Names{}, fmt.Errorf("--fleet-cluster: %q must be NAMESPACE/NAME", s.fleetCluster)
	case s.settings.Fleet == nil:
		return cluster.Names{}, errors.New("--fleet-cluster: the config has no spec.fleet")
	}
	settings, err := s.settings.ForFleetCluster(ref)
	return settings.Names, err
}

// want computes the DNSEndpoints. Where Machines' names do not say their slots, it asks the providers.
func (s *session) want(ctx context.Context) (wanted, error) {
	var unslotted []cluster.Names
	var sightings map[cluster.Names][]member.Sighting
	w, err := s.wantGiven(func(cluster.Names) *member.Zone { return nil })
	for _, one := range w.Wanted {
		if one.NeedsZone != nil && s.inScope(one.Name) {
			unslotted = append(unslotted, *one.NeedsZone)
		}
	}
	if err == nil && len(unslotted) > 0 {
		if sightings, err = s.sight(ctx, unslotted); err == nil {
			w, err = s.wantGiven(func(names cluster.Names) *member.Zone { return &member.Zone{Sightings: sightings[names]} })
		}
	}
	if err == nil && s.fleetCluster != "" && len(w.scoped) == 0 {
		err = s.noSuchFleetCluster()
	}
	return w, err
}

func (s *session) noSuchFleetCluster() error {
	for _, owner := range s.state.Clusters("") {
		switch {
		case owner.String() != s.fleetCluster:
		case !s.state.InFleet(s.settings, owner):
			return fmt.Errorf("--fleet-cluster: spec.fleet does not select %s; check its labels, and its namespace's", s.fleetCluster)
		case owner.Paused:
			return fmt.Errorf("--fleet-cluster: %s is paused, and gets no names until it is resumed", s.fleetCluster)
		}
	}
	return fmt.Errorf("--fleet-cluster: the fleet has no cluster %s; `oc masterdns status --all` shows those that it has", s.fleetCluster)
}

func (s *session) wantGiven(zone func(cluster.Names) *member.Zone) (wanted, error) {
	if _, err := s.names(); err != nil {
		return wanted{}, err
	}
	outcome, err := s.state.WantedAll(source.Circumstances{Settings: s.settings, Now: time.Now(), Zone: zone})
	if err != nil {
		return wanted{}, err
	}
	return s.parse(outcome), nil
}

func (s *session) parse(outcome source.Outcome) wanted {
	w := wanted{Outcome: outcome}
	for _, object := range outcome.Endpoints {
		w.sources = append(w.sources, cluster.ParseSource(object, s.settings.TTL))
	}
	slices.SortFunc(w.sources, cluster.ByPrecedence)
	w.scoped = slices.DeleteFunc(slices.Clone(w.sources), func(source *cluster.Source) bool { return !s.inScope(source.Name) })
	return w
}

// sight asks the providers who holds each member name. It does not guess where only a dead one could know.
func (s *session) sight(ctx context.Context, clusters []cluster.Names) (map[cluster.Names][]member.Sighting, error) {
	targets, err := s.open(ctx, v1alpha1.Internal)
	if err != nil {
		return nil, err
	}
	answers := make([]map[cluster.Names][]member.Sighting, len(targets))
	s.each(ctx, targets, func(ctx context.Context, t *target) (err error) {
		answers[slices.Index(targets, t)], err = publish.Sightings(ctx, t.zone, clusters)
		return err
	})
	sightings := map[cluster.Names][]member.Sighting{}
	for _, names := range clusters {
		var dead *target
		for i, t := range targets {
			if sightings[names] = append(sightings[names], answers[i][names]...); t.err != nil {
				dead = t
			}
		}
		if dead != nil && len(sightings[names]) == 0 {
			return nil, fmt.Errorf("the names of %s's masters do not say their slots, and provider %s, which may know them, cannot be read: %w; "+
				"or give each the annotation %s", names.Domain(), dead.spec.Name, dead.err, v1alpha1.IndexAnnotation)
		}
	}
	return sightings, nil
}

// once returns the pass that the operator would make for a view, over the names in scope.
func (s *session) once(w wanted, view v1alpha1.View) publish.Once {
	once := publish.Once{Settings: s.settings, View: view, Sources: w.sources}
	if len(w.scoped) < len(w.sources) || s.fleetCluster != "" {
		once.Only = w.namesIn(view)
	}
	return once
}

// namesIn returns the names that the DNSEndpoints in scope have in a view, or show that they had. It is never nil.
func (w wanted) namesIn(view v1alpha1.View) []record.Name {
	names := []record.Name{}
	for _, source := range w.scoped {
		if source.View == view {
			names = append(names, source.Dropped...)
			for _, claim := range source.Claims {
				names = append(names, claim.Name)
			}
		}
	}
	return names
}

// claims reports whether some DNSEndpoint of a view wants a name.
func (w wanted) claims(view v1alpha1.View, name record.Name) bool {
	return slices.ContainsFunc(w.sources, func(source *cluster.Source) bool {
		_, ok := source.Claim(name)
		return ok && source.View == view
	})
}

// hasMembers reports whether anything says who this cluster's, or its fleet's, members are.
func (w wanted) hasMembers() bool {
	return slices.ContainsFunc(w.scoped, func(source *cluster.Source) bool { return hasRole(source, cluster.Member) })
}

func hasRole(source *cluster.Source, role cluster.Role) bool {
	return slices.ContainsFunc(source.Claims, func(claim cluster.Claim) bool { return claim.Role == role })
}

// controlPlanes returns the DNSEndpoints in scope that should have members: a deleted cluster's should not.
func (w wanted) controlPlanes() []*cluster.Source {
	deleted := map[string]bool{}
	for _, object := range w.Endpoints {
		deleted[object.Name] = object.Spec.ControlPlane.Deleted
	}
	return slices.DeleteFunc(slices.Clone(w.scoped), func(source *cluster.Source) bool {
		_, isFleet := cluster.FleetRef(source.Name)
		return !isFleet && source.Name != v1alpha1.Masters || deleted[source.Name]
	})
}

// memberless returns the names of the control planes of which no master is known.
func (w wanted) memberless() (names []string) {
	for _, source := range w.controlPlanes() {
		if !hasRole(source, cluster.Member) {
			names = append(names, source.Name)
		}
	}
	return names
}

// knowsMasters reports whether a DNSEndpoint has members, and no first SRV record that waits for one's address.
func (w wanted) knowsMasters(endpointName string) bool {
	i := slices.IndexFunc(w.sources, func(source *cluster.Source) bool { return source.Name == endpointName })
	if i < 0 || !hasRole(w.sources[i], cluster.Member) {
		return false
	}
	// One that is edited by hand may have no SRV record by choice.
	return hasRole(w.sources[i], cluster.Discovery) || !slices.ContainsFunc(w.Wanted, func(one source.Wanted) bool { return one.Name == endpointName })
}

// remarks returns what is wrong with the DNSEndpoints in scope whatever the provider, and what is worth knowing.
func (s *session) remarks(w wanted) (problems, notes []string) {
	type viewName struct {
		view v1alpha1.View
		name record.Name
	}
	winners := map[viewName]string{}
	for _, source := range w.sources {
		for _, claim := range source.Claims {
			if winner := winners[viewName{source.View, claim.Name}]; winner == "" {
				winners[viewName{source.View, claim.Name}] = source.Name
			} else if s.inScope(source.Name) {
				problems = append(problems, fmt.Sprintf("%s: DNSEndpoints %s and %s both claim it, and the first wins; take it out of one", claim.Name, winner, source.Name))
			}
		}
	}
	for _, source := range w.scoped {
		for _, problem := range source.Problems {
			problems = append(problems, fmt.Sprintf("DNSEndpoint %s: %.253q %.16s is not valid: %v", source.Name, problem.Name, problem.Type, problem.Err))
		}
	}
	for _, refusal := range w.Refused {
		if s.all {
			problems = append(problems, refusal.Error())
		}
	}
	for _, one := range w.Wanted {
		if s.inScope(one.Name) {
			notes = append(notes, about(one.Name, one.Notes...)...)
		}
	}
	return problems, notes
}

// about says which DNSEndpoint some messages concern, unless it is the usual one.
func about(endpointName string, messages ...string) []string {
	messages = slices.Clone(messages)
	for i := range messages {
		if endpointName != v1alpha1.Masters {
			messages[i] = endpointName + ": " + messages[i]
		}
	}
	return messages
}

// ideal returns what the operator would write to an empty zone of a view. It contacts no provider, so
// the only pins, and the only Machines newer than the cluster's, are those that status knows of.
func (s *session) ideal(ctx context.Context, w wanted, view v1alpha1.View) ([]publish.Outcome, error) {
	once := s.once(w, view)
	once.Settings.State, once.Pins = v1alpha1.Managed, map[record.Name]record.Pin{}
	for _, object := range s.state.Endpoints() {
		for _, status := range object.Status.Records {
			name, err := record.ParseName(status.Name)
			if err != nil || !status.Pinned && !status.Outdated || !record.Type(status.Type).IsHost() || object.Spec.View.OrDefault() != view {
				continue
			}
			if targets, err := record.ParseTargets(append(once.Pins[name].Targets.Strings(), status.Targets...)); err == nil {
				// What the zones keep after a restore is like a pin that any Machine newer than the restored ones ends.
				once.Pins[name] = record.Pin{Targets: targets, At: cmp.Or(status.PinnedAt.Time, object.Spec.ControlPlane.Newest.Time, time.Now())}
			}
		}
	}
	result, err := once.Plan(ctx, emptyZone{})
	return result.Outcomes, err
}

// emptyZone takes any name, and holds nothing.
type emptyZone struct{}

func (emptyZone) Info() provider.Info { return provider.Info{Atomic: true} }

func (emptyZone) Read(context.Context, []record.Name) ([]record.Set, error) { return nil, nil }

func (emptyZone) Apply(context.Context, []record.Change) (provider.Receipt, error) {
	return "", errors.ErrUnsupported
}
