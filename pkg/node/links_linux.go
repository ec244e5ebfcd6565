package node

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// Links returns the routes that have no gateway.
func Links() ([]Link, error) {
	routes, err := netlink.RouteList(nil, netlink.FAMILY_ALL)
	if err != nil {
		return nil, fmt.Errorf("listing routes: %w", err)
	}
	addresses, err := netlink.AddrList(nil, netlink.FAMILY_ALL)
	if err != nil {
		return nil, fmt.Errorf("listing addresses: %w", err)
	}
	var links []Link
	for _, route := range routes {
		network, err := netip.ParsePrefix(route.Dst.String())
		if err != nil || route.Gw != nil || network.IsSingleIP() || !network.Addr().IsGlobalUnicast() {
			continue
		}
		device, err := netlink.LinkByIndex(route.LinkIndex)
		if err != nil {
			continue // It went just now, or the route is a black hole.
		}
		link := Link{Network: network, Interface: device.Attrs().Name, Metric: route.Priority, Source: toAddr(route.Src)}
		for _, address := range addresses {
			// In IPv4 the bit of "temporary" means "secondary".
			passing := address.IP.To4() == nil && address.Flags&(unix.IFA_F_TEMPORARY|unix.IFA_F_DEPRECATED|unix.IFA_F_TENTATIVE) != 0
			if address.LinkIndex == route.LinkIndex && !passing {
				link.Addresses = append(link.Addresses, toAddr(address.IP))
			}
		}
		links = append(links, link)
	}
	return links, nil
}

func toAddr(ip []byte) netip.Addr {
	address, _ := netip.AddrFromSlice(ip)
	return address.Unmap()
}

// releaseVIPs takes off the node the VIPs that a killed keepalived left. It touches no other address.
func releaseVIPs(vips []netip.Addr) error {
	addresses, err := netlink.AddrList(nil, netlink.FAMILY_ALL)
	for _, address := range addresses {
		if ones, bits := address.Mask.Size(); ones == bits && slices.Contains(vips, toAddr(address.IP)) {
			device := &netlink.Device{LinkAttrs: netlink.LinkAttrs{Index: address.LinkIndex}}
			err = errors.Join(err, netlink.AddrDel(device, &netlink.Addr{IPNet: address.IPNet}))
		}
	}
	return err
}
