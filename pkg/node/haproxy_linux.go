package node

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"

	"github.com/master-dns/master-dns-operator/pkg/render"
)

// reloadPatience is how long HAProxy gets to take a config before it is asked again. It misses a signal that
// comes while it starts or reloads.
const reloadPatience = 3 * time.Second

type haproxy struct {
	*server
	faults Faults
	// backends are those of the config in use, and asked is when HAProxy was last told to read it.
	backends []netip.Addr
	asked    time.Time
	// settled is true once HAProxy has been seen with those back ends. Until then it gets no other config.
	settled bool
}

// RunHAProxy keeps an HAProxy running by the state directory's plan, until the context ends.
func RunHAProxy(ctx context.Context, program, stateDir string) error {
	s, err := newServer(program, stateDir, "haproxy/haproxy.cfg")
	if err != nil {
		return err
	}
	s.checkFlags, s.runFlags, s.reloadSignal = []string{"-c"}, []string{"-W", "-db"}, syscall.SIGUSR2
	defer s.stop()
	h := &haproxy{server: s}
	s.supervise(ctx, stateDir, &h.faults, func(plan Plan, _ bool) {
		if !plan.HAProxy {
			s.stop()
			return
		}
		if h.process != nil {
			h.inspect(ctx)
		}
		h.faults.Report(ctx, "config", "HAProxy gets no new config; any last good one stays", h.configure(ctx, plan))
		if h.mayStart() {
			h.asked, h.settled = time.Now(), false
			h.faults.Report(ctx, "start", "HAProxy cannot be started", h.start(ctx))
		}
	})
	return nil
}

func (h *haproxy) configure(ctx context.Context, plan Plan) error {
	if len(plan.Backends) == 0 {
		return errors.New("no master's address is known yet")
	}
	if h.process != nil && !h.settled && time.Since(h.asked) < reloadPatience {
		return nil
	}
	changed, err := h.use(ctx, render.NodeHAProxy{Masters: plan.Backends, IPv6: slices.ContainsFunc(plan.vips(API), netip.Addr.Is6)}.Write)
	if changed {
		h.backends = plan.Backends
		logr.FromContextOrDiscard(ctx).Info("HAProxy has a new config", "backends", plan.Backends)
	}
	if h.process != nil && (changed || !h.settled) {
		h.asked, h.settled = time.Now(), false
		h.reload()
	}
	return err
}

// inspect learns from HAProxy's own checks, so the API servers get no more of them.
func (h *haproxy) inspect(ctx context.Context) {
	body, err := get(ctx, fmt.Sprintf("http://127.0.0.1:%d/haproxy_stats;csv", render.NodeHAProxyStats))
	if err != nil {
		return
	}
	rows, err := csv.NewReader(strings.NewReader(body)).ReadAll()
	if err != nil || len(rows) == 0 || !slices.Contains(rows[0], "check_code") {
		return
	}
	var running, refusing []netip.Addr
	for _, row := range rows[1:] {
		if address, err := netip.ParseAddr(row[1]); err == nil {
			running = append(running, address)
			if code := row[slices.Index(rows[0], "check_code")]; code == "401" || code == "403" {
				refusing = append(refusing, address)
			}
		}
	}
	h.settled = h.settled || slices.Equal(running, h.backends)
	if len(refusing) > 0 {
		err = fmt.Errorf("%v answer 401 or 403 on /readyz; let anonymous users get that path", refusing)
	}
	h.faults.Report(ctx, "readyz", "API servers refuse the health check, so they count as up even while they are not ready", err)
}
