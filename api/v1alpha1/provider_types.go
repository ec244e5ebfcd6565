package v1alpha1

// View is the audience of a zone.
// +kubebuilder:validation:Enum=Internal;External
type View string

// The views.
const (
	Internal View = "Internal"
	External View = "External"
)

// OrDefault returns Internal for a view that was left out.
func (v View) OrDefault() View {
	if v == "" {
		return Internal
	}
	return v
}

// Provider is one place where records are published. It has exactly one kind.
//
// +kubebuilder:validation:XValidation:rule="[has(self.route53), has(self.designate), has(self.rfc2136), has(self.webhook), has(self.externalDNS), has(self.coreDNS)].exists_one(k, k)",message="set exactly one of route53, designate, rfc2136, webhook, externalDNS and coreDNS"
// +kubebuilder:validation:XValidation:rule="!has(self.coreDNS) || !has(self.view) || self.view == 'Internal'",message="coreDNS serves only the Internal view",fieldPath=".view"
type Provider struct {
	// name is how status, Events and metrics refer to this provider.
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +required
	Name string `json:"name"`

	// view is Internal (the default) or External. A provider gets the DNSEndpoints of its own view.
	// +optional
	View View `json:"view,omitempty"`

	// nameservers, as HOST or HOST:PORT, must give the right answers before a record counts as published.
	// For coreDNS the default is the agent's Service.
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=260
	// +kubebuilder:validation:items:Pattern=`^[-A-Za-z0-9_.:\[\]]+$`
	// +listType=atomic
	// +optional
	Nameservers []string `json:"nameservers,omitempty"`

	// route53 publishes to an AWS Route53 hosted zone.
	// +optional
	Route53 *Route53 `json:"route53,omitempty"`
	// designate publishes to an OpenStack Designate zone.
	// +optional
	Designate *Designate `json:"designate,omitempty"`
	// rfc2136 publishes by dynamic update, to BIND and servers like it.
	// +optional
	RFC2136 *RFC2136 `json:"rfc2136,omitempty"`
	// webhook publishes through one of external-dns's webhook providers.
	// +optional
	Webhook *Webhook `json:"webhook,omitempty"`
	// externalDNS hands the records to a running external-dns, in a DNSEndpoint of its own API group.
	// +optional
	ExternalDNS *ExternalDNS `json:"externalDNS,omitempty"`
	// coreDNS checks the answers of master-dns-agent, which reads the DNSEndpoints itself.
	// +optional
	CoreDNS *CoreDNS `json:"coreDNS,omitempty"`
}

// Kind returns the name of the provider's kind, or nothing unless it has exactly one.
func (p Provider) Kind() string {
	var kinds []string
	for kind, set := range map[string]bool{
		"route53": p.Route53 != nil, "designate": p.Designate != nil, "rfc2136": p.RFC2136 != nil,
		"webhook": p.Webhook != nil, "externalDNS": p.ExternalDNS != nil, "coreDNS": p.CoreDNS != nil,
	} {
		if set {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) != 1 {
		return ""
	}
	return kinds[0]
}

// SecretRef names a Secret in the operator's namespace.
type SecretRef struct {
	// name is the Secret's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +required
	Name string `json:"name"`
}

// Route53 is a hosted zone. With no zoneID, zoneTags or zone, it is the zone that OpenShift names for
// the provider's view, or else the only zone that can hold the cluster's domain.
//
// +kubebuilder:validation:XValidation:rule="!has(self.zoneID) || !has(self.zoneTags)",message="set zoneID or zoneTags, not both"
type Route53 struct {
	// zoneID is the hosted zone's ID.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^(/?hostedzone/)?[A-Za-z0-9]+$`
	// +optional
	ZoneID string `json:"zoneID,omitempty"`

	// zoneTags must all be on exactly one hosted zone.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=50
	// +optional
	ZoneTags map[string]string `json:"zoneTags,omitempty"`

	// zone is the hosted zone's name.
	// +optional
	Zone DomainName `json:"zone,omitempty"`

	// secretRef names a Secret with the key credentials (an AWS shared credentials file), or the keys
	// aws_access_key_id and aws_secret_access_key. Left out: the Secret aws-credentials if there is one,
	// or else the AWS SDK's usual chain.
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`

	// roleARN is a role to assume with those credentials.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^arn:[-a-z]+:iam::[0-9]{12}:role/.+$`
	// +optional
	RoleARN string `json:"roleARN,omitempty"`

	// region selects the AWS partition. It is discovered on OpenShift. The default is us-east-1.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[-a-z0-9]+$`
	// +optional
	Region string `json:"region,omitempty"`

	// endpoint replaces the service's URL. It is discovered on OpenShift.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://[^@\s]+$`
	// +optional
	Endpoint string `json:"endpoint,omitempty"`
}

// Designate is an OpenStack DNS zone.
type Designate struct {
	// cloud is the entry of clouds.yaml to use. It may be left out when there is only one.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Cloud string `json:"cloud,omitempty"`

	// secretRef names a Secret with the key clouds.yaml, and cacert for a private CA.
	// The default is openstack-credentials.
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`

	// zone is the zone's name. Left out, it is the only zone that can hold the cluster's domain.
	// +optional
	Zone DomainName `json:"zone,omitempty"`
}

// RFC2136 is a zone on a server that takes dynamic updates.
type RFC2136 struct {
	// server is the zone's primary, as HOST or HOST:PORT.
	// +kubebuilder:validation:MaxLength=260
	// +kubebuilder:validation:Pattern=`^[-A-Za-z0-9_.:\[\]]+$`
	// +required
	Server string `json:"server"`

	// zone is the zone's name.
	// +required
	Zone DomainName `json:"zone"`

	// secretRef names a Secret with the TSIG key, under the keys name, algorithm and secret.
	// Left out, updates are not signed.
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`
}

// Webhook is a server that speaks external-dns's webhook protocol.
type Webhook struct {
	// url is the server's address. The default is http://localhost:8888.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://[^@\s]+$`
	// +optional
	URL string `json:"url,omitempty"`

	// zone is the zone's name.
	// +required
	Zone DomainName `json:"zone"`
}

// ExternalDNS is a DNSEndpoint that a running external-dns reads.
type ExternalDNS struct {
	// namespace is where that DNSEndpoint is kept. The default is kube-system, which outlives an uninstall:
	// an external-dns with --policy=sync deletes the records when the DNSEndpoint goes.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// CoreDNS has no settings.
type CoreDNS struct{}
