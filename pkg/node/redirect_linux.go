package node

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/google/nftables"
	"github.com/google/nftables/binaryutil"
	"github.com/google/nftables/expr"
	"golang.org/x/sys/unix"

	"github.com/master-dns/master-dns-operator/pkg/render"
)

const redirectTable = "master_dns"

// redirect sends the API VIPs' connections to the HAProxy on this node.
type redirect struct {
	// vips are those that the tables were last written for. written is false until then.
	vips    []netip.Addr
	written bool
}

// set makes the rules cover exactly these VIPs, in one transaction. Open connections keep their way.
func (r *redirect) set(vips []netip.Addr) error {
	conn, err := nftables.New()
	if err != nil {
		return err
	}
	families := map[bool]nftables.TableFamily{true: nftables.TableFamilyIPv4, false: nftables.TableFamilyIPv6}
	// A firewall that reloads may flush every table.
	isLost := func(vip netip.Addr) bool {
		table := &nftables.Table{Name: redirectTable, Family: families[vip.Is4()]}
		rules, err := conn.GetRules(table, &nftables.Chain{Name: "prerouting"})
		return err != nil || len(rules) == 0
	}
	if r.written && slices.Equal(vips, r.vips) && !slices.ContainsFunc(vips, isLost) {
		return nil
	}
	for is4, family := range families {
		// Adding first makes the deletion succeed.
		table := conn.AddTable(&nftables.Table{Name: redirectTable, Family: family})
		conn.DelTable(table)
		if ours := ofFamily(vips, is4); len(ours) > 0 {
			addRules(conn, conn.AddTable(table), ours)
		}
	}
	if err := conn.Flush(); err != nil {
		return fmt.Errorf("writing the nftables table %s: %w; the container needs CAP_NET_ADMIN", redirectTable, err)
	}
	r.vips, r.written = vips, true
	return nil
}

func addRules(conn *nftables.Conn, table *nftables.Table, vips []netip.Addr) {
	equals := func(load expr.Any, value []byte) []expr.Any {
		return []expr.Any{load, &expr.Cmp{Op: expr.CmpOpEq, Register: 1, Data: value}}
	}
	for _, hook := range []struct {
		name string
		at   *nftables.ChainHook
		only []expr.Any
	}{
		{"prerouting", nftables.ChainHookPrerouting, nil},
		// The node's own clients, while it has the VIP.
		{"output", nftables.ChainHookOutput, equals(&expr.Meta{Key: expr.MetaKeyOIFNAME, Register: 1}, []byte("lo\x00"))},
	} {
		chain := conn.AddChain(&nftables.Chain{
			Name: hook.name, Table: table, Type: nftables.ChainTypeNAT, Hooknum: hook.at, Priority: nftables.ChainPriorityNATDest,
		})
		for _, vip := range vips {
			destination := &expr.Payload{DestRegister: 1, Base: expr.PayloadBaseNetworkHeader, Offset: 16, Len: 4}
			if vip.Is6() {
				destination.Offset, destination.Len = 24, 16
			}
			conn.AddRule(&nftables.Rule{Table: table, Chain: chain, Exprs: slices.Concat(
				hook.only,
				equals(destination, vip.AsSlice()),
				equals(&expr.Meta{Key: expr.MetaKeyL4PROTO, Register: 1}, []byte{unix.IPPROTO_TCP}),
				equals(&expr.Payload{DestRegister: 1, Base: expr.PayloadBaseTransportHeader, Offset: 2, Len: 2}, binaryutil.BigEndian.PutUint16(render.APIPort)),
				[]expr.Any{&expr.Immediate{Register: 1, Data: binaryutil.BigEndian.PutUint16(render.NodeHAProxyPort)}, &expr.Redir{RegisterProtoMin: 1}},
			)})
		}
	}
}
