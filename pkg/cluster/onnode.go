package cluster

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// DNSVIPs returns the addresses that move to a master whose agent answers.
func (s Settings) DNSVIPs() []netip.Addr {
	if len(s.OnNode.DNSVIPs) > 0 {
		return record.ParseAddresses(s.OnNode.DNSVIPs)
	}
	return record.ParseAddresses(strings.Fields(s.Platform.DNSVIP))
}

// ClientNetworks returns the stated networks whose queries the agent forwards.
func (s Settings) ClientNetworks() []netip.Prefix {
	networks := append([]netip.Prefix(nil), s.MachineNetworks...)
	for _, text := range s.OnNode.ClientNetworks {
		if network, err := netip.ParsePrefix(string(text)); err == nil {
			networks = append(networks, network.Masked())
		}
	}
	return networks
}

func (s Settings) checkOnNode() error {
	on := s.OnNode
	errs := []error{
		oneOf("spec.onNode.mdns", on.MDNS, v1alpha1.Enabled, v1alpha1.Disabled),
		oneOf("spec.onNode.loadBalancer", on.LoadBalancer, v1alpha1.Enabled, v1alpha1.Disabled),
	}
	check := func(ok bool, field, rule string) {
		if !ok {
			errs = append(errs, fmt.Errorf("spec.onNode.%s: %s", field, rule))
		}
	}
	check(len(s.ClientNetworks()) == len(s.MachineNetworks)+len(on.ClientNetworks), "clientNetworks", "must be networks such as 192.0.2.0/24")
	check(len(record.ParseAddresses(on.DNSVIPs)) == len(on.DNSVIPs), "dnsVIPs", "must be IP addresses")
	check(len(record.ParseAddresses(on.IngressNodes)) == len(on.IngressNodes), "ingressNodes", "must be IP addresses")
	check(on.ControlPlaneSize >= 0 && on.ControlPlaneSize <= MaxSlot, "controlPlaneSize", "must be between 1 and 99")
	ids := on.RouterIDs
	check(min(ids.API, ids.Ingress, ids.DNS) >= 0 && max(ids.API, ids.Ingress, ids.DNS) <= 255, "routerIDs", "must be between 1 and 255")
	stated := slices.DeleteFunc(slices.Sorted(slices.Values([]int32{ids.API, ids.Ingress, ids.DNS})), func(id int32) bool { return id == 0 })
	check(len(stated) == len(slices.Compact(stated)), "routerIDs", "must differ from each other")
	return errors.Join(errs...)
}
