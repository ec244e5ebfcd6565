// Package externaldns hands records to a running external-dns, in one DNSEndpoint of its API group.
package externaldns

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/external-dns/endpoint"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/internal/endpoints"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	apiVersion     = "externaldns.k8s.io/v1alpha1"
	requestTimeout = 30 * time.Second
	// defaultNamespace is not ours, which an uninstall deletes: external-dns would then delete the records.
	defaultNamespace = metav1.NamespaceSystem
	// providerLabel lets each external-dns select its own view's mirror.
	providerLabel = "masterdns.operator.openshift.io/provider"
)

// mirror is external-dns's DNSEndpoint, less its status, which a write leaves alone.
type mirror struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Endpoints []*endpoint.Endpoint `json:"endpoints"`
	} `json:"spec"`
}

type zone struct {
	client          rest.Interface
	namespace, name string
	labels          map[string]string
	calls           *provider.Calls
}

// Open checks that the mirror can be read. The result is also a Lister and an Adapter.
func Open(ctx context.Context, spec v1alpha1.ExternalDNS, env provider.Env, kube *rest.Config) (provider.Zone, error) {
	if kube == nil {
		return nil, provider.Errorf(provider.Misconfigured, "the externalDNS provider writes to the API server, and there is none; use another provider meanwhile")
	}
	config := dynamic.ConfigFor(kube)
	config.ContentType, config.AcceptContentTypes, config.Timeout = "application/json", "application/json", requestTimeout
	config.GroupVersion = &schema.GroupVersion{}
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, provider.Errorf(provider.Misconfigured, "the kubeconfig is not usable: %w", err)
	}
	z := &zone{
		client: client, namespace: cmp.Or(spec.Namespace, defaultNamespace), name: "master-dns-" + env.Name, calls: env.Calls,
		labels: map[string]string{"app.kubernetes.io/managed-by": "master-dns-operator", providerLabel: env.Name},
	}
	if _, err := z.get(ctx, "open"); err != nil {
		return nil, err
	}
	return z, nil
}

func (z *zone) Info() provider.Info {
	return provider.Info{ID: "externalDNS/" + z.namespace + "/" + z.name, Atomic: true, HandsOver: true}
}

func (z *zone) request(method string) *rest.Request {
	return z.client.Verb(method).AbsPath("/apis", apiVersion).Namespace(z.namespace).Resource("dnsendpoints").MaxRetries(0)
}

// get returns an object with no resourceVersion if there is none yet.
func (z *zone) get(ctx context.Context, operation string) (*mirror, error) {
	object := &mirror{TypeMeta: metav1.TypeMeta{APIVersion: apiVersion, Kind: "DNSEndpoint"}}
	return object, z.calls.Do(ctx, operation, func() error {
		result := z.request(http.MethodGet).Name(z.name).Do(ctx)
		if err := result.Error(); isAbsent(err, z.name) {
			object.Name, object.Labels = z.name, maps.Clone(z.labels)
			return nil
		} else if err != nil {
			return z.explain(err)
		}
		body, _ := result.Raw()
		return json.Unmarshal(body, object)
	})
}

// isAbsent tells a missing object from a missing CRD, which is also a 404.
func isAbsent(err error, name string) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) &&
		status.ErrStatus.Details != nil && status.ErrStatus.Details.Name == name
}

func (z *zone) Read(ctx context.Context, names []record.Name) ([]record.Set, error) {
	object, err := z.get(ctx, "read")
	return endpoints.NewIndex(object.Spec.Endpoints).Sets(endpoints.At(names...), endpoints.ToSet), err
}

func (z *zone) List(ctx context.Context, _ string) ([]record.Set, string, error) {
	object, err := z.get(ctx, "list")
	return endpoints.NewIndex(object.Spec.Endpoints).Sets(endpoints.IsTXT, endpoints.ToSet), "", err
}

// Adapt changes nothing. It is here so that providerSpecific reaches external-dns.
func (*zone) Adapt(_ context.Context, sets []record.Set) ([]record.Set, error) { return sets, nil }

// Apply compares each Before with a fresh copy, and the API server refuses the write if that copy is no longer current.
func (z *zone) Apply(ctx context.Context, changes []record.Change) (provider.Receipt, error) {
	object, err := z.get(ctx, "read")
	if err != nil {
		return "", err
	}
	index := endpoints.NewIndex(object.Spec.Endpoints)
	if err := swap(index, changes); err != nil {
		return "", provider.Errorf(provider.Stale, "DNSEndpoint %s changed since it was read: %w", z.name, err)
	}
	object.Spec.Endpoints, object.ManagedFields = index.Select(endpoints.All), nil
	body, err := json.Marshal(object)
	if err != nil {
		return "", fmt.Errorf("encoding DNSEndpoint %s: %w", z.name, err)
	}
	request := z.request(http.MethodPost)
	if object.ResourceVersion != "" {
		request = z.request(http.MethodPut).Name(z.name)
	}
	return "", z.calls.Do(ctx, "write", func() error {
		return z.explain(request.SetHeader("Content-Type", "application/json").Body(body).Do(ctx).Error())
	})
}

func swap(index endpoints.Index, changes []record.Change) error {
	for _, change := range changes {
		if before := change.Before; before != nil {
			key := endpoints.KeyOf(*before)
			if index[key] == nil || !endpoints.ToSet(index[key]).Satisfies(*before) {
				return fmt.Errorf("%s %s is not as it was", before.Name, before.Type)
			}
			delete(index, key)
		}
	}
	for _, change := range changes {
		after := change.After
		if after == nil {
			continue
		}
		rivals := []record.Type{after.Type, record.CNAME}
		if after.Type == record.CNAME {
			rivals = record.Writable()
		}
		for _, kind := range rivals {
			if index[endpoints.Key{Name: after.Name, Type: kind}] != nil {
				return fmt.Errorf("%s %s exists", after.Name, kind)
			}
		}
		index[endpoints.KeyOf(*after)] = endpoints.FromSet(*after)
	}
	return nil
}

func (z *zone) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || isAbsent(err, z.name):
		return provider.Errorf(provider.Stale, "DNSEndpoint %s changed since it was read", z.name)
	case isAbsent(err, z.namespace):
		return provider.Errorf(provider.Misconfigured, "the namespace %s does not exist; create it, or correct externalDNS.namespace", z.namespace)
	case apierrors.IsNotFound(err):
		return provider.Errorf(provider.Misconfigured, "the CRD dnsendpoints.externaldns.k8s.io is not installed; install it, and run external-dns with --source=crd")
	case apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err):
		return provider.Errorf(provider.Misconfigured, "%w; grant get, create and update on dnsendpoints.externaldns.k8s.io", err)
	case apierrors.IsTooManyRequests(err):
		return provider.Errorf(provider.Throttled, "the API server asks for a slower pace")
	case apierrors.IsRequestEntityTooLargeError(err) || strings.Contains(err.Error(), "too large") || strings.Contains(err.Error(), "larger than max"):
		return provider.Errorf(provider.OverQuota, "DNSEndpoint %s would be larger than the API server stores; publish this many records through another provider", z.name)
	case apierrors.IsInvalid(err) || apierrors.IsBadRequest(err):
		return provider.Errorf(provider.Rejected, "the API server refused DNSEndpoint %s: %.400s", z.name, err.Error())
	}
	return provider.Unreachable("the API server", err)
}
