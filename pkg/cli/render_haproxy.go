package cli

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/member"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/render"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

func (s *session) renderLoadBalancer(ctx context.Context, w wanted, sets []record.Set, o renderOptions) error {
	if s.all || s.view == string(v1alpha1.External) {
		return errors.New("a load balancer serves one cluster, and has no view; leave out --all and --view, and see --floating-ips")
	}
	var lb render.LoadBalancer
	if err := errors.Join(
		parseAddresses("--bind", o.bind, &lb.Public), parseAddresses("--internal-address", o.internal, &lb.Internal),
		parseAddresses("--routers", o.routers, &lb.Routers),
	); err != nil {
		return err
	}
	for _, address := range lb.Internal {
		if address.IsUnspecified() || slices.Contains(lb.Public, address) {
			return fmt.Errorf("--internal-address: users reach %s, and port 22623 hands out the cluster's credentials; give an address that only its machines reach", address)
		}
	}
	if lb.Masters = s.masterAddresses(w, sets, o.floating); len(lb.Masters) == 0 {
		return errors.New("no master has an address of that kind, so there would be no back end; check the Machines and --floating-ips")
	}
	if len(lb.Routers) == 0 {
		nodes, err := s.nodeAddresses(ctx, o.floating)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(nodes, func(node netip.Addr) bool { return !slices.Contains(lb.Masters, node) }) {
			s.tellf("warning: no worker's address is known, so ports 443 and 80 go only to the masters; name the routers with --routers")
		}
		lb.Routers = slices.Concat(nodes, lb.Masters)
	}
	if s.fleetCluster == "" {
		lb.Masters = append(lb.Masters, s.settings.Bootstrap...)
	}
	for _, list := range []*[]netip.Addr{&lb.Public, &lb.Internal, &lb.Masters, &lb.Routers} {
		*list = sortedSet(*list)
	}
	return lb.Write(s.out)
}

func parseAddresses(flag string, texts []string, addresses *[]netip.Addr) error {
	for _, text := range texts {
		address, err := record.ParseAddress(text)
		if err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
		*addresses = append(*addresses, address)
	}
	return nil
}

// masterAddresses ignores health, because the load balancer has its own checks.
func (s *session) masterAddresses(w wanted, sets []record.Set, floating bool) (addresses []netip.Addr) {
	for _, object := range w.Endpoints {
		if !s.inScope(object.Name) || !cluster.IsOperatorSource(object.Name) {
			continue
		}
		for _, m := range object.Spec.Members {
			if floating {
				addresses = append(addresses, record.ParseAddresses(m.ExternalAddresses)...)
			} else if m.State == v1alpha1.MemberWaiting {
				addresses = append(addresses, record.ParseAddresses(m.Addresses)...)
			}
		}
	}
	names, _ := s.names() // It was checked when the DNSEndpoints were computed.
	for _, set := range sets {
		if _, isMember := names.Slot(set.Name); isMember && !floating {
			addresses = append(addresses, record.AddressesOf([]record.Set{set})...)
		}
	}
	return addresses
}

// nodeAddresses returns every Node's, since any may run a router. A fleet cluster's Nodes cannot be seen from here.
func (s *session) nodeAddresses(ctx context.Context, floating bool) (addresses []netip.Addr, err error) {
	if s.fleetCluster != "" {
		return nil, nil
	}
	if err := s.read(ctx, source.AllNodes); err != nil {
		return nil, err
	}
	if !floating {
		spec, _ := member.NodeRecords(s.settings, s.state.Nodes(), v1alpha1.DNSEndpointSpec{})
		for _, endpoint := range spec.Endpoints {
			addresses = append(addresses, record.ParseAddresses(endpoint.Targets)...)
		}
		return addresses, nil
	}
	for _, node := range s.state.Nodes() {
		for _, entry := range node.Addresses {
			if entry.External {
				addresses = append(addresses, record.ParseAddresses([]string{entry.Text})...)
			}
		}
	}
	return addresses, nil
}
