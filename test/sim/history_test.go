package sim_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// party is who a record belongs to.
type party string

const (
	us    party = "us"
	rival party = "rival"
	// A stranger's records are never to be changed. The installer's, and those that have lost their marker, may be adopted.
	stranger party = "stranger"
	nobody   party = "nobody"
)

// history is one run. All of it follows from the seed.
type history struct {
	random     *rand.Rand
	now        time.Time
	zones      []*zone
	operators  []*operator
	pins       map[record.Name]pin
	everPinned bool

	tracing bool
	trace   strings.Builder
	// broken is the first rule that was broken.
	broken error
}

func newHistory(seed uint64, tracing bool) *history {
	h := &history{random: rand.New(rand.NewPCG(seed, 1)), now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), tracing: tracing}
	h.pins = map[record.Name]pin{}
	for i, view := range []v1alpha1.View{v1alpha1.Internal, v1alpha1.External, v1alpha1.Internal}[:2+h.random.IntN(2)] {
		z := &zone{h: h, view: view, info: pick(h, zoneKinds), sets: map[record.Name][]stored{}}
		z.info.ID, z.info.Apex = fmt.Sprint("zone", i), apex
		h.logf("%s is %s, atomic=%t", z.info.ID, view, z.info.Atomic)
		h.zones = append(h.zones, z)
	}
	naming := pick(h, []v1alpha1.Naming{v1alpha1.Flat, v1alpha1.Subdomain})
	h.join(us, "c", naming)
	if h.chance(3) {
		h.install(h.operators[0])
	}
	if h.chance(3) {
		// Under our name it wants all of our names. Under another, only people's own records clash.
		h.join(rival, pick(h, []string{"c", "d"}), naming)
	}
	return h
}

func (h *history) join(who party, name string, naming v1alpha1.Naming) {
	network := len(h.operators)
	spec := v1alpha1.ConfigSpec{ClusterName: name, BaseDomain: v1alpha1.DomainName(apex), Naming: naming, OwnerID: string(who)}
	if h.chance(2) {
		spec.MachineNetworks = []v1alpha1.CIDR{v1alpha1.CIDR(fmt.Sprintf("10.%d.0.0/24", network))}
	}
	settings, err := cluster.Resolve(spec, v1alpha1.Discovered{})
	if err != nil {
		h.breakf("%v", err)
	}
	o := &operator{h: h, party: who, settings: settings, hasWanted: map[string]bool{}, store: store{endpoints: map[string]v1alpha1.DNSEndpoint{}}}
	o.plane = &plane{h: h, network: network, naming: machineNaming(h.random.IntN(int(machineNamings))), replicas: 3 * h.random.IntN(2)}
	for place := range 3 {
		o.plane.create(place).booted = place < 2 || h.chance(2)
	}
	h.operators = append(h.operators, o)
	o.machinesChanged()
	o.start()
}

// install writes the unmarked member and SRV records that an installer leaves, one of them out of date.
func (h *history) install(o *operator) {
	srv := record.Set{Name: o.settings.SRV(), Type: record.SRV, TTL: 60}
	for slot, address := range []string{o.plane.machines[0].address, o.plane.machines[1].address, "10.0.0.2"} {
		h.zones[0].put(record.Set{Name: o.settings.Member(slot), Type: record.A, TTL: 60, Values: []string{address}}, nobody)
		srv.Values = append(srv.Values, cluster.SRVValue(o.settings.Member(slot)))
	}
	h.zones[0].put(srv, nobody)
	h.logf("the installer has written to zone0")
}

func (h *history) chance(oneIn int) bool { return h.random.IntN(oneIn) == 0 }

// pick returns one of a list, or the zero value for an empty one.
func pick[T any](h *history, list []T) (picked T) {
	if len(list) > 0 {
		picked = list[h.random.IntN(len(list))]
	}
	return picked
}

func (h *history) logf(format string, args ...any) {
	if h.tracing && h.broken == nil {
		fmt.Fprintf(&h.trace, "%s %s\n", h.now.Format("15:04:05.000"), fmt.Sprintf(format, args...))
	}
}

func (h *history) breakf(format string, args ...any) {
	if h.broken == nil {
		h.broken = fmt.Errorf(format, args...)
	}
}

// pass lets the operators work for a time, or for so many turns if that is sooner. It reports whether the time has passed.
func (h *history) pass(duration time.Duration, turns int) bool {
	end := h.now.Add(duration)
	for ; turns > 0 && h.broken == nil; turns-- {
		next := end.Add(1)
		for _, o := range h.operators {
			next = earliest(next, o.turn())
		}
		if next.After(end) {
			h.now = end
			return true
		}
		if next.After(h.now) {
			h.now = next
		}
	}
	return false
}

// wait is pass with turns enough for any operator that does not spin.
func (h *history) wait(duration time.Duration) {
	if !h.pass(duration, 10_000) {
		h.breakf("%s: an operator never comes to rest", ruleConverges)
	}
}

func (h *history) run() {
	for range 10 + h.random.IntN(30) {
		h.happen()
		if h.chance(3) {
			h.pass(time.Second, h.random.IntN(4))
		} else {
			h.wait(pick(h, []time.Duration{0, 200 * time.Millisecond, 3 * time.Second, 20 * time.Second}))
		}
	}
	h.heal()
	h.judgeTheEnd()
}

type changeList []record.Change

func (l changeList) String() string {
	var text strings.Builder
	for _, c := range l {
		verb := "put"
		if c.After == nil {
			verb = "delete"
		}
		fmt.Fprintf(&text, "\n    %s %s", verb, strings.ReplaceAll(c.Subject().String(), "external-dns/", ""))
	}
	return text.String()
}

type endpointList []v1alpha1.Endpoint

func (l endpointList) String() string {
	var text strings.Builder
	for _, e := range l {
		fmt.Fprintf(&text, "%s %s %v; ", e.DNSName, e.RecordType, e.Targets)
	}
	return strings.ReplaceAll(text.String(), "."+string(apex), "")
}
