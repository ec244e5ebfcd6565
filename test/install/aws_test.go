package install_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

const installedOnAWS = `{apiVersion: config.openshift.io/v1, kind: DNS, metadata: {name: cluster},
  spec: {baseDomain: c.example.test, privateZone: {tags: {Name: c-x7k2p-int}}}}
---
{apiVersion: config.openshift.io/v1, kind: Infrastructure, metadata: {name: cluster}, spec: {},
  status: {infrastructureName: c-x7k2p, apiServerURL: "https://api.c.example.test:6443", platformStatus: {type: AWS}}}`

type credentialsRequest struct {
	SecretRef           corev1.SecretReference
	ServiceAccountNames []string
	CloudTokenPath      string
	ProviderSpec        struct{ StatementEntries []struct{ Action []string } }
}

func (s *site) credentialsRequest(platform string) credentialsRequest {
	s.t.Helper()
	var object struct{ Spec credentialsRequest }
	s.read(&object, "-n", "openshift-cloud-credential-operator", "credentialsrequest", "openshift-master-dns-"+platform)
	return object.Spec
}

// newOpenShiftOnAWS applies an overlay, and has the account allow only what its CredentialsRequest asks for.
func newOpenShiftOnAWS(t *testing.T, overlay string) (_ *site, granted sets.Set[string]) {
	t.Helper()
	s := newSite(t, credentialsRequests, lab.Infrastructures, lab.DNSes, lab.ClusterOperators)
	s.zone = s.aws.AddZone(route53model.ZoneSpec{Name: "c.example.test", Private: true, Tags: map[string]string{"Name": "c-x7k2p-int"}})
	s.Apply(installedOnAWS)
	s.Install("manifests/" + overlay)
	granted = sets.New[string]()
	for _, statement := range s.credentialsRequest("aws").ProviderSpec.StatementEntries {
		granted.Insert(statement.Action...)
	}
	s.aws.SetFault(func(call route53model.Call) route53model.Fault {
		// A web identity needs no permission to assume its role.
		if granted.Has("route53:"+call.Action) || call.Action == "AssumeRoleWithWebIdentity" {
			return route53model.NoFault
		}
		t.Errorf("the CredentialsRequest lacks %s", call.Action)
		return route53model.Deny
	})
	return s, granted
}

func TestAWSKeysAndAnUpgrade(t *testing.T) {
	s, granted := newOpenShiftOnAWS(t, "aws")
	s.aws.Hold()
	s.Apply(lab.Secret(s.credentialsRequest("aws").SecretRef.Name,
		map[string]string{"aws_access_key_id": route53model.AccessKeyID, "aws_secret_access_key": route53model.SecretAccessKey}))
	start := func(version string) *lab.Operator {
		return s.StartOperator([]string{"AWS_ENDPOINT_URL=" + s.aws.URL, "RELEASE_VERSION=" + version})
	}
	old := start("4.99.0")
	// There is no version until the first records are confirmed.
	old.AwaitLog(`"Wrote"`)
	s.awaitClusterOperator("master-dns True True False")
	s.aws.Release()
	s.awaitClusterOperator("master-dns 4.99.0 True False False")
	s.move("etcd-0.c.example.test", "192.0.2.20")
	lab.Eventually(t, func() error {
		unused := granted.Clone()
		for _, call := range s.aws.Calls() {
			unused.Delete("route53:" + call.Action)
		}
		if len(unused) > 0 {
			return fmt.Errorf("the CredentialsRequest has no need of %v", sets.List(unused))
		}
		return nil
	})

	states := s.watchClusterOperator()
	writes, generation := len(s.aws.Batches()), s.AwaitReady("masters").Generation
	s.Install("manifests/aws")
	s.Install("manifests/aws-sts")
	start("4.99.1")
	old.Stop()
	for state := range states {
		lab.Must(t, lacks(state, "Available=True", "Degraded=False", "Upgradeable=True"))
		if strings.Contains(state, "4.99.1") {
			break
		}
	}
	s.awaitClusterOperator("master-dns 4.99.1 True False False")
	if got := s.AwaitReady("masters").Generation; got != generation {
		t.Errorf("the upgrade took masters from generation %d to %d", generation, got)
	}
	// Once a later change is through, any write that the upgrade caused has been made too.
	s.move("etcd-0.c.example.test", "192.0.2.30")
	batches := s.aws.Batches()[writes:]
	if len(batches) != 1 || slices.ContainsFunc(batches[0].Changes, func(c route53model.Change) bool { return !strings.Contains(c.Set.Name, "etcd-0.") }) {
		t.Errorf("want only the later change to be written, got %+v", batches)
	}

	// must-gather runs this. It fails here, for the kinds that only OpenShift has, after it has gathered the rest.
	dir := t.TempDir()
	inspection := s.oc("adm", "inspect", "clusteroperator/master-dns", "--dest-dir", dir)
	for _, file := range []string{
		"cluster-scoped-resources/masterdns.operator.openshift.io/masterdnsoperatorconfigs/instance.yaml",
		"namespaces/openshift-master-dns/masterdns.operator.openshift.io/dnsendpoints/masters.yaml",
		"namespaces/openshift-master-dns/apps/deployments.yaml",
	} {
		if _, err := os.Stat(filepath.Join(dir, file)); err != nil {
			t.Errorf("%v\n%s", err, inspection.Stderr)
		}
	}
}

func TestAWSShortLivedCredentials(t *testing.T) {
	const role = "arn:aws:iam::123456789012:role/master-dns"
	s, _ := newOpenShiftOnAWS(t, "aws-sts")
	request := s.credentialsRequest("aws")
	var deployment appsv1.Deployment
	s.get(operatorName, &deployment)
	pod := deployment.Spec.Template.Spec
	var projection *corev1.ServiceAccountTokenProjection
	dir := mountPath(pod, func(v corev1.Volume) bool {
		if v.Projected != nil {
			projection = v.Projected.Sources[0].ServiceAccountToken
		}
		return v.Projected != nil
	})
	if projection == nil || projection.Audience != "openshift" || path.Join(dir, projection.Path) != request.CloudTokenPath ||
		!slices.Contains(request.ServiceAccountNames, pod.ServiceAccountName) {
		t.Fatalf("the pod's token, %v in %q, is not the one that %+v expects", projection, dir, request)
	}

	operator := s.StartOperator([]string{"AWS_ENDPOINT_URL=" + s.aws.URL})
	lab.Eventually(t, func() error {
		return lacks(s.Kubectl("", "get", "co", "master-dns", "-o", "jsonpath={..message}").Stdout, "create the Secret "+request.SecretRef.Name)
	})
	token := s.Kubectl("", "create", "token", pod.ServiceAccountName, "--audience", projection.Audience).OK(t)
	s.aws.AddRole(role, token)
	s.Apply(lab.Secret(request.SecretRef.Name, map[string]string{"credentials": fmt.Sprintf(
		"[default]\nsts_regional_endpoints = regional\nrole_arn = %s\nweb_identity_token_file = %s\n", role, lab.WriteFile(t, "token", token))}))
	s.move("etcd-0.c.example.test", "192.0.2.20")
	for _, call := range s.aws.Calls(route53model.Write) {
		if call.Role != role {
			t.Errorf("a write was made as %q", call.Role)
		}
	}
	version := strings.Fields(lab.Run(t, lab.Command(t, nil, lab.Binary(t, operatorName), "--version"), "").OK(t))[1]
	s.awaitClusterOperator("master-dns " + version + " True False False")
	if strings.Contains(operator.Log(), strings.TrimSpace(token)) {
		t.Error("the token is in the log")
	}
}

// awaitClusterOperator waits for a row of `oc get co`: the name, the version, Available, Progressing and Degraded.
func (s *site) awaitClusterOperator(row string) {
	s.t.Helper()
	lab.Eventually(s.t, func() error { return lacks(s.Kubectl("", "get", "co", "--no-headers").Stdout, row) })
}

// watchClusterOperator gives every later state, as its conditions and versions.
func (s *site) watchClusterOperator() iter.Seq[string] {
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion("config.openshift.io/v1")
	list.SetKind("ClusterOperatorList")
	var now metav1.PartialObjectMetadata
	s.read(&now, "co", "master-dns")
	from := &metav1.ListOptions{ResourceVersion: now.ResourceVersion, TimeoutSeconds: new(int64(3 * lab.Patience.Seconds()))}
	watch, err := s.Client.Watch(s.t.Context(), list, &client.ListOptions{Raw: from})
	lab.Must(s.t, err)
	return func(yield func(string) bool) {
		defer watch.Stop()
		for event := range watch.ResultChan() {
			var object struct {
				Status struct {
					Conditions []metav1.Condition
					Versions   []struct{ Version string }
				}
			}
			text, _ := json.Marshal(event.Object)
			if json.Unmarshal(text, &object) != nil {
				s.t.Fatalf("the watch gave %s", text)
			}
			state := fmt.Sprint(object.Status.Versions)
			for _, condition := range object.Status.Conditions {
				state += fmt.Sprintf(" %s=%s", condition.Type, condition.Status)
			}
			if !yield(state) {
				return
			}
		}
	}
}
