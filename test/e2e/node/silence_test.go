//go:build e2e

package node_test

import (
	"bufio"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/master-dns/master-dns-operator/test/lab"
)

const whoRequest = "GET / HTTP/1.1\r\nHost: " + apiInt + "\r\n\r\n"

// who returns the name of the machine that serves the connection.
func (c *connection) who(t *testing.T) string {
	t.Helper()
	_, err := io.WriteString(c, whoRequest)
	lab.Must(t, err)
	response, err := http.ReadResponse(c.replies, nil)
	lab.Must(t, err)
	defer response.Body.Close()
	name, err := io.ReadAll(response.Body)
	lab.Must(t, err)
	return string(name)
}

func TestConnectionsToASilentMasterAreEnded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	masters := s.addMasters(2, documents(withVIP(), lab.Master("c-master-0", "192.0.2.10"), lab.Master("c-master-1", "192.0.2.11")))
	balancer, silent := masters[0], masters[1]
	for _, m := range masters {
		m.serve("6443", http.StatusOK)
	}
	balancer.start("agent", "haproxy")
	balancer.awaitBackends(balancer.Address, silent.Address)
	open := map[string][]*connection{}
	connect := func() string {
		conn, err := s.client.Dial(t.Context(), "tcp", balancer.Address+":9445")
		lab.Must(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		lab.Must(t, conn.SetDeadline(time.Now().Add(lab.Patience)))
		secure := tls.Client(conn, &tls.Config{InsecureSkipVerify: true})
		c := &connection{Conn: secure, replies: bufio.NewReader(secure)}
		name := c.who(t)
		open[name] = append(open[name], c)
		return name
	}
	lab.Eventually(t, func() error {
		if connect(); len(open[silent.name]) < 2 || len(open[balancer.name]) == 0 {
			return errors.New("the connections are not spread over both masters")
		}
		return nil
	})

	silent.Unplug()
	since := time.Now()
	// Keep-alives end an idle connection, such as a watch. They are not sent while a request waits to be acknowledged.
	idle, waiting := open[silent.name][0], open[silent.name][1]
	_, err := io.WriteString(waiting, whoRequest)
	lab.Must(t, err)
	// The checks have not found out yet, so one of these is offered to the silent master first.
	for range 2 {
		if name := connect(); name != balancer.name {
			t.Fatalf("%s served a new connection", name)
		}
	}
	t.Logf("two new connections were served after %s", time.Since(since).Round(100*time.Millisecond))
	for i, c := range []*connection{idle, waiting} {
		kind := []string{"idle", "waiting"}[i]
		if _, err := c.replies.ReadByte(); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("the %s connection was not ended: %v", kind, err)
		}
		t.Logf("the %s connection had ended after %s", kind, time.Since(since).Round(100*time.Millisecond))
	}
	// This one was idle for just as long.
	open[balancer.name][0].who(t)
}
