package route53model

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
)

// These are the rules and calls that the provider's own tests do not reach.

type account struct {
	*testing.T
	model  *Model
	zone   *Zone
	client *route53.Client
}

func newAccount(t *testing.T) account {
	model := Start(t)
	return account{t, model, model.AddZone(ZoneSpec{Name: "example.test", Tags: map[string]string{"k": "v"}}), route53.New(route53.Options{
		Region: "us-east-1", BaseEndpoint: &model.URL, Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider(AccessKeyID, SecretAccessKey, ""),
	})}
}

func change(action types.ChangeAction, name string, kind types.RRType, value string) types.Change {
	return types.Change{Action: action, ResourceRecordSet: &types.ResourceRecordSet{
		Name: &name, Type: kind, TTL: aws.Int64(60), ResourceRecords: []types.ResourceRecord{{Value: &value}},
	}}
}

func upserts(count int, kind types.RRType, value string) (changes []types.Change) {
	for i := range count {
		changes = append(changes, change("UPSERT", fmt.Sprintf("n%d.example.test", i), kind, value))
	}
	return changes
}

func (a account) write(changes ...types.Change) (*route53.ChangeResourceRecordSetsOutput, error) {
	return a.client.ChangeResourceRecordSets(a.Context(), &route53.ChangeResourceRecordSetsInput{HostedZoneId: &a.zone.ID, ChangeBatch: &types.ChangeBatch{Changes: changes}})
}

func TestRefusedBatchesChangeNothing(t *testing.T) {
	good := change("CREATE", "a.example.test", "A", "192.0.2.1")
	for want, changes := range map[string][]types.Change{
		"invalid set of changes":      {good, change("UPSERT", "A.example.test.", "A", "192.0.2.2")},
		"not permitted in zone":       {good, change("CREATE", "anexample.test", "A", "192.0.2.1")},
		"not permitted at apex":       {good, change("CREATE", "example.test", "CNAME", "a.test")},
		"invalid TXT value":           {good, change("CREATE", "a.example.test", "TXT", `"`+strings.Repeat("x", 256)+`"`)},
		"records limit of 1000":       upserts(501, "A", "192.0.2.1"),
		"character limit of 32000":    upserts(80, "TXT", `"`+strings.Repeat("x", 200)+`"`),
		"exactly one of [AliasTarget": {{Action: "CREATE", ResourceRecordSet: &types.ResourceRecordSet{Name: aws.String("a.example.test"), Type: "A"}}},
	} {
		a := newAccount(t)
		if _, err := a.write(changes...); err == nil || !strings.Contains(err.Error(), want) || len(a.zone.Sets()) != 2 {
			t.Errorf("got %v and %d sets, want a refusal with %q", err, len(a.zone.Sets()), want)
		}
	}
}

func TestUpsertDelayAndHook(t *testing.T) {
	a := newAccount(t)
	a.zone.Put(Set{Name: "*.example.test", Type: "A", TTL: 5, Values: []string{"192.0.2.1"}})
	seen := make(chan string, 1)
	a.model.OnBatch(func(b Batch) { seen <- fmt.Sprint(b.Changes[0].Set.Name, b.Zone.Values("*.example.test", "A")) })
	written, err := a.write(change("UPSERT", "*.example.test", "A", "192.0.2.2"))
	if err != nil {
		t.Fatal(err)
	}
	if got := <-seen; got != `\052.example.test.[192.0.2.2]` {
		t.Errorf("the hook saw %s", got)
	}
	for delay, want := range map[time.Duration]types.ChangeStatus{time.Hour: "PENDING", 0: "INSYNC"} {
		a.model.SetSyncDelay(delay)
		if got, err := a.client.GetChange(t.Context(), &route53.GetChangeInput{Id: written.ChangeInfo.Id}); err != nil || got.ChangeInfo.Status != want {
			t.Errorf("with a delay of %s, got %+v, %v", delay, got, err)
		}
	}
}

func TestBuckets(t *testing.T) {
	for _, rates := range []Rates{{RequestBurst: 1, ChangeBurst: 100}, {RequestBurst: 100, ChangeBurst: 3}} {
		a := newAccount(t)
		a.model.LimitRates(rates)
		_, first := a.write(upserts(1, "A", "192.0.2.1")...)
		if _, second := a.write(upserts(1, "A", "192.0.2.1")...); first != nil || second == nil || a.model.Calls(Write)[1].Error != "Throttling" {
			t.Errorf("%+v: got %v, then %v", rates, first, second)
		}
	}
}

func TestZoneLookups(t *testing.T) {
	a := newAccount(t)
	a.model.AddZone(ZoneSpec{Name: "a.test"})
	a.model.AddZone(ZoneSpec{Name: "z.test"})
	page, err := a.client.ListHostedZonesByName(t.Context(), &route53.ListHostedZonesByNameInput{DNSName: aws.String("b.test"), MaxItems: aws.Int32(1)})
	if err != nil || *page.HostedZones[0].Name != "example.test." || *page.NextDNSName != "z.test." {
		t.Errorf("got %+v, %v", page, err)
	}
	tags, err := a.client.ListTagsForResource(t.Context(), &route53.ListTagsForResourceInput{ResourceType: "hostedzone", ResourceId: &a.zone.ID})
	if err != nil || *tags.ResourceTagSet.Tags[0].Value != "v" {
		t.Errorf("got %+v, %v", tags, err)
	}
}
