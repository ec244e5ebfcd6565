// Package record has parsed DNS names, record sets and the ownership marker.
// Text is parsed once, here, so that the rest of the code can compare values with ==.
package record

import (
	"errors"
	"fmt"
	"strings"
)

const (
	maxNameLength  = 253
	maxLabelLength = 63
)

// Name is a DNS name in lower case, with no final dot. The empty Name is the root.
// One that came from ParseName has only letters, digits, hyphens, underscores, dots and a leading "*",
// so it is safe in a zone file or a config.
type Name string

// ParseName accepts any letter case, surrounding space and a final dot.
func ParseName(text string) (Name, error) {
	name := strings.TrimSuffix(strings.TrimSpace(text), ".")
	if name == "" {
		return "", errors.New("the name is empty")
	}
	if len(name) > maxNameLength {
		return "", fmt.Errorf("name %.40q... is longer than %d characters", name, maxNameLength)
	}
	for label := range strings.SplitSeq(strings.TrimPrefix(name, "*."), ".") {
		switch {
		case label == "":
			return "", fmt.Errorf("name %q has an empty label", text)
		case len(label) > maxLabelLength:
			return "", fmt.Errorf("name %q has a label longer than %d characters", text, maxLabelLength)
		case strings.ContainsFunc(label, isNotLabelRune):
			return "", fmt.Errorf("name %q may have only letters, digits, hyphens, underscores and a leading \"*.\"", text)
		}
	}
	return Name(strings.ToLower(name)), nil
}

// ParseHost is ParseName for a name that is pointed at: it is no wildcard, and no mistyped address.
func ParseHost(text string) (Name, error) {
	name, err := ParseName(text)
	if err != nil {
		return "", err
	}
	lastLabel := string(name[strings.LastIndexByte(string(name), '.')+1:])
	if name.IsWildcard() || strings.Trim(lastLabel, "0123456789") == "" {
		return "", fmt.Errorf("%q is not a host name", text)
	}
	return name, nil
}

// FoldName normalises a name that a server returned, without judging it: a zone may hold anything.
func FoldName(text string) Name {
	return Name(strings.ToLower(strings.TrimSuffix(text, ".")))
}

func isNotLabelRune(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
}

// FQDN returns the name with its final dot.
func (n Name) FQDN() string { return string(n) + "." }

// IsWildcard reports whether the first label is "*".
func (n Name) IsWildcard() bool { return strings.HasPrefix(string(n), "*.") }

// FirstLabel returns the leftmost label.
func (n Name) FirstLabel() string {
	label, _, _ := strings.Cut(string(n), ".")
	return label
}

// Parent returns the name without its first label.
func (n Name) Parent() Name {
	_, parent, _ := strings.Cut(string(n), ".")
	return Name(parent)
}

// Child returns the name with labels put before it.
func (n Name) Child(labels string) Name { return Name(labels + "." + string(n)) }

// In reports whether n is zone or lies beneath it.
func (n Name) In(zone Name) bool {
	prefix, ok := strings.CutSuffix(string(n), string(zone))
	return ok && (zone == "" || prefix == "" || strings.HasSuffix(prefix, "."))
}

// Reversed returns "com.example.www." for www.example.com. Sorting by it keeps a name beside its descendants.
func (n Name) Reversed() string {
	var reversed strings.Builder
	reversed.Grow(len(n) + 1)
	for rest := string(n); rest != ""; {
		dot := strings.LastIndexByte(rest, '.')
		reversed.WriteString(rest[dot+1:])
		reversed.WriteByte('.')
		rest = rest[:max(dot, 0)]
	}
	return reversed.String()
}
