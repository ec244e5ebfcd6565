//go:build !linux

package node

import (
	"context"
	"errors"
)

var errNotLinux = errors.New("on this system the agent only serves DNS; the rest needs Linux")

// AddressChanges returns a channel that never receives.
func AddressChanges(context.Context) <-chan struct{} { return nil }

// Links needs Linux.
func Links() ([]Link, error) { return nil, errNotLinux }

// RunHAProxy needs Linux.
func RunHAProxy(context.Context, string, string) error { return errNotLinux }

// RunKeepalived needs Linux.
func RunKeepalived(context.Context, string, string) error { return errNotLinux }
