package route53

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// Every client in the account shares its rate, which may be as low as 5 requests a second.
	// One provider takes less than all of ours, so that a busy one leaves room for the others.
	requestsPerSecond, requestBurst             = 2.5, 10
	sharedRequestsPerSecond, sharedRequestBurst = 4, 20
	// The account's bucket of record changes holds 1,500 and gains 100 a second.
	changesPerSecond, changeBurst = 90, 1400
)

// budget is this process's share of an account's rates. It outlives each zone, so reopening one refills nothing.
type budget struct{ requests, changes *rate.Limiter }

// budgets are by endpoint. Credentials do not say whose account they are, so all may be the same one's.
var budgets sync.Map

func budgetAt(endpoint string) budget {
	shared, _ := budgets.LoadOrStore(endpoint, budget{
		requests: rate.NewLimiter(sharedRequestsPerSecond, sharedRequestBurst), changes: rate.NewLimiter(changesPerSecond, changeBurst),
	})
	return shared.(budget)
}

func (z *zone) Delay(changes int) time.Duration {
	lacking := max(float64(min(changes, changeBurst))-z.budget.changes.Tokens(), 0)
	return time.Duration(lacking / changesPerSecond * float64(time.Second))
}
