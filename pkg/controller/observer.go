package controller

import (
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// observer passes what the publisher does on to the loops, the log and the metrics.
type observer struct{ t *term }

func (o observer) SourceChanged(name string) { o.t.addStatus(name) }

func (o observer) ProviderChanged(string) {
	o.t.configStatus.AddAfter(v1alpha1.ConfigName, configDelay)
}

func (o observer) Sighted(names cluster.Names) {
	if settings := o.t.settings.Load(); settings == nil || names == settings.Names {
		o.t.ownMembers.Add(v1alpha1.Masters)
	} else {
		o.t.fleetMembers.Add(names.FleetEndpointName())
	}
}

func (o observer) Noticed(source string, change v1alpha1.HistoryEntry) {
	o.t.findings.update(source, func(f *finding) { f.remember(change) })
	o.t.addStatus(source)
}

func (o observer) Wrote(providerName string, outcome publish.Outcome, waited time.Duration) {
	o.t.metrics.changeSeconds.WithLabelValues(providerName).Observe(waited.Seconds())
	o.t.log.Info("Wrote", "provider", providerName, "name", outcome.Name,
		"from", record.Describe(outcome.Before), "to", record.Describe(outcome.After), "why", outcome.Why)
}

func (o observer) Called(providerName string, call provider.Call) {
	result := "ok"
	if call.Err != nil {
		result = provider.KindOf(call.Err).String()
	}
	o.t.metrics.calls.WithLabelValues(providerName, call.Operation, result).Inc()
	o.t.metrics.callSeconds.WithLabelValues(providerName).Observe(call.Took.Seconds())
	o.t.log.V(1).Info("Called", "provider", providerName, "operation", call.Operation, "result", result, "took", call.Took)
}
