package route53model

import (
	"cmp"
	"encoding/xml"
	"slices"
)

type wireZone struct {
	ID              string `xml:"Id"`
	Name            string
	CallerReference string
	Private         bool `xml:"Config>PrivateZone"`
	Count           int  `xml:"ResourceRecordSetCount"`
}

func (z *Zone) wire() wireZone {
	return wireZone{"/hostedzone/" + z.ID, z.Name, z.ID, z.Private, z.sets.Len()}
}

type zonePage struct {
	XMLName          xml.Name
	Zones            []wireZone `xml:"HostedZones>HostedZone"`
	IsTruncated      bool
	NextMarker       string `xml:",omitempty"`
	NextDNSName      string `xml:",omitempty"`
	NextHostedZoneID string `xml:"NextHostedZoneId,omitempty"`
	MaxItems         int
}

// pageOfZones returns the zones from start on, in an order.
func (m *Model) pageOfZones(q *request, start *Zone, order func(a, b *Zone) int) reply {
	page := zonePage{XMLName: xml.Name{Local: q.Action + "Response"}, MaxItems: q.pageSize(100)}
	for _, z := range slices.SortedFunc(slices.Values(m.zones), order) {
		if len(page.Zones) == page.MaxItems {
			page.IsTruncated, page.NextMarker, page.NextDNSName, page.NextHostedZoneID = true, z.ID, z.Name, z.ID
			break
		}
		if order(z, start) >= 0 {
			page.Zones = append(page.Zones, z.wire())
		}
	}
	return page
}

func (m *Model) listZones(q *request) reply {
	start := &Zone{ZoneSpec: ZoneSpec{ID: q.query.Get("marker")}}
	return m.pageOfZones(q, start, func(a, b *Zone) int { return cmp.Compare(a.ID, b.ID) })
}

func (m *Model) listZonesByName(q *request) reply {
	start := &Zone{ZoneSpec: ZoneSpec{Name: canonical(q.query.Get("dnsname")), ID: q.query.Get("hostedzoneid")}}
	return m.pageOfZones(q, start, func(a, b *Zone) int {
		return cmp.Or(cmp.Compare(reversed(a.Name), reversed(b.Name)), cmp.Compare(a.ID, b.ID))
	})
}

func getZone(q *request) reply {
	return struct {
		XMLName     xml.Name `xml:"GetHostedZoneResponse"`
		HostedZone  wireZone
		Nameservers []string `xml:"DelegationSet>NameServers>NameServer"`
	}{HostedZone: q.zone.wire(), Nameservers: q.zone.Nameservers}
}

type wireTag struct{ Key, Value string }

type wireTags struct {
	ResourceType string
	ID           string    `xml:"ResourceId"`
	Tags         []wireTag `xml:"Tags>Tag"`
}

func (z *Zone) wireTags() wireTags {
	tags := wireTags{ResourceType: "hostedzone", ID: z.ID}
	for key, value := range z.Tags {
		tags.Tags = append(tags.Tags, wireTag{key, value})
	}
	return tags
}

func listTags(q *request) reply {
	return struct {
		XMLName        xml.Name `xml:"ListTagsForResourceResponse"`
		ResourceTagSet wireTags
	}{ResourceTagSet: q.zone.wireTags()}
}

func (m *Model) listManyTags(q *request) reply {
	var input struct {
		IDs []string `xml:"ResourceIds>ResourceId"`
	}
	if xml.Unmarshal(q.body, &input) != nil || len(input.IDs) == 0 || len(input.IDs) > 10 {
		return invalidInput("Invalid XML; give 1 to 10 resource IDs")
	}
	var output struct {
		XMLName xml.Name   `xml:"ListTagsForResourcesResponse"`
		Sets    []wireTags `xml:"ResourceTagSets>ResourceTagSet"`
	}
	for _, id := range input.IDs {
		z := m.zone(id)
		if z == nil {
			return noSuchZone(id)
		}
		output.Sets = append(output.Sets, z.wireTags())
	}
	return output
}
