// Package lab starts the real servers and the built binaries, on loopback, for the tests, the demo and the benchmarks.
package lab

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Patience bounds every wait. It is long because a busy machine must not fail a test.
// LAB_PATIENCE, such as 10s, makes a broken test fail sooner.
var Patience = func() time.Duration {
	patience, _ := time.ParseDuration(os.Getenv("LAB_PATIENCE"))
	return cmp.Or(patience, 90*time.Second)
}()

// T is the part of testing.TB that the lab needs, so that the demo and the benchmarks can use it too.
type T interface {
	Helper()
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
	Failed() bool
	Cleanup(func())
	TempDir() string
}

// Root returns the repository's directory. It asks go, since -trimpath hides where the source is.
var Root = sync.OnceValue(func() string {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(fmt.Sprintf("the lab needs go in PATH: %v", err))
	}
	return filepath.Dir(string(goMod))
})

// Must stops the test on an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Tool returns the path of a program, and skips the test if it is not installed.
func Tool(t T, name string) string {
	t.Helper()
	cache := filepath.Join(Root(), ".cache", "bin")
	for _, dir := range []string{cmp.Or(os.Getenv("KUBEBUILDER_ASSETS"), cache), cache, "", "/usr/sbin"} {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	t.Skipf("%s is not installed; `make test` and `make e2e` install what they need", name)
	return ""
}

var built sync.Map

// Binary builds one of the programs in cmd, once for each test process, and returns its path.
// MASTER_DNS_BIN names a directory of programs to use instead.
func Binary(t T, name string) string {
	t.Helper()
	if dir := os.Getenv("MASTER_DNS_BIN"); dir != "" {
		return filepath.Join(dir, name)
	}
	path := filepath.Join(Root(), "bin", name)
	if _, done := built.Load(name); done {
		return path
	}
	Must(t, os.MkdirAll(filepath.Dir(path), 0o750))
	unlock, err := lockedfile.MutexAt(path + ".lock").Lock()
	Must(t, err)
	defer unlock()
	build := exec.Command("go", "build", "-o", path, "./cmd/"+name)
	build.Dir, build.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", name, err, output)
	}
	built.Store(name, true)
	return path
}

// ModuleDir returns the directory of a Go module, as module or module@version, and downloads it if need be.
func ModuleDir(t T, module string) string {
	t.Helper()
	command := exec.Command("go", "mod", "download", "-json", module)
	command.Dir = Root()
	output, err := command.Output()
	if err != nil {
		t.Fatalf("downloading %s: %v\n%s", module, err, output)
	}
	var download struct{ Dir string }
	Must(t, json.Unmarshal(output, &download))
	return download.Dir
}

// Eventually waits until check returns nil, and fails the test with its last error after Patience.
func Eventually(t T, check func() error) {
	t.Helper()
	deadline, pause := time.Now().Add(Patience), 2*time.Millisecond
	for {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up after %s: %v", Patience, err)
		}
		time.Sleep(pause)
		pause = min(pause*5/4, 200*time.Millisecond)
	}
}

// Ports come from below the kernel's ephemeral range, so that no outgoing connection takes one while a server restarts.
const firstPort, lastPort = 20000, 32000

// FreeAddress returns a loopback HOST:PORT that is free for TCP and UDP. Test processes take turns through one
// counter, so two of them never get the same port.
func FreeAddress(t T) string {
	t.Helper()
	for range lastPort - firstPort {
		port := firstPort
		counter := filepath.Join(os.TempDir(), fmt.Sprintf("master-dns-lab-port-%d", os.Getuid()))
		Must(t, lockedfile.Transform(counter, func(old []byte) ([]byte, error) {
			if _, err := fmt.Sscan(string(old), &port); err != nil || port >= lastPort {
				port = firstPort
			}
			return fmt.Append(nil, port+1), nil
		}))
		if address := fmt.Sprintf("127.0.0.1:%d", port); isFree(address) {
			return address
		}
	}
	t.Fatalf("no port between %d and %d is free", firstPort, lastPort)
	return ""
}

func isFree(address string) bool {
	tcp, err := net.Listen("tcp", address)
	if err != nil {
		return false
	}
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", address)
	return err == nil && udp.Close() == nil
}

// WriteFile writes a file in a new temporary directory, and returns its path.
func WriteFile(t T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
