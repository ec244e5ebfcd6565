// Package provider says what the publisher needs of a DNS service. A provider only translates records:
// ownership, ordering, retries and safety are the publisher's.
package provider

import (
	"context"
	"time"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Zone is one DNS zone at one service. Calls never overlap, each honours its context, and none retries.
type Zone interface {
	// Info describes the zone. It makes no call.
	Info() Info

	// Read returns every set, of any type, that stands at exactly these names, as of now. The names are
	// distinct and inside the zone. An answer that a wildcard would give is not a set at that name; an NS set
	// that delegates a name is. An error means "unknown", never "absent". The cost does not grow with the zone.
	Read(ctx context.Context, names []record.Name) ([]record.Set, error)

	// Apply makes the changes, in order. Each Before is a set that Read returned, and no name and type occurs
	// twice. The batch is within Info's limits, unless it is for one name. See Info.Atomic for what holds after
	// an error. A receipt that is not empty is for Confirmer.
	Apply(ctx context.Context, changes []record.Change) (Receipt, error)
}

// Receipt identifies a write that the service has accepted and not yet finished.
type Receipt string

// Confirmer is a Zone whose writes finish later.
type Confirmer interface {
	// Confirm asks once, without waiting, whether a write is being served.
	Confirm(ctx context.Context, receipt Receipt) (bool, error)
}

// Lister is a Zone that can be searched for orphans.
type Lister interface {
	// List returns one page of the zone, or at least of its TXT sets, and where the next page starts.
	// The first cursor is empty, and so is the one after the last page.
	List(ctx context.Context, cursor string) (sets []record.Set, next string, err error)
}

// Adapter is a Zone that stores some sets in another form than they are wanted in, such as a CNAME as an alias.
type Adapter interface {
	// Adapt returns the sets as Read would return them once written. Names stay as they are, and only the Options
	// that the service keeps remain. A zone that is no Adapter never sees Options.
	Adapt(ctx context.Context, sets []record.Set) ([]record.Set, error)
}

// Pacer is a Zone whose Apply waits for a limit on record changes.
type Pacer interface {
	// Delay returns how long it will be until so many changes need not wait. It makes no call.
	Delay(changes int) time.Duration
}

// Info is a zone's identity, abilities and limits. A limit of zero is no limit.
type Info struct {
	// ID is equal for two providers exactly when they write to the same zone. People see it in status.
	ID string
	// Apex is the zone's name. It is empty when the service takes any name.
	Apex record.Name
	// Nameservers are the zone's own, as HOST:PORT, where they are known and can be asked.
	Nameservers []string

	// Atomic means that Apply is all or nothing, and fails with Stale unless each Before is exactly what is stored
	// and each created set is absent. Without it, any part of a failed batch may have been applied, in any order.
	Atomic bool
	// HandsOver means that an accepted write only passes the records to something else that publishes them.
	HandsOver bool

	// MaxValues is the most values in one set.
	MaxValues int
	// MaxChanges is the most changes in one batch.
	MaxChanges int
	// MaxBatchValues and MaxBatchBytes bound the values in one batch, Before and After together: their
	// number (an alias is one), and their length as zone-file text. Each value's name adds NameBytes times its length.
	MaxBatchValues, MaxBatchBytes, NameBytes int
}

// Env is what a provider is opened with, beside its own part of the config.
type Env struct {
	// Name is the provider's name in the config.
	Name string
	// Domain is a name that the zone must be able to hold, for choosing a zone when the config names none.
	Domain record.Name
	// Secret returns the data of a Secret in the operator's namespace, or ErrNoSecret.
	Secret func(ctx context.Context, name string) (Secret, error)
	// Workstation allows credentials from the user's own files and environment, where the Secret is
	// absent or works only in a pod.
	Workstation bool
	// Egress is the way to a service that speaks HTTP.
	Egress Egress
	// Calls is the gate that every request to the service goes through.
	Calls *Calls
}

// Secret is a Secret's data. No part of it may appear in an error or a log.
type Secret map[string][]byte
