package fleet_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"sigs.k8s.io/external-dns/endpoint"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/test/fleet"
	"github.com/master-dns/master-dns-operator/test/lab"
)

// The provider is a webhook, because Route53's rate of changes alone would make this take five minutes.
func TestFiveHundredClustersArePublishedRolledAndDeleted(t *testing.T) {
	api, webhook := lab.StartCluster(t), lab.StartWebhook(t, "example.test")
	api.Install("manifests")
	f := fleet.New(t, api)
	providers := fmt.Sprintf("providers: [{name: hook, webhook: {url: %q, zone: example.test}}]", webhook.URL)
	// However low the stop is set, a roll does not meet it.
	api.Apply(lab.Config("fleet: {}", "maxDeletedPercent: 1", providers))
	clusters := f.Add(500)
	await := func(step string, clusters []*fleet.Cluster) {
		t.Helper()
		lab.Eventually(t, func() error { return read(t, webhook).Check(clusters) })
		t.Log(step)
	}

	api.StartOperator(nil)
	await("published", clusters)
	// Every cluster has one Machine replaced, and a fifth of them all three.
	for _, rolled := range [][]*fleet.Cluster{clusters, clusters[200:300], clusters[200:300]} {
		f.Roll(rolled)
		await("rolled", clusters)
	}
	for _, c := range clusters {
		api.AwaitReady(c.EndpointName())
	}
	config, err := api.OperatorConfig()
	if lab.Must(t, err); len(config.Status.Providers[0].RecentDeletions) > 0 {
		t.Errorf("the roll counts towards the stop: %v", config.Status.Providers[0].RecentDeletions)
	}
	api.Apply(lab.Config(fleet.Spec, providers))
	f.Delete(clusters[:250])
	await("half deleted", clusters[250:])
	f.Delete(clusters[250:])
	await("deleted", nil)
	lab.Eventually(t, func() error {
		var left v1alpha1.DNSEndpointList
		if lab.Must(t, api.Client.List(context.Background(), &left)); len(left.Items) != 1 {
			return fmt.Errorf("%d DNSEndpoints are left, want only masters", len(left.Items))
		}
		return nil
	})
}

func read(t *testing.T, webhook *lab.Webhook) fleet.Zone {
	t.Helper()
	response, err := http.Get(webhook.URL + "/records")
	lab.Must(t, err)
	defer response.Body.Close()
	var records []endpoint.Endpoint
	lab.Must(t, json.NewDecoder(response.Body).Decode(&records))
	zone := fleet.Zone{}
	for _, r := range records {
		zone.Add(r.DNSName, r.RecordType, r.Targets...)
	}
	return zone
}
