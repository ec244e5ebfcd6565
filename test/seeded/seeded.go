// Package seeded runs property tests on the same inputs each time, so that a run never fails by chance.
package seeded

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check is rapid.Check with a fixed seed. RAPID_SEED and RAPID_CHECKS explore further.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	// The seed brings a failure back, so no file need record it.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if current := flag.Lookup(name).Value.String(); current == "0" || current == "false" {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}
