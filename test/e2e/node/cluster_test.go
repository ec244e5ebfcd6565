//go:build e2e

package node_test

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

// join gives a master an API server, which is the lab's one, and its kubelet's credentials.
func (m *machine) join(c *lab.Cluster, server string) {
	m.Expose(":6443", c.Address)
	text, err := clientcmd.Write(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"": {Server: "https://" + server + ":6443", CertificateAuthorityData: c.Config.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"": {
			Token: c.Config.BearerToken, Impersonate: "system:node:" + m.name, ImpersonateGroups: []string{"system:nodes"},
		}},
		Contexts: map[string]*clientcmdapi.Context{"node": {}}, CurrentContext: "node",
	})
	lab.Must(m.t, err)
	m.write(kubeconfig, string(text))
}

// startCluster brings three masters up from a file, and waits until they follow the cluster. Each has another
// host in its kubeconfig, and none has any outside DNS.
func startCluster(t *testing.T) (*site, *lab.Cluster, []*machine) {
	t.Helper()
	s := newSite(t)
	settings := withVIP("ingress: {targets: ["+ingressVIP+"]}", "nodeRecords: Enabled")
	servers := []string{apiInt, apiVIP, "lb.other.invalid"}
	c := lab.StartCluster(t, servers...)
	masters := s.addMasters(3, documents(append(lab.ThreeMasters(), settings, lab.DNSEndpoint("site", "lb.other.invalid A "+apiVIP))...))
	for i, m := range masters {
		m.join(c, servers[i])
		m.start()
	}
	c.Install("manifests/on-node")
	c.InstallCRDs(lab.OpenShiftMachines)
	c.Apply(append(lab.ThreeMasters(), settings, lab.Node{Name: "worker-0", Worker: true, Addresses: []string{"192.0.2.30"}}.YAML())...)
	c.StartOperator(nil)
	for _, m := range masters {
		m.await("worker-0."+domain, record.A, "192.0.2.30")
		m.awaitFile(stateDir+"/keepalived/api-ipv4", "0")
		m.containers["keepalived"].AwaitLog(`"msg":"HAProxy's health changed","up":true`)
	}
	return s, c, masters
}

// connection is one TLS connection to the API server through the VIP.
type connection struct {
	net.Conn
	replies *bufio.Reader
}

func (s *site) connect(c *lab.Cluster, timeout time.Duration) (*connection, error) {
	var conn net.Conn
	err := s.client.Do(func() (err error) {
		conn, err = net.DialTimeout("tcp", apiVIP+":6443", timeout)
		return err
	})
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(c.Config.CAData)
	secure := tls.Client(conn, &tls.Config{ServerName: apiInt, RootCAs: roots})
	return &connection{Conn: secure, replies: bufio.NewReader(secure)}, nil
}

func (c *connection) request() error {
	_ = c.SetDeadline(time.Now().Add(10 * time.Second))
	if _, err := io.WriteString(c, "GET /version HTTP/1.1\r\nHost: "+apiInt+"\r\n\r\n"); err != nil {
		return err
	}
	response, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); err != nil || !strings.Contains(string(body), "gitVersion") {
		return fmt.Errorf("the answer is %s, %q: %w", response.Status, body, err)
	}
	return nil
}

func (s *site) reachAPI(c *lab.Cluster) error {
	conn, err := s.connect(c, 200*time.Millisecond)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.request()
}

// repeat calls each function over and over until the returned one is called. Any error fails the test.
func repeat(t *testing.T, actions ...func() error) (stop func() int64) {
	var group sync.WaitGroup
	var stopped atomic.Bool
	var count atomic.Int64
	for _, action := range actions {
		group.Go(func() {
			for pace := time.Tick(5 * time.Millisecond); !stopped.Load(); <-pace {
				if err := action(); err != nil {
					t.Errorf("under load: %v", err)
					return
				}
				count.Add(1)
			}
		})
	}
	stop = func() int64 {
		stopped.Store(true)
		group.Wait()
		return count.Load()
	}
	t.Cleanup(func() { stop() })
	return stop
}

func TestThreeNodesServeThroughFailureAndReplacement(t *testing.T) {
	s, c, masters := startCluster(t)
	for _, m := range masters {
		for name, want := range map[string]string{
			"api": apiVIP, "api-int": apiVIP, "console.apps": ingressVIP, "etcd-0": "192.0.2.10", "etcd-1": "192.0.2.11", "etcd-2": "192.0.2.12",
		} {
			s.client.AwaitAnswer(m.dns(), name+"."+domain, record.A, want)
		}
		s.client.AwaitAnswer(m.dns(), srv, record.SRV, srvValues(0, 1, 2)...)
		s.client.AwaitAnswer(m.dns(), "30.2.0.192.in-addr.arpa", record.PTR, "worker-0."+domain)
	}
	// A real client, which finds the name through its resolv.conf.
	s.client.SetNameservers(masters[2].Address)
	s.client.Run(lab.Tool(t, "kubectl"), "--kubeconfig", masters[0].root+kubeconfig, "-n", "openshift-master-dns", "get", "dnsendpoints").OK(t)

	dead := awaitHolder(t, apiVIP, masters...)
	survivors := without(masters, dead)
	dead.Unplug()
	died := time.Now()
	lab.Eventually(t, func() error { return s.reachAPI(c) })
	t.Logf("requests succeeded again %s after the VIP's holder died", time.Since(died).Round(time.Millisecond))
	holder := awaitHolder(t, apiVIP, survivors...)

	// The agents' watches went through the dead node too. A Node that keeps its name and moves shows that they are back.
	c.Apply(lab.Node{Name: "worker-0", Worker: true, Addresses: []string{"192.0.2.31"}}.YAML())
	for _, m := range survivors {
		m.await("worker-0."+domain, record.A, "192.0.2.31")
	}

	member := "etcd-" + strings.TrimPrefix(dead.name, "c-master-") + "." + domain
	var load []func() error
	for range 4 {
		conn, err := s.connect(c, lab.Patience)
		lab.Must(t, err)
		defer conn.Close()
		lab.Must(t, conn.request())
		load = append(load, conn.request)
	}
	for _, m := range survivors {
		load = append(load, func() error {
			got, err := s.client.Lookup(m.dns(), member, record.A)
			if err == nil && !slices.Equal(got, []string{dead.Address}) && !slices.Equal(got, []string{"192.0.2.9"}) {
				err = fmt.Errorf("%s is %v", member, got)
			}
			return err
		})
	}
	stop := repeat(t, load...)
	// The lowest address has the highest priority, so the successor could outbid the holder.
	successor := s.addMachine(dead.name, "master", dead.read(clusterFile), "192.0.2.9/24")
	successor.join(c, apiInt)
	successor.start()
	c.Delete(lab.Master(dead.name))
	c.Apply(lab.Master(dead.name, "192.0.2.9"))
	s.client.AwaitAnswer(holder.dns(), member, record.A, "192.0.2.9")
	successor.await(member, record.A, "192.0.2.9")
	for _, m := range append(survivors, successor) {
		m.awaitBackends("192.0.2.9", survivors[0].Address, survivors[1].Address)
	}
	leaveVIPWith(t, holder, successor)
	t.Logf("%d requests and queries during the replacement", stop())
	for _, action := range load {
		lab.Must(t, action())
	}
}

func TestAWrongVIPCanBeMended(t *testing.T) {
	s, c, masters := startCluster(t)
	c.Apply(config("api: {targets: [192.0.2.55]}", "nodeRecords: Enabled"))
	for _, m := range masters {
		m.awaitFile(keepalivedConfig, "192.0.2.55/32")
	}
	awaitHolder(t, "192.0.2.55", masters...)
	// The second agent's kubeconfig has the old VIP itself, which nobody holds now.
	c.Apply(withVIP("nodeRecords: Enabled"))
	for _, m := range masters {
		m.awaitFile(keepalivedConfig, apiVIP+"/32")
		m.await(apiInt, record.A, apiVIP)
	}
	lab.Eventually(t, func() error { return s.reachAPI(c) })
}

// startEtcd has each machine run an etcd member that knows only the domain, and waits until all three are one cluster.
func startEtcd(t *testing.T, masters []*machine) {
	t.Helper()
	for i, m := range masters {
		m.Start(nil, lab.Tool(t, "etcd"), "--name", m.name, "--data-dir", t.TempDir(), "--unsafe-no-fsync", "--discovery-srv", domain, "--peer-auto-tls",
			"--initial-advertise-peer-urls", fmt.Sprintf("https://etcd-%d.%s:2380", i, domain), "--listen-peer-urls", "https://0.0.0.0:2380",
			"--listen-client-urls", "http://127.0.0.1:2379", "--advertise-client-urls", "http://127.0.0.1:2379")
	}
	lab.Eventually(t, func() error {
		result := masters[0].Run(lab.Tool(t, "etcdctl"), "--command-timeout=1s", "member", "list")
		if strings.Count(result.Stdout, ", started, c-master-") != 3 {
			return fmt.Errorf("etcd's members:\n%s%s", result.Stdout, result.Stderr)
		}
		return nil
	})
}

func TestEtcdFormsFromSnapshotsWithNoAPIServer(t *testing.T) {
	_, c, masters := startCluster(t)
	for _, m := range masters {
		m.awaitFile(stateDir+"/snapshot.yaml", "worker-0")
	}
	c.Stop()
	for _, m := range masters {
		m.agent().Kill()
		lab.Must(t, os.Remove(m.root+clusterFile))
		m.start("agent")
	}
	for _, m := range masters {
		m.agent().AwaitLog("Serving DNS")
		for name, want := range map[string]string{apiInt: apiVIP, "console.apps." + domain: ingressVIP, "worker-0." + domain: "192.0.2.30"} {
			lab.Must(t, m.Do(func() error { return lab.HasAnswer("127.0.0.1:53", name, record.A, want) }))
		}
	}
	startEtcd(t, masters)
}
