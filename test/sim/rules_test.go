package sim_test

import (
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	ruleStrangers = "a stranger's record was changed"
	ruleMembers   = "a live member's name stopped resolving"
	ruleSRV       = "an SRV target does not resolve"
	rulePrivacy   = "something internal reached an External zone"
	ruleTime      = "a name returned to an older Machine"
	rulePins      = "a pin was undone"
	ruleConverges = "it did not converge"
)

// write is the smallest step that the zone shows to the world.
type write struct {
	by            *operator
	before, after *zone
	changes       []record.Change
}

// judge checks one write. It knows who wrote what, and which machines really run; it reads no marker.
func (h *history) judge(w write) {
	for _, c := range w.changes {
		subject := c.Subject()
		was := w.before.get(subject.Name, subject.Type)
		if was != nil && !w.mayChange(*was) {
			h.breakf("%s: %s of %s", ruleStrangers, was, was.owner)
		}
		if was != nil && cluster.IsMemberName(was.Name) {
			h.judgeMember(w, *was)
			h.judgePin(w, *was)
		}
		if c.After != nil && w.after.view == v1alpha1.External && w.isInternal(*c.After) {
			h.breakf("%s: %s", rulePrivacy, c.After)
		}
		if marked, isMarker := record.MarkedName(subject.Name); isMarker && c.After != nil {
			w.noteAdoption(marked)
		}
	}
	broken := w.before.brokenTargets()
	for _, target := range w.after.brokenTargets() {
		if !slices.Contains(broken, target) {
			h.breakf("%s: %s in %s", ruleSRV, target, w.after.info.ID)
		}
	}
}

func (w write) mayChange(set stored) bool {
	return set.owner == w.by.party || set.owner == nobody && w.mayAdopt(set)
}

// mayAdopt reports whether an unmarked set is one of the cluster's member or SRV names, or has a value that it has wanted.
func (w write) mayAdopt(set stored) bool {
	_, isMember := w.by.settings.Slot(set.Name)
	return isMember || set.Name == w.by.settings.SRV() || w.by.hasWanted[set.String()]
}

// noteAdoption makes what may be adopted at a name the writer's, once the writer has marked the name.
func (w write) noteAdoption(name record.Name) {
	w.after.sets[name] = slices.Clone(w.after.sets[name])
	for i, set := range w.after.sets[name] {
		if w.mayChange(set) {
			w.after.sets[name][i].owner = w.by.party
		}
	}
	if len(w.after.sets[name]) == 0 {
		delete(w.after.sets, name)
	}
}

func (h *history) judgeMember(w write, was stored) {
	// A name that stands for an address which DHCP has passed on says nothing of who it stood for.
	old := w.by.plane.onlyEverAt(was.written[0])
	if old == nil || was.owner != w.by.party {
		return
	}
	is := w.after.get(was.Name, was.Type)
	if is == nil {
		if !old.destroyed && !w.after.hasMemberAt(old.address) && len(w.by.consent) == 0 {
			h.breakf("%s: %s in %s", ruleMembers, was, w.after.info.ID)
		}
		return
	}
	if next := w.by.plane.onlyEverAt(is.Values[0]); next != nil && next.destroyed && !old.destroyed && !was.edited && next.created.Before(old.created) {
		h.breakf("%s: %s was %s, in %s", ruleTime, is, old.address, w.after.info.ID)
	}
}

func (z *zone) hasMemberAt(address string) bool {
	return slices.ContainsFunc(z.all(), func(s stored) bool { return cluster.IsMemberName(s.Name) && slices.Contains(s.Values, address) })
}

// brokenTargets returns the names that an SRV set points at, and that do not resolve.
func (z *zone) brokenTargets() []record.Name {
	var broken []record.Name
	for _, o := range z.h.operators {
		if srv := z.get(o.settings.SRV(), record.SRV); srv != nil {
			broken = append(broken, slices.DeleteFunc(srv.Hosts(), z.resolves)...)
		}
	}
	return broken
}

func (w write) isInternal(set record.Set) bool {
	text := set.String()
	for _, m := range w.by.plane.made {
		if strings.Contains(text, m.address) || strings.Contains(text, m.name) {
			return true
		}
	}
	return strings.Contains(text, "etcd-") || strings.Contains(text, "api-int")
}
