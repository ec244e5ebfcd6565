package agent

import (
	"slices"
	"testing"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

func TestOnlyAChangeThatMattersMakesANewEntry(t *testing.T) {
	const name = "worker-0.c.example.test"
	first := source.NewEndpoint(v1alpha1.Nodes)
	first.Spec.Endpoints = []v1alpha1.Endpoint{{DNSName: name, RecordType: "A", Targets: []string{"192.0.2.30"}}}
	other := []string{"192.0.2.31"}
	for _, row := range []struct {
		what    string
		status  v1alpha1.RecordStatus
		targets []string
		want    []string
		isNews  bool
	}{
		{"a plain status", v1alpha1.RecordStatus{}, []string{"192.0.2.30"}, []string{"192.0.2.30"}, false},
		{"a pin", v1alpha1.RecordStatus{Pinned: true}, []string{"192.0.2.30"}, other, true},
		{"a newer record in the zone", v1alpha1.RecordStatus{Outdated: true}, []string{"192.0.2.30"}, other, true},
		{"an adoption", v1alpha1.RecordStatus{Adopted: true}, []string{"192.0.2.30"}, []string{"192.0.2.30"}, true},
		{"another spec of the same generation, as after an etcd restore", v1alpha1.RecordStatus{}, other, other, true},
	} {
		m := memory{entries: map[string]*entry{}}
		m.observe([]*v1alpha1.DNSEndpoint{first}, false)
		before, next := m.clone(), first.DeepCopy()
		row.status.Name, row.status.Type, row.status.Targets = name, "A", other
		next.Status.Records, next.Spec.Endpoints[0].Targets = []v1alpha1.RecordStatus{row.status}, row.targets
		m.observe([]*v1alpha1.DNSEndpoint{next}, false)
		if m.is(before) == row.isNews || (m.snapshot().Endpoints[0] == before.snapshot().Endpoints[0]) == row.isNews {
			t.Errorf("%s: want a new entry, and a new object in the snapshot: %t", row.what, row.isNews)
		}
		if got := record.Strings(record.AddressesOf(m.table(nil, nil).Sets(name))); !slices.Equal(got, row.want) {
			t.Errorf("%s: the answer is %v, want %v", row.what, got, row.want)
		}
	}
}
