package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MasterDNSOperatorConfig says which DNS names the control plane has and where they are published.
// There is one, named "instance". On OpenShift an empty spec works.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=mdnsconfig,categories=masterdns
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.status.settings.clusterName`
// +kubebuilder:printcolumn:name="Domain",type=string,JSONPath=`.status.settings.baseDomain`
// +kubebuilder:printcolumn:name="Available",type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name="Progressing",type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].status`
// +kubebuilder:printcolumn:name="Degraded",type=string,JSONPath=`.status.conditions[?(@.type=="Degraded")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'instance'",message="metadata.name must be instance"
type MasterDNSOperatorConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what you want. Every field is optional.
	// +optional
	Spec ConfigSpec `json:"spec"`
	// status is what is in effect, and how it is going.
	// +optional
	Status ConfigStatus `json:"status,omitzero"`
}

// MasterDNSOperatorConfigList is a list of configs.
//
// +kubebuilder:object:root=true
type MasterDNSOperatorConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []MasterDNSOperatorConfig `json:"items"`
}

// ManagementState says whether the operator acts.
// +kubebuilder:validation:Enum=Managed;Unmanaged;Removed
type ManagementState string

// The management states.
const (
	Managed   ManagementState = "Managed"
	Unmanaged ManagementState = "Unmanaged"
	Removed   ManagementState = "Removed"
)

// Naming is the layout of the cluster's names.
// +kubebuilder:validation:Enum=Flat;Subdomain
type Naming string

// The namings.
const (
	Flat      Naming = "Flat"
	Subdomain Naming = "Subdomain"
)

// Toggle turns a feature on or off.
// +kubebuilder:validation:Enum=Enabled;Disabled
type Toggle string

// The two positions of a Toggle.
const (
	Enabled  Toggle = "Enabled"
	Disabled Toggle = "Disabled"
)

// DomainName is a DNS name in any letter case, with or without its final dot.
// +kubebuilder:validation:MaxLength=254
// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?([.][A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?)*[.]?$')`,message="must be a DNS name such as example.com"
type DomainName string

// CIDR is a network such as 192.0.2.0/24.
// +kubebuilder:validation:MaxLength=49
// +kubebuilder:validation:XValidation:rule="isCIDR(self)",message="must be a network such as 192.0.2.0/24"
type CIDR string

// IP is an IPv4 or IPv6 address.
// +kubebuilder:validation:MaxLength=45
// +kubebuilder:validation:XValidation:rule="isIP(self)",message="must be an IP address"
type IP string

// Targets are IP addresses, or the DNS name of one load balancer.
// +kubebuilder:validation:MaxItems=16
// +kubebuilder:validation:items:MaxLength=254
// +kubebuilder:validation:XValidation:rule=`self.all(t, isIP(t)) || (size(self) == 1 && self[0].matches('^([A-Za-z0-9_][-A-Za-z0-9_]{0,62}[.])+[A-Za-z][-A-Za-z0-9]{0,62}[.]?$'))`,message="must be IP addresses, or one DNS name"
// +listType=atomic
type Targets []string

// ConfigSpec is what a person wants.
type ConfigSpec struct {
	// managementState is Managed (the default) to keep DNS right, Unmanaged to write nothing, or Removed
	// to delete the records that the operator created and unmark those that it adopted.
	// +optional
	ManagementState ManagementState `json:"managementState,omitempty"`

	// automaticUpdates, when false, leaves the DNSEndpoint "masters" to be edited by hand.
	// It is still published. The default is true.
	// +optional
	AutomaticUpdates *bool `json:"automaticUpdates,omitempty"`

	// logLevel takes effect at once, and outranks the --log-level flag.
	// +kubebuilder:validation:Enum=debug;info;warning;error;fatal
	// +optional
	LogLevel string `json:"logLevel,omitempty"`

	// clusterName is the cluster's label in DNS. It is discovered on OpenShift.
	// +kubebuilder:validation:MaxLength=54
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?$')`,message="must be one DNS label: letters, digits and hyphens"
	// +optional
	ClusterName string `json:"clusterName,omitempty"`

	// clusterNamespace is the namespace of this cluster's own Cluster API Cluster.
	// Set it beside a fleet, or when status says that several could be this one.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	ClusterNamespace string `json:"clusterNamespace,omitempty"`

	// baseDomain is the domain above the cluster's name, as in install-config. It is discovered on OpenShift.
	// +optional
	BaseDomain DomainName `json:"baseDomain,omitempty"`

	// naming is Flat for <cluster>-etcd-N.<base> and <cluster>-api.<base>, or Subdomain for etcd-N, api and
	// api-int under <cluster>.<base>. Left out, it is Flat unless discovery finds api.<cluster>.<base>.
	// +optional
	Naming Naming `json:"naming,omitempty"`

	// ownerID marks the records of this cluster in a zone. Left out, it is OpenShift's
	// infrastructure name, or else the UID of the namespace kube-system.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')`,message="may have only letters, digits, hyphens, underscores and dots"
	// +optional
	OwnerID string `json:"ownerID,omitempty"`

	// ttlSeconds is the TTL of the operator's records, and of any endpoint that states none. The default is 60.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=86400
	// +optional
	TTLSeconds int32 `json:"ttlSeconds,omitempty"`

	// machineNetworks, when set, are the only networks in which a machine's address counts.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	MachineNetworks []CIDR `json:"machineNetworks,omitempty"`

	// api says where the API name points. Left out, it is a round robin over the healthy masters,
	// except on OpenShift's cloud platforms, where the name is left to the platform's load balancer.
	// +optional
	API *API `json:"api,omitempty"`

	// apiInt says where api-int points, under Subdomain naming. Left out, it is as api.targets.
	// +optional
	APIInt *APIInt `json:"apiInt,omitempty"`

	// ingress says where *.apps points. It is published only where it has targets.
	// +optional
	Ingress *Ingress `json:"ingress,omitempty"`

	// nodeRecords, when Enabled, publishes <node>.<cluster>.<base> for every Node. The agent also answers PTRs.
	// +optional
	NodeRecords Toggle `json:"nodeRecords,omitempty"`

	// fleet publishes the names of each matching Cluster API cluster under <cluster>.<namespace>.<base>.
	// +optional
	Fleet *Fleet `json:"fleet,omitempty"`

	// maxDeletedPercent is the share of a provider's names that may go within an hour before deletions wait
	// for a person to confirm them. Ten names may always go. The default is 30.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	MaxDeletedPercent int32 `json:"maxDeletedPercent,omitempty"`

	// providers are where records are published. Left out on OpenShift on AWS, it is the cluster's private zone.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:XValidation:rule="self.all(a, !has(a.route53) || !has(a.route53.zoneID) || self.exists_one(b, has(b.route53) && has(b.route53.zoneID) && b.route53.zoneID == a.route53.zoneID))",message="two providers have the same route53.zoneID; a zone takes one provider"
	// +listType=map
	// +listMapKey=name
	// +optional
	Providers []Provider `json:"providers,omitempty"`

	// onNode configures the agent where it runs on the nodes themselves.
	// +optional
	OnNode *OnNode `json:"onNode,omitempty"`

	PredecessorFields `json:",inline"`
}

// PredecessorFields let a config of openshift/master-dns-operator be applied unchanged.
type PredecessorFields struct {
	// imagePullSpec is accepted for the predecessor's objects, and ignored.
	// +optional
	ImagePullSpec string `json:"imagePullSpec,omitempty"`
	// imagePullPolicy is accepted for the predecessor's objects, and ignored.
	// +optional
	ImagePullPolicy string `json:"imagePullPolicy,omitempty"`
	// version is accepted for the predecessor's objects, and ignored.
	// +optional
	Version string `json:"version,omitempty"`
	// logging is accepted for the predecessor's objects, and ignored. Use logLevel.
	// +optional
	Logging *PredecessorLogging `json:"logging,omitempty"`
}

// PredecessorLogging is ignored.
type PredecessorLogging struct {
	// level is ignored.
	// +optional
	Level int64 `json:"level,omitempty"`
	// vmodule is ignored.
	// +optional
	Vmodule string `json:"vmodule,omitempty"`
}

// API says where the API name points.
type API struct {
	// targets are VIPs, or one load balancer's name. Left out: the discovered VIPs, or else the masters.
	// +optional
	Targets Targets `json:"targets,omitempty"`

	// externalTargets are for the External view. Left out: the masters' floating IPs.
	// +optional
	ExternalTargets Targets `json:"externalTargets,omitempty"`

	// bootstrapAddresses are the bootstrap node's. While listed, it is in the round robin and behind HAProxy.
	// +kubebuilder:validation:MaxItems=2
	// +listType=atomic
	// +optional
	BootstrapAddresses []IP `json:"bootstrapAddresses,omitempty"`

	// probe, when set, takes a master out of the round robin while its /readyz fails.
	// +optional
	Probe *Probe `json:"probe,omitempty"`
}

// Probe asks each master's /readyz over TLS, verified with the cluster's CA.
type Probe struct {
	// port is the API server's port on each master. The default is 6443.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +optional
	Port int32 `json:"port,omitempty"`

	// periodSeconds is the time between probes. Two failures in a row count. The default is 5.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=300
	// +optional
	PeriodSeconds int32 `json:"periodSeconds,omitempty"`
}

// APIInt says where api-int points.
type APIInt struct {
	// targets are VIPs, or one load balancer's name.
	// +optional
	Targets Targets `json:"targets,omitempty"`
}

// Ingress says where *.apps points.
type Ingress struct {
	// targets are VIPs, or one load balancer's name. Left out: the discovered VIPs.
	// +optional
	Targets Targets `json:"targets,omitempty"`

	// externalTargets are for the External view.
	// +optional
	ExternalTargets Targets `json:"externalTargets,omitempty"`
}

// Fleet selects Cluster API clusters. An empty or absent selector matches everything.
type Fleet struct {
	// clusterSelector matches the labels of Clusters.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`

	// namespaceSelector matches the labels of the Clusters' namespaces.
	// +optional
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`

	// machineNetworks, when set, are the only networks in which a fleet Machine's address counts.
	// Machines that list only an ExternalIP, as on vSphere, need it.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	MachineNetworks []CIDR `json:"machineNetworks,omitempty"`
}
