package route53

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	maxPage = 300
	// A page has room for two sets at each name, and for a few neighbours that were not asked for.
	setsPerName, spareSets = 2, 16
)

// position is a name's place in a listing. AWS's documentation leaves open whether "*" sorts as itself or as
// its escape, so a name counts as passed only when both orders agree.
type position struct {
	name           record.Name
	plain, escaped string
}

func positionOf(name record.Name) position {
	plain := name.Reversed()
	return position{name, plain, escapeName(plain)}
}

func (p position) before(other position) bool {
	return p.plain < other.plain && p.escaped < other.escaped
}

// Read lists from the first name that is still unknown, settles every name that the page spans, and jumps to the next.
// So it makes one call for neighbours, and at worst one for each name.
func (z *zone) Read(ctx context.Context, names []record.Name) ([]record.Set, error) {
	pending := make([]position, len(names))
	for i, name := range names {
		pending[i] = positionOf(name)
	}
	slices.SortFunc(pending, func(a, b position) int { return cmp.Compare(a.plain, b.plain) })

	var sets []record.Set
	for len(pending) > 0 {
		start := pending[0]
		listed, next, err := z.readFrom(ctx, start.name, min(setsPerName*len(pending)+spareSets, maxPage))
		if err != nil {
			return nil, err
		}
		end := positionOf(next)
		pending = slices.DeleteFunc(pending, func(p position) bool {
			found := listed[p.name]
			spanned := start.before(p) && (next == "" || p.before(end))
			settled := p == start || spanned || len(found) > 0 && p.name != next
			if settled {
				for _, set := range found {
					sets = append(sets, decode(set))
				}
			}
			return settled
		})
	}
	return sets, nil
}

// readFrom returns all of start's sets and some that follow, and the first name that is not complete, if any.
func (z *zone) readFrom(ctx context.Context, start record.Name, size int) (map[record.Name][]types.ResourceRecordSet, record.Name, error) {
	listed := map[record.Name][]types.ResourceRecordSet{}
	input := &sdk.ListResourceRecordSetsInput{HostedZoneId: &z.id, StartRecordName: aws.String(start.FQDN()), MaxItems: aws.Int32(int32(size))}
	for {
		page, err := z.page(ctx, "read", input)
		if err != nil {
			return nil, "", err
		}
		for _, set := range page.ResourceRecordSets {
			name := decodeName(set.Name)
			listed[name] = append(listed[name], set)
		}
		if !page.IsTruncated {
			return listed, "", nil
		}
		if next := decodeName(page.NextRecordName); next != start {
			return listed, next, nil
		}
		input.StartRecordType, input.StartRecordIdentifier, input.MaxItems = page.NextRecordType, page.NextRecordIdentifier, aws.Int32(maxPage)
	}
}

// List returns the TXT sets of one page.
func (z *zone) List(ctx context.Context, cursor string) ([]record.Set, string, error) {
	start, err := url.ParseQuery(cursor)
	if err != nil {
		return nil, "", fmt.Errorf("reading the cursor: %w", err)
	}
	page, err := z.page(ctx, "list", &sdk.ListResourceRecordSetsInput{
		HostedZoneId: &z.id, StartRecordName: optional(start.Get("name")),
		StartRecordType: types.RRType(start.Get("type")), StartRecordIdentifier: optional(start.Get("id")),
	})
	if err != nil {
		return nil, "", err
	}
	var sets []record.Set
	for _, set := range page.ResourceRecordSets {
		if set.Type == types.RRTypeTxt {
			sets = append(sets, decode(set))
		}
	}
	if !page.IsTruncated {
		return sets, "", nil
	}
	next := url.Values{"name": {aws.ToString(page.NextRecordName)}, "type": {string(page.NextRecordType)}, "id": {aws.ToString(page.NextRecordIdentifier)}}
	return sets, next.Encode(), nil
}

func (z *zone) page(ctx context.Context, operation string, input *sdk.ListResourceRecordSetsInput) (*sdk.ListResourceRecordSetsOutput, error) {
	page, err := call(ctx, z, operation, z.client.ListResourceRecordSets, input)
	// Every real page says how large it could be. Without that, an empty reply would read as "absent".
	if err == nil && (page.MaxItems == nil || page.IsTruncated && page.NextRecordName == nil) {
		return nil, errIncomplete
	}
	return page, err
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
