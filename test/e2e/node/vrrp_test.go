//go:build e2e

package node_test

import (
	"fmt"
	"net"
	"regexp"
	"testing"
	"time"

	"github.com/master-dns/master-dns-operator/test/lab"
)

// A backup that means to preempt steps up after it has ignored three adverts, and always before the fifth.
const advertsToOutlast = 5

var apiRouterState = regexp.MustCompile(`\(api-ipv4\) [Ee]ntering (\w+) (?i:state)`)

// leaveVIPWith fails the test unless the newcomers, once fit to hold the API VIP, leave it with its holder.
func leaveVIPWith(t *testing.T, holder *machine, newcomers ...*machine) {
	t.Helper()
	var heard []func() int
	for _, m := range newcomers {
		m.awaitFile(stateDir+"/keepalived/api-ipv4", "0")
		lab.Eventually(t, func() error {
			states := apiRouterState.FindAllStringSubmatch(m.containers["keepalived"].Log(), -1)
			if len(states) == 0 || states[len(states)-1][1] == "FAULT" {
				return fmt.Errorf("%s takes no part in the election yet", m.Address)
			}
			return nil
		})
		heard = append(heard, m.countAdverts(holder))
	}
	for i, m := range newcomers {
		lab.Eventually(t, func() error {
			count := heard[i]()
			if !holder.holds(apiVIP) || m.holds(apiVIP) {
				t.Fatalf("the VIP left %s, which could serve it, after %d adverts", holder.Address, count)
			}
			if count < advertsToOutlast {
				return fmt.Errorf("%s has had %d adverts from %s", m.Address, count, holder.Address)
			}
			return nil
		})
	}
}

// countAdverts returns a function that says how many of a sender's adverts for the API VIP the machine has had since now.
func (m *machine) countAdverts(sender *machine) func() int {
	m.t.Helper()
	var socket net.PacketConn
	lab.Must(m.t, m.Do(func() (err error) {
		socket, err = net.ListenPacket("ip4:112", m.Address)
		return err
	}))
	m.t.Cleanup(func() { _ = socket.Close() })
	count, packet := 0, make([]byte, 1500)
	return func() int {
		lab.Must(m.t, socket.SetReadDeadline(time.Now().Add(10*time.Millisecond)))
		for {
			size, from, err := socket.ReadFrom(packet)
			if err != nil {
				return count
			}
			// The first VIP follows a header of eight bytes.
			if size >= 12 && from.String() == sender.Address && net.IP(packet[8:12]).String() == apiVIP {
				count++
			}
		}
	}
}
