package node

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// maxPeers bounds the adverts that a VIP's holder sends each second. Every node takes the same ones: the lowest addresses.
const maxPeers = 500

// Known is what the agent knows of the cluster's machines.
type Known struct {
	Settings cluster.Settings
	// Size is the control plane's own word on how many masters it has, or zero.
	Size int
	// Servers has the addresses of each API server, the bootstrap node's among them.
	Servers [][]netip.Addr
	// Departed are masters that count as gone. One may still run, and must go on hearing who has the VIP.
	Departed []netip.Addr
	// Nodes are the addresses of any nodes.
	Nodes []netip.Addr
}

// Masters returns how many masters to expect. A cluster that is still forming may report too few.
func (k Known) Masters() int {
	stated := map[string]int{"SingleReplica": 1, "DualReplica": 2, "HighlyAvailableArbiter": 2, "HighlyAvailable": 3}
	return cmp.Or(int(k.Settings.OnNode.ControlPlaneSize), max(stated[k.Settings.Platform.ControlPlaneTopology], k.Size), 3)
}

// HoldsVIPs reports whether the API's and the ingress's targets are the nodes' to hold, and not another load balancer's.
func HoldsVIPs(s cluster.Settings) bool {
	return s.OnNode.LoadBalancer != v1alpha1.Disabled && !s.Platform.UserManagedLoadBalancer
}

// Decide returns a node's plan. Where too little is known, that part of the last plan stays.
func Decide(role Role, k Known, last Plan) Plan {
	s := k.Settings
	if !HoldsVIPs(s) {
		return Plan{}
	}
	masters := append(slices.Concat(k.Servers...), k.Departed...)
	ingressNodes := record.ParseAddresses(s.OnNode.IngressNodes)
	if len(ingressNodes) == 0 {
		v4, v6 := ofFamily(k.Nodes, true), ofFamily(k.Nodes, false)
		ingressNodes = slices.Concat(masters, v4[:min(len(v4), maxPeers)], v6[:min(len(v6), maxPeers)])
	}
	plan, ids := Plan{Cluster: s.Cluster}, routerIDs(s)
	apiVIPs := slices.Concat(s.APIIntTargets.Addresses, s.APITargets.Addresses)
	// A config that says nothing of the API, as the one of a first install, must not cut every client off.
	if s.APIIntTargets.IsEmpty() && s.APITargets.IsEmpty() {
		apiVIPs = last.vips(API)
	}
	var taken []netip.Addr
	for _, service := range []struct {
		Service
		vips, nodes []netip.Addr
		here        bool
	}{
		{API, apiVIPs, masters, role != Worker},
		{DNS, s.DNSVIPs(), masters, role != Worker},
		{Ingress, s.IngressTargets.Addresses, ingressNodes, role != Bootstrap},
	} {
		// An address that two services share goes with the first.
		vips := slices.DeleteFunc(slices.Clone(service.vips), func(vip netip.Addr) bool { return slices.Contains(taken, vip) })
		taken = append(taken, vips...)
		for _, is4 := range []bool{true, false} {
			router := Router{Service: service.Service, ID: ids[service.Service], VIPs: ofFamily(vips, is4), Nodes: ofFamily(service.nodes, is4)}
			if !service.here || len(router.VIPs) == 0 {
				continue
			}
			// The masters cannot boot until the bootstrap node has the VIP.
			router.Alone = k.Masters() == 1 || role == Bootstrap || service.Service == Ingress && len(ofFamily(record.ParseAddresses(s.OnNode.IngressNodes), is4)) == 1
			if i := slices.IndexFunc(last.Routers, func(r Router) bool { return r.Name() == router.Name() }); i >= 0 &&
				(len(router.Nodes) == 0 || len(router.Nodes) == 1 && !router.Alone) {
				router.Nodes = sorted(append(router.Nodes, last.Routers[i].Nodes...))
			}
			plan.Routers = append(plan.Routers, router)
		}
	}
	if vips := plan.vips(API); role == Master && len(vips) > 0 {
		plan.HAProxy, plan.Backends = true, backends(k.Servers, vips[0].Is4())
		if len(plan.Backends) == 0 {
			plan.Backends = last.Backends
		}
	}
	return plan
}

// backends returns one address of each server, of the wanted family if it has one.
func backends(servers [][]netip.Addr, is4 bool) []netip.Addr {
	var chosen []netip.Addr
	for _, addresses := range servers {
		if ordered := append(ofFamily(addresses, is4), addresses...); len(ordered) > 0 {
			chosen = append(chosen, ordered[0])
		}
	}
	return sorted(chosen)
}

func ofFamily(addresses []netip.Addr, is4 bool) []netip.Addr {
	return sorted(slices.DeleteFunc(slices.Clone(addresses), func(a netip.Addr) bool { return a.Is4() != is4 }))
}

func sorted(addresses []netip.Addr) []netip.Addr {
	slices.SortFunc(addresses, netip.Addr.Compare)
	return slices.Compact(addresses)
}

// routerIDs defaults each ID to the one that OpenShift's keepalived derives, so that nodes of both kinds
// elect one holder during a takeover.
func routerIDs(s cluster.Settings) map[Service]int {
	stated := s.OnNode.RouterIDs
	ids := map[Service]int{API: int(stated.API), Ingress: int(stated.Ingress), DNS: int(stated.DNS)}
	for _, service := range []Service{API, Ingress, DNS} {
		if ids[service] != 0 {
			continue
		}
		// A Fletcher checksum with four-bit sums.
		sum, sumOfSums := 0, 0
		for _, c := range []byte(s.Cluster + "-" + string(service)) {
			sum += int(c)
			sumOfSums += sum
		}
		id := sumOfSums%15*16 + sum%15 + 1
		for id == ids[API] || id == ids[Ingress] || id == ids[DNS] {
			id++
		}
		ids[service] = id
	}
	return ids
}
