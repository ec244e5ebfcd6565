package agent_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/snapshot"
	"github.com/master-dns/master-dns-operator/test/lab"
)

func oneMaster(address string) string {
	return documents(lab.Config(), lab.Master("c-master-0", address))
}

// replace replaces a file by rename. The new one has the old one's time, as after `cp -p`.
func replace(t *testing.T, path, text string) {
	t.Helper()
	next := lab.WriteFile(t, "next", text)
	if old, err := os.Stat(path); err == nil {
		lab.Must(t, os.Chtimes(next, old.ModTime(), old.ModTime()))
	}
	lab.Must(t, os.Rename(next, path))
}

func TestABrokenFileLeavesTheLastGoodRecords(t *testing.T) {
	t.Parallel()
	file := lab.WriteFile(t, "cluster.yaml", oneMaster("192.0.2.10"))
	a := startAgent(t, "-f", file)
	a.has(etcd0, record.A, "192.0.2.10")
	replace(t, file, oneMaster("192.0.2.20"))
	a.await(etcd0, "192.0.2.20")
	a.awaitSnapshot("192.0.2.20")

	for text, cause := range map[string]string{
		"kind: [":                             "cluster.yaml: line 1",
		lab.Config("naming: Sideways"):        "spec.naming",
		lab.Master("c-master-0", "192.0.2.9"): "there is no MasterDNSOperatorConfig",
	} {
		replace(t, file, text)
		a.AwaitLog(cause)
		a.has(etcd0, record.A, "192.0.2.20")
	}
	a.restart()
	a.has(etcd0, record.A, "192.0.2.20")
	a.awaitMetric(`input_failing{input="file"} 1`)
	replace(t, file, oneMaster("192.0.2.30"))
	a.await(etcd0, "192.0.2.30")
	a.awaitMetric(`input_failing{input="file"} 0`)
}

func TestAPinStandsUntilTheMachinesAgree(t *testing.T) {
	t.Parallel()
	file := lab.WriteFile(t, "cluster.yaml", oneMaster("192.0.2.10"))
	a := startAgent(t, "-f", file)
	targets, err := record.ParseTargets([]string{"192.0.2.20"})
	lab.Must(t, err)
	lab.Must(t, snapshot.SetPin(a.dir, etcd0, record.Pin{Targets: targets}))
	a.await(etcd0, "192.0.2.20")
	a.restart()
	a.has(etcd0, record.A, "192.0.2.20")

	good, err := os.ReadFile(snapshot.PinsPath(a.dir))
	lab.Must(t, err)
	replace(t, snapshot.PinsPath(a.dir), strings.Replace(string(good), "192.0.2.20", "192.0.2.256", 1))
	a.AwaitLog("The pin file cannot be used")
	a.has(etcd0, record.A, "192.0.2.20")
	replace(t, snapshot.PinsPath(a.dir), string(good))

	replace(t, file, oneMaster("192.0.2.20"))
	a.AwaitLog("A pin has lapsed")
	replace(t, file, oneMaster("192.0.2.30"))
	a.await(etcd0, "192.0.2.30")
}

func TestAFileServesUntilTheClusterHasRecords(t *testing.T) {
	t.Parallel()
	settings := lab.Config("api: {targets: [192.0.2.5]}", "ingress: {targets: [192.0.2.6]}")
	file, kubeconfig := lab.WriteFile(t, "cluster.yaml", documents(append(lab.ThreeMasters(), settings)...)), filepath.Join(t.TempDir(), "kubeconfig")
	a := startAgent(t, "-f", file, "--kubeconfig", kubeconfig)
	hasTheRest := func() {
		t.Helper()
		a.has("c-api.example.test", record.A, "192.0.2.5")
		a.has("console.apps.c.example.test", record.A, "192.0.2.6")
		a.has("c-etcd-2.example.test", record.A, "192.0.2.12")
		a.has(srv, record.SRV, "0 10 2380 c-etcd-0.example.test", "0 10 2380 c-etcd-1.example.test", "0 10 2380 c-etcd-2.example.test")
	}
	a.has(etcd0, record.A, "192.0.2.10")
	hasTheRest()

	// A kubelet writes its kubeconfig before it has the certificate that this names. Only the agent knows the server's name.
	c := lab.StartCluster(t, "first.example.test")
	c.Install("manifests/coredns")
	c.InstallCRDs(lab.OpenShiftMachines)
	replace(t, file, documents(append(lab.ThreeMasters(), settings, lab.DNSEndpoint("site", "first.example.test A 127.0.0.1"))...))
	a.await("first.example.test", "127.0.0.1")
	access, err := clientcmd.LoadFromFile(c.KubeconfigFor("master-dns-agent"))
	lab.Must(t, err)
	server := access.Clusters["lab"]
	server.Server = strings.Replace(server.Server, "127.0.0.1", "first.example.test", 1)
	server.CertificateAuthority, server.CertificateAuthorityData = filepath.Join(t.TempDir(), "later.pem"), nil
	lab.Must(t, clientcmd.WriteToFile(*access, kubeconfig))
	a.AwaitLog("later.pem")
	replace(t, server.CertificateAuthority, string(c.Config.CAData))
	a.awaitMetric("api_connected 1")
	a.has(etcd0, record.A, "192.0.2.10")

	c.Apply(append(lab.ThreeMasters(), lab.Master("c-master-0", "192.0.2.20"), settings)...)
	c.StartOperator(nil)
	a.await(etcd0, "192.0.2.20")
	hasTheRest()

	// The file stays on the node, and grows stale.
	a.awaitSnapshot("192.0.2.20")
	c.Stop()
	a.restart()
	a.has(etcd0, record.A, "192.0.2.20")
	hasTheRest()
}

func TestAStartThatCannotWorkSaysWhy(t *testing.T) {
	t.Parallel()
	file, taken := lab.WriteFile(t, "cluster.yaml", oneMaster("192.0.2.10")), lab.FreeAddress(t)
	rival, err := net.ListenPacket("udp", taken)
	lab.Must(t, err)
	defer rival.Close()
	for args, want := range map[string]string{
		"":                              "give --kubeconfig or -f",
		"-f " + file + ".missing":       "no such file",
		"-f -":                          "cannot read standard input",
		"-f " + file + " --role master": "--role needs --state-dir",
		"-f " + file + " --role king":   "master, worker and bootstrap",
		fmt.Sprint("-f ", file, " --listen ", taken): "stop the DNS server that has the port",
	} {
		command := lab.Command(t, nil, lab.Binary(t, "master-dns-agent"), strings.Fields("--listen "+lab.FreeAddress(t)+" "+args)...)
		if result := lab.Run(t, command, ""); result.Code != 1 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%q: exit code %d and %q, want 1 and %q", args, result.Code, result.Stderr, want)
		}
	}
}
