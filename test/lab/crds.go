package lab

import "path/filepath"

const (
	openShiftAPI = "github.com/openshift/api@v0.0.0-20251015095338-264e80a2b6e7"
	clusterAPI   = "sigs.k8s.io/cluster-api@v1.14.2"
)

// CRD is another project's CustomResourceDefinition, as a file in its Go module.
type CRD struct{ Module, Path string }

// The real CRDs that the operator works with.
var (
	OpenShiftMachines = CRD{openShiftAPI, "machine/v1beta1/zz_generated.crd-manifests/0000_10_machine-api_01_machines-Default.crd.yaml"}
	MachineSets       = CRD{openShiftAPI, "machine/v1/zz_generated.crd-manifests/0000_10_control-plane-machine-set_01_controlplanemachinesets-Default.crd.yaml"}
	Infrastructures   = CRD{openShiftAPI, "config/v1/zz_generated.crd-manifests/0000_10_config-operator_01_infrastructures-Default.crd.yaml"}
	DNSes             = CRD{openShiftAPI, "config/v1/zz_generated.crd-manifests/0000_10_config-operator_01_dnses.crd.yaml"}
	ClusterOperators  = CRD{openShiftAPI, "config/v1/zz_generated.crd-manifests/0000_00_cluster-version-operator_01_clusteroperators.crd.yaml"}

	ClusterAPIMachines   = CRD{clusterAPI, "core/config/crd/bases/cluster.x-k8s.io_machines.yaml"}
	ClusterAPIClusters   = CRD{clusterAPI, "core/config/crd/bases/cluster.x-k8s.io_clusters.yaml"}
	KubeadmControlPlanes = CRD{clusterAPI, "controlplane/kubeadm/config/crd/bases/controlplane.cluster.x-k8s.io_kubeadmcontrolplanes.yaml"}

	ExternalDNSEndpoints = CRD{"sigs.k8s.io/external-dns", "config/crd/standard/dnsendpoints.externaldns.k8s.io.yaml"}
	// LegacyMachines is our own stand-in: the 2018 CRD is in a form that today's API servers do not take.
	LegacyMachines = CRD{Path: "test/lab/testdata/legacy-machines.yaml"}
)

// InstallCRDs applies CRDs, and waits until they are served.
func (c *Cluster) InstallCRDs(crds ...CRD) {
	c.t.Helper()
	args := []string{"apply", "--server-side"}
	for _, crd := range crds {
		dir := Root()
		if crd.Module != "" {
			dir = ModuleDir(c.t, crd.Module)
		}
		args = append(args, "-f", filepath.Join(dir, crd.Path))
	}
	c.Kubectl("", args...).OK(c.t)
	c.awaitCRDs()
}
