package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
)

const maxProviders = 16

func (s *Settings) resolveProviders(providers []v1alpha1.Provider, found v1alpha1.Discovered) error {
	if len(providers) > maxProviders {
		return fmt.Errorf("spec.providers: there are %d, and the limit is %d", len(providers), maxProviders)
	}
	if len(providers) == 0 && found.PrivateZone != nil {
		providers = []v1alpha1.Provider{{Name: "private", Route53: &v1alpha1.Route53{}}}
	}
	for i := range providers {
		p := *providers[i].DeepCopy()
		p.View = p.View.OrDefault()
		if err := checkProvider(p, s.Providers); err != nil {
			return fmt.Errorf("spec.providers[%d].%w", i, err)
		}
		if p.Route53 != nil {
			fillRoute53(p.Route53, p.View, found)
		}
		s.Providers = append(s.Providers, p)
	}
	return nil
}

func checkProvider(p v1alpha1.Provider, earlier []v1alpha1.Provider) error {
	switch {
	case !labelPattern.MatchString(p.Name):
		return fmt.Errorf("name: %q must be lower-case letters, digits and hyphens", p.Name)
	case slices.ContainsFunc(earlier, func(other v1alpha1.Provider) bool { return other.Name == p.Name }):
		return fmt.Errorf("name: %q is used twice", p.Name)
	case p.Kind() == "":
		return fmt.Errorf("%s: set exactly one of route53, designate, rfc2136, webhook, externalDNS and coreDNS", p.Name)
	case p.CoreDNS != nil && p.View == v1alpha1.External:
		return errors.New("view: coreDNS serves only the Internal view")
	}
	return oneOf("view", p.View, v1alpha1.Internal, v1alpha1.External)
}

func fillRoute53(zone *v1alpha1.Route53, view v1alpha1.View, found v1alpha1.Discovered) {
	discovered := found.PrivateZone
	if view == v1alpha1.External {
		discovered = found.PublicZone
	}
	if discovered != nil && zone.ZoneID == "" && zone.ZoneTags == nil && zone.Zone == "" {
		zone.ZoneID, zone.ZoneTags = discovered.ZoneID, discovered.ZoneTags
		zone.RoleARN = cmp.Or(zone.RoleARN, discovered.RoleARN)
	}
	if account := cmp.Or(found.PrivateZone, found.PublicZone); account != nil {
		zone.Region, zone.Endpoint = cmp.Or(zone.Region, account.Region), cmp.Or(zone.Endpoint, account.Endpoint)
	}
}
