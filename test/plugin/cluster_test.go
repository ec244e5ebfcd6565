package plugin_test

import (
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

func TestOperatorCarriesOnFromAnInstaller(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ok("publish", "--yes", "-f", r.file(lab.Config(owner, oneZone, "api: {bootstrapAddresses: [192.0.2.9]}")))
	r.holds(r.zone, api, "192.0.2.9")
	r.ok("publish", "--yes", "-f", r.masters(owner, oneZone, "api: {bootstrapAddresses: [192.0.2.9]}"))
	r.holds(r.zone, api, "192.0.2.10", "192.0.2.11", "192.0.2.12", "192.0.2.9")
	r.ok("publish", "--yes", "-f", r.masters(owner, oneZone))
	r.holds(r.zone, api, "192.0.2.10", "192.0.2.11", "192.0.2.12")

	r.withCluster()
	has(t, r.ok("status"), "no operator has reported yet")
	has(t, r.fails(1, "plan"), "set spec.clusterName", "--with-cluster")
	has(t, r.ok("plan", "-o", "wide", "-f", r.file(lab.Config(owner, oneZone)), "--with-cluster"), etcd0+" 192.0.2.10 192.0.2.10")

	written := len(r.aws.Batches())
	r.install(lab.Config(owner, oneZone))
	for _, batch := range r.aws.Batches()[written:] {
		for _, change := range batch.Changes {
			if change.Set.Type != "TXT" {
				t.Errorf("the operator rewrote a record: %+v", change)
			}
		}
	}
	if marker := markerOf(t, r.zone, etcd0); len(marker.Created) != 1 || len(marker.Adopted) != 0 {
		t.Errorf("the record does not count as the operator's own: %v", marker)
	}
}

func TestPlanNeedsNoConfigOnOpenShift(t *testing.T) {
	t.Parallel()
	r := newRig(t).withCluster()
	r.cluster.InstallCRDs(lab.Infrastructures, lab.DNSes)
	r.cluster.Apply(`apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata: {name: cluster}
spec: {}
status: {infrastructureName: c-x7k2p, apiServerURL: "https://api.c.example.test:6443", platformStatus: {type: AWS, aws: {region: us-east-1}}}`,
		"apiVersion: config.openshift.io/v1\nkind: DNS\nmetadata: {name: cluster}\nspec: {baseDomain: c.example.test, privateZone: {id: Z1}}",
		`apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-config-v1, namespace: kube-system}
data: {install-config: "baseDomain: example.test\nmetadata: {name: c}\npullSecret: hunter2"}`)
	live := r.ok("plan")
	has(t, live, "private create etcd-0.c.example.test - 192.0.2.10", "4 names to change")

	// Whatever form the cluster's objects come in, they give the same plan.
	export := r.ok("export")
	hasNot(t, export, "hunter2")
	kinds := "infrastructures,dnses.config.openshift.io,machines,configmaps,namespaces,services"
	for _, text := range []string{
		export, r.ok("export", "-o", "json"),
		r.cluster.Kubectl("", "get", kinds, "-A", "-o", "yaml", "--show-managed-fields").OK(t), r.cluster.Kubectl("", "get", kinds, "-A", "-o", "json").OK(t),
	} {
		if got := r.ok("plan", "-f", r.file(text)); got != live {
			t.Errorf("the plan from a file is\n%s\nand from the cluster\n%s\nThe file:\n%s", got, live, text)
		}
	}
}

func TestEverydayVerbsWithAnOperator(t *testing.T) {
	t.Parallel()
	r := newRig(t).withCluster()
	web := lab.DNSEndpoint("web", "web.example.test A 192.0.2.80")
	config := lab.Config(owner, "providers: [{name: private, route53: {zoneID: Z1, secretRef: {name: aws}}}]")
	r.ok("publish", "--yes", "-f", r.masters(owner, oneZone), "-f", r.file(web))
	r.env = []string{"KUBECONFIG=" + r.cluster.Kubeconfig, "AWS_ENDPOINT_URL=" + r.aws.URL}
	operator := r.install(config, lab.Secret("unrelated", map[string]string{"password": "hunter2"}),
		lab.Secret("aws", map[string]string{"aws_access_key_id": route53model.AccessKeyID, "aws_secret_access_key": route53model.SecretAccessKey}))

	r.eventually([]string{"status"}, "Ready: every record", "the deletion of 1 name waits", "`kubectl masterdns confirm`")
	has(t, r.fails(1, "confirm"), "private delete web.example.test", "--yes")
	r.ok("confirm", "--yes")
	lab.Eventually(t, func() error { return differs(r.zone, "web.example.test") })

	r.cluster.Apply(lab.Master("c-master-1", "192.0.2.21"))
	has(t, r.ok("status", "--wait"), etcd1+" A 192.0.2.21 c-master-1 Published")
	r.holds(r.zone, etcd1, "192.0.2.21")
	hasNot(t, r.eventually([]string{"history", "etcd-1"}, etcd1+" 192.0.2.11 192.0.2.21"), etcd0)

	r.ok("pin", "api", "192.0.2.5", "--yes")
	if object, err := r.cluster.OperatorConfig(); err != nil || object.Annotations["masterdns.operator.openshift.io/recheck"] == "" {
		t.Errorf("the operator was not told of the pin: %v", err)
	}
	r.eventually([]string{"status"}, api+" A 192.0.2.5 (pinned)")
	r.ok("unpin", "api", "--yes")
	r.holds(r.zone, api, "192.0.2.10", "192.0.2.12", "192.0.2.21")

	bare, full := r.ok("export"), r.ok("export", "--with-secrets")
	hasNot(t, bare, "kind: Secret", "managedFields")
	hasNot(t, full, "unrelated")
	has(t, r.ok("history", "-f", r.file(bare)), etcd1+" 192.0.2.11 192.0.2.21")
	has(t, r.ok("status", "-f", r.file(bare)), "when the file was exported")
	has(t, r.ok("plan", "-f", r.file(full)), "nothing to change")

	operator.Kill()
	r.cluster.Apply(lab.Master("c-master-1", "192.0.2.31"))
	has(t, r.fails(1, "status", "--wait", "--timeout", "200ms"), "Not ready", "has not caught up")
	has(t, r.ok("status", "--as", "system:serviceaccount:openshift-master-dns:master-dns-agent"), etcd0)
	if got := strings.Fields(r.ok("__complete", "pin", "etcd")); strings.Join(got, " ") != "etcd-0 etcd-1 etcd-2 :4" {
		t.Errorf("completion gives %v", got)
	}
}

func TestFleetWithAnOperator(t *testing.T) {
	t.Parallel()
	r := newRig(t).withCluster()
	r.cluster.InstallCRDs(lab.ClusterAPIClusters, lab.ClusterAPIMachines)
	r.cluster.Apply(append([]string{lab.Namespace("tenants")}, fleet(2)...)...)
	const first, second = "etcd-0.t0.tenants.example.test", "etcd-0.t1.tenants.example.test"
	put(r.zone, second, "A", "198.51.100.9")
	r.install(lab.Config(owner, oneZone, "fleet: {}"))

	one := r.ok("status", "--wait", "--fleet-cluster", "tenants/t0")
	has(t, one, first+" A 10.0.0.1 t0-cp-0 Published", "Ready: every record of t0.tenants.example.test")
	hasNot(t, one, "t1", etcd0)
	r.eventually([]string{"status", "--all"}, second+" A 10.0.1.1 t1-cp-0 Conflict", "Not ready", "`kubectl masterdns adopt "+second+"`")
	hasNot(t, r.eventually([]string{"status"}, "Ready: every record of c.example.test", "the fleet has 2 clusters, of which 1 Ready"), first)
	verify := []string{"verify", "--nameserver", r.serve(r.zone)}
	r.ok(append(verify, "--fleet-cluster", "tenants/t0")...)
	has(t, r.fails(1, append(verify, "--all")...), "gives [198.51.100.9] for A")

	r.ok("adopt", second, "--yes")
	has(t, r.ok("status", "--all", "--wait"), etcd0, first, second)
	r.ok(append(verify, "--all")...)
	hasNot(t, r.eventually([]string{"history", "etcd-0", "--fleet-cluster", "tenants/t1"}, second), first)
	has(t, r.ok("render", "-o", "zone", "--all"), "$ORIGIN example.test.", etcd0, first, second)
	balancer := r.ok("render", "-o", "haproxy", "--fleet-cluster", "tenants/t1")
	has(t, balancer, "10.0.1.3:6443")
	hasNot(t, balancer, "10.0.0.", "192.0.2.")
	has(t, r.fails(1, "pin", "etcd-0", "10.0.9.1", "--fleet-cluster", "tenants/t9"), "check --fleet-cluster")

	// A script that waits for a new cluster's API name must not go on before there is one.
	r.cluster.Apply(lab.ClusterAPICluster("tenants", "young", false))
	r.eventually([]string{"status"}, "the fleet has 3 clusters, of which 3 Ready")
	has(t, r.ok("status", "--fleet-cluster", "tenants/young"), "Not ready", "has no names yet")
}
