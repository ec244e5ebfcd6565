package agent

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// input is something that the agent reads or writes, and carries on without.
type input struct{ label, message string }

var (
	configInput     = input{"config", "The config cannot be used; the last good one stays"}
	fileInput       = input{"file", "The file cannot be used; the last good records stay"}
	kubeconfigInput = input{"kubeconfig", "The kubeconfig cannot be used yet, and is tried again"}
	mdnsInput       = input{"mdns", "mDNS is not running"}
	pinsInput       = input{"pins", "The pin file cannot be used; the pins stay as they were"}
	planInput       = input{"plan", "HAProxy and keepalived cannot be given a new plan"}
	portInput       = input{"port", "Another server has the DNS port; the agent waits for it"}
	resolvConfInput = input{"resolv-conf", "resolv.conf has a fault; the last good upstreams stay if it gives none"}
	snapshotInput   = input{"snapshot", "The snapshot cannot be used"}
)

type metrics struct {
	registry                    *prometheus.Registry
	names, kept, pins, upToDate prometheus.Gauge
	faults                      *prometheus.GaugeVec
}

func (a *agent) newMetrics() metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collectors.NewGoCollector())
	add := promauto.With(registry)
	options := func(name, help string) prometheus.GaugeOpts {
		return prometheus.GaugeOpts{Name: "master_dns_agent_" + name, Help: help}
	}
	if a.forwarder != nil {
		add.NewGaugeFunc(options("upstreams", "Upstream servers in use."), func() float64 { return float64(len(a.forwarder.Upstreams())) })
	}
	return metrics{
		registry: registry,
		names:    add.NewGauge(options("names", "Names that are answered from memory.")),
		kept:     add.NewGauge(options("kept_names", "Names that are served from memory against the cluster's word, as after an etcd restore.")),
		pins:     add.NewGauge(options("pins", "Pins that stand on this node.")),
		upToDate: add.NewGauge(options("api_connected", "1 while the agent follows the API server.")),
		faults:   add.NewGaugeVec(options("input_failing", "1 while a file or the config has a fault, which the log names."), []string{"input"}),
	}
}

func (a *agent) report(ctx context.Context, in input, err error) {
	a.faults.Report(ctx, in.label, in.message, err)
	a.metrics.faults.WithLabelValues(in.label).Set(oneIf(err != nil))
}

func (a *agent) measure(names int) {
	kept := 0
	for _, e := range a.memory.entries {
		kept += len(e.kept) + len(e.behind)
	}
	a.metrics.names.Set(float64(names))
	a.metrics.kept.Set(float64(kept))
	a.metrics.pins.Set(float64(len(a.pins)))
	a.metrics.upToDate.Set(oneIf(a.kube.isCurrent()))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
