// Command master-dns-agent serves a cluster's internal DNS names, in a pod or on the nodes themselves.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"github.com/master-dns/master-dns-operator/pkg/agent"
	"github.com/master-dns/master-dns-operator/pkg/daemon"
	"github.com/master-dns/master-dns-operator/pkg/node"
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
	var staticPodDir string
	command := &cobra.Command{
		Use:     "master-dns-agent",
		Short:   "Serve the cluster's internal DNS names from memory",
		Version: version.String(),
		Args:    cobra.NoArgs, SilenceUsage: true, SilenceErrors: true,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := logr.NewContext(command.Context(), options.Daemon.LogLevel.Logger())
			run := func(ctx context.Context) error { return agent.Run(ctx, options) }
			switch {
			case slices.Contains(options.Files, "-"):
				return errors.New("-f: the agent follows its files, so it cannot read standard input; name a file")
			case options.Role == "":
				return run(ctx)
			case options.StateDir == "":
				return errors.New("--role needs --state-dir, where HAProxy and keepalived find their plan")
			}
			return node.Unopposed(ctx, staticPodDir, []string{"coredns.yaml"}, run)
		},
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	command.AddCommand(
		newServerCommand("haproxy", "Run HAProxy in front of the API servers, as the agent on this node plans it", node.RunHAProxy),
		newServerCommand("keepalived", "Run keepalived for the VIPs, as the agent on this node plans it", node.RunKeepalived),
		&cobra.Command{
			Use: "copy-to FILE", Short: "Copy this program to a volume, for the HAProxy and keepalived containers to run", Args: cobra.ExactArgs(1),
			RunE: func(_ *cobra.Command, args []string) error { return node.CopyProgram(args[0]) },
		},
	)
	flags := command.Flags()
	options.Daemon.AddFlags(flags)
	flags.StringVar(&options.Kubeconfig, "kubeconfig", "", "the cluster to follow; with neither this nor -f, the pod's own")
	flags.StringArrayVarP(&options.Files, "filename", "f", nil, "file or directory that stands in for the cluster until that has records")
	flags.StringVar(&options.Listen, "listen", "127.0.0.1:5353", "HOST:PORT for DNS, over UDP and TCP")
	flags.StringVar(&options.StateDir, "state-dir", "", "directory for the snapshot and the pins; left out, nothing outlives the process")
	flags.StringVar(&options.ResolvConf.Path, "resolv-conf", "", "forward other names to this file's nameservers; left out, nothing is forwarded")
	flags.StringVar(&options.ResolvConf.Resolved, "resolved-conf", "/run/systemd/resolve/resolv.conf",
		"systemd-resolved's own upstreams, read where --resolv-conf names its stub")
	flags.Var(&options.Role, "role", "master, worker or bootstrap, for an agent on the node itself: it plans HAProxy and keepalived, and may use mDNS")
	flags.StringVar(&options.NodeName, "node-name", "", "the name to announce by mDNS (default: the host name)")
	addStaticPodFlag(command, &staticPodDir)
	return command
}

func newServerCommand(name, summary string, run func(ctx context.Context, program, stateDir string) error) *cobra.Command {
	var program, stateDir, staticPodDir string
	var level daemon.LogLevel
	command := &cobra.Command{
		Use: name, Short: summary, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// OpenShift's HAProxy and keepalived depend on each other, so either one keeps both of ours away.
			return node.Unopposed(logr.NewContext(command.Context(), level.Logger()), staticPodDir, []string{"haproxy.yaml", "keepalived.yaml"},
				func(ctx context.Context) error { return run(ctx, program, stateDir) })
		},
	}
	command.Flags().StringVar(&program, "program", name, "the server's path, or its name in PATH")
	command.Flags().StringVar(&stateDir, "state-dir", "", "the agent's --state-dir")
	command.Flags().Var(&level, "log-level", "debug, info, warning, error or fatal")
	addStaticPodFlag(command, &staticPodDir)
	cobra.CheckErr(command.MarkFlagRequired("state-dir"))
	return command
}

func addStaticPodFlag(command *cobra.Command, dir *string) {
	command.Flags().StringVar(dir, "static-pod-dir", "/etc/kubernetes/manifests", "on a node, do nothing while OpenShift's own pod for the same job is in this directory")
}
