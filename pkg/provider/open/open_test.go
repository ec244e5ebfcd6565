package open

import (
	"testing"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/conformance"
	"github.com/master-dns/master-dns-operator/test/lab"
)

// The Secret that is watched must be the one that is read.
func TestSecretName(t *testing.T) {
	mine := &v1alpha1.SecretRef{Name: "mine"}
	for _, test := range []struct {
		spec v1alpha1.Provider
		want string
	}{
		{v1alpha1.Provider{Route53: &v1alpha1.Route53{}}, "aws-credentials"},
		{v1alpha1.Provider{Route53: &v1alpha1.Route53{SecretRef: mine}}, "mine"},
		{v1alpha1.Provider{Designate: &v1alpha1.Designate{}}, "openstack-credentials"},
		{v1alpha1.Provider{Designate: &v1alpha1.Designate{SecretRef: mine}}, "mine"},
		{v1alpha1.Provider{RFC2136: &v1alpha1.RFC2136{Server: lab.FreeAddress(t), Zone: "example.test", SecretRef: mine}}, "mine"},
	} {
		if got := SecretName(test.spec); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
		zone, err := Zone(t.Context(), test.spec, conformance.Env("", map[string]provider.Secret{test.want: {}}), nil)
		if conformance.WantError(t, err, provider.Misconfigured, "the Secret "+test.want+" is not usable"); zone != nil {
			t.Errorf("got a zone with the error %v", err)
		}
	}
}

func TestCoreDNSHasNoZone(t *testing.T) {
	spec := v1alpha1.Provider{CoreDNS: &v1alpha1.CoreDNS{}}
	if zone, err := Zone(t.Context(), spec, conformance.Env("", nil), nil); zone != nil || err != nil || SecretName(spec) != "" {
		t.Errorf("got %v, %v and the Secret %q", zone, err, SecretName(spec))
	}
}
