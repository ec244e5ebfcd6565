// Package route53model is a strict model of Route53 and of the two STS calls that lead to it. The real SDK talks
// to it over loopback. It follows AWS's documentation, and shares no code with the provider that it tests.
package route53model

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// The credentials that a new Model accepts. Only the key's ID is checked.
const (
	AccessKeyID     = "AKIAMODEL"
	SecretAccessKey = "model-secret-key"
)

// The actions that tests most often count.
const (
	Read    = "ListResourceRecordSets"
	Write   = "ChangeResourceRecordSets"
	Confirm = "GetChange"
)

// Call is one request.
type Call struct {
	At     time.Time
	Action string
	// ZoneID is empty for an action on no zone.
	ZoneID      string
	AccessKeyID string
	// Role is the ARN that the key came from, if it was assumed.
	Role string
	// Sets is how many sets a read returned, and Error the code of a refusal. A fault hook sees neither.
	Sets  int
	Error string
}

// Batch is an accepted write.
type Batch struct {
	At      time.Time
	Zone    *Zone
	Changes []Change
}

// Fault is what goes wrong with one request.
type Fault int

const (
	// NoFault serves the request.
	NoFault Fault = iota
	// Throttle answers 400 Throttling.
	Throttle
	// Outage answers 503.
	Outage
	// Deny answers 403 AccessDenied.
	Deny
	// Hang answers nothing until the client gives up.
	Hang
	// LoseReply serves the request and then drops the connection.
	LoseReply
)

// Rates are an account's token buckets: one for each action's requests, and one for record changes.
type Rates struct {
	Requests, Changes         rate.Limit
	RequestBurst, ChangeBurst int
}

// RealRates returns the service's limits.
func RealRates() Rates { return Rates{Requests: 10, RequestBurst: 50, Changes: 100, ChangeBurst: 1500} }

// Model is one AWS account. Its methods are safe to call while it serves.
type Model struct {
	// URL is the endpoint of both Route53 and STS.
	URL string

	mux     *http.ServeMux
	closing chan struct{}

	mu        sync.Mutex
	zones     []*Zone
	keys      map[string]string // From key ID to role.
	roles     map[string]string // From ARN to web identity token.
	calls     []Call
	batches   []Batch
	refusals  int
	held      bool
	heldFrom  int
	syncDelay time.Duration
	rates     Rates
	requests  map[string]*rate.Limiter
	changes   *rate.Limiter
	fault     func(Call) Fault
	onBatch   func(Batch)
}

// Start serves an account with no zones, no rate limit, and changes that are INSYNC at once.
func Start(t interface{ Cleanup(func()) }) *Model {
	m := &Model{closing: make(chan struct{}), keys: map[string]string{AccessKeyID: ""}, roles: map[string]string{}}
	m.LimitRates(Rates{Requests: rate.Inf, Changes: rate.Inf})
	m.route()
	server := httptest.NewServer(m)
	m.URL = server.URL
	t.Cleanup(func() {
		close(m.closing)
		server.Close()
	})
	return m
}

// Env returns the variables that lead an AWS client to the model, with credentials.
func (m *Model) Env() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + m.URL, "AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=" + AccessKeyID, "AWS_SECRET_ACCESS_KEY=" + SecretAccessKey,
	}
}

func (m *Model) locked(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
}

// AcceptKeys makes these the only valid access key IDs.
func (m *Model) AcceptKeys(ids ...string) {
	m.locked(func() {
		clear(m.keys)
		for _, id := range ids {
			m.keys[id] = ""
		}
	})
}

// AddRole lets any valid key assume a role, and also the bearer of a web identity token that is not empty.
func (m *Model) AddRole(arn, webIdentityToken string) {
	m.locked(func() { m.roles[arn] = webIdentityToken })
}

// LimitRates starts full buckets.
func (m *Model) LimitRates(rates Rates) {
	m.locked(func() {
		m.rates, m.requests, m.changes = rates, map[string]*rate.Limiter{}, rate.NewLimiter(rates.Changes, rates.ChangeBurst)
	})
}

// Hold keeps later changes PENDING until Release.
func (m *Model) Hold() { m.locked(func() { m.held, m.heldFrom = true, len(m.batches) }) }

// Release ends Hold.
func (m *Model) Release() { m.locked(func() { m.held = false }) }

// SetSyncDelay keeps each change PENDING for a time.
func (m *Model) SetSyncDelay(delay time.Duration) { m.locked(func() { m.syncDelay = delay }) }

// SetFault sets the hook that is asked before each request; nil removes it. The hook may block, and may use the model.
func (m *Model) SetFault(hook func(Call) Fault) { m.locked(func() { m.fault = hook }) }

// Always returns a hook that gives every request the same fault.
func Always(fault Fault) func(Call) Fault { return func(Call) Fault { return fault } }

// Once returns a hook that gives a fault to the next request of an action.
func Once(action string, fault Fault) func(Call) Fault {
	var once sync.Once
	return func(call Call) (result Fault) {
		if call.Action == action {
			once.Do(func() { result = fault })
		}
		return result
	}
}

// OnBatch sets the hook that runs after each accepted batch, before the reply. It may use the model.
func (m *Model) OnBatch(hook func(Batch)) { m.locked(func() { m.onBatch = hook }) }

// Calls returns the requests so far: all, or those of the given actions.
func (m *Model) Calls(actions ...string) (calls []Call) {
	m.locked(func() { calls = slices.Clone(m.calls) })
	return slices.DeleteFunc(calls, func(c Call) bool { return len(actions) > 0 && !slices.Contains(actions, c.Action) })
}

// Batches returns the accepted writes so far. What a test puts directly is not among them.
func (m *Model) Batches() (batches []Batch) {
	m.locked(func() { batches = slices.Clone(m.batches) })
	return batches
}
