package publish

import (
	"context"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/member"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// sightedSlots is how many member names are looked up. The lowest free slot is always taken, so higher ones are rare.
const sightedSlots = 10

// Sightings returns what a zone holds under each cluster's member names, so that members can keep them.
func Sightings(ctx context.Context, zone provider.Zone, clusters []cluster.Names) (map[cluster.Names][]member.Sighting, error) {
	var names []record.Name
	for _, c := range clusters {
		for slot := range sightedSlots {
			if name := c.Member(slot); name.In(zone.Info().Apex) {
				names = append(names, name, record.MarkerName(name))
			}
		}
	}
	found := map[record.Name][]record.Set{}
	if err := readInto(ctx, zone, names, found); err != nil {
		return nil, err
	}
	return sightingsIn(found, clusters), nil
}

// answeredSightings is Sightings for the agent, which can only be asked. It may not be running yet, and then knows nothing.
func answeredSightings(ctx context.Context, servers []string, clusters []cluster.Names) map[cluster.Names][]member.Sighting {
	found := map[record.Name][]record.Set{}
	for _, c := range clusters {
		for slot := 0; slot < sightedSlots && len(servers) > 0; slot++ {
			for _, kind := range []record.Type{record.A, record.AAAA} {
				sets, err := Ask(ctx, servers[0], c.Member(slot), kind)
				if err != nil {
					return sightingsIn(found, clusters)
				}
				found[c.Member(slot)] = append(found[c.Member(slot)], sets...)
			}
		}
	}
	return sightingsIn(found, clusters)
}

func sightingsIn(found map[record.Name][]record.Set, clusters []cluster.Names) map[cluster.Names][]member.Sighting {
	sightings := map[cluster.Names][]member.Sighting{}
	for _, c := range clusters {
		for slot := range sightedSlots {
			sighting := member.Sighting{Slot: slot, Addresses: record.AddressesOf(found[c.Member(slot)])}
			if set, ok := record.OfType(found[record.MarkerName(c.Member(slot))], record.TXT); ok && len(set.Values) == 1 {
				marker, _ := record.ParseMarker(set.Values[0]) // One that cannot be read names no Machine.
				sighting.Machine = marker.Holder.Machine
			}
			if len(sighting.Addresses) > 0 {
				sightings[c] = append(sightings[c], sighting)
			}
		}
	}
	return sightings
}
