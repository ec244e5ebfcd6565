package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	// maxRounds bounds the rereads within one pass, when the zone keeps changing under us.
	maxRounds = 4
	// maxRefusals bounds the calls spent on finding which records a provider refuses, when it refuses them all.
	maxRefusals = 24
)

// Outcome is a step, and what came of it.
type Outcome struct {
	plan.Step
	// Err is why the step's changes were not all made.
	Err error
	// Receipt is set while the provider has yet to confirm the write.
	Receipt provider.Receipt
}

// Wrote reports whether the step had changes, and all were accepted.
func (o Outcome) Wrote() bool { return len(o.Changes) > 0 && o.Err == nil }

// converge reads, plans and applies, and goes round again for names that changed meanwhile.
// An error means that the provider cannot be used now; the outcomes, if any, say how far it got.
func converge(ctx context.Context, zone provider.Zone, request plan.Request, knownOurs map[record.Name]bool) ([]Outcome, error) {
	var outcomes []Outcome
	for round := range maxRounds {
		if round > 0 || request.Found == nil {
			if err := read(ctx, zone, &request, knownOurs); err != nil {
				return outcomes, err
			}
		}
		w := writer{zone: zone, info: zone.Info(), singly: round > 0}
		fresh := w.apply(ctx, plan.Make(request))
		again := slices.ContainsFunc(fresh, func(o Outcome) bool { return o.Again && o.Err == nil || provider.KindOf(o.Err) == provider.Stale })
		if outcomes = merge(outcomes, fresh); w.broken != nil || !again {
			return outcomes, w.broken
		}
	}
	return outcomes, nil
}

// merge keeps an earlier round's write as a name's outcome, where the later round only found it done or tidied its marker.
func merge(earlier, later []Outcome) []Outcome {
	wrote := map[record.Name]Outcome{}
	for _, outcome := range earlier {
		if outcome.Wrote() {
			wrote[outcome.Name] = outcome
		}
	}
	for i, outcome := range later {
		done := outcome.Verdict == plan.Right || outcome.Verdict == plan.Gone || outcome.Wrote()
		if first, ok := wrote[outcome.Name]; ok && done {
			first.Again, first.Marker = outcome.Again, outcome.Marker
			if outcome.Wrote() {
				first.After, first.Receipt = outcome.After, outcome.Receipt
			}
			later[i] = first
		}
	}
	return later
}

// writer applies one plan in as few calls as the provider allows, and keeps one bad record from holding up the rest.
type writer struct {
	zone provider.Zone
	info provider.Info
	// singly gives each change its own call at a zone that is not atomic, to find what it refused last round.
	singly bool

	failed   map[record.Name]error
	refusals int
	refusal  error
	// full is the provider's word that the zone takes no further set. No more is asked of it, so that others get their turn.
	full error
	// broken is an error that concerns the provider as a whole. Nothing is sent after it.
	broken error
}

func (w *writer) apply(ctx context.Context, steps []plan.Step) []Outcome {
	w.failed = map[record.Name]error{}
	outcomes := make([]Outcome, len(steps))
	var batch []*Outcome
	var size batchSize
	for i, step := range steps {
		if outcomes[i].Step = step; len(step.Changes) == 0 {
			continue
		}
		more := w.sizeOf(step)
		if len(batch) > 0 && (w.exceeds(size.plus(more)) || !w.info.Atomic && (w.singly || step.Phase() != batch[0].Phase())) {
			w.send(ctx, batch)
			batch, size = nil, batchSize{}
		}
		batch, size = append(batch, &outcomes[i]), size.plus(more)
	}
	w.send(ctx, batch)
	return outcomes
}

func (w *writer) send(ctx context.Context, batch []*Outcome) {
	if w.info.Atomic {
		w.sendAtomic(ctx, batch)
		return
	}
	// Within one call the order is the provider's, so each call takes only one change of each name.
	for wave := 0; ; wave++ {
		batch = slices.DeleteFunc(w.sendable(batch), func(o *Outcome) bool { return wave >= len(o.Changes) })
		if len(batch) == 0 {
			return
		}
		var changes []record.Change
		for _, outcome := range batch {
			changes = append(changes, outcome.Changes[wave])
		}
		receipt, err := w.call(ctx, changes)
		if err != nil && w.broken == nil && len(batch) > 1 {
			err = provider.Errorf(provider.Stale, "%w", err)
		}
		w.settle(batch, receipt, err)
	}
}

func (w *writer) sendAtomic(ctx context.Context, batch []*Outcome) {
	if batch = w.sendable(batch); len(batch) == 0 {
		return
	}
	var changes []record.Change
	for _, outcome := range batch {
		changes = append(changes, outcome.Changes...)
	}
	receipt, err := w.call(ctx, changes)
	if err == nil || w.broken != nil || len(batch) == 1 {
		w.settle(batch, receipt, err)
		return
	}
	// At a zone that is full, one small addition shows that sooner than halving does.
	if i := slices.IndexFunc(batch, isLeastAddition); i >= 0 && w.refusals == 1 && provider.KindOf(err) == provider.OverQuota {
		w.sendAtomic(ctx, batch[:i])
		w.sendAtomic(ctx, batch[i:i+1])
		w.sendAtomic(ctx, batch[i+1:])
		return
	}
	w.sendAtomic(ctx, batch[:len(batch)/2])
	w.sendAtomic(ctx, batch[len(batch)/2:])
}

// grows reports whether a step leaves the zone with more sets.
func grows(o *Outcome) bool {
	more := 0
	for _, change := range o.Changes {
		if change.Before == nil {
			more++
		} else if change.After == nil {
			more--
		}
	}
	return more > 0
}

// isLeastAddition reports whether a step could exceed no quota but the zone's own.
func isLeastAddition(o *Outcome) bool {
	return grows(o) && len(o.After) == 1 && len(o.After[0].Values) <= 1
}

// sendable fails the steps that cannot go ahead, and returns the rest.
func (w *writer) sendable(batch []*Outcome) []*Outcome {
	var rest []*Outcome
	for _, outcome := range batch {
		needed := slices.IndexFunc(outcome.Needs, func(name record.Name) bool { return w.failed[name] != nil })
		switch alone := []*Outcome{outcome}; {
		case outcome.Err != nil:
		case w.broken != nil:
			w.settle(alone, "", w.broken)
		case needed >= 0:
			name := outcome.Needs[needed]
			w.settle(alone, "", provider.Errorf(provider.KindOf(w.failed[name]), "it waits for %s, which could not be written", name))
		case w.full != nil && grows(outcome):
			w.settle(alone, "", w.full)
		case w.refusals >= maxRefusals:
			w.settle(alone, "", fmt.Errorf("not tried yet, because the provider refused many others: %w", w.refusal))
		default:
			rest = append(rest, outcome)
		}
	}
	return rest
}

func (w *writer) call(ctx context.Context, changes []record.Change) (provider.Receipt, error) {
	receipt, err := w.zone.Apply(ctx, changes)
	if isAboutRecords(err) {
		w.refusals, w.refusal = w.refusals+1, err
	} else if err != nil {
		err = fmt.Errorf("writing to the zone: %w", err)
		w.broken = err
	}
	return receipt, err
}

func isAboutRecords(err error) bool {
	kind := provider.KindOf(err)
	return kind == provider.Stale || kind == provider.Rejected || kind == provider.OverQuota
}

func (w *writer) settle(batch []*Outcome, receipt provider.Receipt, err error) {
	if len(batch) == 1 && errors.Is(err, w.refusal) && provider.KindOf(err) == provider.OverQuota && isLeastAddition(batch[0]) {
		w.full = err
	}
	for _, outcome := range batch {
		outcome.Receipt, outcome.Err, w.failed[outcome.Name] = receipt, err, err
	}
}

type batchSize struct{ changes, values, bytes int }

func (s batchSize) plus(other batchSize) batchSize {
	return batchSize{s.changes + other.changes, s.values + other.values, s.bytes + other.bytes}
}

func (w *writer) sizeOf(step plan.Step) batchSize {
	size := batchSize{changes: 1}
	if w.info.Atomic {
		size.changes = len(step.Changes)
	}
	for _, change := range step.Changes {
		for _, set := range []*record.Set{change.Before, change.After} {
			if set == nil {
				continue
			}
			values := set.Stored.Values
			if values == nil {
				values = set.ZoneValues()
			}
			size.values += max(len(values), 1)
			for _, value := range values {
				size.bytes += len(value) + w.info.NameBytes*len(set.Name)
			}
		}
	}
	return size
}

func (w *writer) exceeds(size batchSize) bool {
	over := func(count, limit int) bool { return limit > 0 && count > limit }
	return over(size.changes, w.info.MaxChanges) || over(size.values, w.info.MaxBatchValues) || over(size.bytes, w.info.MaxBatchBytes)
}
