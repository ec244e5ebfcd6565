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

// Waiting is the deletions that need a person's consent.
type Waiting struct {
	// ID names exactly these deletions. It is empty when there are none, or some have not been read yet.
	ID        string
	Deletions []Deletion
}

// Stop decides which of a zone's deletions wait for a person. The rest are cleared, each for its source.
// wanted is the number of names that stay, and recent the number that went within the hour.
func Stop(s cluster.Settings, zoneID string, deletions []Deletion, wanted, recent int) (cleared map[record.Name]string, waiting Waiting) {
	cleared = map[record.Name]string{}
	deletions = slices.SortedFunc(slices.Values(deletions), func(a, b Deletion) int { return cmp.Compare(a.Name, b.Name) })
	going := recent
	for i, deletion := range deletions {
		if deletions[i].Reason = stopReason(s, deletion); deletions[i].Reason == "" {
			going++
		}
	}
	unusual := going > usualDeletions && going*100 > (wanted+going)*s.MaxDeletedPercent
	hash, allRead := sha256.New(), true
	_, _ = fmt.Fprintln(hash, zoneID)
	for _, deletion := range deletions {
		// A master's slot is given up one at a time and by rule. Its address may be another's already.
		if deletion.Reason == "" && unusual && !cluster.IsOwnSource(deletion.Source) {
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

func stopReason(s cluster.Settings, d Deletion) StopReason {
	var renamed bool
	switch ref, isFleet := cluster.FleetRef(d.Source); {
	case d.Source == "":
		return Orphan
	case cluster.IsOwnSource(d.Source):
		if cluster.IsAPIName(d.Name) || cluster.IsSRVName(d.Name) {
			return VitalName
		}
		_, isSlot := s.Slot(d.Name)
		renamed = cluster.IsMemberName(d.Name) && !isSlot || strings.HasPrefix(string(d.Name), "*.apps.") && d.Name != s.Ingress()
	case d.Source == v1alpha1.Nodes:
		renamed = d.Name.Parent() != s.Domain()
	case isFleet:
		renamed = !d.Name.In(s.Base.Child(ref.Namespace).Child(ref.Name))
	}
	if renamed {
		return Renamed
	}
	return ""
}
