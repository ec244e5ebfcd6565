package record

import (
	"slices"
	"strings"
	"testing"

	"github.com/miekg/dns"
)

func TestEachValueHasOneSpelling(t *testing.T) {
	for _, test := range []struct {
		kind  Type
		texts []string
		want  string
	}{
		{A, []string{" 192.0.2.1", "::ffff:192.0.2.1"}, "192.0.2.1"},
		{AAAA, []string{"2001:DB8:0::1", "2001:db8::1"}, "2001:db8::1"},
		{CNAME, []string{"LB.test.", "lb.test"}, "lb.test"},
		{SRV, []string{"00  10\t2380 A.test.", "0 10 2380 a.test"}, "0 10 2380 a.test"},
		{MX, []string{"0 ."}, "0 ."},
		{TXT, []string{`a "b"`, `"a \"b\""`, `"a " "\034b\034"`}, `a "b"`},
		{TXT, []string{"", `""`}, ""},
	} {
		if set, err := NewSet("a.test", test.kind, 60, test.texts...); !slices.Equal(set.Values, []string{test.want}) {
			t.Errorf("%s %q gave %q, %v; want %q", test.kind, test.texts, set.Values, err, test.want)
		}
	}
}

func TestValuesThatAreRefused(t *testing.T) {
	for kind, texts := range map[Type][]string{
		A:     {"", "2001:db8::1", "192.0.2.01", "192.0.2.1.", "a.test"},
		AAAA:  {"192.0.2.1", "fe80::1%eth0"},
		CNAME: {"", "192.0.2.1", "192.0.2.256", "*.a.test", "a.test\nb A 192.0.2.1"},
		SRV:   {"0 10 a.test", "0 10 65536 a.test", "-1 0 0 a.test", "0 0 0 a.test ;"},
		NS:    {"ns.test"},
		// The last two are short, until they are escaped.
		TXT: {strings.Repeat("x", 4000), "x" + strings.Repeat(`"`, 2000), strings.Repeat("é", 500)},
	} {
		for _, text := range texts {
			if _, err := NewSet("a.test", kind, 60, text); err == nil {
				t.Errorf("%s %.40q was accepted", kind, text)
			}
		}
	}
	for _, texts := range [][]string{nil, {"a.test", "b.test"}} {
		if _, err := NewSet("c.test", CNAME, 60, texts...); err == nil {
			t.Errorf("a CNAME to %q was accepted", texts)
		}
	}
}

// Taking external-dns's mark out of a TXT set writes the other values back.
func TestAStrangersLongTextIsNotQuotedTwice(t *testing.T) {
	stored := []string{QuoteTXT(strings.Repeat("x", 5000))}
	if got := FoundSet("a.test", TXT, 60, stored...).ZoneValues(); !slices.Equal(got, stored) {
		t.Errorf("it would be written back as %.40q", got)
	}
}

func TestParseTargets(t *testing.T) {
	for texts, want := range map[string]string{
		"2001:db8::1 192.0.2.2 192.0.2.1 192.0.2.2": "192.0.2.1 192.0.2.2 2001:db8::1", "LB.test.": "lb.test",
		"lb": "", "192.0.2": "", "a.test b.test": "", "192.0.2.1 a.test": "", "a.test 192.0.2.1": "",
	} {
		if got, err := ParseTargets(strings.Fields(texts)); strings.Join(got.Strings(), " ") != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %v, %v; want %q", texts, got, err, want)
		}
	}
}

func FuzzAnAcceptedValueSurvivesTheWire(f *testing.F) {
	for i, seed := range []string{"192.0.2.1", "2001:db8::1", "a.test.", "10 .", "a.test", "0 10 2380 a.test", "\"a;(\\\"\" \"\\255\\\\\"\n"} {
		f.Add(uint8(i), seed)
	}
	f.Fuzz(func(t *testing.T, index uint8, text string) {
		want, err := NewSet("*.a.test", Writable()[int(index)%len(Writable())], 60, text)
		if err != nil {
			return
		}
		rrs, err := want.RRs()
		if err != nil {
			t.Fatal(err)
		}
		var received dns.Msg
		packed, err := (&dns.Msg{Answer: rrs}).Pack()
		if err == nil {
			err = received.Unpack(packed)
		}
		if got := FromRRs(received.Answer); err != nil || len(got) != 1 || got[0].Name != want.Name || !got[0].Satisfies(want) {
			t.Errorf("%q came back as %q, %v", want, got, err)
		}
	})
}

func FuzzQuotedTextIsOneLineOfShortStrings(f *testing.F) {
	f.Add(`"already quoted"`)
	f.Add(strings.Repeat("x", txtChunk-1) + "\x00\n\\")
	f.Fuzz(func(t *testing.T, text string) {
		quoted := QuoteTXT(text)
		if back, _ := ParseValue(TXT, quoted); back != text || strings.ContainsFunc(quoted, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Fatalf("%q was quoted as %q, and read as %q", text, quoted, back)
		}
		bare := strings.NewReplacer(`\\`, "xx", `\"`, "xx").Replace(quoted[1 : len(quoted)-1])
		for chunk := range strings.SplitSeq(bare, `" "`) {
			if len(chunk)+len(`""`) > 255 {
				t.Errorf("a string has %d characters", len(chunk))
			}
		}
	})
}
