package cli

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// holdings is what a zone or an agent has for one control plane, just after a member was pinned.
type holdings struct {
	sets   map[record.Name][]record.Set
	pinned map[record.Name]bool
	// old are the addresses that the member had there.
	old []netip.Addr
}

func newHoldings(old []record.Set) *holdings {
	return &holdings{sets: map[record.Name][]record.Set{}, pinned: map[record.Name]bool{}, old: record.AddressesOf(old)}
}

// apiNames returns those of the pinned member's cluster, which need not be one that the config knows.
func (p *pinning) apiNames() []record.Name {
	label := p.name.FirstLabel()
	if prefix := label[:strings.LastIndex(label, "etcd-")]; prefix != "" {
		return []record.Name{p.name.Parent().Child(prefix + "api")}
	}
	return []record.Name{p.name.Parent().Child("api"), p.name.Parent().Child("api-int")}
}

// adviseOnAPI names each round robin that a member's pin has left with an old address, since a pin changes only its
// own name. It reads after the write, so that it can neither delay the pin nor stop it.
func (p *pinning) adviseOnAPI(ctx context.Context, c *changes) {
	srv, isMember := cluster.SRVOf(p.name)
	if !isMember || !p.order.Stands() {
		return
	}
	zones := slices.DeleteFunc(slices.Clone(p.targets), func(t *target) bool { return !t.usable() || !actionOf(outcomeOf(t)).writes() })
	places, errs := make([]*holdings, len(zones)), make([]error, len(zones))
	p.parallel(zones, func(t *target) {
		i := slices.Index(zones, t)
		errs[i] = p.retry(ctx, t, func(ctx context.Context, t *target) error {
			places[i] = newHoldings(outcomeOf(t).Before)
			return places[i].read(ctx, t, srv, p.apiNames())
		})
	})
	for i, err := range errs {
		if err != nil {
			places[i] = newHoldings(nil)
			c.Notes = append(c.Notes, fmt.Sprintf("the API names at %s could not be read, and may still have the old address: %v", zones[i].spec.Name, err))
		}
	}
	if p.stateDir != "" {
		places = append(places, p.nodeHoldings(srv))
	}
	for _, name := range p.apiNames() {
		var stale, mended []netip.Addr
		for _, place := range places {
			place.sets[p.name], place.pinned[p.name] = p.order.Over(p.name, nil, 0), true
			if gone, right := place.mend(name, srv, p.name, p.otherAPIServers()); len(gone) > 0 {
				stale, mended = append(stale, gone...), append(mended, right...)
			}
		}
		if len(stale) > 0 {
			c.Attention = append(c.Attention, p.apiAdvice(name, stale, mended))
		}
	}
}

func (p *pinning) apiAdvice(name record.Name, stale, mended []netip.Addr) string {
	targets := record.Strings(sortedSet(slices.DeleteFunc(mended, func(a netip.Addr) bool { return slices.Contains(stale, a) })))
	if len(targets) == 0 {
		targets = p.order.Targets.Strings()
	}
	words := fmt.Sprintf("pin %s %s", name, strings.Join(targets, " "))
	if len(p.providers) > 0 {
		words += " --provider " + shellWord(strings.Join(p.providers, ","))
	}
	if p.stateDir != "" {
		words += " --state-dir " + shellWord(p.stateDir)
	}
	return fmt.Sprintf("%s still has %s, where no member is now; if no API server answers there, run `oc masterdns %s`",
		name, strings.Join(record.Strings(sortedSet(stale)), " and "), words)
}

func sortedSet(addresses []netip.Addr) []netip.Addr {
	return slices.Compact(slices.SortedFunc(slices.Values(addresses), netip.Addr.Compare))
}

// otherAPIServers returns the addresses that belong in a round robin with no member name: the bootstrap node's,
// and those of successors that wait for a slot.
func (p *pinning) otherAPIServers() []netip.Addr {
	addresses := slices.Clone(p.settings.Bootstrap)
	for _, object := range p.Endpoints {
		for _, m := range object.Spec.Members {
			if m.State == v1alpha1.MemberWaiting {
				addresses = append(addresses, record.ParseAddresses(m.Addresses)...)
			}
		}
	}
	return addresses
}

// read fills in the API names and, if they have addresses, the members that the SRV record lists.
func (h *holdings) read(ctx context.Context, t *target, srv record.Name, apiNames []record.Name) error {
	read := func(names []record.Name) error {
		sets, err := t.zone.Read(ctx, slices.DeleteFunc(names, func(name record.Name) bool { return !name.In(t.zone.Info().Apex) }))
		for _, set := range sets {
			h.sets[set.Name] = append(h.sets[set.Name], set)
			if name, isMarker := record.MarkedName(set.Name); isMarker && set.Type == record.TXT && len(set.Values) == 1 {
				marker, _ := record.ParseMarker(set.Values[0]) // One that cannot be read has no pin.
				h.pinned[name] = marker.Pin.Stands()
			}
		}
		return err
	}
	err := read(append([]record.Name{srv}, apiNames...))
	if err != nil || !slices.ContainsFunc(apiNames, func(name record.Name) bool { return len(record.AddressesOf(h.sets[name])) > 0 }) {
		return err
	}
	var names []record.Name
	for _, member := range h.members(srv) {
		names = append(names, member, record.MarkerName(member))
	}
	return read(names)
}

func (p *pinning) nodeHoldings(srv record.Name) *holdings {
	before, _ := p.servedOnNode(p.name, p.pinsOnNode[p.name])
	h := newHoldings(before)
	h.sets[srv], _ = p.servedOnNode(srv, record.Pin{})
	for _, name := range append(h.members(srv), p.apiNames()...) {
		h.sets[name], h.pinned[name] = p.servedOnNode(name, p.pinsOnNode[name])
	}
	return h
}

func (h *holdings) members(srv record.Name) []record.Name {
	set, _ := record.OfType(h.sets[srv], record.SRV)
	return set.Hosts()
}

// mend returns the addresses of an API name that are no member's, and what it should have. Only pinned members
// are added, because another may have been left out for its health.
func (h *holdings) mend(api, srv, moved record.Name, others []netip.Addr) (stale, mended []netip.Addr) {
	members := h.members(srv)
	var current []netip.Addr
	for _, member := range append(members, moved) {
		addresses := record.AddressesOf(h.sets[member])
		if current = append(current, addresses...); h.pinned[member] {
			mended = append(mended, addresses...)
		}
	}
	served := record.AddressesOf(h.sets[api])
	// A VIP or a load balancer is no member's either. With no SRV record, the other members are not known.
	isRoundRobin := len(members) > 0 && slices.ContainsFunc(served, func(a netip.Addr) bool { return slices.Contains(current, a) || slices.Contains(h.old, a) })
	for _, address := range served {
		if !slices.Contains(current, address) && (slices.Contains(h.old, address) || isRoundRobin && !slices.Contains(others, address)) {
			stale = append(stale, address)
		} else {
			mended = append(mended, address)
		}
	}
	return stale, mended
}
