// Package daemon has what the operator and the agent share as processes: flags, logs, probes and metrics.
package daemon

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
)

// off is the bind address that serves nothing.
const off = "0"

// Options are the flags that both daemons have.
type Options struct {
	LogLevel       LogLevel
	HealthAddress  string
	MetricsAddress string
	MetricsSecure  bool
	MetricsCertDir string
}

// AddFlags registers the flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.Var(&o.LogLevel, "log-level", "debug, info, warning, error or fatal; the config's logLevel outranks it")
	flags.StringVar(&o.HealthAddress, "health-probe-bind-address", off, "HOST:PORT for /healthz and /readyz, or 0 for none")
	flags.StringVar(&o.MetricsAddress, "metrics-bind-address", off, "HOST:PORT for /metrics, or 0 for none")
	flags.BoolVar(&o.MetricsSecure, "metrics-secure", true, "serve /metrics over TLS, to users whom the cluster allows to get it")
	flags.StringVar(&o.MetricsCertDir, "metrics-cert-dir", "", "directory with tls.crt and tls.key; a self-signed certificate stands in while it has none")
}

// Serve starts the probe and metrics servers, which end with the context. kube is nil when there is no API server.
func (o *Options) Serve(ctx context.Context, kube *rest.Config, metrics prometheus.Gatherer, ready func() error) error {
	probes := http.NewServeMux()
	probes.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	probes.HandleFunc("/readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := ready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
	if err := o.serveMetrics(ctx, kube, metrics); err != nil {
		return fmt.Errorf("--metrics-bind-address: %w", err)
	}
	if err := serve(ctx, o.HealthAddress, probes, nil); err != nil {
		return fmt.Errorf("--health-probe-bind-address: %w", err)
	}
	return nil
}

func (o *Options) serveMetrics(ctx context.Context, kube *rest.Config, metrics prometheus.Gatherer) error {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{DisableCompression: true}))
	if !o.MetricsSecure || o.MetricsAddress == off {
		return serve(ctx, o.MetricsAddress, mux, nil)
	}
	if kube == nil {
		return errors.New("with no API server nobody can be authorized; add --metrics-secure=false")
	}
	guarded, err := authorized(kube, mux)
	if err != nil {
		return err
	}
	return serve(ctx, o.MetricsAddress, guarded, &tls.Config{GetCertificate: certificates(o.MetricsCertDir), MinVersion: tls.VersionTLS12})
}

func serve(ctx context.Context, address string, handler http.Handler, secure *tls.Config) error {
	if address == off {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }() // It ends only by Close.
	return nil
}
