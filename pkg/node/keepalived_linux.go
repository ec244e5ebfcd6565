package node

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/go-logr/logr"

	"github.com/master-dns/master-dns-operator/pkg/render"
)

type keepalived struct {
	*server
	faults   Faults
	redirect redirect
	// plan is the one that routers follow from. stale asks for them to be worked out again.
	plan  Plan
	stale bool
	// retry receives when a VIP's network is to be looked for again: a route may come later than its address.
	retry <-chan time.Time
	// routers are the instances of the config in use.
	routers  []*router
	balanced verdict
}

// router is a Router that this node takes part in.
type router struct {
	render.VRRPInstance
	service Service
	health  verdict
	// eligible is whether the node may have the VIPs.
	eligible bool
}

// RunKeepalived keeps a keepalived running by the state directory's plan, until the context ends. It runs the
// health checks too, and redirects the API VIP to HAProxy while that has a back end.
func RunKeepalived(ctx context.Context, program, stateDir string) error {
	s, err := newServer(program, stateDir, "keepalived/keepalived.conf")
	if err != nil {
		return err
	}
	k := &keepalived{server: s}
	s.checkFlags, s.reloadSignal = []string{"--config-test"}, syscall.SIGHUP
	s.runFlags = []string{"--dont-fork", "--dont-respawn", "--vrrp", "--log-console", "--no-syslog", "--pid", k.path("main.pid"), "--vrrp_pid", k.path("vrrp.pid")}
	addressChanges := AddressChanges(ctx)
	s.supervise(ctx, stateDir, &k.faults, func(plan Plan, isTick bool) {
		select {
		case <-addressChanges:
			k.stale = true
		case <-k.retry:
			k.stale = true
		default:
			k.stale = k.stale || !reflect.DeepEqual(plan, k.plan)
		}
		if k.process == nil {
			k.release(ctx)
		}
		// keepalived would die of a reload signal before it has set itself up.
		if k.stale && (k.process == nil || time.Since(k.started) >= tick) {
			k.plan = plan
			k.faults.Report(ctx, "config", "keepalived gets no new config; any last good one stays", k.configure(ctx))
		}
		if isTick {
			k.checkHealth(ctx)
		}
		if k.mayStart() {
			k.release(ctx)
			k.faults.Report(ctx, "start", "keepalived cannot be started", k.start(ctx))
		}
	})
	s.stop()
	k.release(ctx)
	if !k.redirect.written {
		return nil
	}
	return k.redirect.set(nil)
}

func (k *keepalived) path(name string) string { return filepath.Join(filepath.Dir(k.configPath), name) }

// release clears what a keepalived that was killed has left: its VIPs, and the files that say it still runs.
func (k *keepalived) release(ctx context.Context) {
	_, _ = os.Remove(k.path("main.pid")), os.Remove(k.path("vrrp.pid"))
	var vips []netip.Addr
	for _, r := range k.routers {
		vips = append(vips, r.VIPs...)
	}
	if len(vips) > 0 {
		k.faults.Report(ctx, "release", "A VIP cannot be taken off this node", releaseVIPs(vips))
	}
}

func (k *keepalived) configure(ctx context.Context) error {
	links, err := Links()
	if err != nil {
		return err
	}
	var routers []*router
	var config render.Keepalived
	for _, wanted := range k.plan.Routers {
		r, err := k.newRouter(wanted, links)
		if k.faults.Report(ctx, wanted.Name(), "This node does not take part in a VIP", err); err != nil {
			continue
		}
		if err := r.writeHealth(); err != nil {
			return err
		}
		routers, config = append(routers, r), append(config, r.VRRPInstance)
	}
	changed := false
	if len(routers) == 0 {
		k.stop()
		k.release(ctx)
	} else if changed, err = k.use(ctx, config.Write); err != nil {
		return err
	}
	k.routers, k.stale = routers, false
	if changed {
		logr.FromContextOrDiscard(ctx).Info("keepalived has a new config", "routers", len(routers))
		if k.process != nil {
			k.reload()
		}
	}
	return nil
}

func (k *keepalived) newRouter(wanted Router, links []Link) (*router, error) {
	vip := wanted.VIPs[0]
	place, err := Locate(links, netip.PrefixFrom(vip, vip.BitLen()), wanted.Nodes, k.plan.vips(API, Ingress, DNS))
	rank := slices.Index(wanted.Nodes, place.Address)
	switch {
	case err != nil:
		k.retry = time.After(5 * tick)
		return nil, err
	case rank < 0:
		return nil, fmt.Errorf("%s is not yet known as a node that may hold %s; a master needs its Machine or Node, the bootstrap node "+
			"spec.api.bootstrapAddresses, and a worker spec.nodeRecords (up to %d nodes) or spec.onNode.ingressNodes", place.Address, vip, maxPeers)
	case len(wanted.Nodes) == 1 && !wanted.Alone:
		return nil, errors.New("no other node is known yet; if this is the only master, set spec.onNode.controlPlaneSize to 1")
	}
	r := &router{service: wanted.Service, VRRPInstance: render.VRRPInstance{
		Name: wanted.Name(), Interface: place.Interface, RouterID: wanted.ID, Own: place.Address, VIPs: wanted.VIPs,
		Peers: slices.Delete(slices.Clone(wanted.Nodes), rank, rank+1), HealthFile: k.path(wanted.Name()),
		// Distinct priorities give distinct timeouts, so that two backups do not step up together.
		Priority: max(240-10*rank, 100),
		// This is OpenShift's, so that nodes of both kinds elect one holder during a takeover.
		Password: k.plan.Cluster + "_" + string(wanted.Service) + "_vip",
	}}
	if i := slices.IndexFunc(k.routers, func(old *router) bool { return old.Name == r.Name }); i >= 0 {
		r.health, r.eligible = k.routers[i].health, k.routers[i].eligible
	}
	return r, nil
}

// checkHealth lets the node have the API VIP while HAProxy has a back end, or failing that while its own API server is ready.
func (k *keepalived) checkHealth(ctx context.Context) {
	var checks sync.WaitGroup
	var apiVIPs []netip.Addr
	results := make([]error, len(k.routers))
	for i, r := range k.routers {
		if r.service == API && k.plan.HAProxy {
			apiVIPs = append(apiVIPs, r.VIPs...)
		}
		checks.Go(func() { results[i] = check(ctx, r.service, r.Own) })
	}
	balancing := errors.New("HAProxy does not run here")
	if len(apiVIPs) > 0 {
		balancing = checkHAProxy(ctx)
	}
	if checks.Wait(); ctx.Err() != nil {
		return
	}
	log := logr.FromContextOrDiscard(ctx)
	if k.balanced.note(balancing) {
		log.Info("HAProxy's health changed", "up", k.balanced.up, "cause", balancing)
	}
	if !k.balanced.up {
		apiVIPs = nil
	}
	var redirectErr error
	if len(k.routers) > 0 || k.redirect.written {
		redirectErr = k.redirect.set(apiVIPs)
		k.faults.Report(ctx, "redirect", "The API VIP cannot be redirected to HAProxy", redirectErr)
	}
	for i, r := range k.routers {
		if r.health.note(results[i]) {
			log.Info("The health of this node's own server changed", "router", r.Name, "up", r.health.up, "cause", results[i])
		}
		r.eligible = r.health.up || r.service == API && k.balanced.up && redirectErr == nil
		k.faults.Report(ctx, r.HealthFile, "keepalived cannot be told this node's health", r.writeHealth())
	}
}

func (r *router) writeHealth() error {
	if r.eligible {
		return replaceFile(r.HealthFile, []byte("0\n"))
	}
	return replaceFile(r.HealthFile, []byte("1\n"))
}
