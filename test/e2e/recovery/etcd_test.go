//go:build e2e

package recovery_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/runbook"
)

func TestReplacedMasterRejoinsEtcd(t *testing.T) {
	t.Parallel()
	page, s := runbook.Open(t, "replace-a-master.md"), newSite(t)
	masters := s.formEtcd()

	masters[1].destroy()
	s.write("c-master-1.yaml", lab.Master("c-master-1"))
	page.Follow(s.terminals, "Replace the Machine")
	// This is the machine controller's part.
	masters[1] = s.addMaster(1, "192.0.2.21")
	s.cluster.Apply(lab.Master("c-master-1", "192.0.2.21"))
	page.Follow(s.terminals, "Wait for DNS", "Replace the etcd member")

	// Only with the new member's vote is there still a quorum.
	masters[2].destroy()
	s.awaitData(masters[0], masters[1])
}

func TestLostQuorumIsRecoveredWithPins(t *testing.T) {
	t.Parallel()
	page, s := runbook.Open(t, "lost-quorum.md"), newSite(t)
	masters := s.formEtcd()
	survivor := masters[0]
	s.startAgent(survivor)
	s.write("tsig.env", fmt.Sprintf("name=%s\nsecret=%s\n", s.bind.Secret["name"], s.bind.Secret["secret"]))

	masters[1].destroy()
	masters[2].destroy()
	s.operator.Kill()
	s.cluster.Stop()
	masters[1], masters[2] = s.addMaster(1, "192.0.2.21"), s.addMaster(2, "192.0.2.22")
	page.Follow(s.terminals, "Get a file for -f", "Pin the names at the providers", "Pin the names on the nodes")
	survivor.AwaitAnswer("127.0.0.1:53", "api-int."+domain, record.A, "192.0.2.10", "192.0.2.21", "192.0.2.22")
	survivor.etcd.Kill()
	page.Follow(s.terminals, "Rebuild etcd")
	s.awaitData(masters...)

	s.cluster.Start()
	s.startOperator()
	s.awaitPinned("etcd-1."+domain, "etcd-2."+domain, "api."+domain, "api-int."+domain)
	page.Follow(s.terminals, "When the API server is back")
	lab.Must(t, lab.HasAnswer(s.bind.Address, "etcd-1."+domain, record.A, "192.0.2.21"))

	s.cluster.Apply(lab.Master("c-master-1", "192.0.2.21"), lab.Master("c-master-2", "192.0.2.22"))
	page.Follow(s.terminals, "Let the pins lapse")
	survivor.AwaitAnswer("127.0.0.1:53", "api."+domain, record.A, "192.0.2.10", "192.0.2.21", "192.0.2.22")
	s.cluster.Apply(lab.Master("c-master-1", "192.0.2.31"))
	lab.AwaitAnswer(t, s.bind.Address, "etcd-1."+domain, record.A, "192.0.2.31")
	survivor.AwaitAnswer("127.0.0.1:53", "etcd-1."+domain, record.A, "192.0.2.31")
	survivor.AwaitAnswer("127.0.0.1:53", "api."+domain, record.A, "192.0.2.10", "192.0.2.22", "192.0.2.31")
}

// startAgent makes an agent the host's only nameserver.
func (s *site) startAgent(h *host) {
	s.t.Helper()
	stateDir := filepath.Join(h.dir, "master-dns")
	lab.Must(s.t, os.Mkdir(stateDir, 0o750))
	h.Expose(s.cluster.Address, s.cluster.Address)
	h.Start(nil, lab.Binary(s.t, "master-dns-agent"), "--kubeconfig", s.cluster.KubeconfigFor("master-dns-agent"), "--listen", "127.0.0.1:53",
		"--state-dir", stateDir, "--health-probe-bind-address", "0", "--metrics-bind-address", "0")
	h.AwaitAnswer("127.0.0.1:53", "etcd-1."+domain, record.A, "192.0.2.11")
	lab.Eventually(s.t, func() error {
		if result := h.Run(lab.Binary(s.t, "kubectl-masterdns"), "render", "-o", "hosts", "-f", filepath.Join(stateDir, "snapshot.yaml")); result.Code != 0 {
			return fmt.Errorf("the agent has no snapshot: %s", result.Stderr)
		}
		return nil
	})
	h.SetNameservers("127.0.0.1")
}

func (s *site) awaitPinned(names ...string) {
	s.t.Helper()
	lab.Eventually(s.t, func() error {
		masters, err := s.cluster.Endpoint("masters")
		for _, name := range names {
			if err == nil && !slices.ContainsFunc(masters.Status.Records, func(r v1alpha1.RecordStatus) bool { return r.Name == name && r.Pinned }) {
				err = fmt.Errorf("the operator does not show %s as pinned: %+v", name, masters.Status)
			}
		}
		return err
	})
}
