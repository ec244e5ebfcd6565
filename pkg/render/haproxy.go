package render

import (
	_ "embed"
	"io"
	"net/netip"
	"text/template"
)

//go:embed haproxy.tmpl
var haproxyText string

// haproxyTemplates has "external", and the parts that every HAProxy config of ours shares: "readyz" and "servers".
var haproxyTemplates = template.Must(template.New("haproxy").Funcs(template.FuncMap{"at": atPort}).Parse(haproxyText))

// LoadBalancer is an HAProxy outside the cluster.
type LoadBalancer struct {
	// Public is where users connect. Left out, it is every IPv4 address of the machine.
	Public []netip.Addr
	// Internal is where the cluster's machines connect. Only there is the machine config server offered,
	// because it hands out credentials to whoever asks.
	Internal []netip.Addr
	// Masters and Routers are the back ends.
	Masters, Routers []netip.Addr
}

// Write writes haproxy.cfg.
func (lb LoadBalancer) Write(w io.Writer) error {
	if len(lb.Public) == 0 {
		lb.Public = []netip.Addr{netip.IPv4Unspecified()}
	}
	// Binding an address beside the wildcard that covers it would fail.
	for _, address := range lb.Internal {
		if !covers(lb.Public, address) {
			lb.Public = append(lb.Public[:len(lb.Public):len(lb.Public)], address)
		}
	}
	return haproxyTemplates.ExecuteTemplate(w, "external", lb)
}

func covers(bound []netip.Addr, address netip.Addr) bool {
	for _, b := range bound {
		if b == address || b.IsUnspecified() && b.Is4() == address.Is4() {
			return true
		}
	}
	return false
}

func atPort(addresses []netip.Addr, port uint16) []netip.AddrPort {
	servers := make([]netip.AddrPort, len(addresses))
	for i, address := range addresses {
		servers[i] = netip.AddrPortFrom(address, port)
	}
	return servers
}
