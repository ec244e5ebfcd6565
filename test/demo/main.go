// Command demo replaces a master on a real API server, and shows DNS following. Run it with `make demo`.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/master-dns/master-dns-operator/test/lab"
)

func main() {
	keep := flag.Bool("keep", false, "leave everything running in the background")
	stop := flag.Bool("stop", false, "end what -keep left running")
	stay := flag.Bool("stay", false, "be the background process of -keep")
	flag.Parse()

	session := &lab.Session{}
	defer session.Close()
	// The control socket's path is relative, because a socket's must be short.
	lab.Must(session, os.Chdir(lab.Root()))
	switch {
	case *stop && stopKept():
		fmt.Println("Stopped the demo, and cleaned up.")
	case *stop:
		fmt.Println("No demo is running.")
	case *keep:
		startKept(session)
	case *stay:
		cleanUpOnSignal(session)
		play(session).suggest()
		awaitStop(session)
	default:
		cleanUpOnSignal(session)
		play(session)
		fmt.Println("\nEvery answer was right. To look around afterwards: make demo KEEP=1")
	}
}

func cleanUpOnSignal(session *lab.Session) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	go func() {
		<-signals
		session.Close()
		os.Exit(1)
	}()
}
