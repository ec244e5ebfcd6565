package snapshot

import (
	"net/netip"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const sample = "testdata/version-1"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return text
}

// rewritePins writes the pins of one directory into another.
func rewritePins(t *testing.T, from, to string) {
	t.Helper()
	pins, err := Pins(from)
	must(t, err)
	for name, pin := range pins {
		must(t, SetPin(to, name, pin))
	}
}

// A release that is rolled back reads what this one wrote, so a change here needs a new version.
func TestVersion1IsWrittenAsStored(t *testing.T) {
	dir := t.TempDir()
	stored, err := Read(sample)
	must(t, err)
	must(t, (&Writer{Dir: dir}).Write(stored))
	rewritePins(t, sample, dir)
	for _, path := range []func(string) string{Path, PinsPath} {
		if diff := cmp.Diff(string(readFile(t, path(sample))), string(readFile(t, path(dir)))); diff != "" {
			t.Errorf("%s (-stored +written):\n%s", path(sample), diff)
		}
	}
}

func FuzzSnapshot(f *testing.F) {
	f.Add(readFile(f, Path(sample)))
	f.Add([]byte(header + "\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		dir := t.TempDir()
		must(t, os.WriteFile(Path(dir), text, 0o600))
		first, err := Read(dir)
		if err != nil {
			return
		}
		must(t, (&Writer{Dir: dir}).Write(first))
		second, err := Read(dir)
		must(t, err)
		if len(first.Endpoints) != len(second.Endpoints) || (first.Config == nil) != (second.Config == nil) {
			t.Fatalf("%+v was read back as %+v", first, second)
		}
		for i, object := range first.Endpoints {
			if diff := cmp.Diff(object.Spec.Endpoints, second.Endpoints[i].Spec.Endpoints, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s (-written +read):\n%s", object.Name, diff)
			}
		}
	})
}

func FuzzPins(f *testing.F) {
	f.Add(readFile(f, PinsPath(sample)))
	f.Add([]byte("{version: 1, pins: {API.Example.Test.: {targets: [lb.elsewhere.test], at: '2026-01-01T01:00:00+01:00'}}}"))
	f.Add([]byte("{version: 1, pins: {a.test: {targets: [192.0.2.1], at: &t '2026-01-01T00:00:00Z'}, A.test: {targets: [192.0.2.2], at: *t}}}"))
	f.Fuzz(func(t *testing.T, text []byte) {
		from, to := t.TempDir(), t.TempDir()
		must(t, os.WriteFile(PinsPath(from), text, 0o600))
		first, err := Pins(from)
		if err != nil {
			return
		}
		rewritePins(t, from, to)
		second, err := Pins(to)
		must(t, err)
		// Two spellings of one name would leave the choice to chance, so Pins must have refused them.
		if diff := cmp.Diff(first, second, cmpopts.EquateComparable(netip.Addr{})); diff != "" {
			t.Errorf("-written +read:\n%s", diff)
		}
	})
}
