package record

import (
	"regexp"
	"strings"
	"testing"

	"github.com/miekg/dns"
)

func TestParseName(t *testing.T) {
	label := strings.Repeat("x", 63)
	longest := strings.Repeat(label+".", 3) + label[2:]
	for text, want := range map[string]Name{
		" API.Example.Test.\n": "api.example.test", "*.apps.test": "*.apps.test", "_x._tcp.test": "_x._tcp.test", longest + ".": Name(longest),
		"": "", ".": "", "*": "", "a..test": "", "a.test..": "", "a.*.test": "", "a*.test": "", "a b.test": "", "a\n.test": "",
		"\u212a.test": "", `a\.b.test`: "", label + "x.test": "", longest + "x": "",
	} {
		if got, err := ParseName(text); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestInGoesByWholeLabels(t *testing.T) {
	for zone, want := range map[Name]bool{"": true, "test": true, "abc.test": true, "x.abc.test": true, "bc.test": false, "y.x.abc.test": false} {
		if got := Name("x.abc.test").In(zone); got != want {
			t.Errorf("x.abc.test is in %q: %v", zone, got)
		}
	}
}

func FuzzAParsedNameIsSafeAnywhere(f *testing.F) {
	for _, seed := range []string{"*.Apps.example.test.", "a", "a;b.test", "_masterdns.a.test"} {
		f.Add(seed)
	}
	plain := regexp.MustCompile(`^(\*\.)?[-a-z0-9_]+(\.[-a-z0-9_]+)*$`)
	f.Fuzz(func(t *testing.T, text string) {
		name, err := ParseName(text)
		if err != nil {
			return
		}
		if again, _ := ParseName(name.FQDN()); again != name || !plain.MatchString(string(name)) {
			t.Fatalf("%q gave %q, and that %q", text, name, again)
		}
		if back := FoldName(FoldName(name.Reversed()).Reversed()); back != name {
			t.Errorf("%q reversed twice is %q", name, back)
		}
		marker := MarkerName(name)
		if marked, _ := MarkedName(marker); marked != name {
			t.Errorf("the marker of %q is read as that of %q", name, marked)
		}
		if _, legal := dns.IsDomainName(marker.FQDN()); len(name) <= MaxMarkedNameLength && (!legal || strings.Contains(string(marker), "*")) {
			t.Errorf("the marker's name %q is not legal everywhere", marker)
		}
	})
}
