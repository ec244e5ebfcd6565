// Package endpoints translates between record sets and external-dns's endpoints.
package endpoints

import (
	"cmp"
	"maps"
	"slices"

	"sigs.k8s.io/external-dns/endpoint"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// FromSet spells a set as external-dns does: TXT in quotes, and a final dot only on an SRV's host.
// A set that was found keeps the spelling that it had.
func FromSet(set record.Set) *endpoint.Endpoint {
	e := &endpoint.Endpoint{DNSName: string(set.Name), RecordType: string(set.Type), RecordTTL: endpoint.TTL(set.TTL), Targets: set.Values}
	switch {
	case len(set.Stored.Values) > 0:
		e.Targets = set.Stored.Values
	case set.Type == record.TXT || set.Type == record.SRV:
		e.Targets = set.ZoneValues()
	}
	for _, option := range set.Options {
		e.ProviderSpecific = append(e.ProviderSpecific, endpoint.ProviderSpecificProperty(option))
	}
	return e
}

// ToSet is the inverse of FromSet.
func ToSet(e *endpoint.Endpoint) record.Set {
	set := record.FoundSet(record.FoldName(e.DNSName), record.Type(e.RecordType), uint32(e.RecordTTL), e.Targets...)
	set.Stored.Routed = e.SetIdentifier != ""
	for _, property := range e.ProviderSpecific {
		set.Options = append(set.Options, record.Option(property))
	}
	return set
}

// Key identifies an endpoint.
type Key struct {
	Name          record.Name
	Type          record.Type
	SetIdentifier string
}

// KeyOf returns the key of a set that has no routing policy.
func KeyOf(set record.Set) Key { return Key{Name: set.Name, Type: set.Type} }

// Index holds endpoints by their keys.
type Index map[Key]*endpoint.Endpoint

// NewIndex joins the targets of endpoints that share a key: some providers list each value by itself.
func NewIndex(list []*endpoint.Endpoint) Index {
	index := make(Index, len(list))
	for _, e := range list {
		if e == nil {
			continue
		}
		key := Key{record.FoldName(e.DNSName), record.Type(e.RecordType), e.SetIdentifier}
		if first := index[key]; first != nil {
			first.Targets = append(first.Targets, e.Targets...)
		} else {
			index[key] = e
		}
	}
	return index
}

// Select returns the endpoints that pass a test, in a fixed order.
func (index Index) Select(keep func(Key) bool) []*endpoint.Endpoint {
	var selected []*endpoint.Endpoint
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(index)), func(key Key) bool { return !keep(key) })
	slices.SortFunc(keys, func(a, b Key) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type), cmp.Compare(a.SetIdentifier, b.SetIdentifier))
	})
	for _, key := range keys {
		selected = append(selected, index[key])
	}
	return selected
}

// Sets returns the sets of the endpoints that pass a test, as convert makes them.
func (index Index) Sets(keep func(Key) bool, convert func(*endpoint.Endpoint) record.Set) []record.Set {
	var sets []record.Set
	for _, e := range index.Select(keep) {
		sets = append(sets, convert(e))
	}
	return sets
}

// At is the test for standing at one of some names.
func At(names ...record.Name) func(Key) bool {
	wanted := make(map[record.Name]bool, len(names))
	for _, name := range names {
		wanted[name] = true
	}
	return func(key Key) bool { return wanted[key.Name] }
}

// IsTXT is the test for a TXT endpoint.
func IsTXT(key Key) bool { return key.Type == record.TXT }

// All is the test that every endpoint passes.
func All(Key) bool { return true }
