package source

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
)

func TestDiscovery(t *testing.T) {
	const (
		openShift = "apiVersion: config.openshift.io/v1\nmetadata: {name: cluster}\nkind: "
		names     = "clusterName: c, baseDomain: example.test, "
		install   = `{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-config-v1, namespace: kube-system},
  data: {install-config: "{metadata: {name: c}, baseDomain: example.test}"}}`
	)
	infra := func(status string) string { return openShift + "Infrastructure\nstatus: {" + status + "}" }
	dns := func(spec string) string { return openShift + "DNS\nspec: {" + spec + "}" }
	for why, test := range map[string]struct {
		objects []string
		want    string
	}{
		"the layout of 2018": {
			[]string{infra(`apiServerURL: "https://c-api.example.test:6443"`), dns("baseDomain: example.test")}, names + "naming: Flat",
		},
		"a cluster whose own name ends in -api": {
			[]string{infra(`apiServerURL: "https://API.c-api.example.test"`), dns("baseDomain: c-api.example.test.")},
			"clusterName: c-api, baseDomain: example.test, naming: Subdomain",
		},
		"no DNS object": {[]string{infra(`apiServerURL: "https://api.c.example.test:6443"`), install}, names + "naming: Subdomain"},
		"the older fields": {
			[]string{infra("infrastructureName: c-1, platform: oVirt, platformStatus: {type: oVirt, ovirt: {apiServerInternalIP: 192.0.2.5, nodeDNSIP: 192.0.2.7}}")},
			"infrastructureName: c-1, ownerID: c-1, platform: oVirt, apiVIPs: [192.0.2.5], dnsVIP: 192.0.2.7",
		},
		"DNS hosted by the cluster": {
			[]string{infra(`platformStatus: {type: GCP, gcp: {cloudLoadBalancerConfig: {dnsType: ClusterHosted,
  clusterHosted: {apiIntLoadBalancerIPs: [192.0.2.4], ingressLoadBalancerIPs: [192.0.2.6]}}}}`), dns("privateZone: {id: not-route53}")},
			"platform: GCP, userManagedLoadBalancer: true, apiVIPs: [192.0.2.4], apiIntVIPs: [192.0.2.4], ingressVIPs: [192.0.2.6]",
		},
		"a shared VPC, whose role is for the private zone only": {
			[]string{
				infra(`platformStatus: {type: AWS, aws: {region: r, serviceEndpoints: [{name: ec2, url: "https://a.test"}, {name: route53, url: "https://b.test"}]}}`),
				dns("privateZone: {id: Z1}, publicZone: {id: Z2}, platform: {type: AWS, aws: {privateZoneIAMRole: role}}"),
			},
			`platform: AWS, privateZone: {zoneID: Z1, roleARN: role, region: r, endpoint: "https://b.test"}, publicZone: {zoneID: Z2, region: r, endpoint: "https://b.test"}`,
		},
		"kubeadm": {
			[]string{`{apiVersion: v1, kind: Namespace, metadata: {name: kube-system, uid: 0a1b}}`, `{apiVersion: v1, kind: ConfigMap,
  metadata: {name: kubeadm-config, namespace: kube-system}, data: {ClusterConfiguration: "controlPlaneEndpoint: '[2001:db8::5]:6443'"}}`},
			`ownerID: 0a1b, controlPlaneEndpoint: "2001:db8::5"`,
		},
	} {
		var want v1alpha1.Discovered
		if err := yaml.UnmarshalStrict([]byte("{"+test.want+"}"), &want); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, stateOf(t, test.objects...).Discover()); diff != "" {
			t.Errorf("%s: %s", why, diff)
		}
	}
}
