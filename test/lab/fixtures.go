package lab

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Config returns the config of cluster c under example.test, with more lines of spec.
func Config(spec ...string) string {
	return BareConfig(append([]string{"clusterName: c", "baseDomain: example.test"}, spec...)...)
}

// BareConfig returns a config with only these lines of spec.
func BareConfig(spec ...string) string {
	body := strings.ReplaceAll(strings.Join(spec, "\n"), "\n", "\n  ")
	return "apiVersion: masterdns.operator.openshift.io/v1alpha1\nkind: MasterDNSOperatorConfig\nmetadata: {name: instance}\nspec:\n  " +
		cmp.Or(body, "{}") + "\n"
}

// DNSEndpoint returns a person's DNSEndpoint. Each record is "NAME TYPE TARGET[,TARGET...]".
func DNSEndpoint(name string, records ...string) string {
	var endpoints []string
	for _, line := range records {
		fields := strings.SplitN(line, " ", 3)
		targets, _ := json.Marshal(strings.Split(fields[2], ","))
		endpoints = append(endpoints, fmt.Sprintf("{dnsName: %q, recordType: %q, targets: %s}", fields[0], fields[1], targets))
	}
	return fmt.Sprintf(`apiVersion: masterdns.operator.openshift.io/v1alpha1
kind: DNSEndpoint
metadata: {name: %s, namespace: openshift-master-dns}
spec: {endpoints: [%s]}
`, name, strings.Join(endpoints, ", "))
}

// Namespace returns a Namespace.
func Namespace(name string) string {
	return "apiVersion: v1\nkind: Namespace\nmetadata: {name: " + name + "}\n"
}

// Secret returns a Secret of the operator's namespace.
func Secret(name string, data map[string]string) string {
	text, _ := json.Marshal(data)
	return fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: %s, namespace: openshift-master-dns}\nstringData: %s\n", name, text)
}

// Machine describes a control-plane Machine. Its methods spell it in each API.
type Machine struct {
	Name string
	// Addresses are InternalIPs, and External ExternalIPs.
	Addresses, External []string
	// Phase is Running when left out.
	Phase, Node, Index string
	// Finalizer keeps a deleted Machine, and Hook is the deletion hook that keeps its etcd member.
	Finalizer, Hook bool
}

// Master returns a running OpenShift Machine with these addresses.
func Master(name string, addresses ...string) string {
	return Machine{Name: name, Addresses: addresses}.OpenShift()
}

// ThreeMasters returns c-master-0 to c-master-2 at 192.0.2.10 to .12, with their namespace.
func ThreeMasters() []string {
	return []string{
		Namespace("openshift-machine-api"),
		Master("c-master-0", "192.0.2.10"), Master("c-master-1", "192.0.2.11"), Master("c-master-2", "192.0.2.12"),
	}
}

// OpenShift returns the Machine in machine.openshift.io.
func (m Machine) OpenShift() string {
	return m.yaml("machine.openshift.io/v1beta1", "openshift-machine-api", "machine.openshift.io/cluster-api-machine-role: master", "",
		"lifecycleHooks: {preDrain: ["+when(m.Hook, "{name: EtcdQuorumOperator, owner: clusteroperator/etcd}")+"]}")
}

// Legacy returns the Machine in cluster.k8s.io.
func (m Machine) Legacy() string {
	return m.yaml("cluster.k8s.io/v1alpha1", "openshift-cluster-api", "sigs.k8s.io/cluster-api-machine-role: master", "", "")
}

// ClusterAPI returns the Machine in cluster.x-k8s.io, as one of a Cluster's.
func (m Machine) ClusterAPI(namespace, cluster string) string {
	return m.yaml("cluster.x-k8s.io/v1beta2", namespace,
		fmt.Sprintf(`cluster.x-k8s.io/control-plane: "", cluster.x-k8s.io/cluster-name: %q`, cluster),
		when(m.Hook, `pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup: "", `),
		fmt.Sprintf("clusterName: %q, bootstrap: {dataSecretName: none}, infrastructureRef: {apiGroup: lab.example.test, kind: LabMachine, name: %s}", cluster, m.Name))
}

func (m Machine) yaml(apiVersion, namespace, labels, annotations, spec string) string {
	return fmt.Sprintf(`apiVersion: %s
kind: Machine
metadata:
  name: %s
  namespace: %s
  labels: {%s}
  annotations: {%s}
  finalizers: [%s]
spec: {%s}
status: {phase: %s, addresses: [%s]%s}
`, apiVersion, m.Name, namespace, labels,
		annotations+when(m.Index != "", fmt.Sprintf("masterdns.operator.openshift.io/index: %q", m.Index)),
		when(m.Finalizer || m.Hook, "lab.example.test/machine"), spec, cmp.Or(m.Phase, "Running"),
		addressList("InternalIP", m.Addresses)+addressList("ExternalIP", m.External), when(m.Node != "", ", nodeRef: {name: "+m.Node+"}"))
}

// ClusterAPICluster returns a Cluster.
func ClusterAPICluster(namespace, name string, paused bool) string {
	return fmt.Sprintf("apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: %s, namespace: %s}\nspec: {paused: %t}\n", name, namespace, paused)
}

// Node describes a Node. It is a Ready control-plane Node unless said.
type Node struct {
	Name             string
	Addresses        []string
	Worker, Cordoned bool
	// NotReadyFor is how long ago the Node stopped being Ready.
	NotReadyFor time.Duration
}

// YAML returns the Node.
func (n Node) YAML() string {
	return fmt.Sprintf(`apiVersion: v1
kind: Node
metadata: {name: %s, labels: {%s}}
spec: {unschedulable: %t}
status:
  addresses: [%s]
  conditions: [{type: Ready, status: %q, lastTransitionTime: %q}]
`, n.Name, when(!n.Worker, `node-role.kubernetes.io/control-plane: ""`), n.Cordoned, addressList("InternalIP", n.Addresses),
		cmp.Or(when(n.NotReadyFor > 0, "Unknown"), "True"), time.Now().Add(-n.NotReadyFor).UTC().Format(time.RFC3339))
}

func addressList(kind string, addresses []string) string {
	var list strings.Builder
	for _, address := range addresses {
		fmt.Fprintf(&list, "{type: %s, address: %q}, ", kind, address)
	}
	return list.String()
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
