package record

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// The marker is a stored format, described in docs/formats.md. Later releases must read what this one writes.
const (
	markerVersion       = "1"
	markerLabel         = "_masterdns"
	wildcardMarkerLabel = "_masterdns-wildcard"
	markerTTL           = 300
)

// MaxMarkedNameLength is the longest name that leaves room for its marker.
const MaxMarkedNameLength = maxNameLength - len(wildcardMarkerLabel)

// Marker says who owns a name, and which of its types. It is a TXT record in external-dns's label format.
type Marker struct {
	// Owner is the cluster's owner ID. It is empty only after a pin by someone who did not know it.
	Owner string
	// Source is the DNSEndpoint that wanted the name, and Revision its state when the marker was written.
	Source   string
	Revision Revision
	// Created are the types that we made. Adopted are those that were there before us.
	Created, Adopted []Type
	Holder           Holder
	// Rewound says that a person let the name return to this Holder from a newer one.
	Rewound bool
	Pin     Pin
	// Serial rises with each write, so that compare-and-swap on the marker guards the whole name.
	Serial uint64
}

// Revision is one generation of one DNSEndpoint object.
type Revision struct {
	// Object is the start of the object's UID.
	Object     string
	Generation int64
}

// Before reports whether r is an earlier generation of the same object.
func (r Revision) Before(other Revision) bool {
	return r.Object != "" && r.Object == other.Object && r.Generation < other.Generation
}

// Types returns every type that the marker covers.
func (m Marker) Types() []Type { return slices.Concat(m.Created, m.Adopted) }

// Covers reports whether the name's set of this type is the owner's.
func (m Marker) Covers(kind Type) bool {
	return slices.Contains(m.Created, kind) || slices.Contains(m.Adopted, kind)
}

// MarkerName returns where a name's marker lives: beneath it, or beside a wildcard, which can have nothing beneath.
func MarkerName(name Name) Name {
	if name.IsWildcard() {
		return name.Parent().Child(wildcardMarkerLabel)
	}
	return name.Child(markerLabel)
}

// MarkedName is the inverse of MarkerName. It reports false for a name that is no marker's.
func MarkedName(marker Name) (Name, bool) {
	switch parent := marker.Parent(); {
	case parent == "" || parent.IsWildcard():
	case marker.FirstLabel() == markerLabel:
		return parent, true
	case marker.FirstLabel() == wildcardMarkerLabel:
		return parent.Child("*"), true
	}
	return "", false
}

// Set returns the TXT set that marks name.
func (m Marker) Set(name Name) Set {
	return Set{Name: MarkerName(name), Type: TXT, TTL: markerTTL, Values: []string{m.String()}}
}

// String returns the marker's TXT value, with its keys sorted as external-dns sorts them.
// Free text is escaped, so that no name can end its label or add another.
func (m Marker) String() string {
	labels := map[string]string{
		"v":        markerVersion + "." + strconv.FormatUint(m.Serial, 10),
		"owner":    url.QueryEscape(m.Owner),
		"resource": url.QueryEscape(m.Source),
		"types":    joinTypes(m.Created),
		"adopted":  joinTypes(m.Adopted),
	}
	if m.Revision.Object != "" {
		labels["rev"] = url.QueryEscape(m.Revision.Object) + "@" + strconv.FormatInt(max(m.Revision.Generation, 0), 10)
	}
	if m.Holder.Machine != "" || !m.Holder.Created.IsZero() {
		labels["holder"] = url.QueryEscape(m.Holder.Machine) + "@" + strconv.FormatInt(min(max(m.Holder.Created.Unix(), 0), lastSecond), 10)
	}
	if m.Rewound {
		labels["rewound"] = "1"
	}
	if m.Pin.Stands() || !m.Pin.At.IsZero() {
		labels["pin"] = strings.Join(m.Pin.Targets.Strings(), listSeparator) + "@" + strconv.FormatInt(max(m.Pin.At.UnixMilli(), 0), 10)
	}
	tokens := []string{heritage}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if labels[key] != "" {
			tokens = append(tokens, labelPrefix+key+"="+labels[key])
		}
	}
	return strings.Join(tokens, ",")
}

// ParseMarker reads a marker's TXT value. Keys that it does not know are ignored; a later version is an error.
func ParseMarker(text string) (Marker, error) {
	labels, ok := parseLabels(text)
	if !ok {
		return Marker{}, errors.New("it is not an ownership marker")
	}
	version, serial, _ := strings.Cut(labels["v"], ".")
	if version != markerVersion {
		return Marker{}, fmt.Errorf("it has format version %.8q, and this release reads version %s", version, markerVersion)
	}
	r := labelReader{labels: labels}
	m := Marker{
		Owner: r.text(labels["owner"]), Source: r.text(labels["resource"]), Rewound: labels["rewound"] == "1",
		Created: r.types("types"), Adopted: r.types("adopted"), Revision: r.revision(), Holder: r.holder(), Pin: r.pin(),
	}
	var err error
	if m.Serial, err = strconv.ParseUint(serial, 10, 64); err != nil || r.damaged {
		return Marker{}, errors.New("it is damaged")
	}
	return m, nil
}

// ExternalDNSMarkerNames returns where an external-dns with no prefix or suffix keeps its markers for name.
func ExternalDNSMarkerNames(name Name, kinds []Type) []Name {
	names := []Name{name}
	for _, kind := range kinds {
		typed := Name(strings.ToLower(string(kind)) + "-" + string(name))
		if len(typed.FirstLabel()) <= maxLabelLength && len(typed) <= maxNameLength {
			names = append(names, typed)
		}
	}
	return names
}

// ExternalDNSOwner returns the owner that a TXT value of external-dns's registry names.
func ExternalDNSOwner(text string) (string, bool) {
	labels, ok := parseLabels(text)
	return labels["owner"], ok
}

func joinTypes(kinds []Type) string {
	texts := make([]string, len(kinds))
	for i, kind := range kinds {
		texts[i] = string(kind)
	}
	return strings.Join(sortedSet(texts), listSeparator)
}
