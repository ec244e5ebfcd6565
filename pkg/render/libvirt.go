package render

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

type libvirtDNS struct {
	XMLName xml.Name      `xml:"dns"`
	SRVs    []libvirtSRV  `xml:"srv"`
	Hosts   []libvirtHost `xml:"host"`
}

type libvirtHost struct {
	IP    string        `xml:"ip,attr"`
	Names []record.Name `xml:"hostname"`
}

type libvirtSRV struct {
	Service  string      `xml:"service,attr"`
	Protocol string      `xml:"protocol,attr"`
	Domain   record.Name `xml:"domain,attr"`
	Target   record.Name `xml:"target,attr"`
	Port     uint16      `xml:"port,attr"`
	Priority uint16      `xml:"priority,attr"`
	Weight   uint16      `xml:"weight,attr"`
}

// Libvirt writes the <dns> element of a libvirt network. A name under several hosts is a round robin.
func Libvirt(w io.Writer, sets []record.Set) ([]Omission, error) {
	var dns libvirtDNS
	var omitted []Omission
	hostOf := map[string]int{}
	for _, set := range sets {
		if srvs, ok := libvirtSRVs(set); ok {
			dns.SRVs = append(dns.SRVs, srvs...)
			continue
		}
		if !isPlainAddress(set) || !isLibvirtName(set.Name) {
			omitted = append(omitted, Omission{set, "libvirt's <dns> takes only SRV records and the addresses of plain host names"})
			continue
		}
		for _, address := range set.Values {
			if _, ok := hostOf[address]; !ok {
				hostOf[address], dns.Hosts = len(dns.Hosts), append(dns.Hosts, libvirtHost{IP: address})
			}
			host := &dns.Hosts[hostOf[address]]
			host.Names = append(host.Names, set.Name)
		}
	}
	text, err := xml.MarshalIndent(dns, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\n", text)
	}
	return omitted, err
}

func isLibvirtName(name record.Name) bool {
	return name != "" && !strings.ContainsAny(string(name), "_*")
}

func libvirtSRVs(set record.Set) ([]libvirtSRV, bool) {
	service, isService := strings.CutPrefix(set.Name.FirstLabel(), "_")
	protocol, isProtocol := strings.CutPrefix(set.Name.Parent().FirstLabel(), "_")
	srv := libvirtSRV{Service: service, Protocol: protocol, Domain: set.Name.Parent().Parent()}
	if set.Type != record.SRV || !isService || !isProtocol || !slices.Contains([]string{"tcp", "udp"}, protocol) || !isLibvirtName(srv.Domain) {
		return nil, false
	}
	var srvs []libvirtSRV
	for _, value := range set.Values {
		if _, err := fmt.Sscan(value, &srv.Priority, &srv.Weight, &srv.Port, &srv.Target); err != nil || !isLibvirtName(srv.Target) {
			return nil, false
		}
		srvs = append(srvs, srv)
	}
	return srvs, true
}
