package source

import (
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
)

// feed is a table of any type, as the watcher and the file reader see it.
type feed interface {
	resource() Resource
	// replace makes the table hold exactly these objects, or leaves it as it was on an error.
	replace(objects iter.Seq2[Object, error]) ([]Event, error)
	put(object Object) ([]Event, error)
	// remove takes out an object whose deletion a watch reported.
	remove(object Object) ([]Event, error)
	// fail notes why the table is not being kept current, and reports whether that is news.
	fail(err error) bool
	// forget makes the table's contents count as unknown until the next list.
	forget()
	// interrupt notes that the watch has broken.
	interrupt()
	health() tableHealth
}

// table holds only what we read of one kind of object, so a change to anything else is no change.
type table[T any] struct {
	Resource
	parse func(Object) (T, error)
	// keys gives the index entries of an item, and describe fills in its Event. Both may be nil.
	keys     func(T) []string
	describe func(T, *Event)

	mu    sync.RWMutex
	items map[cluster.Ref]T
	index map[string][]cluster.Ref
	tableHealth
}

type tableHealth struct {
	// known is false until the first list. current is false too from a break in the watch until the next list.
	known, current bool
	err            error
}

// Object is one Kubernetes object as JSON, with the part that every kind has.
type Object struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	JSON              []byte `json:"-"`
	// Origin says where a file's object came from, for errors.
	Origin string `json:"-"`
}

// ParseObject reads an object's kind and metadata.
func ParseObject(raw []byte) (Object, error) {
	object := Object{JSON: raw}
	return object, json.Unmarshal(raw, &object)
}

func (o Object) ref() cluster.Ref { return cluster.Ref{Namespace: o.Namespace, Name: o.Name} }

func decode[T any](object Object) (value T, err error) {
	err = json.Unmarshal(object.JSON, &value)
	return value, err
}

func (t *table[T]) resource() Resource { return t.Resource }

func (t *table[T]) read(object Object) (T, error) {
	item, err := t.parse(object)
	if err != nil {
		err = fmt.Errorf("%s%s %s: %w", object.Origin, t.Kind, object.Name, explainJSON(err))
	}
	return item, err
}

func (t *table[T]) replace(objects iter.Seq2[Object, error]) ([]Event, error) {
	fresh := map[cluster.Ref]T{}
	for object, err := range objects {
		if err == nil {
			fresh[object.ref()], err = t.read(object)
		}
		if err != nil {
			return nil, err
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var events []Event
	for ref := range t.items {
		if _, ok := fresh[ref]; !ok {
			events = append(events, t.unset(ref)...)
		}
	}
	for ref, item := range fresh {
		events = append(events, t.set(ref, item)...)
	}
	if !t.current || t.err != nil {
		events = append(events, Event{Topic: Health})
	}
	t.tableHealth = tableHealth{known: true, current: true}
	return events, nil
}

func (t *table[T]) put(object Object) ([]Event, error) {
	item, err := t.read(object)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.set(object.ref(), item), nil
}

func (t *table[T]) remove(object Object) ([]Event, error) {
	item, err := t.read(object)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unset(object.ref())
	event := t.event(object.ref(), item)
	event.Gone, event.DeletionSeen = true, true
	return []Event{event}, nil
}

func (t *table[T]) set(ref cluster.Ref, item T) []Event {
	if old, ok := t.items[ref]; ok && reflect.DeepEqual(old, item) {
		return nil
	}
	if t.items == nil {
		t.items, t.index = map[cluster.Ref]T{}, map[string][]cluster.Ref{}
	}
	events := []Event{t.event(ref, item)}
	// A Machine that moves to another cluster concerns both.
	if old := t.unset(ref); len(old) > 0 && old[0].Ref != events[0].Ref {
		events = append(events, old...)
	}
	t.items[ref] = item
	for _, key := range t.keysOf(item) {
		t.index[key] = append(t.index[key], ref)
	}
	return events
}

func (t *table[T]) unset(ref cluster.Ref) []Event {
	old, ok := t.items[ref]
	if !ok {
		return nil
	}
	delete(t.items, ref)
	for _, key := range t.keysOf(old) {
		if t.index[key] = slices.DeleteFunc(t.index[key], func(r cluster.Ref) bool { return r == ref }); len(t.index[key]) == 0 {
			delete(t.index, key)
		}
	}
	event := t.event(ref, old)
	event.Gone = true
	return []Event{event}
}

func (t *table[T]) keysOf(item T) []string {
	if t.keys == nil {
		return nil
	}
	return t.keys(item)
}

func (t *table[T]) event(ref cluster.Ref, item T) Event {
	event := Event{Topic: t.Topic, Ref: ref}
	if t.describe != nil {
		t.describe(item, &event)
	}
	return event
}

func (t *table[T]) fail(err error) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	news := t.err == nil || t.err.Error() != err.Error()
	t.err = err
	return news
}

func (t *table[T]) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tableHealth = tableHealth{}
}

func (t *table[T]) interrupt() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.current = false
}

func (t *table[T]) health() tableHealth {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.tableHealth
}

func (t *table[T]) get(ref cluster.Ref) (T, bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	item, ok := t.items[ref]
	return item, ok
}

// only returns the item of a table that selects one object by name.
func (t *table[T]) only() (T, bool) { return t.get(cluster.Ref{Namespace: t.Namespace, Name: t.Name}) }

func (t *table[T]) all() []T {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.Collect(maps.Values(t.items))
}

func (t *table[T]) lookup(key string) []T {
	t.mu.RLock()
	defer t.mu.RUnlock()
	items := make([]T, len(t.index[key]))
	for i, ref := range t.index[key] {
		items[i] = t.items[ref]
	}
	return items
}
