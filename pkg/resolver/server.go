package resolver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"

	"github.com/coredns/coredns/core/dnsserver"
	"github.com/coredns/coredns/plugin"
	"golang.org/x/sync/errgroup"
)

// receiveBuffer holds a burst of queries while the garbage collector or a large change has the CPU.
const receiveBuffer = 1 << 20

// Listen binds HOST:PORT for UDP and TCP, and returns a function that serves until the context ends.
// Unlike stock CoreDNS it does not share the port, so another server there is an error and not a rival.
func (r *Resolver) Listen(ctx context.Context, address string) (serve func() error, err error) {
	server, err := dnsserver.NewServer("dns://"+address, []*dnsserver.Config{{
		Zone: ".", Transport: "dns", Plugin: []plugin.Plugin{func(plugin.Handler) plugin.Handler { return r }},
	}})
	if err != nil {
		return nil, err
	}
	tcp, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, explainListen(err)
	}
	udp, err := new(net.ListenConfig).ListenPacket(ctx, "udp", address)
	if err != nil {
		return nil, errors.Join(explainListen(err), tcp.Close())
	}
	_ = udp.(*net.UDPConn).SetReadBuffer(receiveBuffer) // The kernel's default will do.
	return func() error {
		group, running := errgroup.WithContext(ctx)
		group.Go(func() error { return server.Serve(tcp) })
		group.Go(func() error { return server.ServePacket(udp) })
		<-running.Done()
		// Closing covers a server that had not started when Stop looked.
		_, _, _ = server.Stop(), tcp.Close(), udp.Close()
		if err := group.Wait(); ctx.Err() == nil {
			return fmt.Errorf("serving DNS: %w", err)
		}
		return nil
	}, nil
}

func explainListen(err error) error {
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return fmt.Errorf("%w; stop the DNS server that has the port (for systemd-resolved, set DNSStubListener=no), or name one address", err)
	case errors.Is(err, syscall.EACCES):
		return fmt.Errorf("%w; grant CAP_NET_BIND_SERVICE, or use a port above 1023", err)
	}
	return err
}
