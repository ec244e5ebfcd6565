package record

import (
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/miekg/dns"
)

func diff(want, got any) string {
	return cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateComparable(netip.Addr{}))
}

func pinAt(at time.Time, targets ...string) Pin {
	parsed, _ := ParseTargets(targets)
	return Pin{Targets: parsed, At: at}
}

func storedMarkers(t testing.TB) []Set {
	text, err := os.ReadFile("testdata/markers-v1.zone")
	if err != nil {
		t.Fatal(err)
	}
	var rrs []dns.RR
	parser := dns.NewZoneParser(strings.NewReader(string(text)), "", "")
	for rr, ok := parser.Next(); ok; rr, ok = parser.Next() {
		rrs = append(rrs, rr)
	}
	if err := parser.Err(); err != nil {
		t.Fatal(err)
	}
	return FromRRs(rrs)
}

func TestStoredMarkersAreReadWholeAndWrittenAlike(t *testing.T) {
	const owner = "c-x7k2p"
	created, pinned, revision := time.Unix(1_700_000_000, 0), time.UnixMilli(1_700_000_100_250), Revision{"0a1b2c3d", 7}
	want := map[Name]Marker{
		"c-etcd-0.example.test": {
			Owner: owner, Source: "masters", Revision: revision, Created: []Type{A, AAAA}, Holder: Holder{"c-master-0", created}, Serial: 3,
		},
		"_etcd-server-ssl._tcp.c.example.test": {
			Owner: owner, Source: "masters", Revision: revision, Adopted: []Type{SRV}, Holder: Holder{Created: created}, Serial: 1,
		},
		"*.apps.c.example.test": {Owner: owner, Source: "masters", Created: []Type{CNAME}, Pin: pinAt(pinned), Serial: 12},
		"c-api.example.test":    {Created: []Type{CNAME}, Pin: pinAt(pinned, "lb.example.net"), Serial: 1},
		"example.test":          {Owner: owner, Source: "mine", Created: []Type{MX, TXT}, Holder: Holder{Machine: "typed, by=hand@home"}, Serial: 2},
		"etcd-1.web.a.example.test": {
			Owner: owner, Source: "fleet.a.web", Revision: revision, Created: []Type{AAAA}, Adopted: []Type{A},
			Holder: Holder{"web-bq9zd", created}, Rewound: true, Pin: pinAt(pinned, "192.0.2.9", "2001:db8::9"), Serial: 40,
		},
	}
	got := map[Name]Marker{}
	for _, stored := range storedMarkers(t) {
		name, _ := MarkedName(stored.Name)
		marker, err := ParseMarker(stored.Values[0])
		if got[name] = marker; err != nil {
			t.Errorf("%s: %v", stored.Name, err)
		}
		if written := marker.Set(name); written.Name != stored.Name || !stored.Satisfies(written) || !slices.Equal(written.ZoneValues(), stored.Stored.Values) {
			t.Errorf("%s is now written as\n%s %s", stored.Stored.Values, written.Name, written.ZoneValues())
		}
	}
	if d := diff(want, got); d != "" {
		t.Error(d)
	}
}

func TestMarkersThatCannotBeRead(t *testing.T) {
	for labels, want := range map[string]string{
		"owner=other":                      `version ""`,
		"v=2.1":                            `version "2"`,
		"v=1":                              "damaged",
		"v=1.1 owner=%zz":                  "damaged",
		"v=1.1 types=A+":                   "damaged",
		"v=1.1 adopted=a":                  "damaged",
		"v=1.1 rev=abc":                    "damaged",
		"v=1.1 holder=m@-1":                "damaged",
		"v=1.1 holder=m@253402300800":      "damaged",
		"v=1.1 pin=192.0.2.1":              "damaged",
		"v=1.1 pin=192.0.2.1+a.test@17000": "damaged",
	} {
		text := heritage + strings.ReplaceAll(" "+labels, " ", ","+labelPrefix)
		if _, err := ParseMarker(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
	if _, err := ParseMarker("v=spf1 -all"); err == nil {
		t.Error("a stranger's text was read as a marker")
	}
}

func TestKeysOfALaterReleaseAreIgnored(t *testing.T) {
	marker, err := ParseMarker("heritage=external-dns,external-dns/later=x=y,other,external-dns/v=1.5,external-dns/owner=c")
	if d := diff(Marker{Owner: "c", Serial: 5}, marker); d != "" || err != nil {
		t.Error(d, err)
	}
}

func TestNamesThatAreNoMarkers(t *testing.T) {
	for _, name := range []Name{"a.example.test", "a._masterdns.example.test", "_masterdns", "_masterdns.*.example.test", "_masterdns-x.example.test"} {
		if marked, ok := MarkedName(name); ok {
			t.Errorf("%s was taken for the marker of %q", name, marked)
		}
	}
}

func TestWhereExternalDNSKeepsItsMarkers(t *testing.T) {
	long := Name(strings.Repeat("x", 61) + ".test")
	for name, want := range map[Name][]Name{
		"api.test":    {"api.test", "a-api.test", "cname-api.test"},
		"*.apps.test": {"*.apps.test", "a-*.apps.test", "cname-*.apps.test"},
		long:          {long, "a-" + long},
	} {
		if got := ExternalDNSMarkerNames(name, []Type{A, CNAME}); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func FuzzAnyTextSurvivesInAMarker(f *testing.F) {
	f.Add("c", "masters", "0a1b", "c-master-0", uint32(1_700_000_000), uint32(1_700_000_001))
	f.Add(`"a" b`, "%41+", "u@1", "m@1,external-dns/pin=203.0.113.1", uint32(0), uint32(0))
	f.Fuzz(func(t *testing.T, owner, source, object, machine string, created, pinned uint32) {
		want := Marker{Owner: owner, Source: source, Revision: Revision{Object: object}, Holder: Holder{Machine: machine}, Pin: pinAt(time.Time{}, "::1")}
		if created > 0 && pinned > 0 {
			want.Holder.Created, want.Pin.At = time.Unix(int64(created), 0), time.UnixMilli(int64(pinned))
		}
		set := want.Set("a.test")
		got, err := ParseMarker(FoundSet(set.Name, TXT, set.TTL, set.ZoneValues()...).Values[0])
		if d := diff(want, got); d != "" || err != nil {
			t.Error(d, err)
		}
	})
}

func FuzzAMarkerThatWasReadCanBeWritten(f *testing.F) {
	for _, stored := range storedMarkers(f) {
		f.Add(stored.Values[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := ParseMarker(text)
		if err != nil {
			return
		}
		got, err := ParseMarker(want.String())
		if d := diff(want, got); d != "" || err != nil {
			t.Error(d, err)
		}
	})
}
