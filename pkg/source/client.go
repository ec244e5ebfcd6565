package source

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
)

const pageSize = "250"

// Client reads objects as raw JSON, a page or an event at a time, so that nothing is held but what a table keeps.
type Client struct{ rest *rest.RESTClient }

// NewClient returns a client for an API server.
func NewClient(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	client, err := rest.UnversionedRESTClientFor(config)
	return &Client{rest: client}, err
}

func (c *Client) request(r Resource, version string) *rest.Request {
	prefix := "/apis/" + r.Group
	if r.Group == "" {
		prefix = "/api"
	}
	request := c.rest.Get().AbsPath(prefix, version).NamespaceIfScoped(r.Namespace, r.Namespace != "").Resource(r.Plural)
	if r.Name != "" {
		request.Param("fieldSelector", "metadata.name="+r.Name)
	}
	if r.Labels != "" {
		request.Param("labelSelector", r.Labels)
	}
	return request
}

// metadataOnly spares us the schemas of CRDs, which are large.
func metadataOnly(request *rest.Request, r Resource, as string) *rest.Request {
	if r.Topic != definitions {
		return request
	}
	return request.SetHeader("Accept", "application/json;as="+as+";g=meta.k8s.io;v=v1")
}

// position is where a watch carries on from a list.
type position struct{ version, resourceVersion string }

// list yields a resource's objects as of now, from the first version that is served, and fills in at.
func (c *Client) list(ctx context.Context, r Resource, at *position) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		versions, next := r.Versions, ""
		for {
			var page struct {
				Metadata metav1.ListMeta   `json:"metadata"`
				Items    []json.RawMessage `json:"items"`
			}
			request := metadataOnly(c.request(r, versions[0]), r, "PartialObjectMetadataList").Param("limit", pageSize)
			if next != "" {
				request.Param("continue", next)
			}
			result := request.Do(ctx)
			err := result.Error()
			if apierrors.IsNotFound(err) && len(versions) > 1 {
				versions = versions[1:]
				continue
			}
			if body, _ := result.Raw(); err == nil {
				err = json.Unmarshal(body, &page)
			}
			if err != nil {
				yield(Object{}, fmt.Errorf("listing %s: %w", schema.GroupResource{Group: r.Group, Resource: r.Plural}, err))
				return
			}
			for _, raw := range page.Items {
				object, err := ParseObject(raw)
				object.SetGroupVersionKind(schema.GroupVersionKind{Group: r.Group, Version: versions[0], Kind: r.Kind})
				if !yield(object, err) {
					return
				}
			}
			*at = position{version: versions[0], resourceVersion: page.Metadata.ResourceVersion}
			if next = page.Metadata.Continue; next == "" {
				return
			}
		}
	}
}

// Objects yields a resource's objects as of now. An API that is not installed has none.
// The JSON of a built-in kind lacks apiVersion and kind; the Object has them.
func (c *Client) Objects(ctx context.Context, r Resource) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		for object, err := range c.list(ctx, r, &position{}) {
			if apierrors.IsNotFound(err) || !yield(object, err) {
				return
			}
		}
	}
}

// IsBeingRemoved asks, past every cache, whether a CRD or a namespace is being deleted or has gone.
// Objects that go with one of those were not deleted by a person who meant their records to go.
func (c *Client) IsBeingRemoved(ctx context.Context, crdName, namespace string) (bool, error) {
	paths := []string{"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/" + crdName}
	if namespace != "" {
		paths = append(paths, "/api/v1/namespaces/"+namespace)
	}
	for _, path := range paths {
		var code int
		request := metadataOnly(c.rest.Get().AbsPath(path), Resource{Topic: definitions}, "PartialObjectMetadata")
		body, err := request.Do(ctx).StatusCode(&code).Raw()
		if code == http.StatusNotFound {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		if object, err := ParseObject(body); err != nil || object.DeletionTimestamp != nil {
			return err == nil, err
		}
	}
	return false, nil
}
