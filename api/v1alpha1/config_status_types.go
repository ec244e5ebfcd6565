package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The config's condition types.
const (
	ConditionAvailable   = "Available"
	ConditionProgressing = "Progressing"
	ConditionDegraded    = "Degraded"
)

// ConfigStatus is what is in effect, and how it is going.
type ConfigStatus struct {
	// observedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// conditions are Available, Progressing and Degraded.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// settings are the spec with discovery and defaults filled in.
	// +optional
	Settings EffectiveSettings `json:"settings,omitzero"`

	// discovered is what the cluster's own objects said. It is remembered if they go away.
	// +optional
	Discovered Discovered `json:"discovered,omitzero"`

	// providers has the state of each provider.
	// +listType=map
	// +listMapKey=name
	// +optional
	Providers []ProviderStatus `json:"providers,omitempty"`

	// notes are things that a person should know, each with its next step.
	// +listType=atomic
	// +optional
	Notes []string `json:"notes,omitempty"`
}

// EffectiveSettings are the settings in effect. Each has the meaning that it has in spec.
type EffectiveSettings struct {
	// clusterName is the cluster's label in DNS.
	// +optional
	ClusterName string `json:"clusterName,omitempty"`
	// baseDomain is the domain above the cluster's name.
	// +optional
	BaseDomain string `json:"baseDomain,omitempty"`
	// naming is the layout of the names.
	// +optional
	Naming Naming `json:"naming,omitempty"`
	// ownerID marks this cluster's records.
	// +optional
	OwnerID string `json:"ownerID,omitempty"`
	// ttlSeconds is the TTL of the records.
	// +optional
	TTLSeconds int32 `json:"ttlSeconds,omitempty"`
	// machineNetworks are the networks in which addresses count.
	// +listType=atomic
	// +optional
	MachineNetworks []string `json:"machineNetworks,omitempty"`
	// apiTargets are where the API name points, unless it is a round robin.
	// +listType=atomic
	// +optional
	APITargets []string `json:"apiTargets,omitempty"`
	// ingressTargets are where *.apps points.
	// +listType=atomic
	// +optional
	IngressTargets []string `json:"ingressTargets,omitempty"`
}

// Discovered is what the cluster's own objects say about it.
type Discovered struct {
	// clusterName is the cluster's label in DNS.
	// +optional
	ClusterName string `json:"clusterName,omitempty"`
	// baseDomain is the domain above the cluster's name.
	// +optional
	BaseDomain string `json:"baseDomain,omitempty"`
	// naming follows from the API server's URL.
	// +optional
	Naming Naming `json:"naming,omitempty"`
	// ownerID is the infrastructure name, or else the UID of kube-system. Once found it never changes.
	// +optional
	OwnerID string `json:"ownerID,omitempty"`
	// infrastructureName labels this cluster's Machines on OpenShift.
	// +optional
	InfrastructureName string `json:"infrastructureName,omitempty"`
	// platform is OpenShift's platform type.
	// +optional
	Platform string `json:"platform,omitempty"`
	// controlPlaneTopology is OpenShift's, such as HighlyAvailable or SingleReplica.
	// +optional
	ControlPlaneTopology string `json:"controlPlaneTopology,omitempty"`
	// userManagedLoadBalancer is true when the VIPs belong to a load balancer outside the cluster.
	// +optional
	UserManagedLoadBalancer bool `json:"userManagedLoadBalancer,omitempty"`
	// machineNetworks are the platform's.
	// +listType=atomic
	// +optional
	MachineNetworks []string `json:"machineNetworks,omitempty"`
	// apiVIPs are the addresses of the API name.
	// +listType=atomic
	// +optional
	APIVIPs []string `json:"apiVIPs,omitempty"`
	// apiIntVIPs are the addresses of api-int, where they differ.
	// +listType=atomic
	// +optional
	APIIntVIPs []string `json:"apiIntVIPs,omitempty"`
	// ingressVIPs are the addresses of *.apps.
	// +listType=atomic
	// +optional
	IngressVIPs []string `json:"ingressVIPs,omitempty"`
	// dnsVIP is the platform's nodeDNSIP.
	// +optional
	DNSVIP string `json:"dnsVIP,omitempty"`
	// controlPlaneEndpoint is kubeadm's, when that is an address. It may be a VIP that a Node reports as its own.
	// +optional
	ControlPlaneEndpoint string `json:"controlPlaneEndpoint,omitempty"`
	// privateZone is the cluster's private zone on AWS.
	// +optional
	PrivateZone *Route53 `json:"privateZone,omitempty"`
	// publicZone is the cluster's public zone on AWS.
	// +optional
	PublicZone *Route53 `json:"publicZone,omitempty"`
}

// ProviderStatus is the state of one provider.
type ProviderStatus struct {
	// name is the provider's name in spec.
	// +required
	Name string `json:"name"`
	// view is the provider's view.
	// +optional
	View View `json:"view,omitempty"`
	// zone is the zone in use.
	// +optional
	Zone string `json:"zone,omitempty"`
	// error is why the provider cannot be used, with the next step.
	// +optional
	Error string `json:"error,omitempty"`
	// driftPeriodSeconds is about how long it takes to check every name for drift.
	// This cluster's own names are checked every 30 seconds regardless.
	// +optional
	DriftPeriodSeconds int32 `json:"driftPeriodSeconds,omitempty"`
	// sweepError is why the zone cannot be searched for orphans.
	// +optional
	SweepError string `json:"sweepError,omitempty"`
	// waiting lists the deletions that wait for a person.
	// +optional
	Waiting *WaitingDeletions `json:"waiting,omitempty"`
	// recentDeletions count towards maxDeletedPercent.
	// +listType=atomic
	// +optional
	RecentDeletions []DeletionCount `json:"recentDeletions,omitempty"`
}

// WaitingDeletions are names that go only when a person confirms.
type WaitingDeletions struct {
	// plan identifies exactly these deletions. Consent is this value in the config's
	// annotation masterdns.operator.openshift.io/confirm.
	// +required
	Plan string `json:"plan"`
	// count is how many names wait.
	// +required
	Count int32 `json:"count"`
	// names are the first hundred of them.
	// +listType=atomic
	// +optional
	Names []WaitingName `json:"names,omitempty"`
}

// WaitingName is a name whose deletion waits.
type WaitingName struct {
	// name is the DNS name.
	// +required
	Name string `json:"name"`
	// reason is Orphan, VitalName, Renamed or UnusualShare.
	// +required
	Reason string `json:"reason"`
}

// DeletionCount is how many names went within one minute.
type DeletionCount struct {
	// time is the start of the minute.
	// +required
	Time metav1.Time `json:"time"`
	// count is the number of names.
	// +required
	Count int32 `json:"count"`
}
