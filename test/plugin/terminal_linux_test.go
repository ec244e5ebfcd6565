package plugin_test

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/master-dns/master-dns-operator/test/lab"
)

func (r *rig) atTerminal(answer string, env []string, args ...string) string {
	r.t.Helper()
	command := lab.Command(r.t, append(env, r.env...), lab.Binary(r.t, "kubectl-masterdns"), args...)
	terminal, err := pty.Start(command)
	lab.Must(r.t, err)
	defer terminal.Close()
	_, err = io.WriteString(terminal, answer)
	lab.Must(r.t, err)
	output, _ := io.ReadAll(terminal) // A terminal ends with an error.
	_ = command.Wait()                // The zone shows what happened.
	return string(output)
}

func TestTerminalIsAskedAndColoured(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	put(r.zone, api, "A", "192.0.2.99")
	file := r.masters(owner, oneZone)
	r.writesNothing(func() {
		has(t, r.atTerminal("\n", nil, "publish", "-f", file), "\x1b[31mprivate conflict "+api, "Go ahead? [y/N]", "Nothing was written.")
	})
	if output := r.atTerminal("y\n", []string{"NO_COLOR=1"}, "publish", "-f", file); strings.Contains(output, "\x1b") {
		t.Errorf("NO_COLOR is set, and there is colour: %q", output)
	}
	r.holds(r.zone, etcd0, "192.0.2.10")
}
