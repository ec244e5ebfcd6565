package controller

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/version"
)

const (
	clusterOperatorName   = "master-dns"
	clusterOperatorPeriod = 5 * time.Minute
	rolloutPeriod         = time.Second
)

var clusterOperatorKind = schema.GroupVersionKind{Group: "config.openshift.io", Version: "v1", Kind: "ClusterOperator"}

// clusterOperatorStatus is OpenShift's, written out so that its large API package need not be linked.
type clusterOperatorStatus struct {
	Conditions     []metav1.Condition `json:"conditions"`
	Versions       []operandVersion   `json:"versions,omitempty"`
	RelatedObjects []relatedObject    `json:"relatedObjects"`
}

type operandVersion struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type relatedObject struct {
	Group     string `json:"group"`
	Resource  string `json:"resource"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// reportClusterOperator mirrors the config's conditions, where OpenShift's ClusterOperator API exists.
func (t *term) reportClusterOperator(ctx context.Context, conditions []metav1.Condition) error {
	if !t.state.HasAPI("clusteroperators." + clusterOperatorKind.Group) {
		return nil
	}
	// There is no watch on it, so a deleted one comes back within this time.
	t.configStatus.AddAfter(v1alpha1.ConfigName, clusterOperatorPeriod)
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(clusterOperatorKind)
	err := t.client.Get(ctx, client.ObjectKey{Name: clusterOperatorName}, object)
	if apierrors.IsNotFound(err) {
		object.SetName(clusterOperatorName)
		object.Object["spec"] = struct{}{}
		err = t.client.Create(ctx, object)
	}
	var current struct {
		Status clusterOperatorStatus `json:"status"`
	}
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &current)
	}
	if err != nil {
		return wrap(err, "reading the ClusterOperator")
	}
	// In a release payload the cluster-version operator fills this in, and waits to see it here.
	release := []operandVersion{{Name: "operator", Version: cmp.Or(os.Getenv("RELEASE_VERSION"), version.String())}}
	// Following a Machine is everyday work. Only a new version's first publishing is a move between steady states.
	rollingOut := !slices.Equal(current.Status.Versions, release) && t.mastersPending()
	if rollingOut {
		t.configStatus.AddAfter(v1alpha1.ConfigName, rolloutPeriod)
	}
	next := nextClusterOperatorStatus(current.Status, conditions, rollingOut)
	if !rollingOut && meta.IsStatusConditionTrue(next.Conditions, v1alpha1.ConditionAvailable) {
		next.Versions = release
	}
	if equality.Semantic.DeepEqual(current.Status, next) {
		return nil
	}
	if object.Object["status"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(&next); err != nil {
		return err
	}
	return wrap(t.client.Status().Update(ctx, object), "updating the ClusterOperator")
}

// mastersPending reports whether this leader has yet to hear what the providers make of the cluster's names.
func (t *term) mastersPending() bool {
	settings := t.settings.Load()
	if settings == nil || settings.State != v1alpha1.Managed || len(settings.Providers) == 0 {
		return false
	}
	report, found := t.publisher.Report(v1alpha1.Masters), t.findings.get(v1alpha1.Masters)
	if len(report.Names) == 0 || found.awaitsZone {
		return settings.AutomaticUpdates && found.fault == ""
	}
	unanswered := func(at v1alpha1.RecordAtProvider) bool {
		return at.State == v1alpha1.Pending || at.State == v1alpha1.Failed
	}
	return slices.ContainsFunc(report.Names, func(name publish.NameReport) bool {
		return name.Claim != nil && slices.ContainsFunc(name.At, unanswered)
	})
}

func nextClusterOperatorStatus(current clusterOperatorStatus, conditions []metav1.Condition, rollingOut bool) clusterOperatorStatus {
	next := clusterOperatorStatus{
		Conditions: slices.Clone(current.Conditions), Versions: current.Versions,
		RelatedObjects: []relatedObject{
			{Resource: "namespaces", Name: v1alpha1.Namespace},
			{Group: v1alpha1.GroupVersion.Group, Resource: v1alpha1.ConfigResource.Resource, Name: v1alpha1.ConfigName},
			{Group: v1alpha1.GroupVersion.Group, Resource: v1alpha1.DNSEndpointResource.Resource, Namespace: v1alpha1.Namespace},
		},
	}
	for _, condition := range conditions {
		condition.ObservedGeneration, condition.LastTransitionTime = 0, metav1.Time{}
		// An operator that was told to publish nothing needs no administrator, and must not hold up an upgrade.
		if condition.Type == v1alpha1.ConditionAvailable && slices.Contains([]string{string(v1alpha1.Removed), "Removing", reasonNoProvider}, condition.Reason) {
			condition.Status = metav1.ConditionTrue
		}
		if condition.Type != v1alpha1.ConditionProgressing {
			meta.SetStatusCondition(&next.Conditions, condition)
		}
	}
	progress := verdict{reason: reasonAsExpected}
	if rollingOut {
		progress = verdict{reasonPending, "this version has not yet confirmed the records of DNSEndpoint masters"}
	}
	setCondition(&next.Conditions, v1alpha1.ConditionProgressing, rollingOut, progress, 0)
	setCondition(&next.Conditions, "Upgradeable", true, verdict{reason: reasonAsExpected}, 0)
	return next
}
