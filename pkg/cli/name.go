package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// fullName returns the name that a person means: a full one, or a short one such as etcd-0, c-etcd-0, api or *.apps.
// known reports the other names that may be given short, such as a Node's.
func (s *session) fullName(text string, known func(record.Name) bool) (record.Name, error) {
	name, err := record.ParseName(text)
	if err != nil {
		return "", err
	}
	if _, isMarker := record.MarkedName(name); isMarker {
		return "", fmt.Errorf("%s is an ownership marker; give the name that it marks", name)
	}
	names, err := s.names()
	if err != nil || known(name) {
		return name, err
	}
	if names.Base != "" {
		apiInt, hasAPIInt := names.APIInt()
		short := string(name)
		for _, full := range []record.Name{names.Host(short), names.Domain().Child(short), names.Base.Child(short), names.Domain().Child("*." + short)} {
			_, isMember := names.Slot(full)
			if isMember || known(full) || slices.Contains([]record.Name{names.API(), names.SRV(), names.Ingress()}, full) || hasAPIInt && full == apiInt {
				return full, nil
			}
		}
	}
	switch {
	case name.Parent() != "" && name != "*.apps" && len(name) <= record.MaxMarkedNameLength:
		return name, nil
	case names.Base == "":
		return "", fmt.Errorf("%q is a short name, and nothing here says the cluster's domain; give the full name, or add -f FILE", text)
	}
	return "", fmt.Errorf("%q is none of the cluster's names; give a short one such as etcd-0 or api, or a full one such as %s", text, names.Member(0))
}

// completeName offers the names in scope for a verb's first argument, the control plane's in their short form.
func (s *session) completeName(command *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 && command.Name() != "adopt" {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return s.completion(func() (words []string) {
		w, _ := s.wantGiven(nil) // With an error there are no names to offer.
		names, _ := s.names()
		for _, source := range w.scoped {
			for _, claim := range source.Claims {
				word := string(claim.Name)
				if short := strings.TrimPrefix(claim.Name.FirstLabel(), names.Cluster+"-"); claim.Role != cluster.Plain && names.Host(short) == claim.Name {
					word = short
				}
				words = append(words, word)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(words)))
	})(command, args, prefix)
}
