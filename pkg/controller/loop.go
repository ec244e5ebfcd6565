package controller

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
)

// loop reconciles objects by name, one worker at a time for each, and retries failures.
type loop struct {
	workqueue.TypedRateLimitingInterface[string]
	reconcile func(ctx context.Context, name string) error
	workers   int
}

func newLoop(reconcile func(context.Context, string) error, workers int) *loop {
	retries := workqueue.NewTypedItemExponentialFailureRateLimiter[string](10*time.Millisecond, 10*time.Second)
	return &loop{TypedRateLimitingInterface: workqueue.NewTypedRateLimitingQueue(retries), reconcile: reconcile, workers: workers}
}

func (l *loop) run(ctx context.Context) {
	var workers sync.WaitGroup
	for range l.workers {
		workers.Go(func() {
			for name, closed := l.Get(); !closed && ctx.Err() == nil; name, closed = l.Get() {
				l.work(ctx, name)
			}
		})
	}
	<-ctx.Done()
	l.ShutDown()
	workers.Wait()
}

func (l *loop) work(ctx context.Context, name string) {
	defer l.Done(name)
	err := l.reconcile(ctx, name)
	if err == nil {
		l.Forget(name)
		return
	}
	if !isRace(err) && ctx.Err() == nil {
		logr.FromContextOrDiscard(ctx).Error(err, "Will try again", "object", name)
	}
	l.AddRateLimited(name)
}

// isRace reports whether a write failed only because our view of the object was a moment old.
func isRace(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}
