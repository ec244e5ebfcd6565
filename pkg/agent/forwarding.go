package agent

import (
	"context"
	"errors"
	"net/netip"
	"slices"

	"github.com/go-logr/logr"

	"github.com/master-dns/master-dns-operator/pkg/node"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/resolver"
)

// updateForwarding follows resolv.conf, the node's addresses and the settings.
func (a *agent) updateForwarding(ctx context.Context) {
	if a.forwarder == nil {
		return
	}
	settings := a.memory.settings
	attached, attachedErr := node.Addresses()
	forwarding := resolver.Forwarding{Clients: settings.ClientNetworks()}
	own := settings.VIPs()
	// A load balancer of the site's own may well be its DNS server too.
	if !node.HoldsVIPs(settings) {
		own = settings.DNSVIPs()
	}
	for _, network := range attached {
		address := network.Addr()
		own = append(own, address)
		// The node's pods are on a private network. The neighbours on a public one may be anybody.
		if !address.IsPrivate() {
			network = netip.PrefixFrom(address, address.BitLen())
		}
		forwarding.Clients = append(forwarding.Clients, network.Masked())
	}
	if settings.Base != "" {
		forwarding.Zones = []record.Name{settings.Domain(), settings.Base}
	}
	upstreams, err := a.ResolvConf.Upstreams(own)
	if len(upstreams) == 0 {
		upstreams = slices.DeleteFunc(slices.Clone(a.upstreams), func(u netip.AddrPort) bool { return slices.Contains(own, u.Addr().WithZone("")) })
	}
	forwarding.Upstreams = upstreams
	a.report(ctx, resolvConfInput, errors.Join(attachedErr, err, a.forwarder.Set(forwarding)))
	if !slices.Equal(upstreams, a.upstreams) {
		a.upstreams = upstreams
		logr.FromContextOrDiscard(ctx).Info("Forwarding other names", "upstreams", record.Strings(a.forwarder.Upstreams()))
	}
}
