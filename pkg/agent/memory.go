package agent

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/snapshot"
)

// memory is the last good word of the cluster and the files. It has no clock and does no I/O.
type memory struct {
	// config is the last one that gave settings, and is replaced only by one that differs.
	// While it is nil, settings is the zero value.
	config   *v1alpha1.MasterDNSOperatorConfig
	settings cluster.Settings
	entries  map[string]*entry
}

func restoreMemory(stored snapshot.Snapshot) (memory, error) {
	m := memory{entries: map[string]*entry{}}
	var err error
	if stored.Config != nil {
		err = m.setConfig(stored.Config, isFromFile(stored.Config))
	}
	for _, object := range stored.Endpoints {
		m.entries[object.Name] = restoreEntry(object, m.ttl())
	}
	return m, err
}

func (m memory) snapshot() snapshot.Snapshot {
	stored := snapshot.Snapshot{Config: m.config}
	for _, e := range m.byPrecedence() {
		stored.Endpoints = append(stored.Endpoints, e.stored())
	}
	return stored
}

// clone returns a memory that another goroutine may read.
func (m memory) clone() memory {
	m.entries = maps.Clone(m.entries)
	return m
}

// is reports whether nothing has changed since the other was cloned from this one.
func (m memory) is(other memory) bool {
	return m.config == other.config && maps.Equal(m.entries, other.entries)
}

func (m memory) isEmpty() bool { return m.config == nil && len(m.entries) == 0 }

func (m memory) ttl() uint32 { return cmp.Or(m.settings.TTL, cluster.DefaultTTL) }

func (m memory) byPrecedence() []*entry {
	return slices.SortedFunc(maps.Values(m.entries), func(a, b *entry) int { return cluster.ByPrecedence(a.served, b.served) })
}

func isFromFile(config *v1alpha1.MasterDNSOperatorConfig) bool {
	return config.Annotations[originAnnotation] == fileOrigin
}

// setConfig takes a config unless it is unusable, or is a file's when the cluster has given one.
func (m *memory) setConfig(config *v1alpha1.MasterDNSOperatorConfig, fromFile bool) error {
	if fromFile && m.config != nil && !isFromFile(m.config) {
		return nil
	}
	settings, err := cluster.Resolve(config.Spec, config.Status.Discovered)
	if err != nil {
		return err
	}
	next := &v1alpha1.MasterDNSOperatorConfig{Spec: config.Spec}
	next.Name, next.Status.Discovered = v1alpha1.ConfigName, config.Status.Discovered
	if names := config.Annotations[v1alpha1.ForgetAnnotation]; names != "" {
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, v1alpha1.ForgetAnnotation, names)
	}
	if fromFile {
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, originAnnotation, fileOrigin)
	}
	if !equality.Semantic.DeepEqual(m.config, next) {
		m.settings, m.config = settings, next
	}
	return nil
}

// releases returns the test for names that a person has told us to stop keeping.
func (m memory) releases() func(record.Name) bool {
	var domains []record.Name
	if m.config != nil {
		for text := range strings.SplitSeq(m.config.Annotations[v1alpha1.ForgetAnnotation], ",") {
			if name, err := record.ParseName(text); err == nil {
				domains = append(domains, name)
			}
		}
	}
	return func(name record.Name) bool {
		return m.settings.State == v1alpha1.Removed || slices.ContainsFunc(domains, name.In)
	}
}

// observe takes in every DNSEndpoint that the cluster lists. With all, it reads even those that have not changed.
func (m memory) observe(objects []*v1alpha1.DNSEndpoint, all bool) {
	released, listed := m.releases(), map[string]bool{}
	for _, object := range objects {
		listed[object.Name] = true
		if before := m.entries[object.Name]; !all && before != nil && before.isFrom(object) {
			before.original = object
		} else {
			m.put(object, false, released)
		}
	}
	for name, e := range m.entries {
		if listed[name] || e.fromFile || !all && len(e.kept) == len(e.served.Claims) && e.original == nil {
			continue
		}
		if m.entries[name] = e.absent(released); len(m.entries[name].kept) == 0 {
			delete(m.entries, name)
		}
	}
}

// observeFiles takes in the DNSEndpoints that follow from the files. One that the cluster has given outranks them.
func (m memory) observeFiles(objects []*v1alpha1.DNSEndpoint) {
	maps.DeleteFunc(m.entries, func(name string, e *entry) bool {
		return e.fromFile && !slices.ContainsFunc(objects, func(object *v1alpha1.DNSEndpoint) bool { return object.Name == name })
	})
	for _, object := range objects {
		if before := m.entries[object.Name]; before == nil || before.fromFile {
			m.put(object, true, m.releases())
		}
	}
}

func (m memory) put(object *v1alpha1.DNSEndpoint, fromFile bool, released func(record.Name) bool) {
	if object.Spec.View.OrDefault() != v1alpha1.Internal {
		delete(m.entries, object.Name)
		return
	}
	e := newEntry(object, m.ttl())
	e.fromFile = fromFile
	if before := m.entries[object.Name]; before != nil {
		e.follow(before, released)
	}
	m.entries[object.Name] = e
}

// stated returns a name's claim as it is stated now, and the entry that has it.
func (m memory) stated(name record.Name) (*cluster.Claim, *entry) {
	for _, e := range m.byPrecedence() {
		if e.stated == nil {
			continue
		}
		if claim, ok := e.stated.Claim(name); ok {
			return claim, e
		}
	}
	return nil, nil
}

// accept lets a name be as its entry states it, even if that is an older Machine.
func (m memory) accept(e *entry, name record.Name) {
	released := m.releases()
	m.put(e.original, e.fromFile, func(other record.Name) bool { return other == name || released(other) })
}
