// Package agent is master-dns-agent's main loop. It follows the cluster, the files, the pins and mDNS, and turns what
// they say into the resolver's table, the snapshot, and the plan for HAProxy and keepalived.
package agent

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/daemon"
	"github.com/master-dns/master-dns-operator/pkg/filewatch"
	"github.com/master-dns/master-dns-operator/pkg/mdns"
	"github.com/master-dns/master-dns-operator/pkg/node"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/resolver"
	"github.com/master-dns/master-dns-operator/pkg/snapshot"
	"github.com/master-dns/master-dns-operator/pkg/source"
	"github.com/master-dns/master-dns-operator/pkg/version"
)

// maxLoggedChanges is the number of names above which one log line stands for them all.
const maxLoggedChanges = 10

// Options are the agent's flags.
type Options struct {
	Daemon     *daemon.Options
	Kubeconfig string
	Files      []string
	Listen     string
	// StateDir is empty for an agent that keeps nothing on disk.
	StateDir string
	// ResolvConf has no Path for an agent that does not forward.
	ResolvConf resolver.ResolvConf
	// Role is empty for an agent that is not part of a node.
	Role node.Role
	// NodeName is empty for the host name, which a node may get only after the agent has started.
	NodeName string
}

func (o Options) hasCluster() bool { return o.Kubeconfig != "" || len(o.Files) == 0 }

// agent's fields belong to the loop's goroutine, but for those that are safe for concurrent use.
type agent struct {
	Options
	resolver  *resolver.Resolver
	forwarder *resolver.Forwarder
	metrics   metrics
	faults    node.Faults

	kube           *kube
	clusterChanged chan struct{}
	connectAgain   <-chan time.Time
	memory         memory
	// published is the memory that the answers were last made from.
	published memory
	toSave    chan memory
	pins      map[record.Name]record.Pin
	upstreams []netip.AddrPort

	neighbours  neighbours
	plan        node.Plan
	planWritten bool
	planAgain   <-chan time.Time
}

// changes are the files and addresses that are followed. One that is not is nil.
type changes struct{ files, kubeconfig, pins, resolvConf, addresses <-chan struct{} }

// Run serves DNS until the context ends.
func Run(ctx context.Context, options Options) error {
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	a := &agent{Options: options, clusterChanged: make(chan struct{}, 1), toSave: make(chan memory, 1)}
	defer close(a.toSave)
	if a.ResolvConf.Path != "" {
		a.forwarder = resolver.NewForwarder()
	}
	a.metrics = a.newMetrics()
	a.resolver = resolver.New(a.forwarder, a.metrics.registry)
	// The port is bound first, so that queries wait in the socket while the snapshot is read.
	serve, err := a.listen(ctx)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	followed, err := a.follow(ctx)
	var kubeConfig *rest.Config
	if err == nil {
		kubeConfig, err = a.start(ctx)
	}
	background.Go(func() { stop(serve()) })
	if err == nil {
		err = a.Daemon.Serve(ctx, kubeConfig, a.metrics.registry, a.ready)
	}
	if err != nil {
		return err
	}
	background.Go(func() { a.saveSnapshots(ctx, a.toSave) })
	if a.forwarder != nil {
		background.Go(func() { a.forwarder.FindLoops(ctx) })
	}
	logr.FromContextOrDiscard(ctx).Info("Serving DNS", "address", a.Listen, "version", version.String())
	a.loop(ctx, followed)
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// listen waits for the port on a node. In a takeover the old pod outlives its manifest, and an agent that ended
// would leave the node with no DNS for the kubelet's back-off.
func (a *agent) listen(ctx context.Context) (serve func() error, err error) {
	for {
		serve, err = a.resolver.Listen(ctx, a.Listen)
		if a.Role == "" || err != nil && !errors.Is(err, syscall.EADDRINUSE) {
			return serve, err
		}
		if a.report(ctx, portInput, err); err == nil {
			return serve, nil
		}
		select {
		case <-time.After(200 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (a *agent) follow(ctx context.Context) (c changes, err error) {
	if a.StateDir != "" {
		if err := os.MkdirAll(a.StateDir, 0o750); err != nil {
			return c, fmt.Errorf("--state-dir: %w", err)
		}
		c.pins = filewatch.Changes(ctx, snapshot.PinsPath(a.StateDir))
	}
	if len(a.Files) > 0 {
		c.files = filewatch.Changes(ctx, a.Files...)
	}
	if a.Kubeconfig != "" {
		c.kubeconfig = filewatch.Changes(ctx, a.Kubeconfig)
	}
	if a.forwarder != nil {
		c.resolvConf = filewatch.Changes(ctx, a.ResolvConf.Path, a.ResolvConf.Resolved)
	}
	if a.forwarder != nil || a.Role != "" {
		c.addresses = node.AddressChanges(ctx)
	}
	return c, nil
}

// start reads everything once. A bad flag ends the agent only if that leaves it nothing at all to do.
func (a *agent) start(ctx context.Context) (kubeConfig *rest.Config, err error) {
	a.memory.entries, a.neighbours = map[string]*entry{}, neighbours{peer: mdns.NewPeer(), started: time.Now()}
	if a.StateDir != "" {
		a.readSnapshot(ctx)
		a.readPins(ctx)
		a.plan, _ = node.ReadPlan(a.StateDir) // One that cannot be read is written afresh.
	}
	var fileErr, kubeErr error
	if len(a.Files) > 0 {
		fileErr = a.readFiles(ctx)
	}
	if a.hasCluster() {
		kubeConfig, kubeErr = a.connect(ctx)
	}
	if a.memory.isEmpty() && len(a.pins) == 0 && a.kube == nil && a.forwarder == nil {
		return nil, errors.Join(fileErr, kubeErr)
	}
	a.report(ctx, fileInput, fileErr)
	a.reportKubeconfig(ctx, kubeErr)
	a.publish(ctx)
	a.updateForwarding(ctx)
	return kubeConfig, nil
}

func (a *agent) loop(ctx context.Context, c changes) {
	for {
		select {
		case <-a.clusterChanged:
			a.readCluster(ctx)
			// A pin may lapse, and an empty cluster be served, on no more than the news that the API server is there.
			if table, loaded := a.resolver.Table(); loaded && len(a.pins) == 0 && a.memory.is(a.published) {
				a.measure(table.Len())
				continue
			}
		case <-c.files:
			a.report(ctx, fileInput, a.readFiles(ctx))
		case <-c.pins:
			a.readPins(ctx)
		case <-a.neighbours.peer.Changes:
			a.readNeighbours(ctx)
		case <-a.neighbours.retry:
			a.updateNeighbours(ctx)
		case <-c.kubeconfig:
			a.reconnect(ctx)
		case <-a.connectAgain:
			a.reconnect(ctx)
			continue
		case <-a.planAgain:
			a.writePlan(ctx)
			continue
		case <-c.addresses:
			a.updateForwarding(ctx)
			a.updateNeighbours(ctx)
			continue
		case <-c.resolvConf:
			a.updateForwarding(ctx)
			continue
		case <-ctx.Done():
			return
		}
		a.publish(ctx)
	}
}

// publish puts the memory into effect: the answers first, and then all that can wait for them.
func (a *agent) publish(ctx context.Context) {
	if a.memory.config != a.published.config {
		a.Daemon.LogLevel.Override(a.memory.config.Spec.LogLevel)
		a.updateForwarding(ctx)
		a.updateNeighbours(ctx)
		a.readNeighbours(ctx)
	}
	a.lapsePins(ctx)
	before, _ := a.resolver.Table()
	table := a.memory.table(a.pins, a.heard())
	if a.Role != "" && a.memory.settings.State == v1alpha1.Removed {
		addWayBack(table, a.memory.settings)
	}
	if !a.memory.isEmpty() || len(a.pins) > 0 || a.kube != nil && a.kube.state.Known(source.Config, source.Endpoints) {
		a.resolver.Serve(table)
	}
	logChanges(ctx, before, table)
	a.measure(table.Len())
	a.updatePlan(ctx, table)
	if a.memory.is(a.published) {
		return
	}
	a.warnOfDifferences(ctx, a.published)
	a.published = a.memory.clone()
	if a.StateDir != "" {
		select {
		case <-a.toSave:
		default:
		}
		a.toSave <- a.published
	}
}

func (a *agent) ready() error {
	if _, loaded := a.resolver.Table(); !loaded {
		return errors.New("no records yet: there is no snapshot, and the API server has not been read")
	}
	return nil
}

func logChanges(ctx context.Context, before, after *resolver.Table) {
	log, names := logr.FromContextOrDiscard(ctx), after.Changed(before)
	if len(names) > maxLoggedChanges {
		log.Info("Answers changed", "count", len(names), "first", names[:maxLoggedChanges])
		return
	}
	for _, name := range names {
		log.Info("An answer changed", "name", name, "from", record.Describe(before.Sets(name)), "to", record.Describe(after.Sets(name)))
	}
}
