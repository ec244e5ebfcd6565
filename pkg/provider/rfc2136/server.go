package rfc2136

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/provider"
)

const (
	// timeout bounds the wait for a connection, and for each reply.
	timeout = 10 * time.Second
	// fudge is the clock difference, in seconds, that a signature allows.
	fudge = 300
	// maxPipeline keeps message IDs distinct on one connection.
	maxPipeline = 4096
)

// server sends signed messages over TCP.
type server struct {
	address string
	key     key
	calls   *provider.Calls
}

// dial returns a connection that closes when ctx ends.
func (s server) dial(ctx context.Context) (*dns.Conn, error) {
	conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, "tcp", s.address)
	if err != nil {
		return nil, s.unreachable(ctx, err)
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return &dns.Conn{Conn: conn}, nil
}

// peer returns the address that the server answers at, which is the same however the config spells it.
func (s server) peer(ctx context.Context) (address string, err error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	err = s.calls.Do(ctx, "open", func() error {
		conn, err := s.dial(ctx)
		if err == nil {
			address = conn.RemoteAddr().String()
		}
		return err
	})
	return address, err
}

func (s server) unreachable(ctx context.Context, err error) error {
	return provider.Unreachable(s.address, cmp.Or(ctx.Err(), err))
}

// exchange is send, as one call.
func (s server) exchange(ctx context.Context, operation string, messages ...*dns.Msg) (replies []*dns.Msg, err error) {
	if len(messages) == 0 {
		return nil, nil
	}
	err = s.calls.Do(ctx, operation, func() error {
		replies, err = s.send(ctx, messages...)
		return err
	})
	return replies, err
}

// send returns each message's reply. A server may close a connection after some number of queries, so the rest
// go on a new one, for as long as that makes progress.
func (s server) send(ctx context.Context, messages ...*dns.Msg) ([]*dns.Msg, error) {
	replies := make([]*dns.Msg, len(messages))
	for {
		var pending []int
		for i, reply := range replies {
			if reply == nil && len(pending) < maxPipeline {
				pending = append(pending, i)
			}
		}
		if pending == nil {
			return replies, nil
		}
		if answered, err := s.pipeline(ctx, messages, replies, pending); answered == 0 || provider.KindOf(err) != provider.Unavailable {
			return nil, err
		}
	}
}

// pipeline writes the pending messages without waiting, and fills in their replies in the order that they come.
func (s server) pipeline(ctx context.Context, messages, replies []*dns.Msg, pending []int) (answered int, err error) {
	var stream []byte
	firstID, macs := dns.Id(), make([]string, len(pending))
	for n, i := range pending {
		messages[i].Id = firstID + uint16(n)
		packed, mac, err := s.pack(*messages[i])
		if err != nil {
			return 0, err
		}
		stream, macs[n] = append(binary.BigEndian.AppendUint16(stream, uint16(len(packed))), packed...), mac
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	conn, err := s.dial(ctx)
	if err != nil {
		return 0, err
	}
	// One write, because writes between replies make the kernel delay its ACKs, and BIND then waits 40 ms for one.
	// If it fails, so does a read.
	go func() { _, _ = conn.Conn.Write(stream) }()
	for ; answered < len(pending); answered++ {
		_ = conn.SetReadDeadline(time.Now().Add(timeout)) // It fails only where the read will too.
		raw, err := conn.ReadMsgHeader(nil)
		reply := new(dns.Msg)
		if err == nil {
			err = reply.Unpack(raw)
		}
		n := int(reply.Id - firstID)
		if err == nil && (n >= len(pending) || !reply.Response || reply.Truncated || replies[pending[n]] != nil) {
			err = errors.New("a reply fits no request")
		}
		if err != nil {
			return answered, s.unreachable(ctx, err)
		}
		if err := s.verify(reply, raw, macs[n]); err != nil {
			return answered, err
		}
		replies[pending[n]] = reply
	}
	return answered, nil
}

func (s server) pack(message dns.Msg) (packed []byte, mac string, err error) {
	if s.key == (key{}) {
		packed, err = message.Pack()
	} else {
		packed, mac, err = dns.TsigGenerate(s.sign(&message), s.key.secret, "", false)
	}
	if err == nil && len(packed) > dns.MaxMsgSize {
		err = fmt.Errorf("it has %d bytes; use fewer or shorter targets", len(packed))
	}
	if err != nil {
		return nil, "", provider.Errorf(provider.Rejected, "the request does not fit in a DNS message: %w", err)
	}
	return packed, mac, nil
}

func (s server) sign(message *dns.Msg) *dns.Msg {
	return message.SetTsig(s.key.name, s.key.algorithm, fudge, time.Now().Unix())
}

func (s server) verify(reply *dns.Msg, raw []byte, requestMAC string) error {
	signature := reply.IsTsig()
	switch {
	case s.key == (key{}):
		return nil
	case signature != nil && signature.Error == dns.RcodeBadTime:
		return provider.Errorf(provider.Misconfigured, "%s refused the signature's time (BADTIME); bring both clocks within %d seconds", s.address, fudge)
	case signature != nil && signature.Error != dns.RcodeSuccess:
		return provider.Errorf(provider.Misconfigured, "%s refused the TSIG key (%s); check name, algorithm and secret in the Secret",
			s.address, dns.RcodeToString[int(signature.Error)])
	case reply.Rcode == dns.RcodeNotAuth || reply.Rcode == dns.RcodeRefused:
		return nil // These can come unsigned, and lead only to an error.
	case signature == nil || dns.TsigVerify(raw, s.key.secret, requestMAC, false) != nil:
		return provider.Errorf(provider.Misconfigured, "the reply from %s is not signed with our key; check rfc2136.server, and anything in between", s.address)
	}
	return nil
}
