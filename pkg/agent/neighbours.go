package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-logr/logr"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/mdns"
	"github.com/master-dns/master-dns-operator/pkg/member"
	"github.com/master-dns/master-dns-operator/pkg/node"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

// neighbours is what mDNS has made known.
type neighbours struct {
	peer    *mdns.Peer
	started time.Time
	joined  joining
	leave   context.CancelFunc
	retry   <-chan time.Time

	// masters and nodes are the records that follow from the hosts. settled is masters once it has had every slot.
	masters, nodes *entry
	settled        v1alpha1.DNSEndpointSpec
	bootstrap      []netip.Addr
}

// joining is what this node announces, and where.
type joining struct {
	scope mdns.Scope
	self  mdns.Host
	place node.Place
}

// updateNeighbours starts, moves or stops mDNS to fit the settings and the node's addresses.
func (a *agent) updateNeighbours(ctx context.Context) {
	err := a.joinNeighbours(ctx)
	// A booting node's host name and routes come with no word to us.
	if a.report(ctx, mdnsInput, err); err != nil {
		a.neighbours.retry = time.After(retryPause)
	}
}

func (a *agent) joinNeighbours(ctx context.Context) error {
	n := &a.neighbours
	wanted, err := a.wantedJoining()
	if err != nil || reflect.DeepEqual(wanted, n.joined) {
		return err
	}
	if n.leave != nil {
		n.leave()
	}
	if !reflect.DeepEqual(wanted.scope, n.joined.scope) {
		*n = neighbours{peer: mdns.NewPeer(), started: n.started}
	}
	if wanted.scope.Domain == "" {
		return nil
	}
	ctx, n.leave = context.WithCancel(ctx)
	if err := n.peer.Join(ctx, wanted.scope, wanted.self, wanted.place); err != nil {
		n.joined.place = node.Place{}
		return err
	}
	n.joined = wanted
	logr.FromContextOrDiscard(ctx).Info("Announcing by mDNS", "host", wanted.self.Name, "addresses", wanted.self.Addresses, "interface", wanted.place.Interface)
	return nil
}

func (a *agent) wantedJoining() (joining, error) {
	s := a.memory.settings
	if s.OnNode.MDNS != v1alpha1.Enabled || a.Role == "" || s.State == v1alpha1.Removed {
		return joining{}, nil
	}
	hostname, _ := os.Hostname() // An empty name is refused below.
	name, _, _ := strings.Cut(strings.ToLower(cmp.Or(a.NodeName, hostname)), ".")
	if !mdns.IsLabel(name) || name == "localhost" {
		return joining{}, fmt.Errorf("%q cannot be this node's name; set its host name, or give --node-name", name)
	}
	if len(s.MachineNetworks) == 0 {
		return joining{}, errors.New("announcements count only from the machine networks; set spec.machineNetworks")
	}
	links, err := node.Links()
	if err != nil {
		return joining{}, err
	}
	j := joining{
		scope: mdns.Scope{Domain: s.Domain(), Networks: s.MachineNetworks},
		self:  mdns.Host{Name: name, Role: a.Role, Started: a.neighbours.started.Unix(), Slot: a.neighbours.unstatedSlot(name)},
	}
	for _, network := range s.MachineNetworks {
		place, err := node.Locate(links, network, nil, s.VIPs())
		if err != nil || slices.ContainsFunc(j.self.Addresses, func(a netip.Addr) bool { return a.Is4() == place.Address.Is4() }) {
			continue
		}
		if j.self.Addresses = append(j.self.Addresses, place.Address); len(j.self.Addresses) == 1 {
			j.place = place
		}
	}
	if len(j.self.Addresses) == 0 {
		return joining{}, fmt.Errorf("this node has no address in spec.machineNetworks %v", s.MachineNetworks)
	}
	slices.SortFunc(j.self.Addresses, netip.Addr.Compare)
	return j, nil
}

// decide gives the hosts their names by the operator's own rules, as if they were Nodes.
func (n *neighbours) decide(s cluster.Settings, hosts []mdns.Host, size int, now time.Time) {
	plane := cluster.ControlPlane{Group: cluster.Group{API: cluster.NodeAPI}, Replicas: size}
	var nodes []cluster.Node
	n.bootstrap = nil
	for _, host := range hosts {
		heard := cluster.Node{Name: host.Name, Ready: true}
		for _, address := range host.Addresses {
			heard.Addresses = append(heard.Addresses, cluster.Address{Text: address.String(), Internal: true})
		}
		nodes = append(nodes, heard)
		switch host.Role {
		case node.Master:
			plane.Machines = append(plane.Machines, cluster.Machine{Group: plane.Group, Name: host.Name, Index: host.Slot, Addresses: heard.Addresses, Node: &heard})
		case node.Bootstrap:
			n.bootstrap = host.Addresses
		case node.Worker:
		}
	}
	masters, everyNode := source.NewEndpoint(v1alpha1.Masters), source.NewEndpoint(v1alpha1.Nodes)
	everyNode.Spec, _ = member.NodeRecords(s, nodes, v1alpha1.DNSEndpointSpec{})
	masters.Spec = member.Decide(member.Input{Settings: s, ControlPlane: plane, Previous: n.settled, Zone: &member.Zone{}, Now: now}).Internal
	if len(n.settled.Members) > 0 || len(seated(masters.Spec.Members)) >= size {
		n.settled = masters.Spec
	} else {
		masters.Spec.Endpoints = withoutGuesses(masters.Spec)
	}
	n.masters, n.nodes = newEntry(masters, s.TTL), newEntry(everyNode, s.TTL)
}

func seated(members []v1alpha1.Member) []v1alpha1.Member {
	return slices.DeleteFunc(slices.Clone(members), func(m v1alpha1.Member) bool { return m.State != v1alpha1.MemberActive })
}

func nameStatesSlot(m v1alpha1.Member) bool {
	return strings.HasSuffix(m.Machine, "-"+strconv.Itoa(int(m.Slot)))
}

// unstatedSlot returns the slot that a host has settled in, unless its name says so.
func (n *neighbours) unstatedSlot(host string) string {
	for _, m := range seated(n.settled.Members) {
		if m.Machine == host && !nameStatesSlot(m) {
			return strconv.Itoa(int(m.Slot))
		}
	}
	return ""
}

// withoutGuesses leaves out what could still change while masters are missing: the SRV, which would split etcd,
// and the slots that no host's name states.
func withoutGuesses(spec v1alpha1.DNSEndpointSpec) []v1alpha1.Endpoint {
	return slices.DeleteFunc(spec.Endpoints, func(endpoint v1alpha1.Endpoint) bool {
		return cluster.IsSRVName(record.Name(endpoint.DNSName)) || slices.ContainsFunc(seated(spec.Members), func(m v1alpha1.Member) bool {
			return m.DNSName == endpoint.DNSName && !nameStatesSlot(m)
		})
	})
}

// heard returns the records from mDNS. Once the cluster has seated the members, it alone says who they are.
func (a *agent) heard() []*entry {
	n := a.neighbours
	if n.nodes == nil {
		return nil
	}
	if e := a.memory.entries[v1alpha1.Masters]; e != nil && !e.fromFile && len(seated(e.object.Spec.Members)) >= a.expectedMasters() {
		return []*entry{n.nodes}
	}
	return []*entry{n.masters, n.nodes}
}

func (a *agent) readNeighbours(ctx context.Context) {
	n := &a.neighbours
	if n.leave == nil {
		return
	}
	n.decide(a.memory.settings, n.peer.Hosts(), a.expectedMasters(), time.Now())
	if n.unstatedSlot(n.joined.self.Name) != n.joined.self.Slot {
		a.updateNeighbours(ctx)
	}
}
