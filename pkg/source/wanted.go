package source

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/member"
)

// Circumstances are what the wanted DNSEndpoints depend on, beside the State.
type Circumstances struct {
	Settings cluster.Settings
	Now      time.Time
	// Zone returns what the providers hold under a cluster's member names, or nil if they have not been asked.
	// It may itself be nil where there is no zone to ask.
	Zone func(cluster.Names) *member.Zone
	// Failing are the masters' addresses whose /readyz probe fails.
	Failing []netip.Addr
	// Last returns the last spec of a DNSEndpoint that has been deleted. It may be nil.
	Last func(name string) v1alpha1.DNSEndpointSpec
}

// Wanted is what one of the operator's DNSEndpoints should be.
type Wanted struct {
	Name  string
	Spec  v1alpha1.DNSEndpointSpec
	Notes []string
	// Stuck is why a member's name is missing or may be wrong.
	Stuck string
	// NeedsZone, when set, names the cluster whose member names must be looked up before it can have members.
	NeedsZone *cluster.Names
	// RecheckAt is when time alone will change the spec, or zero.
	RecheckAt time.Time
}

func (s *State) previous(c Circumstances, name string) v1alpha1.DNSEndpointSpec {
	if object := s.Endpoint(name); object != nil {
		return object.Spec
	}
	if c.Last != nil {
		return c.Last(name)
	}
	return v1alpha1.DNSEndpointSpec{}
}

func decide(c Circumstances, name string, in member.Input) (Wanted, member.Result) {
	in.Now, in.Zone = c.Now, &member.Zone{}
	if c.Zone != nil {
		in.Zone = c.Zone(in.Settings.Names)
	}
	result := member.Decide(in)
	wanted := Wanted{Name: name, Spec: result.Internal, Notes: result.Notes, Stuck: result.Stuck, RecheckAt: result.RecheckAt}
	if result.NeedsZone {
		wanted.NeedsZone = &in.Settings.Names
	}
	return wanted, result
}

// WantedMasters returns "masters", and "masters-external" if a provider has that view or it exists already.
// With automaticUpdates off, it returns nothing.
func (s *State) WantedMasters(c Circumstances) ([]Wanted, error) {
	if !c.Settings.AutomaticUpdates {
		return nil, nil
	}
	previous := s.previous(c, v1alpha1.Masters)
	plane, err := s.OwnControlPlane(c.Settings, previous.ControlPlane.Source)
	if err != nil {
		return nil, err
	}
	masters, result := decide(c, v1alpha1.Masters, member.Input{
		Settings: c.Settings, ControlPlane: plane, Failing: c.Failing,
		Previous: previous, PreviousExternal: s.previous(c, v1alpha1.MastersExternal),
	})
	if !c.Settings.HasView(v1alpha1.External) && s.Endpoint(v1alpha1.MastersExternal) == nil {
		return []Wanted{masters}, nil
	}
	return []Wanted{masters, {Name: v1alpha1.MastersExternal, Spec: result.External, Notes: result.ExternalNotes}}, nil
}

// WantedNodes returns "nodes". Once nodeRecords is turned off, that object is emptied, so that its records go.
func (s *State) WantedNodes(c Circumstances) []Wanted {
	switch {
	case c.Settings.NodeRecords:
		spec, notes := member.NodeRecords(c.Settings, s.Nodes(), s.previous(c, v1alpha1.Nodes))
		spec.ControlPlane = v1alpha1.ControlPlane{Source: string(cluster.NodeAPI)}
		return []Wanted{{Name: v1alpha1.Nodes, Spec: spec, Notes: notes}}
	case IsOperators(s.Endpoint(v1alpha1.Nodes)):
		return []Wanted{{Name: v1alpha1.Nodes, Spec: emptied()}}
	}
	return nil
}

// IsOperators reports whether the operator wrote a DNSEndpoint, and not a person who happened on one of its names.
func IsOperators(object *v1alpha1.DNSEndpoint) bool {
	return object != nil && (object.Spec.ControlPlane.Source != "" || object.Spec.ControlPlane.Deleted)
}

func emptied() v1alpha1.DNSEndpointSpec {
	return v1alpha1.DNSEndpointSpec{View: v1alpha1.Internal, ControlPlane: v1alpha1.ControlPlane{Deleted: true}}
}

// WantedFleet returns a fleet cluster's DNSEndpoint. It returns nothing for a cluster that should not be given one,
// and an error for one that cannot have names.
func (s *State) WantedFleet(c Circumstances, owner *cluster.Cluster) ([]Wanted, error) {
	if !s.InFleet(c.Settings, owner) {
		return nil, nil
	}
	settings, err := c.Settings.ForFleetCluster(owner.Ref)
	if err != nil {
		return nil, err
	}
	name := owner.EndpointName()
	wanted := Wanted{Name: name, Spec: s.previous(c, name)}
	switch {
	case (owner.Paused || owner.Deleting) && s.Endpoint(name) == nil:
		return nil, nil
	case owner.Paused:
		wanted.Spec.ControlPlane.Paused, wanted.Notes = true, []string{"the Cluster is paused, so nothing is written for it"}
	case owner.Deleting:
		wanted.Spec = emptied()
	default:
		plane := s.ControlPlane(cluster.Group{API: cluster.ClusterAPI, Ref: owner.Ref})
		if isRemade(owner, plane.Machines, wanted.Spec) {
			wanted.Spec = v1alpha1.DNSEndpointSpec{}
		}
		wanted, _ = decide(c, name, member.Input{Settings: settings, ControlPlane: plane, Previous: wanted.Spec})
	}
	return []Wanted{wanted}, nil
}

// isRemade reports whether a spec is that of an earlier cluster of the same name, whose deletion nobody saw.
// A move or a restore makes the Cluster anew too, but keeps its Machines' names.
func isRemade(owner *cluster.Cluster, machines []cluster.Machine, spec v1alpha1.DNSEndpointSpec) bool {
	isListed := func(m cluster.Machine) bool {
		return slices.ContainsFunc(spec.Members, func(member v1alpha1.Member) bool {
			return member.Machine == m.Name && member.State != v1alpha1.MemberWaiting
		})
	}
	return !spec.ControlPlane.Newest.IsZero() && owner.Created.After(spec.ControlPlane.Newest.Time) && !slices.ContainsFunc(machines, isListed) &&
		slices.ContainsFunc(machines, func(m cluster.Machine) bool { return len(m.Addresses) > 0 })
}

// Outcome is every DNSEndpoint as the operator would leave it.
type Outcome struct {
	// Endpoints are sorted by name. One whose spec would change has its next generation.
	Endpoints []*v1alpha1.DNSEndpoint
	// Wanted has the operator's own, with their notes.
	Wanted []Wanted
	// Refused are the fleet clusters that cannot have names.
	Refused []error
}

// WantedAll computes at once what the operator's loops compute one object at a time.
func (s *State) WantedAll(c Circumstances) (Outcome, error) {
	masters, err := s.WantedMasters(c)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Wanted: append(masters, s.WantedNodes(c)...)}
	for _, owner := range s.Clusters("") {
		wanted, err := s.WantedFleet(c, owner)
		if outcome.Wanted = append(outcome.Wanted, wanted...); err != nil {
			outcome.Refused = append(outcome.Refused, err)
		}
	}
	slices.SortFunc(outcome.Wanted, func(a, b Wanted) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(outcome.Refused, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	for _, object := range s.Endpoints() {
		if _, computed := slices.BinarySearchFunc(outcome.Wanted, object.Name, func(w Wanted, name string) int { return cmp.Compare(w.Name, name) }); !computed {
			outcome.Endpoints = append(outcome.Endpoints, object)
		}
	}
	for _, wanted := range outcome.Wanted {
		object := *cmp.Or(s.Endpoint(wanted.Name), NewEndpoint(wanted.Name))
		if !equality.Semantic.DeepEqual(object.Spec, wanted.Spec) {
			object.Spec, object.Generation = wanted.Spec, object.Generation+1
		}
		outcome.Endpoints = append(outcome.Endpoints, &object)
	}
	slices.SortFunc(outcome.Endpoints, func(a, b *v1alpha1.DNSEndpoint) int { return cmp.Compare(a.Name, b.Name) })
	return outcome, nil
}

// NewEndpoint returns an empty DNSEndpoint in the operator's namespace.
func NewEndpoint(name string) *v1alpha1.DNSEndpoint {
	return &v1alpha1.DNSEndpoint{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.DNSEndpointKind.Kind},
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: v1alpha1.Namespace},
	}
}
