package agent

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/daemon"
	"github.com/master-dns/master-dns-operator/pkg/snapshot"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

// readFiles works out the records of -f as the operator would. On an error the memory stays as it was.
func (a *agent) readFiles(ctx context.Context) error {
	objects, err := source.ReadFiles(a.Files, nil)
	if err != nil {
		return err
	}
	state, err := source.FromObjects(objects)
	if err != nil {
		return err
	}
	settings, err := state.Settings()
	if err != nil {
		return fmt.Errorf("%s: %w", strings.Join(a.Files, ", "), err)
	}
	outcome, err := state.WantedAll(source.Circumstances{Settings: settings, Now: time.Now(), Last: func(name string) v1alpha1.DNSEndpointSpec {
		if e := a.memory.entries[name]; e != nil && e.fromFile {
			return e.stored().Spec
		}
		return v1alpha1.DNSEndpointSpec{}
	}})
	if err != nil {
		return err
	}
	for _, warning := range source.Ignored(objects) {
		daemon.Warn(ctx, warning)
	}
	config := *state.Config()
	config.Status.Discovered = state.Discover()
	if err := a.memory.setConfig(&config, true); err != nil {
		return err
	}
	a.memory.observeFiles(outcome.Endpoints)
	log := logr.FromContextOrDiscard(ctx)
	if masters := a.memory.entries[v1alpha1.Masters]; masters != nil && !masters.fromFile {
		log.Info("The cluster's own records are known, and outrank the file's")
		return nil
	}
	for _, wanted := range outcome.Wanted {
		for _, note := range wanted.Notes {
			log.Info("A note on the file", "note", note)
		}
	}
	return nil
}

// readSnapshot fills the memory. A snapshot that cannot be read is set aside, so that the next one does not destroy it.
func (a *agent) readSnapshot(ctx context.Context) {
	stored, err := snapshot.Read(a.StateDir)
	if err != nil {
		aside := snapshot.Path(a.StateDir) + ".unreadable"
		if os.Rename(snapshot.Path(a.StateDir), aside) == nil {
			err = fmt.Errorf("%w; it is now %s, and the cluster or -f will give a new one", err, aside)
		}
	}
	a.report(ctx, snapshotInput, err)
	if len(a.Files) == 0 {
		for _, object := range stored.Endpoints {
			delete(object.Annotations, originAnnotation)
		}
	}
	a.memory, err = restoreMemory(stored)
	a.report(ctx, configInput, err)
}

// saveSnapshots writes each memory that it is given, or the latest if it falls behind, until the channel closes.
func (a *agent) saveSnapshots(ctx context.Context, memories <-chan memory) {
	writer := snapshot.Writer{Dir: a.StateDir}
	for m := range memories {
		for started := time.Now(); ; {
			err := writer.Write(m.snapshot())
			a.report(ctx, snapshotInput, err)
			// A large snapshot is slow to write, and must not take more than a tenth of a core from the answers.
			pause := 10 * time.Since(started)
			if err != nil {
				pause = retryPause
			}
			select {
			case <-time.After(min(pause, retryPause)):
			case <-ctx.Done():
			}
			if err == nil || ctx.Err() != nil || len(memories) > 0 {
				break
			}
		}
	}
}

const retryPause = 5 * time.Second

// readPins takes in the pin file. If that is broken, the pins stay as they were.
func (a *agent) readPins(ctx context.Context) {
	pins, err := snapshot.Pins(a.StateDir)
	if a.report(ctx, pinsInput, err); err == nil {
		a.pins = pins
	}
}

// lapsePins ends the pins that the Machines have overtaken. Only their present word counts: a pin that agrees with
// the snapshot still guards against an API server that returns with stale Machines.
func (a *agent) lapsePins(ctx context.Context) {
	if a.hasCluster() && !a.kube.isCurrent() {
		return
	}
	for name, pin := range a.pins {
		claim, e := a.memory.stated(name)
		if claim == nil || e.fromFile && a.hasCluster() {
			continue
		}
		lapses := pin.Lapses(claim.Sets, claim.Holder)
		// One pin that a person makes both here and at the providers must not end itself.
		inZones := e.stated.Pins[name]
		if replaced := inZones.Supersedes(pin) && !slices.Equal(inZones.Targets.Strings(), pin.Targets.Strings()); !lapses && !replaced {
			continue
		}
		if lapses && slices.Contains(e.behind, name) {
			a.memory.accept(e, name)
		}
		delete(a.pins, name)
		a.report(ctx, pinsInput, snapshot.Lapse(a.StateDir, name, pin))
		logr.FromContextOrDiscard(ctx).Info("A pin has lapsed", "name", name)
	}
}

// warnOfDifferences says once where the answers are not simply what is stated.
func (a *agent) warnOfDifferences(ctx context.Context, before memory) {
	for name, e := range a.memory.entries {
		old := before.entries[name]
		if old == nil {
			old = &entry{served: e.served}
		}
		if e == old {
			continue
		}
		object := slog.String("object", name)
		if len(e.kept) > len(old.kept) && !old.fromFile {
			daemon.Warn(ctx, "Names have gone with no deletion seen, and are still served; to end that, list them in the config's annotation "+
				v1alpha1.ForgetAnnotation, object, slog.Int("names", len(e.kept)))
		}
		if len(e.behind) > len(old.behind) {
			daemon.Warn(ctx, "The cluster has gone back to an older Machine, and the newer stays; if the older is right, adopt or pin the name",
				object, slog.Any("names", e.behind))
		}
		if problems := e.served.Problems; len(problems) > 0 && (old.stated == nil || len(problems) > len(old.served.Problems)) {
			daemon.Warn(ctx, "Endpoints are invalid, and are not served", object, slog.Int("count", len(problems)),
				slog.String("first", problems[0].Name+": "+problems[0].Err.Error()))
		}
	}
}
