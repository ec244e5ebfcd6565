// Package source turns the API server, or files that stand in for it, into cluster values.
// Both fill the same State, so the operator, the agent and the plugin see a cluster alike.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"golang.org/x/net/http/httpproxy"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/provider"
)

// Topic is a group of resources that are followed, and matter, together.
type Topic int

// The topics. Health has no resources: its Event says that a list has succeeded or failed.
const (
	Health Topic = iota
	Config
	Endpoints
	// Platform is the objects that discovery reads.
	Platform
	// Access is what providers are reached with: Secrets, and the agent's Service.
	Access
	// Egress is the cluster's proxy and trusted CA bundle.
	Egress
	// Machines includes what states their replicas. Its Events name the cluster, not the Machine.
	Machines
	Clusters
	ControlPlaneNodes
	AllNodes
	Namespaces
	definitions
)

// Event says that something which we read has changed.
type Event struct {
	Topic Topic
	Ref   cluster.Ref
	// Gone means that the object is no longer there. DeletionSeen adds that a watch reported its deletion;
	// without it, the object is merely absent from a list, or its API has gone.
	Gone, DeletionSeen bool
	// Endpoint and Cluster are the object, or its last state, on those topics. Do not change them.
	Endpoint *v1alpha1.DNSEndpoint
	Cluster  *cluster.Cluster
}

// Resource says which objects of a kind are read.
type Resource struct {
	Topic               Topic
	Group, Kind, Plural string
	// Versions are tried in order.
	Versions []string
	// Namespace, Name and Labels narrow the objects when they are set.
	Namespace, Name, Labels string
	// Optional means that the API may be absent, or be installed later.
	Optional bool
}

// CRDName returns the name of the resource's CustomResourceDefinition.
func (r Resource) CRDName() string { return r.Plural + "." + r.Group }

// State is what is known of a cluster. It is safe for concurrent use. What it returns is shared: do not change it.
type State struct {
	feeds []feed

	config    *table[*v1alpha1.MasterDNSOperatorConfig]
	endpoints *table[*v1alpha1.DNSEndpoint]
	secrets   *table[provider.Secret]
	agentIP   *table[netip.Addr]
	proxy     *table[httpproxy.Config]
	trustedCA *table[string]

	infrastructure *table[infrastructure]
	dns            *table[dnsConfig]
	installConfig  *table[installConfig]
	kubeadm        *table[string]
	kubeSystem     *table[types.UID]

	machines          []*table[cluster.Machine]
	replicas          []*table[cluster.Replicas]
	clusters          *table[*cluster.Cluster]
	controlPlaneNodes []*table[cluster.Node]
	allNodes          *table[cluster.Node]
	namespaces        *table[labels.Set]
	definitions       *table[types.UID]
}

// Known reports whether every resource of the topics has been listed. Until then, an absent object says nothing.
func (s *State) Known(topics ...Topic) bool {
	return !slices.ContainsFunc(s.feeds, func(f feed) bool { return slices.Contains(topics, f.resource().Topic) && !f.health().known })
}

// Current is Known with no watch broken since. Only current topics may be combined: after an etcd restore,
// one that has been listed again and one that has not tell of different pasts.
func (s *State) Current(topics ...Topic) bool {
	return !slices.ContainsFunc(s.feeds, func(f feed) bool { return slices.Contains(topics, f.resource().Topic) && !f.health().current })
}

// Errors returns why any resource is not being kept current.
func (s *State) Errors() []error {
	var errs []error
	for _, f := range s.feeds {
		if err := f.health().err; err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

// HasAPI reports whether a CustomResourceDefinition is installed. It needs a Watcher that follows an optional resource.
func (s *State) HasAPI(crdName string) bool {
	_, ok := s.definitions.get(cluster.Ref{Name: crdName})
	return ok
}

// Config returns the config object, or nil.
func (s *State) Config() *v1alpha1.MasterDNSOperatorConfig {
	config, _ := s.config.only()
	return config
}

// ErrNoConfig is Settings's answer when there is no config object.
var ErrNoConfig = errors.New("there is no MasterDNSOperatorConfig named instance")

// Settings returns the settings in effect.
func (s *State) Settings() (cluster.Settings, error) {
	config := s.Config()
	if config == nil {
		return cluster.Settings{}, ErrNoConfig
	}
	return cluster.Resolve(config.Spec, s.Discover())
}

// Endpoint returns a DNSEndpoint, or nil.
func (s *State) Endpoint(name string) *v1alpha1.DNSEndpoint {
	endpoint, _ := s.endpoints.get(cluster.Ref{Namespace: v1alpha1.Namespace, Name: name})
	return endpoint
}

// Endpoints returns every DNSEndpoint, sorted by name.
func (s *State) Endpoints() []*v1alpha1.DNSEndpoint {
	return slices.SortedFunc(slices.Values(s.endpoints.all()), func(a, b *v1alpha1.DNSEndpoint) int { return cmp.Compare(a.Name, b.Name) })
}

// Secret returns the data of a Secret in the operator's namespace, or an error that is provider.ErrNoSecret.
func (s *State) Secret(name string) (provider.Secret, error) {
	secret, ok := s.secrets.get(cluster.Ref{Namespace: v1alpha1.Namespace, Name: name})
	if !ok {
		return nil, fmt.Errorf("%w: %s/%s", provider.ErrNoSecret, v1alpha1.Namespace, name)
	}
	return secret, nil
}

// Nameservers returns, as HOST:PORT, the servers that must answer right for a provider.
func (s *State) Nameservers(spec v1alpha1.Provider) []string {
	var servers []string
	for _, server := range spec.Nameservers {
		servers = append(servers, provider.ServerAddress(server))
	}
	if address, _ := s.agentIP.only(); len(servers) == 0 && spec.CoreDNS != nil && address.IsValid() {
		servers = []string{provider.ServerAddress(address.String())}
	}
	return servers
}

// Nodes returns every Node.
func (s *State) Nodes() []cluster.Node { return s.allNodes.all() }
