//go:build linux

package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

const (
	rounds, roundSeconds = 5, "1.5"
	upstreamAddress      = "192.0.2.53"
)

var rightAnswers = regexp.MustCompile(`Response codes: +NOERROR (\d+) \(100\.00%\)`)

// server is a contestant on the benchmark's node.
type server struct {
	*lab.Process
	address string
}

// queries needs root: the agent never forwards to loopback, so its upstream has a network namespace of its own.
func (b *bench) queries() {
	dnsperf, network := lab.Tool(b, "dnsperf"), lab.NewNetwork(b)
	node, upstream := network.AddHost("192.0.2.10/24"), network.AddHost(upstreamAddress+"/24")
	upstream.Start(nil, b.peer("coredns"), "-conf", lab.WriteFile(b, "Corefile", ". {\ntemplate IN A {\nanswer \"{{ .Name }} 60 IN A 203.0.113.1\"\n}\n}\n"))
	resolvConf := lab.WriteFile(b, "resolv.conf", "nameserver "+upstreamAddress+"\n")

	w := b.newWorld()
	w.configure(vips)
	w.startOperator()
	node.Expose(w.Address, w.Address)
	agent := server{address: lab.FreeAddress(b)}
	agent.Process = node.Start(nil, lab.Binary(b, "master-dns-agent"),
		"--kubeconfig", w.KubeconfigFor("master-dns-agent"), "--listen", agent.address, "--state-dir", b.TempDir(), "--resolv-conf", resolvConf)
	servers := []server{agent}
	for _, c := range []coreDNS{b.stockCoreDNS(resolvConf), b.leanCoreDNS()} {
		servers = append(servers, server{node.Start(nil, b.peer("coredns"), "-conf", c.corefile), c.address})
	}
	for _, s := range servers {
		node.AwaitAnswer(s.address, member, record.A, masterAddresses[0])
	}
	node.AwaitAnswer(agent.address, "www.example.net", record.A, "203.0.113.1")

	// The servers take turns, so that a slow spell of the machine falls on all.
	load := func(servers []server, names ...string) []figure {
		file, figures := lab.WriteFile(b, "queries", strings.Join(names, " A\n")+" A\n"), make([]figure, len(servers))
		for range rounds {
			for i, s := range servers {
				before := b.cpu(s.Process)
				report := node.Run(dnsperf, "-s", "127.0.0.1", "-p", port(s.address), "-d", file, "-l", roundSeconds, "-t", "1").OK(b)
				match := rightAnswers.FindStringSubmatch(report)
				if match == nil {
					b.Fatalf("not every answer was NOERROR:\n%s", report)
				}
				answered, _ := strconv.ParseFloat(match[1], 64)
				figures[i] = seconds(append(figures[i].samples, (b.cpu(s.Process)-before)/answered)...)
			}
		}
		return figures
	}
	own := load(servers, "api."+domain, "api-int."+domain, appName, member)
	b.compare("CPU per query, the cluster's names", own[0], stockName, own[1], 0.9)
	b.compare("CPU per query, the cluster's names", own[0], leanName, own[2], 0)
	b.compare("Peak memory", b.peak(agent.Process), stockName, b.peak(servers[1].Process), 0.75)
	b.compare("Peak memory", b.peak(agent.Process), leanName, b.peak(servers[2].Process), 0)

	// Ten times as many names as the cache holds.
	others := make([]string, 100_000)
	for i := range others {
		others[i] = fmt.Sprintf("host%d.example.net", i)
	}
	cached, forwarded := load(servers[:2], others[:100]...), load(servers[:2], others...)
	b.compare("CPU per query, other names from the cache", cached[0], stockName, cached[1], 0)
	b.compare("CPU per query, forwarded", forwarded[0], stockName, forwarded[1], 0)
	b.compare("Peak memory, with a full cache", b.peak(agent.Process), stockName, b.peak(servers[1].Process), 0)
}
