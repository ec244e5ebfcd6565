package record

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Type is a record type in upper case. A set that was found in a zone may have any type.
type Type string

// The types that have a meaning here.
const (
	A     Type = "A"
	AAAA  Type = "AAAA"
	CNAME Type = "CNAME"
	MX    Type = "MX"
	NS    Type = "NS"
	PTR   Type = "PTR"
	SOA   Type = "SOA"
	SRV   Type = "SRV"
	TXT   Type = "TXT"
)

// Writable returns the types that can be published.
func Writable() []Type { return []Type{A, AAAA, CNAME, MX, PTR, SRV, TXT} }

// IsHost reports whether a set of this type makes its name lead to an address.
func (t Type) IsHost() bool { return t == A || t == AAAA || t == CNAME }

// Set is all the records of one name and type.
type Set struct {
	Name Name
	Type Type
	TTL  uint32
	// Values are sorted and distinct, in the form that ParseValue gives.
	Values []string
	// Alias, when it has a target, stands in place of TTL and Values.
	Alias Alias
	// Options are for providers that adapt sets.
	Options []Option
	// Stored is filled in by the provider that found the set, and never compared.
	Stored Stored
}

// Alias is an A or AAAA set that the provider resolves from another name.
type Alias struct {
	Target         Name
	ZoneID         string
	EvaluateHealth bool
}

// Option is one entry of an endpoint's providerSpecific.
type Option struct{ Name, Value string }

// Stored is what a provider needs to know a set again, and what it says of the set's health.
type Stored struct {
	// ID is the provider's own identifier, if it has one.
	ID string
	// Values are exactly as the provider spells them, for compare-and-swap.
	Values []string
	// Routed marks a set with a routing policy, which is never changed or adopted.
	Routed bool
	// Unconfirmed marks a set that the provider has not finished publishing.
	Unconfirmed bool
	// Fault is the provider's word that it failed to publish the set.
	Fault string
}

// NewSet parses a set that is to be published.
func NewSet(name Name, kind Type, ttl uint32, texts ...string) (Set, error) {
	if !slices.Contains(Writable(), kind) {
		return Set{}, fmt.Errorf("record type %q is not supported; use one of %v", kind, Writable())
	}
	if len(texts) == 0 {
		return Set{}, errors.New("the record has no targets")
	}
	set := Set{Name: name, Type: kind, TTL: ttl, Values: make([]string, len(texts))}
	for i, text := range texts {
		value, err := ParseValue(kind, text)
		if err != nil {
			return Set{}, err
		}
		if kind == TXT && len(QuoteTXT(value)) > maxTXTLength {
			return Set{}, fmt.Errorf("a TXT value is longer than %d characters, counting its quotes and escapes", maxTXTLength)
		}
		set.Values[i] = value
	}
	set.Values = sortedSet(set.Values)
	if kind == CNAME && len(set.Values) > 1 {
		return Set{}, errors.New("a CNAME has exactly one target")
	}
	return set, nil
}

// FoundSet normalises a set that a server returned as zone-file text. A value that does not parse is kept as it is.
func FoundSet(name Name, kind Type, ttl uint32, texts ...string) Set {
	set := Set{Name: name, Type: kind, TTL: ttl, Values: make([]string, len(texts)), Stored: Stored{Values: texts}}
	for i, text := range texts {
		value, err := ParseValue(kind, text)
		if err != nil {
			value = text
		}
		set.Values[i] = value
	}
	set.Values = sortedSet(set.Values)
	return set
}

// AddressSets returns an A set, an AAAA set, both or neither.
func AddressSets(name Name, ttl uint32, addresses []netip.Addr) []Set {
	v4, v6 := Set{Name: name, Type: A, TTL: ttl}, Set{Name: name, Type: AAAA, TTL: ttl}
	for _, address := range addresses {
		if address.Is4() {
			v4.Values = append(v4.Values, address.String())
		} else {
			v6.Values = append(v6.Values, address.String())
		}
	}
	v4.Values, v6.Values = sortedSet(v4.Values), sortedSet(v6.Values)
	return slices.DeleteFunc([]Set{v4, v6}, func(s Set) bool { return len(s.Values) == 0 })
}

func sortedSet(values []string) []string {
	slices.Sort(values)
	return slices.Compact(values)
}

// IsAlias reports whether the set is an alias.
func (s Set) IsAlias() bool { return s.Alias.Target != "" }

// SameValues reports whether two sets give the same answers, whatever their TTLs.
func (s Set) SameValues(other Set) bool {
	return s.Type == other.Type && s.Alias.Target == other.Alias.Target && slices.Equal(s.Values, other.Values)
}

// Satisfies reports whether a found set needs no write to become want. Options that want lacks do not count.
func (s Set) Satisfies(want Set) bool {
	lacks := func(option Option) bool { return !slices.Contains(s.Options, option) }
	return s.SameValues(want) && s.TTL == want.TTL && s.Alias == want.Alias && !slices.ContainsFunc(want.Options, lacks)
}

// Targets returns the values, or the alias's target.
func (s Set) Targets() []string {
	if s.IsAlias() {
		return []string{string(s.Alias.Target)}
	}
	return s.Values
}

// AddressesOf returns the values of the A and AAAA sets.
func AddressesOf(sets []Set) []netip.Addr {
	var addresses []netip.Addr
	for _, set := range sets {
		if set.Type == A || set.Type == AAAA {
			addresses = append(addresses, ParseAddresses(set.Values)...)
		}
	}
	return addresses
}

// Hosts returns the names that a CNAME, MX, PTR or SRV set points at.
func (s Set) Hosts() []Name {
	if !endsInHost(s.Type) {
		return nil
	}
	var hosts []Name
	for _, value := range s.Values {
		if host := value[strings.LastIndexByte(value, ' ')+1:]; host != noHost {
			hosts = append(hosts, Name(host))
		}
	}
	return hosts
}

// String returns the set on one line, for messages.
func (s Set) String() string {
	return fmt.Sprintf("%s %s %s", s.Name, s.Type, strings.Join(s.Targets(), ", "))
}

// Compare orders sets by name and then type.
func Compare(a, b Set) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type))
}

// OfType returns the first set of a type.
func OfType(sets []Set, kind Type) (Set, bool) {
	if i := slices.IndexFunc(sets, func(s Set) bool { return s.Type == kind }); i >= 0 {
		return sets[i], true
	}
	return Set{}, false
}

// Describe returns the targets of one name's sets for a person: an SRV shows only its hosts' first labels.
func Describe(sets []Set) string {
	var targets []string
	for _, set := range sets {
		if set.Type != SRV {
			targets = append(targets, set.Targets()...)
			continue
		}
		for _, host := range set.Hosts() {
			targets = append(targets, host.FirstLabel())
		}
	}
	return strings.Join(targets, ",")
}

// Change is one write. Before is nil for a creation, and After for a deletion.
// When both are set they have the same name and type.
type Change struct{ Before, After *Set }

// Subject returns the set that is written, or the one that is deleted.
func (c Change) Subject() Set { return *cmp.Or(c.After, c.Before) }
