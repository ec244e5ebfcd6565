package provider

import (
	"errors"
	"fmt"
)

// ErrNoSecret is Env.Secret's answer for a Secret that does not exist.
var ErrNoSecret = errors.New("no such Secret")

// Kind tells the publisher what to do about an error.
type Kind int

const (
	// Unavailable is an outage or a lost reply: a write may have landed. Any plain error is of this kind.
	Unavailable Kind = iota
	// Throttled means that the service asks for a slower pace.
	Throttled
	// Misconfigured means that the zone or the credentials are wrong. The zone is opened afresh on each retry.
	Misconfigured
	// Stale means that the zone changed since it was read.
	Stale
	// Rejected means that the service refuses something in this batch, and may take the rest.
	Rejected
	// OverQuota is Rejected, because the zone or a set is full.
	OverQuota
)

// String returns the kind as a metric's label.
func (k Kind) String() string {
	return [...]string{"unavailable", "throttled", "misconfigured", "stale", "rejected", "over_quota"}[k]
}

type kindError struct {
	kind Kind
	error
}

func (e kindError) Unwrap() error { return e.error }

// Errorf returns an error of a kind. Its text goes into status, so it names the cause and the next step,
// and holds no secret and nothing that varies between tries, such as a request ID.
func Errorf(kind Kind, format string, args ...any) error {
	return kindError{kind, fmt.Errorf(format, args...)}
}

// KindOf returns the kind of an error.
func KindOf(err error) Kind {
	if known, ok := errors.AsType[kindError](err); ok {
		return known.kind
	}
	return Unavailable
}
