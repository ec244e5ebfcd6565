//go:build linux

package main

import (
	"fmt"
	"html"
	"math"
	"os"
	"strings"

	"github.com/master-dns/master-dns-operator/test/lab"
)

// strip is one line of the plot.
type strip struct {
	label  string
	times  figure
	isOurs bool
}

// plot draws every sample on a logarithmic axis, from a millisecond to 100 seconds.
func (b *bench) plot(title string, strips []strip) {
	const left, top, decade, step, decades = 330, 44, 100, 26, 5
	x := func(value float64) float64 { return left + decade*min(max(math.Log10(value*1e3), 0), decades) }
	bottom := top + step*len(strips)
	var svg strings.Builder
	add := func(format string, args ...any) { svg.WriteString(fmt.Sprintf(format, args...) + "\n") }
	add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13">`, left+decade*decades+90, bottom+30)
	add(`<rect width="100%%" height="100%%" fill="white"/><text x="12" y="24" font-weight="bold">%s</text>`, html.EscapeString(title))
	for i := range decades + 1 {
		value := math.Pow10(i - 3)
		add(`<path d="M%.0f %dV%d" stroke="#ddd"/><text x="%.0f" y="%d" text-anchor="middle">%s</text>`, x(value), top, bottom, x(value), bottom+18, formatSeconds(value))
	}
	for i, s := range strips {
		y, color := top+step*i+step/2, "#777"
		if s.isOurs {
			color = "#0b62c4"
		}
		add(`<text x="12" y="%d" fill="%s">%s</text>`, y+4, color, html.EscapeString(s.label))
		for _, sample := range s.times.samples {
			add(`<circle cx="%.1f" cy="%d" r="4" fill="%s" opacity=".4"/>`, x(sample), y, color)
		}
		add(`<path d="M%.1f %dv18" stroke="black" stroke-width="2"/><text x="%d" y="%d">%s</text>`,
			x(s.times.median()), y-9, left+decade*decades+20, y+4, formatSeconds(s.times.median()))
	}
	add("</svg>")
	lab.Must(b, os.WriteFile(b.plotPath, []byte(svg.String()), 0o644))
}
