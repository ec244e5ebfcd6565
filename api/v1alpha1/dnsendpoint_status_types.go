package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ConditionReady is true when there is a provider, and each has confirmed this generation.
const ConditionReady = "Ready"

// DNSEndpointStatus is each record's state at each provider.
type DNSEndpointStatus struct {
	// observedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// conditions has Ready: there is a provider, and each has confirmed this generation.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// recordCount is the number of records that are wanted.
	// +optional
	RecordCount int32 `json:"recordCount,omitempty"`

	// records has each record. With more than 50, it has only the first 100 that are not simply published.
	// +listType=atomic
	// +optional
	Records []RecordStatus `json:"records,omitempty"`

	// notes are things that a person should know, such as an unusable address or a successor that waits.
	// +listType=atomic
	// +optional
	Notes []string `json:"notes,omitempty"`

	// history has the last changes, oldest first: up to 5 for each name, and 50 in all.
	// +listType=atomic
	// +optional
	History []HistoryEntry `json:"history,omitempty"`

	// summary repeats records as a table, for describe.
	// +listType=atomic
	// +optional
	Summary []string `json:"summary,omitempty"`
}

// RecordState is how a record stands at a provider.
// +kubebuilder:validation:Enum=Published;Pending;Conflict;Invalid;Failed
type RecordState string

// The states of a record.
const (
	Published RecordState = "Published"
	Pending   RecordState = "Pending"
	Conflict  RecordState = "Conflict"
	Invalid   RecordState = "Invalid"
	Failed    RecordState = "Failed"
)

// RecordStatus is one record's state.
type RecordStatus struct {
	// name is the record's name.
	// +required
	Name string `json:"name"`
	// type is the record's type.
	// +optional
	Type string `json:"type,omitempty"`
	// targets are the values that are wanted: a pin's, while there is one.
	// +listType=atomic
	// +optional
	Targets []string `json:"targets,omitempty"`
	// machine holds this member name.
	// +optional
	Machine string `json:"machine,omitempty"`
	// held is true when the Machine is gone and the record is kept for its successor.
	// +optional
	Held bool `json:"held,omitempty"`
	// pinned is true while a person's pin outranks the Machines.
	// +optional
	Pinned bool `json:"pinned,omitempty"`
	// pinnedAt is when the pin was made.
	// +optional
	PinnedAt metav1.Time `json:"pinnedAt,omitzero"`
	// outdated is true when the zones know a newer Machine than the cluster does, as after an etcd restore.
	// targets are then what the zones keep.
	// +optional
	Outdated bool `json:"outdated,omitempty"`
	// adopted is true when a person has let the name return to an older Machine.
	// +optional
	Adopted bool `json:"adopted,omitempty"`
	// deleting is true when the name was dropped and some provider still has it.
	// +optional
	Deleting bool `json:"deleting,omitempty"`
	// providers has the record's state at each provider of its view.
	// +listType=atomic
	// +optional
	Providers []RecordAtProvider `json:"providers,omitempty"`
}

// RecordAtProvider is one record's state at one provider.
type RecordAtProvider struct {
	// name is the provider's name.
	// +required
	Name string `json:"name"`
	// state is Published, Pending, Conflict, Invalid or Failed.
	// +required
	State RecordState `json:"state"`
	// message gives the cause and the next step.
	// +optional
	Message string `json:"message,omitempty"`
}

// HistoryEntry is one change to one name.
type HistoryEntry struct {
	// time is when it happened.
	// +required
	Time metav1.Time `json:"time"`
	// name is the DNS name.
	// +required
	Name string `json:"name"`
	// from is the old targets. It is empty for a new name.
	// +optional
	From string `json:"from,omitempty"`
	// to is the new targets. It is empty for a name that went.
	// +optional
	To string `json:"to,omitempty"`
	// why is the cause.
	// +optional
	Why string `json:"why,omitempty"`
}
