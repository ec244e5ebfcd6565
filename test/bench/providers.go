//go:build linux

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/gophercloud/gophercloud/v2/openstack/dns/v2/recordsets"

	"github.com/master-dns/master-dns-operator/test/lab"
)

// providers gives each contestant a BIND and a webhook of its own, and changes addresses at all of them at once.
func (b *bench) providers() {
	b.peer("external-dns")
	var runs []func()
	enter := func(rowTimes *figure, move func(string), addresses func() []string, gap time.Duration) {
		b.until(time.Now(), "a first publication", func() bool { return len(addresses()) > 0 })
		runs = append(runs, func() { *rowTimes = lengths((&lane{change: move, arrival: b.polled(addresses)}).run(b.window, gap)) })
	}
	hooked := func(webhook *lab.Webhook) func() []string {
		return func() []string { return webhook.Values(member, "A") }
	}
	tunings := []tuning{withEvents, longCaches}
	atBIND, atWebhook := make([]figure, 1+len(tunings)), make([]figure, 1+len(tunings))

	bindWorld, hookWorld := b.newWorld(), b.newWorld()
	bind, provider := bindWorld.useBIND()
	bindWorld.configure(provider)
	bindWorld.startOperator()
	enter(&atBIND[0], bindWorld.masterMover(), answers(bind.Address, member), time.Second)
	webhook := lab.StartWebhook(b, zoneName)
	hookWorld.configure(fmt.Sprintf("providers: [{name: main, webhook: {url: %q, zone: %s}}]", webhook.URL, zoneName))
	hookWorld.startOperator()
	enter(&atWebhook[0], hookWorld.masterMover(), hooked(webhook), time.Second)

	for i, t := range tunings {
		namespace, bind, webhook := fmt.Sprint("peer", i), lab.StartBIND(b, lab.BINDOptions{}), lab.StartWebhook(b, zoneName)
		moveAtBIND, moveAtWebhook := bindWorld.giveExternalDNS(namespace, domain), hookWorld.giveExternalDNS(namespace, domain)
		bindWorld.startExternalDNS(t, nil, fromCRD(namespace, toBIND(bind)...)...)
		hookWorld.startExternalDNS(t, nil, fromCRD(namespace, "--provider=webhook", "--webhook-provider-url="+webhook.URL)...)
		enter(&atBIND[1+i], moveAtBIND, answers(bind.Address, member), t.gap)
		enter(&atWebhook[1+i], moveAtWebhook, hooked(webhook), t.gap)
	}
	together(runs...)
	for i, t := range tunings {
		b.compare("RFC 2136, until BIND answers", atBIND[0], t.name, atBIND[1+i], 0)
	}
	for i, t := range tunings {
		b.compare("A webhook, until it has the record", atWebhook[0], t.name, atWebhook[1+i], 0)
	}
}

// designate has no peer, since external-dns no longer has that provider built in. The yardstick is one bare request.
func (b *bench) designate() {
	const byHand = "by-hand." + zoneName
	cloud, w := lab.StartOpenStack(b, lab.OpenStackOptions{}), b.newWorld()
	zoneID, client := cloud.CreateZone(zoneName), cloud.Client()
	set, err := recordsets.Create(context.Background(), client, zoneID, recordsets.CreateOpts{Name: byHand + ".", Type: "A", Records: masterAddresses[:1]}).Extract()
	lab.Must(b, err)
	w.Apply(cloud.SecretYAML("openstack"))
	w.configure("providers: [{name: main, designate: {cloud: lab, secretRef: {name: openstack}, zone: " + zoneName + "}}]")
	w.startOperator()
	w.AwaitReady("masters")

	ours := &lane{change: w.masterMover(), arrival: b.polled(answers(cloud.Nameserver, member))}
	bare := &lane{arrival: b.polled(answers(cloud.Nameserver, byHand)), change: func(address string) {
		lab.Must(b, recordsets.Update(context.Background(), client, zoneID, set.ID, recordsets.UpdateOpts{Records: []string{address}}).Err)
	}}
	const gap = 5 * time.Second
	b.compare("Until its nameserver answers", lengths(ours.run(b.window, gap)), "one request to Designate's API", lengths(bare.run(b.window, gap)), 0)
}
