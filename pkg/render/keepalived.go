package render

import (
	"fmt"
	"io"
	"net/netip"
	"regexp"
	"text/template"
)

// keepalived has no way to quote $, ~ or a line's end, so text with more than these is refused.
var keepalivedWord = regexp.MustCompile(`^[-\w./]+$`)

// With nopreempt a VIP moves only when its holder fails, so a node that comes back drops nobody's connections.
var keepalivedTemplate = template.Must(template.New("keepalived").Parse(`global_defs {
    max_auto_priority -1
    vrrp_garp_master_refresh 60
}
{{range .}}
track_file {{.Name}} {
    file "{{.HealthFile}}"
    weight 0
}

vrrp_instance {{.Name}} {
    state BACKUP
    nopreempt
    interface {{.Interface}}
    virtual_router_id {{.RouterID}}
    priority {{.Priority}}
    advert_int 1
{{- if .Own.Is4}}
    authentication {
        auth_type PASS
        auth_pass {{printf "%.8s" .Password}}
    }
{{- else}}
    version 3
{{- end}}
{{- if .Peers}}
    unicast_src_ip {{.Own}}
    unicast_peer {
{{- range .Peers}}
        {{.}}
{{- end}}
    }
{{- end}}
    virtual_ipaddress {
{{- range .VIPs}}
        {{.}}/{{.BitLen}}
{{- end}}
    }
    track_file {
        {{.Name}}
    }
}
{{end}}`))

// Keepalived is a node's VRRP instances.
type Keepalived []VRRPInstance

// VRRPInstance is VIPs of one family that move together.
type VRRPInstance struct {
	Name, Interface    string
	RouterID, Priority int
	// Password only tells one cluster's adverts from another's. VRRP sends it in the clear.
	Password string
	// HealthFile holds 0 while this node may have the VIPs.
	HealthFile string
	Own        netip.Addr
	// Peers is empty only for a node that is meant to be alone.
	Peers, VIPs []netip.Addr
}

// Write writes keepalived.conf.
func (k Keepalived) Write(w io.Writer) error {
	for _, instance := range k {
		for _, word := range []string{instance.Name, instance.Interface, instance.Password, instance.HealthFile} {
			if !keepalivedWord.MatchString(word) {
				return fmt.Errorf("%q cannot stand in keepalived.conf; use only letters, digits and - _ . /", word)
			}
		}
	}
	return keepalivedTemplate.Execute(w, k)
}
