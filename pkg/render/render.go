// Package render writes records and back ends in other programs' formats. It takes only parsed names and addresses,
// so no user's text can become another program's syntax.
package render

import (
	"fmt"
	"io"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Omission is a set that a format has no way to hold.
type Omission struct {
	Set record.Set
	Why string
}

// Zone is the head of a zone file.
type Zone struct {
	Origin, Nameserver record.Name
	TTL                uint32
	// Written gives the serial, so that a later file always has a higher one.
	Written time.Time
}

// Write writes an RFC 1035 zone file.
func (z Zone) Write(w io.Writer, sets []record.Set) ([]Omission, error) {
	var text strings.Builder
	var omitted []Omission
	fmt.Fprintf(&text, "$ORIGIN %s\n$TTL %d\n", z.Origin.FQDN(), z.TTL)
	fmt.Fprintf(&text, "@ IN SOA %s hostmaster %d 3600 600 604800 %d\n", z.Nameserver.FQDN(), uint32(z.Written.Unix()), z.TTL)
	fmt.Fprintf(&text, "@ IN NS %s\n", z.Nameserver.FQDN())
	for _, set := range sets {
		switch {
		case !set.Name.In(z.Origin):
			omitted = append(omitted, Omission{set, "it is outside the zone " + string(z.Origin)})
		case set.Name == z.Origin && set.Type == record.CNAME:
			omitted = append(omitted, Omission{set, "a zone's apex cannot be a CNAME"})
		default:
			for _, value := range set.ZoneValues() {
				fmt.Fprintf(&text, "%s %d IN %s %s\n", set.Name.FQDN(), set.TTL, set.Type, value)
			}
		}
	}
	_, err := io.WriteString(w, text.String())
	return omitted, err
}

// Hosts writes lines for /etc/hosts.
func Hosts(w io.Writer, sets []record.Set) ([]Omission, error) {
	var text strings.Builder
	var omitted []Omission
	for _, set := range sets {
		if !isPlainAddress(set) {
			omitted = append(omitted, Omission{set, "a hosts file has only addresses, and no wildcards"})
			continue
		}
		for _, address := range set.Values {
			fmt.Fprintf(&text, "%s %s\n", address, set.Name)
		}
	}
	_, err := io.WriteString(w, text.String())
	return omitted, err
}

func isPlainAddress(set record.Set) bool {
	return (set.Type == record.A || set.Type == record.AAAA) && !set.Name.IsWildcard()
}

// DNSEndpoint writes an object of external-dns's own API group, with no namespace.
func DNSEndpoint(w io.Writer, name string, sets []record.Set) error {
	var object struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   struct {
			Name string `json:"name"`
		} `json:"metadata"`
		Spec v1alpha1.DNSEndpointSpec `json:"spec"`
	}
	object.APIVersion, object.Kind, object.Metadata.Name = "externaldns.k8s.io/v1alpha1", "DNSEndpoint", name
	object.Spec.Endpoints = cluster.Endpoints(sets)
	text, err := yaml.Marshal(object)
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}
