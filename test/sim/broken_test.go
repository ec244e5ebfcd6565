package sim_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/test/lab"
)

// TestABrokenRuleIsCaught runs the histories on a copy of the source with one rule taken out.
func TestABrokenRuleIsCaught(t *testing.T) {
	for _, c := range []struct{ rule, file, right, wrong string }{
		{ruleStrangers, "pkg/plan/write.go", "replaces && p.mayAdopt(n, found, wanted)", "replaces && wanted.Name != \"\""},
		{ruleMembers, "pkg/member/held.go", "p.slots[int(member.Slot)] = member", ""},
		{ruleSRV, "pkg/plan/order.go", "p.awaitTargets(&steps[i], byName)", ""},
		{rulePrivacy, "pkg/plan/claim.go", `leak != ""`, `leak == "?"`},
		{ruleTime, "pkg/plan/claim.go", "case older && !unchanged && !n.Adopt:", "case false:"},
		{rulePins, "pkg/plan/claim.go", "if pin.Lapses(claim.Sets, claim.Holder) {", "if len(claim.Sets) > 0 {"},
		{ruleConverges, "pkg/publish/queue.go", "ownDriftPeriod = 30 * time.Second", "ownDriftPeriod = time.Hour"},
	} {
		t.Run(c.rule, func(t *testing.T) {
			path := filepath.Join(lab.Root(), c.file)
			source, err := os.ReadFile(path)
			if lab.Must(t, err); strings.Count(string(source), c.right) != 1 {
				t.Fatalf("%s no longer has %q exactly once; choose another line to break", c.file, c.right)
			}
			overlay, err := json.Marshal(struct{ Replace map[string]string }{
				map[string]string{path: lab.WriteFile(t, "broken.go", strings.Replace(string(source), c.right, c.wrong, 1))},
			})
			lab.Must(t, err)
			command := exec.Command("go", "test", "-vet=off", "-overlay", lab.WriteFile(t, "overlay.json", string(overlay)),
				"-run", "^TestHistories$", ".", "-only", c.rule)
			command.Env = append(os.Environ(), "CGO_ENABLED=0")
			if output, err := command.CombinedOutput(); err == nil || !strings.Contains(string(output), ": "+c.rule) {
				t.Errorf("the histories did not show it: %v\n%s", err, output)
			}
		})
	}
}
