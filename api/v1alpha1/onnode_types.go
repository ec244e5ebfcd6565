package v1alpha1

// ForgetAnnotation on the config lists, with commas between, DNS names that the agents are to stop keeping.
// It covers the names beneath each too, and never a record as the cluster states it now.
const ForgetAnnotation = "masterdns.operator.openshift.io/forget"

// OnNode configures the agent where it runs on the nodes themselves.
type OnNode struct {
	// mdns, when Enabled, has each node announce itself, and builds names from what the others announce.
	// It needs machineNetworks.
	// +optional
	MDNS Toggle `json:"mdns,omitempty"`

	// loadBalancer, when Disabled, keeps HAProxy and keepalived from running: the targets of api and ingress
	// belong to something else. Left out, it is Enabled unless the platform's load balancer is UserManaged.
	// +optional
	LoadBalancer Toggle `json:"loadBalancer,omitempty"`

	// controlPlaneSize is how many masters to expect. Left out, it follows from the cluster, or else is 3.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=99
	// +optional
	ControlPlaneSize int32 `json:"controlPlaneSize,omitempty"`

	// clientNetworks are networks whose queries are forwarded, beside machineNetworks and the private
	// networks that the node is attached to.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	ClientNetworks []CIDR `json:"clientNetworks,omitempty"`

	// dnsVIPs move to a master whose agent answers, one for each family. Left out: the platform's nodeDNSIP.
	// +kubebuilder:validation:MaxItems=2
	// +listType=atomic
	// +optional
	DNSVIPs []IP `json:"dnsVIPs,omitempty"`

	// ingressNodes are the addresses of the nodes that may hold the ingress VIP.
	// Left out: the masters, and every node that nodeRecords or mdns makes known.
	// +kubebuilder:validation:MaxItems=500
	// +listType=atomic
	// +optional
	IngressNodes []IP `json:"ingressNodes,omitempty"`

	// routerIDs are the VIPs' VRRP router IDs. Set them where two clusters on one network collide.
	// +optional
	RouterIDs RouterIDs `json:"routerIDs,omitzero"`
}

// RouterIDs are VRRP router IDs. One that is left out follows from the cluster's name, as it does in OpenShift.
// +kubebuilder:validation:XValidation:rule="(!has(self.api) || !has(self.ingress) || self.api != self.ingress) && (!has(self.api) || !has(self.dns) || self.api != self.dns) && (!has(self.dns) || !has(self.ingress) || self.dns != self.ingress)",message="must differ from each other"
type RouterIDs struct {
	// api is the API VIP's.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=255
	// +optional
	API int32 `json:"api,omitempty"`

	// ingress is the ingress VIP's.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=255
	// +optional
	Ingress int32 `json:"ingress,omitempty"`

	// dns is the DNS VIP's.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=255
	// +optional
	DNS int32 `json:"dns,omitempty"`
}
