package install_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/test/lab"
)

func TestEveryOverlayApplies(t *testing.T) {
	s := newSite(t)
	// The first ones must need none of OpenShift's or Prometheus's APIs.
	for _, overlay := range []string{"kubernetes", "on-node", "base"} {
		s.Install("manifests/" + overlay)
		s.checkPods(operatorName)
	}
	s.Install("manifests/coredns")
	s.checkPods("master-dns-agent")

	s.InstallCRDs(credentialsRequests, serviceMonitors, prometheusRules, lab.ClusterOperators)
	for _, overlay := range []string{"aws", "openstack", "payload", "aws-sts"} {
		s.Install("manifests/" + overlay)
		s.checkPods(operatorName)
	}
	if got := s.credentialsRequest("openstack").SecretRef; got.Name != "openstack-credentials" || got.Namespace != v1alpha1.Namespace {
		t.Errorf("OpenStack's credentials go to %v, where Designate does not look", got)
	}

	before := s.Kubectl("", "get", "deployments", "-o", "yaml").OK(t)
	for overlay, prometheus := range map[string]string{"monitoring": "openshift-monitoring", "monitoring-kubernetes": "monitoring"} {
		s.Install("manifests/" + overlay)
		lab.Eventually(t, func() error {
			return lacks(s.Kubectl("", "auth", "can-i", "watch", "endpointslices", "--as", "system:serviceaccount:"+prometheus+":prometheus-k8s").Stdout, "yes")
		})
	}
	if s.Kubectl("", "get", "deployments", "-o", "yaml").OK(t) != before {
		t.Error("adding monitoring undid another overlay")
	}
	lab.Must(t, lacks(s.Kubectl("", "get", "configmaps", "-A", "-l", "console.openshift.io/dashboard=true").OK(t), "openshift-config-managed"))
	lab.Must(t, lacks(s.Kubectl("", "get", "configmaps", "-l", "grafana_dashboard=1").OK(t), "grafana-dashboard-master-dns"))

	// The check above would mean nothing in a namespace that admits anything.
	plain := s.Kubectl("", "run", "plain", "--image", "none", "--dry-run=server", "--overrides", `{"spec": {"serviceAccountName": "`+operatorName+`"}}`)
	lab.Must(t, lacks(plain.Stderr, `violates PodSecurity "restricted`))
}

// checkPods does what is left to controllers and kubelets: it creates a Deployment's pod, and follows what points at it.
func (s *site) checkPods(name string) {
	s.t.Helper()
	var deployment appsv1.Deployment
	s.get(name, &deployment)
	pod := &corev1.Pod{ObjectMeta: deployment.Spec.Template.ObjectMeta, Spec: deployment.Spec.Template.Spec}
	pod.Name, pod.Namespace = name, v1alpha1.Namespace
	lab.Must(s.t, s.Client.Create(s.t.Context(), pod, client.DryRunAll))
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
		for _, term := range affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			if !slices.Contains(term.MatchLabelKeys, appsv1.DefaultDeploymentUniqueLabelKey) {
				s.t.Errorf("on a single node, an old pod of %s would keep its successor from being scheduled", name)
			}
		}
	}
	container := pod.Spec.Containers[0]
	program := lab.Binary(s.t, filepath.Base(container.Command[0]))
	lab.Run(s.t, lab.Command(s.t, nil, program, append(container.Args, "--version")...), "").OK(s.t)

	var service corev1.Service
	var policy networkingv1.NetworkPolicy
	s.get(name, &service)
	s.get(name, &policy)
	for _, selector := range []labels.Set{service.Spec.Selector, policy.Spec.PodSelector.MatchLabels} {
		if !selector.AsSelector().Matches(labels.Set(pod.Labels)) {
			s.t.Errorf("%s does not select the pods of %s", selector, name)
		}
	}
	var served, allowed []string
	for _, port := range container.Ports {
		if slices.ContainsFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.TargetPort.StrVal == port.Name }) {
			served = append(served, fmt.Sprint(port.ContainerPort, port.Protocol))
		}
	}
	for _, port := range policy.Spec.Ingress[0].Ports {
		allowed = append(allowed, fmt.Sprint(port.Port.IntVal, *port.Protocol))
	}
	if !slices.Equal(served, allowed) || len(served) != len(service.Spec.Ports) {
		s.t.Errorf("the Service %s reaches %v, and the NetworkPolicy allows %v", name, served, allowed)
	}

	secret := service.Annotations["service.beta.openshift.io/serving-cert-secret-name"]
	dir := mountPath(pod.Spec, func(v corev1.Volume) bool { return v.Secret != nil && v.Secret.SecretName == secret })
	if !slices.Contains(container.Args, "--metrics-cert-dir="+dir) {
		s.t.Errorf("%s does not read the Secret %q: %s", name, secret, strings.Join(container.Args, " "))
	}
}

// mountPath returns where the first container sees a volume, or "".
func mountPath(pod corev1.PodSpec, is func(corev1.Volume) bool) string {
	for _, mount := range pod.Containers[0].VolumeMounts {
		if slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name && is(v) }) {
			return mount.MountPath
		}
	}
	return ""
}
