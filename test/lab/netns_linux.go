package lab

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"runtime"

	"github.com/vishvananda/netns"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Do calls f on a thread in the host's namespace. Sockets that f opens stay there; goroutines that it starts do not.
func (h *Host) Do(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		own, err := netns.Get()
		if err != nil {
			done <- err
			return
		}
		defer own.Close()
		err = enter(h.name)
		if err == nil {
			err = f()
		}
		// The thread must live on: its end would kill the processes that it once started.
		if netns.Set(own) == nil {
			runtime.UnlockOSThread()
		}
		done <- err
	}()
	return <-done
}

func enter(name string) error {
	namespace, err := netns.GetFromName(name)
	if err != nil {
		return err
	}
	defer namespace.Close()
	return netns.Set(namespace)
}

// Dial connects from the host to IP:PORT. It fits http.Transport's DialContext.
func (h *Host) Dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	if _, err := netip.ParseAddrPort(address); err != nil {
		return nil, fmt.Errorf("a name would be looked up outside the namespace: %w", err)
	}
	err = h.Do(func() (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, network, address)
		return err
	})
	return conn, err
}

// Listen opens a TCP port on the host until the test ends.
func (h *Host) Listen(address string) (listener net.Listener) {
	h.network.t.Helper()
	Must(h.network.t, h.Do(func() (err error) {
		listener, err = net.Listen("tcp", address)
		return err
	}))
	h.network.t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// Expose makes a server on the machine's loopback, such as a Cluster's, appear at an address of the host.
// Closing the listener refuses new connections.
func (h *Host) Expose(address, loopback string) net.Listener {
	h.network.t.Helper()
	listener := h.Listen(address)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client, loopback)
		}
	}()
	return listener
}

func relay(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// Lookup is the package's Lookup, from the host. The server is IP:PORT.
func (h *Host) Lookup(server, name string, kind record.Type) (values []string, err error) {
	err = h.Do(func() (err error) {
		values, err = Lookup(server, name, kind)
		return err
	})
	return values, err
}

// AwaitAnswer is the package's AwaitAnswer, from the host.
func (h *Host) AwaitAnswer(server, name string, kind record.Type, want ...string) {
	h.network.t.Helper()
	Eventually(h.network.t, func() error { return h.Do(func() error { return HasAnswer(server, name, kind, want...) }) })
}
