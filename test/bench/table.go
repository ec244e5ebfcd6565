//go:build linux

package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
)

// figure is the samples of one quantity. An infinite sample is something that had not happened when the wait ended.
type figure struct {
	samples []float64
	format  func(float64) string
}

func seconds(samples ...float64) figure { return figure{samples, formatSeconds} }
func size(samples ...float64) figure    { return figure{samples, formatBytes} }
func count(samples ...float64) figure   { return figure{samples, round} }

func since(start time.Time) float64 { return time.Since(start).Seconds() }

func (f figure) median() float64 {
	sorted := slices.Sorted(slices.Values(f.samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (f figure) worst() float64 { return slices.Max(f.samples) }

func (f figure) String() string {
	switch {
	case len(f.samples) == 0:
		return ""
	case math.IsInf(f.median(), 1):
		return "not in time"
	case len(f.samples) == 1:
		return f.format(f.samples[0])
	}
	return fmt.Sprintf("%s (%s, of %d)", f.format(f.median()), f.format(f.worst()), len(f.samples))
}

// round keeps two significant digits, and all that stand before the point.
func round(value float64) string {
	if value == math.Trunc(value) {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'f', max(0, 1-int(math.Floor(math.Log10(value)))), 64)
}

func formatSeconds(value float64) string {
	switch {
	case value >= 1:
		return round(value) + " s"
	case value >= 1e-3:
		return round(value*1e3) + " ms"
	}
	return round(value*1e6) + " µs"
}

func formatBytes(value float64) string {
	if value >= 1<<20 {
		return round(value/(1<<20)) + " MiB"
	}
	return round(value/(1<<10)) + " KiB"
}

// level is the target for a figure that must not grow. It allows for the noise between two runs.
const level = 1.1

// row compares a figure of ours with a peer's, or with another yardstick.
type row struct {
	work, against string
	ours, theirs  figure
	// target is the highest ratio of the medians that is good enough. Zero is no target.
	target float64
}

func (b *bench) compare(work string, ours figure, against string, theirs figure, target float64) {
	b.rows = append(b.rows, row{work: work, ours: ours, against: against, theirs: theirs, target: target})
}

func (r row) verdict() (ratio, target string) {
	if len(r.theirs.samples) == 0 {
		return "", ""
	}
	ours, theirs := r.ours.median(), r.theirs.median()
	if theirs > 0 && !math.IsInf(ours+theirs, 1) {
		ratio = round(ours / theirs)
	}
	switch {
	case r.target == 0:
		return ratio, ""
	case ours <= r.target*theirs:
		return ratio, fmt.Sprint(r.target, ", met")
	}
	return ratio, fmt.Sprint(r.target, ", **missed**")
}

// printTable prints Markdown. A row that has the same work as the one above shows only what it is set against.
func printTable(rows []row) {
	for i, r := range rows {
		work, ours := r.work, r.ours.String()
		if i == 0 {
			fmt.Println("| Work | Ours: median (worst, of n) | Against | Its figure | Ratio | Target |\n|---|---|---|---|---|---|")
		} else if work == rows[i-1].work {
			work, ours = "", ""
		}
		ratio, target := r.verdict()
		fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", work, ours, r.against, r.theirs, ratio, target)
	}
}
