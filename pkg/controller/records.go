package controller

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	// Up to maxListedRecords, status lists every record. Beyond that, up to maxExceptions that are not simply published.
	maxListedRecords = 50
	maxExceptions    = 100
	maxSummaryRows   = 20
	// maxListedTargets keeps status small beside a spec that is near the API server's limit.
	maxListedTargets = 2000
)

// recordStatuses returns the state of every record, whether or not status will list it.
func recordStatuses(report publish.Report) []v1alpha1.RecordStatus {
	var records []v1alpha1.RecordStatus
	for _, name := range report.Names {
		status := v1alpha1.RecordStatus{
			Name: string(name.Name), Deleting: name.Claim == nil, Outdated: name.Outdated, Adopted: name.Rewound,
			Pinned: !name.PinnedAt.IsZero(), PinnedAt: metav1.NewTime(name.PinnedAt).Rfc3339Copy(), Providers: name.At,
		}
		for i, at := range status.Providers {
			status.Providers[i].Message = clip(at.Message, maxMessage)
		}
		if name.Claim != nil {
			status.Machine, status.Held = name.Claim.Holder.Machine, name.Claim.Held
		}
		if len(name.Sets) == 0 && (name.Claim == nil || !name.Claim.Incomplete) {
			records = append(records, status)
		}
		for _, set := range name.Sets {
			status.Type, status.Targets = string(set.Type), statusTargets(set)
			records = append(records, status)
		}
	}
	for _, problem := range report.Source.Problems {
		status := v1alpha1.RecordStatus{Name: problem.Name, Type: problem.Type}
		for _, providerName := range report.Providers {
			status.Providers = append(status.Providers, v1alpha1.RecordAtProvider{Name: providerName, State: v1alpha1.Invalid, Message: clip(problem.Err.Error(), maxMessage)})
		}
		records = append(records, status)
	}
	return records
}

func statusTargets(set record.Set) []string {
	if set.Type != record.TXT {
		return set.Targets()
	}
	var targets []string
	for _, value := range set.Values {
		targets = append(targets, clip(value, maxListedTargets/len(set.Values)))
	}
	return targets
}

// severity is 0 for a record that is published everywhere.
func severity(r v1alpha1.RecordStatus) (int, v1alpha1.RecordAtProvider) {
	order := []v1alpha1.RecordState{v1alpha1.Published, v1alpha1.Pending, v1alpha1.Invalid, v1alpha1.Conflict, v1alpha1.Failed}
	worst, where := 0, v1alpha1.RecordAtProvider{}
	for _, at := range r.Providers {
		// Of two that are alike, the one that says why is the more useful.
		rank := 2 * slices.Index(order, at.State)
		if rank > 0 && at.Message != "" {
			rank++
		}
		if rank > worst {
			worst, where = rank, at
		}
	}
	return worst, where
}

func isException(r v1alpha1.RecordStatus) bool {
	rank, _ := severity(r)
	return rank > 0 || r.Held || r.Pinned || r.Adopted || r.Deleting
}

// listed returns the records that go into status: all of a small object's, and a large one's worst exceptions.
func listed(records []v1alpha1.RecordStatus) []v1alpha1.RecordStatus {
	if len(records) <= maxListedRecords {
		return records
	}
	exceptions := slices.DeleteFunc(slices.Clone(records), func(r v1alpha1.RecordStatus) bool { return !isException(r) })
	slices.SortStableFunc(exceptions, func(a, b v1alpha1.RecordStatus) int {
		rankA, _ := severity(a)
		rankB, _ := severity(b)
		return cmp.Or(b.PinnedAt.Compare(a.PinnedAt.Time), cmp.Compare(rankB, rankA))
	})
	return exceptions[:min(len(exceptions), maxExceptions)]
}

// worstRecord returns why a DNSEndpoint is not Ready, if a record is the cause.
func worstRecord(records []v1alpha1.RecordStatus) (verdict, bool) {
	worst, count := 0, 0
	var result verdict
	for _, r := range records {
		rank, at := severity(r)
		if rank > 0 {
			count++
		}
		if rank > worst {
			worst, result = rank, verdict{string(at.State), fmt.Sprintf("%s at %s: %s", r.Name, at.Name, cmp.Or(at.Message, "not yet published"))}
			if r.Deleting && strings.HasPrefix(at.Message, publish.DeletionWaits) {
				result.reason = reasonWaiting
			}
		}
	}
	if count > 1 {
		result.message += fmt.Sprintf(" (%d of %d records are not published)", count, len(records))
	}
	return result, worst > 0
}

// summarise returns a table. It sorts last in status, so that describe ends with it and the Events on one screen.
func summarise(providers []string, records []v1alpha1.RecordStatus) []string {
	rows := listed(records)
	if len(records) == 0 {
		return nil
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, strings.Join(append([]string{"NAME", "TYPE", "TARGETS", "MACHINE"}, providers...), "\t"))
	for _, r := range rows[:min(len(rows), maxSummaryRows)] {
		cells := []string{r.Name, cmp.Or(r.Type, "-"), summaryTargets(r), cmp.Or(r.Machine, "-") + when(r.Held, " (held)")}
		for _, providerName := range providers {
			state := "-"
			if i := slices.IndexFunc(r.Providers, func(at v1alpha1.RecordAtProvider) bool { return at.Name == providerName }); i >= 0 {
				state = string(r.Providers[i].State)
			}
			cells = append(cells, state)
		}
		for i, cell := range cells {
			cells[i] = strings.Join(strings.Fields(cell), " ")
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // A Builder takes everything.
	lines := strings.Split(strings.TrimSpace(text.String()), "\n")
	if more := len(records) - len(lines) + 1; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more; see `oc masterdns status`", more))
	}
	return lines
}

func summaryTargets(r v1alpha1.RecordStatus) string {
	if r.Deleting && !r.Pinned {
		return "(deleting)"
	}
	targets := record.Describe([]record.Set{{Type: record.Type(r.Type), Values: r.Targets}})
	return clip(cmp.Or(targets, "-"), 60) + when(r.Pinned, " (pinned)") + when(r.Outdated, " (kept)")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
