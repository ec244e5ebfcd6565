package resolver

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/daemon"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	probePrefix  = "master-dns-loop-"
	probeTimeout = 2 * time.Second
	// probePause bounds the probes that failing queries can cause, and probePeriod is how soon a mended loop is noticed.
	probePause, probePeriod = time.Second, 30 * time.Second
)

// path is the way that one zone's names take through one upstream. The empty zone stands for all names.
type path struct {
	server netip.AddrPort
	zone   record.Name
}

// FindLoops asks the upstreams for names that nobody else knows, until the context ends. An upstream whose probe
// comes back here is left out until one no longer does. One that sends back only the cluster's domain has
// delegated it to us: it stays in use, and that domain is no longer forwarded.
func (f *Forwarder) FindLoops(ctx context.Context) {
	for {
		var again <-chan time.Time
		if f.probeAll(ctx) {
			again = time.After(probePeriod)
		}
		select {
		case <-time.After(probePause):
		case <-ctx.Done():
		}
		select {
		case <-f.suspect:
		case <-again:
		case <-ctx.Done():
			return
		}
	}
}

// probeAll reports whether there is any loop.
func (f *Forwarder) probeAll(ctx context.Context) bool {
	f.mu.Lock()
	wanted := f.wanted
	f.mu.Unlock()
	var group sync.WaitGroup
	probed := map[path]bool{}
	for _, server := range wanted.Upstreams {
		paths := []path{{server: server}}
		for _, zone := range wanted.Zones {
			paths = append(paths, path{server, zone})
		}
		for _, p := range paths {
			probed[p] = true
		}
		group.Go(func() {
			for _, p := range paths {
				if loops := f.probe(ctx, p); ctx.Err() != nil || f.note(ctx, p, loops) && p.zone == "" {
					return
				}
			}
		})
	}
	group.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.loops, func(p path, loops bool) bool { return !loops || !probed[p] })
	return len(f.loops) > 0
}

func (f *Forwarder) probe(ctx context.Context, p path) bool {
	// Many forwarders pass no name of one label on, so a probe for all names gets a made-up zone.
	name := record.FoldName(probePrefix + rand.Text() + "." + cmp.Or(string(p.zone), rand.Text()))
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	f.probes.Store(name, false)
	_, _ = dns.ExchangeContext(ctx, new(dns.Msg).SetQuestion(name.FQDN(), dns.TypeA), p.server.String()) // Only its return matters.
	returned, _ := f.probes.LoadAndDelete(name)
	return returned == true
}

// isProbe reports whether a name is one of our probes, and notes that it came back.
func (f *Forwarder) isProbe(name record.Name) bool {
	if !strings.HasPrefix(string(name), probePrefix) {
		return false
	}
	f.probes.CompareAndSwap(name, false, true)
	_, ours := f.probes.Load(name)
	return ours
}

// note acts on a probe's result, and returns it.
func (f *Forwarder) note(ctx context.Context, p path, loops bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.loops[p] == loops {
		return loops
	}
	f.loops[p] = loops
	log := logr.FromContextOrDiscard(ctx).WithValues("upstream", p.server.String())
	if err := f.apply(); err != nil {
		log.Error(err, "Cannot change the upstreams")
	}
	switch {
	case !loops:
		log.Info("An upstream no longer leads back here", "zone", p.zone.FQDN())
	case p.zone == "":
		daemon.Warn(ctx, "An upstream leads back here, and is left out; point it, or resolv.conf, at another server", slog.Any("upstream", p.server))
	default:
		log.Info("An upstream delegates a zone to us, so its names are no longer forwarded", "zone", p.zone.FQDN())
	}
	return loops
}
