//go:build linux

package main

import "time"

// answer starts our clock at the Machine, and CoreDNS's at its rewritten file: OpenShift's sidecar is not run.
func (b *bench) answer() {
	stock, lean := b.stockCoreDNS(""), b.leanCoreDNS()
	b.startCoreDNS(stock)
	w := b.newWorld()
	agent := w.StartAgent()
	w.configure(vips, `providers: [{name: main, coreDNS: {}, nameservers: ["`+agent.Address+`"]}]`)
	w.startOperator()
	w.AwaitReady("masters")
	b.startCoreDNS(lean)
	measure := func(server string, move func(string), gap time.Duration) figure {
		b.untilAnswered(time.Now(), server, member)
		return lengths((&lane{change: move, arrival: b.polled(answers(server, member))}).run(b.window, gap))
	}
	var ours, stockTimes, leanTimes figure
	together(
		func() { ours = measure(agent.Address, w.masterMover(), time.Second/2) },
		func() { stockTimes = measure(stock.address, stock.move, usualGap) },
		func() { leanTimes = measure(lean.address, lean.move, usualGap) },
	)
	const work = "From the Machine, through the operator, to the agent"
	b.compare(work, ours, "the promise", seconds(0.05), 1)
	b.compare(work, ours, stockName+", from the file", stockTimes, 0)
	b.compare(work, ours, leanName+", from the file", leanTimes, 0)
}
