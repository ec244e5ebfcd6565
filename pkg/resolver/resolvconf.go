package resolver

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxResolvConf = 1 << 20

var (
	// systemd-resolved listens on both.
	stubs = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 53}), netip.AddrFrom4([4]byte{127, 0, 0, 54})}
	// An address's zone may be any text, and must be an interface's name.
	interfaceName = regexp.MustCompile(`^[-\w.]*$`)
)

// ResolvConf names the files that list the upstreams.
type ResolvConf struct {
	Path string
	// Resolved is systemd-resolved's list of its own upstreams. It stands in for that stub's address in Path.
	Resolved string
}

// Upstreams returns the servers in the files' order, without loopback and the addresses in own.
// The error says what was wrong with any other line, or that no server is left.
func (c ResolvConf) Upstreams(own []netip.Addr) ([]netip.AddrPort, error) {
	servers, err := readNameservers(c.Path)
	if i := slices.IndexFunc(servers, func(a netip.Addr) bool { return slices.Contains(stubs, a) }); i >= 0 {
		behind, resolvedErr := readNameservers(c.Resolved)
		servers, err = slices.Insert(servers, i, behind...), errors.Join(err, resolvedErr)
	}
	var upstreams []netip.AddrPort
	for _, server := range servers {
		upstream, plain := netip.AddrPortFrom(server, 53), server.WithZone("")
		if !plain.IsLoopback() && !plain.IsUnspecified() && !plain.IsMulticast() && !slices.Contains(own, plain) && !slices.Contains(upstreams, upstream) {
			upstreams = append(upstreams, upstream)
		}
	}
	if len(upstreams) == 0 {
		err = errors.Join(err, fmt.Errorf("%s lists no nameserver but loopback, this node or a VIP; add the site's DNS server to it", c.Path))
	}
	return upstreams, err
}

func readNameservers(path string) ([]netip.Addr, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxResolvConf), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	return parseNameservers(path, string(text))
}

func parseNameservers(path, text string) (servers []netip.Addr, err error) {
	for i, line := range strings.Split(text, "\n") {
		if comment := strings.IndexAny(line, "#;"); comment >= 0 {
			line = line[:comment]
		}
		fields := strings.Fields(line)
		if len(fields) == 0 || fields[0] != "nameserver" {
			continue
		}
		server, parseErr := netip.ParseAddr(append(fields, "")[1])
		if parseErr == nil && interfaceName.MatchString(server.Zone()) {
			servers = append(servers, server.Unmap())
		} else if err == nil {
			err = fmt.Errorf("%s:%d: %.80q needs an IP address, and is skipped", path, i+1, strings.TrimSpace(line))
		}
	}
	return servers, err
}
