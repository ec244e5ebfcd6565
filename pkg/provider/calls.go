package provider

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// Calls paces, counts and reports one provider's requests. It outlives the Zone, so reopening resets no budget.
type Calls struct {
	limiter *rate.Limiter
	count   atomic.Int64
	observe func(Call)
}

// Call is one finished request.
type Call struct {
	Operation string
	Took      time.Duration
	Err       error
}

// NewCalls returns a gate with no limit. observe may be nil.
func NewCalls(observe func(Call)) *Calls {
	return &Calls{limiter: rate.NewLimiter(rate.Inf, 0), observe: observe}
}

// Limit sets our share of the service's rate. A provider calls it when it opens, before its first request.
func (c *Calls) Limit(perSecond float64, burst int) {
	if c.limiter.Limit() != rate.Limit(perSecond) {
		c.limiter = rate.NewLimiter(rate.Limit(perSecond), burst)
	}
}

// Do waits its turn and makes one request. operation is one of a few fixed words, such as "read" or "write".
// The request returns its error with the Kind already on it.
func (c *Calls) Do(ctx context.Context, operation string, request func() error) error {
	if err := c.limiter.Wait(ctx); err != nil {
		return err
	}
	c.count.Add(1)
	start := time.Now()
	err := request()
	// A request that we ended ourselves says nothing of the service.
	if c.observe != nil && (err == nil || !errors.Is(ctx.Err(), context.Canceled)) {
		c.observe(Call{Operation: operation, Took: time.Since(start), Err: err})
	}
	return err
}

// Count returns the number of requests so far.
func (c *Calls) Count() int64 { return c.count.Load() }

// Rate returns the limit in requests per second, and false when there is none.
func (c *Calls) Rate() (float64, bool) {
	return float64(c.limiter.Limit()), c.limiter.Limit() != rate.Inf
}
