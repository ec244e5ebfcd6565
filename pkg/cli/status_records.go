package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

func (r *status) addEndpoint(object *v1alpha1.DNSEndpoint) {
	view, explained := object.Spec.View.OrDefault(), false
	for _, entry := range object.Status.Records {
		r.Records = append(r.Records, recordStatus{entry, object.Name})
		for _, at := range entry.Providers {
			if at.State == v1alpha1.Published || at.State == v1alpha1.Pending && !strings.Contains(at.Message, "`") {
				continue
			}
			// A provider's own error is listed once, for all its names.
			if explained = true; !slices.ContainsFunc(r.providers, func(p v1alpha1.ProviderStatus) bool {
				return p.Name == at.Name && p.Error != "" && p.Error == at.Message
			}) {
				r.stuck.add(entry.Name, at.Name, inView(at.Message, view))
			}
		}
		if entry.Pinned {
			r.Notes = append(r.Notes, pinNote(entry.Name, view))
		} else if entry.Held {
			r.Notes = append(r.Notes, fmt.Sprintf("%s is held: its Machine is gone or dead, and the record stays until a successor takes the slot", entry.Name))
		}
	}
	for _, note := range object.Status.Notes {
		if !strings.HasPrefix(note, "provider ") {
			r.Notes = append(r.Notes, about(object.Name, note)...)
		}
	}
	if more := int(object.Status.RecordCount) - len(object.Status.Records); more > 0 && len(object.Spec.Endpoints) > maxRows {
		r.Notes = append(r.Notes, fmt.Sprintf("DNSEndpoint %s has %d more records; of a large one, only the exceptions are listed", object.Name, more))
	}
	ready := cmp.Or(meta.FindStatusCondition(object.Status.Conditions, v1alpha1.ConditionReady), &metav1.Condition{})
	message := fmt.Sprintf("DNSEndpoint %s: %s", object.Name, ready.Message)
	switch {
	case object.Status.ObservedGeneration < object.Generation || ready.Status == "":
		r.behind++
	case ready.Status == metav1.ConditionTrue, explained, r.ManagementState != v1alpha1.Managed:
	case object.Spec.ControlPlane.Paused:
		r.Notes = append(r.Notes, message)
	case ready.Reason == string(v1alpha1.Pending):
		r.Pending = append(r.Pending, message)
	default:
		r.Attention = append(r.Attention, message)
	}
}

func (r *status) conclude(live bool) {
	r.Attention = append(r.Attention, r.stuck.lines()...)
	if r.ManagementState == v1alpha1.Unmanaged {
		r.Attention = append(r.Attention, "managementState is Unmanaged, so the operator writes and checks nothing; set it to Managed to resume")
	}
	if !live {
		r.Notes = append(r.Notes, "this is how it stood when the file was exported; to ask the nameservers now, run `oc masterdns verify`")
	}
	r.Notes, r.Ready = slices.Compact(r.Notes), len(r.Attention)+len(r.Pending) == 0
}

// maxRows is how long a table may be before it lists only the exceptions.
const maxRows = 50

func (r *status) print(p *page) {
	if r.Ready && r.ManagementState == v1alpha1.Removed {
		p.linef("Removed: the records of %s are gone or unmarked, and the operator can be uninstalled.", r.Domain)
		p.list("Notes", r.Notes)
		return
	}
	var providers []string
	for _, provider := range r.providers {
		providers = append(providers, provider.Name)
	}
	for _, entry := range r.Records {
		for _, at := range entry.Providers {
			if !slices.Contains(providers, at.Name) {
				providers = append(providers, at.Name)
			}
		}
	}
	header := []string{"NAME", "TYPE", "TARGETS", "MACHINE"}
	for _, name := range providers {
		header = append(header, strings.ToUpper(name))
	}
	if p.wide {
		header = append(header, "DNSENDPOINT")
	}
	var rows []row
	for _, entry := range r.Records {
		if line := entry.row(p, providers); line.tone != plain || len(r.Records) <= maxRows || p.wide {
			rows = append(rows, row{line.tone, line.cells[:len(header)]})
		}
	}
	p.table(header, rows)
	if p.gap(); len(rows) < len(r.Records) {
		p.linef("%d published records are not shown; -o wide lists them.", len(r.Records)-len(rows))
	}
	if r.Ready {
		p.linef("Ready: every record of %s is published.", r.Domain)
	} else {
		p.linef("Not ready.")
	}
	if p.wide && r.OwnerID != "" {
		p.linef("Owner ID: %s", r.OwnerID)
	}
	p.list("Needs attention", r.Attention)
	p.list("Pending", r.Pending)
	p.list("Notes", r.Notes)
}

func (r recordStatus) row(p *page, providers []string) row {
	line := row{cells: []string{r.Name, r.Type, p.brief(record.Describe([]record.Set{{Type: record.Type(r.Type), Values: r.Targets}})), r.Machine}}
	for _, mark := range []struct {
		is     bool
		word   string
		column int
	}{{r.Pinned, "pinned", 2}, {r.Outdated, "kept", 2}, {r.Deleting && !r.Pinned, "deleting", 2}, {r.Held, "held", 3}} {
		if mark.is {
			line.tone, line.cells[mark.column] = waiting, strings.TrimSpace(line.cells[mark.column]+" ("+mark.word+")")
		}
	}
	for _, name := range providers {
		var state v1alpha1.RecordState
		if i := slices.IndexFunc(r.Providers, func(at v1alpha1.RecordAtProvider) bool { return at.Name == name }); i >= 0 {
			state = r.Providers[i].State
		}
		switch line.cells = append(line.cells, string(state)); state {
		case v1alpha1.Pending:
			line.tone = cmp.Or(line.tone, waiting)
		case v1alpha1.Conflict, v1alpha1.Invalid, v1alpha1.Failed:
			line.tone = bad
		case v1alpha1.Published:
		}
	}
	line.cells = append(line.cells, r.Endpoint)
	return line
}
