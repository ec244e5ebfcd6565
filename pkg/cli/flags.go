package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
)

const (
	defaultRequestTimeout = 10 * time.Second
	defaultTimeout        = 3 * time.Minute
)

func (s *session) addSourceFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringArrayVarP(&s.files, "filename", "f", nil, "Read this file, directory or - in place of the cluster. May be repeated")
	flags.BoolVar(&s.withCluster, "with-cluster", false, "Read the cluster as well as -f. An object in a file replaces the cluster's")
	flags.DurationVar(&s.requestTimeout, "request-timeout", defaultRequestTimeout, "How long the API server or a provider may stay silent")
	s.kubeconfig = clientcmd.NewDefaultClientConfigLoadingRules()
	flags.StringVar(&s.kubeconfig.ExplicitPath, clientcmd.RecommendedConfigPathFlag, "", "Path to the kubeconfig file")
	// The namespace is fixed, and the timeout is ours.
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	names.ContextOverrideFlags.Namespace, names.Timeout = clientcmd.FlagInfo{}, clientcmd.FlagInfo{}
	names.AuthOverrideFlags.Username, names.AuthOverrideFlags.Password = clientcmd.FlagInfo{}, clientcmd.FlagInfo{}
	clientcmd.BindOverrideFlags(&s.overrides, flags, names)
	_ = root.MarkPersistentFlagFilename("filename", "yaml", "yml", "json") // The flag exists.
}

// choice is a flag with a few allowed values, in any letter case.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice) Set(text string) error {
	i := slices.IndexFunc(c.allowed, func(allowed string) bool { return strings.EqualFold(allowed, text) })
	if i < 0 {
		return fmt.Errorf("it must be one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = c.allowed[i]
	return nil
}

// list is a flag whose values are parted by commas or white space. pflag's own reads one line, and drops the rest of "$(cat FILE)".
type list struct{ values *[]string }

func (l list) String() string { return strings.Join(*l.values, ",") }
func (l list) Type() string   { return "strings" }

func (l list) Set(text string) error {
	values := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if *l.values = append(*l.values, values...); len(values) == 0 {
		return errors.New("it is empty")
	}
	return nil
}

func addChoice(command *cobra.Command, value *string, name, short, usage string, allowed ...string) {
	command.Flags().VarP(choice{value, allowed}, name, short, usage)
	complete(command, name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

func complete(command *cobra.Command, flag string, completion cobra.CompletionFunc) {
	_ = command.RegisterFlagCompletionFunc(flag, completion) // It fails only for a flag that does not exist.
}

// with adds flags to a command.
func with(command *cobra.Command, adders ...func(*cobra.Command)) *cobra.Command {
	for _, add := range adders {
		add(command)
	}
	return command
}

func (s *session) outputFlag(command *cobra.Command) {
	addChoice(command, &s.format, "output", "o", "Output format", "json", "yaml", "wide")
}

func (s *session) viewFlag(fallback string) func(*cobra.Command) {
	return func(command *cobra.Command) {
		addChoice(command, &s.view, "view", "", "The view to act on (default "+fallback+")", string(v1alpha1.Internal), string(v1alpha1.External))
	}
}

func (s *session) providerFlag(command *cobra.Command) {
	command.Flags().Var(list{&s.providers}, "provider", "Use only these providers, and contact no other")
	complete(command, "provider", s.completion(func() (names []string) {
		for _, spec := range s.settings.Providers {
			names = append(names, spec.Name)
		}
		return names
	}))
}

func (s *session) fleetClusterFlag(command *cobra.Command) {
	command.Flags().StringVar(&s.fleetCluster, "fleet-cluster", "", "Act on this cluster of the fleet, as NAMESPACE/NAME")
	complete(command, "fleet-cluster", s.completion(func() (refs []string) {
		for _, owner := range s.state.Clusters("") {
			if s.state.InFleet(s.settings, owner) {
				refs = append(refs, owner.String())
			}
		}
		return refs
	}))
}

func (s *session) scopeFlags(command *cobra.Command) {
	s.fleetClusterFlag(command)
	command.Flags().BoolVarP(&s.all, "all", "A", false, "Act on this cluster and on every cluster of its fleet")
}

func (s *session) timeoutFlag(command *cobra.Command) {
	command.Flags().DurationVar(&s.timeout, "timeout", defaultTimeout, "How long to wait for DNS to become right")
}

func (s *session) waitFlags(command *cobra.Command) {
	command.Flags().BoolVarP(&s.wait, "wait", "w", false, "Wait until all is right, or until --timeout")
	s.timeoutFlag(command)
}

func (s *session) writeFlags(command *cobra.Command) {
	command.Flags().BoolVarP(&s.yes, "yes", "y", false, "Write without asking")
	with(command, s.timeoutFlag, s.outputFlag, s.providerFlag)
}

// completion offers what list gives once the cluster or the files are read. A shell must not hang or show errors.
func (s *session) completion(list func() []string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		s.requestTimeout, s.quiet = min(s.requestTimeout, 2*time.Second), true
		if slices.Contains(s.files, "-") || s.load(command.Context()) != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return slices.DeleteFunc(list(), func(word string) bool { return !strings.HasPrefix(word, prefix) }), cobra.ShellCompDirectiveNoFileComp
	}
}

// flagsToCarry returns the flags that a suggested command needs, to reach the same cluster or files. None is a secret.
func (s *session) flagsToCarry() string {
	var words []string
	add := func(flag, value string) {
		if value != "" {
			words = append(words, flag, shellWord(value))
		}
	}
	for _, file := range s.files {
		add("-f", file)
	}
	if s.withCluster {
		words = append(words, "--with-cluster")
	}
	add("--kubeconfig", s.kubeconfig.ExplicitPath)
	add("--context", s.overrides.CurrentContext)
	add("--cluster", s.overrides.Context.Cluster)
	add("--server", s.overrides.ClusterInfo.Server)
	add("--user", s.overrides.Context.AuthInfo)
	add("--as", s.overrides.AuthInfo.Impersonate)
	for _, group := range s.overrides.AuthInfo.ImpersonateGroups {
		add("--as-group", group)
	}
	return strings.Join(words, " ")
}

// scopeWords returns the flags that give a suggested command this one's scope.
func (s *session) scopeWords() string {
	if s.fleetCluster != "" {
		return " --fleet-cluster " + shellWord(s.fleetCluster)
	}
	if s.all {
		return " --all"
	}
	return ""
}

var plainWord = regexp.MustCompile(`^[-\w./:@=+,]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
