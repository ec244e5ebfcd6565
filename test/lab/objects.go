package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
)

func parseObjects(t T, documents []string) []*unstructured.Unstructured {
	t.Helper()
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(strings.Join(documents, "\n---\n")))
	for {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		if Must(t, err); len(object.Object) > 0 {
			objects = append(objects, object)
		}
	}
}

// Apply creates or updates objects from YAML, and then their status if the YAML has one.
func (c *Cluster) Apply(documents ...string) {
	c.t.Helper()
	Must(c.t, c.TryApply(documents...))
}

// TryApply is Apply, returning the API server's refusal.
func (c *Cluster) TryApply(documents ...string) error {
	c.t.Helper()
	ctx := context.Background()
	for _, object := range parseObjects(c.t, documents) {
		status, hasStatus := object.Object["status"]
		delete(object.Object, "status")
		err := c.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("lab"), client.ForceOwnership)
		if err == nil && hasStatus {
			value, _ := json.Marshal(status)
			patch := fmt.Appendf(nil, `[{"op": "add", "path": "/status", "value": %s}]`, value)
			err = c.Client.Status().Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch))
		}
		if err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

// Delete deletes the objects that the YAML names. One with a finalizer stays until Apply takes that off.
func (c *Cluster) Delete(documents ...string) {
	c.t.Helper()
	for _, object := range parseObjects(c.t, documents) {
		Must(c.t, client.IgnoreNotFound(c.Client.Delete(context.Background(), object)))
	}
}

// Endpoint returns a DNSEndpoint of the operator's namespace.
func (c *Cluster) Endpoint(name string) (*v1alpha1.DNSEndpoint, error) {
	object := &v1alpha1.DNSEndpoint{}
	return object, c.Client.Get(context.Background(), client.ObjectKey{Namespace: v1alpha1.Namespace, Name: name}, object)
}

// OperatorConfig returns the config object.
func (c *Cluster) OperatorConfig() (*v1alpha1.MasterDNSOperatorConfig, error) {
	object := &v1alpha1.MasterDNSOperatorConfig{}
	return object, c.Client.Get(context.Background(), client.ObjectKey{Name: v1alpha1.ConfigName}, object)
}

// AwaitReady waits until a DNSEndpoint's current generation is Ready, and returns it.
func (c *Cluster) AwaitReady(name string) (object *v1alpha1.DNSEndpoint) {
	c.t.Helper()
	Eventually(c.t, func() (err error) {
		if object, err = c.Endpoint(name); err != nil {
			return err
		}
		if object.Status.ObservedGeneration != object.Generation || !meta.IsStatusConditionTrue(object.Status.Conditions, v1alpha1.ConditionReady) {
			return fmt.Errorf("%s is not Ready at generation %d: %+v", name, object.Generation, object.Status)
		}
		return nil
	})
	return object
}
