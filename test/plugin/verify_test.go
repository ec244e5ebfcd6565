package plugin_test

import (
	"testing"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

func TestVerify(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil func(*route53model.Zone)
		want  string
	}{
		"an old address": {func(z *route53model.Zone) { put(z, etcd1, "A", "192.0.2.99") }, "gives [192.0.2.99] for A, and 192.0.2.11 is wanted"},
		"a dead target":  {func(z *route53model.Zone) { z.Delete(etcd1, "A") }, etcd1 + " does not resolve"},
		"two addresses":  {func(z *route53model.Zone) { put(z, etcd1, "A", "192.0.2.11", "192.0.2.99") }, etcd1 + " has 2 A records"},
		"a shared one":   {func(z *route53model.Zone) { put(z, etcd1, "A", "192.0.2.10") }, "are both at 192.0.2.10"},
		"a stray AAAA":   {func(z *route53model.Zone) { put(z, etcd1, "AAAA", "2001:db8::1") }, "also has 2001:db8::1"},
		"no SRV":         {func(z *route53model.Zone) { z.Delete(srv, "SRV") }, "there is no SRV record"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			file := r.masters(owner, "providers: [{name: private, route53: {zoneID: Z1}, nameservers: ['"+r.serve(r.zone)+"']}]")
			r.ok("publish", "--yes", "-f", file)
			has(t, r.ok("verify", "-f", file), "c-etcd-0=192.0.2.10 c-etcd-1=192.0.2.11 c-etcd-2=192.0.2.12", "Right: 6 checks passed")
			c.spoil(r.zone)
			has(t, r.fails(1, "verify", "-f", file), "Wrong.", c.want)
		})
	}
}

func TestVerifyFindsATypeThatShouldHaveGone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ok("publish", "--yes", "-f", r.masters(owner, oneZone, "api: {targets: [192.0.2.5, '2001:db8::5']}"))
	file := r.masters(owner, oneZone, "api: {targets: [192.0.2.5]}")
	has(t, r.fails(1, "verify", "-f", file, "--nameserver", r.serve(r.zone)), "2001:db8::5 is still served")
}

func TestVerifySaysWhenItCannotTell(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	file, server := r.masters(owner, oneZone), r.serve(r.zone)
	r.ok("publish", "--yes", "-f", file)
	has(t, r.fails(2, "verify", "-f", file), "no nameserver that is known", "--nameserver HOST")
	has(t, r.fails(2, "verify", "-f", file, "--nameserver", lab.FreeAddress(t)), "does not answer")
	has(t, r.fails(2, "verify", "-f", r.file(lab.Config(oneZone)), "--nameserver", server), "c-etcd-0=192.0.2.10", "compared with nothing")
	has(t, r.fails(2, "verify", "-f", r.file("kind: [")), "dns.yaml: line 1")
	has(t, r.fails(2, "verify", "--no-such-flag"), "unknown flag")
	has(t, r.fails(1, "verify", "-f", file, "--nameserver", r.serve(r.second), "--wait", "--timeout", "200ms"), "Gave up after 200ms")

	r.aws.SetFault(route53model.Always(route53model.Deny))
	has(t, r.ok("verify", "-f", file, "--nameserver", server), "Right", "provider private could not be read")
}

func TestVerifyWithNothingToAskCannotTell(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	has(t, r.fails(2, "verify", "--view", "External", "--nameserver", r.serve(r.zone), "-f", r.masters(owner, oneZone)), "nothing was checked")
}
