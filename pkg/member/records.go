package member

import (
	"net/netip"
	"slices"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

func (p *pass) writeRecords() {
	s := p.Settings
	internal, external := p.memberSets(), []record.Set(nil)
	if s.PublishAPI {
		internal = append(internal, p.apiSets(s.API(), s.APITargets)...)
		if name, ok := s.APIInt(); ok {
			internal = append(internal, p.apiSets(name, s.APIIntTargets)...)
		}
		external = p.externalAPISets()
	}
	p.Internal.View, p.External.View = v1alpha1.Internal, v1alpha1.External
	p.Internal.Endpoints = cluster.Endpoints(append(internal, s.IngressTargets.Sets(s.Ingress(), s.TTL)...))
	p.External.Endpoints = cluster.Endpoints(append(external, s.ExternalIngress.Sets(s.Ingress(), s.TTL)...))
	if len(external) == 0 && s.PublishAPI {
		p.ExternalNotes = []string{"no master has a floating IP, so the API name is not published in the External view; " +
			"if the cluster is not meant to be private, set spec.api.externalTargets"}
	}
}

func (p *pass) memberSets() []record.Set {
	var sets []record.Set
	srv := record.Set{Name: p.Settings.SRV(), Type: record.SRV, TTL: p.Settings.TTL}
	complete := true
	for _, member := range p.Internal.Members {
		switch name := record.Name(member.DNSName); member.State {
		case v1alpha1.MemberActive, v1alpha1.MemberHeld:
			sets = append(sets, record.AddressSets(name, p.Settings.TTL, record.ParseAddresses(member.Addresses))...)
			srv.Values = append(srv.Values, cluster.SRVValue(name))
		case v1alpha1.MemberWaiting:
			complete = complete && p.slots[int(member.Slot)] != nil
		case v1alpha1.MemberRetired:
		}
	}
	// etcd skips what it cannot see, so a first SRV with members missing would split the cluster.
	hadSRV := slices.ContainsFunc(p.parse(p.Previous).Claims, func(c cluster.Claim) bool { return cluster.IsSRVName(c.Name) })
	switch {
	case len(srv.Values) == 0:
	case complete || hadSRV:
		slices.Sort(srv.Values)
		sets = append(sets, srv)
	default:
		p.notef("the first SRV record waits until every member has an address")
	}
	return sets
}

func (p *pass) apiSets(name record.Name, targets record.Targets) []record.Set {
	if !targets.IsEmpty() {
		return targets.Sets(name, p.Settings.TTL)
	}
	last := p.lastSets(p.Previous, name)
	addresses := p.roundRobin(record.AddressesOf(last), func(c *candidate) []netip.Addr { return c.addresses })
	if len(p.Settings.Bootstrap) > 0 && !slices.ContainsFunc(p.candidates, p.isHealthy) {
		// The bootstrap node serves meanwhile, so no master needs to join before it is healthy.
		addresses = within(addresses, record.AddressesOf(last))
	}
	if len(addresses)+len(p.Settings.Bootstrap) == 0 {
		return last
	}
	return record.AddressSets(name, p.Settings.TTL, append(addresses, p.Settings.Bootstrap...))
}

// roundRobin returns the healthy masters' addresses. When none is healthy, it returns the last answers that are
// still some master's, or else any master's: a new cluster needs its name before it can become healthy.
func (p *pass) roundRobin(last []netip.Addr, of func(*candidate) []netip.Addr) []netip.Addr {
	var healthy, live, all []netip.Addr
	for _, c := range p.candidates {
		all = append(all, of(c)...)
		if c.live {
			live = append(live, of(c)...)
		}
		if p.isHealthy(c) {
			healthy = append(healthy, of(c)...)
		}
	}
	switch {
	case len(healthy) > 0:
		return healthy
	case overlap(last, live):
		return within(last, all)
	case len(live) == 0 && len(last) > 0:
		return last
	case len(live) > 0:
		return live
	}
	return all
}

func (p *pass) parse(spec v1alpha1.DNSEndpointSpec) *cluster.Source {
	return cluster.ParseSource(&v1alpha1.DNSEndpoint{Spec: spec}, p.Settings.TTL)
}

func (p *pass) lastSets(spec v1alpha1.DNSEndpointSpec, name record.Name) []record.Set {
	if claim, ok := p.parse(spec).Claim(name); ok {
		return claim.Sets
	}
	return nil
}
