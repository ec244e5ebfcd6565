//go:build linux

package main

import (
	"io"
	"net/http"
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
