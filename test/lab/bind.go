package lab

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// BINDOptions vary the server. The zero value serves example.test, and lets the key update and transfer it.
type BINDOptions struct {
	Zone string
	// Records are more lines for the zone file, such as "c NS ns.example.net.".
	Records []string
	// Options are more statements for named.conf's options, such as "minimal-any yes;".
	Options []string
	// Grant replaces the rule "zonesub ANY" of the key's update-policy.
	Grant           string
	RefuseTransfers bool
	// KeyedView shows the zone only to requests that are signed with the key.
	KeyedView bool
}

// BIND is a real named with one dynamic zone.
type BIND struct {
	*Process
	// Address is its HOST:PORT.
	Address string
	Zone    string
	// Secret is the data of the TSIG key's Secret.
	Secret map[string][]byte

	t       T
	dir     string
	options BINDOptions
}

// StartBIND starts the server, and waits until it has loaded the zone.
func StartBIND(t T, options BINDOptions) *BIND {
	t.Helper()
	secret := base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	b := &BIND{
		t: t, dir: t.TempDir(), options: options, Address: FreeAddress(t), Zone: cmp.Or(options.Zone, "example.test"),
		Secret: map[string][]byte{"name": []byte("lab-key"), "algorithm": []byte("hmac-sha256"), "secret": []byte(secret)},
	}
	_, port, _ := net.SplitHostPort(b.Address)
	transfers, clients := "key lab-key", "any"
	if options.RefuseTransfers {
		transfers = "none"
	}
	if options.KeyedView {
		clients = "key lab-key"
	}
	config := fmt.Sprintf(`key lab-key { algorithm hmac-sha256; secret %q; };
controls { };
options {
  directory %q; pid-file none; session-keyfile none;
  listen-on port %s { 127.0.0.1; }; listen-on-v6 { none; }; blackhole { !127.0.0.0/8; any; };
  recursion no; dnssec-validation no; notify no;
  %s
};
view lab {
  match-clients { %s; };
  zone %q { type primary; file "zone"; update-policy { grant lab-key %s; }; allow-transfer { %s; }; };
};
`, secret, b.dir, port, strings.Join(options.Options, "\n"), clients, b.Zone, cmp.Or(options.Grant, "zonesub ANY"), transfers)
	zone := "$TTL 60\n@ SOA ns.lab.invalid. admin.lab.invalid. 1 3600 600 86400 60\n@ NS ns.lab.invalid.\n" + strings.Join(options.Records, "\n") + "\n"
	Must(t, os.WriteFile(filepath.Join(b.dir, "named.conf"), []byte(config), 0o600))
	Must(t, os.WriteFile(filepath.Join(b.dir, "zone"), []byte(zone), 0o600))
	b.Start()
	return b
}

// Start starts the server again after Stop or Kill, with the zone as it was.
func (b *BIND) Start() {
	b.t.Helper()
	b.Process = Start(b.t, nil, Tool(b.t, "named"), "-g", "-4", "-n", "1", "-c", filepath.Join(b.dir, "named.conf"))
	b.Await(func() error {
		if !strings.Contains(b.Log(), " running\n") {
			return fmt.Errorf("named has not loaded %s", b.Zone)
		}
		if b.options.KeyedView {
			return nil
		}
		_, err := Lookup(b.Address, b.Zone, record.SOA)
		return err
	})
}

// SecretYAML returns the TSIG key's Secret, for Cluster.Apply.
func (b *BIND) SecretYAML(name string) string { return secretYAML(name, b.Secret) }

// Update runs nsupdate commands, such as "add a.example.test 60 A 192.0.2.1", as a person would.
func (b *BIND) Update(commands ...string) {
	b.t.Helper()
	host, port, _ := net.SplitHostPort(b.Address)
	script := fmt.Sprintf("server %s %s\nzone %s\nkey hmac-sha256:lab-key %s\n%s\nsend\n", host, port, b.Zone, b.Secret["secret"], strings.Join(commands, "\n"))
	Run(b.t, Command(b.t, nil, Tool(b.t, "nsupdate"), "-v"), script).OK(b.t)
}

func secretYAML(name string, data map[string][]byte) string {
	text := map[string]string{}
	for key, value := range data {
		text[key] = string(value)
	}
	return Secret(name, text)
}
