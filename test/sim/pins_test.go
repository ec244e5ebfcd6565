package sim_test

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// pin is a person's last word on a name. Its address is no machine's, so the Machines never come to agree with it.
type pin struct {
	address string
	at      time.Time
}

// pinOrUnpin gives an order at one provider only, as a person does who can reach no other.
func pinOrUnpin(h *history, o *operator, z *zone) {
	if len(h.operators) > 1 || z.view != v1alpha1.Internal {
		return
	}
	h.now, h.everPinned = h.now.Add(time.Second), true
	name, order := o.settings.Member(h.random.IntN(3)), record.Pin{At: h.now}
	if h.chance(4) {
		delete(h.pins, name)
		h.order(o, z, name, order)
		return
	}
	address := fmt.Sprint("10.0.1.", h.random.IntN(200))
	order.Targets.Addresses = []netip.Addr{netip.MustParseAddr(address)}
	if delete(h.pins, name); h.order(o, z, name, order) {
		h.pins[name] = pin{address, h.now}
	}
}

// order reports whether the provider took it.
func (h *history) order(o *operator, z *zone, name record.Name, order record.Pin) bool {
	h.logf("a person pins %s to %v in %s", name, order.Targets.Strings(), z.info.ID)
	person := &operator{h: h, party: o.party, settings: o.settings, plane: o.plane, hasWanted: o.hasWanted}
	once := publish.Once{Settings: o.settings, View: z.view, Only: []record.Name{name}, PinOrders: map[record.Name]record.Pin{name: order}}
	result, err := once.Apply(context.Background(), connection{z, person})
	return err == nil && result.Outcomes[0].Wrote()
}

// mustStand returns a name's pin, unless a machine has been made since which may have ended it.
func (h *history) mustStand(name record.Name) (pin, bool) {
	p, pinned := h.pins[name]
	return p, pinned && !slices.ContainsFunc(h.operators[0].plane.made, func(m *machine) bool { return m.created.After(p.at) })
}

func (h *history) judgePin(w write, was stored) {
	p, stands := h.mustStand(was.Name)
	if is := w.after.get(was.Name, was.Type); stands && was.Values[0] == p.address && (is == nil || is.Values[0] != p.address) {
		h.breakf("%s: %s in %s", rulePins, was, w.after.info.ID)
	}
}

// endPins checks that the pins have reached every provider of their view, and then takes them all off.
func (h *history) endPins() {
	o := h.operators[0]
	internal := slices.DeleteFunc(slices.Clone(h.zones), func(z *zone) bool { return z.view != v1alpha1.Internal })
	for _, name := range slices.Sorted(maps.Keys(h.pins)) {
		p, stands := h.mustStand(name)
		for _, z := range internal {
			// An unmarked record under a name that no Machine wants is a Conflict.
			if found := z.get(name, record.A); stands && (found == nil || found.owner != nobody && found.Values[0] != p.address) {
				h.breakf("%s: the pin of %s has not reached %s", ruleConverges, name, z.info.ID)
			}
		}
	}
	clear(h.pins)
	h.now = h.now.Add(time.Second)
	for _, standing := range o.publisher.Pins() {
		for _, z := range internal {
			h.order(o, z, standing.Name, record.Pin{At: h.now})
		}
	}
}
