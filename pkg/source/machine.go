package source

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
)

const clusterNameLabel = "cluster.x-k8s.io/cluster-name"

// machineFields is what we read of a Machine. The three APIs agree on it, or leave a part out.
type machineFields struct {
	Spec struct {
		ClusterName    string `json:"clusterName"`
		ProviderID     string `json:"providerID"`
		LifecycleHooks struct {
			PreDrain     []named `json:"preDrain"`
			PreTerminate []named `json:"preTerminate"`
		} `json:"lifecycleHooks"`
	} `json:"spec"`
	Status struct {
		Phase      string      `json:"phase"`
		Addresses  addressList `json:"addresses"`
		NodeRef    named       `json:"nodeRef"`
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

type named struct {
	Name string `json:"name"`
}

type condition struct {
	Type               string      `json:"type"`
	Status             string      `json:"status"`
	Reason             string      `json:"reason"`
	LastTransitionTime metav1.Time `json:"lastTransitionTime"`
}

type addressList []struct {
	Type    string `json:"type"`
	Address string `json:"address"`
}

func (list addressList) addresses() []cluster.Address {
	var addresses []cluster.Address
	for _, entry := range list {
		address := cluster.Address{Text: entry.Address, Internal: entry.Type == "InternalIP", External: entry.Type == "ExternalIP"}
		if _, err := netip.ParseAddr(entry.Address); err == nil || address.Internal {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func machineParser(api cluster.API) func(Object) (cluster.Machine, error) {
	return func(object Object) (cluster.Machine, error) {
		fields, err := decode[machineFields](object)
		group := cluster.Group{API: api, Ref: cluster.Ref{Namespace: object.Namespace}}
		if api == cluster.ClusterAPI {
			group.Name = cmp.Or(fields.Spec.ClusterName, object.Labels[clusterNameLabel])
		}
		var hooks []string
		for _, hook := range slices.Concat(fields.Spec.LifecycleHooks.PreDrain, fields.Spec.LifecycleHooks.PreTerminate) {
			hooks = append(hooks, hook.Name)
		}
		for key := range object.Annotations {
			if _, hook, ok := strings.Cut(key, ".delete.hook.machine.cluster.x-k8s.io/"); ok {
				hooks = append(hooks, hook)
			}
		}
		return cluster.Machine{
			Group: group, Name: object.Name, UID: object.UID, Created: object.CreationTimestamp.UTC(),
			Index: object.Annotations[v1alpha1.IndexAnnotation], Phase: fields.Status.Phase, ProviderID: fields.Spec.ProviderID,
			Addresses: fields.Status.Addresses.addresses(), NodeName: fields.Status.NodeRef.Name,
			Deleting: object.DeletionTimestamp != nil, EtcdHook: slices.ContainsFunc(hooks, isEtcdHook),
			Unready: isUnready(fields.Status.Conditions),
		}, err
	}
}

// isUnready reads a Cluster API Machine's report on its Node. NodeHealthy also counts disk and memory pressure,
// so it serves only where there is no NodeReady, as in v1beta1.
func isUnready(conditions []condition) bool {
	for _, kind := range []string{"NodeReady", "NodeHealthy"} {
		if i := slices.IndexFunc(conditions, func(c condition) bool { return c.Type == kind }); i >= 0 {
			// These two reasons mean a silent kubelet. Any other Unknown is no verdict: every Machine says it when the API name is wrong.
			return conditions[i].Status == "False" || conditions[i].Reason == "NodeReadyUnknown" || conditions[i].Reason == "NodeConditionsFailed"
		}
	}
	return false
}

// isEtcdHook knows OpenShift's EtcdQuorumOperator, and the hooks of Cluster API's control planes, such as kcp-cleanup.
func isEtcdHook(name string) bool {
	return strings.Contains(strings.ToLower(name), "etcd") || slices.Contains([]string{"kcp-cleanup", "rke2-cleanup", "kthrees-cleanup"}, name)
}

// machineKeys lets us find a cluster's Machines, and the clusters that could be ours, without reading a whole fleet.
func machineKeys(m cluster.Machine) []string {
	keys := []string{groupKey(m.Group.API, m.Group.Namespace, m.Group.Name)}
	if m.Group.API == cluster.ClusterAPI {
		keys = append(keys, "cluster "+m.Group.Name)
		if m.NodeName != "" {
			keys = append(keys, "node "+m.NodeName)
		}
	}
	return keys
}

func groupKey(api cluster.API, namespace, name string) string {
	return cluster.Group{API: api, Ref: cluster.Ref{Namespace: namespace, Name: name}}.String()
}

type replicasFields struct {
	Spec struct {
		Replicas int `json:"replicas"`
	} `json:"spec"`
}

func replicasParser(api cluster.API) func(Object) (cluster.Replicas, error) {
	return func(object Object) (cluster.Replicas, error) {
		fields, err := decode[replicasFields](object)
		replicas := cluster.Replicas{API: api, Ref: object.ref(), Count: fields.Spec.Replicas}
		if api == cluster.ClusterAPI {
			replicas.Cluster = object.Labels[clusterNameLabel]
			for _, owner := range object.OwnerReferences {
				if owner.Kind == "Cluster" {
					replicas.Cluster = owner.Name
				}
			}
		}
		return replicas, err
	}
}

type clusterFields struct {
	Spec struct {
		Paused               bool  `json:"paused"`
		ControlPlaneRef      named `json:"controlPlaneRef"`
		ControlPlaneEndpoint struct {
			Host string `json:"host"`
		} `json:"controlPlaneEndpoint"`
	} `json:"spec"`
}

func parseCluster(object Object) (*cluster.Cluster, error) {
	fields, err := decode[clusterFields](object)
	endpoint, _ := netip.ParseAddr(fields.Spec.ControlPlaneEndpoint.Host) // It is often a name.
	_, paused := object.Annotations["cluster.x-k8s.io/paused"]
	_, moving := object.Annotations["clusterctl.cluster.x-k8s.io/delete-for-move"]
	return &cluster.Cluster{
		Ref: object.ref(), Created: object.CreationTimestamp.UTC(), Labels: object.Labels, Endpoint: endpoint, ControlPlane: fields.Spec.ControlPlaneRef.Name,
		Paused: fields.Spec.Paused || paused || moving, Deleting: object.DeletionTimestamp != nil,
	}, err
}

type nodeFields struct {
	Spec struct {
		ProviderID    string `json:"providerID"`
		Unschedulable bool   `json:"unschedulable"`
	} `json:"spec"`
	Status struct {
		Addresses  addressList `json:"addresses"`
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

func parseNode(object Object) (cluster.Node, error) {
	fields, err := decode[nodeFields](object)
	vip, _ := netip.ParseAddr(object.Labels["kube-vip.io/has-ip"]) // Most Nodes have none.
	_, machine, _ := strings.Cut(object.Annotations["machine.openshift.io/machine"], "/")
	node := cluster.Node{
		Name: object.Name, UID: object.UID, Created: object.CreationTimestamp.UTC(),
		Index: object.Annotations[v1alpha1.IndexAnnotation], ProviderID: fields.Spec.ProviderID, Machine: machine,
		Addresses: fields.Status.Addresses.addresses(), VIP: vip,
		Cordoned: fields.Spec.Unschedulable, Deleting: object.DeletionTimestamp != nil,
		// A Node that reports no condition, as one typed into a file, is taken at its word.
		Ready: true,
	}
	for _, c := range fields.Status.Conditions {
		if c.Type == "Ready" && c.Status != "True" {
			node.Ready, node.NotReadySince = false, cmp.Or(c.LastTransitionTime.UTC(), node.Created)
		}
	}
	return node, err
}

// parseNodeAddresses keeps only what a node record needs, so that thousands of Nodes cause no work by changing health.
func parseNodeAddresses(object Object) (cluster.Node, error) {
	node, err := parseNode(object)
	return cluster.Node{Name: node.Name, Created: node.Created, Addresses: node.Addresses, VIP: node.VIP}, err
}
