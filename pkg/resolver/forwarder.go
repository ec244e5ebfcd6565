package resolver

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/coredns/caddy"
	"github.com/coredns/coredns/core/dnsserver"
	"github.com/coredns/coredns/plugin"
	_ "github.com/coredns/coredns/plugin/cache" // Registers the directive.
	"github.com/coredns/coredns/plugin/forward"
	"github.com/coredns/coredns/plugin/pkg/proxy"
	"github.com/coredns/coredns/plugin/pkg/transport"
	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/filewatch"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// maxUpstreams is the forward plugin's limit.
const maxUpstreams = 15

// Forwarding says where other names go, and for whom.
type Forwarding struct {
	// Upstreams are tried in order.
	Upstreams []netip.AddrPort
	// Clients are the networks that are served, beside loopback.
	Clients []netip.Prefix
	// Zones are the domains that an upstream may have delegated back to us.
	Zones []record.Name
}

// Forwarder sends other names upstream, and can be changed while it does.
type Forwarder struct {
	current atomic.Pointer[forwarding]
	// suspect asks for a search for loops.
	suspect chan struct{}
	probes  sync.Map

	mu     sync.Mutex
	wanted Forwarding
	loops  map[path]bool
}

// forwarding is Forwarding with the loops taken out. It never changes.
type forwarding struct {
	upstreams []netip.AddrPort
	clients   []netip.Prefix
	delegated []record.Name
	// cache leads to forward. Both are nil when there is no upstream.
	cache   plugin.Handler
	forward *forward.Forward
}

// NewForwarder returns a Forwarder with no upstream.
func NewForwarder() *Forwarder {
	f := &Forwarder{suspect: make(chan struct{}, 1), loops: map[path]bool{}}
	f.current.Store(&forwarding{})
	return f
}

// Set replaces the forwarding. Queries under way finish with the old upstreams.
func (f *Forwarder) Set(wanted Forwarding) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.Equal(wanted.Upstreams, f.wanted.Upstreams) || !slices.Equal(wanted.Zones, f.wanted.Zones) {
		defer filewatch.Signal(f.suspect)
	}
	f.wanted = wanted
	return f.apply()
}

// Upstreams returns those in use.
func (f *Forwarder) Upstreams() []netip.AddrPort { return f.current.Load().upstreams }

// apply needs the lock.
func (f *Forwarder) apply() (err error) {
	old, next := f.current.Load(), &forwarding{clients: f.wanted.Clients}
	for _, server := range f.wanted.Upstreams {
		if f.loops[path{server: server}] || len(next.upstreams) == maxUpstreams {
			continue
		}
		next.upstreams = append(next.upstreams, server)
		for _, zone := range f.wanted.Zones {
			if f.loops[path{server, zone}] {
				next.delegated = append(next.delegated, zone)
			}
		}
	}
	switch {
	case slices.Equal(next.upstreams, old.upstreams):
		next.cache, next.forward = old.cache, old.forward
	case len(next.upstreams) > 0:
		if next.cache, next.forward, err = newChain(next.upstreams); err != nil {
			return err
		}
	}
	f.current.Store(next)
	if old.forward != nil && old.forward != next.forward {
		return old.forward.OnShutdown()
	}
	return nil
}

// newChain returns the cache plugin, and the started forward plugin that it leads to.
func newChain(upstreams []netip.AddrPort) (plugin.Handler, *forward.Forward, error) {
	handler, err := setUp("forward", ". 0.0.0.0 {\npolicy sequential\nmax_concurrent 1000\n}", nil)
	if err != nil {
		return nil, nil, err
	}
	cache, err := setUp("cache", "30 . {\nservfail 1s\n}", handler)
	if err != nil {
		return nil, nil, err
	}
	// In a Corefile the %eth0 of a link-local address is taken for a TLS name, and lost. So the text has only a
	// placeholder, and the first upstream takes its place.
	newProxy := func(upstream netip.AddrPort) *proxy.Proxy {
		return proxy.NewProxy("forward", upstream.String(), transport.DNS)
	}
	last := handler.(*forward.Forward)
	last.List()[0] = newProxy(upstreams[0])
	err = last.OnStartup()
	for _, upstream := range upstreams[1:] {
		last.SetProxy(newProxy(upstream))
	}
	return cache, last, err
}

// setUp makes a plugin from Corefile text, which is the only way to reach its options.
func setUp(directive, arguments string, next plugin.Handler) (plugin.Handler, error) {
	controller := caddy.NewTestController("dns", directive+" "+arguments)
	action, err := caddy.DirectiveAction("dns", directive)
	if err == nil {
		err = action(controller)
	}
	if err != nil {
		return nil, fmt.Errorf("setting up CoreDNS's %s: %w", directive, err)
	}
	return dnsserver.GetConfig(controller).Plugin[0](next), nil
}

// route is who answers for a name that is not ours.
type route int

const (
	local route = iota
	upstream
	notForClient
)

func (f *Forwarder) route(name record.Name, from net.Addr) route {
	if f == nil {
		return local
	}
	if f.isProbe(name) {
		return notForClient
	}
	current := f.current.Load()
	if slices.ContainsFunc(current.delegated, name.In) {
		return local
	}
	client := from.(interface{ AddrPort() netip.AddrPort }).AddrPort().Addr().Unmap().WithZone("")
	if client.IsLoopback() || slices.ContainsFunc(current.clients, func(p netip.Prefix) bool { return p.Contains(client) }) {
		return upstream
	}
	return notForClient
}

// exchange writes the upstream's answer to w, or nothing if there is none.
func (f *Forwarder) exchange(ctx context.Context, w dns.ResponseWriter, query *dns.Msg) {
	if cache := f.current.Load().cache; cache != nil {
		if _, err := cache.ServeDNS(ctx, w, query); err != nil {
			filewatch.Signal(f.suspect)
		}
	}
}
