package source

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

var openShift = cluster.Group{API: cluster.OpenShiftAPI, Ref: cluster.Ref{Namespace: machineAPINamespace}}

// OwnControlPlane returns this cluster's control plane. previous is the source that its members last came from.
// It is an error when several Cluster API clusters could be this one.
func (s *State) OwnControlPlane(settings cluster.Settings, previous string) (cluster.ControlPlane, error) {
	var nodes []cluster.Node
	for _, table := range s.controlPlaneNodes {
		nodes = append(nodes, table.all()...)
	}
	group, err := s.ownGroup(settings, previous, nodes)
	if err != nil {
		return cluster.ControlPlane{}, err
	}
	plane := s.ControlPlane(group)
	plane.Endpoints = append(plane.Endpoints, record.ParseAddresses([]string{settings.Platform.ControlPlaneEndpoint})...)
	joinNodes(plane.Machines, nodes)
	if group.API == cluster.NodeAPI {
		for _, node := range nodes {
			plane.Machines = append(plane.Machines, cluster.Machine{
				Group: group, Name: node.Name, UID: node.UID, Created: node.Created, Index: node.Index,
				Addresses: node.Addresses, Deleting: node.Deleting, Node: &node,
			})
		}
	}
	return plane, nil
}

// OwnControlPlaneIsCurrent is Current for what OwnControlPlane reads, with the cause if a list fails. OpenShift's Machines
// outrank all others, so another API's fault does not matter beside them: its webhook may have died with the master.
func (s *State) OwnControlPlaneIsCurrent() (current bool, cause error) {
	current, onOpenShift := true, len(s.lookupMachines(openShift.String())) > 0
	for _, f := range s.feeds {
		r := f.resource()
		matters := r.Topic == ControlPlaneNodes || (r.Topic == Machines || r.Topic == Clusters) && (!onOpenShift || r.Group == string(openShift.API))
		if health := f.health(); matters && !health.current {
			current, cause = false, cmp.Or(cause, health.err)
		}
	}
	return current, cause
}

func joinNodes(machines []cluster.Machine, nodes []cluster.Node) {
	for i := range machines {
		if n := slices.IndexFunc(nodes, func(node cluster.Node) bool { return isNodeOf(node, machines[i]) }); n >= 0 {
			machines[i].Node = &nodes[n]
		}
	}
	if !slices.ContainsFunc(machines, func(m cluster.Machine) bool { return m.Node != nil }) {
		return
	}
	// The others' Nodes can be seen, so this one's has been deleted, as fencing does to a dead host's.
	for i, machine := range machines {
		if machine.NodeName != "" && !slices.ContainsFunc(nodes, func(node cluster.Node) bool { return node.Name == machine.NodeName }) {
			machines[i].Unready = true
		}
	}
}

// isNodeOf joins by nodeRef. A Node's own claim counts only with the same providerID: after a Machine is replaced
// under the same name, the dead Node still names it.
func isNodeOf(node cluster.Node, machine cluster.Machine) bool {
	if node.ProviderID != "" && machine.ProviderID != "" {
		return node.ProviderID == machine.ProviderID && (machine.NodeName == "" || machine.NodeName == node.Name)
	}
	return machine.NodeName == node.Name || machine.NodeName == "" && node.Machine == machine.Name && !node.Created.Before(machine.Created)
}

// ControlPlane returns one group's Machines and replicas, with no Nodes.
func (s *State) ControlPlane(group cluster.Group) cluster.ControlPlane {
	plane := cluster.ControlPlane{Group: group, Machines: s.lookupMachines(group.String())}
	owner, hasOwner := s.clusters.get(group.Ref)
	if hasOwner && owner.Endpoint.IsValid() {
		plane.Endpoints = append(plane.Endpoints, owner.Endpoint)
	}
	for _, table := range s.replicas {
		candidates := table.lookup(group.String())
		if hasOwner {
			if named, ok := table.get(cluster.Ref{Namespace: group.Namespace, Name: owner.ControlPlane}); ok {
				candidates = []cluster.Replicas{named}
			}
		}
		if len(candidates) == 1 {
			plane.Replicas = candidates[0].Count
		}
	}
	return plane
}

func (s *State) lookupMachines(key string) []cluster.Machine {
	var machines []cluster.Machine
	for _, table := range s.machines {
		machines = append(machines, table.lookup(key)...)
	}
	return machines
}

func (s *State) ownGroup(settings cluster.Settings, previous string, nodes []cluster.Node) (cluster.Group, error) {
	last := parseGroup(previous)
	if len(s.lookupMachines(openShift.String())) > 0 {
		return openShift, nil
	}
	switch groups := s.ownClusterAPIGroups(settings, last, nodes); {
	case slices.Contains(groups, last):
		return last, nil
	case len(groups) == 1:
		return groups[0], nil
	case len(groups) > 1:
		var names []string
		for _, group := range groups {
			names = append(names, group.Ref.String())
		}
		slices.Sort(names)
		return cluster.Group{}, fmt.Errorf("several Cluster API clusters could be this one (%s), so nothing is written; set spec.clusterNamespace",
			strings.Join(names[:min(len(names), 10)], ", "))
	}
	legacy := cluster.Group{API: cluster.LegacyAPI, Ref: cluster.Ref{Namespace: legacyNamespace}}
	if len(s.lookupMachines(legacy.String())) > 0 {
		return legacy, nil
	}
	// Machines that have vanished are a fault, not a reason to hand their slots to Nodes.
	return cmp.Or(last, cluster.Group{API: cluster.NodeAPI}), nil
}

// ownClusterAPIGroups returns the clusters whose Machines are our Nodes, or else those that bear our name.
func (s *State) ownClusterAPIGroups(settings cluster.Settings, last cluster.Group, nodes []cluster.Node) []cluster.Group {
	allowed := func(group cluster.Group) bool {
		if settings.ClusterNamespace != "" {
			return settings.ClusterNamespace == group.Namespace
		}
		// A tenant can give its Machines any name and providerID, so beside a fleet it takes a person's word.
		return settings.Fleet == nil || group == last
	}
	matches := map[cluster.Group]bool{}
	for _, node := range nodes {
		for _, machine := range s.lookupMachines("node " + node.Name) {
			// Cluster API finds a Machine's Node by its providerID. Names and private addresses repeat between clusters.
			same := node.ProviderID == machine.ProviderID && (node.ProviderID != "" || sharesAddress(node, machine))
			if same && allowed(machine.Group) {
				matches[machine.Group] = true
			}
		}
	}
	if len(matches) > 0 {
		return slices.Collect(maps.Keys(matches))
	}
	groups := map[cluster.Group]bool{}
	for _, machine := range s.lookupMachines("cluster " + settings.Cluster) {
		// Anyone may name a cluster as ours is named. Where we can see our own Nodes, or already have another source,
		// the name alone is not enough.
		plausible := len(nodes) == 0 && (last.API == "" || last.API == cluster.NodeAPI) ||
			slices.ContainsFunc(nodes, func(node cluster.Node) bool { return node.Name == machine.NodeName })
		trusted := machine.Group == last || settings.ClusterNamespace != "" || plausible
		if trusted && allowed(machine.Group) {
			groups[machine.Group] = true
		}
	}
	return slices.Collect(maps.Keys(groups))
}

func sharesAddress(node cluster.Node, machine cluster.Machine) bool {
	return slices.ContainsFunc(machine.Addresses, func(a cluster.Address) bool {
		return slices.ContainsFunc(node.Addresses, func(b cluster.Address) bool { return a.Text == b.Text })
	})
}

func parseGroup(text string) cluster.Group {
	api, ref, _ := strings.Cut(text, "/")
	namespace, name, _ := strings.Cut(ref, "/")
	return cluster.Group{API: cluster.API(api), Ref: cluster.Ref{Namespace: namespace, Name: name}}
}

// Cluster returns a Cluster API Cluster, or nil.
func (s *State) Cluster(ref cluster.Ref) *cluster.Cluster {
	found, _ := s.clusters.get(ref)
	return found
}

// Clusters returns the Cluster API Clusters of a namespace, or of all when it is empty.
func (s *State) Clusters(namespace string) []*cluster.Cluster {
	if namespace == "" {
		return s.clusters.all()
	}
	return s.clusters.lookup(namespace)
}

// InFleet reports whether the settings' selectors match a Cluster.
func (s *State) InFleet(settings cluster.Settings, c *cluster.Cluster) bool {
	if settings.Fleet == nil || c == nil {
		return false
	}
	namespace, known := s.namespaces.get(cluster.Ref{Name: c.Namespace})
	return settings.Fleet.Clusters.Matches(c.Labels) && (settings.Fleet.Namespaces.Empty() || known && settings.Fleet.Namespaces.Matches(namespace))
}
