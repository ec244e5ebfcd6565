//go:build e2e

// Package recovery_test follows the runbooks that need hosts: real etcd members, BIND and HAProxy in network namespaces.
package recovery_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/runbook"
)

const (
	domain     = "c.example.test"
	nameserver = "192.0.2.53"
	provider   = `{name: site, rfc2136: {server: "192.0.2.53:53", zone: example.test, secretRef: {name: tsig}}}`
)

// site is a network with a workstation, which also runs the operator and stands in front of the lab's servers.
type site struct {
	t           *testing.T
	network     *lab.Network
	workstation *host
	terminals   runbook.Terminals
	cluster     *lab.Cluster
	bind        *lab.BIND
	operator    *lab.Process
	env         []string
}

// host has a directory that its commands run in, and see as /var/lib too.
type host struct {
	*lab.Host
	dir  string
	etcd *lab.Process
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{t: t, network: lab.NewNetwork(t), terminals: runbook.Terminals{}}
	s.cluster = lab.StartCluster(t, "api."+domain)
	s.env = []string{runbook.Path(t, "etcd", "etcdctl", "haproxy", "dig", "curl"), "KUBECONFIG=" + s.cluster.Kubeconfig}
	s.workstation = s.addHost(runbook.Workstation, "192.0.2.100/24", nameserver+"/24", "203.0.113.53/24")
	s.workstation.Expose(s.cluster.Address, s.cluster.Address)
	s.cluster.InstallCRDs(lab.OpenShiftMachines)
	s.cluster.Install("manifests")
	s.bind = s.addNameserver(nameserver, "tsig")
	return s
}

func (s *site) addHost(name string, addresses ...string) *host {
	h := &host{Host: s.network.AddHost(addresses...), dir: s.t.TempDir()}
	h.SetNameservers(nameserver)
	s.terminals[name] = func(args ...string) *lab.Process {
		const enter = `mount --bind "$0" /var/lib && cd "$0" && exec bash "$@"`
		return h.Start(s.env, lab.Tool(s.t, "unshare"), append([]string{"--mount", "sh", "-c", enter, h.dir}, args...)...)
	}
	return h
}

func (s *site) write(name, text string) {
	s.t.Helper()
	lab.Must(s.t, os.WriteFile(filepath.Join(s.workstation.dir, name), []byte(text), 0o600))
}

// addNameserver starts a BIND that answers at port 53 of one of the workstation's addresses, and stores its key.
func (s *site) addNameserver(address, secret string) *lab.BIND {
	bind := lab.StartBIND(s.t, lab.BINDOptions{})
	s.cluster.Apply(bind.SecretYAML(secret))
	s.workstation.Expose(address+":53", bind.Address)
	var conn net.PacketConn
	lab.Must(s.t, s.workstation.Do(func() (err error) {
		conn, err = net.ListenPacket("udp", address+":53")
		return err
	}))
	s.t.Cleanup(func() { _ = conn.Close() })
	go func() {
		_ = dns.ActivateAndServe(nil, conn, dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
			if reply, err := dns.Exchange(query, bind.Address); err == nil {
				_ = w.WriteMsg(reply)
			}
		}))
	}()
	return bind
}

// publish applies the Machines and a config, starts the operator, and waits until it has published.
func (s *site) publish(machines []string, spec string) {
	s.t.Helper()
	s.cluster.Apply(append(machines, lab.Config("naming: Subdomain", spec))...)
	s.startOperator()
	s.cluster.AwaitReady("masters")
}

func (s *site) startOperator() {
	s.operator = s.workstation.Start(nil, lab.Binary(s.t, "master-dns-operator"), "--kubeconfig", s.cluster.KubeconfigFor("master-dns-operator"),
		"--health-probe-bind-address", "127.0.0.1:8081", "--metrics-bind-address", "0")
}

// formEtcd starts three members that are told their own names and the domain, and nothing of each other.
func (s *site) formEtcd() []*host {
	s.t.Helper()
	s.publish(lab.ThreeMasters(), "providers: ["+provider+"]")
	var masters []*host
	for slot := range 3 {
		h, name := s.addMaster(slot, fmt.Sprintf("192.0.2.1%d", slot)), fmt.Sprintf("etcd-%d", slot)
		h.etcd = h.Start(nil, lab.Tool(s.t, "etcd"), "--name", name, "--data-dir", filepath.Join(h.dir, "etcd"), "--discovery-srv", domain, "--peer-auto-tls",
			"--listen-peer-urls", "https://0.0.0.0:2380", "--initial-advertise-peer-urls", "https://"+name+"."+domain+":2380")
		masters = append(masters, h)
	}
	lab.Eventually(s.t, func() error {
		if result := s.etcdctl(masters[0], "put", "precious", "kept"); result.Code != 0 {
			return fmt.Errorf("etcd takes no write: %s", result.Stderr)
		}
		return nil
	})
	s.awaitData(masters...)
	return masters
}

func (s *site) addMaster(slot int, address string) *host {
	return s.addHost(fmt.Sprintf("c-master-%d", slot), address+"/24")
}

func (s *site) etcdctl(h *host, args ...string) lab.Result {
	return h.Run(lab.Tool(s.t, "etcdctl"), args...)
}

// awaitData waits until each master's own member, with a quorum behind it, gives what was written at the start.
func (s *site) awaitData(masters ...*host) {
	s.t.Helper()
	lab.Eventually(s.t, func() error {
		if i := slices.IndexFunc(masters, func(h *host) bool { return s.etcdctl(h, "get", "precious").Stdout != "precious\nkept\n" }); i >= 0 {
			return fmt.Errorf("the member at %s lacks the data", masters[i].Address)
		}
		return nil
	})
}

func (h *host) destroy() {
	h.Unplug()
	h.etcd.Kill()
}
