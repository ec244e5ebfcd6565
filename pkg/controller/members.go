package controller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/member"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

// circumstances returns false while nothing may be written.
func (t *term) circumstances() (source.Circumstances, bool) {
	settings := t.settings.Load()
	if settings == nil || settings.State != v1alpha1.Managed || !t.state.Current(source.Config, source.Endpoints) {
		return source.Circumstances{}, false
	}
	return source.Circumstances{
		Settings: *settings, Now: time.Now(), Failing: t.prober.failing(),
		Zone: func(names cluster.Names) *member.Zone {
			zone, _ := t.publisher.Sightings(names) // write reports the error, if it matters.
			return zone
		},
		Last: func(name string) v1alpha1.DNSEndpointSpec {
			if last := t.findings.get(name).lastSpec; last != nil {
				return *last
			}
			return v1alpha1.DNSEndpointSpec{}
		},
	}, true
}

// reconcileOwn writes "masters" with "masters-external", or "nodes".
func (t *term) reconcileOwn(ctx context.Context, name string) error {
	c, ok := t.circumstances()
	objects := t.cached(v1alpha1.Masters, v1alpha1.MastersExternal, v1alpha1.Nodes)
	switch {
	case !ok:
		return nil
	case name == v1alpha1.Nodes && (!c.Settings.NodeRecords || t.state.Current(source.AllNodes)):
		return t.write(ctx, t.ownMembers, name, objects, t.state.WantedNodes(c), nil)
	case name == v1alpha1.Nodes:
		return nil
	}
	current, cause := t.state.OwnControlPlaneIsCurrent()
	if current {
		wanted, fault := t.state.WantedMasters(c)
		return t.write(ctx, t.ownMembers, name, objects, wanted, fault)
	}
	if cause != nil && c.Settings.AutomaticUpdates {
		t.found(source.Wanted{Name: name, Notes: []string{"the names do not follow the Machines now: " + cause.Error()}}, nil)
	}
	return nil
}

func (t *term) fleetIsCurrent() bool {
	settings := t.settings.Load()
	selectsNamespaces := settings != nil && settings.Fleet != nil && !settings.Fleet.Namespaces.Empty()
	return t.state.Current(source.Config, source.Endpoints, source.Machines, source.Clusters) && (!selectsNamespaces || t.state.Current(source.Namespaces))
}

// reconcileFleet writes one fleet cluster's DNSEndpoint.
func (t *term) reconcileFleet(ctx context.Context, name string) error {
	c, ok := t.circumstances()
	if !ok || !t.fleetIsCurrent() {
		return nil
	}
	ref, _ := cluster.FleetRef(name)
	objects, owner, deleted := t.cached(name), t.state.Cluster(ref), t.findings.get(name).deletedCluster
	if owner == nil && deleted != nil {
		last := *deleted
		last.Deleting, owner = true, &last
	}
	wanted, fault := t.state.WantedFleet(c, owner)
	if fault != nil && owner.Deleting {
		fault = nil // It never had names, and nothing would come to take the note back.
	}
	switch object := objects[name]; {
	case len(wanted) == 0 && object != nil && object.Spec.ControlPlane.Deleted:
		wanted = []source.Wanted{{Name: name, Spec: object.Spec}}
	case len(wanted) == 0 && source.IsOperators(object):
		// The cluster was moved, is no longer selected, or is merely absent. Its records stay.
		return t.delete(ctx, object)
	case len(wanted) > 0 && wanted[0].Spec.ControlPlane.Deleted && object != nil && !object.Spec.ControlPlane.Deleted:
		if uninstalling, err := t.reader.IsBeingRemoved(ctx, "clusters."+string(cluster.ClusterAPI), ""); err != nil {
			return err
		} else if uninstalling {
			return t.delete(ctx, object)
		}
	}
	if err := t.write(ctx, t.fleetMembers, name, objects, wanted, fault); err != nil {
		return err
	}
	if deleted != nil && (objects[name] == nil || objects[name].Spec.ControlPlane.Deleted || t.state.Cluster(ref) != nil) {
		t.findings.update(name, func(f *finding) { f.deletedCluster = nil })
	}
	return nil
}

// cached must be called before the wanted specs are worked out: a write is then refused if the object has moved on since.
func (t *term) cached(names ...string) map[string]*v1alpha1.DNSEndpoint {
	objects := make(map[string]*v1alpha1.DNSEndpoint, len(names))
	for _, name := range names {
		objects[name] = t.state.Endpoint(name)
	}
	return objects
}

// write stores the wanted specs, and passes on what status should say.
func (t *term) write(ctx context.Context, l *loop, key string, objects map[string]*v1alpha1.DNSEndpoint, all []source.Wanted, fault error) error {
	if len(all) == 0 {
		t.found(source.Wanted{Name: key}, fault)
	}
	for _, wanted := range all {
		if !wanted.RecheckAt.IsZero() {
			l.AddAfter(key, time.Until(wanted.RecheckAt))
		}
		if wanted.NeedsZone != nil && !t.awaitZone(l, key, &wanted) {
			return nil
		}
		err := t.store(ctx, objects[wanted.Name], wanted)
		if err != nil && !isRace(err) {
			t.found(wanted, err)
		}
		if err != nil {
			return err
		}
		t.found(wanted, nil)
	}
	return nil
}

// awaitZone has the member names looked up, and reports whether to write the other names meanwhile.
// The answer usually comes at once, and then one write does for both.
func (t *term) awaitZone(l *loop, key string, wanted *source.Wanted) bool {
	waited := t.publisher.LookUp(*wanted.NeedsZone)
	l.AddAfter(key, publish.LookupGrace)
	_, err := t.publisher.Sightings(*wanted.NeedsZone)
	if err != nil {
		wanted.Notes = append(wanted.Notes, err.Error())
	} else {
		wanted.Notes = append(wanted.Notes, "the members wait until the zone has been read, in case they already have names there")
	}
	return err != nil || waited >= publish.LookupGrace
}

func (t *term) found(wanted source.Wanted, fault error) {
	text, changed := "", false
	if fault != nil {
		text = fault.Error()
	}
	t.findings.update(wanted.Name, func(f *finding) {
		changed = f.fault != text || f.stuck != wanted.Stuck || !slices.Equal(f.notes, wanted.Notes)
		if f.stuck == "" {
			f.stuckSince = time.Now()
		}
		f.fault, f.stuck, f.notes, f.awaitsZone = text, wanted.Stuck, wanted.Notes, wanted.NeedsZone != nil
	})
	if changed {
		t.addStatus(wanted.Name)
		t.configStatus.AddAfter(v1alpha1.ConfigName, configDelay)
	}
}

func (t *term) store(ctx context.Context, object *v1alpha1.DNSEndpoint, wanted source.Wanted) error {
	switch {
	case object == nil:
		object = source.NewEndpoint(wanted.Name)
		object.Spec = wanted.Spec
		return wrap(t.client.Create(ctx, object), "creating DNSEndpoint "+wanted.Name)
	case !equality.Semantic.DeepEqual(object.Spec, wanted.Spec):
		return wrap(t.patchSpec(ctx, object, wanted.Spec), "updating DNSEndpoint "+wanted.Name)
	case wanted.Spec.ControlPlane.Deleted && object.Status.ObservedGeneration == object.Generation:
		if ready := meta.FindStatusCondition(object.Status.Conditions, v1alpha1.ConditionReady); ready != nil && (ready.Reason == reasonPublished || ready.Reason == reasonNoProvider) {
			return t.delete(ctx, object)
		}
	}
	return nil
}

// patchSpec is conditional on the generation, not the resource version, so that a status write never delays it.
func (t *term) patchSpec(ctx context.Context, object *v1alpha1.DNSEndpoint, spec v1alpha1.DNSEndpointSpec) error {
	value, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `[{"op":"test","path":"/metadata/uid","value":%q},{"op":"test","path":"/metadata/generation","value":%d},`+
		`{"op":"add","path":"/spec","value":%s}]`, object.UID, object.Generation, value)
	// The watch brings the new spec, so the reply need not.
	target := source.NewEndpoint(object.Name)
	err = t.client.Patch(ctx, &metav1.PartialObjectMetadata{TypeMeta: target.TypeMeta, ObjectMeta: target.ObjectMeta}, client.RawPatch(types.JSONPatchType, patch))
	// The API server reports a failed test as invalid, with no field to blame.
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsInvalid(err) &&
		(status.ErrStatus.Details == nil || len(status.ErrStatus.Details.Causes) == 0) {
		return apierrors.NewConflict(v1alpha1.DNSEndpointResource.GroupResource(), object.Name, err)
	}
	return err
}

func (t *term) delete(ctx context.Context, object *v1alpha1.DNSEndpoint) error {
	err := t.client.Delete(ctx, source.NewEndpoint(object.Name), client.Preconditions{UID: &object.UID, ResourceVersion: &object.ResourceVersion})
	t.findings.update(object.Name, func(f *finding) { f.notes, f.stuck, f.deletedCluster = nil, "", nil })
	return wrap(client.IgnoreNotFound(err), "deleting DNSEndpoint "+object.Name)
}

func wrap(err error, doing string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", doing, err)
}
