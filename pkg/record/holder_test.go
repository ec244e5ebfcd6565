package record

import (
	"testing"
	"time"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func TestOnlyAKnownEarlierTimeIsOlder(t *testing.T) {
	for created, want := range map[time.Time]bool{noon.Add(-time.Second): true, noon: false, noon.Add(time.Second): false, {}: false} {
		if got := (Holder{"a", created}).OlderThan(Holder{"b", noon}); got != want {
			t.Errorf("a Machine of %s is older than one of %s: %v", created, noon, got)
		}
	}
}

func TestTheLaterWordOnAPinWins(t *testing.T) {
	inOrder := []Pin{{}, pinAt(noon, "192.0.2.1"), pinAt(noon), pinAt(noon.Add(time.Millisecond), "192.0.2.1")}
	for i, a := range inOrder {
		for j, b := range inOrder {
			if a.Supersedes(b) != (i > j) {
				t.Errorf("%v supersedes %v: %v", a, b, i <= j)
			}
		}
	}
}

func TestWhenAPinLapses(t *testing.T) {
	pin := pinAt(noon.Add(time.Millisecond), "192.0.2.9")
	for _, test := range []struct {
		why    string
		wanted []string
		holder Holder
		lapses bool
	}{
		{"the Machine disagrees", []string{"192.0.2.1"}, Holder{"m", noon.Add(-time.Hour)}, false},
		{"the Machine agrees", []string{"192.0.2.9"}, Holder{"m", noon.Add(-time.Hour)}, true},
		{"it agrees, and has another family too", []string{"192.0.2.9", "2001:db8::9"}, Holder{}, true},
		{"a round robin only includes it", []string{"192.0.2.1", "192.0.2.9"}, Holder{}, false},
		{"a later Machine has the slot", []string{"192.0.2.1"}, Holder{"m", noon.Add(time.Second)}, true},
		{"a Machine of the same second has it", []string{"192.0.2.1"}, Holder{"m", noon}, false},
		{"a later Machine only shares the name", []string{"192.0.2.1"}, Holder{Created: noon.Add(time.Hour)}, false},
		{"nothing is wanted", nil, Holder{"m", noon.Add(time.Hour)}, false},
	} {
		if got := pin.Lapses(AddressSets("a.test", 60, ParseAddresses(test.wanted)), test.holder); got != test.lapses {
			t.Errorf("%s: lapses is %v", test.why, got)
		}
	}
}

func TestAPinReplacesOnlyWhatItMust(t *testing.T) {
	wanted := append(AddressSets("a.test", 30, ParseAddresses([]string{"192.0.2.1", "2001:db8::1"})), Set{Type: TXT, Values: []string{"x"}})
	for want, pin := range map[string]Pin{
		"192.0.2.1,2001:db8::1,x": pinAt(noon), "192.0.2.9,x": pinAt(noon, "192.0.2.9"), "lb.test": pinAt(noon, "lb.test"),
	} {
		if got := pin.Over("a.test", wanted, 60); Describe(got) != want || got[0].TTL != 30 {
			t.Errorf("got %v with TTL %d, want %s with 30", got, got[0].TTL, want)
		}
	}
}
