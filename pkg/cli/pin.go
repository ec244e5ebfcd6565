package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/snapshot"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

const pinHelp = `Point a name somewhere by hand. The pin outranks the Machines until they agree with it, until a
Machine created after it takes the slot, or until unpin.

NAME is a full name or a short one, such as etcd-0 or api. TARGETs are IP addresses, or one DNS name.

With the API server down and no export, this much of the config is enough for -f:

  apiVersion: masterdns.operator.openshift.io/v1alpha1
  kind: MasterDNSOperatorConfig
  metadata: {name: instance}
  spec:
    clusterName: c
    baseDomain: example.test
    naming: Subdomain   # for etcd-0.c.example.test; Flat for c-etcd-0.example.test
    providers:
    - {name: private, route53: {zoneID: Z123}}`

func (s *session) pinCommand() *cobra.Command {
	return with(&cobra.Command{
		Use: "pin NAME TARGET...", Args: needArgs(2, -1, "give a name and where it should point, as in: pin etcd-0 192.0.2.20"),
		Short: "Point a name somewhere by hand, even with the API server down", Long: pinHelp,
		Example: "# At the providers\nmasterdns pin etcd-0 192.0.2.20 -f dns.yaml\n\n" +
			"# On a node, for the agent that runs there\nmasterdns pin etcd-0 192.0.2.20 --state-dir /var/lib/master-dns",
		RunE: func(command *cobra.Command, args []string) error {
			return s.runPin(command.Context(), args[0], args[1:])
		},
	}, s.pinFlags)
}

func (s *session) unpinCommand() *cobra.Command {
	return with(&cobra.Command{
		Use: "unpin NAME", Args: needArgs(1, 1, "give the name, as in: unpin etcd-0"),
		Short:   "End a pin, and return the name to what the Machines say",
		Example: "masterdns unpin etcd-0\nmasterdns unpin etcd-0 --state-dir /var/lib/master-dns",
		RunE:    func(command *cobra.Command, args []string) error { return s.runPin(command.Context(), args[0], nil) },
	}, s.pinFlags)
}

func (s *session) pinFlags(command *cobra.Command) {
	command.ValidArgsFunction = s.completeName
	command.Flags().StringVar(&s.stateDir, "state-dir", "", "Act on the agent that has this state directory. Without -f, on nothing else")
	_ = command.MarkFlagDirname("state-dir") // The flag exists.
	with(command, s.writeFlags, s.fleetClusterFlag, s.viewFlag("Internal"))
}

// pinning is one pin or unpin on its way.
type pinning struct {
	*session
	wanted
	name    record.Name
	order   record.Pin
	targets []*target
	// pinsOnNode and agentSources are what the state directory had: its pins, and its snapshot's DNSEndpoints.
	pinsOnNode   map[record.Name]record.Pin
	agentSources []*cluster.Source
}

func (s *session) runPin(ctx context.Context, name string, values []string) error {
	p := &pinning{session: s}
	if err := p.prepare(ctx, name, values); err != nil {
		return err
	}
	p.planOrders(ctx)
	if !p.order.Stands() {
		p.planReturn(ctx)
	}
	report := func(applied bool) *changes {
		c := p.report(applied)
		if applied {
			p.adviseOnAPI(ctx, c)
		}
		return c
	}
	return s.write(ctx, p.targets, report, func() error {
		if s.stateDir == "" {
			return nil
		}
		return snapshot.SetPin(s.stateDir, p.name, p.order)
	})
}

func (p *pinning) nodeOnly() bool { return p.stateDir != "" && len(p.files) == 0 && !p.withCluster }

func (p *pinning) prepare(ctx context.Context, name string, values []string) (err error) {
	view := v1alpha1.View(p.view).OrDefault()
	if p.order.Targets, err = record.ParseTargets(values); err != nil {
		return err
	}
	for _, address := range p.order.Targets.Addresses {
		if address.IsUnspecified() || address.IsMulticast() {
			return fmt.Errorf("%s is no host's address; give the one that the others reach it at", address)
		}
	}
	if p.pinsOnNode, err = p.readNode(view); err != nil {
		return err
	}
	if p.stateDir != "" {
		p.recallSnapshot()
	}
	if !p.nodeOnly() {
		p.state = nil
		if err := p.load(ctx); err != nil {
			return err
		}
	}
	// A pin must work whatever is wrong with the Machines.
	if p.wanted, err = p.wantGiven(nil); err != nil || p.nodeOnly() {
		p.wanted = p.parse(source.Outcome{Endpoints: p.state.Endpoints()})
	}
	if p.name, err = p.fullName(name, func(n record.Name) bool { return p.claims(view, n) || p.pinsOnNode[n].Stands() }); err != nil {
		return err
	}
	if cluster.IsSRVName(p.name) {
		return errors.New("the SRV record lists names, not addresses; pin the member's own name, such as etcd-0")
	}
	if p.order.Targets.Host == p.name {
		return errors.New("a name cannot point at itself; give addresses, or another name")
	}
	switch {
	case p.nodeOnly():
		return nil
	case p.stateDir != "":
		p.targets, err = p.open(ctx, view)
	default:
		p.targets, err = p.providersOf(ctx, view)
	}
	return cmp.Or(p.needState(v1alpha1.Managed), err)
}

func (p *pinning) readNode(view v1alpha1.View) (map[record.Name]record.Pin, error) {
	if p.stateDir == "" {
		return nil, nil
	}
	if view == v1alpha1.External {
		return nil, errors.New("the agent serves only the Internal view; leave out --state-dir or --view")
	}
	if _, err := os.ReadDir(p.stateDir); err != nil {
		return nil, fmt.Errorf("%w; give the --state-dir that the agent runs with, as a user who may write to it", err)
	}
	return snapshot.Pins(p.stateDir)
}

// recallSnapshot learns the cluster's names from the agent's snapshot. Without one, a full name still works.
func (p *pinning) recallSnapshot() {
	p.state = source.NewState()
	objects, _ := source.ReadFiles([]string{snapshot.Path(p.stateDir)}, nil)
	if state, err := source.FromObjects(objects); err == nil {
		p.state = state
		p.settings, _ = state.Settings()
	}
	p.agentSources = p.parse(source.Outcome{Endpoints: p.state.Endpoints()}).sources
}

// servedOnNode returns the agent's answer for a name, given the state directory's pin for it.
func (p *pinning) servedOnNode(name record.Name, pin record.Pin) (sets []record.Set, pinned bool) {
	for _, source := range p.agentSources {
		if claim, ok := source.Claim(name); ok && source.View == v1alpha1.Internal {
			if sets = claim.Sets; source.Pins[name].Supersedes(pin) {
				pin = source.Pins[name]
			}
			break
		}
	}
	return pin.Over(name, sets, 0), pin.Stands()
}

// planOrders plans the order at each provider, with one time for all: later than any pin that one of them holds.
func (p *pinning) planOrders(ctx context.Context) {
	p.order.At = time.Now().Truncate(time.Millisecond)
	orders := map[record.Name]record.Pin{p.name: p.order}
	for _, t := range p.targets {
		t.once = publish.Once{Settings: p.settings, View: t.spec.View, Sources: p.sources, Only: []record.Name{p.name}, PinOrders: orders}
	}
	p.each(ctx, p.targets, planOnce)
	for _, t := range p.targets {
		if at := outcomeOf(t).Marker.Pin.At; at.After(p.order.At) && hasChanges(outcomeOf(t)) {
			p.order.At = at
		}
	}
	orders[p.name] = p.order
}

// outcomeOf returns the outcome of a pass over one name.
func outcomeOf(t *target) publish.Outcome {
	if len(t.result.Outcomes) == 0 {
		return publish.Outcome{}
	}
	return t.result.Outcomes[0]
}

// planReturn ends the pin and writes the Machines' value in one step, wherever the operator would write that value.
func (p *pinning) planReturn(ctx context.Context) {
	if p.settings.OwnerID == "" || !p.claims(v1alpha1.View(p.view).OrDefault(), p.name) {
		return
	}
	p.each(ctx, p.targets, func(ctx context.Context, t *target) error {
		if !hasChanges(outcomeOf(t)) {
			return nil
		}
		next := &target{zone: t.zone, once: t.once}
		next.once.PinOrders, next.once.Pins = nil, t.once.PinOrders
		err := planOnce(ctx, next)
		if outcomeOf(next).Verdict == plan.Write {
			t.once, t.result = next.once, next.result
		}
		return err
	})
}

func (p *pinning) report(applied bool) *changes {
	c := &changes{Applied: applied}
	if p.stateDir != "" {
		c.Providers = append(c.Providers, p.reportNode(applied))
	}
	zones := slices.DeleteFunc(slices.Clone(p.targets), func(t *target) bool { return isAgent(t.spec) })
	c.add(zones)
	var missed []string
	for _, t := range zones {
		if t.err != nil || actionOf(outcomeOf(t)).isStuck() {
			missed = append(missed, t.spec.Name)
		}
	}
	if len(missed) > 0 {
		c.needf("this did not reach %s; once that is mended, run `oc masterdns %s --provider %s`", strings.Join(missed, ", "), p.words(), strings.Join(missed, ","))
	}
	// A running operator passes a pin from a zone on to the agents.
	if passedOn := p.kube != nil && len(missed) < len(zones); p.stateDir == "" && !passedOn {
		for _, t := range p.targets {
			if isAgent(t.spec) {
				c.Providers = append(c.Providers, providerChanges{Name: t.spec.Name, View: t.spec.View, Summary: "not reached", Error: "it needs --state-dir"})
				c.needf("this did not reach %s, whose agents cannot be told from here; on each node, run `%s %s --state-dir DIR`", t.spec.Name, p.program, p.words())
			}
		}
	}
	c.Notes = p.notes(zones, len(c.writes()) > 0)
	if _, fromZones := p.servedOnNode(p.name, record.Pin{}); fromZones && !p.order.Stands() {
		// The agent learns of the providers' pins from status, which only the operator can change.
		c.Notes = slices.DeleteFunc(c.Notes, func(note string) bool { return note == p.notPinned() })
		c.Attention = append(c.Attention, fmt.Sprintf("the agent serves the providers' pin of %s until that is ended there and the operator has seen it; "+
			"to change the answer here now, pin the name to the right address", p.name))
	}
	if p.stateDir != "" && len(c.writes()) > 0 {
		if len(p.agentSources) == 0 {
			c.Notes = append(c.Notes, p.stateDir+" has no snapshot with any names; check that it is the --state-dir that the agent runs with")
		} else if c.Providers[0].Names[0].Action == actionCreate {
			c.Notes = append(c.Notes, fmt.Sprintf("%s is new at this-node; if you meant a name that exists, check its spelling", p.name))
		}
		c.Notes = append(c.Notes, "a state directory is one agent's; do the same on each node that runs one")
	}
	return c
}

// words returns this command's verb and arguments.
func (p *pinning) words() string {
	words := "unpin " + plan.ShellWord(p.name)
	if p.order.Stands() {
		words = "pin " + plan.ShellWord(p.name) + " " + strings.Join(p.order.Targets.Strings(), " ")
	}
	if p.view == string(v1alpha1.External) {
		words += " --view External"
	}
	return words
}

func (p *pinning) reportNode(applied bool) providerChanges {
	node := providerChanges{Name: "this-node", View: v1alpha1.Internal, Zone: p.stateDir, Summary: "1 name to change"}
	before, _ := p.servedOnNode(p.name, p.pinsOnNode[p.name])
	after, _ := p.servedOnNode(p.name, record.Pin{})
	after = p.order.Over(p.name, after, 0)
	change := newNameChange(p.name, actionUpdate, "pinned", before, after)
	if len(before) == 0 {
		change.Action = actionCreate
	}
	if applied {
		node.Summary = "1 name written"
	}
	if !p.order.Stands() {
		if change.Why = "the pin ends"; !p.pinsOnNode[p.name].Stands() {
			change.Action, change.Why, node.Summary = actionNone, "it is not pinned", "nothing to change"
		}
	}
	node.Names = []nameChange{change}
	return node
}

func (p *pinning) notPinned() string { return string(p.name) + " is not pinned" }

func (p *pinning) notes(zones []*target, writes bool) (notes []string) {
	if !p.order.Stands() && !writes && !slices.ContainsFunc(zones, func(t *target) bool { return t.err != nil }) {
		return []string{p.notPinned()}
	}
	suspects := "clusterName, baseDomain and naming"
	if p.fleetCluster != "" {
		suspects = "--fleet-cluster and baseDomain"
	}
	for _, t := range zones {
		switch outcome := outcomeOf(t); {
		case !t.usable() || !hasChanges(outcome):
		case p.order.Stands() && len(outcome.Before) == 0:
			notes = append(notes, fmt.Sprintf("%s is new at %s; if you meant a name that exists, check %s", p.name, t.spec.Name, suspects))
		case !p.order.Stands() && t.once.PinOrders != nil:
			notes = append(notes, fmt.Sprintf("%s keeps its value at %s until the operator, or `oc masterdns publish`, has a better one", p.name, t.spec.Name))
		}
	}
	if cluster.IsMemberName(p.name) && slices.ContainsFunc(p.order.Over(p.name, nil, 0), func(set record.Set) bool { return len(set.Values) > 1 }) {
		notes = append(notes, "etcd needs a member's name to have one address of each family; pin each member on its own")
	}
	for _, source := range p.sources {
		for _, claim := range source.Claims {
			shared := slices.ContainsFunc(p.order.Targets.Strings(), func(target string) bool {
				return claim.Role == cluster.Member && slices.Contains(record.Strings(record.AddressesOf(claim.Sets)), target)
			})
			if shared && claim.Name != p.name && claim.Name.Parent() == p.name.Parent() && cluster.IsMemberName(p.name) {
				notes = append(notes, fmt.Sprintf("the Machines give that address to %s, and etcd needs each member to have its own; pin that name too if it has moved", claim.Name))
			}
		}
	}
	return notes
}
