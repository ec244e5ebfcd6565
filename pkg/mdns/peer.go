package mdns

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/hashicorp/mdns"
	"github.com/miekg/dns"
	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"

	"github.com/master-dns/master-dns-operator/pkg/filewatch"
	"github.com/master-dns/master-dns-operator/pkg/node"
)

const (
	port = 5353
	// pause is the least time between two announcements, as RFC 6762 asks.
	pause = time.Second
)

// Peer is this node among the others. Its hosts outlast a change of address.
type Peer struct {
	// Changes receives after the hosts have changed.
	Changes chan struct{}

	mu    sync.Mutex
	heard roster
}

// NewPeer returns a Peer that has heard nothing.
func NewPeer() *Peer { return &Peer{Changes: make(chan struct{}, 1), heard: roster{}} }

// Hosts returns the hosts that are known, this one among them, sorted by name.
func (p *Peer) Hosts() []Host {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.heard.hosts()
}

func (p *Peer) update(change func(roster) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if change(p.heard) {
		filewatch.Signal(p.Changes)
	}
}

// link is a socket on one interface. The library's own server and client are not used: they neither announce unasked,
// nor tell where a reply came from.
type link struct {
	conn  *net.UDPConn
	group netip.AddrPort
	// source makes packets come from the node's own address, and not from a VIP or a link-local one.
	source  []byte
	service *mdns.MDNSService
	asked   chan struct{}
}

// Join announces self at a place, and listens there, until the context ends.
func (p *Peer) Join(ctx context.Context, scope Scope, self Host, place node.Place) error {
	device, err := net.InterfaceByName(place.Interface)
	if err != nil {
		return err
	}
	l := &link{
		asked: make(chan struct{}, 1), group: netip.AddrPortFrom(netip.MustParseAddr("224.0.0.251"), port),
		source: (&ipv4.ControlMessage{Src: place.Address.AsSlice(), IfIndex: device.Index}).Marshal(),
	}
	network := "udp4"
	if place.Address.Is6() {
		network, l.group = "udp6", netip.AddrPortFrom(netip.MustParseAddr("ff02::fb"), port)
		l.source = (&ipv6.ControlMessage{Src: place.Address.AsSlice(), IfIndex: device.Index}).Marshal()
	}
	if l.service, err = scope.service(self); err != nil {
		return err
	}
	if l.conn, err = net.ListenMulticastUDP(network, device, net.UDPAddrFromAddrPort(l.group)); err != nil {
		return fmt.Errorf("listening on %s: %w", place.Interface, err)
	}
	context.AfterFunc(ctx, func() { _ = l.conn.Close() })
	go p.listen(ctx, l, scope)
	go p.announce(ctx, l, self)
	go l.ask(ctx)
	return nil
}

func (p *Peer) listen(ctx context.Context, l *link, scope Scope) {
	for packet := make([]byte, 9000); ; {
		size, from, err := l.conn.ReadFromUDPAddrPort(packet)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		var message dns.Msg
		if err != nil || !scope.contains(from.Addr().Unmap()) || message.Unpack(packet[:size]) != nil {
			continue
		}
		if message.Response {
			if host, ok := scope.parse(&message, from.Addr().Unmap()); ok {
				p.update(func(r roster) bool { return r.hear(host, time.Now()) })
			}
			continue
		}
		for _, question := range message.Question {
			if answer := l.service.Records(question); len(answer) > 0 {
				if from.Port() == port {
					filewatch.Signal(l.asked)
				} else {
					// A plain resolver, which is not in the group.
					reply := new(dns.Msg).SetReply(&message)
					reply.Answer = answer
					l.send(ctx, reply, from)
				}
				break
			}
		}
	}
}

// announce says all there is to say at once, when asked and every period. It says no goodbye: an agent that
// restarts must not take its node's name away.
func (p *Peer) announce(ctx context.Context, l *link, self Host) {
	announcement := announcementOf(l.service)
	for count := 0; ctx.Err() == nil; count++ {
		p.update(func(r roster) bool {
			isNews := r.hear(self, time.Now())
			return r.expire(time.Now()) || isNews
		})
		l.send(ctx, announcement, l.group)
		if sleep(ctx, pause); count >= 2 {
			select {
			case <-l.asked:
			case <-time.After(period - pause):
			case <-ctx.Done():
			}
		}
	}
}

// ask has the others announce themselves now. It asks four times, since a question or a reply may be lost.
func (l *link) ask(ctx context.Context) {
	question := &dns.Msg{Question: []dns.Question{{Name: serviceName, Qtype: dns.TypePTR, Qclass: dns.ClassINET}}}
	for i := range 4 {
		l.send(ctx, question, l.group)
		sleep(ctx, pause<<i)
	}
}

func (l *link) send(ctx context.Context, message *dns.Msg, to netip.AddrPort) {
	packet, err := message.Pack()
	if err == nil {
		_, _, err = l.conn.WriteMsgUDPAddrPort(packet, l.source, to)
	}
	if err != nil {
		logr.FromContextOrDiscard(ctx).V(1).Info("Cannot send by mDNS", "cause", err.Error())
	}
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}
