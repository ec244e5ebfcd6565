package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	maxHistory        = 50
	maxHistoryPerName = 5
	// maxEvents keeps one large edit from flooding the namespace.
	maxEvents = 10
	// maxTargetsText keeps a long TXT or round robin from filling the history.
	maxTargetsText = 200
	whyNew         = "new"
)

// specChanges returns the names whose targets differ between two versions of a DNSEndpoint, members first.
func specChanges(before, after *cluster.Source, now time.Time) []v1alpha1.HistoryEntry {
	var changes []v1alpha1.HistoryEntry
	add := func(name record.Name, was, is *cluster.Claim) {
		from, to := record.Describe(was.Sets), record.Describe(is.Sets)
		if from != to && (to != "" || !is.Incomplete) && len(changes) < maxHistory {
			changes = append(changes, v1alpha1.HistoryEntry{
				Time: metav1.NewTime(now), Name: string(name), From: clip(from, maxTargetsText), To: clip(to, maxTargetsText),
				Why: explainChange(after.Name, was, is),
			})
		}
	}
	for _, members := range []bool{true, false} {
		for i, claim := range after.Claims {
			if was, _ := before.Claim(claim.Name); (claim.Role == cluster.Member) == members {
				add(claim.Name, cmp.Or(was, &cluster.Claim{}), &after.Claims[i])
			}
		}
	}
	for i, claim := range before.Claims {
		if _, stays := after.Claim(claim.Name); !stays {
			add(claim.Name, &before.Claims[i], &cluster.Claim{})
		}
	}
	return changes
}

// changesSinceStatus covers what changed while no operator was looking, as far as the old status shows it.
func changesSinceStatus(status v1alpha1.DNSEndpointStatus, after *cluster.Source, now time.Time) []v1alpha1.HistoryEntry {
	if status.RecordCount > maxListedRecords {
		return nil
	}
	object := &v1alpha1.DNSEndpoint{}
	for _, r := range status.Records {
		if !r.Deleting {
			object.Spec.Endpoints = append(object.Spec.Endpoints, v1alpha1.Endpoint{DNSName: r.Name, RecordType: r.Type, Targets: r.Targets})
		}
	}
	return slices.DeleteFunc(specChanges(cluster.ParseSource(object, 0), after, now), func(change v1alpha1.HistoryEntry) bool {
		return slices.ContainsFunc(status.Records, func(r v1alpha1.RecordStatus) bool { return r.Name == change.Name && (r.Pinned || r.Outdated) })
	})
}

func explainChange(source string, was, is *cluster.Claim) string {
	const kind = "Machine "
	from, to := was.Holder, is.Holder
	switch {
	case len(was.Sets) == 0:
		return whyNew
	case len(is.Sets) == 0 && from.Machine != "":
		return "the slot of " + kind + from.Machine + " was given up"
	case len(is.Sets) == 0:
		return "no longer wanted"
	case from.Machine != "" && to.Machine != "" && from.Machine != to.Machine:
		return kind + from.Machine + " replaced by " + to.Machine
	case from.Machine != "" && to.Machine != "" && was.UID != is.UID:
		return kind + from.Machine + " replaced"
	case to.Machine != "":
		return kind + to.Machine + " has another address"
	case is.Role == cluster.Discovery:
		return "the members changed"
	case is.Role == cluster.APIServer:
		return "the healthy masters or the configured targets changed"
	case source == v1alpha1.Nodes:
		return "the Node has another address"
	}
	return "edited"
}

// mergeHistory returns the history with changes added, and those of them that it did not have.
func mergeHistory(history, changes []v1alpha1.HistoryEntry) (merged, added []v1alpha1.HistoryEntry) {
	all := slices.Clone(history)
	for _, change := range changes {
		change.Time = change.Time.Rfc3339Copy()
		// A pin is learnt again after each restart, under its own time.
		if change.Why != "pinned" || !slices.ContainsFunc(history, func(old v1alpha1.HistoryEntry) bool {
			return old.Name == change.Name && old.To == change.To && old.Why == change.Why && old.Time.Equal(&change.Time)
		}) {
			all, added = append(all, change), append(added, change)
		}
	}
	counts := map[string]int{}
	for _, entry := range slices.Backward(all) {
		if counts[entry.Name]++; counts[entry.Name] <= maxHistoryPerName && len(merged) < maxHistory {
			merged = append(merged, entry)
		}
	}
	slices.Reverse(merged)
	return merged, added
}

func (t *term) announce(ctx context.Context, object *v1alpha1.DNSEndpoint, changes []v1alpha1.HistoryEntry) {
	own := cluster.IsOwnSource(object.Name)
	var messages []string
	for _, change := range changes {
		// A fleet's first publication would be thousands of Events that say nothing.
		if (own || change.Why != whyNew) && len(messages) < maxEvents {
			messages = append(messages, fmt.Sprintf("%s: %s -> %s (%s)",
				shortName(record.Name(change.Name)), cmp.Or(change.From, "none"), cmp.Or(change.To, "none"), change.Why))
		}
	}
	// An Event for each name would be two in three of a fleet's writes to the API server.
	if !own && len(messages) > 0 {
		messages = []string{clip(strings.Join(messages, "; "), maxMessage)}
	}
	for _, message := range messages {
		t.event(ctx, object, corev1.EventTypeNormal, "RecordChanged", message)
	}
}

func shortName(name record.Name) string {
	if name.IsWildcard() {
		return "*." + name.Parent().FirstLabel()
	}
	return name.FirstLabel()
}

// event is a courtesy: status has the same facts, so a failure is only logged.
func (t *term) event(ctx context.Context, object *v1alpha1.DNSEndpoint, kind, reason, message string) {
	now := metav1.Now()
	err := t.client.Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: object.Namespace, Name: fmt.Sprintf("%s.%x", strings.TrimRight(clip(object.Name, 200), ".-"), now.UnixNano())},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.DNSEndpointKind.Kind,
			Namespace: object.Namespace, Name: object.Name, UID: object.UID,
		},
		Type: kind, Reason: reason, Message: message, Source: corev1.EventSource{Component: "master-dns"},
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
	})
	if err != nil {
		t.log.V(1).Info("Cannot create an Event", "cause", err.Error())
	}
}

// clip keeps text within a limit, and valid, so that status can always be written and then compares equal.
func clip(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "..."
	}
	return strings.ToValidUTF8(text, "?")
}
