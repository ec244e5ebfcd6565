package member

import (
	"strings"
	"testing"
	"time"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

func TestOnlyARestoreLooksLikeTimeRunningBackwards(t *testing.T) {
	for name, c := range map[string]struct {
		steps     []string
		backwards bool
	}{
		"a slow Machine follows one that it stood beside": {steps: []string{"old, new .11", "old", "old .10", "old .10"}},
		"a Machine that had gone comes back":              {steps: []string{"old .10", "new .11", "old .10"}, backwards: true},
	} {
		in := Input{Settings: settings(t, ""), Zone: &Zone{}, Now: start}
		in.Replicas = 1
		var newest, last record.Holder
		for _, machines := range c.steps {
			in.Machines = nil
			for text := range strings.SplitSeq(strings.ReplaceAll(machines, "new", "new index=0"), ",") {
				m := parseMachine(text, start)
				if m.Created = start; m.Name == "old" {
					m.Created, m.Index = start.Add(-time.Hour), "0"
				}
				in.Machines = append(in.Machines, m)
			}
			in.Previous = Decide(in).Internal
			claim, _ := parseSpec(in.Previous).Claim(in.Settings.Member(0))
			if last = claim.Holder; !last.OlderThan(newest) {
				newest = last
			}
		}
		if last.Machine != "old" || last.OlderThan(newest) != c.backwards {
			t.Errorf("%s: the holder is %+v, and the zone knows %+v", name, last, newest)
		}
	}
}
