package agent

import (
	"cmp"
	"slices"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// merge is one step from what was served to what is stated now. It applies two of the operator's rules to the
// agent's own memory: absence deletes nothing, and time does not run backwards.
type merge struct {
	before, next *entry
	// released reports a person's word that a name is to be as stated.
	released func(record.Name) bool
	// carried are the claims that are served in place of, or beside, the stated ones.
	carried map[record.Name]cluster.Claim
}

// follow completes a new entry with what stays of the one before it.
func (e *entry) follow(before *entry, released func(record.Name) bool) {
	m := merge{before: before, next: e, released: released, carried: map[record.Name]cluster.Claim{}}
	dropsSeen := m.dropsAreSeen()
	for _, old := range before.served.Claims {
		stated, ok := e.stated.Claim(old.Name)
		switch {
		case !ok && (before.kept[old.Name] || !dropsSeen) && !m.isOver(old):
			m.carried[old.Name], e.kept[old.Name] = old, true
		case ok && stated.Role == cluster.Member && m.goesBack(old, stated):
			m.carried[old.Name], e.behind = old, append(e.behind, old.Name)
		case ok && stated.Incomplete:
			filled := *stated
			filled.Sets = fillIn(stated.Sets, old.Sets)
			m.carried[old.Name] = filled
		}
	}
	m.carryMembers()
	if len(m.carried) == 0 {
		return
	}
	claims := slices.DeleteFunc(slices.Clone(e.stated.Claims), func(c cluster.Claim) bool { _, ok := m.carried[c.Name]; return ok })
	for _, claim := range m.carried {
		claims = append(claims, claim)
	}
	e.served = withClaims(e.stated, claims)
}

// dropsAreSeen reports whether a name that the object no longer has was taken out of it.
func (m merge) dropsAreSeen() bool {
	old, now := m.before.object, m.next.object
	if m.next.fromFile {
		return true
	}
	// Nodes find the API server by its name, so a mistyped domain must not take that from them.
	losesAPI := cluster.IsOwnSource(now.Name) && slices.ContainsFunc(m.before.served.Claims, func(c cluster.Claim) bool {
		_, stays := m.next.stated.Claim(c.Name)
		return c.Role == cluster.APIServer && !stays && !m.before.kept[c.Name]
	})
	return !m.before.fromFile && now.UID == old.UID && now.Generation > old.Generation &&
		!now.Spec.ControlPlane.Newest.Time.Before(old.Spec.ControlPlane.Newest.Time) && !losesAPI
}

// isOver reports whether the object itself, or a person, says that a name has gone.
func (m merge) isOver(old cluster.Claim) bool {
	spec := m.next.object.Spec
	return len(old.Sets) == 0 || spec.ControlPlane.Deleted || m.released(old.Name) || slices.ContainsFunc(spec.Members, func(member v1alpha1.Member) bool {
		return member.State == v1alpha1.MemberRetired && record.FoldName(member.DNSName) == old.Name && !member.Since.Time.Before(old.Holder.Created)
	})
}

func (m merge) goesBack(old cluster.Claim, stated *cluster.Claim) bool {
	if m.next.fromFile || !stated.Holder.OlderThan(old.Holder) || m.released(old.Name) {
		return false
	}
	adopts := func(row v1alpha1.RecordStatus) bool { return row.Adopted && record.FoldName(row.Name) == old.Name }
	pinAgrees := m.next.stated.Pins[old.Name].Lapses(stated.Sets, record.Holder{})
	return !pinAgrees && !slices.ContainsFunc(m.next.original.Status.Records, adopts)
}

// carryMembers keeps the holders of the member names that are carried, and with them the SRV that lists them.
func (m merge) carryMembers() {
	old, now := m.before.object.Spec, &m.next.object.Spec
	now.ControlPlane.Size = cmp.Or(now.ControlPlane.Size, old.ControlPlane.Size)
	isCarried := func(member v1alpha1.Member) bool {
		name := record.FoldName(member.DNSName)
		return member.State != v1alpha1.MemberWaiting && (m.next.kept[name] || slices.Contains(m.next.behind, name))
	}
	if !slices.ContainsFunc(old.Members, isCarried) {
		return
	}
	now.Members = slices.DeleteFunc(slices.Clone(now.Members), isCarried)
	for _, member := range old.Members {
		if isCarried(member) {
			now.Members = append(now.Members, member)
		}
	}
	if !now.ControlPlane.Newest.Time.Before(old.ControlPlane.Newest.Time) {
		return
	}
	now.ControlPlane.Newest = old.ControlPlane.Newest
	for _, claim := range m.before.served.Claims {
		if stated, ok := m.next.stated.Claim(claim.Name); ok && claim.Role == cluster.Discovery && m.goesBack(claim, stated) {
			m.carried[claim.Name] = claim
		}
	}
}
