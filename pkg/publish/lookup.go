package publish

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/member"
)

const (
	// LookupGrace is how long one provider's sightings wait for the others'.
	LookupGrace = 2 * time.Second
	// lookupLife covers a control plane whose Machines get their addresses one by one.
	lookupLife     = 10 * time.Minute
	lookupsPerRead = 250
)

// lookup is one cluster's member names, as the Internal view's providers have them.
type lookup struct {
	answers              map[*queue][]member.Sighting
	started, firstAnswer time.Time
}

// LookUp has the providers read a cluster's member names. The Observer hears when they have.
// It returns how long ago it was first asked.
func (p *Publisher) LookUp(names cluster.Names) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if asked := p.lookups[names]; asked != nil {
		return p.now().Sub(asked.started)
	}
	p.lookups[names] = &lookup{started: p.now(), answers: map[*queue][]member.Sighting{}}
	time.AfterFunc(lookupLife, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.lookups, names)
	})
	for _, q := range p.queuesOf(v1alpha1.Internal) {
		q.toLookUp = append(q.toLookUp, names)
		q.makeWay()
	}
	return 0
}

// Sightings returns what LookUp found. It returns nil until enough providers have answered, with an error if
// that is because none can.
func (p *Publisher) Sightings(names cluster.Names) (*member.Zone, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	queues, asked, zone := p.queuesOf(v1alpha1.Internal), p.lookups[names], &member.Zone{}
	if len(queues) == 0 {
		return &member.Zone{NoProvider: true}, nil
	}
	// The agent would only repeat a guess.
	if p.isProvisional(names) {
		if queues = slices.DeleteFunc(queues, func(q *queue) bool { return q.target.Spec.CoreDNS != nil }); len(queues) == 0 {
			return zone, nil
		}
	}
	if asked == nil {
		return nil, nil
	}
	var failing []string
	var silent, zoneAnswered, zoneMissing bool
	for _, q := range queues {
		answer, answered := asked.answers[q]
		zone.Sightings = append(zone.Sightings, answer...)
		switch hasZone := q.target.Spec.CoreDNS == nil; {
		case answered:
			zoneAnswered = zoneAnswered || hasZone
		case q.problem() == nil:
			silent, zoneMissing = true, zoneMissing || hasZone
		case hasZone:
			failing, zoneMissing = append(failing, q.target.Spec.Name), true
		}
	}
	enough := zoneAnswered || len(zone.Sightings) > 0 || !zoneMissing
	switch {
	case enough && (!silent || !asked.firstAnswer.IsZero() && p.now().Sub(asked.firstAnswer) >= LookupGrace):
		return zone, nil
	case len(failing) > 0 && !silent:
		return nil, fmt.Errorf("the members wait until provider %s can be read, in case they already have names there; "+
			"mend it, or give each Machine the annotation %s", strings.Join(failing, " or "), v1alpha1.IndexAnnotation)
	}
	return nil, nil
}

func (p *Publisher) isProvisional(names cluster.Names) bool {
	name := names.FleetEndpointName()
	if names == p.settings.Names {
		name = v1alpha1.Masters
	}
	source := p.views.source(name)
	return source != nil && source.Provisional
}

func (q *queue) lookUp(ctx context.Context) {
	clusters := slices.Clone(q.toLookUp[:min(len(q.toLookUp), lookupsPerRead)])
	var found map[cluster.Names][]member.Sighting
	var err error
	zone, servers := q.zone, q.target.Nameservers
	if !q.unlocked(ctx, func(ctx context.Context) {
		if zone == nil {
			found = answeredSightings(ctx, servers, clusters)
		} else {
			found, err = Sightings(ctx, zone, clusters)
		}
	}) {
		return
	}
	if err != nil {
		q.fail(err)
		return
	}
	q.succeed()
	q.toLookUp = q.toLookUp[len(clusters):]
	for _, names := range clusters {
		if asked := q.p.lookups[names]; asked != nil {
			asked.answers[q], asked.firstAnswer = found[names], earliest(asked.firstAnswer, q.p.now())
			q.p.observer.Sighted(names)
		}
	}
}

// askAgain makes a queue answer every lookup, as it must when it is new or has another zone.
func (q *queue) askAgain() {
	if q.target.Spec.View == v1alpha1.Internal {
		q.toLookUp = slices.Collect(maps.Keys(q.p.lookups))
	}
}
