//go:build linux

package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/master-dns/master-dns-operator/test/fleet"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

const route53 = "providers: [{name: main, route53: {zoneID: Z1}}]"

// account is a model of Route53 with the real rate limits. Each contestant has its own, so that none throttles another.
type account struct {
	*route53model.Model
	b    *bench
	zone *route53model.Zone
}

// newAccount returns an account whose zone holds some records of strangers.
func (b *bench) newAccount(others int) *account {
	a := &account{Model: route53model.Start(b), b: b}
	a.LimitRates(route53model.RealRates())
	a.zone = a.AddZone(route53model.ZoneSpec{ID: "Z1", Name: zoneName, Private: true, Quota: 1e6})
	for i := range others {
		a.put(fmt.Sprintf("%c-host-%d.%s", 'a'+i%26, i, zoneName), "203.0.113.1")
	}
	return a
}

func (a *account) put(name, address string) {
	a.zone.Put(route53model.Set{Name: name, Type: "A", TTL: 60, Values: []string{address}})
}

// accepted returns a lane's arrival. It takes the time from the model's log, so looking seldom costs no precision.
func (a *account) accepted(name string) func(func(string) bool) time.Time {
	return func(isNew func(string) bool) (at time.Time) {
		a.b.until(time.Now(), "a change of "+name, func() bool {
			time.Sleep(100 * time.Millisecond)
			for _, batch := range a.Batches() {
				if at = batch.At; slices.ContainsFunc(batch.Changes, func(c route53model.Change) bool {
					return c.Action != "DELETE" && c.Set.Name == name+"." && slices.ContainsFunc(c.Set.Values, isNew)
				}) {
					return true
				}
			}
			return false
		})
		return at
	}
}

// traffic is what an account was asked during each of some spans.
type traffic struct{ calls, writes, setsRead figure }

func (a *account) during(spans ...span) traffic {
	t, all := traffic{count(), count(), count()}, a.Calls()
	for _, s := range spans {
		var calls, writes, sets float64
		for _, call := range all {
			if call.At.After(s.from) && !call.At.After(s.to) {
				if calls, sets = calls+1, sets+float64(call.Sets); call.Action == route53model.Write {
					writes++
				}
			}
		}
		t.calls.samples, t.writes.samples, t.setsRead.samples = append(t.calls.samples, calls), append(t.writes.samples, writes), append(t.setsRead.samples, sets)
	}
	return t
}

func (a *account) fleetZone() fleet.Zone {
	zone := fleet.Zone{}
	for _, set := range a.zone.Sets() {
		zone.Add(set.Name, set.Type, set.Values...)
	}
	return zone
}
