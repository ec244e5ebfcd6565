package route53

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	"golang.org/x/time/rate"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/conformance"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

// useEnv replaces the developer's AWS settings.
func useEnv(t *testing.T, env []string) {
	for _, entry := range os.Environ() {
		if key, _, _ := strings.Cut(entry, "="); strings.HasPrefix(key, "AWS_") {
			t.Setenv(key, "")
		}
	}
	for _, entry := range append(env, "AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull) {
		key, value, _ := strings.Cut(entry, "=")
		t.Setenv(key, value)
	}
}

func startModel(t *testing.T) *route53model.Model {
	model := route53model.Start(t)
	useEnv(t, model.Env())
	budgetAt(model.URL).requests.SetLimit(rate.Inf)
	t.Cleanup(func() { budgets.Delete(model.URL) })
	return model
}

func openUnpaced(t *testing.T, spec v1alpha1.Route53) *zone {
	t.Helper()
	env := conformance.Env("c.example.test", nil)
	opened, err := Open(t.Context(), spec, env)
	lab.Must(t, err)
	env.Calls.Limit(1e6, 1e6)
	return opened.(*zone)
}

func start(t *testing.T, spec route53model.ZoneSpec) (*route53model.Model, *route53model.Zone, *zone) {
	model := startModel(t)
	spec.Name = "example.test"
	hosted := model.AddZone(spec)
	return model, hosted, openUnpaced(t, v1alpha1.Route53{ZoneID: hosted.ID})
}

func address(name string) route53model.Set {
	return route53model.Set{Name: name, Type: "A", TTL: 60, Values: []string{"192.0.2.99"}}
}

func TestConformance(t *testing.T) {
	_, _, z := start(t, route53model.ZoneSpec{})
	conformance.Run(t, conformance.Subject{Zone: z})
}

// moto keeps none of the rules that compare-and-swap needs, so this checks only the wire format.
func TestMoto(t *testing.T) {
	moto := lab.StartMoto(t)
	useEnv(t, moto.Env())
	id := moto.CreateZone("example.test")
	z := openUnpaced(t, v1alpha1.Route53{})
	if z.id != id || z.info.Nameservers != nil {
		t.Fatalf("opened %+v, want the private zone %s", z.info, id)
	}
	sets, err := z.Adapt(t.Context(), []record.Set{
		conformance.Set("c-etcd-0.example.test", record.A, "192.0.2.1"),
		conformance.Set("_etcd-server-ssl._tcp.c.example.test", record.SRV, "0 10 2380 c-etcd-0.example.test"),
		conformance.Set("*.apps.c.example.test", record.CNAME, "lb-1.elb.us-east-1.amazonaws.com"),
		conformance.Set("text.example.test", record.TXT, strings.Repeat(`<"&>`, 100)),
	})
	lab.Must(t, err)
	conformance.Create(t, z, sets...)
	for _, want := range sets {
		found := conformance.Read(t, z, want.Name)
		if len(found) != 1 || !found[0].Satisfies(want) {
			t.Fatalf("read %+v, want %+v", found, want)
		}
		_, err := z.Apply(t.Context(), []record.Change{{Before: &found[0]}})
		if lab.Must(t, err); len(conformance.Read(t, z, want.Name)) > 0 {
			t.Errorf("%s is still there", want)
		}
	}
}

func TestChoosingTheZone(t *testing.T) {
	model := startModel(t)
	for i := range 120 {
		model.AddZone(route53model.ZoneSpec{Name: fmt.Sprintf("other%d.test", i)})
	}
	model.AddZone(route53model.ZoneSpec{ID: "ZPUBLIC", Name: "example.test", Tags: map[string]string{"team": "a"}})
	model.AddZone(route53model.ZoneSpec{ID: "ZPRIVATE", Name: "example.test", Private: true, Tags: map[string]string{"team": "a", "Name": "int"}})
	model.AddZone(route53model.ZoneSpec{ID: "ZCHILD", Name: "c.example.test"})
	for want, spec := range map[string]v1alpha1.Route53{
		"ZPUBLIC":  {ZoneID: "/hostedzone/ZPUBLIC"},
		"ZPRIVATE": {ZoneTags: map[string]string{"team": "a", "Name": "int"}},
		"ZCHILD":   {Zone: "C.example.test."},
	} {
		if got := openUnpaced(t, spec).id; got != want {
			t.Errorf("%+v chose %s, want %s", spec, got, want)
		}
	}
	for want, spec := range map[string]v1alpha1.Route53{
		"c.example.test (public ZCHILD), example.test (private ZPRIVATE), example.test (public ZPUBLIC)": {},
		"is named example.test: example.test (private ZPRIVATE), example.test (public ZPUBLIC)":          {Zone: "example.test"},
		"more than one zone has the tags [team=a]":                                                       {ZoneTags: map[string]string{"team": "a"}},
		"can see is named absent.test":                                                                   {Zone: "absent.test"},
		"ZABSENT does not exist":                                                                         {ZoneID: "ZABSENT"},
		"is c.example.test, not example.test":                                                            {ZoneID: "ZCHILD", Zone: "example.test"},
	} {
		_, err := Open(t.Context(), spec, conformance.Env("c.example.test", nil))
		conformance.WantError(t, err, provider.Misconfigured, want)
	}
}

func TestErrorKinds(t *testing.T) {
	model, hosted, z := start(t, route53model.ZoneSpec{Quota: 3})
	create := func(names ...record.Name) error {
		var sets []record.Set
		for _, name := range names {
			sets = append(sets, conformance.Set(name+".example.test", record.A, "192.0.2.1"))
		}
		_, err := z.Apply(t.Context(), conformance.Creations(sets...))
		return err
	}
	for fault, kind := range map[route53model.Fault]provider.Kind{
		route53model.Throttle: provider.Throttled, route53model.Outage: provider.Unavailable, route53model.Deny: provider.Rejected,
	} {
		model.SetFault(route53model.Always(fault))
		before := len(model.Calls())
		first, second := create("a"), create("a")
		conformance.WantError(t, first, kind, second.Error())
		if calls := len(model.Calls()) - before; calls != 2 {
			t.Errorf("two writes that were %s made %d calls", kind, calls)
		}
	}
	model.SetFault(route53model.Once(route53model.Read, route53model.Deny))
	_, err := z.Read(t.Context(), []record.Name{"a.example.test"})
	conformance.WantError(t, err, provider.Misconfigured, "route53:ListResourceRecordSets")

	hosted.Protect("rate-limit.example.test", "A")
	for range 2 { // Once for each wire form.
		conformance.WantError(t, create("rate-limit"), provider.Rejected, "protected")
	}
	conformance.WantError(t, create("a", "b"), provider.OverQuota, "quota")

	model.SetFault(route53model.Once(route53model.Write, route53model.LoseReply))
	conformance.WantError(t, create("a"), provider.Unavailable, "no answer from Route53")
	conformance.WantError(t, create("a"), provider.Stale, "already exists")

	ctx, cancel := context.WithCancel(t.Context())
	model.SetFault(func(route53model.Call) route53model.Fault {
		cancel()
		return route53model.Hang
	})
	_, err = z.Read(ctx, []record.Name{"a.example.test"})
	conformance.WantError(t, err, provider.Unavailable, "context canceled")
}

func TestConfirmWaitsForINSYNC(t *testing.T) {
	model, _, z := start(t, route53model.ZoneSpec{})
	model.Hold()
	receipt := conformance.Create(t, z, conformance.Set("a.example.test", record.A, "192.0.2.1"))
	for _, want := range []bool{false, true} {
		if done, err := z.Confirm(t.Context(), receipt); done != want || err != nil {
			t.Fatalf("got %v, %v, want %v", done, err, want)
		}
		model.Release()
	}
}

func TestFullBatchesStayInsideTheChangeBucket(t *testing.T) {
	model, hosted, z := start(t, route53model.ZoneSpec{})
	zones := []string{hosted.ID, model.AddZone(route53model.ZoneSpec{Name: "example.test"}).ID}
	model.LimitRates(route53model.RealRates())
	var sets []record.Set
	for i := range 1650 {
		sets = append(sets, conformance.Set(record.Name(fmt.Sprintf("n%d.example.test", i)), record.A, "192.0.2.1", "192.0.2.2"))
	}
	// The bucket is the account's, whichever zone is written to and however often it is opened.
	for i, batch := range slices.Collect(slices.Chunk(sets, z.info.MaxChanges)) {
		conformance.Create(t, openUnpaced(t, v1alpha1.Route53{ZoneID: zones[i%len(zones)]}), batch...)
	}
}

func TestProvidersShareTheAccountsRequests(t *testing.T) {
	model, hosted, _ := start(t, route53model.ZoneSpec{})
	budgets.Store(model.URL, budget{requests: rate.NewLimiter(0, 1)})
	openUnpaced(t, v1alpha1.Route53{ZoneID: hosted.ID})
	// A limiter refuses at once a wait that would outlast the deadline.
	ctx, cancel := context.WithTimeout(t.Context(), lab.Patience)
	defer cancel()
	_, err := Open(ctx, v1alpha1.Route53{ZoneID: hosted.ID}, conformance.Env("", nil))
	conformance.WantError(t, err, provider.Unavailable, "rate")
}

func TestTheWordsOfARefusedBatch(t *testing.T) {
	for text, kind := range map[string]provider.Kind{
		// AWS has been seen to say these.
		"Exceeded limit on number of weighted RRSets for a.test., type CNAME in this zone.": provider.OverQuota,
		"Cannot have more than 100 records in a RRSet":                                      provider.OverQuota,
		"Number of records limit of 1000 exceeded.":                                         provider.Rejected,
		// These are ours.
		"The maximum number of records has been reached":                            provider.OverQuota,
		"RRSet with DNS name limit-exceeded.test. is not permitted in zone x.test.": provider.Rejected,
	} {
		conformance.WantError(t, explainBatch(&types.InvalidChangeBatch{Messages: []string{text}}), kind, text)
	}
}

func TestStrangersSpellingIsSentBack(t *testing.T) {
	_, hosted, z := start(t, route53model.ZoneSpec{})
	hosted.Put(
		route53model.Set{Name: "a.example.test", Type: "AAAA", TTL: 0, Values: []string{"2001:DB8:0::1"}},
		route53model.Set{Name: "a.example.test", Type: "TXT", TTL: 5, Values: []string{`"caf" "\303\251"`}},
		route53model.Set{Name: "a.example.test", Type: "A", Alias: &route53model.Alias{DNSName: "dualstack.lb.us-east-1.elb.amazonaws.com", HostedZoneID: "Z1"}},
	)
	found := conformance.Read(t, z, "a.example.test")
	if got, want := record.Describe(found), "lb.us-east-1.elb.amazonaws.com,2001:db8::1,café"; got != want {
		t.Fatalf("read %s, want %s", got, want)
	}
	_, err := z.Apply(t.Context(), []record.Change{{Before: &found[0]}, {Before: &found[1]}, {Before: &found[2]}})
	lab.Must(t, err)
}

func TestAliases(t *testing.T) {
	_, hosted, z := start(t, route53model.ZoneSpec{})
	const network = "lb-1.elb.us-east-1.amazonaws.com"
	for i, test := range []struct {
		target  string
		options []record.Option
		want    record.Alias
	}{
		{network, nil, record.Alias{Target: network, ZoneID: "Z26RNL4JYFTOTI"}},
		{"lb.cn-north-1.elb.amazonaws.com.cn", nil, record.Alias{Target: "lb.cn-north-1.elb.amazonaws.com.cn", ZoneID: "Z1GDH35T77C1KE"}},
		{network, []record.Option{{Name: optionEvaluateHealth, Value: "true"}}, record.Alias{Target: network, ZoneID: "Z26RNL4JYFTOTI", EvaluateHealth: true}},
		{"cdn.example.net", []record.Option{{Name: optionTargetZone, Value: "/hostedzone/Z9"}}, record.Alias{Target: "cdn.example.net", ZoneID: "Z9"}},
		{"n0.example.test", []record.Option{{Name: optionAlias, Value: "true"}}, record.Alias{Target: "n0.example.test", ZoneID: hosted.ID}},
		{network, []record.Option{{Name: optionAlias, Value: "false"}}, record.Alias{}},
		{"n0.example.test", []record.Option{{Name: "aws/weight", Value: "1"}}, record.Alias{}},
		{"lb.elb.us-gov-west-1.amazonaws.com", nil, record.Alias{}},
		{"lb.elb.new-region-1.amazonaws.com", nil, record.Alias{}},
	} {
		set := conformance.Set(record.Name(fmt.Sprintf("n%d.example.test", i)), record.CNAME, test.target)
		set.Options = test.options
		adapted, err := z.Adapt(t.Context(), []record.Set{set})
		lab.Must(t, err)
		conformance.Create(t, z, adapted...)
		if found := conformance.Read(t, z, set.Name)[0]; found.Alias != test.want || !found.Satisfies(adapted[0]) {
			t.Errorf("%s %v became %+v, want alias %+v", test.target, test.options, found, test.want)
		}
	}
	unknown := conformance.Set("x.example.test", record.CNAME, "cdn.example.net")
	unknown.Options = []record.Option{{Name: optionAlias, Value: "true"}}
	adapted, err := z.Adapt(t.Context(), []record.Set{unknown})
	lab.Must(t, err)
	_, err = z.Apply(t.Context(), conformance.Creations(adapted...))
	conformance.WantError(t, err, provider.Rejected, optionTargetZone)
}

func TestListPagesThroughWeightedSets(t *testing.T) {
	_, hosted, z := start(t, route53model.ZoneSpec{})
	for i := range 700 {
		hosted.Put(route53model.Set{Name: fmt.Sprintf("n%d.example.test", i/7), Type: "TXT", Identifier: fmt.Sprint("a&b ", i), Values: []string{`"x"`}})
	}
	var ids []string
	for cursor, more := "", true; more; more = cursor != "" {
		sets, next, err := z.List(t.Context(), cursor)
		lab.Must(t, err)
		for _, set := range sets {
			ids = append(ids, set.Stored.ID)
		}
		cursor = next
	}
	if slices.Sort(ids); len(ids) != 700 || len(slices.Compact(ids)) != 700 {
		t.Errorf("listed %d sets, want 700 different ones", len(ids))
	}
}
