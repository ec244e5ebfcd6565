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
	"github.com/master-dns/master-dns-operator/pkg/version"
)

const (
	clusterOperatorName   = "master-dns"
	clusterOperatorPeriod = 5 * time.Minute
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
	next := nextClusterOperatorStatus(current.Status, conditions)
	if equality.Semantic.DeepEqual(current.Status, next) {
		return nil
	}
	if object.Object["status"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(&next); err != nil {
		return err
	}
	return wrap(t.client.Status().Update(ctx, object), "updating the ClusterOperator")
}

func nextClusterOperatorStatus(current clusterOperatorStatus, conditions []metav1.Condition) clusterOperatorStatus {
	next := clusterOperatorStatus{
		Conditions: slices.Clone(current.Conditions), Versions: current.Versions,
		RelatedObjects: []relatedObject{
			{Resource: "namespaces", Name: v1alpha1.Namespace},
			{Group: v1alpha1.GroupVersion.Group, Resource: v1alpha1.ConfigResource.Resource, Name: v1alpha1.ConfigName},
			{Group: v1alpha1.GroupVersion.Group, Resource: v1alpha1.DNSEndpointResource.Resource, Namespace: v1alpha1.Namespace},
		},
	}
	// In a release payload the cluster-version operator fills this in, and waits to see it here.
	release := []operandVersion{{Name: "operator", Version: cmp.Or(os.Getenv("RELEASE_VERSION"), version.String())}}
	for _, condition := range conditions {
		condition.ObservedGeneration, condition.LastTransitionTime = 0, metav1.Time{}
		switch {
		case condition.Type == v1alpha1.ConditionAvailable && slices.Contains([]string{string(v1alpha1.Removed), "Removing", reasonNoProvider}, condition.Reason):
			// An operator that was told to publish nothing needs no administrator, and must not hold up an upgrade.
			condition.Status = metav1.ConditionTrue
		case condition.Type == v1alpha1.ConditionProgressing && slices.Equal(current.Versions, release):
			// Following a Machine is everyday work, not a move between steady states.
			condition = metav1.Condition{Type: condition.Type, Status: metav1.ConditionFalse, Reason: reasonAsExpected}
		}
		meta.SetStatusCondition(&next.Conditions, condition)
	}
	setCondition(&next.Conditions, "Upgradeable", true, verdict{reason: reasonAsExpected}, 0)
	if meta.IsStatusConditionTrue(next.Conditions, v1alpha1.ConditionAvailable) && meta.IsStatusConditionFalse(next.Conditions, v1alpha1.ConditionProgressing) {
		next.Versions = release
	}
	return next
}
