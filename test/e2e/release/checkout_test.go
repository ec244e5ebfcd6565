//go:build e2e

// Package release_test makes a release of this tree, and uses it as someone without the checkout would.
// It builds only for the machine's own platform, since each other one costs minutes.
package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/test/lab"
)

const (
	module   = "github.com/master-dns/master-dns-operator"
	version  = "v0.9.8"
	platform = runtime.GOOS + "/" + runtime.GOARCH
	suffix   = "_" + version + "_" + runtime.GOOS + "_" + runtime.GOARCH
)

var programs = []string{"master-dns-operator", "master-dns-agent", "kubectl-masterdns"}

// run runs a build tool, which needs the developer's own Go settings and caches.
func run(t *testing.T, dir string, env []string, name string, args ...string) lab.Result {
	t.Helper()
	command := exec.Command(name, args...)
	command.Dir, command.Env = dir, append(append(os.Environ(), "MAKEFLAGS=", "GIT_CONFIG_GLOBAL="+os.DevNull), env...)
	return lab.Run(t, command, "")
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	lab.Must(t, err)
	return string(content)
}

// tagged returns a new repository with the working tree's files, so that uncommitted work is tested too.
func tagged(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	run(t, lab.Root(), nil, "cp", "-r", "go.mod", "go.sum", "LICENSE", "Makefile", ".gitignore", "api", "cmd", "hack", "manifests", "pkg", dir).OK(t)
	for _, args := range []string{"init", "add .", "-c user.name=lab -c user.email=lab@example.test commit -m Release", "tag " + version} {
		run(t, dir, nil, "git", strings.Fields(args)...).OK(t)
	}
	return dir
}

func makeIn(t *testing.T, checkout string, env []string, args ...string) lab.Result {
	t.Helper()
	return run(t, checkout, env, "make", append(args, "RELEASEFLAGS=-platforms "+platform)...)
}

// goInstall runs `go install MODULE/cmd/...@VERSION` with git sent to a local repository, and returns the programs' directory.
func goInstall(t *testing.T, repository string) string {
	t.Helper()
	bin, modules := t.TempDir(), t.TempDir()
	// A module cache of its own keeps this made-up version out of the developer's. That one serves the dependencies.
	run(t, repository, nil, "go", "mod", "download").OK(t)
	downloaded := filepath.Join(strings.TrimSpace(run(t, repository, nil, "go", "env", "GOMODCACHE").OK(t)), "cache", "download")
	run(t, t.TempDir(), []string{
		"GOBIN=" + bin, "GOMODCACHE=" + modules, "GOPROXY=file://" + downloaded, "GONOPROXY=" + module, "GOSUMDB=off", "CGO_ENABLED=0",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}, "go", "install", "-trimpath", "-modcacherw", "-ldflags=-s -w", module+"/cmd/...@"+version).OK(t)
	return bin
}
