package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/provider/open"
	"github.com/master-dns/master-dns-operator/pkg/source"
	"github.com/master-dns/master-dns-operator/pkg/version"
)

func (s *session) exportCommand() *cobra.Command {
	var withSecrets bool
	command := &cobra.Command{
		Use: "export", Args: needArgs(0, 0, ""),
		Short: "Print one file with all that -f needs",
		Long: "Print one file with all that -f needs: the config, the owner ID, the slots, the Machines and the history.\n" +
			"Keep it where you can reach it when the cluster is down. It has no secret unless you ask.",
		Example: "masterdns export > dns.yaml\n\n# With the providers' credentials\n(umask 077; masterdns export --with-secrets > dns.yaml)",
		RunE:    func(command *cobra.Command, _ []string) error { return s.runExport(command.Context(), withSecrets) },
	}
	command.Flags().BoolVar(&withSecrets, "with-secrets", false, "Include the Secrets that the providers use")
	addChoice(command, &s.format, "output", "o", "Output format (default yaml)", "yaml", "json")
	return with(command, s.fleetClusterFlag)
}

func (s *session) runExport(ctx context.Context, withSecrets bool) error {
	if err := s.readCluster(ctx); err != nil {
		return err
	}
	switch err := s.resolve(); {
	case errors.Is(err, source.ErrNoConfig) && len(s.state.Endpoints()) == 0:
		// As with the wrong kubeconfig. The result would be of no use, and might replace a good one.
		return err
	case err != nil:
		s.tellf("warning: mend this before you use the export: %v", err)
	case s.fleetCluster != "":
		if _, err := s.names(); err != nil {
			return err
		}
		// An export must work whatever is wrong with the Machines.
		if w, err := s.wantGiven(nil); err == nil && len(w.scoped) == 0 {
			return s.noSuchFleetCluster()
		}
	}
	var secrets []string
	if withSecrets {
		secrets = s.secretNames()
	}
	if err := s.readAccess(ctx, secrets); err != nil {
		return err
	}
	for _, spec := range s.settings.Providers {
		// The other kinds can fall back on a workstation's credentials. This one would fail on the day that it is needed.
		if name := open.SecretName(spec); spec.RFC2136 != nil && name != "" && !withSecrets {
			s.tellf("warning: provider %s needs Secret %s, which is left out; keep a copy of that too, or add --with-secrets", spec.Name, name)
		}
	}
	objects := slices.DeleteFunc(slices.Clone(s.objects()), func(object source.Object) bool {
		return !source.IsRead(object) || object.Kind == "Secret" && !slices.Contains(secrets, object.Name) || s.isAnotherTenants(object)
	})
	// The config goes first, because it is what a person edits.
	rank := func(object source.Object) int {
		return -slices.Index([]string{v1alpha1.DNSEndpointKind.Kind, v1alpha1.ConfigKind.Kind}, object.Kind)
	}
	slices.SortFunc(objects, func(a, b source.Object) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	if s.format == "json" {
		return s.exportList(objects)
	}
	var text bytes.Buffer
	fmt.Fprintf(&text, "# Exported at %s by kubectl-masterdns %s. Give it to any command with -f.\n", time.Now().UTC().Format(time.RFC3339), version.String())
	if err := source.WriteObjects(&text, objects); err != nil {
		return err
	}
	_, err := text.WriteTo(s.out)
	return err
}

// isAnotherTenants reports whether --fleet-cluster leaves an object out.
func (s *session) isAnotherTenants(object source.Object) bool {
	namespace, name, narrowed := strings.Cut(s.fleetCluster, "/")
	switch {
	case !narrowed:
		return false
	case object.Kind == v1alpha1.DNSEndpointKind.Kind:
		_, isFleet := cluster.FleetRef(object.Name)
		return isFleet && !s.inScope(object.Name)
	case !strings.HasSuffix(object.GroupVersionKind().Group, string(cluster.ClusterAPI)):
		return false
	case object.Kind == "Cluster":
		return object.Namespace != namespace || object.Name != name
	}
	return object.Namespace != namespace || cmp.Or(object.Labels["cluster.x-k8s.io/cluster-name"], name) != name
}

type objectList struct {
	metav1.TypeMeta `json:",inline"`
	Items           []json.RawMessage `json:"items"`
}

func (s *session) exportList(objects []source.Object) error {
	list := objectList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, Items: []json.RawMessage{}}
	for _, object := range objects {
		trimmed, err := source.Trim(object)
		if err != nil {
			return err
		}
		list.Items = append(list.Items, trimmed.JSON)
	}
	encoder := json.NewEncoder(s.out)
	encoder.SetIndent("", "    ")
	return encoder.Encode(list)
}
