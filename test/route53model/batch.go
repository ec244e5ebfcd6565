package route53model

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/google/btree"
)

const (
	maxBatchValues = 1000
	maxBatchBytes  = 32000
	maxSetValues   = 400
	maxValueBytes  = 4000
)

// Change is one CREATE, DELETE or UPSERT.
type Change struct {
	Action string
	Set    Set
}

// weight is how many times a change counts towards the limits.
func (c Change) weight() int {
	if c.Action == "UPSERT" {
		return 2
	}
	return 1
}

// apply makes all the changes, or none and says why.
func (z *Zone) apply(changes []Change) (problems []string) {
	if problem := checkSize(changes); problem != "" {
		return []string{problem}
	}
	sets, seen := z.sets.Clone(), map[[4]string]bool{}
	for i, change := range changes {
		e := z.entry(change.Set)
		changes[i].Set = e.Set
		// Only a DELETE and a CREATE may share a set.
		asDelete, asCreate := [4]string{"DELETE", e.Name, e.Type, e.Identifier}, [4]string{"CREATE", e.Name, e.Type, e.Identifier}
		deletes, creates := change.Action != "CREATE", change.Action != "DELETE"
		if deletes && seen[asDelete] || creates && seen[asCreate] {
			problems = append(problems, fmt.Sprintf("The request contains an invalid set of changes for a resource record set '%s %s'", e.Type, e.Name))
			continue
		}
		seen[asDelete], seen[asCreate] = seen[asDelete] || deletes, seen[asCreate] || creates
		if problem := z.applyOne(sets, change.Action, e); problem != "" {
			problems = append(problems, problem)
		}
	}
	if sets.Len() > max(z.Quota, z.sets.Len()) {
		problems = append(problems, fmt.Sprintf("The change would exceed the limit of %d resource record sets in the hosted zone", z.Quota))
	}
	if problems == nil {
		z.sets = sets
	}
	return problems
}

func checkSize(changes []Change) string {
	values, bytes := 0, 0
	for _, change := range changes {
		values += change.weight() * max(len(change.Set.Values), 1)
		bytes += change.weight() * len(strings.Join(change.Set.Values, ""))
	}
	switch {
	case values > maxBatchValues:
		return fmt.Sprintf("Number of records limit of %d exceeded.", maxBatchValues)
	case bytes > maxBatchBytes:
		return fmt.Sprintf("RDATA character limit of %d exceeded.", maxBatchBytes)
	}
	return ""
}

func (z *Zone) applyOne(sets *btree.BTreeG[entry], action string, e entry) string {
	stored, exists := sets.Get(e)
	subject := fmt.Sprintf("resource record set [name='%s', type='%s']", e.Name, e.Type)
	switch {
	case !strings.HasSuffix("."+e.Name, "."+z.Name):
		return fmt.Sprintf("RRSet with DNS name %s is not permitted in zone %s", e.Name, z.Name)
	case z.protected[[2]string{e.Name, e.Type}]:
		return "Tried to change " + subject + " but it is protected"
	case action == "DELETE" && !exists:
		return "Tried to delete " + subject + " but it was not found"
	case action == "DELETE" && !identical(stored.Set, e.Set):
		return "Tried to delete " + subject + " but the values provided do not match the current values"
	case action == "DELETE":
		sets.Delete(e)
		return ""
	case action == "CREATE" && exists:
		return "Tried to create " + subject + " but it already exists"
	}
	if problem := checkValues(e.Set); problem != "" {
		return problem
	}
	if problem := z.checkNeighbours(e.Set, setsAt(sets, e.key)); problem != "" {
		return problem
	}
	sets.ReplaceOrInsert(e)
	return ""
}

func identical(a, b Set) bool {
	sameAlias := a.Alias == b.Alias || a.Alias != nil && b.Alias != nil && *a.Alias == *b.Alias
	return sameAlias && a.TTL == b.TTL && a.Weight == b.Weight &&
		slices.Equal(slices.Sorted(slices.Values(a.Values)), slices.Sorted(slices.Values(b.Values)))
}

func (z *Zone) checkNeighbours(set Set, neighbours []entry) string {
	refused := fmt.Sprintf("RRSet of type %s with DNS name %s is not permitted ", set.Type, set.Name)
	if set.Type == "CNAME" && set.Name == z.Name {
		return refused + "at apex in zone " + z.Name
	}
	for _, other := range neighbours {
		switch {
		case other.Type == set.Type && (other.Identifier == "") != (set.Identifier == ""):
			return refused + "because a set with another routing policy has the same name and type"
		case other.Type == set.Type:
		case other.Type == "CNAME":
			return refused + "because a conflicting RRSet of type  CNAME with the same DNS name already exists in zone " + z.Name
		case set.Type == "CNAME":
			return refused + "as it conflicts with other records with the same DNS name in zone " + z.Name
		}
	}
	return ""
}

func checkValues(set Set) string {
	if len(set.Values) > maxSetValues || set.Type == "CNAME" && len(set.Values) > 1 {
		return fmt.Sprintf("RRSet of type %s with DNS name %s has too many values", set.Type, set.Name)
	}
	for i, value := range set.Values {
		if slices.Contains(set.Values[:i], value) {
			return fmt.Sprintf("Duplicate Resource Record: '%s'", value)
		}
		if len(value) > maxValueBytes || !validValue(set.Type, value) {
			return fmt.Sprintf("Invalid Resource Record: 'FATAL problem: invalid %s value encountered with '%s''", set.Type, value)
		}
	}
	return ""
}

var (
	txtString = regexp.MustCompile(`"(?:[ !#-\[\]-~]|\\[0-3][0-7]{2}|\\[^0-9])*"`)
	txtValue  = regexp.MustCompile(`^` + txtString.String() + `(?: ` + txtString.String() + `)*$`)
	txtEscape = regexp.MustCompile(`\\(?:[0-7]{3}|.)`)
)

func validValue(kind, value string) bool {
	switch kind {
	case "A", "AAAA":
		address, err := netip.ParseAddr(value)
		return err == nil && address.Is4() == (kind == "A")
	case "MX":
		return len(strings.Fields(value)) == 2
	case "SRV":
		return len(strings.Fields(value)) == 4
	case "TXT":
		tooLong := func(text string) bool { return len(txtEscape.ReplaceAllString(text, "x")) > len(`""`)+255 }
		return txtValue.MatchString(value) && !slices.ContainsFunc(txtString.FindAllString(value, -1), tooLong)
	}
	return value != ""
}
