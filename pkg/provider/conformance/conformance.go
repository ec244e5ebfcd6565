// Package conformance checks that a provider.Zone keeps its contract. A provider joins with one call to Run.
package conformance

import (
	"context"
	"testing"

	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Subject is the zone under test. Use a scratch zone: the suite writes beneath conformance.DOMAIN, and an A set
// and a marker at the domain itself. It removes what it wrote.
type Subject struct {
	Zone provider.Zone
	// Domain is where the records go. The default is the zone's apex.
	Domain record.Name
	// Nameserver, as HOST:PORT, must serve each confirmed write. Left empty, no answers are checked.
	Nameserver string
}

// Run runs every case as a subtest.
func Run(t *testing.T, subject Subject) {
	if subject.Domain == "" {
		subject.Domain = subject.Zone.Info().Apex
	}
	if subject.Domain == "" || subject.Zone.Info().ID == "" {
		t.Fatal("the zone needs an ID, and an Apex or Subject.Domain")
	}
	for _, test := range cases() {
		if test.name == "compare-and-swap" && !subject.Zone.Info().Atomic {
			continue
		}
		t.Run(test.name, func(t *testing.T) {
			w := &walk{T: t, Subject: subject, base: subject.Domain.Child(test.name + ".conformance")}
			defer w.reach()
			test.run(w)
		})
	}
}

// Env returns an environment for opening a zone in a test.
func Env(domain record.Name, secrets map[string]provider.Secret) provider.Env {
	return provider.Env{
		Name: "test", Domain: domain, Calls: provider.NewCalls(nil),
		Secret: func(_ context.Context, name string) (provider.Secret, error) {
			if secret, ok := secrets[name]; ok {
				return secret, nil
			}
			return nil, provider.ErrNoSecret
		},
	}
}
