package source

import (
	"cmp"
	"encoding/json"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// infrastructure is what we read of OpenShift's Infrastructure.
type infrastructure struct {
	Status struct {
		Name           string         `json:"infrastructureName"`
		APIServerURL   string         `json:"apiServerURL"`
		Topology       string         `json:"controlPlaneTopology"`
		OldPlatform    string         `json:"platform"`
		PlatformStatus platformStatus `json:"platformStatus"`
	} `json:"status"`
}

// platformStatus is the platform's type with its own section. The sections agree on their field names.
type platformStatus struct {
	Type string `json:"-"`

	APIVIP          string   `json:"apiServerInternalIP"`
	APIVIPs         []string `json:"apiServerInternalIPs"`
	IngressVIP      string   `json:"ingressIP"`
	IngressVIPs     []string `json:"ingressIPs"`
	DNSVIP          string   `json:"nodeDNSIP"`
	MachineNetworks []string `json:"machineNetworks"`
	LoadBalancer    struct {
		Type string `json:"type"`
	} `json:"loadBalancer"`
	Region           string `json:"region"`
	ServiceEndpoints []struct {
		Name string `json:"name"`
		URL  string `json:"url"`
	} `json:"serviceEndpoints"`
	Cloud struct {
		Hosted struct {
			API     []string `json:"apiLoadBalancerIPs"`
			APIInt  []string `json:"apiIntLoadBalancerIPs"`
			Ingress []string `json:"ingressLoadBalancerIPs"`
		} `json:"clusterHosted"`
	} `json:"cloudLoadBalancerConfig"`
}

// UnmarshalJSON reads the section that the type names.
func (p *platformStatus) UnmarshalJSON(data []byte) error {
	var sections map[string]json.RawMessage
	if err := json.Unmarshal(data, &sections); err != nil || sections["type"] == nil {
		return err
	}
	if err := json.Unmarshal(sections["type"], &p.Type); err != nil {
		return err
	}
	type fields platformStatus
	for key, section := range sections {
		if strings.EqualFold(key, p.Type) {
			return json.Unmarshal(section, (*fields)(p))
		}
	}
	return nil
}

// dnsConfig is what we read of OpenShift's DNS object.
type dnsConfig struct {
	Spec struct {
		// Domain already has the cluster's name in it, unlike install-config's baseDomain.
		Domain      string   `json:"baseDomain"`
		PrivateZone *dnsZone `json:"privateZone"`
		PublicZone  *dnsZone `json:"publicZone"`
		Platform    struct {
			AWS struct {
				Role string `json:"privateZoneIAMRole"`
			} `json:"aws"`
		} `json:"platform"`
	} `json:"spec"`
}

type dnsZone struct {
	ID   string            `json:"id"`
	Tags map[string]string `json:"tags"`
}

type installConfig struct {
	Metadata   named  `json:"metadata"`
	BaseDomain string `json:"baseDomain"`
}

type configMapFields struct {
	Data map[string]string `json:"data"`
}

// embeddedYAML reads one key of a ConfigMap. Text that does not parse tells us nothing, and is no error of ours.
func embeddedYAML[T any](object Object, key string) (T, error) {
	configMap, err := decode[configMapFields](object)
	var value, nothing T
	if yaml.Unmarshal([]byte(configMap.Data[key]), &value) != nil {
		return nothing, err
	}
	return value, err
}

func parseInstallConfig(object Object) (installConfig, error) {
	return embeddedYAML[installConfig](object, "install-config")
}

func parseKubeadmEndpoint(object Object) (string, error) {
	config, err := embeddedYAML[struct {
		Endpoint string `json:"controlPlaneEndpoint"`
	}](object, "ClusterConfiguration")
	host, _, _ := net.SplitHostPort(config.Endpoint)
	if address, _ := netip.ParseAddr(cmp.Or(host, config.Endpoint)); address.IsValid() {
		return address.String(), err
	}
	return "", err
}

// Discover returns what the cluster's objects say about it. What an absent object once said is remembered
// from the config's status.
func (s *State) Discover() v1alpha1.Discovered {
	var found v1alpha1.Discovered
	if config := s.Config(); config != nil {
		found = config.Status.Discovered
	}
	infra, _ := s.infrastructure.only()
	dns, hasDNS := s.dns.only()
	if infra.Status.Name != "" || infra.Status.PlatformStatus.Type != "" {
		discoverPlatform(&found, infra)
	}
	if hasDNS && found.Platform == "AWS" {
		discoverZones(&found, dns, infra.Status.PlatformStatus)
	}
	if install, ok := s.installConfig.only(); ok && found.BaseDomain == "" {
		found.ClusterName, found.BaseDomain = install.Metadata.Name, install.BaseDomain
	}
	discoverNames(&found, record.FoldName(dns.Spec.Domain), infra.Status.APIServerURL)
	if endpoint, ok := s.kubeadm.only(); ok {
		found.ControlPlaneEndpoint = endpoint
	}
	kubeSystem, _ := s.kubeSystem.only()
	found.OwnerID = cmp.Or(found.OwnerID, found.InfrastructureName, string(kubeSystem))
	return found
}

func discoverNames(found *v1alpha1.Discovered, domain record.Name, apiServerURL string) {
	var host record.Name
	if parsed, err := url.Parse(apiServerURL); err == nil {
		host = record.FoldName(parsed.Hostname())
	}
	flatName, isFlat := strings.CutSuffix(host.FirstLabel(), "-api")
	switch {
	case domain == "":
	case isFlat && host.Parent() == domain:
		// In 2018 the DNS object had the base domain itself.
		found.ClusterName, found.BaseDomain, found.Naming = flatName, string(domain), v1alpha1.Flat
	case host != "" || found.BaseDomain == "":
		found.ClusterName, found.BaseDomain = domain.FirstLabel(), string(domain.Parent())
	}
	if host == record.FoldName("api."+found.ClusterName+"."+found.BaseDomain) {
		found.Naming = v1alpha1.Subdomain
	}
}

func discoverPlatform(found *v1alpha1.Discovered, infra infrastructure) {
	platform := infra.Status.PlatformStatus
	found.InfrastructureName, found.ControlPlaneTopology = infra.Status.Name, infra.Status.Topology
	found.Platform = cmp.Or(platform.Type, infra.Status.OldPlatform)
	found.MachineNetworks, found.DNSVIP = platform.MachineNetworks, platform.DNSVIP
	hosted := platform.Cloud.Hosted
	found.UserManagedLoadBalancer = platform.LoadBalancer.Type == "UserManaged" || len(hosted.APIInt) > 0
	found.APIVIPs = firstList(platform.APIVIPs, strings.Fields(platform.APIVIP), hosted.API, hosted.APIInt)
	found.APIIntVIPs = hosted.APIInt
	found.IngressVIPs = firstList(platform.IngressVIPs, strings.Fields(platform.IngressVIP), hosted.Ingress)
}

func firstList(lists ...[]string) []string {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

func discoverZones(found *v1alpha1.Discovered, dns dnsConfig, platform platformStatus) {
	account := *cmp.Or(found.PrivateZone, found.PublicZone, &v1alpha1.Route53{})
	if platform.Type != "" {
		account = v1alpha1.Route53{Region: platform.Region}
	}
	for _, endpoint := range platform.ServiceEndpoints {
		if endpoint.Name == "route53" {
			account.Endpoint = endpoint.URL
		}
	}
	convert := func(zone *dnsZone, role string) *v1alpha1.Route53 {
		if zone == nil || zone.ID == "" && len(zone.Tags) == 0 {
			return nil
		}
		converted := &v1alpha1.Route53{ZoneID: zone.ID, RoleARN: role, Region: account.Region, Endpoint: account.Endpoint}
		if zone.ID == "" {
			converted.ZoneTags = zone.Tags
		}
		return converted
	}
	found.PrivateZone, found.PublicZone = convert(dns.Spec.PrivateZone, dns.Spec.Platform.AWS.Role), convert(dns.Spec.PublicZone, "")
}
