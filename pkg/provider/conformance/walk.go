package conformance

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// patience is well over the minute that Route53 may take.
const patience = 3 * time.Minute

// walk takes the names of one case through a series of states.
type walk struct {
	*testing.T
	Subject
	base record.Name
	// names are all that the case has written to.
	names []record.Name
}

func (w *walk) name(labels string) record.Name { return w.base.Child(labels) }

func (w *walk) set(labels string, kind record.Type, values ...string) record.Set {
	return Set(w.name(labels), kind, values...)
}

// reach makes the case's names hold exactly these sets, and checks that a second pass would write nothing.
func (w *walk) reach(want ...record.Set) {
	w.Helper()
	for _, set := range want {
		if !slices.Contains(w.names, set.Name) {
			w.names = append(w.names, set.Name)
		}
	}
	if adapter, ok := w.Zone.(provider.Adapter); ok && len(want) > 0 {
		var err error
		if want, err = adapter.Adapt(w.Context(), want); err != nil {
			w.Fatalf("Adapt: %v", err)
		}
	}
	deletions, writes := diff(w.found(), want)
	if w.Zone.Info().Atomic {
		w.apply(slices.Concat(deletions, writes))
	} else {
		w.apply(deletions)
		w.apply(writes)
	}
	w.eventually(func() error {
		found := w.found()
		if extra, missing := diff(found, want); len(extra)+len(missing) > 0 {
			w.Fatalf("a second pass is not empty:\nfound %+v\nwant  %+v", describe(found), describe(want))
		}
		if slices.ContainsFunc(found, func(s record.Set) bool { return s.Stored.Unconfirmed || s.Stored.Fault != "" }) {
			return fmt.Errorf("a confirmed set still reads as unconfirmed or faulty: %v", found)
		}
		return nil
	})
	for _, set := range want {
		if set.Type != record.NS && !set.IsAlias() {
			w.awaitAnswer(set)
		}
	}
}

func describe(sets []record.Set) (lines []string) {
	for _, set := range sets {
		lines = append(lines, fmt.Sprintf("(%s %d %s %q %v)", set.Name, set.TTL, set.Type, set.Targets(), set.Options))
	}
	return lines
}

// found returns the sets at the case's names, but for those that make the domain a zone.
func (w *walk) found() []record.Set {
	w.Helper()
	return slices.DeleteFunc(Read(w, w.Zone, w.names...), func(s record.Set) bool { return s.Name == w.Domain && s.Type != record.A })
}

func diff(found, want []record.Set) (deletions, writes []record.Change) {
	found = slices.Clone(found)
	for _, after := range want {
		i := slices.IndexFunc(found, func(s record.Set) bool { return record.Compare(s, after) == 0 })
		if i < 0 {
			writes = append(writes, record.Change{After: &after})
			continue
		}
		if before := found[i]; !before.Satisfies(after) {
			writes = append(writes, record.Change{Before: &before, After: &after})
		}
		found = slices.Delete(found, i, i+1)
	}
	for _, before := range found {
		deletions = append(deletions, record.Change{Before: &before})
	}
	return deletions, writes
}

func (w *walk) apply(changes []record.Change) {
	w.Helper()
	size := w.Zone.Info().MaxChanges
	if size == 0 {
		size = len(changes) + 1
	}
	for batch := range slices.Chunk(changes, size) {
		receipt, err := w.Zone.Apply(w.Context(), batch)
		if err != nil {
			w.Fatalf("Apply: %v", err)
		}
		if receipt != "" {
			w.confirm(receipt)
		}
	}
}

func (w *walk) confirm(receipt provider.Receipt) {
	w.Helper()
	confirmer, ok := w.Zone.(provider.Confirmer)
	if !ok {
		w.Fatal("Apply gave a receipt, and the zone is no Confirmer")
	}
	w.eventually(func() error {
		done, err := confirmer.Confirm(w.Context(), receipt)
		if err == nil && !done {
			err = fmt.Errorf("write %s is not confirmed", receipt)
		}
		return err
	})
}

// awaitAnswer waits for the nameserver to give a set. For one with no values, it waits for no answer.
func (w *walk) awaitAnswer(want record.Set) {
	w.Helper()
	if w.Nameserver == "" {
		return
	}
	query := new(dns.Msg).SetQuestion(want.Name.FQDN(), dns.StringToType[string(want.Type)])
	w.eventually(func() error {
		reply, _, err := (&dns.Client{Net: "tcp"}).ExchangeContext(w.Context(), query, w.Nameserver)
		if err != nil {
			return err
		}
		got, _ := record.OfType(record.FromRRs(reply.Answer), want.Type)
		if !reply.Authoritative || got.TTL != want.TTL || !slices.Equal(got.Values, want.Values) {
			return fmt.Errorf("%s answers %v, want %v", w.Nameserver, describe([]record.Set{got}), describe([]record.Set{want}))
		}
		return nil
	})
}

func (w *walk) wantAbsent(names ...record.Name) {
	w.Helper()
	if found := Read(w, w.Zone, names...); len(found) > 0 {
		w.Errorf("names with no sets of their own read as %v", found)
	}
}

func (w *walk) eventually(check func() error) {
	w.Helper()
	deadline := time.Now().Add(patience)
	for pause := 5 * time.Millisecond; ; pause = min(pause*3/2, time.Second) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			w.Fatalf("gave up after %s: %v", patience, err)
		}
		time.Sleep(pause)
	}
}
