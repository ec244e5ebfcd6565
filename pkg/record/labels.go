package record

import (
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	heritage      = "heritage=external-dns"
	labelPrefix   = "external-dns/"
	listSeparator = "+"

	// lastSecond ends the year 9999. A later time could not be shown in status.
	lastSecond = 253_402_300_799
)

// parseLabels reads external-dns's format. Its own parser is not used, because that package links all of client-go.
func parseLabels(text string) (map[string]string, bool) {
	tokens := strings.Split(text, ",")
	if !slices.Contains(tokens, heritage) {
		return nil, false
	}
	labels := make(map[string]string, len(tokens))
	for _, token := range tokens {
		if label, ok := strings.CutPrefix(token, labelPrefix); ok {
			key, value, _ := strings.Cut(label, "=")
			labels[key] = value
		}
	}
	return labels, true
}

// labelReader reads a marker's labels. An absent one gives a zero value, and a malformed one sets damaged.
type labelReader struct {
	labels  map[string]string
	damaged bool
}

func (r *labelReader) require(condition bool) { r.damaged = r.damaged || !condition }

func (r *labelReader) text(escaped string) string {
	text, err := url.QueryUnescape(escaped)
	r.require(err == nil)
	return text
}

// numbered reads TEXT@NUMBER.
func (r *labelReader) numbered(key string, limit int64) (string, int64) {
	if r.labels[key] == "" {
		return "", 0
	}
	text, digits, _ := strings.Cut(r.labels[key], "@")
	number, err := strconv.ParseInt(digits, 10, 64)
	r.require(err == nil && number >= 0 && number <= limit)
	return text, number
}

func (r *labelReader) types(key string) []Type {
	var kinds []Type
	for _, kind := range sortedSet(splitList(r.labels[key])) {
		r.require(kind != "" && strings.Trim(kind, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") == "")
		kinds = append(kinds, Type(kind))
	}
	return kinds
}

func (r *labelReader) revision() Revision {
	object, generation := r.numbered("rev", math.MaxInt64)
	r.require(object != "" || generation == 0)
	return Revision{Object: r.text(object), Generation: generation}
}

func (r *labelReader) holder() Holder {
	machine, created := r.numbered("holder", lastSecond)
	holder := Holder{Machine: r.text(machine)}
	if created > 0 {
		holder.Created = time.Unix(created, 0).UTC()
	}
	return holder
}

func (r *labelReader) pin() Pin {
	list, at := r.numbered("pin", lastSecond*1000)
	targets, err := ParseTargets(splitList(list))
	r.require(err == nil)
	pin := Pin{Targets: targets}
	if at > 0 {
		pin.At = time.UnixMilli(at).UTC()
	}
	return pin
}

func splitList(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, listSeparator)
}
