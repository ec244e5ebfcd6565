//go:build linux

// Command bench runs our programs and their peers against the same servers, and prints tables of ratios.
// docs/performance.md has the method.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/master-dns/master-dns-operator/test/lab"
)

type workload struct {
	name, title string
	run         func(*bench)
	// long ones run only when they are named.
	long bool
}

var workloads = []workload{
	{name: "change", title: "One cluster, on a model of Route53", run: (*bench).change},
	{name: "fleet", title: "A fleet, on a model of Route53", run: (*bench).fleet},
	{name: "queries", title: "The agent under load", run: (*bench).queries},
	{name: "answer", title: "An address changes, until it is answered", run: (*bench).answer},
	{name: "start", title: "Start-up", run: (*bench).start},
	{name: "providers", title: "An address changes, at RFC 2136 and a webhook", run: (*bench).providers},
	{name: "designate", title: "An address changes, at Designate", run: (*bench).designate},
	{name: "nodes", title: "Node records, on BIND", run: (*bench).nodes},
	{name: "verbs", title: "The plugin's verbs, on BIND", run: (*bench).verbs},
	{name: "scale", title: "Ten times the fleet, on BIND", run: (*bench).scale, long: true},
	{name: "churn", title: "Constant churn", run: (*bench).churn, long: true},
}

type options struct {
	clusters, nodeCount int
	rounds              int
	window, churnFor    time.Duration
	plotPath            string
}

// bench is one workload's run.
type bench struct {
	*lab.Session
	options
	rows []row
}

// Skipf ends this workload alone.
func (b *bench) Skipf(format string, args ...any) {
	fmt.Printf("Skipped: "+format+"\n", args...)
	runtime.Goexit()
}

func main() {
	var usual, all []string
	for _, w := range workloads {
		if all = append(all, w.name); !w.long {
			usual = append(usual, w.name)
		}
	}
	var o options
	run := flag.String("run", strings.Join(usual, ","), "the workloads, of "+strings.Join(all, ", "))
	flag.IntVar(&o.clusters, "clusters", 500, "the size of a fleet")
	flag.IntVar(&o.nodeCount, "nodes", 5000, "the number of Nodes")
	flag.IntVar(&o.rounds, "rounds", 3, "how often the workload scale builds each of its two fleets")
	flag.DurationVar(&o.window, "window", 20*time.Second, "how long addresses keep changing, for each figure")
	flag.DurationVar(&o.churnFor, "churn", 30*time.Minute, "how long the churn lasts")
	flag.StringVar(&o.plotPath, "plot", ".cache/performance.svg", "where the workload change writes its plot")
	flag.Parse()

	var chosen []workload
	for name := range strings.SplitSeq(*run, ",") {
		i := slices.Index(all, name)
		if i < 0 {
			new(lab.Session).Fatalf("-run: there is no workload %q; choose from %s", name, strings.Join(all, ", "))
		}
		chosen = append(chosen, workloads[i])
	}
	lab.Patience = 10 * time.Minute
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	for _, w := range chosen {
		fmt.Printf("\n### %s\n\n", w.title)
		b, done, started := &bench{Session: &lab.Session{}, options: o}, make(chan struct{}), time.Now()
		go func() {
			defer close(done)
			w.run(b)
		}()
		select {
		case <-done:
		case <-interrupts:
			b.Close()
			os.Exit(1)
		}
		b.Close()
		printTable(b.rows)
		b.Logf("\n(%s took %s)", w.name, time.Since(started).Round(time.Second))
	}
}
