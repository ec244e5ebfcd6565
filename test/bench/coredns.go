//go:build linux

package main

import (
	"fmt"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/master-dns/master-dns-operator/test/lab"
)

const (
	apiVIP, ingressVIP = "192.0.2.5", "192.0.2.6"
	vips               = "api: {targets: [" + apiVIP + "]}\ningress: {targets: [" + ingressVIP + "]}"
	appName            = "console.apps." + domain

	stockName, leanName = "CoreDNS, OpenShift's Corefile", "CoreDNS, only `hosts`"
)

// coreDNS is the files of a stock CoreDNS.
type coreDNS struct {
	address, corefile string
	// move rewrites them with another address for the member, as OpenShift's sidecar would.
	move func(address string)
}

// stockCoreDNS has the plugins that OpenShift runs on each node. With no resolvConf, it does not forward.
func (b *bench) stockCoreDNS(resolvConf string) coreDNS {
	c := coreDNS{address: lab.FreeAddress(b), corefile: filepath.Join(b.TempDir(), "Corefile")}
	text := fmt.Sprintf(".:%s {\nbind 127.0.0.1\nerrors\nbufsize 512\nhealth %s\ncache 30\nreload\n", port(c.address), lab.FreeAddress(b))
	if resolvConf != "" {
		text += "forward . " + resolvConf + " {\npolicy sequential\n}\n"
	}
	for _, name := range [][2]string{{".*[.]apps", ingressVIP}, {"api", apiVIP}, {"api-int", apiVIP}} {
		match := fmt.Sprintf("%s {\nmatch ^%s.%[1]s\nfallthrough\n", domain, name[0])
		text += "template IN A " + match + `answer "{{ .Name }} 60 in {{ .Type }} ` + name[1] + "\"\n}\ntemplate IN AAAA " + match + "}\n"
	}
	c.move = func(address string) {
		b.replaceFile(c.corefile, fmt.Sprintf("%shosts /dev/null {\n%s %s\nfallthrough\n}\n}\n", text, address, member))
	}
	c.move(masterAddresses[0])
	return c
}

// leanCoreDNS is the least that answers the benchmark's own names. It has no wildcard, no SRV and no forwarding.
func (b *bench) leanCoreDNS() coreDNS {
	hosts := filepath.Join(b.TempDir(), "hosts")
	c := coreDNS{address: lab.FreeAddress(b), move: func(address string) {
		b.replaceFile(hosts, fmt.Sprintf("%s %s\n%s %s\n%s api.%s api-int.%[6]s\n", address, member, ingressVIP, appName, apiVIP, domain))
	}}
	c.corefile = lab.WriteFile(b, "Corefile", fmt.Sprintf(".:%s {\nbind 127.0.0.1\nhosts %s {\nreload 10ms\n}\n}\n", port(c.address), hosts))
	c.move(masterAddresses[0])
	return c
}

func (b *bench) replaceFile(path, text string) {
	lab.Must(b, renameio.WriteFile(path, []byte(text), 0o600))
}

func (b *bench) startCoreDNS(c coreDNS) *lab.Process {
	return lab.Start(b, nil, b.peer("coredns"), "-conf", c.corefile)
}
