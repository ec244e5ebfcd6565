// Package install_test applies the shipped manifests to a real API server, and watches the built operator
// as a platform team would.
package install_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

const (
	operatorName       = "master-dns-operator"
	oneZone            = "providers: [{name: aws, route53: {zoneID: Z1}}]"
	prometheusOperator = "github.com/prometheus-operator/prometheus-operator@v0.85.0"
)

var (
	credentialsRequests = lab.CRD{Path: "test/install/testdata/credentialsrequests.yaml"}
	proxies             = lab.CRD{Module: lab.DNSes.Module, Path: "config/v1/zz_generated.crd-manifests/0000_03_config-operator_01_proxies.crd.yaml"}
	serviceMonitors     = lab.CRD{Module: prometheusOperator, Path: "example/prometheus-operator-crd/monitoring.coreos.com_servicemonitors.yaml"}
	prometheusRules     = lab.CRD{Module: prometheusOperator, Path: "example/prometheus-operator-crd/monitoring.coreos.com_prometheusrules.yaml"}
)

// site is a cluster with three masters and none of our manifests, and an AWS account with the zone example.test.
type site struct {
	*lab.Cluster
	t    *testing.T
	aws  *route53model.Model
	zone *route53model.Zone
}

func newSite(t *testing.T, crds ...lab.CRD) *site {
	t.Helper()
	t.Parallel()
	s := &site{Cluster: lab.StartCluster(t), t: t, aws: route53model.Start(t)}
	s.zone = s.aws.AddZone(route53model.ZoneSpec{ID: "Z1", Name: "example.test", Private: true})
	s.InstallCRDs(append(crds, lab.OpenShiftMachines)...)
	s.Apply(append(lab.ThreeMasters(), lab.Namespace("openshift-cloud-credential-operator"), lab.Namespace("openshift-config-managed"))...)
	return s
}

// get reads an object of the operator's namespace.
func (s *site) get(name string, object client.Object) {
	s.t.Helper()
	lab.Must(s.t, s.Client.Get(s.t.Context(), client.ObjectKey{Namespace: v1alpha1.Namespace, Name: name}, object))
}

// read decodes what kubectl gets, for a kind that has no Go type here.
func (s *site) read(into any, args ...string) {
	s.t.Helper()
	lab.Must(s.t, yaml.Unmarshal([]byte(s.Kubectl("", append([]string{"get", "-o", "json"}, args...)...).OK(s.t)), into))
}

func (s *site) oc(args ...string) lab.Result {
	s.t.Helper()
	return lab.Run(s.t, lab.Command(s.t, []string{"KUBECONFIG=" + s.Kubeconfig}, lab.Tool(s.t, "oc"), args...), "")
}

// move gives master 0 a new address, and waits until that is published and confirmed.
func (s *site) move(member, address string) {
	s.t.Helper()
	s.Apply(lab.Master("c-master-0", address))
	lab.Eventually(s.t, func() error {
		if got := s.zone.Values(member, "A"); !slices.Equal(got, []string{address}) {
			return fmt.Errorf("%s is %q, want %s", member, got, address)
		}
		return nil
	})
	s.AwaitReady("masters")
}

func inRepository(path string) string { return filepath.Join(lab.Root(), path) }

// lacks returns an error unless the text has every fragment. Runs of white space count as one space.
func lacks(text string, fragments ...string) error {
	for _, fragment := range fragments {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), fragment) {
			return fmt.Errorf("%q is not in:\n%s", fragment, text)
		}
	}
	return nil
}
