package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

func (s *session) historyCommand() *cobra.Command {
	return with(&cobra.Command{
		Use: "history [NAME]", Args: needArgs(0, 1, ""), ValidArgsFunction: s.completeName,
		Short:   "Show the last changes to each name",
		Long:    "Show the last changes to each name, oldest first. The operator keeps them in the DNSEndpoints' status, and an export carries them.",
		Example: "masterdns history\nmasterdns history etcd-0 -f dns.yaml",
		RunE:    func(command *cobra.Command, args []string) error { return s.runHistory(command.Context(), args) },
	}, s.outputFlag, s.scopeFlags)
}

type history struct {
	Changes []historyEntry `json:"changes"`
}

type historyEntry struct {
	v1alpha1.HistoryEntry
	Endpoint string `json:"dnsEndpoint"`
}

func (s *session) runHistory(ctx context.Context, args []string) error {
	if err := s.read(ctx, source.Config, source.Endpoints); err != nil {
		return err
	}
	if s.kube == nil && !s.hasReport() {
		return errors.New("the files have no history, which only an export carries")
	}
	// The config's status remembers the domain, and a broken config must not hide the history.
	_ = s.resolve()
	if s.fleetCluster != "" && !slices.ContainsFunc(s.state.Endpoints(), func(e *v1alpha1.DNSEndpoint) bool { return s.inScope(e.Name) }) {
		return s.noSuchFleetCluster()
	}
	h := &history{Changes: []historyEntry{}}
	names := map[record.Name]bool{}
	for _, object := range s.state.Endpoints() {
		for _, entry := range object.Status.History {
			// A full name finds its own cluster.
			if s.inScope(object.Name) || len(args) > 0 {
				h.Changes, names[record.Name(entry.Name)] = append(h.Changes, historyEntry{entry, object.Name}), true
			}
		}
	}
	if len(args) > 0 {
		name, err := s.fullName(args[0], func(name record.Name) bool { return names[name] })
		if err != nil {
			return err
		}
		h.Changes = slices.DeleteFunc(h.Changes, func(entry historyEntry) bool { return entry.Name != string(name) })
	}
	slices.SortStableFunc(h.Changes, func(a, b historyEntry) int { return a.Time.Compare(b.Time.Time) })
	return s.show(h)
}

func (h *history) print(p *page) {
	if len(h.Changes) == 0 {
		p.linef("No change is recorded.")
	}
	header := []string{"TIME", "NAME", "FROM", "TO", "WHY"}
	if p.wide {
		header = append(header, "DNSENDPOINT")
	}
	var rows []row
	for _, entry := range h.Changes {
		cells := []string{entry.Time.UTC().Format(time.RFC3339), entry.Name, p.brief(entry.From), p.brief(entry.To), entry.Why, entry.Endpoint}
		rows = append(rows, row{cells: cells[:len(header)]})
	}
	p.table(header, rows)
}
