package publish

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// smallZone has room for so many more sets.
type smallZone struct {
	provider.Zone
	room, calls int
}

func (z *smallZone) Apply(_ context.Context, changes []record.Change) (provider.Receipt, error) {
	z.calls++
	more := len(slices.DeleteFunc(slices.Clone(changes), func(c record.Change) bool { return c.Before != nil }))
	if more > z.room {
		return "", provider.Errorf(provider.OverQuota, "full")
	}
	z.room -= more
	return "", nil
}

func TestAFullZoneCostsFewCallsAndHoldsUpNoChange(t *testing.T) {
	for room, mostCalls := range map[int]int{0: 3, 40: 20} {
		var steps []plan.Step
		for i := range 200 {
			set := record.Set{Name: record.Name(fmt.Sprint("h", i)), Type: record.A, Values: []string{"192.0.2.1"}}
			steps = append(steps, plan.Step{Name: set.Name, Verdict: plan.Write, After: []record.Set{set}, Changes: []record.Change{{After: &set}}})
		}
		last := &steps[len(steps)-1].Changes[0]
		last.Before = last.After
		zone := &smallZone{room: room}
		outcomes := (&writer{zone: zone, info: provider.Info{Atomic: true}}).apply(t.Context(), steps)
		written := slices.DeleteFunc(slices.Clone(outcomes), func(o Outcome) bool { return provider.KindOf(o.Err) == provider.OverQuota })
		if zone.calls > mostCalls || len(written) != room+1 || !outcomes[len(outcomes)-1].Wrote() {
			t.Errorf("with room for %d, %d calls wrote %d names, and the change gave %v", room, zone.calls, len(written), outcomes[len(outcomes)-1].Err)
		}
	}
}
