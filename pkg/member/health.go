package member

import (
	"net/netip"
	"slices"
	"time"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
)

// deadNodeAfter is how long a bare Node is NotReady before its slot may pass on.
const deadNodeAfter = 5 * time.Minute

// isLive reports whether a Machine may still run its etcd member, and so keeps its slot from a successor.
func (p *pass) isLive(m cluster.Machine) bool {
	nodeReady := m.Node != nil && m.Node.Ready
	switch {
	case m.Deleting || m.Phase == "Deleting" || m.Phase == "Deleted":
		return m.EtcdHook && (m.Phase != "Failed" || nodeReady)
	case m.Phase == "Failed":
		return nodeReady
	case m.Group.API == cluster.NodeAPI && !nodeReady:
		deadAt := m.Node.NotReadySince.Add(deadNodeAfter)
		p.recheck(deadAt)
		return p.Now.Before(deadAt)
	}
	return true
}

// isHealthy reports whether a Machine belongs in the API's round robin.
func (p *pass) isHealthy(c *candidate) bool {
	running := c.Phase == "" || c.Phase == "Running" || c.Phase == "Updating"
	nodeServes := !c.Unready
	if c.Node != nil {
		nodeServes = c.Node.Ready && !c.Node.Cordoned && !c.Node.Deleting
	}
	return c.live && running && !c.Deleting && nodeServes && !overlap(c.addresses, p.Failing)
}

func overlap(a, b []netip.Addr) bool {
	return slices.ContainsFunc(a, func(address netip.Addr) bool { return slices.Contains(b, address) })
}
