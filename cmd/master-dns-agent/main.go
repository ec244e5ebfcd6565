// Command master-dns-agent serves a cluster's internal DNS names, in a pod or on the nodes themselves.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"github.com/master-dns/master-dns-operator/pkg/agent"
	"github.com/master-dns/master-dns-operator/pkg/daemon"
	"github.com/master-dns/master-dns-operator/pkg/version"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	err := newCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "master-dns-agent:", err)
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	options := agent.Options{Daemon: &daemon.Options{}}
	command := &cobra.Command{
		Use:     "master-dns-agent",
		Short:   "Serve the cluster's internal DNS names from memory",
		Version: version.String(),
		Args:    cobra.NoArgs, SilenceUsage: true, SilenceErrors: true,
		RunE: func(command *cobra.Command, _ []string) error {
			return agent.Run(logr.NewContext(command.Context(), options.Daemon.LogLevel.Logger()), options)
		},
	}
	flags := command.Flags()
	options.Daemon.AddFlags(flags)
	flags.StringVar(&options.Kubeconfig, "kubeconfig", "", "the cluster to follow; with neither this nor -f, the pod's own")
	flags.StringArrayVarP(&options.Files, "filename", "f", nil, "file or directory that stands in for the cluster until that has records")
	flags.StringVar(&options.Listen, "listen", "127.0.0.1:5353", "HOST:PORT for DNS, over UDP and TCP")
	flags.StringVar(&options.StateDir, "state-dir", "", "directory for the snapshot and the pins; left out, nothing outlives the process")
	flags.StringVar(&options.ResolvConf.Path, "resolv-conf", "", "forward other names to this file's nameservers; left out, nothing is forwarded")
	flags.StringVar(&options.ResolvConf.Resolved, "resolved-conf", "/run/systemd/resolve/resolv.conf",
		"systemd-resolved's own upstreams, read where --resolv-conf names its stub")
	return command
}
