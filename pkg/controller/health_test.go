package controller

import (
	"testing"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

func TestOnlyOurOwnLastinglyStuckMemberDegrades(t *testing.T) {
	for _, c := range []struct {
		name   string
		lasted time.Duration
		want   string
	}{{v1alpha1.Masters, pendingGrace - time.Second, ""}, {v1alpha1.Masters, pendingGrace, reasonNoMembers}, {"fleet.a.web", time.Hour, ""}} {
		term, h := &term{state: source.NewState()}, &health{now: time.Now()}
		term.findings.update(c.name, func(f *finding) { f.stuck, f.stuckSince = "no usable address", h.now.Add(-c.lasted) })
		if term.assessEndpoints(h, cluster.Settings{}); h.degraded.reason != c.want || len(h.notes) != 1 {
			t.Errorf("%+v: Degraded is %+v, and the notes are %q", c, h.degraded, h.notes)
		}
	}
}
