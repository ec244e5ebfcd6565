package controller

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	probeTimeout  = 3 * time.Second
	probeFailures = 2
	// apiServerName is in every API server's certificate, which a master's own address need not be.
	apiServerName = "kubernetes.default.svc"
)

// prober has the latest results of the optional /readyz probe.
type prober struct {
	mu      sync.Mutex
	results map[netip.Addr]probeResult
}

type probeResult struct {
	// failures is how many in a row have failed, up to probeFailures.
	failures int
	note     string
}

func (p *prober) failing() []netip.Addr {
	p.mu.Lock()
	defer p.mu.Unlock()
	var failing []netip.Addr
	for address, result := range p.results {
		if result.failures == probeFailures {
			failing = append(failing, address)
		}
	}
	return failing
}

func (p *prober) notes() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var notes []string
	for _, result := range p.results {
		if result.note != "" {
			notes = append(notes, result.note)
		}
	}
	slices.Sort(notes)
	return notes
}

// probe asks each master's /readyz for as long as the config has a probe.
func (t *term) probe(ctx context.Context) {
	for {
		period, results := time.Second, map[netip.Addr]probeResult{}
		if settings, masters := t.settings.Load(), t.state.Endpoint(v1alpha1.Masters); settings != nil && settings.Probe != nil && masters != nil {
			period = time.Duration(cmp.Or(settings.Probe.PeriodSeconds, 5)) * time.Second
			results = t.probeAll(ctx, masters.Spec.Members, uint16(cmp.Or(settings.Probe.Port, 6443)))
		}
		if !maps.Equal(results, t.prober.results) {
			t.prober.mu.Lock()
			t.prober.results = results
			t.prober.mu.Unlock()
			t.ownMembers.Add(v1alpha1.Masters)
			t.addStatus(v1alpha1.Masters)
		}
		select {
		case <-time.After(period):
		case <-ctx.Done():
			return
		}
	}
}

func (t *term) probeAll(ctx context.Context, members []v1alpha1.Member, port uint16) map[netip.Addr]probeResult {
	// The probe carries no credentials: the address is only a Machine's word.
	config := rest.AnonymousClientConfig(t.kube)
	config.ServerName = apiServerName
	secure, err := rest.TLSConfigFor(config)
	if err != nil {
		t.log.Error(err, "Cannot load the cluster's CA for the /readyz probe")
		return nil
	}
	client := &http.Client{
		Timeout: probeTimeout, Transport: &http.Transport{TLSClientConfig: secure, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	var mu sync.Mutex
	var probes sync.WaitGroup
	results := map[netip.Addr]probeResult{}
	for _, member := range members {
		// A dual-stack master is one server, and this pod may have only one family.
		addresses := record.ParseAddresses(member.Addresses)
		if len(addresses) == 0 || member.State == v1alpha1.MemberHeld {
			continue
		}
		probes.Go(func() {
			result := probeMaster(ctx, client, addresses, port, t.prober.results[addresses[0]].failures)
			mu.Lock()
			defer mu.Unlock()
			results[addresses[0]] = result
		})
	}
	probes.Wait()
	return results
}

func probeMaster(ctx context.Context, client *http.Client, addresses []netip.Addr, port uint16, failures int) probeResult {
	for _, address := range addresses {
		status, err := readyz(ctx, client, netip.AddrPortFrom(address, port))
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		switch {
		case status == http.StatusOK:
			return probeResult{}
		case status == http.StatusUnauthorized || status == http.StatusForbidden:
			return probeResult{note: fmt.Sprintf("%s refuses the /readyz probe with %d, and counts as ready; allow anonymous access to /readyz", address, status)}
		case untrusted:
			return probeResult{note: fmt.Sprintf("%s counts as ready, but cannot be probed: its certificate is not the cluster's for %s", address, apiServerName)}
		}
	}
	if failures+1 < probeFailures {
		return probeResult{failures: failures + 1}
	}
	return probeResult{failures: probeFailures, note: fmt.Sprintf("%s fails its /readyz probe, and is out of the API's round robin while another passes", addresses[0])}
}

func readyz(ctx context.Context, client *http.Client, server netip.AddrPort) (int, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+server.String()+"/readyz", nil)
	if err != nil {
		return 0, err
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	return response.StatusCode, nil
}
