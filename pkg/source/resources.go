package source

import (
	"maps"
	"net/netip"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/provider"
)

const (
	machineAPINamespace = "openshift-machine-api"
	legacyNamespace     = "openshift-cluster-api"
	controlPlaneRole    = "node-role.kubernetes.io/control-plane"
	masterRole          = "node-role.kubernetes.io/master"
	legacyMasters       = "sigs.k8s.io/cluster-api-machine-role=master"
)

// NewState returns a State that knows nothing yet. This is the list of all that we read.
func NewState() *State {
	s := &State{}
	v1, ours, clusterAPI := []string{"v1"}, []string{v1alpha1.GroupVersion.Version}, []string{"v1beta2", "v1beta1"}

	s.config = add(s, parseConfig, Resource{Topic: Config, Group: v1alpha1.GroupVersion.Group, Versions: ours,
		Kind: v1alpha1.ConfigKind.Kind, Plural: v1alpha1.ConfigResource.Resource, Name: v1alpha1.ConfigName})
	s.endpoints = add(s, parseEndpoint, Resource{Topic: Endpoints, Group: v1alpha1.GroupVersion.Group, Versions: ours,
		Kind: v1alpha1.DNSEndpointKind.Kind, Plural: v1alpha1.DNSEndpointResource.Resource, Namespace: v1alpha1.Namespace})
	s.endpoints.describe = func(endpoint *v1alpha1.DNSEndpoint, event *Event) { event.Endpoint = endpoint }

	s.secrets = add(s, parseSecret, Resource{Topic: Access, Versions: v1, Kind: "Secret", Plural: "secrets", Namespace: v1alpha1.Namespace})
	s.agentIP = add(s, parseServiceIP, Resource{Topic: Access, Versions: v1, Kind: "Service", Plural: "services",
		Namespace: v1alpha1.Namespace, Name: "master-dns-agent"})
	s.proxy = add(s, parseProxy, Resource{Topic: Egress, Group: "config.openshift.io", Versions: v1,
		Kind: "Proxy", Plural: "proxies", Name: "cluster", Optional: true})
	s.trustedCA = add(s, parseTrustedCA, Resource{Topic: Egress, Versions: v1, Kind: "ConfigMap", Plural: "configmaps",
		Namespace: v1alpha1.Namespace, Name: "trusted-ca"})

	s.infrastructure = add(s, decode[infrastructure], Resource{Topic: Platform, Group: "config.openshift.io", Versions: v1,
		Kind: "Infrastructure", Plural: "infrastructures", Name: "cluster", Optional: true})
	s.dns = add(s, decode[dnsConfig], Resource{Topic: Platform, Group: "config.openshift.io", Versions: v1,
		Kind: "DNS", Plural: "dnses", Name: "cluster", Optional: true})
	s.installConfig = add(s, parseInstallConfig, Resource{Topic: Platform, Versions: v1, Kind: "ConfigMap", Plural: "configmaps",
		Namespace: "kube-system", Name: "cluster-config-v1"})
	s.kubeadm = add(s, parseKubeadmEndpoint, Resource{Topic: Platform, Versions: v1, Kind: "ConfigMap", Plural: "configmaps",
		Namespace: "kube-system", Name: "kubeadm-config"})
	s.kubeSystem = add(s, parseUID, Resource{Topic: Platform, Versions: v1, Kind: "Namespace", Plural: "namespaces", Name: "kube-system"})

	for _, r := range []Resource{
		{Group: string(cluster.OpenShiftAPI), Versions: []string{"v1beta1"}, Namespace: machineAPINamespace,
			Labels: "machine.openshift.io/cluster-api-machine-role=master"},
		// Builds of early 2019 had the new group with the old labels.
		{Group: string(cluster.OpenShiftAPI), Versions: []string{"v1beta1"}, Namespace: machineAPINamespace,
			Labels: legacyMasters + ",!machine.openshift.io/cluster-api-machine-role"},
		{Group: string(cluster.ClusterAPI), Versions: clusterAPI, Labels: "cluster.x-k8s.io/control-plane"},
		{Group: string(cluster.LegacyAPI), Versions: []string{"v1alpha1"}, Namespace: legacyNamespace, Labels: legacyMasters},
	} {
		r.Topic, r.Kind, r.Plural, r.Optional = Machines, "Machine", "machines", true
		machines := add(s, machineParser(cluster.API(r.Group)), r)
		machines.keys, machines.describe = machineKeys, func(m cluster.Machine, event *Event) { event.Ref = m.Group.Ref }
		s.machines = append(s.machines, machines)
	}
	for api, r := range map[cluster.API]Resource{
		cluster.OpenShiftAPI: {Group: string(cluster.OpenShiftAPI), Versions: v1, Kind: "ControlPlaneMachineSet",
			Plural: "controlplanemachinesets", Namespace: machineAPINamespace},
		cluster.ClusterAPI: {Group: "controlplane.cluster.x-k8s.io", Versions: clusterAPI, Kind: "KubeadmControlPlane",
			Plural: "kubeadmcontrolplanes"},
	} {
		r.Topic, r.Optional = Machines, true
		replicas := add(s, replicasParser(api), r)
		replicas.keys = func(r cluster.Replicas) []string { return []string{groupKey(r.API, r.Namespace, r.Cluster)} }
		replicas.describe = func(r cluster.Replicas, event *Event) { event.Ref.Name = r.Cluster }
		s.replicas = append(s.replicas, replicas)
	}
	s.clusters = add(s, parseCluster, Resource{Topic: Clusters, Group: string(cluster.ClusterAPI), Versions: clusterAPI,
		Kind: "Cluster", Plural: "clusters", Optional: true})
	s.clusters.keys = func(c *cluster.Cluster) []string { return []string{c.Namespace} }
	s.clusters.describe = func(c *cluster.Cluster, event *Event) { event.Cluster = c }

	for _, selector := range []string{controlPlaneRole, masterRole + ",!" + controlPlaneRole} {
		s.controlPlaneNodes = append(s.controlPlaneNodes,
			add(s, parseNode, Resource{Topic: ControlPlaneNodes, Versions: v1, Kind: "Node", Plural: "nodes", Labels: selector}))
	}
	s.allNodes = add(s, parseNodeAddresses, Resource{Topic: AllNodes, Versions: v1, Kind: "Node", Plural: "nodes"})
	s.namespaces = add(s, parseLabels, Resource{Topic: Namespaces, Versions: v1, Kind: "Namespace", Plural: "namespaces"})
	s.definitions = add(s, parseUID, Resource{Topic: definitions, Group: "apiextensions.k8s.io", Versions: v1,
		Kind: "CustomResourceDefinition", Plural: "customresourcedefinitions"})
	return s
}

func add[T any](s *State, parse func(Object) (T, error), r Resource) *table[T] {
	t := &table[T]{Resource: r, parse: parse}
	s.feeds = append(s.feeds, t)
	return t
}

func parseConfig(object Object) (*v1alpha1.MasterDNSOperatorConfig, error) {
	config, err := decode[v1alpha1.MasterDNSOperatorConfig](object)
	config.ManagedFields = nil
	return &config, err
}

func parseEndpoint(object Object) (*v1alpha1.DNSEndpoint, error) {
	endpoint, err := decode[v1alpha1.DNSEndpoint](object)
	endpoint.ManagedFields = nil
	return &endpoint, err
}

type secretFields struct {
	Data       provider.Secret   `json:"data"`
	StringData map[string]string `json:"stringData"`
}

func parseSecret(object Object) (provider.Secret, error) {
	fields, err := decode[secretFields](object)
	secret := provider.Secret{}
	maps.Copy(secret, fields.Data)
	for key, value := range fields.StringData {
		secret[key] = []byte(value)
	}
	return secret, err
}

type serviceFields struct {
	Spec struct {
		ClusterIP string `json:"clusterIP"`
	} `json:"spec"`
}

func parseServiceIP(object Object) (netip.Addr, error) {
	service, err := decode[serviceFields](object)
	address, _ := netip.ParseAddr(service.Spec.ClusterIP) // A headless Service has none.
	return address, err
}

func parseUID(object Object) (types.UID, error) { return object.UID, nil }

func parseLabels(object Object) (labels.Set, error) { return object.Labels, nil }
