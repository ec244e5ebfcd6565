package sim_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/member"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/publish"
)

// store is what a cluster's etcd holds. Its objects are never changed in place, so a shallow copy is a backup.
type store struct {
	machines  cluster.ControlPlane
	endpoints map[string]v1alpha1.DNSEndpoint
}

// operator is one cluster with its operator: the real rules and the real publisher, with lagging watches between them.
type operator struct {
	h        *history
	party    party
	settings cluster.Settings
	plane    *plane

	store  store
	backup *store
	// restored says that the store's Machines are an old backup's, and no longer follow the real ones.
	restored bool
	consent  []string
	// hasWanted has every set that its DNSEndpoints ever asked for, or that it wrote.
	hasWanted map[string]bool

	// The rest lives in the process, and dies with it.
	publisher *publish.Publisher
	machines  cluster.ControlPlane
	// machineEvents and endpointEvents are what the watches have yet to deliver.
	machineEvents, endpointEvents []func()
	lagging                       bool
	mustDecide                    bool
	recheckAt                     time.Time
	// deleted has the last spec of each DNSEndpoint that has gone.
	deleted map[string]v1alpha1.DNSEndpointSpec
	changed map[string]bool
	// The process dies at the write that brings writesLeft to zero.
	writesLeft int
	crashed    bool
	busy       bool
}

func (o *operator) start() {
	o.publisher = publish.New(o, func() time.Time { return o.h.now }, o.h.random.Uint64())
	o.machines, o.machineEvents, o.endpointEvents, o.deleted = o.store.machines, nil, nil, map[string]v1alpha1.DNSEndpointSpec{}
	o.mustDecide, o.changed, o.writesLeft, o.crashed = true, map[string]bool{}, 0, false
	for _, name := range slices.Sorted(maps.Keys(o.store.endpoints)) {
		o.publisher.Set(o.source(name))
	}
	o.configure()
}

func (o *operator) source(name string) *cluster.Source {
	object := o.store.endpoints[name]
	return cluster.ParseSource(&object, o.settings.TTL)
}

func (o *operator) configure() {
	var targets []publish.Target
	for _, z := range o.h.zones {
		targets = append(targets, publish.Target{
			Spec: v1alpha1.Provider{Name: z.info.ID, View: z.view, Webhook: &v1alpha1.Webhook{}},
			Open: func(context.Context, *provider.Calls) (provider.Zone, error) {
				c := connection{z, o}
				return c, c.call()
			},
		})
	}
	o.publisher.Configure(o.settings, targets, o.consent)
}

// machinesChanged stores the real machines' state, and sends it down the watch.
func (o *operator) machinesChanged() {
	if o.h.logf("%s has %s", o.party, o.plane); o.restored {
		return
	}
	list := o.plane.objects()
	o.store.machines = list
	o.machineEvents = append(o.machineEvents, func() { o.machines, o.mustDecide = list, true })
}

func (o *operator) apply(name string, spec v1alpha1.DNSEndpointSpec) {
	object, exists := o.store.endpoints[name]
	if !exists {
		uid := types.UID(fmt.Sprintf("%08x", o.h.random.Uint32()))
		object.ObjectMeta = metav1.ObjectMeta{Name: name, UID: uid, CreationTimestamp: metav1.NewTime(o.h.now)}
	} else if equality.Semantic.DeepEqual(object.Spec, spec) {
		return
	}
	object.Spec, object.Generation = spec, object.Generation+1
	o.h.logf("%s's %s@%d: %v", o.party, name, object.Generation, endpointList(spec.Endpoints))
	o.store.endpoints[name] = object
	source := o.source(name)
	for _, claim := range source.Claims {
		for _, set := range claim.Sets {
			o.hasWanted[set.String()] = true
		}
	}
	o.endpointEvents = append(o.endpointEvents, func() { o.publisher.Set(source) })
}

func (o *operator) delete(name string) {
	if object, exists := o.store.endpoints[name]; exists {
		o.deleted[name] = object.Spec
		delete(o.store.endpoints, name)
		o.endpointEvents = append(o.endpointEvents, func() {
			o.publisher.Remove(name, !cluster.IsOperatorSource(name))
			o.mustDecide = true
		})
	}
}

func (o *operator) previous(name string) v1alpha1.DNSEndpointSpec {
	if object, exists := o.store.endpoints[name]; exists {
		return object.Spec
	}
	return o.deleted[name]
}

func (o *operator) decide() {
	zone, _ := o.publisher.Sightings(o.settings.Names) // With an error there is no zone, and the members wait.
	result := member.Decide(member.Input{
		Settings: o.settings, ControlPlane: o.machines, Zone: zone, Now: o.h.now,
		Previous: o.previous(v1alpha1.Masters), PreviousExternal: o.previous(v1alpha1.MastersExternal),
	})
	if o.mustDecide, o.recheckAt = false, result.RecheckAt; result.NeedsZone {
		o.publisher.LookUp(o.settings.Names)
		o.recheckAt = o.h.now.Add(publish.LookupGrace)
	}
	o.apply(v1alpha1.Masters, result.Internal)
	o.apply(v1alpha1.MastersExternal, result.External)
}

// writeStatus lists each object's names, which is how a drop is still known after a restart.
func (o *operator) writeStatus() {
	for name := range o.changed {
		object, report := o.store.endpoints[name], o.publisher.Report(name)
		if report.Source == nil || report.Source.Revision.Object != string(object.UID) || report.Source.Revision.Generation != object.Generation {
			continue
		}
		object.Status.Records = nil
		for _, r := range report.Names {
			object.Status.Records = append(object.Status.Records, v1alpha1.RecordStatus{Name: string(r.Name)})
		}
		o.store.endpoints[name] = object
	}
	clear(o.changed)
}

// deliver hands over a watch's events: all of them, or while it lags, now and then one.
func (o *operator) deliver(events *[]func()) {
	for len(*events) > 0 && (!o.lagging || o.h.chance(8)) {
		event := (*events)[0]
		*events = (*events)[1:]
		event()
	}
}

// turn does one piece of each loop's work, and returns when the next is due.
func (o *operator) turn() time.Time {
	o.busy = true
	defer func() { o.busy = false }()
	if o.crashed {
		o.h.logf("%s died in a write", o.party)
		o.start()
	}
	if o.deliver(&o.machineEvents); o.mustDecide || !o.recheckAt.IsZero() && !o.h.now.Before(o.recheckAt) {
		o.decide()
	}
	o.deliver(&o.endpointEvents)
	next := o.recheckAt
	for _, z := range o.h.zones {
		next = earliest(next, o.publisher.Step(context.Background(), z.info.ID))
	}
	if o.mustDecide || o.crashed {
		return o.h.now
	}
	if !o.lagging {
		o.writeStatus()
	}
	return next
}

func (o *operator) SourceChanged(name string)                  { o.changed[name] = true }
func (o *operator) Sighted(cluster.Names)                      { o.mustDecide = true }
func (*operator) ProviderChanged(string)                       {}
func (*operator) Noticed(string, v1alpha1.HistoryEntry)        {}
func (*operator) Wrote(string, publish.Outcome, time.Duration) {}
func (*operator) Called(string, provider.Call)                 {}

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
