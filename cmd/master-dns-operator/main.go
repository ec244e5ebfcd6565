// Command master-dns-operator keeps a control plane's DNS names right while its machines come and go.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/master-dns/master-dns-operator/pkg/controller"
	"github.com/master-dns/master-dns-operator/pkg/daemon"
	"github.com/master-dns/master-dns-operator/pkg/version"
)

func main() {
	var options daemon.Options
	options.AddFlags(pflag.CommandLine)
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	pflag.StringVar(&rules.ExplicitPath, "kubeconfig", "", "kubeconfig file; in a pod, the ServiceAccount is used")
	showVersion := pflag.Bool("version", false, "print the version and exit")
	pflag.Parse()

	if *showVersion {
		fmt.Println("master-dns-operator", version.String())
		return
	}
	if err := run(&options, rules); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(options *daemon.Options, rules *clientcmd.ClientConfigLoadingRules) error {
	if pflag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; see --help", pflag.Arg(0))
	}
	ctx, stop := signal.NotifyContext(logr.NewContext(context.Background(), options.LogLevel.Logger()), os.Interrupt, syscall.SIGTERM)
	defer stop()
	kube, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if err != nil {
		return fmt.Errorf("finding the cluster: %w; give --kubeconfig", err)
	}
	return controller.Run(ctx, kube, options)
}
