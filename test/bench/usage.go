//go:build linux

package main

import (
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"

	"github.com/master-dns/master-dns-operator/test/lab"
)

func (b *bench) proc(p *lab.Process) procfs.Proc {
	proc, err := procfs.NewProc(p.PID())
	lab.Must(b, err)
	return proc
}

// cpu returns the seconds that a process has used, in user and kernel mode.
func (b *bench) cpu(p *lab.Process) float64 {
	stat, err := b.proc(p).Stat()
	lab.Must(b, err)
	return stat.CPUTime()
}

// peak returns the most that a process has had resident, the pages of its binary included.
func (b *bench) peak(p *lab.Process) figure {
	status, err := b.proc(p).NewStatus()
	lab.Must(b, err)
	return size(float64(status.VmHWM))
}

var operatorWrite = regexp.MustCompile(`(?m)^apiserver_request_total\{.*resource="(?:dnsendpoints|events)".*verb="(?:POST|PUT|PATCH|DELETE)".*} (\S+)$`)

// operatorWrites returns how many writes of DNSEndpoints and Events the API server has answered, refused ones too.
// Unlike a time, that has no noise from the machine.
func (w *world) operatorWrites() (total float64) {
	for _, series := range operatorWrite.FindAllStringSubmatch(w.Kubectl("", "get", "--raw", "/metrics").OK(w.b), -1) {
		value, err := strconv.ParseFloat(series[1], 64)
		lab.Must(w.b, err)
		total += value
	}
	return total
}

// metric returns the value of one Prometheus series, or zero while there is none.
func metric(address, series string) float64 {
	response, err := http.Get("http://" + address + "/metrics")
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	_, rest, _ := strings.Cut(string(body), "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(text, 64)
	return value
}
