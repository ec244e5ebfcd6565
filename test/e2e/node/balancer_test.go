//go:build e2e

package node_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

const (
	haproxyConfig    = stateDir + "/haproxy/haproxy.cfg"
	keepalivedConfig = stateDir + "/keepalived/keepalived.conf"
)

// serve stands in for an API server or a router. Health checks get the returned status, and the rest the machine's name.
func (m *machine) serve(port string, status int32) *atomic.Int32 {
	current := new(atomic.Int32)
	current.Store(status)
	server := &httptest.Server{Listener: m.Listen(":" + port), Config: &http.Server{
		ErrorLog: log.New(io.Discard, "", 0),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if strings.Contains(request.URL.Path, "ready") {
				w.WriteHeader(int(current.Load()))
			}
			_, _ = io.WriteString(w, m.name)
		}),
	}}
	if port == "6443" {
		server.StartTLS()
	} else {
		server.Start()
	}
	m.t.Cleanup(server.Close)
	return current
}

func fetch(from *lab.Host, url string) (string, error) {
	transport := &http.Transport{DialContext: from.Dial, DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	response, err := (&http.Client{Transport: transport, Timeout: 2 * time.Second}).Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// awaitServers waits until requests to a VIP reach exactly these machines.
func awaitServers(t *testing.T, from *lab.Host, vip string, want ...string) {
	t.Helper()
	lab.Eventually(t, func() error {
		var got []string
		for range 2 * len(want) {
			name, err := fetch(from, "https://"+net.JoinHostPort(vip, "6443"))
			if err != nil {
				return err
			}
			got = append(got, name)
		}
		if got = slices.Compact(slices.Sorted(slices.Values(got))); !slices.Equal(got, want) {
			return fmt.Errorf("%s leads to %v, want %v", vip, got, want)
		}
		return nil
	})
}

// awaitBackends waits until the running HAProxy has exactly these back ends, all up.
func (m *machine) awaitBackends(want ...string) {
	m.t.Helper()
	lab.Eventually(m.t, func() error {
		stats, err := fetch(m.Host, "http://127.0.0.1:29445/haproxy_stats;csv")
		var got []string
		for _, match := range regexp.MustCompile(`(?m)^masters,([\d.]+),(.*,UP,)?`).FindAllStringSubmatch(stats, -1) {
			if got = append(got, match[1]); match[2] == "" {
				err = fmt.Errorf("%s is not up", match[1])
			}
		}
		if err == nil && !slices.Equal(got, want) {
			err = fmt.Errorf("the back ends of %s are %v, want %v", m.name, got, want)
		}
		return err
	})
}

// serverPID returns the ID of the HAProxy or keepalived that a container last started.
func (m *machine) serverPID(container string) int {
	m.t.Helper()
	matches := regexp.MustCompile(`"pid":(\d+)`).FindAllStringSubmatch(m.containers[container].Log(), -1)
	pid, err := strconv.Atoi(matches[len(matches)-1][1])
	lab.Must(m.t, err)
	return pid
}

func dualStackMasters() []string {
	return []string{
		lab.Master("c-master-0", "192.0.2.10", "2001:db8::10"), lab.Master("c-master-1", "192.0.2.11", "2001:db8::11"), lab.Master("c-master-2", "192.0.2.12", "2001:db8::12"),
	}
}

func TestEachVIPGoesToANodeThatCanServeIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	file := documents(append(dualStackMasters(),
		config("api: {targets: [192.0.2.5, '2001:db8::5']}", "ingress: {targets: [192.0.2.6]}", "nodeRecords: Enabled",
			"onNode: {dnsVIPs: [192.0.2.7], routerIDs: {api: 77}}"),
		lab.Node{Name: "worker-0", Worker: true, Addresses: []string{"192.0.2.30"}}.YAML())...)
	masters := s.addMasters(3, file)
	// The worker's first address is on another network.
	worker := s.addMachine("worker-0", "worker", file, "198.51.100.30/24", "192.0.2.30/24")
	all := append(slices.Clone(masters), worker)
	var ready []*atomic.Int32
	for _, m := range masters {
		ready = append(ready, m.serve("6443", http.StatusOK))
	}
	router := worker.serve("1936", http.StatusOK)
	for _, m := range all {
		m.start()
	}
	everyMaster := []string{"c-master-0", "c-master-1", "c-master-2"}
	awaitServers(t, s.client, apiVIP, everyMaster...)
	awaitServers(t, s.client, "2001:db8::5", everyMaster...)
	holder := awaitHolder(t, apiVIP, all...)
	awaitServers(t, holder.Host, apiVIP, everyMaster...)
	holder.awaitFile(keepalivedConfig, "virtual_router_id 77")
	if got := awaitHolder(t, ingressVIP, all...); got != worker {
		t.Errorf("%s has the ingress VIP, and no router", got.name)
	}

	// A firewall's reload.
	holder.Run(lab.Tool(t, "nft"), "flush", "ruleset").OK(t)
	awaitServers(t, s.client, apiVIP, everyMaster...)

	dnsHolder := awaitHolder(t, "192.0.2.7", all...)
	dnsHolder.agent().Kill()
	awaitHolder(t, "192.0.2.7", without(masters, dnsHolder)...)
	s.client.AwaitAnswer("192.0.2.7:53", apiInt, record.A, apiVIP)

	// With its own API server unready, the holder still serves through HAProxy. With that gone too, it gives way.
	ready[slices.Index(masters, holder)].Store(http.StatusInternalServerError)
	router.Store(http.StatusServiceUnavailable)
	others := without(masters, holder)
	awaitServers(t, s.client, apiVIP, others[0].name, others[1].name)
	if !holder.holds(apiVIP) {
		t.Errorf("the VIP left a node whose HAProxy could serve it")
	}
	holder.containers["haproxy"].Stop()
	awaitHolder(t, apiVIP, others...)
	awaitServers(t, s.client, apiVIP, others[0].name, others[1].name)
	if holder.holds(apiVIP) || worker.holds(ingressVIP) {
		t.Errorf("a node that cannot serve a VIP still has it")
	}
}

func TestKilledKeepalivedLeavesOneHolder(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	masters := s.addMasters(3, documents(append(lab.ThreeMasters(), config(), bareMetal("apiServerInternalIPs: ["+apiVIP+"]"))...))
	for i, m := range masters {
		m.IP(fmt.Sprintf("address add 192.0.2.20%d/32 dev eth0", i))
		m.serve("6443", http.StatusOK)
		m.start("agent", "keepalived")
	}
	for _, wholeContainer := range []bool{false, true} {
		holder := awaitHolder(t, apiVIP, masters...)
		pid := holder.serverPID("keepalived")
		// Stopped first, so that no part of it can tidy up.
		lab.Must(t, syscall.Kill(-pid, syscall.SIGSTOP))
		if wholeContainer {
			holder.containers["keepalived"].Signal(syscall.SIGSTOP)
		}
		lab.Must(t, syscall.Kill(-pid, syscall.SIGKILL))
		if wholeContainer {
			holder.containers["keepalived"].Kill()
			awaitHolder(t, apiVIP, without(masters, holder)...)
			if !holder.holds(apiVIP) {
				t.Fatalf("the killed keepalived left no VIP behind, so this tests nothing")
			}
			holder.start("keepalived")
		} else {
			holder.containers["keepalived"].AwaitLog("The server ended")
		}
		lab.Eventually(t, func() error {
			if _, since, _ := strings.Cut(holder.containers["keepalived"].Log(), fmt.Sprintf(`"pid":%d`, pid)); !wholeContainer && !strings.Contains(since, `"pid":`) ||
				!strings.Contains(holder.containers["keepalived"].Log(), "BACKUP STATE") {
				return fmt.Errorf("keepalived has not started again")
			}
			return nil
		})
		awaitServers(t, s.client, apiVIP, awaitHolder(t, apiVIP, masters...).name)
	}
	for i, m := range masters {
		if !m.holds(m.Address) || !m.holds(fmt.Sprintf("192.0.2.20%d", i)) {
			t.Errorf("%s lost an address:\n%s", m.name, m.IP("address show dev eth0"))
		}
	}
}

func TestALoneMasterAndHAProxysConfig(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	self := lab.Master("c-master-0", "192.0.2.10")
	m := s.addMasters(1, documents(withVIP(), self))[0]
	m.serve("6443", http.StatusUnauthorized)
	m.start()
	m.containers["keepalived"].AwaitLog("no other node is known yet")
	if m.read(keepalivedConfig) != "" || m.holds(apiVIP) {
		t.Fatalf("one master of three runs keepalived alone:\n%s", m.read(keepalivedConfig))
	}
	// A refused check counts as up, and is reported.
	m.awaitBackends("192.0.2.10")
	m.containers["haproxy"].AwaitLog("answer 401 or 403 on /readyz")
	before := m.read(haproxyConfig)

	single := withVIP("onNode: {controlPlaneSize: 1}")
	m.write(clusterFile, documents(single, self))
	awaitServers(t, s.client, apiVIP, "c-master-0")

	// That change did not concern HAProxy, and this one would leave it no back end.
	m.write(clusterFile, documents(single, lab.DNSEndpoint("later", "later."+domain+" A 192.0.2.99")))
	m.await("later."+domain, record.A, "192.0.2.99")
	m.containers["keepalived"].AwaitLog(`"msg":"HAProxy's health changed","up":true`)
	awaitServers(t, s.client, apiVIP, "c-master-0")
	if log := m.containers["haproxy"].Log(); m.read(haproxyConfig) != before || strings.Contains(log, "Reloading") {
		t.Errorf("HAProxy was reloaded:\n%s\n%s", m.read(haproxyConfig), log)
	}

	lab.Must(t, syscall.Kill(-m.serverPID("haproxy"), syscall.SIGKILL))
	m.containers["haproxy"].AwaitLog("The server ended")
	m.awaitBackends("192.0.2.10")

	// A config that names no API target takes the VIP from nobody.
	m.write(clusterFile, documents(config("onNode: {controlPlaneSize: 1, routerIDs: {api: 78}}"), self))
	m.awaitFile(keepalivedConfig, "virtual_router_id 78")
	awaitServers(t, s.client, apiVIP, "c-master-0")

	m.write(clusterFile, documents(single, self, bareMetal("loadBalancer: {type: UserManaged}")))
	m.awaitNothingBound(":9445")
}

func bareMetal(status string) string {
	return "apiVersion: config.openshift.io/v1\nkind: Infrastructure\nmetadata: {name: cluster}\n" +
		"status: {platformStatus: {type: BareMetal, baremetal: {" + status + "}}}\n"
}

// awaitNothingBound waits until the machine has no VIP, no redirect, and no socket whose address has this text.
func (m *machine) awaitNothingBound(text string) {
	m.t.Helper()
	lab.Eventually(m.t, func() error {
		sockets := m.Run(lab.Tool(m.t, "ss"), "-Hlntuw", "not sport = :6443").OK(m.t)
		if rules := m.Run(lab.Tool(m.t, "nft"), "list", "ruleset").OK(m.t); strings.Contains(sockets, text) || rules != "" || m.holds(apiVIP) {
			return fmt.Errorf("%s has:\n%s%s%s", m.name, sockets, rules, m.IP("address show dev eth0"))
		}
		return nil
	})
}

func TestOpenShiftsOwnPodsAreNeverFought(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m := s.addMasters(1, documents(withVIP("onNode: {controlPlaneSize: 1, mdns: Enabled}"), lab.Master("c-master-0", "192.0.2.10")))[0]
	m.serve("6443", http.StatusOK)
	theirs := []string{"coredns", "haproxy", "keepalived"}
	install := func() {
		for _, name := range theirs {
			m.write("/etc/kubernetes/manifests/"+name+".yaml", "kind: Pod\nmetadata:\n  name: "+name+"\n  namespace: openshift-kni-infra\n")
		}
	}
	install()
	m.start()
	for _, container := range m.containers {
		container.AwaitLog("OpenShift's own static pod runs on this node")
	}
	m.awaitNothingBound(":")

	// The takeover, and the way back. A pod takes a while to end once its manifest has gone.
	ending := m.Listen(":53")
	lab.Must(t, os.Remove(m.root+"/etc/kubernetes/manifests/coredns.yaml"))
	m.agent().AwaitLog("Another server has the DNS port")
	lab.Must(t, ending.Close())
	m.await(apiInt, record.A, apiVIP)
	m.awaitNothingBound(":9445")
	m.write("/etc/kubernetes/manifests/haproxy.yaml", "")
	m.write("/etc/kubernetes/manifests/keepalived.yaml", "")
	awaitServers(t, s.client, apiVIP, "c-master-0")
	install()
	m.awaitNothingBound(":")
}

func TestTheBootstrapNodeHandsOver(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// The highest address has the lowest priority, so either master could outbid this one.
	during := config("api: {targets: [192.0.2.5], bootstrapAddresses: [192.0.2.19]}", "onNode: {mdns: Enabled}")
	bootstrap := s.addMachine("bootstrap", "bootstrap", during, "192.0.2.19/24")
	bootstrap.serve("6443", http.StatusOK)
	bootstrap.start()
	awaitServers(t, s.client, apiVIP, "bootstrap")

	masters := s.addMasters(2, during)
	for _, m := range masters {
		m.serve("6443", http.StatusOK)
		m.start("agent", "haproxy")
	}
	for _, m := range masters {
		m.awaitBackends("192.0.2.10", "192.0.2.11", "192.0.2.19")
		// With its first peer a lone node starts its election afresh, and a master could fairly win that one.
		heard := m.countAdverts(bootstrap)
		lab.Eventually(t, func() error {
			if heard() == 0 || !bootstrap.holds(apiVIP) {
				return fmt.Errorf("the bootstrap node has not told %s that it has the VIP", m.name)
			}
			return nil
		})
		m.start("keepalived")
	}
	leaveVIPWith(t, bootstrap, masters...)
	bootstrap.Unplug()
	awaitServers(t, s.client, apiVIP, "c-master-0", "c-master-1")
}
