// Package resolver is the agent's DNS: CoreDNS with one plugin that answers our names from memory,
// in front of CoreDNS's own cache and forward plugins.
package resolver

import (
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/coredns/coredns/plugin/pkg/dnsutil"
	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Table is the names that are ours. Fill it, hand it to a Resolver, and do not change it after that.
type Table struct {
	names cluster.Names
	owned map[record.Name]*owner
	// interior has every ancestor of an owned name.
	interior map[record.Name]bool
	reverse  map[netip.Addr]*owner
}

// owner is one name. Its resource records are built for its first query, so a change costs little with many names.
type owner struct {
	name   record.Name
	sets   []record.Set
	isNode bool

	once  sync.Once
	built [][]dns.RR
}

// NewTable returns an empty table with room for size names. With the zero Names it has no zone of its own.
func NewTable(names cluster.Names, size int) *Table {
	return &Table{names: names, owned: make(map[record.Name]*owner, size), interior: map[record.Name]bool{}, reverse: map[netip.Addr]*owner{}}
}

// Add gives a name its sets, unless it has some already.
func (t *Table) Add(name record.Name, sets []record.Set) {
	if len(sets) == 0 || t.owned[name] != nil {
		return
	}
	t.owned[name] = &owner{name: name, sets: sets}
	for parent := name.Parent(); parent != "" && !t.interior[parent]; parent = parent.Parent() {
		t.interior[parent] = true
	}
}

// MarkNode makes a name a node's: its addresses get PTRs, and its first label resolves alone.
func (t *Table) MarkNode(name record.Name) {
	o := t.owned[name]
	if o == nil {
		return
	}
	o.isNode = true
	for _, address := range record.AddressesOf(o.sets) {
		if t.reverse[address] == nil {
			t.reverse[address] = o
		}
	}
}

// Len returns the number of names.
func (t *Table) Len() int { return len(t.owned) }

// Sets returns exactly what was added for a name.
func (t *Table) Sets(name record.Name) []record.Set {
	if o := t.owned[name]; o != nil {
		return o.sets
	}
	return nil
}

// Members returns the addresses of the cluster's member names.
func (t *Table) Members() []netip.Addr {
	var addresses []netip.Addr
	for slot := range cluster.MaxSlot + 1 {
		addresses = append(addresses, record.AddressesOf(t.Sets(t.names.Member(slot)))...)
	}
	return addresses
}

// Changed returns, sorted, the names whose answers differ in the two tables.
func (t *Table) Changed(before *Table) []record.Name {
	var names []record.Name
	for name, o := range t.owned {
		if !slices.EqualFunc(o.sets, before.Sets(name), record.Set.SameValues) {
			names = append(names, name)
		}
	}
	for name := range before.owned {
		if t.owned[name] == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// find returns the owner that answers for a name, which may be a wildcard as RFC 4592 has it.
func (t *Table) find(name record.Name) *owner {
	if o := t.owned[name]; o != nil || t.interior[name] {
		return o
	}
	if strings.HasSuffix(string(name), ".arpa") {
		if o := t.findPointer(name); o != nil {
			return o
		}
	}
	if !strings.Contains(string(name), ".") {
		if o := t.owned[t.names.Domain().Child(string(name))]; o != nil && o.isNode {
			return o
		}
	}
	// A label in a query may hold an escaped dot, so Name.Parent will not do.
	for at, end := dns.NextLabel(string(name), 0); !end; at, end = dns.NextLabel(string(name), at) {
		if encloser := name[at:]; t.interior[encloser] || t.owned[encloser] != nil {
			return t.owned[encloser.Child("*")]
		}
	}
	return nil
}

func (t *Table) findPointer(name record.Name) *owner {
	address, _ := netip.ParseAddr(dnsutil.ExtractAddressFromReverse(name.FQDN()))
	node := t.reverse[address]
	if node == nil {
		return nil
	}
	return &owner{name: name, sets: []record.Set{{Name: name, Type: record.PTR, TTL: node.sets[0].TTL, Values: []string{string(node.name)}}}}
}

// zoneOf returns the closest of the cluster's zones that a name lies in.
func (t *Table) zoneOf(name record.Name) (record.Name, bool) {
	for _, zone := range []record.Name{t.names.Enclosing(), t.names.Base} {
		if t.names.Base != "" && name.In(zone) {
			return zone, true
		}
	}
	return "", false
}

// records returns the owner's records of a type, which are shared: do not change them.
// For ANY it returns one set, as RFC 8482 allows.
func (o *owner) records(kind uint16) []dns.RR {
	o.once.Do(func() {
		for _, set := range o.sets {
			if rrs, err := set.RRs(); err == nil && len(rrs) > 0 {
				o.built = append(o.built, slices.Clip(rrs))
			}
		}
	})
	for _, rrs := range o.built {
		if kind == dns.TypeANY || rrs[0].Header().Rrtype == kind {
			return rrs
		}
	}
	return nil
}
