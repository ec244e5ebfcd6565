// Package node is what the agent does to the machine that it runs on: HAProxy, keepalived, the redirect between them,
// and finding the machine's own address.
package node

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"

	"github.com/google/renameio/v2/maybe"
)

// Role is what a node is for. It is a flag.
type Role string

// The roles.
const (
	Master    Role = "master"
	Worker    Role = "worker"
	Bootstrap Role = "bootstrap"
)

// Set parses the flag.
func (r *Role) Set(text string) error {
	if !slices.Contains([]Role{Master, Worker, Bootstrap}, Role(text)) {
		return fmt.Errorf("%q is not one of master, worker and bootstrap", text)
	}
	*r = Role(text)
	return nil
}

// String returns the flag's value.
func (r *Role) String() string { return string(*r) }

// Type names the flag's value in --help.
func (*Role) Type() string { return "role" }

// CopyProgram copies the running program. Its image need have no cp, and other images need nothing of ours.
func CopyProgram(to string) error {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return maybe.WriteFile(to, program, 0o755)
}

// Addresses returns every address of the node, each with the length of its network.
func Addresses() ([]netip.Prefix, error) {
	addresses, err := net.InterfaceAddrs()
	var prefixes []netip.Prefix
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes, err
}
