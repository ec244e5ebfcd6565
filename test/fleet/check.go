package fleet

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Zone is the records under the fleet's namespaces: the values of each "NAME TYPE".
type Zone map[string][]string

// Add adds values. It leaves out what is not under a fleet cluster.
func (z Zone) Add(name, kind string, values ...string) {
	if key := strings.TrimSuffix(name, ".") + " " + kind; strings.Contains(name, ".team") {
		for _, value := range values {
			z[key] = append(z[key], strings.TrimSuffix(value, "."))
		}
	}
}

// Check returns an error unless the zone has exactly these clusters' records and markers, and each Machine has
// the name that it had at the last Check that passed.
func (z Zone) Check(clusters []*Cluster) error {
	rest, members := maps.Clone(z), map[*Machine]string{}
	for _, c := range clusters {
		want := map[string][]string{}
		for i := range c.Machines {
			m := &c.Machines[i]
			if members[m] = z.memberAt(c, m.Address); members[m] == "" || m.member != "" && m.member != members[m] {
				return fmt.Errorf("%s of %s, at %s, has the name %q and had %q", m.Name, c.Domain(), m.Address, members[m], m.member)
			}
			for key, value := range map[string]string{
				members[m] + " A": m.Address, "api." + c.Domain() + " A": m.Address, "api-int." + c.Domain() + " A": m.Address,
				"_etcd-server-ssl._tcp." + c.Domain() + " SRV": "0 10 2380 " + members[m],
			} {
				want[key] = append(want[key], value)
			}
		}
		for key, values := range want {
			if slices.Sort(values); !slices.Equal(slices.Sorted(slices.Values(z[key])), values) {
				return fmt.Errorf("%s is %q, want %q", key, z[key], values)
			}
			name, _, _ := strings.Cut(key, " ")
			marker := "_masterdns." + name + " TXT"
			if len(z[marker]) != 1 || !strings.Contains(z[marker][0], c.EndpointName()+",") {
				return fmt.Errorf("%s is %q, want a marker of %s", marker, z[marker], c.EndpointName())
			}
			delete(rest, key)
			delete(rest, marker)
		}
	}
	if len(rest) > 0 {
		return fmt.Errorf("%d sets are left over, such as %s", len(rest), slices.Min(slices.Collect(maps.Keys(rest))))
	}
	for m, name := range members {
		m.member = name
	}
	return nil
}

// memberAt returns the member name that has an address. A roll needs one slot more than there are replicas.
func (z Zone) memberAt(c *Cluster, address string) string {
	for slot := range Replicas + 1 {
		if name := fmt.Sprintf("etcd-%d.%s", slot, c.Domain()); slices.Contains(z[name+" A"], address) {
			return name
		}
	}
	return ""
}
