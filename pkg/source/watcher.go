package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
)

// errRelist ends a watch that cannot carry on from where it was.
var errRelist = errors.New("the watch must start afresh")

// Watcher keeps a State current from an API server.
//
// It is not an informer, for two reasons. It lists afresh after any break, because a watch that resumes after
// an etcd restore waits in silence for a version that the server has forgotten. And it never holds whole objects.
type Watcher struct {
	state  *State
	client *Client
	handle func(Event)

	mu      sync.Mutex
	topics  []Topic
	running map[feed]*follower
	changed chan struct{}
}

type follower struct {
	stop context.CancelFunc
	done chan struct{}
}

// NewWatcher returns a Watcher that follows nothing yet. handle is called after each change to the State, from
// several goroutines, and in order for any one resource. It must not block for long.
func NewWatcher(state *State, client *Client, handle func(Event)) *Watcher {
	return &Watcher{state: state, client: client, handle: handle, running: map[feed]*follower{}, changed: make(chan struct{}, 1)}
}

// Follow sets the topics to keep current. It may be called again at any time.
func (w *Watcher) Follow(topics ...Topic) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.topics = slices.Clone(topics)
	if slices.ContainsFunc(w.state.feeds, func(f feed) bool { return f.resource().Optional && slices.Contains(topics, f.resource().Topic) }) {
		w.topics = append(w.topics, definitions)
	}
	w.poke()
}

func (w *Watcher) poke() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// Run follows the topics until the context ends. While the API server is away it waits, and the State stays as it was.
func (w *Watcher) Run(ctx context.Context) {
	for {
		select {
		case <-w.changed:
			w.adjust(ctx)
		case <-ctx.Done():
			for f := range w.running {
				w.halt(f)
			}
			return
		}
	}
}

// adjust starts and stops followers to match the topics and the APIs that are installed.
func (w *Watcher) adjust(ctx context.Context) {
	w.mu.Lock()
	topics := w.topics
	w.mu.Unlock()
	for _, f := range w.state.feeds {
		r := f.resource()
		switch {
		case !slices.Contains(topics, r.Topic):
			w.halt(f)
			f.forget()
		case r.Optional && !w.state.Known(definitions):
		case r.Optional && !w.state.HasAPI(r.CRDName()):
			w.halt(f)
			w.report(empty(f))
		case w.running[f] == nil:
			f.forget()
			followCtx, stop := context.WithCancel(ctx)
			running := &follower{stop: stop, done: make(chan struct{})}
			w.running[f] = running
			go func() {
				defer close(running.done)
				w.follow(followCtx, f)
			}()
		}
	}
}

func empty(f feed) []Event {
	events, _ := f.replace(func(func(Object, error) bool) {}) // An empty list cannot fail.
	return events
}

func (w *Watcher) halt(f feed) {
	if running := w.running[f]; running != nil {
		running.stop()
		<-running.done
		delete(w.running, f)
	}
}

func (w *Watcher) report(events []Event) {
	for _, event := range events {
		if event.Topic == definitions || event.Topic == Health {
			w.poke()
			event = Event{Topic: Health}
		}
		w.handle(event)
	}
}

func (w *Watcher) follow(ctx context.Context, f feed) {
	newBackoff := func() wait.Backoff {
		return wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 10, Cap: 3 * time.Second}
	}
	backoff, unserved := newBackoff(), false
	for {
		var at position
		started := time.Now()
		events, err := f.replace(w.client.list(ctx, f.resource(), &at))
		// An API that serves none of our versions must not keep us from the others.
		if unserved = (unserved || !f.health().known) && f.resource().Optional && apierrors.IsNotFound(err); unserved && !f.health().known {
			events = empty(f)
		}
		w.report(events)
		for err == nil {
			err = w.watch(ctx, f, &at)
		}
		if ctx.Err() != nil {
			return
		}
		if f.health().current && !unserved {
			f.interrupt()
			w.handle(Event{Topic: Health})
		}
		if !errors.Is(err, errRelist) && f.fail(err) {
			logr.FromContextOrDiscard(ctx).Info("Cannot read from the API server; what is known stays in use", "cause", err.Error())
			w.handle(Event{Topic: Health})
		}
		if time.Since(started) > time.Minute {
			backoff = newBackoff()
		}
		select {
		case <-time.After(backoff.Step()):
		case <-ctx.Done():
			return
		}
	}
}

// watch applies events until the server ends the watch at its time, which is no error.
func (w *Watcher) watch(ctx context.Context, f feed, at *position) error {
	const timeout = 5 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, timeout+time.Minute)
	defer cancel()
	started, r := time.Now(), f.resource()
	stream, err := metadataOnly(w.client.request(r, at.version), r, "PartialObjectMetadata").MaxRetries(0).
		Param("watch", "true").Param("allowWatchBookmarks", "true").Param("resourceVersion", at.resourceVersion).
		Param("timeoutSeconds", fmt.Sprint(timeout.Seconds())).Stream(ctx)
	if err != nil {
		return fmt.Errorf("watching %s: %w", r.Plural, err)
	}
	defer stream.Close()
	for decoder := json.NewDecoder(stream); ; {
		var message struct {
			Type   watch.EventType `json:"type"`
			Object json.RawMessage `json:"object"`
		}
		err := decoder.Decode(&message)
		if errors.Is(err, io.EOF) && time.Since(started) >= timeout {
			return nil
		}
		if err != nil || message.Type == watch.Error {
			return errRelist
		}
		object, err := ParseObject(message.Object)
		var events []Event
		switch {
		case err != nil || message.Type == watch.Bookmark:
		case message.Type == watch.Deleted:
			events, err = f.remove(object)
		default:
			events, err = f.put(object)
		}
		if err != nil {
			return err
		}
		at.resourceVersion = object.ResourceVersion
		w.report(events)
	}
}
