package route53model

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// wireSet is a Set with the parts that XML nests or must tell from zero.
type wireSet struct {
	Set
	TTL     *int64
	Records *wireRecords `xml:"ResourceRecords"`
}

type wireRecords struct {
	Records []wireRecord `xml:"ResourceRecord"`
}

type wireRecord struct{ Value string }

func toWire(set Set) wireSet {
	if set.Alias != nil {
		return wireSet{Set: set}
	}
	records := make([]wireRecord, len(set.Values))
	for i, value := range set.Values {
		records[i].Value = value
	}
	return wireSet{set, &set.TTL, &wireRecords{records}}
}

// parse reports false unless the set has either an alias, or a TTL and values.
func (w wireSet) parse() (Set, bool) {
	if w.Alias != nil || w.TTL == nil || w.Records == nil {
		return w.Set, w.Alias != nil && w.Alias.HostedZoneID != "" && w.TTL == nil && w.Records == nil
	}
	set := w.Set
	set.TTL = *w.TTL
	for _, record := range w.Records.Records {
		set.Values = append(set.Values, record.Value)
	}
	return set, len(set.Values) > 0
}

func listSets(q *request) reply {
	var page struct {
		XMLName              xml.Name  `xml:"ListResourceRecordSetsResponse"`
		Sets                 []wireSet `xml:"ResourceRecordSets>ResourceRecordSet"`
		IsTruncated          bool
		NextRecordName       string `xml:",omitempty"`
		NextRecordType       string `xml:",omitempty"`
		NextRecordIdentifier string `xml:",omitempty"`
		MaxItems             int
	}
	var start entry
	if name := q.query.Get("name"); name != "" {
		start = q.zone.entry(Set{Name: name, Type: q.query.Get("type"), Identifier: q.query.Get("identifier")})
	} else if q.query.Has("type") {
		return invalidInput("The input is not valid: a type needs a name")
	}
	page.MaxItems = q.pageSize(300)
	q.zone.sets.AscendGreaterOrEqual(start, func(e entry) bool {
		if len(page.Sets) == page.MaxItems {
			page.IsTruncated, page.NextRecordName, page.NextRecordType, page.NextRecordIdentifier = true, e.Name, e.Type, e.Identifier
			return false
		}
		page.Sets = append(page.Sets, toWire(e.Set))
		return true
	})
	q.Sets = len(page.Sets)
	return page
}

func (m *Model) changeSets(q *request) reply {
	var input struct {
		Changes []struct {
			Action string
			Set    wireSet `xml:"ResourceRecordSet"`
		} `xml:"ChangeBatch>Changes>Change"`
	}
	if xml.Unmarshal(q.body, &input) != nil || len(input.Changes) == 0 {
		return invalidInput("Invalid XML; a batch needs at least one change")
	}
	changes, cost := make([]Change, len(input.Changes)), 0
	for i, change := range input.Changes {
		set, ok := change.Set.parse()
		if !ok || !slices.Contains([]string{"CREATE", "DELETE", "UPSERT"}, change.Action) {
			return invalidInput("Invalid request: expected an action, and exactly one of [AliasTarget, all of [TTL, and ResourceRecords]]")
		}
		changes[i] = Change{change.Action, set}
		cost += changes[i].weight()
	}
	if !m.changes.AllowN(time.Now(), cost) {
		return throttled()
	}
	if problems := q.zone.apply(changes); problems != nil {
		// The two wire forms take turns, so that a client must read both.
		if m.refusals++; m.refusals%2 == 0 {
			return batchRefusal{Messages: problems}
		}
		return refuse(http.StatusBadRequest, "InvalidChangeBatch", "["+strings.Join(problems, ", ")+"]")
	}
	q.accepted = &Batch{At: time.Now(), Zone: q.zone, Changes: changes}
	m.batches = append(m.batches, *q.accepted)
	return m.changeInfo(q, len(m.batches)-1, "PENDING")
}

func (m *Model) getChange(q *request) reply {
	var index int
	if _, err := fmt.Sscanf(q.id, "C%d", &index); err != nil || index < 0 || index >= len(m.batches) {
		return refuse(http.StatusNotFound, "NoSuchChange", "A change with the specified change ID does not exist")
	}
	if m.held && index >= m.heldFrom || time.Since(m.batches[index].At) < m.syncDelay {
		return m.changeInfo(q, index, "PENDING")
	}
	return m.changeInfo(q, index, "INSYNC")
}

func (m *Model) changeInfo(q *request, index int, status string) reply {
	return struct {
		XMLName     xml.Name
		ID          string    `xml:"ChangeInfo>Id"`
		Status      string    `xml:"ChangeInfo>Status"`
		SubmittedAt time.Time `xml:"ChangeInfo>SubmittedAt"`
	}{xml.Name{Local: q.Action + "Response"}, fmt.Sprintf("/change/C%d", index), status, m.batches[index].At.UTC().Truncate(time.Millisecond)}
}
