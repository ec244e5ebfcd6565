package conformance

import (
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Set returns a set with a TTL of 60. Its values are in the form that record.ParseValue gives.
func Set(name record.Name, kind record.Type, values ...string) record.Set {
	set := record.FoundSet(name, kind, 60, values...)
	set.Stored = record.Stored{}
	return set
}

// Creations returns the changes that create sets.
func Creations(sets ...record.Set) []record.Change {
	changes := make([]record.Change, len(sets))
	for i := range sets {
		changes[i].After = &sets[i]
	}
	return changes
}

// Create writes sets in one batch, and stops the test on an error.
func Create(t testing.TB, zone provider.Zone, sets ...record.Set) provider.Receipt {
	t.Helper()
	receipt, err := zone.Apply(t.Context(), Creations(sets...))
	if err != nil {
		t.Fatalf("creating %d sets: %v", len(sets), err)
	}
	return receipt
}

// Read reads names, and stops the test on an error.
func Read(t testing.TB, zone provider.Zone, names ...record.Name) []record.Set {
	t.Helper()
	sets, err := zone.Read(t.Context(), names)
	if err != nil {
		t.Fatalf("reading %d names: %v", len(names), err)
	}
	return sets
}

// WantError stops the test unless err is of a kind and has each fragment in its text.
func WantError(t testing.TB, err error, kind provider.Kind, fragments ...string) {
	t.Helper()
	if err == nil || provider.KindOf(err) != kind {
		t.Fatalf("got the error %v (%s), want one that is %s", err, provider.KindOf(err), kind)
	}
	for _, fragment := range fragments {
		if !strings.Contains(err.Error(), fragment) {
			t.Fatalf("the error %q lacks %q", err, fragment)
		}
	}
}

// WantDiscreet stops the test if an error quotes a secret.
func WantDiscreet(t testing.TB, err error, secret string) {
	t.Helper()
	if err != nil && strings.Contains(strings.ToLower(err.Error()), strings.ToLower(secret)) {
		t.Fatalf("the error quotes the secret: %v", err)
	}
}
