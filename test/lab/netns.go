package lab

import (
	"crypto/rand"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Network is a bridge in a network namespace of its own, so nothing on it can reach the machine's networks.
type Network struct {
	t     T
	name  string
	hosts int
}

// Host is a network namespace with one interface, eth0, on a Network.
type Host struct {
	// Address is the first of the host's addresses.
	Address string
	// ResolvConf is the file that the host's processes see as /etc/resolv.conf.
	ResolvConf string

	network    *Network
	name, port string
}

// NewNetwork makes a Network that goes when the test ends. It skips the test without root.
func NewNetwork(t T) *Network {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skipf("network namespaces need root")
	}
	n := &Network{t: t, name: "mdns-" + strings.ToLower(rand.Text()[:8])}
	n.addNamespace(n.name)
	// With no querier on the bridge, snooping would cut multicast off.
	n.ip(n.name, "link add br0 up type bridge mcast_snooping 0")
	return n
}

func (n *Network) addNamespace(name string) {
	n.t.Helper()
	ip := Tool(n.t, "ip")
	Run(n.t, exec.Command(ip, "netns", "add", name), "").OK(n.t)
	n.t.Cleanup(func() { _ = exec.Command(ip, "netns", "delete", name).Run() })
}

func (n *Network) ip(namespace string, commands ...string) string {
	n.t.Helper()
	return Run(n.t, exec.Command(Tool(n.t, "ip"), "-n", namespace, "-batch", "-"), strings.Join(commands, "\n")+"\n").OK(n.t)
}

// AddHost adds a host with addresses such as "192.0.2.10/24". Its resolv.conf names its own loopback.
func (n *Network) AddHost(addresses ...string) *Host {
	n.t.Helper()
	n.hosts++
	h := &Host{network: n, name: fmt.Sprintf("%s-%d", n.name, n.hosts), port: fmt.Sprintf("port%d", n.hosts)}
	h.Address, _, _ = strings.Cut(addresses[0], "/")
	n.addNamespace(h.name)
	// This is where `ip netns exec` looks for it.
	h.ResolvConf = filepath.Join("/etc/netns", h.name, "resolv.conf")
	Must(n.t, os.MkdirAll(filepath.Dir(h.ResolvConf), 0o750))
	n.t.Cleanup(func() { _ = os.RemoveAll(filepath.Dir(h.ResolvConf)) })
	h.SetNameservers("127.0.0.1")
	n.ip(n.name, fmt.Sprintf("link add %s type veth peer name eth0 netns %s", h.port, h.name), "link set "+h.port+" master br0 up")
	h.IP("link set lo up", "link set eth0 up")
	for _, address := range addresses {
		h.IP("address add " + address + " dev eth0" + when(netip.MustParsePrefix(address).Addr().Is6(), " nodad"))
	}
	return h
}

// SetNameservers rewrites the host's resolv.conf in place, so that running processes see it too.
func (h *Host) SetNameservers(servers ...string) {
	h.network.t.Helper()
	Must(h.network.t, os.WriteFile(h.ResolvConf, []byte("nameserver "+strings.Join(servers, "\nnameserver ")+"\n"), 0o600))
}

// IP runs commands of ip(8) on the host, such as "address show dev eth0", and returns their output.
func (h *Host) IP(commands ...string) string {
	h.network.t.Helper()
	return h.network.ip(h.name, commands...)
}

// Unplug cuts the host off with no word to its peers, as a power failure does.
func (h *Host) Unplug() { h.network.ip(h.network.name, "link set "+h.port+" nomaster") }

// Plug undoes Unplug.
func (h *Host) Plug() { h.network.ip(h.network.name, "link set "+h.port+" master br0") }

// Start is the package's Start, on the host.
func (h *Host) Start(env []string, path string, args ...string) *Process {
	h.network.t.Helper()
	return Start(h.network.t, env, Tool(h.network.t, "ip"), append([]string{"netns", "exec", h.name, path}, args...)...)
}

// Command is the package's Command, on the host.
func (h *Host) Command(env []string, path string, args ...string) *exec.Cmd {
	return Command(h.network.t, env, Tool(h.network.t, "ip"), append([]string{"netns", "exec", h.name, path}, args...)...)
}

// Run runs a program on the host to its end.
func (h *Host) Run(path string, args ...string) Result {
	h.network.t.Helper()
	return Run(h.network.t, h.Command(nil, path, args...), "")
}
