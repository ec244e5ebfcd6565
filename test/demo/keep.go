package main

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/master-dns/master-dns-operator/test/lab"
)

// control is the socket of a kept demo. A connection asks it to end, so no stale process ID is ever signalled.
const control = ".cache/demo/control"

// startKept plays the demo in a process that outlives this one, since the servers die with their parent.
func startKept(session *lab.Session) {
	if stopKept() {
		session.Logf("Stopped the earlier demo.")
	}
	self, err := os.Executable()
	lab.Must(session, err)
	command := exec.Command(self, "-stay")
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	output, err := command.StdoutPipe()
	lab.Must(session, err)
	command.Stderr = command.Stdout
	lab.Must(session, command.Start())
	_, err = io.Copy(os.Stdout, output)
	lab.Must(session, err)
	if _, err := os.Stat(control); err != nil {
		session.Fatalf("the demo failed: %v", command.Wait())
	}
}

// awaitStop lets startKept return, and then waits for stopKept.
func awaitStop(session *lab.Session) {
	lab.Must(session, os.MkdirAll(filepath.Dir(control), 0o750))
	listener, err := net.Listen("unix", control)
	lab.Must(session, err)
	session.Cleanup(func() { _ = listener.Close() })
	_, _ = os.Stdout.Close(), os.Stderr.Close()
	caller, err := listener.Accept()
	lab.Must(session, err)
	defer caller.Close()
	session.Close()
}

// stopKept ends a kept demo, waits until it has cleaned up, and reports whether there was one.
func stopKept() bool {
	connection, err := net.Dial("unix", control)
	if err != nil {
		_ = os.Remove(control) // A demo that was killed leaves it behind.
		return false
	}
	defer connection.Close()
	_, _ = io.Copy(io.Discard, connection)
	return true
}
