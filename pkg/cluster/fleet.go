package cluster

import (
	"fmt"
	"net/netip"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
)

// Fleet selects the Cluster API clusters whose names are published.
type Fleet struct {
	Clusters, Namespaces labels.Selector
	MachineNetworks      []netip.Prefix
}

// Ref names a cluster in a Machine API.
type Ref struct{ Namespace, Name string }

// String returns namespace/name.
func (r Ref) String() string { return r.Namespace + "/" + r.Name }

// EndpointName returns the name of a fleet cluster's DNSEndpoint. A namespace has no dot, so no two clusters share one.
func (r Ref) EndpointName() string { return v1alpha1.FleetPrefix + r.Namespace + "." + r.Name }

// FleetEndpointName returns the DNSEndpoint that would have these names if they were a fleet cluster's.
func (n Names) FleetEndpointName() string {
	return Ref{Namespace: n.Base.FirstLabel(), Name: n.Cluster}.EndpointName()
}

// FleetRef is the inverse of EndpointName.
func FleetRef(endpointName string) (Ref, bool) {
	rest, isFleet := strings.CutPrefix(endpointName, v1alpha1.FleetPrefix)
	namespace, name, ok := strings.Cut(rest, ".")
	return Ref{Namespace: namespace, Name: name}, isFleet && ok
}

func (s *Settings) resolveFleet(spec *v1alpha1.Fleet) error {
	if spec == nil {
		return nil
	}
	clusters, err := selector(spec.ClusterSelector)
	if err != nil {
		return fmt.Errorf("spec.fleet.clusterSelector: %w", err)
	}
	namespaces, err := selector(spec.NamespaceSelector)
	if err != nil {
		return fmt.Errorf("spec.fleet.namespaceSelector: %w", err)
	}
	s.Fleet = &Fleet{Clusters: clusters, Namespaces: namespaces}
	s.Fleet.MachineNetworks, err = parseNetworks("spec.fleet.machineNetworks", spec.MachineNetworks)
	return err
}

func selector(spec *metav1.LabelSelector) (labels.Selector, error) {
	if spec == nil {
		return labels.Everything(), nil
	}
	return metav1.LabelSelectorAsSelector(spec)
}

// ForFleetCluster returns a fleet cluster's settings. The management cluster's VIPs and networks are not its own.
func (s Settings) ForFleetCluster(ref Ref) (Settings, error) {
	names := Names{Cluster: ref.Name, Base: s.Base.Child(ref.Namespace), Naming: v1alpha1.Subdomain}
	_, isMember := s.Slot(names.Base)
	switch {
	case !labelPattern.MatchString(ref.Name) || !labelPattern.MatchString(ref.Namespace):
		return Settings{}, fmt.Errorf("cluster %s gets no names: its name is not one DNS label of up to 63 characters; rename it", ref)
	case names.Base == s.Domain() || names.Base == s.API() || isMember:
		return Settings{}, fmt.Errorf("cluster %s gets no names: %s is the management cluster's own; use another namespace", ref, names.Base)
	case names.checkLength() != nil:
		return Settings{}, fmt.Errorf("cluster %s gets no names: %s is too long; use a shorter name", ref, names.SRV())
	}
	tenant := Settings{Names: names, State: s.State, OwnerID: s.OwnerID, TTL: s.TTL, PublishAPI: true}
	if s.Fleet != nil {
		tenant.MachineNetworks = s.Fleet.MachineNetworks
	}
	return tenant, nil
}
