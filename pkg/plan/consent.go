package plan

import (
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Consent is a person's word on waiting deletions. Each entry is a Waiting's ID, or ID:DOMAIN for only its names in a domain.
type Consent []string

// ParseConsent reads the config's annotation.
func ParseConsent(text string) Consent { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

// ConsentTo returns the entry for a plan's names in a domain, or for all of them if that is empty.
func ConsentTo(id string, domain record.Name) string {
	if domain == "" {
		return id
	}
	return id + ":" + string(domain)
}

// To returns the entries that concern a plan.
func (c Consent) To(id string) Consent {
	return slices.DeleteFunc(slices.Clone(c), func(entry string) bool { return entry != id && !strings.HasPrefix(entry, id+":") })
}

// Covers reports whether a name may go that waited in one of some plans.
func (c Consent) Covers(name record.Name, ids ...string) bool {
	return slices.ContainsFunc(c, func(entry string) bool {
		id, domain, isPart := strings.Cut(entry, ":")
		return id != "" && slices.Contains(ids, id) && (!isPart || domain != "" && name.In(record.Name(domain)))
	})
}
