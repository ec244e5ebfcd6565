package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/render"
)

// renderOptions are render's own flags.
type renderOptions struct {
	origin, nameserver      string
	upstreams               []string
	bind, internal, routers []string
	floating, partial       bool
}

func (s *session) renderCommand() *cobra.Command {
	var o renderOptions
	formatOf := map[string]string{
		"origin": "zone", "nameserver": "zone", "upstream": "corefile",
		"bind": "haproxy", "internal-address": "haproxy", "routers": "haproxy", "floating-ips": "haproxy",
	}
	command := &cobra.Command{
		Use: "render -o FORMAT", Args: needArgs(0, 0, ""),
		Short: "Print the records, or a load balancer's config, for another program",
		Example: "masterdns render -o zone --nameserver ns.example.net > example.test.zone\nmasterdns render -o hosts -f dns.yaml\n\n" +
			"# A load balancer outside the cluster, which reaches the masters by their floating IPs\nmasterdns render -o haproxy --floating-ips > haproxy.cfg",
		RunE: func(command *cobra.Command, _ []string) error {
			if s.format == "" {
				return usageError(command, "choose a format with -o")
			}
			for flag, format := range formatOf {
				if command.Flags().Changed(flag) && s.format != format {
					return usageError(command, fmt.Sprintf("--%s is only for -o %s", flag, format))
				}
			}
			return s.runRender(command.Context(), o)
		},
	}
	addChoice(command, &s.format, "output", "o", "The format", "zone", "corefile", "hosts", "haproxy", "libvirt", "dnsendpoint")
	flags := command.Flags()
	flags.BoolVar(&o.partial, "partial", false, "Print the records even if the masters' are missing, as before any Machine exists")
	flags.StringVar(&o.origin, "origin", "", "zone: the zone's name (default the longest that holds the cluster's names)")
	flags.StringVar(&o.nameserver, "nameserver", "localhost", "zone: the name in the SOA and NS records")
	flags.Var(list{&o.upstreams}, "upstream", "corefile: servers to forward other names to, as IP or IP:PORT (default none)")
	flags.Var(list{&o.bind}, "bind", "haproxy: addresses to listen on for users (default 0.0.0.0)")
	flags.Var(list{&o.internal}, "internal-address", "haproxy: addresses that only the cluster's machines reach. Port 22623 is served only there")
	flags.Var(list{&o.routers}, "routers", "haproxy: the back ends of ports 443 and 80 (default every Node and master)")
	flags.BoolVar(&o.floating, "floating-ips", false, "haproxy: reach the back ends by their floating IPs")
	return with(command, s.scopeFlags, s.viewFlag("Internal"))
}

func (s *session) runRender(ctx context.Context, o renderOptions) error {
	if err := s.load(ctx); err != nil {
		return err
	}
	view := v1alpha1.View(s.view).OrDefault()
	if !s.settings.HasView(view) && view == v1alpha1.External {
		// The External view is computed only where something serves it, and here the reader of our output does.
		s.settings.Providers = append(s.settings.Providers, v1alpha1.Provider{View: view, CoreDNS: &v1alpha1.CoreDNS{}})
	}
	w, err := s.want(ctx)
	if err != nil {
		return err
	}
	outcomes, err := s.ideal(ctx, w, view)
	if err != nil {
		return err
	}
	problems, notes := s.remarks(w)
	var sets []record.Set
	for _, outcome := range outcomes {
		if sets = append(sets, outcome.After...); actionOf(outcome).isStuck() {
			problems = append(problems, fmt.Sprintf("%s is left out: %s", outcome.Name, outcome.Why))
		}
	}
	slices.SortFunc(sets, record.Compare)
	for _, remark := range append(problems, notes...) {
		// A provider keeps what is not mentioned, and a file does not.
		s.tellf("warning: %s", strings.TrimSuffix(remark, "; any member records stay as they are"))
	}
	if s.format == "haproxy" {
		return s.renderLoadBalancer(ctx, w, sets, o)
	}
	if len(sets) == 0 {
		return fmt.Errorf("the %s view has no records, and an empty file would empty a zone; check the Machines and the config", view)
	}
	if err := s.checkWhole(w, view, o.partial); err != nil {
		return err
	}
	var text bytes.Buffer
	omitted, err := s.renderRecords(&text, sets, o)
	for _, omission := range omitted {
		s.tellf("warning: %s %s is left out: %s", omission.Set.Name, omission.Set.Type, omission.Why)
	}
	if err != nil {
		return err
	}
	if len(omitted) == len(sets) {
		return errors.New("every record was left out, so nothing was printed; choose an --origin or a format that holds them")
	}
	_, err = text.WriteTo(s.out)
	return err
}

// checkWhole refuses a result that lacks the masters' names, because whatever loads it drops them.
// One cluster of a whole fleet may be new, and holds up no other.
func (s *session) checkWhole(w wanted, view v1alpha1.View, partial bool) error {
	chosen := v1alpha1.Masters
	if s.fleetCluster != "" {
		chosen = w.scoped[0].Name
	}
	lacks := "etcd's names"
	if view == v1alpha1.External {
		if lacks = "the API name"; !s.settings.PublishAPI || w.claims(view, s.settings.API()) {
			return nil
		}
	}
	if !w.knowsMasters(chosen) {
		if !partial {
			return fmt.Errorf("this would lack %s, because not every master's address is known; add the Machines or use an export, "+
				"or for a cluster that is not yet running add --partial", lacks)
		}
		s.tellf("warning: this lacks %s; do not load it over a running cluster's records", lacks)
	}
	for _, source := range w.controlPlanes() {
		if source.Name != chosen && source.View == view && !w.knowsMasters(source.Name) {
			s.tellf("warning: %s: this lacks %s", source.Name, lacks)
		}
	}
	return nil
}

func (s *session) renderRecords(out io.Writer, sets []record.Set, o renderOptions) ([]render.Omission, error) {
	names, err := s.names()
	if err != nil {
		return nil, err
	}
	switch s.format {
	case "zone":
		zone := render.Zone{Origin: names.Enclosing(), TTL: s.settings.TTL, Written: time.Now()}
		if s.all {
			zone.Origin = names.Base
		}
		if zone.Origin, err = record.ParseHost(cmp.Or(o.origin, string(zone.Origin))); err != nil {
			return nil, fmt.Errorf("--origin: %w", err)
		}
		if zone.Nameserver, err = record.ParseHost(o.nameserver); err != nil {
			return nil, fmt.Errorf("--nameserver: %w", err)
		}
		if zone.Nameserver.In(zone.Origin) && !slices.ContainsFunc(sets, func(set record.Set) bool { return set.Name == zone.Nameserver }) {
			s.tellf("warning: %s is inside the zone, so add its address to the file", zone.Nameserver)
		}
		return zone.Write(out, sets)
	case "corefile":
		upstreams := make([]netip.AddrPort, len(o.upstreams))
		for i, text := range o.upstreams {
			if upstreams[i], err = netip.ParseAddrPort(provider.ServerAddress(text)); err != nil || upstreams[i].Addr().Zone() != "" {
				return nil, fmt.Errorf("--upstream: %q must be IP or IP:PORT", text)
			}
		}
		return nil, render.Corefile(out, sets, upstreams)
	case "hosts":
		return render.Hosts(out, sets)
	case "libvirt":
		return render.Libvirt(out, sets)
	}
	if len(sets) > v1alpha1.MaxEndpoints {
		return nil, errors.New("there are too many records for one object; use --fleet-cluster")
	}
	name := names.Cluster + "-masters"
	if s.view == string(v1alpha1.External) {
		name += "-external"
	}
	return nil, render.DNSEndpoint(out, name, sets)
}
