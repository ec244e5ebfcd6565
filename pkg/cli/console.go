package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
	"unicode"

	"k8s.io/cli-runtime/pkg/printers"
	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
)

// console is all that the plugin prints and asks. Results go to out, and everything else to err.
type console struct {
	in       io.Reader
	out, err io.Writer
	// program and carried begin and end each suggested command.
	program, carried string
	quiet            bool
}

// tone is the colour of a line, as its ANSI code.
type tone string

const (
	plain   tone = ""
	waiting tone = "33"
	bad     tone = "31"
)

func (t tone) paint(w io.Writer, line string) string {
	if t == plain || !printers.AllowsColorOutput(w) {
		return line
	}
	return "\x1b[" + string(t) + "m" + line + "\x1b[0m"
}

// printable keeps text from a zone, a server or a file from moving the cursor or starting a line of its own.
func printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}

var suggestion = regexp.MustCompile("`oc masterdns ([^`]+)`")

// runnable makes each command that a message suggests fit this run: the same program, cluster and files.
func (c *console) runnable(message string) string {
	return suggestion.ReplaceAllStringFunc(message, func(match string) string {
		words := suggestion.FindStringSubmatch(match)[1]
		if words != "export" && !strings.HasSuffix(words, "--help") {
			words = strings.TrimSpace(words + " " + c.carried)
		}
		return "`" + c.program + " " + words + "`"
	})
}

// inView adds --view to the commands that a message about the External view suggests.
func inView(message string, view v1alpha1.View) string {
	return suggestion.ReplaceAllStringFunc(message, func(match string) string {
		if view != v1alpha1.External || strings.Contains(match, "confirm") || strings.Contains(match, "--from-owner") || strings.Contains(match, "--view") {
			return match
		}
		return strings.TrimSuffix(match, "`") + " --view External`"
	})
}

// tellf prints a line that is no part of the result.
func (c *console) tellf(format string, args ...any) {
	if !c.quiet {
		_, _ = fmt.Fprintln(c.err, printable(c.runnable(fmt.Sprintf(format, args...))))
	}
}

// page collects the text of a result, so that it is written once.
type page struct {
	console *console
	to      io.Writer
	text    bytes.Buffer
	wide    bool
}

func (p *page) linef(format string, args ...any) {
	p.text.WriteString(printable(p.console.runnable(fmt.Sprintf(format, args...))) + "\n")
}

// gap starts a new paragraph.
func (p *page) gap() {
	if p.text.Len() > 0 && !bytes.HasSuffix(p.text.Bytes(), []byte("\n\n")) {
		p.text.WriteByte('\n')
	}
}

// list prints a titled list, if it has items.
func (p *page) list(title string, items []string) {
	const most = 20
	if len(items) > 0 {
		p.gap()
		p.linef("%s:", title)
	}
	for i, item := range items {
		if i == most && !p.wide {
			p.linef("  - and %d more; -o wide lists them", len(items)-most)
			return
		}
		p.linef("  - %s", item)
	}
}

// row is a line of a table.
type row struct {
	tone  tone
	cells []string
}

// table prints rows under a header, if there are any.
func (p *page) table(header []string, rows []row) {
	if len(rows) == 0 {
		return
	}
	p.gap()
	rows = append([]row{{cells: header}}, rows...)
	var text bytes.Buffer
	columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, r := range rows {
		for i, cell := range r.cells {
			r.cells[i] = cmp.Or(printable(cell), "-")
		}
		_, _ = io.WriteString(columns, strings.Join(r.cells, "\t")+"\n") // A buffer cannot fail.
	}
	_ = columns.Flush()
	// Colour goes on whole lines, after layout, because the table would count its codes as text.
	for i, line := range strings.SplitN(strings.TrimSuffix(text.String(), "\n"), "\n", len(rows)) {
		p.text.WriteString(rows[i].tone.paint(p.to, line) + "\n")
	}
}

// brief shortens a long list of targets, unless the page is wide.
func (p *page) brief(text string) string {
	const most = 72
	if runes := []rune(text); len(runes) > most && !p.wide {
		return string(runes[:most-3]) + "..."
	}
	return text
}

// result is what a verb found. Its fields are the JSON and YAML forms.
type result interface{ print(*page) }

// advising is a result whose messages may suggest commands.
type advising interface{ messages() [][]string }

// show prints a result in the chosen format.
func (s *session) show(r result) error {
	if advice, ok := r.(advising); ok && s.isForPrograms() {
		for _, list := range advice.messages() {
			for i := range list {
				list[i] = s.runnable(list[i])
			}
		}
	}
	var text []byte
	var err error
	switch s.format {
	case "json":
		text, err = json.MarshalIndent(r, "", "    ")
		text = append(text, '\n')
	case "yaml":
		text, err = yaml.Marshal(r)
	default:
		return s.showText(s.out, r.print)
	}
	if err == nil {
		_, err = s.out.Write(text)
	}
	return err
}

func (s *session) isForPrograms() bool { return s.format == "json" || s.format == "yaml" }

func (s *session) showText(w io.Writer, fill func(*page)) error {
	p := &page{console: &s.console, to: w, wide: s.format == "wide"}
	fill(p)
	_, err := w.Write(p.text.Bytes())
	return err
}

// finish shows a result, and exits with a code unless that is zero.
func (s *session) finish(r result, code exitCode) error {
	if err := s.show(r); err != nil || code == 0 {
		return err
	}
	return code
}

func failedIf(failed bool) exitCode {
	if failed {
		return exitFailed
	}
	return 0
}

// ask shows what is about to be written, and returns nil once a person has agreed.
func (s *session) ask(preview func(*page)) error {
	to := s.out
	if s.isForPrograms() {
		to = s.err
	}
	if err := s.showText(to, func(p *page) { preview(p); p.gap() }); err != nil || s.yes {
		return err
	}
	if input, ok := s.in.(io.Writer); !ok || !printers.IsTerminal(input) {
		return errors.New("nothing was written, because there is no terminal to ask on; to go ahead, add --yes")
	}
	_, _ = fmt.Fprint(s.err, "Go ahead? [y/N] ")
	answer, _ := bufio.NewReader(s.in).ReadString('\n') // No answer is a no.
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		s.tellf("Nothing was written.")
		return exitCode(exitFailed)
	}
	return nil
}

// progress says what is being waited for until it is stopped: on one line at a terminal, and otherwise
// at each change. A short wait says nothing.
func (c *console) progress(describe func() string) (stop func()) {
	done, started, terminal := make(chan struct{}), time.Now(), printers.IsTerminal(c.err)
	var running sync.WaitGroup
	running.Go(func() {
		ticker, shown := time.NewTicker(time.Second), ""
		defer ticker.Stop()
		for {
			select {
			case <-done:
				if terminal && shown != "" {
					_, _ = fmt.Fprintf(c.err, "\r%*s\r", progressWidth, "")
				}
				return
			case <-ticker.C:
			}
			now := printable(describe())
			if terminal {
				_, _ = fmt.Fprintf(c.err, "\r%-*.*s", progressWidth, progressWidth, fmt.Sprintf("%s: waiting for %s", time.Since(started).Round(time.Second), now))
			} else if now != shown {
				c.tellf("Waiting for %s", now)
			}
			shown = now
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}

const progressWidth = 79

// count returns "1 name" or "2 names".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
