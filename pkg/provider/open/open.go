// Package open is the one place that lists the kinds of provider.
package open

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/designate"
	"github.com/master-dns/master-dns-operator/pkg/provider/externaldns"
	"github.com/master-dns/master-dns-operator/pkg/provider/rfc2136"
	"github.com/master-dns/master-dns-operator/pkg/provider/route53"
	"github.com/master-dns/master-dns-operator/pkg/provider/webhook"
)

// Zone opens a provider's zone. kube is nil when there is no API server. A coreDNS provider has no zone, and gives nil.
func Zone(ctx context.Context, spec v1alpha1.Provider, env provider.Env, kube *rest.Config) (provider.Zone, error) {
	switch {
	case spec.Route53 != nil:
		return route53.Open(ctx, *spec.Route53, env)
	case spec.Designate != nil:
		return designate.Open(ctx, *spec.Designate, env)
	case spec.RFC2136 != nil:
		return rfc2136.Open(ctx, *spec.RFC2136, env)
	case spec.Webhook != nil:
		return webhook.Open(ctx, *spec.Webhook, env)
	case spec.ExternalDNS != nil:
		return externaldns.Open(ctx, *spec.ExternalDNS, env, kube)
	case spec.CoreDNS != nil:
		return nil, nil
	}
	return nil, provider.Errorf(provider.Misconfigured, "provider %s has no kind that this release knows", spec.Name)
}

// SecretName returns the Secret that a provider reads, or "" if it reads none. Open the zone again when it changes.
func SecretName(spec v1alpha1.Provider) string {
	switch {
	case spec.Route53 != nil:
		return route53.SecretName(*spec.Route53)
	case spec.Designate != nil:
		return designate.SecretName(*spec.Designate)
	case spec.RFC2136 != nil:
		return rfc2136.SecretName(*spec.RFC2136)
	}
	return ""
}
