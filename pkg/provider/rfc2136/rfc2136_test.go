package rfc2136

import (
	"context"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/conformance"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

func openWith(t *testing.T, address, name string, secret provider.Secret) (*zone, error) {
	spec := v1alpha1.RFC2136{Server: address, Zone: v1alpha1.DomainName(name)}
	if secret != nil {
		spec.SecretRef = &v1alpha1.SecretRef{Name: "tsig"}
	}
	opened, err := Open(t.Context(), spec, conformance.Env("", map[string]provider.Secret{"tsig": secret}))
	z, _ := opened.(*zone)
	return z, err
}

// serveMinimal is a server unlike BIND: it answers ANY with RFC 8482's placeholder, signs nothing, and hangs up
// after a few queries. Each name has an A and a TXT set. It calls stall for a name that starts with "slow".
func serveMinimal(t *testing.T, stall func()) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	lab.Must(t, err)
	data := map[uint16]string{dns.TypeANY: `HINFO RFC8482 ""`, dns.TypeSOA: "SOA . . 1 1 1 1 1", dns.TypeA: "A 192.0.2.1", dns.TypeTXT: "TXT x"}
	server := &dns.Server{Listener: listener, MaxTCPQueries: 20, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, request *dns.Msg) {
		reply, question := new(dns.Msg).SetReply(request), request.Question[0]
		reply.Authoritative = true
		switch {
		case strings.HasPrefix(question.Name, "slow"):
			stall()
			return
		case strings.Contains(question.Name, "*"):
			reply.Rcode = dns.RcodeNameError
		case data[question.Qtype] != "":
			rr, _ := dns.NewRR(question.Name + " 60 " + data[question.Qtype])
			reply.Answer = []dns.RR{rr}
		}
		_ = w.WriteMsg(reply)
	})}
	go func() { _ = server.ActivateAndServe() }()
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

func TestMinimalANY(t *testing.T) {
	z, err := openWith(t, serveMinimal(t, nil), "example.test", nil)
	lab.Must(t, err)
	var names []record.Name
	for i := range 30 {
		names = append(names, record.Name(fmt.Sprintf("n%d.example.test", i)))
	}
	if got, want := record.Describe(conformance.Read(t, z, names...))+",", strings.Repeat("192.0.2.1,x,", 30); got != want {
		t.Errorf("read %s", got)
	}
}

func TestAServerHasOneIDHoweverItIsSpelt(t *testing.T) {
	address := serveMinimal(t, nil)
	for _, spelling := range []string{address, strings.Replace(address, "127.0.0.1", "[::ffff:127.0.0.1]", 1)} {
		z, err := openWith(t, spelling, "Example.test.", nil)
		if lab.Must(t, err); z.info.ID != "rfc2136/"+address+"/example.test" {
			t.Errorf("%s has the ID %s", spelling, z.info.ID)
		}
	}
}

func TestAStalledReadEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	z, err := openWith(t, serveMinimal(t, cancel), "example.test", nil)
	lab.Must(t, err)
	_, err = z.Read(ctx, []record.Name{"a.example.test", "slow.example.test"})
	conformance.WantError(t, err, provider.Unavailable, "context canceled")
}

func TestAnUnsignedReplyIsNotBelieved(t *testing.T) {
	_, err := openWith(t, serveMinimal(t, nil), "example.test", tsig("k", "", "c2VjcmV0"))
	conformance.WantError(t, err, provider.Misconfigured, "not signed")
}

func tsig(name, algorithm, secret string) provider.Secret {
	return provider.Secret{"name": []byte(name), "algorithm": []byte(algorithm), "secret": []byte(secret)}
}

func TestKeys(t *testing.T) {
	for _, secret := range []provider.Secret{
		tsig("key", "", "c2VjcmV0"),
		tsig("\ufeffKey.\r\n", "HMAC-SHA256\r\n", "c2Vj\r\ncmV0\r\n"),
		tsig(`"key"`, "hmac-sha256;", `"c2VjcmV0";`),
	} {
		if got, err := parseKey(secret); got != (key{"key.", dns.HmacSHA256, "c2VjcmV0"}) {
			t.Errorf("%q gave %v, %v", secret, got, err)
		}
	}
	for want, secret := range map[string]provider.Secret{
		"key name":      tsig("", "", "hunter22"),
		"key algorithm": tsig("k", "hunter2", "hunter22"),
		"key secret":    tsig("k", "", "hunter2!"),
	} {
		_, err := openWith(t, lab.FreeAddress(t), "example.test", secret)
		conformance.WantError(t, err, provider.Misconfigured, "Secret tsig", want)
		conformance.WantDiscreet(t, err, "hunter2")
	}
}

func FuzzAnAcceptedKeySigns(f *testing.F) {
	f.Add("key", "HMAC-SHA512", "c2VjcmV0\n")
	f.Fuzz(func(t *testing.T, name, algorithm, secret string) {
		if k, err := parseKey(tsig(name, algorithm, secret)); err == nil {
			if _, _, err := (server{key: k}).pack(*query("example.test", dns.TypeSOA)); err != nil {
				t.Error(err)
			}
		}
	})
}
