// Package controller has the operator's loops. Watches fill a source.State; the members loops write the operator's
// DNSEndpoints from it; the feed hands every DNSEndpoint to the publisher; and the status loops report back.
package controller

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/net/http/httpproxy"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/daemon"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/source"
	"github.com/master-dns/master-dns-operator/pkg/version"
)

// operator is what lasts as long as the process.
type operator struct {
	kube     *rest.Config
	client   client.Client
	reader   *source.Client
	logLevel *daemon.LogLevel
	metrics  *metrics
}

// Run is the operator. It returns when the context ends, or if it cannot start; never because the API server is away.
func Run(ctx context.Context, kube *rest.Config, options *daemon.Options) error {
	log := logr.FromContextOrDiscard(ctx)
	ctrllog.SetLogger(log)
	kube = rest.CopyConfig(kube)
	// The API server's own fairness paces us. A client's limit would only delay the change that matters.
	kube.QPS, kube.UserAgent = -1, "master-dns-operator/"+version.String()
	// HTTPS_PROXY is meant for the providers. Only a kubeconfig's proxy-url sends the API server's requests through one.
	if kube.Proxy == nil && httpproxy.FromEnvironment().HTTPSProxy != "" {
		kube.Proxy = http.ProxyURL(nil)
	}
	noticeDeadServers()
	o := &operator{kube: kube, logLevel: &options.LogLevel, metrics: newMetrics()}
	var err error
	if o.client, err = newClient(kube); err != nil {
		return fmt.Errorf("making a client: %w", err)
	}
	if o.reader, err = source.NewClient(kube); err != nil {
		return fmt.Errorf("making a client: %w", err)
	}
	if err := options.Serve(ctx, kube, o.metrics.registry, func() error { return nil }); err != nil {
		return err
	}
	log.Info("Started", "version", version.String())
	return elect(ctx, kube, identity(options.HealthAddress), o.lead)
}

// noticeDeadServers has a silent connection given up after 5 s, and not 45: our API server may have died with the master
// whose name we are to change. These variables are client-go's only way to set that.
func noticeDeadServers() {
	for name, seconds := range map[string]string{"HTTP2_READ_IDLE_TIMEOUT_SECONDS": "2", "HTTP2_PING_TIMEOUT_SECONDS": "3"} {
		_ = os.Setenv(name, cmp.Or(os.Getenv(name), seconds)) // It fails only on a malformed name.
	}
}

// newClient returns a client for the few kinds that we write, which needs no discovery.
func newClient(kube *rest.Config) (client.Client, error) {
	scheme, mapper := runtime.NewScheme(), meta.NewDefaultRESTMapper(nil)
	builder := runtime.NewSchemeBuilder(v1alpha1.AddToScheme, corev1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, err
	}
	mapper.Add(v1alpha1.ConfigKind, meta.RESTScopeRoot)
	mapper.Add(clusterOperatorKind, meta.RESTScopeRoot)
	mapper.Add(v1alpha1.DNSEndpointKind, meta.RESTScopeNamespace)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Event"), meta.RESTScopeNamespace)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("ConfigMap"), meta.RESTScopeNamespace)
	kube = rest.CopyConfig(kube)
	kube.Timeout = time.Minute
	return client.New(kube, client.Options{Scheme: scheme, Mapper: mapper})
}

// term is one spell as leader. Each starts from nothing, so that no memory outlives an etcd restore.
type term struct {
	*operator
	log       logr.Logger
	state     *source.State
	watcher   *source.Watcher
	publisher *publish.Publisher

	// settings are those that the publisher has, or nil while there are none.
	settings atomic.Pointer[cluster.Settings]
	feed     feed
	findings findings
	prober   prober
	// installed belongs to the config's loop.
	installed bool

	// This cluster's own objects have loops of their own, so that a fleet never delays them.
	ownMembers, fleetMembers *loop
	ownStatus, otherStatus   *loop
	configStatus             *loop
}

func (o *operator) lead(ctx context.Context) {
	t := &term{operator: o, log: logr.FromContextOrDiscard(ctx), state: source.NewState()}
	t.watcher = source.NewWatcher(t.state, o.reader, func(event source.Event) { t.handle(ctx, event) })
	t.publisher = publish.New(observer{t}, time.Now, rand.Uint64())
	t.ownMembers, t.fleetMembers = newLoop(t.reconcileOwn, 2), newLoop(t.reconcileFleet, 4)
	t.ownStatus, t.otherStatus = newLoop(t.reconcileStatus, 1), newLoop(t.reconcileStatus, 2)
	t.configStatus = newLoop(t.reconcileConfig, 1)
	t.follow(nil)

	o.metrics.term.Store(t)
	defer o.metrics.term.Store(nil)
	var running sync.WaitGroup
	for _, run := range []func(context.Context){
		t.watcher.Run, t.publisher.Run, t.probe,
		t.ownMembers.run, t.fleetMembers.run, t.ownStatus.run, t.otherStatus.run, t.configStatus.run,
	} {
		running.Go(func() { run(ctx) })
	}
	running.Wait()
}

// follow watches what the settings need, and no more: every Node, and every namespace, only when asked.
func (t *term) follow(settings *cluster.Settings) {
	topics := []source.Topic{
		source.Config, source.Endpoints, source.Platform, source.Access, source.Egress, source.Machines, source.Clusters, source.ControlPlaneNodes,
	}
	if settings != nil && settings.NodeRecords {
		topics = append(topics, source.AllNodes)
	}
	if settings != nil && settings.Fleet != nil && !settings.Fleet.Namespaces.Empty() {
		topics = append(topics, source.Namespaces)
	}
	t.watcher.Follow(topics...)
}
