package agent

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/filewatch"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/source"
	"github.com/master-dns/master-dns-operator/pkg/version"
)

// kube is one connection to the API server.
type kube struct {
	state  *source.State
	client *source.Client
	stop   context.CancelFunc
	// config is the last one that was read from the state.
	config *v1alpha1.MasterDNSOperatorConfig

	mu      sync.Mutex
	deleted []*v1alpha1.DNSEndpoint
}

// restConfig never falls back on another kubeconfig than the one that was named.
func (a *agent) restConfig() (*rest.Config, error) {
	load := rest.InClusterConfig
	if a.Kubeconfig != "" {
		load = func() (*rest.Config, error) {
			file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: a.Kubeconfig}).Load()
			if err != nil {
				return nil, err
			}
			return clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
		}
	}
	config, err := load()
	if errors.Is(err, rest.ErrNotInCluster) {
		return nil, errors.New("this is not a pod; give --kubeconfig or -f")
	}
	if err != nil {
		return nil, fmt.Errorf("--kubeconfig %s: %w", a.Kubeconfig, err)
	}
	config.Dial, config.UserAgent = a.dial, "master-dns-agent/"+version.String()
	return config, nil
}

// dial finds the API server's name among our own first: the node's resolver may be this very process, or not know it.
// On a node it tries the masters themselves last, or a wrong VIP would keep the agent from ever hearing of the right one.
func (a *agent) dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	// A watch through a VIP whose holder has died is silent. These probes end it within seconds.
	dialer := net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 2 * time.Second, Interval: time.Second, Count: 5}}
	try := func(address string, timeout time.Duration) bool {
		dialer.Timeout = timeout
		conn, err = dialer.DialContext(ctx, network, address)
		return err == nil
	}
	host, port, _ := net.SplitHostPort(address)
	table, _ := a.resolver.Table()
	known := record.AddressesOf(table.Sets(record.FoldName(host)))
	tryKnown := func(address netip.Addr) bool { return try(net.JoinHostPort(address.String(), port), 3*time.Second) }
	if slices.ContainsFunc(known, tryKnown) || len(known) == 0 && try(address, 10*time.Second) {
		return conn, nil
	}
	if first := err; a.Role == "" || !slices.ContainsFunc(table.Members(), tryKnown) {
		return nil, first
	}
	return conn, nil
}

// connect follows the API server that the kubeconfig names now. On an error, any earlier connection stays.
func (a *agent) connect(ctx context.Context) (*rest.Config, error) {
	config, err := a.restConfig()
	if err != nil {
		return nil, err
	}
	client, err := source.NewClient(config)
	if err != nil {
		return nil, fmt.Errorf("--kubeconfig %s: %w", a.Kubeconfig, err)
	}
	if a.kube != nil {
		a.kube.stop()
	}
	k := &kube{state: source.NewState(), client: client}
	ctx, k.stop = context.WithCancel(ctx)
	watcher := source.NewWatcher(k.state, client, func(event source.Event) {
		if event.DeletionSeen && event.Endpoint != nil {
			k.noteDeletion(ctx, event.Endpoint)
		}
		filewatch.Signal(a.clusterChanged)
	})
	watcher.Follow(source.Config, source.Endpoints)
	go watcher.Run(ctx)
	a.kube = k
	return config, nil
}

func (a *agent) reconnect(ctx context.Context) {
	_, err := a.connect(ctx)
	a.reportKubeconfig(ctx, err)
}

// reportKubeconfig has a kubeconfig that failed tried again. A kubelet writes its own before it has the certificate
// that it names, and does not touch it when that comes.
func (a *agent) reportKubeconfig(ctx context.Context, err error) {
	a.connectAgain = nil
	if a.report(ctx, kubeconfigInput, err); err != nil {
		a.connectAgain = time.After(2 * time.Second)
	}
}

// noteDeletion notes that a person deleted a DNSEndpoint of their own, unless it went in an uninstall.
func (k *kube) noteDeletion(ctx context.Context, object *v1alpha1.DNSEndpoint) {
	if cluster.IsOperatorSource(object.Name) && !object.Spec.ControlPlane.Deleted {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	uninstalling, err := k.client.IsBeingRemoved(ctx, v1alpha1.DNSEndpointResource.GroupResource().String(), v1alpha1.Namespace)
	if err != nil {
		logr.FromContextOrDiscard(ctx).Info("Cannot tell a deletion from an uninstall", "object", object.Name, "cause", err.Error())
	} else if !uninstalling {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.deleted = append(k.deleted, object)
	}
}

// isCurrent reports whether the state is what the API server has now.
func (k *kube) isCurrent() bool {
	return k != nil && k.state.Known(source.Config, source.Endpoints) && len(k.state.Errors()) == 0
}

// isBlank reports whether a config is still as a first install makes it, on a platform that tells of no VIP.
func isBlank(config *v1alpha1.MasterDNSOperatorConfig) bool {
	return equality.Semantic.DeepEqual(config.Spec, v1alpha1.ConfigSpec{}) && len(config.Status.Discovered.APIVIPs) == 0
}

// readCluster brings the memory up to the API server's word.
func (a *agent) readCluster(ctx context.Context) {
	k := a.kube
	if !k.state.Known(source.Config, source.Endpoints) {
		return
	}
	before := a.memory.config
	if config := k.state.Config(); config != nil && config != k.config {
		if k.config = config; before == nil || !isFromFile(before) || !isBlank(config) {
			a.report(ctx, configInput, a.memory.setConfig(config, false))
		}
	}
	// The list comes first: a deletion is noted before any later object of that name can be in it.
	objects := k.state.Endpoints()
	k.mu.Lock()
	deleted := k.deleted
	k.deleted = nil
	k.mu.Unlock()
	for _, gone := range deleted {
		delete(a.memory.entries, gone.Name)
		objects = slices.DeleteFunc(objects, func(object *v1alpha1.DNSEndpoint) bool { return object.UID == gone.UID })
	}
	a.memory.observe(objects, before != a.memory.config)
}
