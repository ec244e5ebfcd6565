package render

import (
	"io"
	"net/netip"
	"text/template"
)

// The ports of the HAProxy on a master. They are OpenShift's, so that firewalls and probes made for it still fit.
const (
	APIPort            = 6443
	NodeHAProxyPort    = 9445
	NodeHAProxyReady   = 9444
	NodeHAProxyMonitor = 9454
	NodeHAProxyStats   = 29445
)

// A dead master is given a second before the next is tried, and a watch may be silent for a day.
// Keep-alives end the connections to a master that has lost power, so that their clients try another.
// tcp-ut does that where a request is unacknowledged. HAProxy 2.6 accepts it in default-server, and ignores it there.
// There is no hard-stop-after, so a reload drops no connection.
var nodeHAProxyTemplate = template.Must(template.Must(haproxyTemplates.Clone()).New("node").Parse(`global
    log stdout format short daemon
    maxconn 40000
    no strict-limits
    noreuseport

defaults
    mode tcp
    log global
    option dontlog-normal
    option redispatch 1
    option tcpka
    retries 3
    timeout connect 1s
    timeout check 10s
    timeout queue 1m
    timeout http-request 30s
    timeout client 1d
    timeout server 1d
    timeout client-fin 1s
    timeout server-fin 1s

frontend api
{{- template "binds" at .Listen .Port}}
    default_backend masters

backend masters
    srvtcpka-idle 2s
    srvtcpka-intvl 1s
    srvtcpka-cnt 5
{{- template "readyz"}}
{{- range at .Masters .APIPort}}
    server {{.Addr}} {{.}} check tcp-ut 7s
{{- end}}

frontend ready
    mode http
    no log
{{- template "binds" at .Listen .Ready}}
    monitor-uri /haproxy_ready

frontend monitor
    mode http
    no log
{{- template "binds" at .Listen .Monitor}}
    monitor-uri /haproxy_monitor
    monitor fail if { nbsrv(masters) lt 1 }

frontend stats
    mode http
    no log
    bind 127.0.0.1:{{.Stats}}
    stats enable
    stats uri /haproxy_stats
`))

// NodeHAProxy is the HAProxy on a master, which the API VIP's traffic is redirected to.
type NodeHAProxy struct {
	Masters []netip.Addr
	// IPv6 makes it listen on that family too.
	IPv6 bool
}

// Write writes haproxy.cfg.
func (h NodeHAProxy) Write(w io.Writer) error {
	listen := []netip.Addr{netip.IPv4Unspecified()}
	if h.IPv6 {
		listen = append(listen, netip.IPv6Unspecified())
	}
	return nodeHAProxyTemplate.Execute(w, struct {
		Masters, Listen                      []netip.Addr
		APIPort, Port, Ready, Monitor, Stats uint16
	}{h.Masters, listen, APIPort, NodeHAProxyPort, NodeHAProxyReady, NodeHAProxyMonitor, NodeHAProxyStats})
}
