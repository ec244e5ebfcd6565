// Package runbook runs the commands on a page of docs/runbooks, and compares what they print with what the page says.
//
// Commands are in console blocks, after "$ " for the workstation or "HOST# " for a host. A command goes on past a final
// backslash and through a here-document, and one that ends in "&" is left running. In the output, any run of white space
// counts as one, "..." stands for any text, and a last line such as "[exit 1]" gives an exit code other than zero.
package runbook

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/test/lab"
)

// Workstation is the name of the terminal whose prompt is "$ ".
const Workstation = ""

// Terminals start bash with some arguments, each on its host.
type Terminals map[string]func(args ...string) *lab.Process

// Page is a runbook. The test fails unless it follows every section that has commands.
type Page struct {
	t        *testing.T
	name     string
	sections map[string][]*step
	followed map[string]bool
}

type step struct {
	line                  int
	host, command, output string
}

var prompt = regexp.MustCompile(`^(?:\$|([-a-z0-9]+)#) (.*)`)

// Open reads a page, such as "remove.md".
func Open(t *testing.T, name string) *Page {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(lab.Root(), "docs", "runbooks", name))
	lab.Must(t, err)
	p := &Page{t: t, name: name, sections: map[string][]*step{}, followed: map[string]bool{}}
	p.parse(string(text))
	t.Cleanup(func() {
		for heading := range p.sections {
			if !p.followed[heading] && !t.Failed() && !t.Skipped() {
				t.Errorf("%s: nothing ran the commands under %q", name, heading)
			}
		}
	})
	return p
}

func (p *Page) parse(text string) {
	var heading string
	var inBlock bool
	var last *step
	for i, line := range strings.Split(text, "\n") {
		switch match := prompt.FindStringSubmatch(line); {
		case !inBlock && strings.HasPrefix(line, "## "):
			heading = strings.TrimLeft(line, "#0123456789. ")
		case strings.HasPrefix(line, "```"):
			if inBlock, last = !inBlock, nil; inBlock && line != "```console" {
				p.t.Fatalf("%s:%d: only console blocks are run, so a runbook may have no other", p.name, i+1)
			}
		case !inBlock:
		case last != nil && last.isUnfinished():
			last.command += "\n" + line
		case match != nil:
			last = &step{line: i + 1, host: match[1], command: match[2]}
			p.sections[heading] = append(p.sections[heading], last)
		case last == nil:
			p.t.Fatalf("%s:%d: a block must begin with a prompt", p.name, i+1)
		default:
			last.output += line + "\n"
		}
	}
}

func (s *step) isUnfinished() bool {
	return strings.HasSuffix(s.command, `\`) || strings.Contains(s.command, "<<EOF") && !strings.HasSuffix(s.command, "\nEOF")
}

// Follow runs the commands under some headings, which are given without their numbers.
func (p *Page) Follow(terminals Terminals, headings ...string) {
	p.t.Helper()
	for _, heading := range headings {
		if len(p.sections[heading]) == 0 {
			p.t.Fatalf("%s has no commands under %q", p.name, heading)
		}
		for _, s := range p.sections[heading] {
			p.run(terminals, s)
		}
		p.followed[heading] = true
	}
}

func (p *Page) run(terminals Terminals, s *step) {
	p.t.Helper()
	start := terminals[s.host]
	if start == nil {
		p.t.Fatalf("%s:%d: there is no host %s", p.name, s.line, s.host)
	}
	if server, ok := strings.CutSuffix(s.command, " &"); ok {
		start("-c", "exec "+server)
		return
	}
	process := start("-o", "pipefail", "-c", s.command)
	lab.Eventually(p.t, func() error {
		if process.Running() {
			return fmt.Errorf("%s:%d: `%s` has not ended", p.name, s.line, s.command)
		}
		return nil
	})
	if err := s.check(progressLine.ReplaceAllString(process.Log(), ""), process.ExitCode()); err != nil {
		p.t.Fatalf("%s:%d: `%s` %v", p.name, s.line, s.command, err)
	}
}

var (
	exitLine = regexp.MustCompile(`\[exit \d+\]\n$`)
	// Whether the plugin reports progress depends on how busy the machine is.
	progressLine = regexp.MustCompile(`(?m)^Waiting for .*\n`)
)

func (s *step) check(output string, code int) error {
	exit := ""
	if code != 0 {
		exit = fmt.Sprintf("[exit %d]\n", code)
	}
	wantExit := exitLine.FindString(s.output)
	parts := strings.Split(strings.TrimSuffix(s.output, wantExit), "...")
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(squeeze(part))
	}
	if exit != wantExit || !regexp.MustCompile("^"+strings.Join(parts, ".*")+"$").MatchString(squeeze(output)) {
		return fmt.Errorf("printed\n%s%sand the page says\n%s", output, exit, s.output)
	}
	return nil
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// Path returns a PATH=... that has the real oc, the plugin under the name that oc looks for, and more of the lab's tools.
func Path(t *testing.T, tools ...string) string {
	t.Helper()
	dir := t.TempDir()
	lab.Must(t, os.Symlink(lab.Binary(t, "kubectl-masterdns"), filepath.Join(dir, "oc-masterdns")))
	for _, tool := range append(tools, "oc") {
		lab.Must(t, os.Symlink(lab.Tool(t, tool), filepath.Join(dir, tool)))
	}
	return "PATH=" + dir + string(filepath.ListSeparator) + os.Getenv("PATH")
}
