package record

import (
	"fmt"
	"net/netip"
	"slices"
)

// Targets is where a name points: addresses, or one other name.
type Targets struct {
	Addresses []netip.Addr
	Host      Name
}

// ParseTargets accepts IP addresses, or one DNS name.
func ParseTargets(texts []string) (Targets, error) {
	addresses := ParseAddresses(texts)
	if len(addresses) == len(texts) {
		slices.SortFunc(addresses, netip.Addr.Compare)
		return Targets{Addresses: slices.Compact(addresses)}, nil
	}
	host, err := ParseHost(texts[0])
	if err != nil || len(texts) > 1 || host.Parent() == "" {
		return Targets{}, fmt.Errorf("targets %q must be IP addresses, or one full DNS name", texts)
	}
	return Targets{Host: host}, nil
}

// IsEmpty reports whether there is no target.
func (t Targets) IsEmpty() bool { return t.Host == "" && len(t.Addresses) == 0 }

// Strings is the inverse of ParseTargets.
func (t Targets) Strings() []string {
	if t.Host != "" {
		return []string{string(t.Host)}
	}
	return Strings(t.Addresses)
}

// Sets returns the records that point name at the targets.
func (t Targets) Sets(name Name, ttl uint32) []Set {
	if t.Host != "" {
		return []Set{{Name: name, Type: CNAME, TTL: ttl, Values: t.Strings()}}
	}
	return AddressSets(name, ttl, t.Addresses)
}
