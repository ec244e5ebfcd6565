package lab

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Operator is a running master-dns-operator.
type Operator struct {
	*Process
	// Health and Metrics are its HOST:PORTs.
	Health, Metrics string
}

// StartOperator runs the built operator under its own ServiceAccount, and waits until it serves its probes.
// AWS clients get a loopback endpoint where nothing listens, unless env names another.
func (c *Cluster) StartOperator(env []string, args ...string) *Operator {
	c.t.Helper()
	o := &Operator{Health: FreeAddress(c.t), Metrics: FreeAddress(c.t)}
	env = append([]string{"AWS_ENDPOINT_URL=http://" + FreeAddress(c.t)}, env...)
	o.Process = Start(c.t, env, Binary(c.t, "master-dns-operator"), append([]string{
		"--kubeconfig", c.KubeconfigFor("master-dns-operator"), "--health-probe-bind-address", o.Health, "--metrics-bind-address", o.Metrics,
	}, args...)...)
	o.Await(func() error { return Get("http://" + o.Health + "/healthz") })
	return o
}

// Agent is a running master-dns-agent.
type Agent struct {
	*Process
	// Address is where it serves DNS, and Health its probes.
	Address, Health string
	StateDir        string
}

// StartAgent runs the built agent under its own ServiceAccount, and waits until it serves its probes.
func (c *Cluster) StartAgent(args ...string) *Agent {
	c.t.Helper()
	a := &Agent{Address: FreeAddress(c.t), Health: FreeAddress(c.t), StateDir: c.t.TempDir()}
	a.Process = Start(c.t, nil, Binary(c.t, "master-dns-agent"), append([]string{
		"--kubeconfig", c.KubeconfigFor("master-dns-agent"), "--listen", a.Address, "--state-dir", a.StateDir,
		"--health-probe-bind-address", a.Health, "--metrics-bind-address", "0",
	}, args...)...)
	a.Await(func() error { return Get("http://" + a.Health + "/healthz") })
	return a
}

// Get fetches a URL, and returns an error unless the answer is 200.
func Get(url string) error {
	response, err := (&http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}).Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, response.Status)
	}
	return nil
}

// Lookup asks a server, and returns the values of that type, sorted and spelt as record.ParseValue does.
func Lookup(server, name string, kind record.Type) ([]string, error) {
	query := new(dns.Msg).SetQuestion(dns.Fqdn(name), dns.StringToType[string(kind)]).SetEdns0(4096, false)
	reply, err := dns.Exchange(query, server)
	if err != nil {
		return nil, err
	}
	if reply.Rcode != dns.RcodeSuccess && reply.Rcode != dns.RcodeNameError {
		return nil, fmt.Errorf("%s answered %s for %s", server, dns.RcodeToString[reply.Rcode], name)
	}
	set, _ := record.OfType(record.FromRRs(reply.Answer), kind)
	return set.Values, nil
}

// AwaitAnswer waits until a server gives exactly these values. With none, it waits for the record to go.
func AwaitAnswer(t T, server, name string, kind record.Type, want ...string) {
	t.Helper()
	Eventually(t, func() error { return HasAnswer(server, name, kind, want...) })
}

// HasAnswer returns an error unless a server gives exactly these values now.
func HasAnswer(server, name string, kind record.Type, want ...string) error {
	got, err := Lookup(server, name, kind)
	if err == nil && !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		err = fmt.Errorf("%s %s is [%s], want [%s]", name, kind, strings.Join(got, ", "), strings.Join(want, ", "))
	}
	return err
}
