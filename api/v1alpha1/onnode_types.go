package v1alpha1

// OnNode configures the agent where it runs on the nodes themselves.
type OnNode struct {
	// mdns, when Enabled, has each node announce itself, and builds names from what the others announce.
	// +optional
	MDNS Toggle `json:"mdns,omitempty"`
}
