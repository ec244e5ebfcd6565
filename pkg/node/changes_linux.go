package node

import (
	"context"
	"errors"
	"os"

	"github.com/go-logr/logr"
	"golang.org/x/sys/unix"

	"github.com/master-dns/master-dns-operator/pkg/filewatch"
)

// AddressChanges returns a channel that receives after the node gains or loses an address.
func AddressChanges(ctx context.Context) <-chan struct{} {
	changes := make(chan struct{}, 1)
	socket, err := subscribe()
	if err != nil {
		logr.FromContextOrDiscard(ctx).Error(err, "Cannot follow the node's addresses; restart the agent if they change")
		return changes
	}
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	go func() {
		// What a message says does not matter, and nor does the loss of some.
		for message := make([]byte, 1); ; filewatch.Signal(changes) {
			if _, err := socket.Read(message); err != nil && !errors.Is(err, unix.ENOBUFS) {
				return
			}
		}
	}()
	return changes
}

func subscribe() (*os.File, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return nil, err
	}
	if err := unix.Bind(fd, &unix.SockaddrNetlink{Family: unix.AF_NETLINK, Groups: unix.RTMGRP_IPV4_IFADDR | unix.RTMGRP_IPV6_IFADDR}); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), "netlink"), nil
}
