package provider

import (
	"fmt"
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Candidate is one of an account's zones.
type Candidate struct {
	ID   string
	Apex record.Name
	// Note tells it from others of the same name, as "private" does.
	Note string
}

// String returns the zone as an error lists it.
func (c Candidate) String() string {
	return fmt.Sprintf("%s (%s)", c.Apex, strings.TrimSpace(c.Note+" "+c.ID))
}

// Choose returns the one zone that has a name or, when that is empty, the one that can hold Domain.
// field is the setting that settles a doubt.
func (e Env) Choose(zones []Candidate, name record.Name, field string) (Candidate, error) {
	fits, test := func(c Candidate) bool { return c.Apex == name }, "is named "+string(name)
	if name == "" {
		if e.Domain == "" {
			return Candidate{}, Errorf(Misconfigured, "the cluster's domain is not known, so no zone can be chosen; set %s", field)
		}
		fits, test = func(c Candidate) bool { return e.Domain.In(c.Apex) }, "can hold "+string(e.Domain)
	}
	return Only(slices.DeleteFunc(slices.Clone(zones), func(c Candidate) bool { return !fits(c) }), test, field)
}

// Only returns the one zone that passed a test, such as "is named example.com", or an error that lists them.
func Only(zones []Candidate, test, field string) (Candidate, error) {
	switch len(zones) {
	case 0:
		return Candidate{}, Errorf(Misconfigured, "no zone that these credentials can see %s; create it, or check the credentials and %s", test, field)
	case 1:
		return zones[0], nil
	}
	listed := strings.Join(slices.Sorted(slices.Values(record.Strings(zones))), ", ")
	return Candidate{}, Errorf(Misconfigured, "more than one zone %s: %s; set %s", test, listed, field)
}
