package externaldns

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/conformance"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

func TestNoAPIServer(t *testing.T) {
	_, err := Open(t.Context(), v1alpha1.ExternalDNS{}, conformance.Env("", nil), nil)
	conformance.WantError(t, err, provider.Misconfigured, "API server")
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func TestMirror(t *testing.T) {
	const object = "dnsendpoints.externaldns.k8s.io/master-dns-test"
	cluster := lab.StartCluster(t)
	cluster.Kubectl("", "create", "namespace", v1alpha1.Namespace).OK(t)
	cluster.Kubectl("", "create", "serviceaccount", "writer").OK(t)
	config, beforePut := rest.CopyConfig(cluster.Config), func() {}
	config.BearerToken = cluster.Token("writer")
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if request.Method == http.MethodPut {
				beforePut()
			}
			return next.RoundTrip(request)
		})
	})
	_, err := Open(t.Context(), v1alpha1.ExternalDNS{}, conformance.Env("", nil), config)
	conformance.WantError(t, err, provider.Misconfigured, "grant get, create and update")
	_, err = Open(t.Context(), v1alpha1.ExternalDNS{}, conformance.Env("", nil), cluster.Config)
	conformance.WantError(t, err, provider.Misconfigured, "is not installed")

	cluster.InstallCRDs(lab.ExternalDNSEndpoints)
	cluster.Apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: writer, namespace: kube-system}
rules: [{apiGroups: [externaldns.k8s.io], resources: [dnsendpoints], verbs: [get, create, update]}]`)
	cluster.Kubectl("", "create", "rolebinding", "writer", "-n", defaultNamespace, "--role=writer", "--serviceaccount="+v1alpha1.Namespace+":writer").OK(t)
	var z provider.Zone
	lab.Eventually(t, func() error {
		z, err = Open(t.Context(), v1alpha1.ExternalDNS{}, conformance.Env("", nil), config)
		return err
	})
	conformance.Run(t, conformance.Subject{Zone: z, Domain: "example.test"})

	t.Run("spelling", func(t *testing.T) {
		api := conformance.Set("api.example.test", record.CNAME, "lb.example.net")
		api.Options = []record.Option{{Name: "alias", Value: "true"}}
		conformance.Create(t, z, api, conformance.Set("_x._tcp.example.test", record.SRV, "0 10 2380 a.example.test"))
		got := cluster.Kubectl("", "get", object, "-n", defaultNamespace, "-o", "jsonpath={..targets[0]} {..providerSpecific[0].name}").OK(t)
		if got != "0 10 2380 a.example.test. lb.example.net alias" {
			t.Errorf("the mirror has %q", got)
		}
	})
	t.Run("too large", func(t *testing.T) {
		var values []string
		for i := range 500 {
			values = append(values, fmt.Sprint(i, strings.Repeat("x", 3500)))
		}
		_, err := z.Apply(t.Context(), conformance.Creations(conformance.Set("big.example.test", record.TXT, values...)))
		conformance.WantError(t, err, provider.OverQuota)
	})
	t.Run("in another namespace", func(t *testing.T) {
		elsewhere, err := Open(t.Context(), v1alpha1.ExternalDNS{Namespace: "dns"}, conformance.Env("", nil), cluster.Config)
		lab.Must(t, err)
		set := conformance.Set("kept.example.test", record.A, "192.0.2.1")
		_, err = elsewhere.Apply(t.Context(), conformance.Creations(set))
		conformance.WantError(t, err, provider.Misconfigured, "externalDNS.namespace")
		cluster.Apply(lab.Namespace("dns"))
		conformance.Create(t, elsewhere, set)
		got := cluster.Kubectl("", "get", "dnsendpoints.externaldns.k8s.io", "-n", "dns", "-l", providerLabel+"=test", "-o", "jsonpath={..dnsName}").OK(t)
		if got != string(set.Name) {
			t.Errorf("the mirror has %q", got)
		}
	})
	t.Run("a write in between", func(t *testing.T) {
		changes := conformance.Creations(conformance.Set("a.example.test", record.A, "192.0.2.1"))
		beforePut = func() { cluster.Kubectl("", "annotate", object, "-n", defaultNamespace, "by=hand").OK(t) }
		_, err := z.Apply(t.Context(), changes)
		conformance.WantError(t, err, provider.Stale)
		beforePut = func() {}
		_, err = z.Apply(t.Context(), changes)
		if lab.Must(t, err); cluster.Kubectl("", "get", object, "-n", defaultNamespace, "-o", "jsonpath={.metadata.annotations.by}").OK(t) != "hand" {
			t.Error("the annotation is gone")
		}
	})
}
