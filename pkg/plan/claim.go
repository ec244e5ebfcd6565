package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// claim plans a name that a DNSEndpoint or a pin wants.
func (p *planner) claim(n *name) Step {
	if why := p.otherOwner(n); why != "" && !n.Adopt {
		step := n.refuse(Conflict, "%s", why)
		if step.OtherOwner, _ = p.externalDNS(n); n.markerSet != nil && !n.ours {
			step.OtherOwner = n.marker.Owner
		}
		return step
	}
	claim := cmp.Or(n.Claim, &cluster.Claim{})
	next := n.marker
	next.Owner = p.Owner
	if n.Source != nil {
		next.Source = n.Source.Name
	}
	next.Pin = n.latestPin(claim)
	sets := p.withKeptAddresses(n, claim)
	want := next.Pin.Over(n.Name, sets, p.TTL)
	switch {
	case len(want) == 0 && n.Claim != nil:
		return n.refuse(Invalid, "every endpoint of this name is invalid; what is published stays")
	case len(want) == 0:
		return p.write(n, next, n.covered(), nil)
	}
	if why := p.invalid(n, want); why != "" {
		return n.refuse(Invalid, "%s", why)
	}

	unchanged := sameValues(n.covered(), want)
	older := claim.Holder.OlderThan(n.marker.Holder)
	switch {
	case next.Pin.Stands() && older, claim.Holder.Created.IsZero() && !n.marker.Holder.Created.IsZero():
	case older && !unchanged && !n.Adopt:
		return p.outdated(n, claim)
	case claim.Holder.Machine == "" && unchanged && !n.Adopt:
		// A shared name's marker need not follow each replacement, only those that change the name.
	case !sameHolder(claim.Holder, n.marker.Holder):
		next.Holder, next.Rewound = claim.Holder, older && n.Adopt
	}
	if claim.Incomplete || n.Claim == nil {
		want = n.withPublished(want, next.Pin)
		if _, hasCNAME := record.OfType(want, record.CNAME); hasCNAME && len(want) > 1 {
			return n.refuse(Invalid, "another endpoint of this name is invalid; what is published stays")
		}
	}
	var unmark []record.Change
	if n.Adopt {
		_, unmark = p.externalDNS(n)
	}
	step := p.write(n, next, want, unmark)
	step.Outdated = (step.Verdict == Right || step.Verdict == Write) && !next.Pin.Stands() && !sameValues(sets, n.Sets)
	return step
}

// latestPin returns the pin that the name's marker should have, standing or ended.
func (n *name) latestPin(claim *cluster.Claim) record.Pin {
	pin := n.marker.Pin
	if !n.ours && n.Adopt {
		// It was another cluster's word, about another cluster's Machines.
		pin.Targets = record.Targets{}
	}
	if n.Pin.Supersedes(pin) {
		pin = n.Pin
	}
	if pin.Lapses(claim.Sets, claim.Holder) {
		pin.Targets = record.Targets{}
	}
	return pin
}

// withPublished adds our sets of the types that want says nothing of, except those that a pin replaces.
func (n *name) withPublished(want []record.Set, pin record.Pin) []record.Set {
	for _, set := range n.covered() {
		if _, wanted := record.OfType(want, set.Type); !wanted && (!pin.Stands() || !set.Type.IsHost()) {
			want = append(slices.Clip(want), set)
		}
	}
	return want
}

func sameHolder(a, b record.Holder) bool { return a.Machine == b.Machine && a.Created.Equal(b.Created) }

func (p *planner) invalid(n *name, want []record.Set) string {
	for _, set := range want {
		switch {
		case set.Type == record.CNAME && n.Name == p.Zone.Apex:
			return "a zone's apex cannot be a CNAME; use addresses"
		case p.Zone.MaxValues > 0 && len(set.Values) > p.Zone.MaxValues:
			return fmt.Sprintf("it has %d targets, and this provider takes %d", len(set.Values), p.Zone.MaxValues)
		}
		if leak := p.Private.leak(set); leak != "" {
			return leak + " is internal to the cluster, and is never published in the External view"
		}
	}
	return ""
}

// outdated keeps a name from returning to an older Machine.
func (p *planner) outdated(n *name, claim *cluster.Claim) Step {
	for _, stale := range claim.Sets {
		if kept, ok := record.OfType(n.covered(), stale.Type); ok && claim.Role == cluster.Member {
			if p.kept == nil {
				p.kept = map[sourceValue][]string{}
			}
			for _, value := range stale.Values {
				p.kept[sourceValue{n.Source.Name, value}] = kept.Values
			}
		}
	}
	step := n.refuse(Conflict, "the zone keeps %s from a newer Machine (%s) than the cluster knows (%s), as after an etcd restore; "+
		"if the cluster's %s is right, run `oc masterdns adopt %s`",
		cmp.Or(record.Describe(n.covered()), "nothing"), describeHolder(n.marker.Holder), describeHolder(claim.Holder), record.Describe(claim.Sets), n.Name)
	step.Outdated, step.Before, step.After = true, n.covered(), n.covered()
	return step
}

func describeHolder(h record.Holder) string {
	created := "created " + h.Created.UTC().Format(time.RFC3339)
	if h.Machine == "" {
		return created
	}
	return fmt.Sprintf("%.63s, %s", h.Machine, created)
}

// withKeptAddresses keeps a stale Machine out of the API's round robin, as it is kept from its member name.
func (p *planner) withKeptAddresses(n *name, claim *cluster.Claim) []record.Set {
	if claim.Role != cluster.APIServer || len(p.kept) == 0 {
		return n.Sets
	}
	sets := slices.Clone(n.Sets)
	for i, set := range sets {
		var values []string
		for _, value := range set.Values {
			if kept, ok := p.kept[sourceValue{n.Source.Name, value}]; ok {
				values = append(values, kept...)
			} else {
				values = append(values, value)
			}
		}
		slices.Sort(values)
		sets[i].Values = slices.Compact(values)
	}
	return sets
}

// pin carries out a person's order. The config may have been typed from memory, so the marker keeps its owner.
func (p *planner) pin(n *name) Step {
	order, next := *n.PinOrder, n.marker
	if n.unreadable != nil {
		return n.refuse(Conflict, "%s", p.otherOwner(n))
	}
	if owner, marks := p.externalDNS(n); len(marks) > 0 && order.Stands() {
		return n.refuse(Conflict, "an external-dns with owner ID %.63q has marked it, and would undo the pin; stop that one, and then %s", owner, n.adoptAdvice())
	}
	if !order.Stands() && !next.Pin.Stands() {
		return n.refuse(Right, "it is not pinned")
	}
	// A workstation's clock may be behind the last one's.
	if next.Pin = order; !order.At.Truncate(time.Millisecond).After(n.marker.Pin.At) {
		next.Pin.At = n.marker.Pin.At.Add(time.Millisecond)
	}
	want := order.Over(n.Name, n.covered(), p.TTL)
	if why := p.invalid(n, want); why != "" && order.Stands() {
		return n.refuse(Invalid, "%s", why)
	}
	n.Adopt, n.Source = order.Stands(), nil
	return p.write(n, next, want, nil)
}
