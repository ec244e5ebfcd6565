package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/provider/open"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

// session is one run of one verb.
type session struct {
	options
	console

	// kube is nil when files stand in for the cluster.
	kube                *rest.Config
	client              *source.Client
	fromFiles, fromKube []source.Object
	connected           bool

	state    *source.State
	settings cluster.Settings
	// opened has every provider that the flags allow, once one is needed.
	opened []*target
}

const withoutAPIServer = "if it is down, add -f FILE, with an export or a config typed from memory (`oc masterdns pin --help` shows one)"

// connect reads the files, and prepares to read the cluster unless they stand in for it.
func (s *session) connect() (err error) {
	if s.connected {
		return nil
	}
	s.connected = true
	if s.fromFiles, err = source.ReadFiles(s.files, s.in); err != nil {
		return err
	}
	for _, warning := range source.Ignored(s.fromFiles) {
		s.tellf("warning: %s", warning)
	}
	if len(s.files) > 0 && !s.withCluster {
		return nil
	}
	s.kube, err = clientcmd.NewNonInteractiveDeferredLoadingClientConfig(s.kubeconfig, &s.overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return errors.New("there is no kubeconfig; set KUBECONFIG to read a cluster, or add -f FILE to work without one")
	}
	if err != nil {
		return fmt.Errorf("%w; correct the kubeconfig, or add -f FILE to work without a cluster", err)
	}
	s.kube.Timeout = s.requestTimeout
	s.client, err = source.NewClient(s.kube)
	return err
}

// read adds the cluster's objects of some topics to the State. Files have given all theirs already.
func (s *session) read(ctx context.Context, topics ...source.Topic) error {
	return s.readResources(ctx, source.NewState().Resources(topics...))
}

func (s *session) readResources(ctx context.Context, resources []source.Resource) (err error) {
	if err := s.connect(); err != nil || s.state != nil && (s.kube == nil || len(resources) == 0) {
		return err
	}
	if s.kube != nil {
		lists := make([][]source.Object, len(resources))
		group, ctx := errgroup.WithContext(ctx)
		for i, resource := range resources {
			group.Go(func() error {
				for object, err := range s.client.Objects(ctx, resource) {
					if err != nil {
						return s.explain(err)
					}
					lists[i] = append(lists[i], object)
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		s.fromKube = append(s.fromKube, slices.Concat(lists...)...)
	}
	s.state, err = source.FromObjects(s.objects())
	return err
}

// objects returns each object once. A file's replaces the cluster's.
func (s *session) objects() []source.Object {
	if s.kube == nil {
		return s.fromFiles
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(s.fromFiles, s.fromKube), func(object source.Object) bool {
		key := object.Key()
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// explain adds the next step to an error of the API server.
func (s *session) explain(err error) error {
	switch {
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w; use an account that may, or add -f FILE with an export", err)
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the API server at %s does not accept your credentials; log in again, or add -f FILE with an export", s.kube.Host)
	}
	cause := err
	for errors.Unwrap(cause) != nil {
		cause = errors.Unwrap(cause)
	}
	return fmt.Errorf("cannot read from the API server at %s (%w); %s", s.kube.Host, cause, withoutAPIServer)
}

// readCluster reads all that decides the records, and nothing that only a provider needs.
func (s *session) readCluster(ctx context.Context) error {
	s.fromKube = nil
	if err := s.read(ctx, source.Config, source.Endpoints, source.Platform, source.Machines, source.Clusters, source.ControlPlaneNodes); err != nil {
		return err
	}
	var more []source.Topic
	if s.config().Spec.NodeRecords == v1alpha1.Enabled {
		more = append(more, source.AllNodes)
	}
	if fleet := s.config().Spec.Fleet; fleet != nil && fleet.NamespaceSelector != nil {
		more = append(more, source.Namespaces)
	}
	return s.read(ctx, more...)
}

// config returns the config object. Before the operator is installed there is none, and an empty one stands in.
func (s *session) config() *v1alpha1.MasterDNSOperatorConfig {
	return cmp.Or(s.state.Config(), &v1alpha1.MasterDNSOperatorConfig{})
}

// load reads the cluster or the files, and resolves the settings.
func (s *session) load(ctx context.Context) error {
	if err := s.readCluster(ctx); err != nil {
		return err
	}
	return s.resolve()
}

func (s *session) resolve() (err error) {
	s.settings, err = cluster.Resolve(s.config().Spec, s.state.Discover())
	switch {
	case err == nil:
		return nil
	case s.state.Config() == nil && s.kube != nil:
		return fmt.Errorf("%w, and %w in a config file; give that with -f FILE --with-cluster", source.ErrNoConfig, err)
	case s.state.Config() == nil:
		return fmt.Errorf("%w in the files, and %w in one; `oc masterdns pin --help` shows one", source.ErrNoConfig, err)
	}
	for _, object := range s.fromFiles {
		if object.Kind == v1alpha1.ConfigKind.Kind {
			return fmt.Errorf("%s%w", object.Origin, err)
		}
	}
	return fmt.Errorf("the config is not valid: %w", err)
}

// secretNames returns the Secrets that the providers use.
func (s *session) secretNames() []string {
	var names []string
	for _, spec := range s.settings.Providers {
		if name := open.SecretName(spec); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// readAccess reads the agent's Service if a provider needs it, and the named Secrets and no others.
func (s *session) readAccess(ctx context.Context, secrets []string) error {
	var resources []source.Resource
	for _, resource := range s.state.Resources(source.Access) {
		if resource.Kind != "Secret" && slices.ContainsFunc(s.settings.Providers, isAgent) {
			resources = append(resources, resource)
		}
		for _, resource.Name = range secrets {
			if resource.Kind == "Secret" {
				resources = append(resources, resource)
			}
		}
	}
	return s.readResources(ctx, resources)
}

func isAgent(spec v1alpha1.Provider) bool { return spec.CoreDNS != nil }

// annotate sets an annotation on the cluster's config.
func (s *session) annotate(ctx context.Context, key, value string) error {
	var patch struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}
	metav1.SetMetaDataAnnotation(&patch.Metadata, key, value)
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	client, err := dynamic.NewForConfig(s.kube)
	if err == nil {
		_, err = client.Resource(v1alpha1.ConfigResource).Patch(ctx, v1alpha1.ConfigName, types.MergePatchType, body, metav1.PatchOptions{FieldManager: "kubectl-masterdns"})
	}
	return err
}

// recheck tells the operator, if there is one, that a zone has changed behind it.
func (s *session) recheck(ctx context.Context) {
	if s.kube == nil {
		return
	}
	if err := s.annotate(ctx, v1alpha1.RecheckAnnotation, time.Now().UTC().Format(time.RFC3339Nano)); err != nil && !apierrors.IsNotFound(err) {
		s.tellf("warning: the operator was not told, so it sees this change only at its next check for drift: %v", err)
	}
}
