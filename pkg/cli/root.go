// Package cli has the verbs of kubectl-masterdns. They decide nothing themselves: each calls what the operator calls.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/master-dns/master-dns-operator/pkg/version"
)

// Exit codes. Only verify tells a wrong answer from a failure to get one.
const (
	exitFailed  = 1
	exitUnknown = 2
)

// exitCode ends a verb that has already said why.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// options are the flags. A verb has only those that it uses.
type options struct {
	files          []string
	withCluster    bool
	kubeconfig     *clientcmd.ClientConfigLoadingRules
	overrides      clientcmd.ConfigOverrides
	requestTimeout time.Duration

	format       string
	yes, wait    bool
	timeout      time.Duration
	view         string
	providers    []string
	fleetCluster string
	all          bool
	stateDir     string
}

// Main runs the plugin, and returns its exit code. args[0] says whether it was installed for oc or for kubectl.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	klog.SetLogger(logr.Discard()) // client-go would log what we report.
	program := strings.TrimSuffix(filepath.Base(args[0]), ".exe")
	host, _, _ := strings.Cut(strings.Replace(program, "_", "-", 1), "-")
	s := &session{console: console{in: stdin, out: stdout, err: stderr, program: "kubectl masterdns"}}
	if host == "oc" {
		s.program = "oc masterdns"
	}
	if args = args[1:]; strings.Contains(program, "_complete-") {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	root := s.rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	if code, said := errors.AsType[exitCode](err); said {
		return int(code)
	}
	for i, line := range strings.Split(strings.TrimSpace(err.Error()), "\n") {
		if i == 0 {
			line = "error: " + line
		}
		s.tellf("%s", strings.ReplaceAll(line, "\t", "  "))
	}
	if command.Name() == "verify" {
		return exitUnknown
	}
	return exitFailed
}

func (s *session) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "kubectl-masterdns", Version: version.String(), SilenceErrors: true, SilenceUsage: true,
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: s.program},
		Short:       "Show, check and mend a control plane's DNS",
		Long: "Show, check and mend a control plane's DNS.\n\n" +
			"Every command reads the cluster, or with -f reads files and needs no API server.\n" +
			"A command that writes shows its plan and asks first.",
		Example: "# Is everything published?\nmasterdns status\n\n" +
			"# Keep what you will need when the API server is down\nmasterdns export > dns.yaml\n\n" +
			"# The API server is down, and member 0 has a new address\nmasterdns pin etcd-0 192.0.2.20 -f dns.yaml",
		PersistentPreRunE: func(command *cobra.Command, _ []string) error { return s.start(command) },
	}
	root.AddGroup(&cobra.Group{ID: "read", Title: "Commands that write nothing:"}, &cobra.Group{ID: "write", Title: "Commands that change DNS:"})
	for group, commands := range map[string][]*cobra.Command{
		"read":  {s.statusCommand(), s.planCommand(), s.verifyCommand(), s.historyCommand(), s.exportCommand(), s.renderCommand()},
		"write": {s.pinCommand(), s.unpinCommand(), s.adoptCommand(), s.confirmCommand(), s.publishCommand()},
	} {
		for _, command := range commands {
			if command.GroupID = group; command.ValidArgsFunction == nil {
				command.ValidArgsFunction = cobra.NoFileCompletions
			}
			root.AddCommand(command)
		}
	}
	for _, command := range append(slices.Clone(root.Commands()), root) {
		command.Example = "  " + strings.NewReplacer("masterdns ", s.program+" ", "\n\n", "\n\n  ", "\n", "\n  ").Replace(command.Example)
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error { return usageError(command, err.Error()) })
	s.addSourceFlags(root)
	return root
}

func usageError(command *cobra.Command, problem string) error {
	return fmt.Errorf("%s; see `%s --help`", problem, command.CommandPath())
}

// needArgs accepts between least and most arguments, or any more when most is negative.
func needArgs(least, most int, problem string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least {
			return usageError(command, problem)
		}
		if most >= 0 && len(args) > most {
			return usageError(command, fmt.Sprintf("unexpected argument %q", args[most]))
		}
		return nil
	}
}

// start checks the flags that several verbs share.
func (s *session) start(command *cobra.Command) error {
	switch {
	case s.all && s.fleetCluster != "":
		return usageError(command, "give --fleet-cluster or --all, not both")
	case s.requestTimeout <= 0 || s.timeout <= 0:
		return usageError(command, "a timeout must be longer than zero")
	}
	s.carried = s.flagsToCarry()
	return nil
}
