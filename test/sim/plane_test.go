package sim_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
)

// machine is a real master. The API server may know less of it.
type machine struct {
	name              string
	created           time.Time
	address, floating string
	// booted says that it has its address. A leaving one is deleted, and its etcd hook still keeps it.
	booted, leaving, destroyed bool
	// blank and unready are what its Machine wrongly or rightly reports for now.
	blank, unready bool
	// place counts the masters from 0, and a successor inherits it.
	place int
}

// plane is one cluster's masters.
type plane struct {
	h        *history
	network  int
	naming   machineNaming
	replicas int
	machines []*machine
	// made are all that there ever were.
	made []*machine
}

type machineNaming int

const (
	sameName     machineNaming = iota // c-master-0 again
	suffixedName                      // c-master-x7-0, as a ControlPlaneMachineSet does it
	nextNumber                        // c-master-3 after c-master-0
	randomName                        // cp-x7k, as kubeadm does it
	machineNamings
)

func (p *plane) create(place int) *machine {
	p.h.now = p.h.now.Add(time.Second)
	serial := len(p.made)
	m := &machine{
		place: place, created: p.h.now.Truncate(time.Second),
		address: fmt.Sprintf("10.%d.0.%d", p.network, serial+10), floating: fmt.Sprintf("203.0.113.%d", 100*p.network+serial),
		name: [...]string{
			sameName: fmt.Sprint("c-master-", place), suffixedName: fmt.Sprintf("c-master-x%d-%d", serial, place),
			nextNumber: fmt.Sprint("c-master-", serial), randomName: fmt.Sprintf("cp-%c%dk", 'a'+p.h.random.IntN(26), serial),
		}[p.naming],
	}
	// DHCP hands out a dead machine's address again.
	if dead := pick(p.h, p.made); dead != nil && dead.destroyed && p.h.chance(4) && p.liveAt(dead.address) == nil {
		m.address = dead.address
	}
	p.machines, p.made = append(p.machines, m), append(p.made, m)
	return m
}

func (p *plane) destroy(m *machine) {
	m.destroyed = true
	p.machines = slices.DeleteFunc(p.machines, func(other *machine) bool { return other == m })
}

func (p *plane) liveAt(address string) *machine {
	if i := slices.IndexFunc(p.machines, func(m *machine) bool { return m.address == address }); i >= 0 {
		return p.machines[i]
	}
	return nil
}

// onlyEverAt returns the machine that had an address, unless several did.
func (p *plane) onlyEverAt(address string) *machine {
	had := slices.DeleteFunc(slices.Clone(p.made), func(m *machine) bool { return m.address != address })
	if len(had) != 1 {
		return nil
	}
	return had[0]
}

// replace begins to replace one master, with or without a fourth standing beside it meanwhile.
func (p *plane) replace() {
	old := pick(p.h, p.machines)
	if old == nil || !old.booted || slices.ContainsFunc(p.machines, func(m *machine) bool { return m != old && m.place == old.place }) {
		return
	}
	if old.leaving = p.naming != sameName && p.h.chance(2); !old.leaving {
		p.destroy(old)
	}
}

// progress takes one step of any replacement, and reports whether there was one to take.
func (p *plane) progress() bool {
	for place := range 3 {
		if !slices.ContainsFunc(p.machines, func(m *machine) bool { return m.place == place && !m.leaving }) {
			p.create(place)
			return true
		}
	}
	for _, m := range p.machines {
		if !m.booted {
			m.booted = true
			return true
		}
	}
	for _, m := range p.machines {
		if m.leaving {
			p.destroy(m)
			return true
		}
	}
	return false
}

// register makes the Machine objects anew, as a person does after an etcd restore.
func (p *plane) register() {
	p.h.now = p.h.now.Add(time.Second)
	for _, m := range p.machines {
		m.created = p.h.now.Truncate(time.Second)
	}
}

// objects returns the masters as an API server would list them.
func (p *plane) objects() cluster.ControlPlane {
	list := cluster.ControlPlane{Group: cluster.Group{API: cluster.OpenShiftAPI}, Replicas: p.replicas}
	for _, m := range p.machines {
		object := cluster.Machine{
			Group: list.Group, Name: m.name, UID: types.UID(m.name + m.created.String()), Created: m.created,
			Phase: "Provisioning", Deleting: m.leaving, EtcdHook: m.leaving, Unready: m.unready,
		}
		if m.booted {
			object.Phase = "Running"
		}
		if m.booted && !m.blank {
			object.Addresses = []cluster.Address{{Text: m.floating, External: true}, {Text: m.address, Internal: true}}
		}
		list.Machines = append(list.Machines, object)
	}
	return list
}

func (p *plane) String() string {
	var lines []string
	for _, m := range p.machines {
		lines = append(lines, fmt.Sprintf("%s@%s booted=%t leaving=%t blank=%t", m.name, m.address, m.booted, m.leaving, m.blank))
	}
	return strings.Join(lines, "; ")
}
