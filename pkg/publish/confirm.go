package publish

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	waitsForProvider = "written; waiting for the provider to confirm"
	handedOver       = "handed over to external-dns; set the provider's nameservers to have it checked"
	// receiptLife is when we stop asking about a write, and read its names again.
	receiptLife   = 10 * time.Minute
	parallelAsks  = 16
	firstConfirm  = 100 * time.Millisecond
	latestConfirm = 5 * time.Second
)

// receipts are the writes that the provider has yet to confirm, oldest first. Only the oldest is asked about,
// so a stream of writes costs no stream of polls.
type receipts struct {
	pending   []pendingWrite
	confirmAt time.Time
	polls     int
}

type pendingWrite struct {
	receipt provider.Receipt
	names   []record.Name
	at      time.Time
}

func (q *queue) awaitReceipt(receipt provider.Receipt, name record.Name) {
	if last := len(q.pending) - 1; last >= 0 && q.pending[last].receipt == receipt {
		// A provider may give two writes of one name the same receipt.
		if !slices.Contains(q.pending[last].names, name) {
			q.pending[last].names = append(q.pending[last].names, name)
		}
		return
	}
	now := q.p.now()
	if len(q.pending) == 0 {
		q.confirmAt, q.polls = now.Add(firstConfirm), 0
	}
	q.pending = append(q.pending, pendingWrite{receipt: receipt, names: []record.Name{name}, at: now})
}

func (q *queue) waitingFor(write pendingWrite) []record.Name {
	return slices.DeleteFunc(slices.Clone(write.names), func(name record.Name) bool {
		return q.entries[name] == nil || q.entries[name].receipt != write.receipt
	})
}

func (q *queue) nextConfirmation() time.Time {
	for len(q.pending) > 0 && len(q.waitingFor(q.pending[0])) == 0 {
		q.pending = q.pending[1:]
	}
	if len(q.pending) == 0 {
		return time.Time{}
	}
	return q.confirmAt
}

func (q *queue) confirm(ctx context.Context) {
	write, done := q.pending[0], true
	var err error
	confirmer, confirms := q.zone.(provider.Confirmer)
	if confirms && !q.unlocked(ctx, func(ctx context.Context) { done, err = confirmer.Confirm(ctx, write.receipt) }) {
		return
	}
	now := q.p.now()
	if q.confirmAt, q.polls = now.Add(q.p.backoff(2*firstConfirm, latestConfirm, q.polls)), q.polls+1; done {
		q.confirmAt, q.polls = now, 0
	}
	for _, name := range q.waitingFor(write) {
		switch e := q.entries[name]; {
		case done:
			e.receipt = ""
			q.advance(name)
		case isAboutRecords(err) || now.Sub(write.at) > receiptLife:
			e.receipt = ""
			q.retry(name, v1alpha1.Failed, "the provider did not confirm the write"+cause(err))
		case e.expect != nil && e.message != waitsForProvider+cause(err):
			e.message = waitsForProvider + cause(err)
		default:
			continue
		}
		q.announce(name)
	}
}

func cause(err error) string {
	if err == nil {
		return ""
	}
	return ": " + err.Error()
}

// advance moves a name that the zone has right through what it still waits for.
func (q *queue) advance(name record.Name) {
	switch e := q.entries[name]; {
	case e.expect == nil && !e.released:
	case e.receipt != "":
		if e.state != v1alpha1.Pending || e.message == "" {
			q.settle(e, v1alpha1.Pending, waitsForProvider)
		}
	case e.released:
		q.settle(e, v1alpha1.Published, "")
		q.forget(name)
	case len(q.target.Nameservers) > 0:
		q.asking.set(name, q.p.now())
		signal(q.questions)
	case q.info.HandsOver:
		e.expect = nil
		q.settle(e, v1alpha1.Published, handedOver)
	default:
		e.expect = nil
		q.settle(e, v1alpha1.Published, "")
	}
}

// ask checks the nameservers' answers for the names that are due. It has a goroutine of its own,
// so that a silent nameserver delays no write.
func (q *queue) ask(ctx context.Context) time.Time {
	type question struct {
		name    record.Name
		version int
		sets    []record.Set
		err     error
	}
	var questions []*question
	q.p.mu.Lock()
	servers := q.target.Nameservers
	for _, name := range q.asking.take(q.p.now(), maxChunk) {
		if e := q.entries[name]; e != nil && e.expect != nil {
			questions = append(questions, &question{name: name, version: e.version, sets: e.expect})
		}
	}
	q.p.mu.Unlock()

	var group errgroup.Group
	group.SetLimit(parallelAsks)
	for _, asked := range questions {
		group.Go(func() error {
			asked.err = checkAnswers(ctx, servers, asked.sets)
			return nil
		})
	}
	_ = group.Wait() // Each question keeps its own error.

	q.p.mu.Lock()
	defer q.p.mu.Unlock()
	for _, asked := range questions {
		e := q.entries[asked.name]
		if e == nil || e.version != asked.version || e.expect == nil || e.receipt != "" {
			continue
		}
		before := *e
		if asked.err == nil {
			e.expect = nil
			q.settle(e, v1alpha1.Published, "")
		} else {
			q.asking.set(asked.name, q.p.now().Add(q.p.backoff(10*time.Millisecond, latestConfirm, e.failures)))
			// One lost packet is no news about a name that was right.
			if e.failures++; e.state != v1alpha1.Published || e.failures > 1 {
				q.settle(e, v1alpha1.Pending, asked.err.Error())
			}
		}
		if before.state != e.state || before.message != e.message {
			q.announce(asked.name)
		}
	}
	return q.asking.next
}
