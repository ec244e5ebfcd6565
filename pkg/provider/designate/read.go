package designate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/dns/v2/recordsets"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	// maxPage is half of what Designate advertises as its largest page.
	maxPage = 500
	// A page has room for two sets at each name, and for some that only fit the pattern.
	setsPerName, spareSets = 2, 40
	maxBroadPatterns       = 1000

	fault = "Designate could not get the change to its nameservers (status ERROR); " +
		"look for a record in the zone that breaks its transfer, or ask the cloud's administrators"
)

// Read asks for one pattern that fits all the names. If too much else fits it too, it asks for each half.
func (z *zone) Read(ctx context.Context, names []record.Name) ([]record.Set, error) {
	// Designate takes "*" only as a whole first label, so other names with one cannot exist.
	names = slices.DeleteFunc(slices.Clone(names), func(n record.Name) bool { return strings.Contains(strings.TrimPrefix(string(n), "*."), "*") })
	slices.SortFunc(names, func(a, b record.Name) int { return cmp.Compare(a.Reversed(), b.Reversed()) })
	sets, err := z.readGroup(ctx, names)
	slices.SortFunc(sets, record.Compare)
	for i := 1; i < len(sets); i++ {
		// Names that differ only in letter case can be separate recordsets, which the nameserver merges.
		if record.Compare(sets[i-1], sets[i]) == 0 {
			sets[i-1].Stored.Routed, sets[i].Stored.Routed = true, true
		}
	}
	return sets, err
}

func (z *zone) readGroup(ctx context.Context, names []record.Name) ([]record.Set, error) {
	if len(names) == 0 {
		return nil, nil
	}
	options := recordsets.ListOpts{Name: pattern(names), Limit: min(setsPerName*len(names)+spareSets, maxPage)}
	var sets []record.Set
	for len(names) == 1 || !z.broad[options.Name] {
		page, next, err := z.page(ctx, "read", options)
		if err != nil {
			return nil, err
		}
		sets = append(sets, slices.DeleteFunc(page, func(set record.Set) bool { return !slices.Contains(names, set.Name) })...)
		if options.Marker = next; next == "" {
			return sets, nil
		}
		if len(z.broad) >= maxBroadPatterns {
			clear(z.broad)
		}
		z.broad[options.Name] = true
	}
	first, err := z.readGroup(ctx, names[:len(names)/2])
	if err != nil {
		return nil, err
	}
	second, err := z.readGroup(ctx, names[len(names)/2:])
	if err != nil {
		return nil, err
	}
	return append(first, second...), nil
}

// pattern returns a name filter that all the names fit: the longest text that they share, and then their common end.
// It always has a "*", because only a pattern ignores letter case.
func pattern(names []record.Name) string {
	heads := make([]string, len(names))
	for i, name := range names {
		heads[i] = strings.ReplaceAll(name.FQDN(), "*", "_") // "_" matches any one character.
	}
	if len(heads) == 1 {
		return heads[0] + "*"
	}
	end := heads[0]
	for _, head := range heads {
		for !strings.HasSuffix(head, end) {
			end = end[1:]
		}
	}
	for i := range heads {
		heads[i] = strings.TrimSuffix(heads[i], end)
	}
	if middle := sharedText(heads); middle != "" {
		return "*" + middle + "*" + end
	}
	return "*" + end
}

func sharedText(texts []string) (longest string) {
	first := texts[0]
	for start := range len(first) {
		for end := start + len(longest) + 1; end <= len(first); end++ {
			if slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(text, first[start:end]) }) {
				break
			}
			longest = first[start:end]
		}
	}
	return longest
}

func (z *zone) List(ctx context.Context, cursor string) ([]record.Set, string, error) {
	sets, next, err := z.page(ctx, "list", recordsets.ListOpts{Type: string(record.TXT), Limit: maxPage, Marker: cursor})
	if errors.Is(err, errMarkerGone) && cursor != "" {
		return z.List(ctx, "")
	}
	return sets, next, err
}

func (z *zone) page(ctx context.Context, operation string, options recordsets.ListOpts) (sets []record.Set, next string, err error) {
	page, more, err := onePage(ctx, z, operation, recordsets.ListByZone(z.client, z.id, options), recordsets.ExtractRecordSets)
	for _, found := range page {
		set := record.FoundSet(record.FoldName(found.Name), record.Type(found.Type), uint32(found.TTL), found.Records...)
		set.Stored.ID, set.Stored.Unconfirmed = found.ID, found.Status == statusPending
		if found.Status == statusError {
			set.Stored.Fault = fault
		}
		if sets = append(sets, set); more {
			next = found.ID
		}
	}
	return sets, next, err
}
