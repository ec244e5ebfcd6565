package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// ErrCannotList is Markers's answer for a provider that has no way to list its zone.
var ErrCannotList = errors.New("the provider cannot list its zone")

// Once is a single pass over one zone, by the rules that the operator follows. The plugin's verbs are made of it.
type Once struct {
	Settings cluster.Settings
	View     v1alpha1.View
	// Sources are the DNSEndpoints of both views.
	Sources []*cluster.Source
	// Pins are those that the view's other providers hold. See Result.AddPins.
	Pins map[record.Name]record.Pin
	// Only, when it is not nil, limits the pass to these names, and the zone is not searched for orphans.
	Only []record.Name

	// Adopt and PinOrders are a person's word on some names.
	Adopt     []record.Name
	PinOrders map[record.Name]record.Pin
	// Consent says which waiting deletions may go ahead.
	Consent plan.Consent
	// RecentDeletions is how many names went within the hour.
	RecentDeletions int
}

// Result is what a pass found, and did.
type Result struct {
	// Outcomes are in the order of writing. After Plan, none has been applied.
	Outcomes []Outcome
	// Waiting are the deletions that need consent, or were given it.
	Waiting plan.Waiting
	// SweepErr is why the zone could not be searched for orphans.
	SweepErr error
}

// AddPins adds what this zone knows of pins to what the view's other zones know.
func (r Result) AddPins(pins map[record.Name]record.Pin) {
	for _, outcome := range r.Outcomes {
		if outcome.Marker.Pin.Supersedes(pins[outcome.Name]) {
			pins[outcome.Name] = outcome.Marker.Pin
		}
	}
}

// Plan says what Apply would do, and writes nothing.
func (o Once) Plan(ctx context.Context, zone provider.Zone) (Result, error) {
	request, result, err := o.prepare(ctx, zone)
	if err != nil {
		return Result{}, err
	}
	for _, step := range plan.Make(request) {
		result.Outcomes = append(result.Outcomes, Outcome{Step: step})
	}
	return result, nil
}

// Apply plans afresh, and writes. A record that fails has its Outcome's Err; an error is the provider's as a whole.
func (o Once) Apply(ctx context.Context, zone provider.Zone) (Result, error) {
	request, result, err := o.prepare(ctx, zone)
	if err != nil {
		return Result{}, err
	}
	result.Outcomes, err = converge(ctx, zone, request, nil)
	return result, err
}

// prepare reads the zone, and decides which deletions may go ahead.
func (o Once) prepare(ctx context.Context, zone provider.Zone) (plan.Request, Result, error) {
	views := newLedgers()
	droppedBy := map[record.Name][]string{}
	for _, source := range o.Sources {
		views[source.View].replace(source.Name, source)
		for _, name := range source.Dropped {
			if source.View == o.View {
				droppedBy[name] = append(droppedBy[name], source.Name)
			}
		}
	}
	view := views[o.View]
	maps.Copy(view.pins, o.Pins)
	var result Result
	names := slices.Clone(o.Only)
	if o.Only == nil {
		names = slices.Concat(slices.Collect(maps.Keys(view.claimants)), slices.Collect(maps.Keys(droppedBy)), slices.Collect(maps.Keys(o.Pins)))
		var marked []record.Name
		marked, result.SweepErr = listAll(ctx, zone, oursBy(o.Settings))
		names = append(names, marked...)
	}
	slices.Sort(names)
	request := views.request(o.Settings, o.View)
	for _, name := range slices.Compact(names) {
		item := view.item(name)
		item.DroppedBy, item.Adopt = droppedBy[name], slices.Contains(o.Adopt, name)
		if order, ok := o.PinOrders[name]; ok {
			item.PinOrder = &order
		}
		if item.Source == nil || !item.Source.Paused || item.PinOrder != nil {
			request.Items = append(request.Items, item)
		}
	}
	if err := read(ctx, zone, &request, nil); err != nil {
		return request, result, err
	}
	result.Waiting = o.clear(&request, zone.Info().ID, len(view.claimants))
	return request, result, nil
}

func (o Once) clear(request *plan.Request, zoneID string, wanted int) plan.Waiting {
	var deletions []plan.Deletion
	for _, step := range plan.Make(*request) {
		if step.Verdict == plan.Unwanted {
			deletions = append(deletions, deletionOf(step))
		}
	}
	cleared, waiting := plan.Stop(o.Settings, request.Source, zoneID, deletions, wanted, o.RecentDeletions)
	confirmed := map[record.Name]string{}
	for _, deletion := range waiting.Deletions {
		if o.Consent.Covers(deletion.Name, waiting.ID) {
			confirmed[deletion.Name] = deletion.Marker
		}
	}
	for i, item := range request.Items {
		request.Items[i].ClearedFor, request.Items[i].Confirmed = cleared[item.Name], confirmed[item.Name]
	}
	return waiting
}

func deletionOf(step plan.Step) plan.Deletion {
	return plan.Deletion{Name: step.Name, Source: step.SeenBy, Marker: step.Marker.String()}
}

// Markers returns every name in a zone that an owner has marked.
func Markers(ctx context.Context, zone provider.Zone, owner string) ([]record.Name, error) {
	return listAll(ctx, zone, func(_ record.Name, marker record.Marker) bool { return marker.Owner == owner })
}

func listAll(ctx context.Context, zone provider.Zone, picks markerFilter) ([]record.Name, error) {
	lister, ok := zone.(provider.Lister)
	if !ok {
		return nil, ErrCannotList
	}
	var names []record.Name
	for cursor := ""; ; {
		page, next, err := listMarked(ctx, lister, cursor, picks)
		if names, cursor = append(names, page...), next; err != nil || next == "" {
			return names, err
		}
	}
}

// Await waits until the provider has confirmed each write, and the nameservers give each published name's answers.
// When the context ends first, the error says what was still missing.
func Await(ctx context.Context, zone provider.Zone, nameservers []string, outcomes []Outcome) error {
	confirmed := map[provider.Receipt]bool{"": true}
	var missing error
	check := func(outcome Outcome) error {
		if confirmer, ok := zone.(provider.Confirmer); ok && !confirmed[outcome.Receipt] {
			done, err := confirmer.Confirm(ctx, outcome.Receipt)
			if confirmed[outcome.Receipt] = done; !done {
				return errors.Join(errors.New("the provider has not confirmed the write"), err)
			}
		}
		if outcome.Err == nil && (outcome.Verdict == plan.Right || outcome.Verdict == plan.Write) {
			return checkAnswers(ctx, nameservers, outcome.After)
		}
		return nil
	}
	pace := wait.Backoff{Duration: 20 * time.Millisecond, Factor: 1.6, Steps: 20, Cap: 3 * time.Second}
	err := pace.DelayFunc().Until(ctx, true, true, func(context.Context) (bool, error) {
		for ; len(outcomes) > 0; outcomes = outcomes[1:] {
			if err := check(outcomes[0]); err != nil {
				missing = fmt.Errorf("%s: %w", outcomes[0].Name, err)
				if isAboutRecords(err) {
					return false, missing
				}
				return false, nil
			}
		}
		return true, nil
	})
	if err != nil && missing != nil {
		return missing
	}
	return err
}
