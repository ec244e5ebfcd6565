package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// usualDeletions is how many names may go within an hour, however few there are in all.
const usualDeletions = 10

// StopReason is why a deletion waits for a person.
type StopReason string

// The reasons.
const (
	Orphan       StopReason = "Orphan"
	VitalName    StopReason = "VitalName"
	Renamed      StopReason = "Renamed"
	UnusualShare StopReason = "UnusualShare"
)

// Explain returns the reason as a clause.
func (r StopReason) Explain() string {
	return map[StopReason]string{
		Orphan:       "nothing wants it, but no deletion was seen",
		VitalName:    "it is this cluster's own API or SRV name",
		Renamed:      "the cluster's name, domain or naming has changed",
		UnusualShare: "an unusual share of all names would go within an hour",
	}[r]
}

// Deletion is a name of ours that nothing wants.
type Deletion struct {
	Name record.Name
	// Source is the DNSEndpoint that gave it up. It is empty for an orphan.
	Source string
	// Marker is the name's marker. It is empty until the name has been read.
	Marker string
	// Reason is set by Stop when the deletion waits.
	Reason StopReason
}

// IsRoutine reports whether a fleet cluster that lives on has given up a slot. Each rolling upgrade gives up as many
// as the cluster has, so these neither count towards the stop nor wait at it.
func (d Deletion) IsRoutine(source func(name string) *cluster.Source) bool {
	if _, isFleet := cluster.FleetRef(d.Source); !isFleet || !cluster.IsMemberName(d.Name) {
		return false
	}
	tenant := source(d.Source)
	return tenant != nil && len(tenant.Claims) > 0
}

// Waiting is the deletions that need a person's consent.
type Waiting struct {
	// ID names exactly these deletions. It is empty when there are none, or some have not been read yet.
	ID        string
	Deletions []Deletion
}

// Stop decides which of a zone's deletions wait for a person. The rest are cleared, each for its source.
// wanted is the number of names that stay, and recent the number that went within the hour.
func Stop(
	s cluster.Settings, source func(name string) *cluster.Source, zoneID string, deletions []Deletion, wanted, recent int,
) (cleared map[record.Name]string, waiting Waiting) {
	cleared = map[record.Name]string{}
	names := renamer{Settings: s, source: source, behind: map[string]bool{}}
	deletions = slices.SortedFunc(slices.Values(deletions), func(a, b Deletion) int { return cmp.Compare(a.Name, b.Name) })
	going := recent
	for i, deletion := range deletions {
		if deletions[i].Reason = names.stopReason(deletion); deletions[i].Reason == "" && !deletion.IsRoutine(source) {
			going++
		}
	}
	unusual := going > usualDeletions && going*100 > (wanted+going)*s.MaxDeletedPercent
	hash, allRead := sha256.New(), true
	_, _ = fmt.Fprintln(hash, zoneID)
	for _, deletion := range deletions {
		// A master's slot is given up one at a time and by rule. Its address may be another's already.
		if deletion.Reason == "" && unusual && !cluster.IsOwnSource(deletion.Source) && !deletion.IsRoutine(source) {
			deletion.Reason = UnusualShare
		}
		if deletion.Reason == "" {
			cleared[deletion.Name] = deletion.Source
			continue
		}
		waiting.Deletions, allRead = append(waiting.Deletions, deletion), allRead && deletion.Marker != ""
		_, _ = fmt.Fprintln(hash, deletion.Name, deletion.Marker)
	}
	if allRead && len(waiting.Deletions) > 0 {
		waiting.ID = hex.EncodeToString(hash.Sum(nil)[:6])
	}
	return cleared, waiting
}

// renamer knows which DNSEndpoints still have their names under other settings than those in effect.
type renamer struct {
	cluster.Settings
	source func(name string) *cluster.Source
	behind map[string]bool
}

func (r renamer) stopReason(d Deletion) StopReason {
	switch {
	case d.Source == "":
		return Orphan
	case cluster.IsOwnSource(d.Source) && (cluster.IsAPIName(d.Name) || cluster.IsSRVName(d.Name)):
		return VitalName
	case r.isMisplaced(d.Name, d.Source) || r.isBehind(d.Source):
		return Renamed
	}
	return ""
}

// isBehind covers the moment when a mistyped domain is put right: the right names are still those that were dropped.
func (r renamer) isBehind(name string) bool {
	if _, known := r.behind[name]; !known {
		source := r.source(name)
		r.behind[name] = source != nil && slices.ContainsFunc(source.Claims, func(claim cluster.Claim) bool { return r.isMisplaced(claim.Name, name) })
	}
	return r.behind[name]
}

// isMisplaced reports whether one of the operator's names is not where the settings would put it.
func (r renamer) isMisplaced(name record.Name, source string) bool {
	switch ref, isFleet := cluster.FleetRef(source); {
	case cluster.IsOwnSource(source):
		_, isSlot := r.Slot(name)
		return cluster.IsMemberName(name) && !isSlot || strings.HasPrefix(string(name), "*.apps.") && name != r.Ingress()
	case source == v1alpha1.Nodes:
		return name.Parent() != r.Domain()
	case isFleet:
		return !name.In(r.Base.Child(ref.Namespace).Child(ref.Name))
	}
	return false
}
