//go:build e2e

package designate

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/gophercloud/gophercloud/v2/openstack/dns/v2/recordsets"
	"github.com/gophercloud/gophercloud/v2/openstack/dns/v2/zones"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/conformance"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

// suite shares one cloud. Each test has a zone of its own.
type suite struct{ *lab.OpenStack }

func TestOpenStack(t *testing.T) {
	s := suite{lab.StartOpenStack(t, lab.OpenStackOptions{TokenLifetime: 30 * time.Second})}
	s.CreateZone("example.test")
	early := []*zone{s.open(t, "lab", "example.test"), s.open(t, "lab-appcred", "example.test")}
	tokens := []string{early[0].client.Token(), early[1].client.Token()}

	t.Run("conformance", func(t *testing.T) {
		conformance.Run(t, conformance.Subject{Zone: s.open(t, "lab", "example.test"), Nameserver: s.Nameserver})
	})
	t.Run("logins", s.logins)
	t.Run("choosing the zone", s.choosingTheZone)
	t.Run("refusals", s.refusals)
	t.Run("a crowded zone", s.crowdedZone)
	t.Run("a broken zone", s.brokenZone)
	t.Run("an expired token", func(t *testing.T) {
		for i, z := range early {
			lab.Eventually(t, func() error {
				if conformance.Read(t, z, "a.example.test"); z.client.Token() == tokens[i] {
					return errors.New("the token has not expired")
				}
				return nil
			})
		}
	})
	s.Stop()
	_, err := early[0].Read(t.Context(), []record.Name{"a.example.test"})
	conformance.WantError(t, err, provider.Unavailable, "no answer from Designate")
}

func (s suite) open(t *testing.T, cloud string, name v1alpha1.DomainName) *zone {
	t.Helper()
	z, err := openWith(t, v1alpha1.Designate{Cloud: cloud, Zone: name}, s.Secret())
	lab.Must(t, err)
	return z
}

func stranger(t *testing.T, z *zone, name, kind string, values ...string) {
	t.Helper()
	lab.Must(t, recordsets.Create(t.Context(), z.client, z.id, recordsets.CreateOpts{Name: name, Type: kind, Records: values}).Err)
}

func (s suite) logins(t *testing.T) {
	keystone, err := url.Parse(strings.TrimSuffix(s.AuthURL, "/v3"))
	lab.Must(t, err)
	private := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(keystone))
	defer private.Close()
	edit := func(pairs ...string) provider.Secret {
		return cloudsYAML(strings.NewReplacer(pairs...).Replace(s.CloudsYAML))
	}
	untrusted := edit(s.AuthURL, private.URL+"/v3", "    auth:", "    cacert: /absent/ca-bundle.pem\n    auth:")
	trusted := provider.Secret{
		"clouds.yaml": untrusted["clouds.yaml"], "cacert": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw}),
	}
	spec := v1alpha1.Designate{Cloud: "lab"}
	for name, secret := range map[string]provider.Secret{
		"saved on Windows":     edit("clouds:", "\ufeffclouds:", "\n", "\r\n"),
		"v2.0, and no domains": edit("/v3", "/v2.0", "user_domain_name: Default", "", "project_domain_name: Default", ""),
		"no version":           edit("/v3", ""),
		"a private CA":         trusted,
	} {
		if _, err := openWith(t, spec, secret); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for want, secret := range map[string]provider.Secret{
		"is not trusted":     untrusted,
		"HTTP 401":           edit(`password: "`, `password: "hunter2`),
		"has no dns service": edit("RegionOne", "hunter2"),
	} {
		_, err := openWith(t, spec, secret)
		conformance.WantError(t, err, provider.Misconfigured, want)
		conformance.WantDiscreet(t, err, "hunter2")
	}

	t.Setenv("OS_CLIENT_CONFIG_FILE", lab.WriteFile(t, "clouds.yaml", s.CloudsYAML))
	t.Setenv("OS_CLOUD", "lab")
	env := conformance.Env("c.example.test", nil)
	_, err = Open(t.Context(), v1alpha1.Designate{}, env)
	conformance.WantError(t, err, provider.Misconfigured, defaultSecret)
	env.Workstation = true
	_, err = Open(t.Context(), v1alpha1.Designate{}, env)
	lab.Must(t, err)
}

func (s suite) choosingTheZone(t *testing.T) {
	_, err := openWith(t, v1alpha1.Designate{Cloud: "other"}, s.Secret())
	conformance.WantError(t, err, provider.Misconfigured, "no zone", "can hold c.example.test")
	s.CreateZone("c.example.test")
	_, err = openWith(t, v1alpha1.Designate{Cloud: "lab"}, s.Secret())
	conformance.WantError(t, err, provider.Misconfigured, ": c.example.test (", ", example.test (")
	_, err = s.open(t, "lab", "example.test").Apply(t.Context(), conformance.Creations(conformance.Set("api.c.example.test", record.A, "192.0.2.1")))
	conformance.WantError(t, err, provider.Rejected, "child zone")
}

func (s suite) refusals(t *testing.T) {
	s.CreateZone("MiXed.test")
	z := s.open(t, "lab", "mixed.test")
	apply := func(change record.Change) error {
		_, err := z.Apply(t.Context(), []record.Change{change})
		return err
	}
	set := conformance.Set("a.mixed.test", record.A, "192.0.2.1")
	conformance.Create(t, z, set)
	conformance.WantError(t, apply(record.Change{After: &set}), provider.Stale)
	found := conformance.Read(t, z, set.Name)[0]
	for i := range 25 {
		set.Values = append(set.Values, fmt.Sprint("198.51.100.", i))
	}
	conformance.WantError(t, apply(record.Change{Before: &found, After: &set}), provider.OverQuota, "recordset_records")
	conformance.WantError(t, apply(record.Change{After: new(conformance.Set("a.mixed.test", record.SRV, "0 0 1 a.mixed.test"))}), provider.Rejected)
	lab.Must(t, apply(record.Change{Before: &found}))
	conformance.WantError(t, apply(record.Change{Before: &found}), provider.Stale)

	lab.Must(t, zones.Delete(t.Context(), z.client, z.id).Err)
	var err error
	lab.Eventually(t, func() error {
		if _, err = z.Read(t.Context(), []record.Name{set.Name}); err == nil {
			return errors.New("the zone lingers")
		}
		return nil
	})
	conformance.WantError(t, err, provider.Misconfigured, "no longer exists")
}

func (s suite) crowdedZone(t *testing.T) {
	s.CreateZone("crowded.test")
	z := s.open(t, "lab", "crowded.test")
	z.calls.Limit(1e6, 1e6)
	for i := range 60 {
		stranger(t, z, fmt.Sprintf("host%d.crowded.test.", i), "TXT", `"theirs"`)
	}
	stranger(t, z, "PROD-etcd-0.crowded.test.", "A", "192.0.2.1")
	stranger(t, z, "*.apps.prod.crowded.test.", "A", "192.0.2.6")
	read := func(maxCalls int64, names ...record.Name) {
		t.Helper()
		before := z.calls.Count()
		found := record.Describe(conformance.Read(t, z, names...))
		if calls := z.calls.Count() - before; found != "192.0.2.6,192.0.2.1" || calls > maxCalls {
			t.Errorf("read %s in %d calls", found, calls)
		}
	}
	names := []record.Name{"prod-etcd-0.crowded.test", "_masterdns.prod-etcd-0.crowded.test", "*.apps.prod.crowded.test", "a-*.apps.prod.crowded.test"}
	read(1, names...)
	names = append(names, "zz.crowded.test")
	read(5, names...)
	read(3, names...)

	// The page's last recordset is gone, so the listing starts again.
	first := conformance.Read(t, z, "host0.crowded.test")[0]
	_, err := z.Apply(t.Context(), []record.Change{{Before: &first}})
	lab.Must(t, err)
	if listed, _, err := z.List(t.Context(), first.Stored.ID); len(listed) != 59 {
		t.Errorf("listed %d sets: %v", len(listed), err)
	}
}

// An unquoted bracket stops the zone's transfer, so later writes stay PENDING and then turn to ERROR.
func (s suite) brokenZone(t *testing.T) {
	s.CreateZone("broken.test")
	z := s.open(t, "lab", "broken.test")
	stranger(t, z, "bad.broken.test.", "TXT", "a(b")
	z = s.open(t, "lab", "broken.test") // The zone is PENDING.
	receipt := conformance.Create(t, z, conformance.Set("a.broken.test", record.A, "192.0.2.1"))
	if stored := conformance.Read(t, z, "a.broken.test")[0].Stored; !stored.Unconfirmed && stored.Fault == "" {
		t.Errorf("an unserved set reads as %+v", stored)
	}
	lab.Eventually(t, func() error {
		done, err := z.Confirm(t.Context(), receipt)
		if done {
			t.Fatal("an unserved write is confirmed")
		}
		if provider.KindOf(err) != provider.Rejected || conformance.Read(t, z, "a.broken.test")[0].Stored.Fault == "" {
			return errors.New("the write is not in ERROR yet")
		}
		return nil
	})
}
