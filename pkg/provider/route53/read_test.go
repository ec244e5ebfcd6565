package route53

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/route53"
	"pgregory.net/rapid"

	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/conformance"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/route53model"
	"github.com/master-dns/master-dns-operator/test/seeded"
)

func TestReadsDoNotGrowWithTheZone(t *testing.T) {
	model, hosted, z := start(t, route53model.ZoneSpec{})
	for i := range 30_000 {
		hosted.Put(address(fmt.Sprintf("%c%d.example.test", "bdz"[i%3], i)))
	}
	read := func(names []record.Name, maxCalls, maxSets int) {
		t.Helper()
		for _, name := range names {
			hosted.Put(address(string(name)), address(string(record.MarkerName(name))))
			names = append(names, record.MarkerName(name))
		}
		before := len(model.Calls())
		found := conformance.Read(t, z, names...)
		calls := model.Calls()[before:]
		if len(found) != len(names) || len(calls) > maxCalls || calls[0].Sets > maxSets {
			t.Errorf("%d names: found %d sets in %d calls, of which the first listed %d", len(names), len(found), len(calls), calls[0].Sets)
		}
	}
	read([]record.Name{
		"c-api.example.test", "c-etcd-0.example.test", "c-etcd-1.example.test", "c-etcd-2.example.test",
		"_etcd-server-ssl._tcp.c.example.test", "*.apps.c.example.test",
	}, 1, 50)
	var fleet []record.Name
	for i := range 600 {
		fleet = append(fleet, record.Name(fmt.Sprintf("etcd-%d.c%d.fleet.example.test", i%3, i/3)))
	}
	read(fleet, 4, maxPage)
}

func TestReadFindsExactlyWhatIsThere(t *testing.T) {
	for _, sortEscaped := range []bool{false, true} {
		_, hosted, z := start(t, route53model.ZoneSpec{SortEscaped: sortEscaped})
		label := rapid.SampledFrom([]string{"*", "a-*", "0", "9", "_m", "a", "a-0", "a-b", "a0", "z"})
		name := rapid.Map(rapid.SliceOfN(label, 1, 2), func(labels []string) record.Name {
			return record.Name(strings.Join(labels, ".") + ".example.test")
		})
		names := rapid.SliceOfNDistinct(name, 0, 20, rapid.ID)
		seeded.Check(t, func(r *rapid.T) {
			stored, asked := names.Draw(r, "stored"), names.Draw(r, "asked")
			var want, got []string
			for _, name := range stored {
				defer hosted.Delete(string(name), "A")
				for i := range rapid.SampledFrom([]int{1, 2, 15, 70}).Draw(r, "weighted sets") {
					set := address(string(name))
					set.Identifier = fmt.Sprint(i)
					if hosted.Put(set); slices.Contains(asked, name) {
						want = append(want, fmt.Sprint(name, " ", i, " ", true))
					}
				}
			}
			for _, set := range conformance.Read(t, z, asked...) {
				got = append(got, fmt.Sprint(set.Name, " ", set.Stored.ID, " ", set.Stored.Routed))
			}
			if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				r.Fatalf("read %v, want %v", got, want)
			}
		})
	}
}

func TestAnIncompleteReplyIsNotAnEmptyZone(t *testing.T) {
	_, _, z := start(t, route53model.ZoneSpec{})
	for _, body := range []string{"", "<Page><IsTruncated>true</IsTruncated><MaxItems>1</MaxItems></Page>"} {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, body) }))
		t.Cleanup(proxy.Close)
		z.client = sdk.New(z.client.Options(), func(o *sdk.Options) { o.BaseEndpoint = &proxy.URL })
		_, readErr := z.Read(t.Context(), []record.Name{"a.example.test"})
		_, _, listErr := z.List(t.Context(), "")
		_, zonesErr := z.listZones(t.Context())
		for _, err := range []error{readErr, listErr, zonesErr} {
			conformance.WantError(t, err, provider.Unavailable, "proxy")
		}
	}
}

func FuzzTXTSurvivesEscaping(f *testing.F) {
	f.Add("caf\xc3\xa9 \\101 \"x\" \\")
	f.Fuzz(func(t *testing.T, text string) {
		want := record.Set{Name: "a.test", Type: record.TXT, Values: []string{text}}
		if got := decode(*encode(want)); !got.Satisfies(want) {
			t.Errorf("%q came back as %q", text, got.Values)
		}
		decodeName(aws.String(text))
	})
}
