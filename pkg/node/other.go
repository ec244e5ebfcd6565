//go:build !linux

package node

import "context"

// AddressChanges returns a channel that never receives: only the resolver runs on other systems.
func AddressChanges(context.Context) <-chan struct{} { return nil }
