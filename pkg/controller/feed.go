package controller

import (
	"context"
	"reflect"
	"sync"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/open"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

// feed is what the publisher has been told. Its lock puts the events of all watches in one order.
type feed struct {
	mu sync.Mutex
	// ttl is what the DNSEndpoints were parsed with. It is zero until they have been handed over.
	ttl     uint32
	objects map[string]*v1alpha1.DNSEndpoint
	told    instructions
	recheck string
	// fleetCurrent is whether all that the fleet depends on was current, when last we looked.
	fleetCurrent bool
}

// instructions are the arguments of Configure, in a form that can be compared.
type instructions struct {
	settings *cluster.Settings
	targets  []publish.Target
	consent  string
}

// handle routes a change to whatever depends on it.
func (t *term) handle(ctx context.Context, event source.Event) {
	switch event.Topic {
	case source.Endpoints:
		t.endpointChanged(ctx, event)
	case source.Clusters:
		if event.DeletionSeen && !event.Cluster.Paused {
			t.findings.update(event.Ref.EndpointName(), func(f *finding) { f.deletedCluster = event.Cluster })
		}
		fallthrough
	case source.Machines:
		if settings := t.settings.Load(); settings != nil && settings.Fleet != nil || event.Topic == source.Clusters {
			t.fleetMembers.Add(event.Ref.EndpointName())
		}
		fallthrough
	case source.ControlPlaneNodes:
		t.ownMembers.Add(v1alpha1.Masters)
	case source.AllNodes:
		t.ownMembers.Add(v1alpha1.Nodes)
	case source.Namespaces:
		t.addFleet(event.Ref.Name)
	default:
		t.configure()
	}
}

func (t *term) addFleet(namespace string) {
	for _, c := range t.state.Clusters(namespace) {
		t.fleetMembers.Add(c.EndpointName())
	}
}

// configure gives the publisher the settings in effect, once all that they depend on is known.
func (t *term) configure() {
	t.feed.mu.Lock()
	defer t.feed.mu.Unlock()
	defer t.configStatus.Add(v1alpha1.ConfigName)
	if !t.state.Known(source.Config, source.Endpoints, source.Platform, source.Access, source.Egress) {
		return
	}
	config, next := t.state.Config(), instructions{}
	if config != nil {
		t.logLevel.Override(config.Spec.LogLevel)
		if settings, err := cluster.Resolve(config.Spec, t.state.Discover()); err == nil {
			next = instructions{&settings, t.targets(settings), config.Annotations[v1alpha1.ConfirmAnnotation]}
		}
	}
	changed := !reflect.DeepEqual(next.settings, t.feed.told.settings)
	if !reflect.DeepEqual(next, t.feed.told) {
		t.feed.told = next
		t.instruct(config, next)
	}
	if config != nil && config.Annotations[v1alpha1.RecheckAnnotation] != t.feed.recheck {
		t.feed.recheck = config.Annotations[v1alpha1.RecheckAnnotation]
		t.publisher.Recheck()
	}
	t.ownMembers.Add(v1alpha1.Masters)
	t.ownMembers.Add(v1alpha1.Nodes)
	wasCurrent := t.feed.fleetCurrent
	if t.feed.fleetCurrent = t.fleetIsCurrent(); changed || t.feed.fleetCurrent && !wasCurrent {
		t.addEverything()
	}
}

func (t *term) addEverything() {
	t.addFleet("")
	for _, object := range t.state.Endpoints() {
		t.addMembers(object.Name)
		t.addStatus(object.Name)
	}
}

func (t *term) targets(settings cluster.Settings) []publish.Target {
	targets := make([]publish.Target, len(settings.Providers))
	for i, spec := range settings.Providers {
		secret, _ := t.state.Secret(open.SecretName(spec)) // The provider says what an absent one means.
		targets[i] = publish.Target{Spec: spec, Nameservers: t.state.Nameservers(spec), Secret: secret, Egress: t.state.Egress()}
	}
	return targets
}

func (t *term) instruct(config *v1alpha1.MasterDNSOperatorConfig, next instructions) {
	// The members loops see new settings only after the publisher has them: it judges their deletions by them.
	defer t.settings.Store(next.settings)
	if next.settings == nil {
		t.publisher.Suspend()
		return
	}
	t.follow(next.settings)
	if next.settings.TTL != t.feed.ttl {
		t.feed.ttl, t.feed.objects = next.settings.TTL, map[string]*v1alpha1.DNSEndpoint{}
		for _, object := range t.state.Endpoints() {
			t.handOver(object)
		}
	}
	var targets []publish.Target
	for _, target := range next.targets {
		target.Open = t.opener(target.Spec, *next.settings)
		for _, status := range config.Status.Providers {
			if status.Name == target.Spec.Name {
				target.RecentDeletions = status.RecentDeletions
			}
		}
		targets = append(targets, target)
	}
	t.publisher.Configure(*next.settings, targets, plan.ParseConsent(next.consent))
}

func (t *term) opener(spec v1alpha1.Provider, settings cluster.Settings) func(context.Context, *provider.Calls) (provider.Zone, error) {
	return func(ctx context.Context, calls *provider.Calls) (provider.Zone, error) {
		return open.Zone(ctx, spec, provider.Env{
			Name: spec.Name, Domain: settings.Enclosing(), Egress: t.state.Egress(), Calls: calls,
			Secret: func(_ context.Context, name string) (provider.Secret, error) { return t.state.Secret(name) },
		}, t.kube)
	}
}

func (t *term) endpointChanged(ctx context.Context, event source.Event) {
	name := event.Ref.Name
	deleted := event.DeletionSeen && !cluster.IsOperatorSource(name) && t.isPersonsDeletion(ctx, name)
	t.feed.mu.Lock()
	defer t.feed.mu.Unlock()
	switch {
	case event.Gone:
		delete(t.feed.objects, name)
		t.publisher.Remove(name, deleted)
		t.findings.update(name, func(f *finding) {
			if f.history, f.observed = nil, false; cluster.IsOwnSource(name) {
				f.lastSpec = &event.Endpoint.Spec
			}
		})
	case t.feed.ttl != 0:
		t.handOver(event.Endpoint)
	}
	// Our own status writes come back here too. Only a finished deletion gives the members loops anything to do then.
	if event.Gone || event.Endpoint.Status.ObservedGeneration != event.Endpoint.Generation || event.Endpoint.Spec.ControlPlane.Deleted || cluster.IsOwnSource(name) {
		t.addMembers(name)
	}
	t.addStatus(name)
}

// isPersonsDeletion tells a DNSEndpoint that was deleted from one that went with its CRD or its namespace.
func (t *term) isPersonsDeletion(ctx context.Context, name string) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	removing, err := t.reader.IsBeingRemoved(ctx, v1alpha1.DNSEndpointResource.GroupResource().String(), v1alpha1.Namespace)
	if err != nil {
		t.log.Error(err, "Cannot tell a deletion from an uninstall, so the records stay as orphans", "object", name)
	}
	return err == nil && !removing
}

// handOver gives the publisher a DNSEndpoint, unless only its status has changed.
func (t *term) handOver(object *v1alpha1.DNSEndpoint) {
	previous := t.feed.objects[object.Name]
	t.feed.objects[object.Name] = object
	if previous != nil && previous.UID == object.UID && previous.Generation == object.Generation && reflect.DeepEqual(previous.Spec, object.Spec) {
		return
	}
	next := cluster.ParseSource(object, t.feed.ttl)
	var changes []v1alpha1.HistoryEntry
	if before := t.publisher.Source(object.Name); before != nil && previous != nil {
		changes = specChanges(before, next, time.Now())
	} else if object.Status.ObservedGeneration != object.Generation {
		changes = changesSinceStatus(object.Status, next, time.Now())
	}
	t.findings.update(object.Name, func(f *finding) { f.remember(changes...) })
	t.publisher.Set(next)
}

func (t *term) addMembers(name string) {
	switch {
	case cluster.IsOwnSource(name):
		t.ownMembers.Add(v1alpha1.Masters)
	case name == v1alpha1.Nodes:
		t.ownMembers.Add(name)
	case cluster.IsOperatorSource(name):
		t.fleetMembers.Add(name)
	}
}

const (
	// statusDelay lets a change reach the providers before its status competes for the processor. No record waits for it.
	statusDelay = 25 * time.Millisecond
	// bulkStatusDelay gathers the passing states of a fleet cluster, or of the Nodes, into one write. Those writes
	// are most of what a change costs the API server.
	bulkStatusDelay = 500 * time.Millisecond
)

func (t *term) addStatus(name string) {
	switch {
	case cluster.IsOwnSource(name):
		t.ownStatus.AddAfter(name, statusDelay)
	case cluster.IsOperatorSource(name):
		t.otherStatus.AddAfter(name, bulkStatusDelay)
	default:
		t.otherStatus.AddAfter(name, statusDelay)
	}
}
