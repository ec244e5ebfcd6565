package agent

import (
	"context"
	"net/netip"
	"reflect"
	"slices"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/node"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/resolver"
)

func (a *agent) expectedMasters() int {
	known := node.Known{Settings: a.memory.settings}
	if e := a.memory.entries[v1alpha1.Masters]; e != nil {
		// A file may list only the masters that are known so far, and Nodes register one by one.
		plane := e.object.Spec.ControlPlane
		if plane.Size > 3 || !e.fromFile && plane.Source != string(cluster.NodeAPI) {
			known.Size = int(plane.Size)
		}
	}
	return known.Masters()
}

// updatePlan tells HAProxy and keepalived of the machines. Under Removed they are left as they are:
// without the API VIP, nobody could reach the cluster to change that.
func (a *agent) updatePlan(ctx context.Context, table *resolver.Table) {
	s := a.memory.settings
	if a.Role == "" || a.memory.config == nil || s.State == v1alpha1.Removed {
		return
	}
	known := node.Known{Settings: s, Size: a.expectedMasters(), Servers: [][]netip.Addr{s.Bootstrap, a.neighbours.bootstrap}}
	for _, e := range append(a.heard(), a.memory.entries[v1alpha1.Masters], a.memory.entries[v1alpha1.Nodes]) {
		if e == nil {
			continue
		}
		for _, member := range e.object.Spec.Members {
			addMember(&known, member, record.AddressesOf(table.Sets(record.FoldName(member.DNSName))))
		}
		if e.object.Name == v1alpha1.Nodes && len(s.IngressTargets.Addresses) > 0 && len(s.OnNode.IngressNodes) == 0 {
			for _, claim := range e.served.Claims {
				known.Nodes = append(known.Nodes, record.AddressesOf(claim.Sets)...)
			}
		}
	}
	if plan := node.Decide(a.Role, known, a.plan); !a.planWritten || !reflect.DeepEqual(plan, a.plan) {
		a.plan = plan
		a.writePlan(ctx)
	}
}

func (a *agent) writePlan(ctx context.Context) {
	err := node.WritePlan(a.StateDir, a.plan)
	a.planWritten, a.planAgain = err == nil, nil
	if a.report(ctx, planInput, err); err != nil {
		a.planAgain = time.After(time.Second)
	}
}

// addMember counts a member at its own addresses, and at those that its name has, which a pin may have moved.
func addMember(known *node.Known, member v1alpha1.Member, named []netip.Addr) {
	own := record.ParseAddresses(member.Addresses)
	switch member.State {
	case v1alpha1.MemberActive:
		known.Servers = append(known.Servers, own, named)
	case v1alpha1.MemberWaiting:
		known.Servers = append(known.Servers, own)
	case v1alpha1.MemberHeld:
		if known.Departed = append(known.Departed, own...); !slices.Equal(own, named) {
			known.Servers = append(known.Servers, named)
		}
	case v1alpha1.MemberRetired:
	}
}
