package node

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"time"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/render"
)

const (
	checkTimeout = 2 * time.Second
	// inARow is how many checks must agree before a verdict changes.
	inARow = 2
)

var errRefused = errors.New("the check was refused")

// checker uses no proxy, and sends nothing that is worth verifying the server for.
var checker = &http.Client{Timeout: checkTimeout, Transport: &http.Transport{
	DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, //nolint:gosec // See above.
}}

func get(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return "", err
	}
	response, err := checker.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
		return string(body), err
	case http.StatusUnauthorized, http.StatusForbidden:
		return "", fmt.Errorf("%s: %w", url, errRefused)
	}
	return "", fmt.Errorf("%s answered %s", url, response.Status)
}

func checkHAProxy(ctx context.Context) error {
	_, err := get(ctx, fmt.Sprintf("http://127.0.0.1:%d/haproxy_monitor", render.NodeHAProxyMonitor))
	return err
}

// check asks the server on this node that would get a VIP's traffic.
func check(ctx context.Context, service Service, own netip.Addr) (err error) {
	switch service {
	case API:
		if _, err = get(ctx, "https://"+netip.AddrPortFrom(own, render.APIPort).String()+"/readyz"); errors.Is(err, errRefused) {
			return nil
		}
	case Ingress:
		_, err = get(ctx, "http://127.0.0.1:1936/healthz/ready")
	case DNS:
		// Any reply will do, and the agent refuses this question without asking an upstream.
		_, _, err = (&dns.Client{Timeout: checkTimeout}).ExchangeContext(ctx, new(dns.Msg).SetAxfr("invalid."), netip.AddrPortFrom(own, 53).String())
	}
	return err
}

// verdict is a check's result with single slips ignored. It begins as down.
type verdict struct {
	up      bool
	against int
}

// note takes a result, and reports whether the verdict changed.
func (v *verdict) note(err error) bool {
	if v.against++; v.up == (err == nil) {
		v.against = 0
	}
	if v.against < inARow {
		return false
	}
	*v = verdict{up: !v.up}
	return true
}
