package publish

import (
	"context"
	"fmt"
	"slices"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// read fills in a request from the zone. Names that are known to be ours get a quick read, and a thorough one
// only if they turn out not to be.
func read(ctx context.Context, zone provider.Zone, request *plan.Request, knownOurs map[record.Name]bool) error {
	info := zone.Info()
	request.Zone = plan.Zone{Apex: info.Apex, Atomic: info.Atomic, MaxValues: info.MaxValues}
	if err := adapt(ctx, zone, request.Items); err != nil {
		return err
	}
	var names, doubtful []record.Name
	for _, item := range request.Items {
		names = append(names, item.Reads(info.Apex, !knownOurs[item.Name])...)
	}
	request.Found = map[record.Name][]record.Set{}
	if err := readInto(ctx, zone, names, request.Found); err != nil {
		return err
	}
	for _, item := range request.Items {
		if knownOurs[item.Name] && len(request.Found[record.MarkerName(item.Name)]) == 0 {
			doubtful = append(doubtful, item.Reads(info.Apex, true)...)
		}
	}
	return readInto(ctx, zone, doubtful, request.Found)
}

func readInto(ctx context.Context, zone provider.Zone, names []record.Name, found map[record.Name][]record.Set) error {
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	names = slices.Compact(names)
	sets, err := zone.Read(ctx, names)
	if err != nil {
		return fmt.Errorf("reading the zone: %w", err)
	}
	for _, name := range names {
		delete(found, name)
	}
	for _, set := range sets {
		found[set.Name] = append(found[set.Name], set)
	}
	return nil
}

// adapt fills in each item's sets as the provider would store them.
func adapt(ctx context.Context, zone provider.Zone, items []plan.Item) error {
	adapter, adapts := zone.(provider.Adapter)
	var sets []record.Set
	for _, item := range items {
		if item.Claim != nil {
			sets = append(sets, item.Claim.Sets...)
		}
	}
	if adapts && len(sets) > 0 {
		var err error
		if sets, err = adapter.Adapt(ctx, sets); err != nil {
			return fmt.Errorf("adapting the records: %w", err)
		}
	}
	byName := map[record.Name][]record.Set{}
	for _, set := range sets {
		if !adapts {
			set.Options = nil
		}
		byName[set.Name] = append(byName[set.Name], set)
	}
	for i, item := range items {
		items[i].Sets = byName[item.Name]
	}
	return nil
}

// markerFilter picks names by their markers.
type markerFilter func(record.Name, record.Marker) bool

// oursBy picks what a cluster has marked, and what a pin with no owner has marked among its member names.
func oursBy(s cluster.Settings) markerFilter {
	return func(name record.Name, marker record.Marker) bool {
		_, isMember := s.Slot(name)
		return marker.Owner == s.OwnerID || marker.Owner == "" && isMember
	}
}

// listMarked returns the names on one page of a zone that a filter picks, and where the next page starts.
func listMarked(ctx context.Context, lister provider.Lister, cursor string, picks markerFilter) ([]record.Name, string, error) {
	sets, next, err := lister.List(ctx, cursor)
	if err != nil {
		return nil, "", fmt.Errorf("listing the zone: %w", err)
	}
	var names []record.Name
	for _, set := range sets {
		name, isMarker := record.MarkedName(set.Name)
		if !isMarker || set.Type != record.TXT || len(set.Values) != 1 {
			continue
		}
		if marker, err := record.ParseMarker(set.Values[0]); err == nil && picks(name, marker) {
			names = append(names, name)
		}
	}
	return names, next, nil
}
