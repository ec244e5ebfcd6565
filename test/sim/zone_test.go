package sim_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const apex record.Name = "example.test"

// zoneKinds are the ways in which real services take a write.
var zoneKinds = []provider.Info{
	{Atomic: true},                // RFC 2136
	{Atomic: true, MaxChanges: 7}, // Route53, with batches small enough to fill
	{MaxChanges: 1},               // Designate
	{},                            // a webhook
}

// stored is a set, with what the judge knows of it. Nothing here comes from a marker.
type stored struct {
	record.Set
	owner party
	// written is the value that its owner last wrote, and edited says that a person has been at the name since.
	written []string
	edited  bool
}

// zone is one service's records, and its faults.
type zone struct {
	h    *history
	view v1alpha1.View
	info provider.Info
	sets map[record.Name][]stored

	// Until faultEnds, every call fails with faultKind.
	faultEnds time.Time
	faultKind provider.Kind
	// The next write loses its reply, or is overtaken by this.
	losesReply bool
	overtaker  func()

	calls  []time.Time
	writes int
}

func (z *zone) get(name record.Name, kind record.Type) *stored {
	if i := slices.IndexFunc(z.sets[name], func(s stored) bool { return s.Type == kind }); i >= 0 {
		return &z.sets[name][i]
	}
	return nil
}

func (z *zone) remove(name record.Name, kind record.Type) {
	if z.sets[name] = slices.DeleteFunc(z.sets[name], func(s stored) bool { return s.Type == kind }); len(z.sets[name]) == 0 {
		delete(z.sets, name)
	}
}

func (z *zone) put(set record.Set, owner party) {
	z.remove(set.Name, set.Type)
	z.sets[set.Name] = append(z.sets[set.Name], stored{Set: set, owner: owner, written: set.Values})
}

func (z *zone) all() []stored {
	var all []stored
	for _, name := range slices.Sorted(maps.Keys(z.sets)) {
		all = append(all, z.sets[name]...)
	}
	return all
}

func (z *zone) resolves(name record.Name) bool {
	return slices.ContainsFunc(z.sets[name], func(s stored) bool { return s.Type.IsHost() })
}

// fits reports whether DNS lets a set of this type join a name.
func (z *zone) fits(name record.Name, kind record.Type) bool {
	return !slices.ContainsFunc(z.sets[name], func(s stored) bool { return s.Type == kind || s.Type == record.CNAME || kind == record.CNAME })
}

// change makes one change. Only an atomic zone compares values; the others know a set by its name and type.
func (z *zone) change(c record.Change, by party) error {
	subject := c.Subject()
	switch found := z.get(subject.Name, subject.Type); {
	case c.Before == nil && !z.fits(subject.Name, subject.Type), c.Before != nil && found == nil,
		c.Before != nil && z.info.Atomic && !slices.Equal(found.Values, c.Before.Values):
		return provider.Errorf(provider.Stale, "%s has changed", subject.Name)
	case c.After == nil:
		z.remove(subject.Name, subject.Type)
	default:
		z.put(*c.After, by)
	}
	return nil
}

// transact makes all the changes or none, and has the judge look at the result.
func (z *zone) transact(changes []record.Change, by *operator) error {
	before := *z
	z.sets = maps.Clone(z.sets)
	for _, c := range changes {
		name := c.Subject().Name
		z.sets[name] = slices.Clone(z.sets[name])
		if err := z.change(c, by.party); err != nil {
			z.sets = before.sets
			return err
		}
	}
	for _, c := range changes {
		by.hasWanted[c.Subject().String()] = by.hasWanted[c.Subject().String()] || c.After != nil
	}
	z.writes++
	z.h.logf("%s writes to %s: %v", by.party, z.info.ID, changeList(changes))
	z.h.judge(write{by: by, before: &before, after: z, changes: changes})
	return nil
}

// connection is a zone as one operator sees it.
type connection struct {
	*zone
	by *operator
}

var errCrashed = errors.New("the process is dead")

func (c connection) call() error {
	if c.by.crashed {
		return errCrashed
	}
	c.calls = append(c.calls, c.h.now)
	if c.h.now.Before(c.faultEnds) {
		return provider.Errorf(c.faultKind, "the service is %s", c.faultKind)
	}
	return nil
}

func (c connection) Info() provider.Info { return c.info }

func (c connection) Read(_ context.Context, names []record.Name) ([]record.Set, error) {
	var sets []record.Set
	for _, name := range names {
		for _, s := range c.sets[name] {
			sets = append(sets, s.Set)
		}
	}
	return sets, c.call()
}

func (c connection) List(_ context.Context, cursor string) (sets []record.Set, next string, _ error) {
	const pageSize = 20
	for _, s := range c.all() {
		if string(s.Name) < cursor {
			continue
		}
		if len(sets) >= pageSize && sets[len(sets)-1].Name != s.Name {
			return sets, string(s.Name), c.call()
		}
		sets = append(sets, s.Set)
	}
	return sets, "", c.call()
}

func (c connection) Apply(_ context.Context, changes []record.Change) (provider.Receipt, error) {
	if overtake := c.overtaker; overtake != nil {
		c.overtaker = nil
		overtake()
	}
	if err := c.call(); err != nil {
		return "", err
	}
	transactions := [][]record.Change{changes}
	if !c.info.Atomic {
		transactions = slices.Collect(slices.Chunk(changes, 1))
		c.h.random.Shuffle(len(transactions), func(i, j int) { transactions[i], transactions[j] = transactions[j], transactions[i] })
	}
	for _, transaction := range transactions {
		if err := c.transact(transaction, c.by); err != nil {
			return "", err
		}
		if c.by.writesLeft--; c.by.writesLeft == 0 {
			c.by.crashed = true
			return "", errCrashed
		}
		if c.losesReply && c.h.chance(2) {
			c.losesReply = false
			return "", errors.New("the reply was lost")
		}
	}
	return provider.Receipt(strconv.FormatInt(c.h.now.UnixMilli(), 10)), nil
}

// Confirm takes a write to be served a second after it was accepted.
func (c connection) Confirm(_ context.Context, receipt provider.Receipt) (bool, error) {
	if err := c.call(); err != nil {
		return false, err
	}
	accepted, err := strconv.ParseInt(string(receipt), 10, 64)
	return c.h.now.Sub(time.UnixMilli(accepted)) >= time.Second, err
}
