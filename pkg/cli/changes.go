package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// changes is what would be written at each provider, or was.
type changes struct {
	Applied   bool              `json:"applied"`
	Providers []providerChanges `json:"providers"`
	// Attention is what needs a person. Each entry has its next step.
	Attention []string `json:"attention,omitempty"`
	Notes     []string `json:"notes,omitempty"`

	// incomplete means that something which was asked for is not so.
	incomplete bool
	// previewed has the writes that a person has been shown, so that only others are listed again.
	previewed map[string]bool
}

func (c *changes) messages() [][]string { return [][]string{c.Attention, c.Notes} }

type providerChanges struct {
	Name    string        `json:"name"`
	View    v1alpha1.View `json:"view"`
	Zone    string        `json:"zone,omitempty"`
	Summary string        `json:"summary"`
	Error   string        `json:"error,omitempty"`
	Names   []nameChange  `json:"names,omitempty"`
}

type nameChange struct {
	Name   record.Name `json:"name"`
	Action action      `json:"action"`
	From   []recordSet `json:"from,omitempty"`
	To     []recordSet `json:"to,omitempty"`
	Why    string      `json:"why,omitempty"`

	from, to string
}

type recordSet struct {
	Type    record.Type `json:"type"`
	TTL     uint32      `json:"ttl,omitempty"`
	Targets []string    `json:"targets"`
}

// action is what happens to a name, in one word.
type action string

const (
	actionNone   action = "none"
	actionCreate action = "create"
	actionUpdate action = "update"
	actionAdopt  action = "adopt"
	actionDelete action = "delete"
	actionUnmark action = "unmark"
	// actionWait is a deletion that needs consent.
	actionWait   action = "wait"
	actionFailed action = "failed"
)

func (a action) writes() bool {
	return slices.Contains([]action{actionCreate, actionUpdate, actionAdopt, actionDelete, actionUnmark}, a)
}

func (a action) isStuck() bool { return !a.writes() && a != actionNone && a != actionWait }

func actionOf(outcome publish.Outcome) action {
	switch verdict := outcome.Verdict; {
	case outcome.Err != nil:
		return actionFailed
	case verdict == plan.Right:
		return actionNone
	case verdict == plan.Unwanted:
		return actionWait
	case verdict == plan.Delete && len(outcome.After) > 0:
		return actionUnmark
	case verdict == plan.Write && len(outcome.Before) == 0:
		return actionCreate
	case verdict == plan.Write && outcome.Adopts && !outcome.Marker.Pin.Stands():
		return actionAdopt
	case verdict == plan.Write:
		return actionUpdate
	}
	return action(strings.ToLower(outcome.Verdict.String()))
}

func newNameChange(name record.Name, what action, why string, before, after []record.Set) nameChange {
	convert := func(sets []record.Set) (converted []recordSet) {
		for _, set := range sets {
			converted = append(converted, recordSet{Type: set.Type, TTL: set.TTL, Targets: set.Targets()})
		}
		return converted
	}
	return nameChange{Name: name, Action: what, Why: why, From: convert(before), To: convert(after), from: record.Describe(before), to: record.Describe(after)}
}

// add reports on some providers.
func (c *changes) add(targets []*target) {
	for _, t := range targets {
		p := providerChanges{Name: t.spec.Name, View: t.spec.View}
		if t.zone != nil {
			p.Zone = t.zone.Info().ID
		}
		switch {
		case isAgent(t.spec):
			p.Summary = "nothing to write: the agent reads the DNSEndpoints itself"
		case t.err != nil:
			p.Summary, p.Error = "failed", t.err.Error()
			c.needf("provider %s: %v", p.Name, t.err)
		default:
			c.addOutcomes(&p, t)
		}
		c.Providers = append(c.Providers, p)
	}
}

// needf lists something that was asked for and is not so.
func (c *changes) needf(format string, args ...any) {
	c.Attention, c.incomplete = append(c.Attention, fmt.Sprintf(format, args...)), true
}

func (c *changes) addOutcomes(p *providerChanges, t *target) {
	reasons := map[record.Name]plan.StopReason{}
	for _, deletion := range t.result.Waiting.Deletions {
		reasons[deletion.Name] = deletion.Reason
	}
	var stuck causes
	var writes, right, waits int
	for _, outcome := range t.result.Outcomes {
		if outcome.Verdict == plan.Gone {
			continue
		}
		change := newNameChange(outcome.Name, actionOf(outcome), inView(outcome.Why, p.View), outcome.Before, outcome.After)
		if outcome.Err != nil {
			change.Why = outcome.Err.Error()
		}
		if reason := reasons[outcome.Name].Explain(); reason != "" {
			change.Why, change.To, change.to = reason, nil, ""
		}
		switch p.Names = append(p.Names, change); {
		case change.Action.writes():
			writes++
		case change.Action == actionWait:
			waits++
		case change.Action.isStuck():
			stuck.add(string(outcome.Name), p.Name, change.Why)
		default:
			right++
		}
		if outcome.Marker.Pin.Stands() && t.once.PinOrders == nil {
			if note := pinNote(string(outcome.Name), p.View); !slices.Contains(c.Notes, note) {
				c.Notes = append(c.Notes, note)
			}
		}
	}
	for _, line := range stuck.lines() {
		c.needf("%s", line)
	}
	if waits > 0 {
		c.Attention = append(c.Attention, waitingNote(p.Name, waits))
	}
	if t.unconfirmed != nil {
		p.Error = t.unconfirmed.Error()
		c.needf("provider %s has the records, but is not yet known to serve them (%v); run `oc masterdns verify --wait`", p.Name, t.unconfirmed)
	}
	if err := t.sweepErr; err != nil && t.once.Settings.State == v1alpha1.Removed {
		c.Notes = append(c.Notes, fmt.Sprintf("provider %s was not searched for other names of ours: %v", p.Name, err))
	}
	p.Summary = c.summary(t, writes, right, len(p.Names)-writes-right)
}

func (c *changes) summary(t *target, writes, right, left int) string {
	var parts []string
	switch {
	case writes == 0:
		parts = append(parts, "nothing to change")
	case !c.Applied:
		parts = append(parts, count(writes, "name")+" to change")
	case t.unconfirmed != nil:
		parts = append(parts, count(writes, "name")+" written, not confirmed")
	case t.zone.Info().HandsOver:
		parts = append(parts, count(writes, "name")+" handed over")
	default:
		parts = append(parts, count(writes, "name")+" written and confirmed")
	}
	if right > 0 {
		parts = append(parts, fmt.Sprintf("%d already right", right))
	}
	if left > 0 {
		parts = append(parts, fmt.Sprintf("%d left as found", left))
	}
	return strings.Join(parts, ", ")
}

func pinNote(name string, view v1alpha1.View) string {
	return inView(fmt.Sprintf("%s is pinned until the Machines agree or a newer one takes it; to end that now, run `oc masterdns unpin %s`", name, shellWord(name)), view)
}

func waitingNote(providerName string, names int) string {
	return fmt.Sprintf("provider %s: the deletion of %s waits for your word; to see and allow it, run `oc masterdns confirm`", providerName, count(names, "name"))
}

// writes returns a key for each write.
func (c *changes) writes() map[string]bool {
	keys := map[string]bool{}
	for _, p := range c.Providers {
		for _, change := range p.Names {
			if change.Action.writes() {
				keys[change.key(p.Name)] = true
			}
		}
	}
	return keys
}

func (n nameChange) key(providerName string) string {
	return providerName + " " + string(n.Name) + " " + n.to
}

func (c *changes) printTable(p *page) {
	var rows []row
	for _, provider := range c.Providers {
		for _, change := range provider.Names {
			r := row{cells: []string{provider.Name, string(change.Action), string(change.Name), p.brief(change.from), p.brief(change.to), change.Why}}
			switch {
			case change.Action == actionNone && !p.wide, c.Applied && (!change.Action.writes() || c.previewed[change.key(provider.Name)]):
				continue
			case change.Action.isStuck():
				r.tone, r.cells[4], r.cells[5] = bad, "", "see below"
			case change.Action == actionDelete || change.Action == actionWait:
				r.tone = waiting
			}
			rows = append(rows, r)
		}
	}
	if c.Applied && len(rows) > 0 {
		p.linef("The zone changed after the plan was shown. These were written too:")
	}
	p.table([]string{"PROVIDER", "ACTION", "NAME", "FROM", "TO", "WHY"}, rows)
}

func (c *changes) print(p *page) {
	c.printTable(p)
	p.gap()
	for _, provider := range c.Providers {
		if p.wide && provider.Zone != "" {
			provider.Name += fmt.Sprintf(" (%s, %s)", provider.View, provider.Zone)
		}
		p.linef("%s: %s", provider.Name, provider.Summary)
	}
	p.list("Needs attention", c.Attention)
	p.list("Notes", c.Notes)
}

// causes groups names that have the same trouble, so that one outage is one line.
type causes struct {
	order []cause
	names map[cause][]string
}

type cause struct{ place, message string }

func (c *causes) add(name, place, message string) {
	key := cause{place, message}
	if c.names == nil {
		c.names = map[cause][]string{}
	}
	names := c.names[key]
	if len(names) == 0 {
		c.order = append(c.order, key)
	}
	if len(names) == 0 || names[len(names)-1] != name {
		c.names[key] = append(names, name)
	}
}

func (c *causes) lines() []string {
	var lines []string
	for _, key := range c.order {
		subject := c.names[key][0]
		if n := len(c.names[key]); n > 1 {
			subject = count(n, "name")
		}
		lines = append(lines, fmt.Sprintf("%s at %s: %s", subject, key.place, cmp.Or(key.message, "no cause was given")))
	}
	return lines
}
