package member

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// maxNodeNotes keeps status small when thousands of Nodes have the same fault.
const maxNodeNotes = 20

// NodeRecords returns the DNSEndpoint with a name for every Node, and notes on those that get none.
func NodeRecords(s cluster.Settings, nodes []cluster.Node, previous v1alpha1.DNSEndpointSpec) (v1alpha1.DNSEndpointSpec, []string) {
	if len(nodes) == 0 {
		previous.View = v1alpha1.Internal
		return previous, []string{"no Nodes were found; any node records stay as they are"}
	}
	published := cluster.ParseSource(&v1alpha1.DNSEndpoint{Spec: previous}, s.TTL)
	vips, endpoints := s.VIPs(), record.ParseAddresses([]string{s.Platform.ControlPlaneEndpoint})
	holders := make(map[record.Name]string, len(nodes))
	var sets []record.Set
	var notes []string
	for _, node := range slices.SortedFunc(slices.Values(nodes), func(a, b cluster.Node) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
	}) {
		host, _, _ := strings.Cut(node.Name, ".")
		name, err := record.ParseHost(string(s.Domain().Child(host)))
		if err != nil {
			notes = append(notes, fmt.Sprintf("Node %s gets no record: %v", node.Name, err))
			continue
		}
		if holder, taken := holders[name]; taken {
			notes = append(notes, fmt.Sprintf("Node %s gets no record: the older Node %s has the name %s", node.Name, holder, name))
			continue
		}
		var last []netip.Addr
		if claim, ok := published.Claim(name); ok {
			last = record.AddressesOf(claim.Sets)
		}
		usable, _ := usableAddresses(s, append(slices.Clip(vips), node.VIP), node.Addresses)
		usable = withoutEndpoints(usable, endpoints, last)
		addresses := onePerFamily(within(last, usable), usable)
		if len(addresses) == 0 {
			notes, addresses = append(notes, fmt.Sprintf("Node %s has no usable address; any record of it stays", node.Name)), last
		}
		// With no TTL of their own, 5,000 dual-stack Nodes fit in one object.
		holders[name], sets = node.Name, append(sets, record.AddressSets(name, 0, addresses)...)
	}
	if len(sets) > v1alpha1.MaxEndpoints {
		notes = slices.Insert(notes, 0, fmt.Sprintf("the newest Nodes get no records: the limit is %d records", v1alpha1.MaxEndpoints))
		sets = sets[:v1alpha1.MaxEndpoints]
	}
	slices.SortFunc(sets, record.Compare)
	return v1alpha1.DNSEndpointSpec{View: v1alpha1.Internal, Endpoints: cluster.Endpoints(sets)}, notes[:min(len(notes), maxNodeNotes)]
}

func onePerFamily(lists ...[]netip.Addr) []netip.Addr {
	var chosen []netip.Addr
	for _, address := range slices.Concat(lists...) {
		if !hasFamily(chosen, address) {
			chosen = append(chosen, address)
		}
	}
	return chosen
}
