package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Limits on one DNSEndpoint. The CRD's markers repeat them.
const (
	MaxEndpoints = 12000
	MaxTargets   = 100
)

// DNSEndpoint is a list of DNS records to publish. The operator writes "masters", and you may add your own
// in the namespace openshift-master-dns. When two claim a name, the operator's wins, and then the older.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=mdns;mdnse,categories=masterdns
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="View",type=string,JSONPath=`.spec.view`
// +kubebuilder:printcolumn:name="Records",type=integer,JSONPath=`.status.recordCount`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type DNSEndpoint struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the records that are wanted.
	// +optional
	Spec DNSEndpointSpec `json:"spec"`
	// status is each record's state at each provider.
	// +optional
	Status DNSEndpointStatus `json:"status,omitzero"`
}

// DNSEndpointList is a list of DNSEndpoints.
//
// +kubebuilder:object:root=true
type DNSEndpointList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []DNSEndpoint `json:"items"`
}

// DNSEndpointSpec is the records that are wanted.
type DNSEndpointSpec struct {
	// view is Internal or External. Only providers of that view get these records.
	// +kubebuilder:default=Internal
	// +optional
	View View `json:"view,omitempty"`

	// endpoints are the records, in external-dns's form. A name that is taken off this list is deleted.
	// +kubebuilder:validation:MaxItems=12000
	// +listType=atomic
	// +optional
	Endpoints []Endpoint `json:"endpoints,omitempty"`

	// members are the control plane's slots and their holders. The operator keeps this list.
	// +kubebuilder:validation:MaxItems=500
	// +listType=atomic
	// +optional
	Members []Member `json:"members,omitempty"`

	// controlPlane is what the operator remembers about the members as a whole.
	// +optional
	ControlPlane ControlPlane `json:"controlPlane,omitzero"`
}

// Endpoint is one record set. A bad one fails alone, and status gives the cause.
type Endpoint struct {
	// dnsName is the record's full name. It may begin with "*.".
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	DNSName string `json:"dnsName,omitempty"`
	// recordType is A, AAAA, CNAME, MX, PTR, SRV or TXT.
	// +kubebuilder:validation:MaxLength=16
	// +optional
	RecordType string `json:"recordType,omitempty"`
	// targets are the values. An SRV's is "<priority> <weight> <port> <host>".
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=4096
	// +listType=atomic
	// +optional
	Targets []string `json:"targets,omitempty"`
	// recordTTL is in seconds. Left out, it is the config's ttlSeconds.
	// +optional
	RecordTTL int64 `json:"recordTTL,omitempty"`
	// setIdentifier belongs to routing policies, which are not supported: such a record is Invalid.
	// +optional
	SetIdentifier string `json:"setIdentifier,omitempty"`
	// labels are accepted as in external-dns, and ignored.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// providerSpecific are options for the providers that know them.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	ProviderSpecific []ProviderOption `json:"providerSpecific,omitempty"`
}

// ProviderOption is one option for a provider.
type ProviderOption struct {
	// name is the option, such as alias.
	// +optional
	Name string `json:"name,omitempty"`
	// value is its value.
	// +optional
	Value string `json:"value,omitempty"`
}

// MemberState is how a Machine stands to its slot.
// +kubebuilder:validation:Enum=Active;Held;Waiting;Retired
type MemberState string

// The states of a member.
const (
	// MemberActive is live, and holds its slot.
	MemberActive MemberState = "Active"
	// MemberHeld is gone or dead. Its record stays until something replaces it.
	MemberHeld MemberState = "Held"
	// MemberWaiting is live, and waits for an address or for the slot's holder to go.
	MemberWaiting MemberState = "Waiting"
	// MemberRetired is a slot that was given up. It is listed for a day, as proof that its name is to go.
	MemberRetired MemberState = "Retired"
)

// Member is a Machine, or a bare Node, and its slot.
type Member struct {
	// slot is the N of etcd-N.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=99
	// +required
	Slot int32 `json:"slot"`
	// dnsName is the slot's name.
	// +required
	DNSName string `json:"dnsName"`
	// state is Active, Held (the holder is gone), Waiting (for an address or the slot) or Retired.
	// +required
	State MemberState `json:"state"`
	// machine is the Machine's or Node's name.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$`
	// +optional
	Machine string `json:"machine,omitempty"`
	// uid tells a Machine from an earlier one of the same name.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^[-A-Za-z0-9]{0,63}$`
	// +optional
	UID types.UID `json:"uid,omitempty"`
	// created is when the Machine was created.
	// +optional
	Created metav1.Time `json:"created,omitzero"`
	// countsFrom stands in for created when the Machine took the slot from a newer one that it had stood beside.
	// Without it, that would look like an etcd restore.
	// +optional
	CountsFrom metav1.Time `json:"countsFrom,omitzero"`
	// addresses are the Machine's, one for each family.
	// +listType=atomic
	// +optional
	Addresses []string `json:"addresses,omitempty"`
	// externalAddresses are the Machine's floating IPs.
	// +listType=atomic
	// +optional
	ExternalAddresses []string `json:"externalAddresses,omitempty"`
	// staleAddresses are those that the Machine listed after its Ready Node had left them.
	// They stay out of DNS while the Node is not Ready.
	// +listType=atomic
	// +optional
	StaleAddresses []string `json:"staleAddresses,omitempty"`
	// since is when the slot became Held or Retired.
	// +optional
	Since metav1.Time `json:"since,omitzero"`
}

// HolderTime returns the time that orders a slot's holders.
func (m Member) HolderTime() metav1.Time {
	if m.CountsFrom.IsZero() {
		return m.Created
	}
	return m.CountsFrom
}

// ControlPlane is what the operator remembers about the members as a whole.
type ControlPlane struct {
	// source is where the members come from: Nodes, or a Machine API's group and the cluster in it.
	// +optional
	Source string `json:"source,omitempty"`
	// size is the control plane's replicas, or else the size that it last settled at.
	// +optional
	Size int32 `json:"size,omitempty"`
	// newest is the latest creation time of any holder so far. A zone that knows a later one shows an etcd restore.
	// +optional
	Newest metav1.Time `json:"newest,omitzero"`
	// provisional is true while the slots were chosen with no provider to ask. The first provider's zone may change them.
	// +optional
	Provisional bool `json:"provisional,omitempty"`
	// paused is true while a fleet cluster is paused. Nothing is written for it.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// deleted is true once a fleet cluster's deletion was seen, or nodeRecords was turned off.
	// This object goes when its records have gone.
	// +optional
	Deleted bool `json:"deleted,omitempty"`
}
