// Command kubectl-masterdns shows, checks and mends a control plane's DNS, with or without its API server.
package main

import (
	"os"

	"github.com/master-dns/master-dns-operator/pkg/cli"
)

func main() { os.Exit(cli.Main(os.Args, os.Stdin, os.Stdout, os.Stderr)) }
