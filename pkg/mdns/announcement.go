// Package mdns has each node announce itself on its network, and keeps what the others announce.
package mdns

import (
	"cmp"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/mdns"
	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/node"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	serviceType = "_master-dns._udp"
	serviceName = serviceType + ".local."
	// lifetime outlasts three lost announcements.
	lifetime, period = 120 * time.Second, 29 * time.Second
	maxHosts         = 10000
)

// Host is what a node says of itself.
type Host struct {
	// Name is one DNS label.
	Name      string
	Role      node.Role
	Addresses []netip.Addr
	// Started is when its agent started, in seconds since 1970.
	Started int64
	// Slot is set by a master whose name does not say its own, so that a newcomer numbers the members as the others do.
	Slot string
}

// Scope says whose announcements count.
type Scope struct {
	Domain   record.Name
	Networks []netip.Prefix
}

func (s Scope) contains(address netip.Addr) bool {
	return slices.ContainsFunc(s.Networks, func(network netip.Prefix) bool { return network.Contains(address) })
}

// service returns the host as a DNS-SD service.
func (s Scope) service(h Host) (*mdns.MDNSService, error) {
	var ips []net.IP
	for _, address := range h.Addresses {
		ips = append(ips, address.AsSlice())
	}
	return mdns.NewMDNSService(h.Name, serviceType, "local.", h.Name+".local.", 53, ips,
		[]string{"cluster=" + string(s.Domain), "role=" + string(h.Role), "started=" + strconv.FormatInt(h.Started, 10), "slot=" + h.Slot})
}

func announcementOf(service *mdns.MDNSService) *dns.Msg {
	return &dns.Msg{
		MsgHdr: dns.MsgHdr{Response: true, Authoritative: true}, Compress: true,
		Answer: service.Records(dns.Question{Name: serviceName, Qtype: dns.TypePTR}),
	}
}

// parse returns the host that a message announces, if that is of this cluster and speaks for itself.
func (s Scope) parse(message *dns.Msg, from netip.Addr) (Host, bool) {
	var h Host
	records, fields := slices.Concat(message.Answer, message.Extra), map[string]string{}
	for _, rr := range records {
		txt, isTXT := rr.(*dns.TXT)
		if label, ok := strings.CutSuffix(strings.ToLower(rr.Header().Name), "."+serviceName); ok && isTXT && h.Name == "" {
			h.Name = label
			for _, pair := range txt.Txt {
				key, value, _ := strings.Cut(pair, "=")
				fields[key] = value
			}
		}
	}
	records = slices.DeleteFunc(records, func(rr dns.RR) bool { return !strings.EqualFold(rr.Header().Name, h.Name+".local.") })
	h.Addresses = slices.DeleteFunc(record.AddressesOf(record.FromRRs(records)), func(a netip.Addr) bool { return !s.contains(a) })
	if slot, err := strconv.ParseUint(fields["slot"], 10, 8); err == nil {
		h.Slot = strconv.FormatUint(slot, 10)
	}
	h.Started, _ = strconv.ParseInt(fields["started"], 10, 64) // With none it is the oldest.
	return h, IsLabel(h.Name) && fields["cluster"] == string(s.Domain) && h.Role.Set(fields["role"]) == nil && slices.Contains(h.Addresses, from)
}

// IsLabel reports whether a text can be a Host's name.
func IsLabel(text string) bool {
	name, err := record.ParseHost(text + ".local")
	return err == nil && name.FirstLabel() == text
}

// roster is the hosts that have been heard. A host goes only by staying silent for its whole lifetime.
type roster map[string]sighting

type sighting struct {
	Host
	expires time.Time
}

// hear reports whether the announcement is news.
func (r roster) hear(h Host, now time.Time) bool {
	old, known := r[h.Name]
	moved := !slices.Equal(old.Addresses, h.Addresses)
	// While a machine and its replacement both run under one name, the name stays with the later.
	if known && moved && h.Started < old.Started || !known && len(r) >= maxHosts {
		return false
	}
	r[h.Name] = sighting{Host: h, expires: now.Add(lifetime)}
	return moved || old.Role != h.Role || old.Slot != h.Slot
}

// expire reports whether any host went.
func (r roster) expire(now time.Time) bool {
	before := len(r)
	maps.DeleteFunc(r, func(_ string, s sighting) bool { return now.After(s.expires) })
	return len(r) < before
}

func (r roster) hosts() []Host {
	hosts := make([]Host, 0, len(r))
	for _, s := range r {
		hosts = append(hosts, s.Host)
	}
	slices.SortFunc(hosts, func(a, b Host) int { return cmp.Compare(a.Name, b.Name) })
	return hosts
}
