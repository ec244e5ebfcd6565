// Package cluster has the values that the rest of the code decides on: the settings in effect, Machines and Nodes
// that belong to no API, and parsed DNSEndpoints.
package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// DefaultTTL is the TTL when the config states none.
const DefaultTTL = 60

const defaultMaxDeletedPercent = 30

var (
	labelPattern = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
	ownerPattern = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9_.]{0,62}$`)
)

// Settings is a config with discovery and defaults filled in, and every value parsed.
type Settings struct {
	Names
	State            v1alpha1.ManagementState
	AutomaticUpdates bool
	// OwnerID is empty only for a config from a file that states none.
	OwnerID          string
	ClusterNamespace string
	TTL              uint32
	MachineNetworks  []netip.Prefix

	// PublishAPI is false where the API names belong to a cloud's load balancer.
	PublishAPI bool
	// Empty API targets mean a round robin over the masters, and an empty ExternalAPI their floating IPs.
	APITargets, APIIntTargets, ExternalAPI record.Targets
	IngressTargets, ExternalIngress        record.Targets
	Bootstrap                              []netip.Addr
	Probe                                  *v1alpha1.Probe

	NodeRecords       bool
	Fleet             *Fleet
	MaxDeletedPercent int
	// Providers have their views and discovered zones filled in.
	Providers []v1alpha1.Provider
	OnNode    v1alpha1.OnNode
	Platform  v1alpha1.Discovered
}

// Resolve returns the settings for a spec. It repeats the API server's checks, because a file has had none.
func Resolve(spec v1alpha1.ConfigSpec, found v1alpha1.Discovered) (Settings, error) {
	s := Settings{
		State:             cmp.Or(spec.ManagementState, v1alpha1.Managed),
		AutomaticUpdates:  spec.AutomaticUpdates == nil || *spec.AutomaticUpdates,
		OwnerID:           cmp.Or(spec.OwnerID, found.OwnerID),
		ClusterNamespace:  spec.ClusterNamespace,
		TTL:               uint32(max(cmp.Or(spec.TTLSeconds, DefaultTTL), 0)),
		PublishAPI:        spec.API != nil || len(found.APIVIPs) > 0 || !isCloud(found.Platform),
		NodeRecords:       spec.NodeRecords == v1alpha1.Enabled,
		MaxDeletedPercent: int(cmp.Or(spec.MaxDeletedPercent, defaultMaxDeletedPercent)),
		OnNode:            *cmp.Or(spec.OnNode, &v1alpha1.OnNode{}),
		Platform:          found,
	}
	err := errors.Join(
		s.resolveNames(spec, found), s.resolveNetworks(spec, found), s.resolveTargets(spec, found),
		s.resolveFleet(spec.Fleet), s.resolveProviders(spec.Providers, found), s.check(spec), s.checkOnNode(),
	)
	if err != nil {
		return Settings{}, errors.New(strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return s, nil
}

func isCloud(platform string) bool {
	return slices.Contains([]string{"AWS", "Azure", "GCP", "IBMCloud", "PowerVS", "AlibabaCloud"}, platform)
}

func (s *Settings) resolveNames(spec v1alpha1.ConfigSpec, found v1alpha1.Discovered) error {
	s.Cluster = strings.ToLower(cmp.Or(spec.ClusterName, found.ClusterName))
	s.Naming = cmp.Or(spec.Naming, found.Naming, v1alpha1.Flat)
	base := cmp.Or(string(spec.BaseDomain), found.BaseDomain)
	if s.Cluster == "" || base == "" {
		return errors.New("the cluster's name and domain could not be discovered; set spec.clusterName and spec.baseDomain")
	}
	if !labelPattern.MatchString(s.Cluster) {
		return fmt.Errorf("spec.clusterName: %q must be one DNS label: letters, digits and hyphens", s.Cluster)
	}
	var err error
	if s.Base, err = record.ParseHost(base); err != nil {
		return fmt.Errorf("spec.baseDomain: %w", err)
	}
	if err := s.checkLength(); err != nil {
		return fmt.Errorf("spec.clusterName and spec.baseDomain are too long: %w", err)
	}
	return nil
}

func (s *Settings) resolveNetworks(spec v1alpha1.ConfigSpec, found v1alpha1.Discovered) (err error) {
	const field = "spec.machineNetworks"
	if len(spec.MachineNetworks) > 0 {
		s.MachineNetworks, err = parseNetworks(field, spec.MachineNetworks)
	} else {
		s.MachineNetworks, err = parseNetworks(field, found.MachineNetworks)
	}
	return err
}

func parseNetworks[T ~string](field string, texts []T) (networks []netip.Prefix, _ error) {
	for _, text := range texts {
		network, err := netip.ParsePrefix(string(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %q must be a network such as 192.0.2.0/24", field, text)
		}
		networks = append(networks, network.Masked())
	}
	return networks, nil
}

func (s *Settings) resolveTargets(spec v1alpha1.ConfigSpec, found v1alpha1.Discovered) error {
	api, ingress := cmp.Or(spec.API, &v1alpha1.API{}), cmp.Or(spec.Ingress, &v1alpha1.Ingress{})
	var errs []error
	first := func(field string, choices ...[]string) record.Targets {
		for _, texts := range choices {
			if len(texts) > 0 {
				targets, err := record.ParseTargets(texts)
				if err != nil {
					errs = append(errs, fmt.Errorf("spec.%s: %w", field, err))
				}
				return targets
			}
		}
		return record.Targets{}
	}
	s.APITargets = first("api.targets", api.Targets, found.APIVIPs)
	s.APIIntTargets = first("apiInt.targets", cmp.Or(spec.APIInt, &v1alpha1.APIInt{}).Targets,
		first("api.targets", api.Targets).Strings(), found.APIIntVIPs, found.APIVIPs)
	s.ExternalAPI = first("api.externalTargets", api.ExternalTargets)
	s.IngressTargets = first("ingress.targets", ingress.Targets, found.IngressVIPs)
	s.ExternalIngress = first("ingress.externalTargets", ingress.ExternalTargets)
	s.Bootstrap, s.Probe = record.ParseAddresses(api.BootstrapAddresses), api.Probe
	if len(s.Bootstrap) != len(api.BootstrapAddresses) {
		errs = append(errs, fmt.Errorf("spec.api.bootstrapAddresses: %q must be IP addresses", api.BootstrapAddresses))
	}
	return errors.Join(slices.CompactFunc(errs, func(a, b error) bool { return a.Error() == b.Error() })...)
}

func (s *Settings) check(spec v1alpha1.ConfigSpec) error {
	errs := []error{
		oneOf("spec.managementState", s.State, v1alpha1.Managed, v1alpha1.Unmanaged, v1alpha1.Removed),
		oneOf("spec.naming", s.Naming, v1alpha1.Flat, v1alpha1.Subdomain),
		oneOf("spec.nodeRecords", spec.NodeRecords, v1alpha1.Enabled, v1alpha1.Disabled),
	}
	if s.OwnerID != "" && !ownerPattern.MatchString(s.OwnerID) {
		errs = append(errs, fmt.Errorf("spec.ownerID: %q may have up to 63 letters, digits, hyphens, underscores and dots", s.OwnerID))
	}
	if s.TTL < 1 || s.TTL > 86400 {
		errs = append(errs, errors.New("spec.ttlSeconds: must be between 1 and 86400"))
	}
	if s.MaxDeletedPercent < 1 || s.MaxDeletedPercent > 100 {
		errs = append(errs, errors.New("spec.maxDeletedPercent: must be between 1 and 100"))
	}
	return errors.Join(errs...)
}

func oneOf[T ~string](field string, value T, allowed ...T) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s: %q must be one of %v", field, value, allowed)
}

// VIPs returns the addresses that move between machines, and so are never a machine's own.
func (s Settings) VIPs() []netip.Addr {
	return slices.Concat(s.APITargets.Addresses, s.APIIntTargets.Addresses, s.IngressTargets.Addresses, record.ParseAddresses(s.OnNode.DNSVIPs),
		record.ParseAddresses(slices.Concat(s.Platform.APIVIPs, s.Platform.IngressVIPs, []string{s.Platform.DNSVIP})))
}

// InMachineNetworks reports whether a stated machine network covers the address.
func (s Settings) InMachineNetworks(address netip.Addr) bool {
	return slices.ContainsFunc(s.MachineNetworks, func(network netip.Prefix) bool { return network.Contains(address) })
}

// HasView reports whether some provider has this view.
func (s Settings) HasView(view v1alpha1.View) bool {
	return slices.ContainsFunc(s.Providers, func(p v1alpha1.Provider) bool { return p.View == view })
}

// Effective returns the settings as the config's status shows them.
func (s Settings) Effective() v1alpha1.EffectiveSettings {
	return v1alpha1.EffectiveSettings{
		ClusterName: s.Cluster, BaseDomain: string(s.Base), Naming: s.Naming, OwnerID: s.OwnerID,
		TTLSeconds:      int32(s.TTL),
		MachineNetworks: record.Strings(s.MachineNetworks),
		APITargets:      s.APITargets.Strings(), IngressTargets: s.IngressTargets.Strings(),
	}
}
