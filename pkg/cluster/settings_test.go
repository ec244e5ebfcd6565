package cluster

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/seeded"
)

func decode[T any](t *testing.T, fields string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte("{"+fields+"}"), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func resolve(t *testing.T, spec, discovered string) (Settings, error) {
	t.Helper()
	return Resolve(decode[v1alpha1.ConfigSpec](t, spec), decode[v1alpha1.Discovered](t, "clusterName: c, baseDomain: example.test, "+discovered))
}

func TestTheSpecOutranksDiscovery(t *testing.T) {
	const vips = "platform: BareMetal, naming: Subdomain, apiVIPs: [192.0.2.5]"
	for _, test := range []struct{ spec, discovered, want string }{
		{"", "", "c-api.example.test true [] []"},
		{"clusterName: D, baseDomain: Other.Test.", "", "d-api.other.test true [] []"},
		{"", "platform: AWS", "c-api.example.test false [] []"},
		{"api: {}", "platform: AWS", "c-api.example.test true [] []"},
		{"", vips, "api.c.example.test true [192.0.2.5] [192.0.2.5]"},
		{"", vips + ", apiIntVIPs: [192.0.2.4]", "api.c.example.test true [192.0.2.5] [192.0.2.4]"},
		{"naming: Flat, api: {targets: [lb.test]}", vips, "c-api.example.test true [lb.test] [lb.test]"},
		{"apiInt: {targets: [192.0.2.3]}", vips, "api.c.example.test true [192.0.2.5] [192.0.2.3]"},
	} {
		s, err := resolve(t, test.spec, test.discovered)
		if got := fmt.Sprintf("%s %v %v %v", s.API(), s.PublishAPI, s.APITargets.Strings(), s.APIIntTargets.Strings()); got != test.want {
			t.Errorf("{%s} over {%s} gave %s, %v; want %s", test.spec, test.discovered, got, err, test.want)
		}
	}
}

func TestEachViewGetsItsOwnDiscoveredZone(t *testing.T) {
	s, err := resolve(t, "providers: [{name: a, route53: {}}, {name: b, view: External, route53: {}}, {name: c, route53: {zoneID: Z3}}]",
		"privateZone: {zoneID: Z1, roleARN: shared, region: r}, publicZone: {zoneID: Z2, region: r}")
	var got []string
	for _, p := range s.Providers {
		got = append(got, p.Route53.ZoneID+"/"+p.Route53.RoleARN+"/"+p.Route53.Region)
	}
	if strings.Join(got, " ") != "Z1/shared/r Z2//r Z3//r" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestABadSpecNamesItsField(t *testing.T) {
	label := strings.Repeat("x", 56)
	for spec, want := range map[string]string{
		"clusterName: a.b":                             "spec.clusterName",
		"clusterName: " + label:                        "are too long",
		"baseDomain: " + strings.Repeat(label+".", 4):  "are too long",
		"baseDomain: '*.test'":                         "spec.baseDomain",
		"ownerID: 'a,b'":                               "spec.ownerID",
		"ttlSeconds: -1":                               "spec.ttlSeconds",
		"maxDeletedPercent: 101":                       "spec.maxDeletedPercent",
		"managementState: removed":                     "spec.managementState",
		"machineNetworks: [192.0.2.1]":                 "spec.machineNetworks",
		"api: {targets: [192.0.2.1, lb.test]}":         "spec.api.targets",
		"api: {bootstrapAddresses: [lb.test]}":         "spec.api.bootstrapAddresses",
		"providers: [{name: a}]":                       "exactly one of",
		"providers: [{name: A, coreDNS: {}}]":          "spec.providers[0].name",
		"providers: [{name: a, coreDNS: {}, view: x}]": "spec.providers[0].view",

		"providers: [{name: a, coreDNS: {}, view: External}]":         "only the Internal view",
		"providers: [{name: a, coreDNS: {}}, {name: a, coreDNS: {}}]": "used twice",
		"fleet: {clusterSelector: {matchLabels: {'a b': c}}}":         "spec.fleet.clusterSelector",
	} {
		if _, err := resolve(t, spec, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", spec, err, want)
		}
	}
}

func namesOf(n Names) []record.Name {
	apiInt, _ := n.APIInt()
	return []record.Name{n.API(), apiInt, n.SRV(), n.Member(0), n.Member(MaxSlot)}
}

func TestNoTenantHasANameInAnothersDomain(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "b", "a.b", "b.a", "c", "c-api", "c-etcd-0", "apps", "api", "etcd-0", "*", "A", "_tcp", strings.Repeat("x", 64)})
	ref := rapid.Custom(func(r *rapid.T) Ref { return Ref{word.Draw(r, "namespace"), word.Draw(r, "name")} })
	seeded.Check(t, func(r *rapid.T) {
		own := Settings{Names: Names{"c", "example.test", rapid.SampledFrom([]v1alpha1.Naming{v1alpha1.Flat, v1alpha1.Subdomain}).Draw(r, "naming")}}
		taken := []record.Name{own.Domain(), own.API(), own.Member(0)}
		for _, ref := range rapid.SliceOfNDistinct(ref, 8, 16, rapid.ID).Draw(r, "tenants") {
			tenant, err := own.ForFleetCluster(ref)
			if err != nil {
				continue
			}
			if back, _ := FleetRef(ref.EndpointName()); back != ref || tenant.FleetEndpointName() != ref.EndpointName() {
				r.Fatalf("the DNSEndpoint of %s is read as that of %s", ref, back)
			}
			for _, name := range namesOf(tenant.Names) {
				if parsed, _ := parseOwnedName(string(name)); parsed != name || !name.In(own.Base.Child(ref.Namespace).Child(ref.Name)) {
					r.Fatalf("%s has the name %s", ref, name)
				}
				for _, domain := range taken {
					if name.In(domain) {
						r.Fatalf("%s has the name %s, in %s", ref, name, domain)
					}
				}
			}
			taken = append(taken, tenant.Domain())
		}
	})
}

func TestOnlyAMembersOwnNameHasItsSlot(t *testing.T) {
	names := Names{"c", "example.test", v1alpha1.Flat}
	for label, want := range map[string]bool{
		"c-etcd-7": true, "c-etcd-07": false, "c-etcd-+7": false, "c-etcd-100": false, "d-etcd-7": false, "c-etcd-7.x": false, "c-etcd-": false,
	} {
		if slot, ok := names.Slot(names.Base.Child(label)); ok != want || ok && slot != 7 {
			t.Errorf("%s has slot %d, %v", label, slot, ok)
		}
	}
}
