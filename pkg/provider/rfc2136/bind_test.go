//go:build e2e

package rfc2136

import (
	"fmt"
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/conformance"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

func startBIND(t *testing.T, options lab.BINDOptions) (*lab.BIND, *zone) {
	bind := lab.StartBIND(t, options)
	z, err := openWith(t, bind.Address, bind.Zone, bind.Secret)
	lab.Must(t, err)
	return bind, z
}

func TestConformance(t *testing.T) {
	bind, z := startBIND(t, lab.BINDOptions{})
	conformance.Run(t, conformance.Subject{Zone: z, Nameserver: bind.Address})
	if len(z.info.Nameservers) != 1 || !z.fullANY {
		t.Errorf("opened as %+v", z.info)
	}
	_, _, err := z.List(t.Context(), "")
	lab.Must(t, err)
}

func TestAnotherKeyIsNotAnotherZone(t *testing.T) {
	bind, signed := startBIND(t, lab.BINDOptions{})
	unsigned, err := openWith(t, bind.Address, bind.Zone, nil)
	if lab.Must(t, err); signed.info.ID != unsigned.info.ID {
		t.Errorf("one zone has the IDs %s and %s", signed.info.ID, unsigned.info.ID)
	}
}

func TestConformanceWithNoTransfers(t *testing.T) {
	bind, z := startBIND(t, lab.BINDOptions{RefuseTransfers: true, Options: []string{"minimal-any yes;"}, Records: []string{"*.elsewhere A 192.0.2.9"}})
	conformance.Run(t, conformance.Subject{Zone: z, Nameserver: bind.Address})
	_, _, err := z.List(t.Context(), "")
	conformance.WantError(t, err, provider.Rejected, "allow-transfer")
}

func TestConformanceInAViewBeneathAWildcard(t *testing.T) {
	_, z := startBIND(t, lab.BINDOptions{KeyedView: true, Records: []string{"* A 192.0.2.1", `* TXT "theirs"`}})
	conformance.Run(t, conformance.Subject{Zone: z})
	if z.info.Nameservers != nil {
		t.Errorf("%v is offered to clients that have no key", z.info.Nameservers)
	}
}

func TestManyNames(t *testing.T) {
	_, z := startBIND(t, lab.BINDOptions{})
	var sets []record.Set
	var names []record.Name
	for i := range 3000 {
		names = append(names, record.Name(fmt.Sprintf("n%d.example.test", i)))
		if sets = append(sets, conformance.Set(names[i], record.TXT, "a marker of some length")); len(sets) == 300 {
			conformance.Create(t, z, sets...)
			sets = nil
		}
	}
	before := z.server.calls.Count()
	found := conformance.Read(t, z, names...)
	if calls := z.server.calls.Count() - before; len(found) != len(names) || calls != 2 {
		t.Errorf("found %d sets in %d calls", len(found), calls)
	}
	if listed, _, err := z.List(t.Context(), ""); len(listed) != len(names) {
		t.Errorf("listed %d sets: %v", len(listed), err)
	}
}

func TestStrangersSpellingIsSentBack(t *testing.T) {
	bind, z := startBIND(t, lab.BINDOptions{})
	bind.Update(`add MiXed.example.test 5 TXT "a" "b"`, "add MiXed.example.test 5 MX 1 Mail.Example.NET.")
	found := conformance.Read(t, z, "mixed.example.test")
	if got := record.Describe(found); got != "1 mail.example.net,ab" {
		t.Fatalf("read %s", got)
	}
	_, err := z.Apply(t.Context(), []record.Change{{Before: &found[0]}, {Before: &found[1]}})
	lab.Must(t, err)
	lab.AwaitAnswer(t, bind.Address, "mixed.example.test", record.TXT)
}

func TestRefusals(t *testing.T) {
	bind, z := startBIND(t, lab.BINDOptions{Grant: "subdomain c.example.test ANY"})
	var long []string
	for i := range 20 {
		long = append(long, fmt.Sprint(i, strings.Repeat("x", 3800)))
	}
	for want, set := range map[string]record.Set{
		"update-policy": conformance.Set("other.example.test", record.A, "192.0.2.1"),
		"apex":          conformance.Set("example.test", record.CNAME, "lb.example.net"),
		"does not fit":  conformance.Set("c.example.test", record.TXT, long...),
	} {
		_, err := z.Apply(t.Context(), conformance.Creations(set))
		conformance.WantError(t, err, provider.Rejected, want)
	}
	for want, secret := range map[string]provider.Secret{
		"BADKEY": {"name": []byte("hunter2"), "secret": bind.Secret["secret"]},
		"BADSIG": {"name": bind.Secret["name"], "secret": []byte("hunter22")},
	} {
		_, err := openWith(t, bind.Address, bind.Zone, secret)
		conformance.WantError(t, err, provider.Misconfigured, want)
		conformance.WantDiscreet(t, err, "hunter2")
	}
	for _, name := range []string{"other.test", "c.example.test"} {
		_, err := openWith(t, bind.Address, name, bind.Secret)
		conformance.WantError(t, err, provider.Misconfigured, "does not serve zone "+name)
	}

	conformance.Create(t, z, conformance.Set("c.example.test", record.A, "192.0.2.1"))
	bind.Stop()
	_, err := z.Read(t.Context(), []record.Name{"c.example.test"})
	conformance.WantError(t, err, provider.Unavailable, "connection refused")
	bind.Start()
	if found := conformance.Read(t, z, "c.example.test"); len(found) != 1 {
		t.Errorf("after a restart, read %v", found)
	}
}
