//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/master-dns/master-dns-operator/test/lab"
)

var peers = map[string]struct{ module, toolchain string }{
	"external-dns": {"sigs.k8s.io/external-dns@v0.24.0", "go1.27.3"},
	"coredns":      {"github.com/coredns/coredns@v1.15.0", "auto"},
}

// peer returns the path of a peer, and builds it if it is missing.
func (b *bench) peer(name string) string {
	dir := filepath.Join(lab.Root(), ".cache", "peers")
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		b.Logf("Building %s, which takes several minutes", peers[name].module)
		install := exec.Command("go", "install", peers[name].module)
		install.Env = append(os.Environ(), "GOBIN="+dir, "GOTOOLCHAIN="+peers[name].toolchain)
		lab.Run(b, install, "").OK(b)
	}
	return path
}
