package agent

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

// Annotations that only a snapshot has.
const (
	keptAnnotation   = "masterdns.operator.openshift.io/kept"
	originAnnotation = "masterdns.operator.openshift.io/origin"
	fileOrigin       = "file"
)

// entry is one DNSEndpoint as the agent serves it: what was last stated, and what it keeps from before.
// Once it is in the memory, only original may change.
type entry struct {
	// object has no endpoints, and of its status only the rows that outrank them.
	object *v1alpha1.DNSEndpoint
	served *cluster.Source
	// kept are the served names that are no longer stated, though their deletion was not seen.
	kept map[record.Name]bool
	// behind are the names that are stated with an older Machine than the one that is served.
	behind   []record.Name
	fromFile bool

	// original and stated are the object as it is now. Both are nil while it is absent, or known only from the snapshot.
	original *v1alpha1.DNSEndpoint
	stated   *cluster.Source

	// stored returns the entry as a snapshot holds it, and always the same object.
	stored func() *v1alpha1.DNSEndpoint
}

func newEntry(object *v1alpha1.DNSEndpoint, ttl uint32) *entry {
	e := &entry{object: source.NewEndpoint(object.Name), original: object, stated: cluster.ParseSource(object, ttl), kept: map[record.Name]bool{}}
	e.object.UID, e.object.Generation, e.object.CreationTimestamp = object.UID, object.Generation, object.CreationTimestamp
	e.object.Spec = v1alpha1.DNSEndpointSpec{View: v1alpha1.Internal, Members: object.Spec.Members, ControlPlane: object.Spec.ControlPlane}
	for _, row := range object.Status.Records {
		if (row.Pinned || row.Outdated) && !row.Deleting {
			row.Providers = nil
			e.object.Status.Records = append(e.object.Status.Records, row)
		}
	}
	e.served, e.stored = e.stated, sync.OnceValue(e.toObject)
	return e
}

// isFrom reports whether the entry would come out the same from this state of its object. Most changes are to
// parts of the status that no answer depends on.
func (e *entry) isFrom(object *v1alpha1.DNSEndpoint) bool {
	old := e.original
	return old == object || old != nil && !e.fromFile && old.UID == object.UID && old.Generation == object.Generation &&
		reflect.DeepEqual(decisiveRows(old), decisiveRows(object)) && reflect.DeepEqual(old.Spec, object.Spec)
}

func decisiveRows(object *v1alpha1.DNSEndpoint) (rows []v1alpha1.RecordStatus) {
	for _, row := range object.Status.Records {
		if row.Pinned || row.Outdated || row.Adopted {
			rows = append(rows, row)
		}
	}
	return rows
}

// restoreEntry is the inverse of stored.
func restoreEntry(object *v1alpha1.DNSEndpoint, ttl uint32) *entry {
	e := newEntry(object, ttl)
	e.original, e.stated, e.fromFile = nil, nil, object.Annotations[originAnnotation] == fileOrigin
	for name := range strings.FieldsSeq(object.Annotations[keptAnnotation]) {
		e.kept[record.FoldName(name)] = true
	}
	return e
}

func (e *entry) toObject() *v1alpha1.DNSEndpoint {
	object := *e.object
	object.Spec.Endpoints = make([]v1alpha1.Endpoint, 0, len(e.served.Claims))
	for _, claim := range e.served.Claims {
		if !e.kept[claim.Name] {
			object.Spec.Endpoints = append(object.Spec.Endpoints, cluster.Endpoints(claim.Sets)...)
		}
	}
	// Kept names get only the room that is left: an object over the limit would make the whole snapshot unreadable.
	var kept []string
	for _, claim := range e.served.Claims {
		if e.kept[claim.Name] && len(object.Spec.Endpoints)+len(claim.Sets) <= v1alpha1.MaxEndpoints {
			object.Spec.Endpoints, kept = append(object.Spec.Endpoints, cluster.Endpoints(claim.Sets)...), append(kept, string(claim.Name))
		}
	}
	if len(kept) > 0 {
		metav1.SetMetaDataAnnotation(&object.ObjectMeta, keptAnnotation, strings.Join(kept, " "))
	}
	if e.fromFile {
		metav1.SetMetaDataAnnotation(&object.ObjectMeta, originAnnotation, fileOrigin)
	}
	return &object
}

// absent returns the entry of an object that the cluster no longer lists, without the names that are released.
func (e *entry) absent(released func(record.Name) bool) *entry {
	next := &entry{object: e.object, kept: map[record.Name]bool{}}
	next.served = withClaims(e.served, slices.DeleteFunc(slices.Clone(e.served.Claims), func(c cluster.Claim) bool { return released(c.Name) }))
	for _, claim := range next.served.Claims {
		next.kept[claim.Name] = true
	}
	next.stored = sync.OnceValue(next.toObject)
	return next
}

func withClaims(s *cluster.Source, claims []cluster.Claim) *cluster.Source {
	changed := *s
	changed.Claims = claims
	slices.SortFunc(claims, func(a, b cluster.Claim) int { return cmp.Compare(a.Name, b.Name) })
	return &changed
}

// newerSets returns what the zones have where the operator says that the cluster's Machines are out of date.
func (e *entry) newerSets(ttl uint32) map[record.Name][]record.Set {
	found := map[record.Name][]record.Set{}
	for _, row := range e.object.Status.Records {
		name := record.FoldName(row.Name)
		if set, err := record.NewSet(name, record.Type(row.Type), ttl, row.Targets...); err == nil && row.Outdated {
			found[name] = append(found[name], set)
		}
	}
	return found
}

// fillIn adds those of others whose types sets lacks, as far as a CNAME allows.
func fillIn(sets, others []record.Set) []record.Set {
	sets = slices.Clone(sets)
	for _, other := range others {
		if !slices.ContainsFunc(sets, func(s record.Set) bool {
			return s.Type == other.Type || s.Type == record.CNAME || other.Type == record.CNAME
		}) {
			sets = append(sets, other)
		}
	}
	slices.SortStableFunc(sets, record.Compare)
	return sets
}
