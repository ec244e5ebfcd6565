//go:build e2e

// Package node_test runs the static pods' own commands in network namespaces, with Debian's HAProxy and keepalived.
package node_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

const (
	apiVIP, ingressVIP = "192.0.2.5", "192.0.2.6"
	apiAtVIP           = "api: {targets: [" + apiVIP + "]}"
	domain             = "c.example.test"
	apiInt             = "api-int." + domain
	srv                = "_etcd-server-ssl._tcp." + domain

	clusterFile = "/etc/master-dns/cluster.yaml"
	resolvConf  = "/run/NetworkManager/resolv.conf"
	kubeconfig  = "/var/lib/kubelet/kubeconfig"
	stateDir    = "/var/lib/master-dns"
)

// site is one network, with a client on it.
type site struct {
	t       *testing.T
	network *lab.Network
	client  *lab.Host
}

func newSite(t *testing.T) *site {
	t.Helper()
	network := lab.NewNetwork(t)
	return &site{t: t, network: network, client: network.AddHost("192.0.2.100/24", "2001:db8::100/64")}
}

// config returns the config of c.example.test, with more lines of spec.
func config(spec ...string) string {
	return lab.Config(append([]string{"naming: Subdomain", "machineNetworks: [192.0.2.0/24, '2001:db8::/64']"}, spec...)...)
}

func withVIP(spec ...string) string {
	return config(append(spec, apiAtVIP)...)
}

func documents(texts ...string) string { return strings.Join(texts, "---\n") }

// machine is a host with a directory that stands for its root file system.
type machine struct {
	*lab.Host
	t          *testing.T
	name, root string
	pod        corev1.Pod
	containers map[string]*lab.Process
}

var pods sync.Map

func (s *site) addMachine(name, role, file string, addresses ...string) *machine {
	t := s.t
	t.Helper()
	m := &machine{Host: s.network.AddHost(addresses...), t: t, name: name, root: t.TempDir(), containers: map[string]*lab.Process{}}
	manifest, ok := pods.Load(role)
	if !ok {
		manifest = lab.Run(t, lab.Command(t, nil, lab.Tool(t, "kubectl"), "kustomize", filepath.Join(lab.Root(), "manifests/on-node", role)), "").OK(t)
		pods.Store(role, manifest)
	}
	lab.Must(t, yaml.UnmarshalStrict([]byte(manifest.(string)), &m.pod))
	for _, container := range m.pod.Spec.Containers {
		for _, mount := range container.VolumeMounts {
			lab.Must(t, os.MkdirAll(m.root+mount.MountPath, 0o750))
		}
	}
	m.write(clusterFile, file)
	return m
}

// addMasters adds c-master-0 and so on, from 192.0.2.10 up.
func (s *site) addMasters(count int, file string) []*machine {
	var masters []*machine
	for i := range count {
		masters = append(masters, s.addMachine(fmt.Sprintf("c-master-%d", i), "master", file, fmt.Sprintf("192.0.2.1%d/24", i), fmt.Sprintf("2001:db8::1%d/64", i)))
	}
	return masters
}

// write replaces a file by rename.
func (m *machine) write(path, text string) {
	m.t.Helper()
	lab.Must(m.t, os.WriteFile(m.root+"/next", []byte(text), 0o600))
	lab.Must(m.t, os.Rename(m.root+"/next", m.root+path))
}

func (m *machine) read(path string) string {
	text, _ := os.ReadFile(m.root + path)
	return string(text)
}

// start runs the pod's containers, or those that are named, with only the capabilities that the manifest gives them.
func (m *machine) start(names ...string) {
	m.t.Helper()
	for _, container := range m.pod.Spec.Containers {
		if len(names) > 0 && !slices.Contains(names, container.Name) {
			continue
		}
		capabilities := "-all"
		for _, name := range container.SecurityContext.Capabilities.Add {
			capabilities += ",+" + strings.ToLower(string(name))
		}
		args := []string{"--bounding-set", capabilities, "--no-new-privs", "--pdeathsig", "keep", lab.Binary(m.t, "master-dns-agent")}
		for _, arg := range slices.Concat(container.Command[1:], container.Args) {
			args = append(args, strings.Replace(arg, "=/", "="+m.root+"/", 1))
		}
		if container.Name == "agent" {
			args = append(args, "--node-name", m.name)
		} else {
			args = append(args, "--program", lab.Tool(m.t, container.Name))
		}
		process := m.Start(nil, lab.Tool(m.t, "setpriv"), args...)
		m.containers[container.Name] = process
		// A container's end would take the server in it along.
		m.t.Cleanup(process.Stop)
	}
}

func (m *machine) agent() *lab.Process { return m.containers["agent"] }

func (m *machine) dns() string { return m.Address + ":53" }

func (m *machine) await(name string, kind record.Type, want ...string) {
	m.t.Helper()
	m.AwaitAnswer("127.0.0.1:53", name, kind, want...)
}

func (m *machine) awaitFile(path, text string) {
	m.t.Helper()
	lab.Eventually(m.t, func() error {
		if !strings.Contains(m.read(path), text) {
			return fmt.Errorf("%s of %s lacks %q:\n%s", path, m.name, text, m.read(path))
		}
		return nil
	})
}

func (m *machine) holds(vip string) bool {
	return strings.Contains(m.IP("address show dev eth0"), " "+vip+"/")
}

// awaitHolder waits until exactly one of the machines has the VIP, and returns it.
func awaitHolder(t *testing.T, vip string, machines ...*machine) (holder *machine) {
	t.Helper()
	lab.Eventually(t, func() error {
		holders := slices.DeleteFunc(slices.Clone(machines), func(m *machine) bool { return !m.holds(vip) })
		if len(holders) != 1 {
			return fmt.Errorf("%d nodes hold %s", len(holders), vip)
		}
		holder = holders[0]
		return nil
	})
	return holder
}

func without(machines []*machine, one *machine) []*machine {
	return slices.DeleteFunc(slices.Clone(machines), func(m *machine) bool { return m == one })
}

func srvValues(slots ...int) []string {
	var values []string
	for _, slot := range slots {
		values = append(values, fmt.Sprintf("0 10 2380 etcd-%d.%s", slot, domain))
	}
	return values
}
