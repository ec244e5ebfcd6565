package sim_test

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// sharedNames are wanted by people's own DNSEndpoints, and by strangers.
var sharedNames = []record.Name{"www." + apex, "registry." + apex, "*.dev." + apex}

type event struct {
	name   string
	weight int
	happen func(*history, *operator, *zone)
}

var events = []event{
	{"a replacement begins", 5, func(_ *history, o *operator, _ *zone) { o.plane.replace(); o.machinesChanged() }},
	{"a replacement goes on", 12, func(_ *history, o *operator, _ *zone) { o.plane.progress(); o.machinesChanged() }},
	{"a Machine's report changes", 2, flap},
	{"the Machine list is empty", 1, func(_ *history, o *operator, _ *zone) {
		o.machineEvents = append(o.machineEvents, func() { o.machines.Machines, o.mustDecide = nil, true })
	}},
	{"a restart", 2, func(_ *history, o *operator, _ *zone) { o.start() }},
	{"a crash is due", 2, func(h *history, o *operator, _ *zone) { o.writesLeft = 1 + h.random.IntN(4) }},
	{"the watches lag or catch up", 2, func(_ *history, o *operator, _ *zone) { o.lagging = !o.lagging }},
	{"etcd is backed up, or restored", 1, backUpOrRestore},
	{"masters is deleted", 1, func(_ *history, o *operator, _ *zone) { o.delete(v1alpha1.Masters) }},
	{"a person edits a DNSEndpoint", 4, editEndpoint},
	{"a reply will be lost", 2, func(_ *history, _ *operator, z *zone) { z.losesReply = true }},
	{"throttling or an outage", 2, func(h *history, _ *operator, z *zone) {
		z.faultEnds = h.now.Add(time.Duration(1+h.random.IntN(60)) * time.Second)
		z.faultKind = pick(h, []provider.Kind{provider.Throttled, provider.Throttled, provider.Unavailable, provider.Misconfigured})
	}},
	{"a pin", 2, pinOrUnpin},
	{"a hand edit", 3, editByHand},
	{"a stranger writes", 2, writeAsStranger},
	{"the next write will be overtaken", 2, overtake},
}

func (h *history) happen() {
	total := 0
	for _, e := range events {
		total += e.weight
	}
	o, z, lot := pick(h, h.operators), pick(h, h.zones), h.random.IntN(total)
	for _, e := range events {
		if lot -= e.weight; lot < 0 {
			h.logf("== %s (%s, %s)", e.name, o.party, z.info.ID)
			e.happen(h, o, z)
			return
		}
	}
}

func flap(h *history, o *operator, _ *zone) {
	if m := pick(h, o.plane.machines); m != nil {
		m.blank, m.unready = h.chance(2), h.chance(2)
		o.machinesChanged()
	}
}

func backUpOrRestore(h *history, o *operator, _ *zone) {
	if o.backup == nil {
		o.backup = &store{o.store.machines, maps.Clone(o.store.endpoints)}
		return
	}
	h.logf("restored")
	o.store, o.backup, o.restored = *o.backup, nil, true
	o.start()
}

func editEndpoint(h *history, o *operator, z *zone) {
	name := fmt.Sprint("own-", h.random.IntN(2))
	if h.chance(4) {
		o.delete(name)
		return
	}
	spec := v1alpha1.DNSEndpointSpec{View: z.view}
	for _, shared := range sharedNames {
		targets := [][]string{{"198.51.100.1"}, {"198.51.100.2", "2001:db8::2"}, {"lb.example.net"}, {string(o.settings.Member(0))}}
		if len(o.settings.MachineNetworks) > 0 {
			targets = append(targets, []string{o.plane.made[0].address})
		}
		parsed, err := record.ParseTargets(pick(h, targets))
		if err != nil {
			h.breakf("%v", err)
		}
		if h.chance(2) {
			spec.Endpoints = append(spec.Endpoints, cluster.Endpoints(parsed.Sets(shared, 60))...)
		}
	}
	o.apply(name, spec)
}

// editByHand changes or deletes something that an operator wrote, which may be a marker.
func editByHand(h *history, _ *operator, z *zone) {
	set := pick(h, slices.DeleteFunc(z.all(), func(s stored) bool { return s.owner != us && s.owner != rival }))
	marked, isMarker := record.MarkedName(set.Name)
	switch {
	case set.Name == "":
		return
	case isMarker:
		z.remove(set.Name, set.Type)
		delete(h.pins, marked)
		for i, s := range z.sets[marked] {
			if s.owner != stranger {
				z.sets[marked][i].owner, z.sets[marked][i].edited = nobody, true
			}
		}
	case set.Type == record.A && h.chance(2):
		edited := z.get(set.Name, set.Type)
		edited.Values, edited.edited = []string{"198.18.0.1"}, true
	default:
		z.remove(set.Name, set.Type)
	}
	h.logf("by hand in %s: %s %s is now %v", z.info.ID, set.Name, set.Type, z.get(set.Name, set.Type))
}

func writeAsStranger(h *history, o *operator, z *zone) {
	set := pick(h, []record.Set{
		{Type: record.A, Values: []string{"198.18.0.2"}}, {Type: record.AAAA, Values: []string{"2001:db8:5::1"}},
		{Type: record.CNAME, Values: []string{"theirs.example.net"}}, {Type: record.TXT, Values: []string{"v=spf1 -all"}},
	})
	set.Name, set.TTL = pick(h, append([]record.Name{o.settings.API()}, sharedNames...)), 60
	if found := z.get(set.Name, set.Type); found != nil && found.owner == stranger {
		z.remove(set.Name, set.Type)
		h.logf("a stranger deletes from %s: %s", z.info.ID, set)
		return
	}
	// An address under a marker is a hand edit, and not a record of the stranger's own.
	if z.fits(set.Name, set.Type) && (set.Type == record.TXT || z.sets[record.MarkerName(set.Name)] == nil) {
		z.put(set, stranger)
		h.logf("a stranger writes to %s: %s", z.info.ID, set)
	}
}

// overtake puts another party's write between an operator's read and its write. Only compare-and-swap can see that.
func overtake(h *history, _ *operator, z *zone) {
	if !z.info.Atomic {
		return
	}
	z.overtaker = func() {
		h.logf("a write to %s is overtaken", z.info.ID)
		for _, o := range h.operators {
			writeAsStranger(h, o, z)
			if !o.busy {
				o.turn()
			}
		}
	}
}

// heal ends every fault, and lets every replacement finish.
func (h *history) heal() {
	h.logf("== the faults stop")
	for _, z := range h.zones {
		z.faultEnds, z.losesReply, z.overtaker = time.Time{}, false, nil
	}
	for _, o := range h.operators {
		for o.plane.progress() {
			o.machinesChanged()
		}
		for _, m := range o.plane.machines {
			m.blank, m.unready = false, false
		}
		if o.restored {
			o.plane.register()
		}
		o.restored, o.lagging, o.writesLeft = false, false, 0
		o.machinesChanged()
	}
}
