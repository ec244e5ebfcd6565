package controller

import (
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/version"
)

// maxPinSeries bounds the one label that a person's names reach.
const maxPinSeries = 100

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("master_dns_"+name, help, labels, nil)
}

var (
	buildInfo   = describe("build_info", "The operator's version.", "version")
	leader      = describe("leader", "1 on the replica that leads. Only that one has the other gauges.")
	degraded    = describe("degraded", "1 while the Degraded condition is true, with its reason.", "reason")
	nameRight   = describe("name_right", "1 while one of this cluster's own names is published and confirmed.", "provider", "name")
	nameWrong   = describe("name_wrong_seconds", "How long one of this cluster's own names has not been right.", "provider", "name")
	namesCount  = describe("names", "Wanted names, of all DNSEndpoints, by state.", "provider", "state")
	oldestWrong = describe("oldest_wrong_seconds", "The longest that any wanted name has not been right.", "provider")
	providerUp  = describe("provider_up", "1 while the provider can be used.", "provider")
	waitingDesc = describe("deletions_waiting", "Names whose deletion waits for a person.", "provider", "reason")
	driftPeriod = describe("drift_period_seconds", "About how long it takes to check every name.", "provider")
	pinAge      = describe("pin_age_seconds", "How long a name has been pinned.", "view", "name")
)

// metrics counts what happens, and reads the rest from the publisher at each scrape.
type metrics struct {
	registry                   *prometheus.Registry
	calls                      *prometheus.CounterVec
	callSeconds, changeSeconds *prometheus.HistogramVec
	term                       atomic.Pointer[term]
}

func newMetrics() *metrics {
	histogram := func(name, help string) *prometheus.HistogramVec {
		return prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: name, Help: help, Buckets: []float64{.005, .025, .1, .25, 1, 2.5, 10, 60, 300},
		}, []string{"provider"})
	}
	m := &metrics{
		registry: prometheus.NewRegistry(),
		calls: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "master_dns_provider_calls_total", Help: "Requests to a provider, by result: ok, throttled, or another kind of error.",
		}, []string{"provider", "operation", "result"}),
		callSeconds:   histogram("master_dns_provider_call_seconds", "How long a request to a provider took."),
		changeSeconds: histogram("master_dns_change_seconds", "How long a name waited, from its DNSEndpoint's change until the provider accepted it."),
	}
	m.registry.MustRegister(m, m.calls, m.callSeconds, m.changeSeconds,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Describe implements prometheus.Collector. Describing nothing leaves the series to Collect.
func (*metrics) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (m *metrics) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	t := m.term.Load()
	gauge(buildInfo, 1, version.String())
	if gauge(leader, oneIf(t != nil)); t == nil {
		return
	}
	conditions := missingConfig()
	if config := t.state.Config(); config != nil {
		conditions = config.Status.Conditions
	}
	if c := meta.FindStatusCondition(conditions, v1alpha1.ConditionDegraded); c != nil {
		gauge(degraded, oneIf(c.Status == metav1.ConditionTrue), c.Reason)
	}
	if settings := t.settings.Load(); settings == nil || settings.State != v1alpha1.Managed {
		return
	}
	counts, oldest, own := countNames(t.publisher)
	for _, name := range own {
		gauge(nameRight, oneIf(name.State == v1alpha1.Published), name.Provider, string(name.Name))
		gauge(nameWrong, secondsSince(name.Since), name.Provider, string(name.Name))
	}
	for _, report := range t.publisher.Providers() {
		name := report.Spec.Name
		gauge(providerUp, oneIf(report.Err == nil), name)
		gauge(driftPeriod, report.DriftPeriod.Seconds(), name)
		gauge(oldestWrong, oldest[name], name)
		for _, state := range []v1alpha1.RecordState{v1alpha1.Published, v1alpha1.Pending, v1alpha1.Conflict, v1alpha1.Invalid, v1alpha1.Failed} {
			gauge(namesCount, counts[providerState{name, state}], name, string(state))
		}
		waiting := map[plan.StopReason]float64{plan.Orphan: 0, plan.VitalName: 0, plan.Renamed: 0, plan.UnusualShare: 0}
		for _, deletion := range report.Waiting.Deletions {
			waiting[deletion.Reason]++
		}
		for reason, count := range waiting {
			gauge(waitingDesc, count, name, string(reason))
		}
	}
	pins := t.publisher.Pins()
	for _, pin := range pins[:min(len(pins), maxPinSeries)] {
		gauge(pinAge, secondsSince(pin.At), string(pin.View), string(pin.Name))
	}
}

type providerState struct {
	provider string
	state    v1alpha1.RecordState
}

func countNames(publisher *publish.Publisher) (counts map[providerState]float64, oldest map[string]float64, own []publish.NameState) {
	counts, oldest = map[providerState]float64{}, map[string]float64{}
	publisher.EachName(func(name publish.NameState) {
		if name.Source == "" {
			return
		}
		counts[providerState{name.Provider, name.State}]++
		oldest[name.Provider] = max(oldest[name.Provider], secondsSince(name.Since))
		if cluster.IsOwnSource(name.Source) {
			own = append(own, name)
		}
	})
	return counts, oldest, own
}

func secondsSince(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return time.Since(t).Seconds()
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
