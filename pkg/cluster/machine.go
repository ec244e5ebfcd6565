package cluster

import (
	"net/netip"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// API is where a Machine came from.
type API string

// The sources of members, in order of preference.
const (
	OpenShiftAPI API = "machine.openshift.io"
	ClusterAPI   API = "cluster.x-k8s.io"
	LegacyAPI    API = "cluster.k8s.io"
	NodeAPI      API = "Nodes"
)

// Group is one cluster's control plane in one API.
type Group struct {
	API API
	Ref
}

// String returns the group as spec.controlPlane.source has it.
func (g Group) String() string {
	if g.API == NodeAPI || g.API == "" {
		return string(g.API)
	}
	return string(g.API) + "/" + g.Ref.String()
}

// Address is one IP entry of status.addresses, as it was written.
type Address struct {
	Text     string
	Internal bool
	External bool
}

// Machine is a control-plane Machine of any API, or a Node that stands in for one.
type Machine struct {
	Group   Group
	Name    string
	UID     types.UID
	Created time.Time
	// Index is the slot annotation, unparsed.
	Index      string
	Phase      string
	ProviderID string
	Addresses  []Address
	Deleting   bool
	// EtcdHook is true while a deletion hook keeps the Machine's etcd member alive.
	EtcdHook bool
	// Unready says that the Node is not Ready, where Node cannot: it has gone, or only the Machine reports on it.
	Unready  bool
	NodeName string
	// Node is set when the Machine's Node is known.
	Node *Node
}

// Node is what we read of a Node. A heartbeat changes none of it.
type Node struct {
	Name       string
	UID        types.UID
	Created    time.Time
	Index      string
	ProviderID string
	// Machine is the name of the OpenShift Machine that the Node says it is.
	Machine   string
	Addresses []Address
	// VIP is the address that kube-vip says this Node holds.
	VIP           netip.Addr
	Ready         bool
	NotReadySince time.Time
	Cordoned      bool
	Deleting      bool
}

// Cluster is a Cluster API Cluster.
type Cluster struct {
	Ref
	Created time.Time
	Labels  labels.Set
	// Endpoint is the controlPlaneEndpoint, when that is an address.
	Endpoint netip.Addr
	// ControlPlane is the name of the object that has the replicas.
	ControlPlane string
	Paused       bool
	Deleting     bool
}

// Replicas is the wanted size of a control plane, from a ControlPlaneMachineSet or a KubeadmControlPlane.
type Replicas struct {
	API API
	Ref
	// Cluster is the name of the cluster that the object says it belongs to.
	Cluster string
	Count   int
}

// ControlPlane is one cluster's Machines, each joined with its Node.
type ControlPlane struct {
	Group    Group
	Machines []Machine
	// Replicas is zero when nothing states it.
	Replicas int
	// Endpoints are the addresses that the cluster says its API is at.
	Endpoints []netip.Addr
}
