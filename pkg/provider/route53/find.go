package route53

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	zoneField       = "route53.zoneID"
	zonesPerTagCall = 10
)

// find fills in the zone's ID and Info.
func (z *zone) find(ctx context.Context, spec v1alpha1.Route53, env provider.Env) error {
	name := record.FoldName(string(spec.Zone))
	z.id = path.Base(spec.ZoneID)
	if spec.ZoneID == "" {
		chosen, err := z.search(ctx, name, spec.ZoneTags, env)
		if err != nil {
			return err
		}
		z.id = chosen.ID
	}
	output, err := call(ctx, z, "open", z.client.GetHostedZone, &sdk.GetHostedZoneInput{Id: &z.id})
	if err != nil {
		return err
	}
	if output.HostedZone == nil {
		return errIncomplete
	}
	z.info = provider.Info{
		ID: "route53/" + z.id, Apex: decodeName(output.HostedZone.Name), Atomic: true,
		MaxValues: 400, MaxChanges: 500, MaxBatchValues: 1000, MaxBatchBytes: 32000,
	}
	if name != "" && name != z.info.Apex {
		return provider.Errorf(provider.Misconfigured, "hosted zone %s is %s, not %s; correct route53.zone or %s", z.id, z.info.Apex, name, zoneField)
	}
	if output.DelegationSet != nil {
		for _, server := range output.DelegationSet.NameServers {
			z.info.Nameservers = append(z.info.Nameservers, provider.ServerAddress(server))
		}
	}
	return nil
}

func (z *zone) search(ctx context.Context, name record.Name, tags map[string]string, env provider.Env) (provider.Candidate, error) {
	zones, err := z.listZones(ctx)
	if err != nil {
		return provider.Candidate{}, err
	}
	if len(tags) == 0 {
		return env.Choose(zones, name, zoneField)
	}
	// Tags cost a call for every ten zones, so those that can hold the domain are tried first.
	var likely, others []provider.Candidate
	for _, candidate := range zones {
		switch {
		case name != "" && candidate.Apex != name:
		case env.Domain.In(candidate.Apex):
			likely = append(likely, candidate)
		default:
			others = append(others, candidate)
		}
	}
	tagged, err := z.withTags(ctx, likely, tags)
	if err == nil && len(tagged) == 0 {
		tagged, err = z.withTags(ctx, others, tags)
	}
	if err != nil {
		return provider.Candidate{}, err
	}
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		pairs = append(pairs, key+"="+tags[key])
	}
	return provider.Only(tagged, fmt.Sprintf("has the tags %v", pairs), zoneField)
}

func (z *zone) listZones(ctx context.Context) ([]provider.Candidate, error) {
	var zones []provider.Candidate
	for input := (&sdk.ListHostedZonesInput{MaxItems: aws.Int32(100)}); ; {
		page, err := call(ctx, z, "open", z.client.ListHostedZones, input)
		if err != nil {
			return nil, err
		}
		for _, hosted := range page.HostedZones {
			candidate := provider.Candidate{ID: path.Base(aws.ToString(hosted.Id)), Apex: decodeName(hosted.Name), Note: "public"}
			if hosted.Config != nil && hosted.Config.PrivateZone {
				candidate.Note = "private"
			}
			zones = append(zones, candidate)
		}
		if page.MaxItems == nil || page.IsTruncated && page.NextMarker == nil {
			return nil, errIncomplete
		}
		if !page.IsTruncated {
			return zones, nil
		}
		input.Marker = page.NextMarker
	}
}

func (z *zone) withTags(ctx context.Context, zones []provider.Candidate, tags map[string]string) ([]provider.Candidate, error) {
	matches := map[string]int{}
	for chunk := range slices.Chunk(zones, zonesPerTagCall) {
		input := &sdk.ListTagsForResourcesInput{ResourceType: types.TagResourceTypeHostedzone}
		for _, candidate := range chunk {
			input.ResourceIds = append(input.ResourceIds, candidate.ID)
		}
		output, err := call(ctx, z, "open", z.client.ListTagsForResources, input)
		if err != nil {
			return nil, err
		}
		for _, set := range output.ResourceTagSets {
			for _, tag := range set.Tags {
				if value, wanted := tags[aws.ToString(tag.Key)]; wanted && value == aws.ToString(tag.Value) {
					matches[aws.ToString(set.ResourceId)]++
				}
			}
		}
	}
	return slices.DeleteFunc(zones, func(c provider.Candidate) bool { return matches[c.ID] < len(tags) }), nil
}
