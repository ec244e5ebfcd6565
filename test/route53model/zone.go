package route53model

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/btree"
)

// Set is a record set as the service spells it: TXT values in quotes, and a listed name with its final dot.
// Names that a test passes in may be in any case, with or without the dot, and with a bare "*".
type Set struct {
	Name       string
	Type       string
	Identifier string   `xml:"SetIdentifier,omitempty"`
	Weight     int64    `xml:",omitempty"`
	TTL        int64    `xml:",omitempty"`
	Values     []string `xml:"-"`
	Alias      *Alias   `xml:"AliasTarget"`
}

// Alias is an alias set's target.
type Alias struct {
	HostedZoneID         string `xml:"HostedZoneId"`
	DNSName              string
	EvaluateTargetHealth bool
}

// ZoneSpec describes a hosted zone.
type ZoneSpec struct {
	Name string
	// ID is made up when it is empty.
	ID      string
	Private bool
	Tags    map[string]string
	// Nameservers are the delegation set. There is none by default, so that no client looks beyond loopback.
	Nameservers []string
	// Quota is the most sets. The default is 10,000.
	Quota int
	// SortEscaped lists "*" where \052 would stand. The documentation can be read either way.
	SortEscaped bool
}

// Zone is a hosted zone. Its methods act as a stranger would, with no checks and no trace in the model's logs.
type Zone struct {
	ZoneSpec
	model     *Model
	sets      *btree.BTreeG[entry]
	protected map[[2]string]bool
}

// entry is a set under the name that it sorts by.
type entry struct {
	key string
	Set
}

func entryLess(a, b entry) bool {
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Identifier, b.Identifier)) < 0
}

// AddZone creates a zone with its SOA and NS sets.
func (m *Model) AddZone(spec ZoneSpec) *Zone {
	z := &Zone{ZoneSpec: spec, model: m, sets: btree.NewG(16, entryLess), protected: map[[2]string]bool{}}
	z.Name, z.Quota = canonical(z.Name), cmp.Or(z.Quota, 10_000)
	z.Put(
		Set{Name: z.Name, Type: "NS", TTL: 172800, Values: []string{"ns.model.test."}},
		Set{Name: z.Name, Type: "SOA", TTL: 900, Values: []string{"ns.model.test. admin.model.test. 1 7200 900 1209600 86400"}},
	)
	m.locked(func() {
		z.ID = cmp.Or(z.ID, fmt.Sprintf("Z%05d", len(m.zones)+1))
		m.zones = append(m.zones, z)
	})
	return z
}

// Put creates or replaces sets.
func (z *Zone) Put(sets ...Set) {
	z.model.locked(func() {
		for _, set := range sets {
			z.sets.ReplaceOrInsert(z.entry(set))
		}
	})
}

// Delete removes every set of a name and type.
func (z *Zone) Delete(name, kind string) {
	z.model.locked(func() {
		for _, e := range setsAt(z.sets, z.entry(Set{Name: name}).key) {
			if e.Type == kind {
				z.sets.Delete(e)
			}
		}
	})
}

// Get returns the set of a name and type that has no routing policy.
func (z *Zone) Get(name, kind string) (set Set, found bool) {
	z.model.locked(func() {
		e, ok := z.sets.Get(z.entry(Set{Name: name, Type: kind}))
		set, found = e.Set, ok
	})
	return set, found
}

// Values returns the sorted values of a set, or its alias target, or nil.
func (z *Zone) Values(name, kind string) []string {
	set, _ := z.Get(name, kind)
	if set.Alias != nil {
		return []string{set.Alias.DNSName}
	}
	return slices.Sorted(slices.Values(set.Values))
}

// Sets returns the whole zone, in the service's order.
func (z *Zone) Sets() (sets []Set) {
	z.model.locked(func() {
		z.sets.Ascend(func(e entry) bool {
			sets = append(sets, e.Set)
			return true
		})
	})
	return sets
}

// Protect makes any batch that touches a name and type fail.
func (z *Zone) Protect(name, kind string) {
	z.model.locked(func() { z.protected[[2]string{canonical(name), kind}] = true })
}

func (z *Zone) entry(set Set) entry {
	set.Name = canonical(set.Name)
	if set.Alias != nil {
		alias := *set.Alias
		alias.DNSName = canonical(alias.DNSName)
		set.Alias = &alias
	}
	if z.SortEscaped {
		return entry{reversed(set.Name), set}
	}
	return entry{unescape(reversed(set.Name)), set}
}

func setsAt(sets *btree.BTreeG[entry], key string) (entries []entry) {
	sets.AscendRange(entry{key: key}, entry{key: key + "\x00"}, func(e entry) bool {
		entries = append(entries, e)
		return true
	})
	return entries
}

var octalEscape = regexp.MustCompile(`\\[0-3][0-7]{2}`)

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return octalEscape.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[1:], 8, 8)
		return string([]byte{byte(code)})
	})
}

// canonical returns a name as it is listed.
func canonical(name string) string {
	var listed []byte
	for _, c := range []byte(strings.ToLower(unescape(strings.TrimSuffix(name, ".")))) {
		if c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '-' || c == '_' || c == '.' {
			listed = append(listed, c)
		} else {
			listed = fmt.Appendf(listed, `\%03o`, c)
		}
	}
	return string(listed) + "."
}

func reversed(name string) string {
	labels := strings.Split(strings.TrimSuffix(name, "."), ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}
