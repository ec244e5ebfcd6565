package record

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

const (
	// noHost is the SRV or MX target that says "there is no such service".
	noHost = "."
	// maxTXTLength is Route53's limit on a value, with its quotes and escapes.
	maxTXTLength = 4000
	// txtChunk is the longest string that Designate takes: it counts the quotes towards 255.
	txtChunk = 253
)

// ParseValue returns a value's one spelling: an address in its shortest form, a host in lower case with no
// final dot, numbers with single spaces between, and TXT as the bare text with its strings joined.
func ParseValue(kind Type, text string) (string, error) {
	switch kind {
	case A, AAAA:
		address, err := ParseAddress(text)
		if err != nil || address.Is4() != (kind == A) {
			return "", fmt.Errorf("target %q is not an address for an %s record", text, kind)
		}
		return address.String(), nil
	case CNAME, PTR, NS:
		host, err := ParseHost(text)
		return string(host), err
	case MX:
		return parseNumbersAndHost(text, 1, "<preference> <host>")
	case SRV:
		return parseNumbersAndHost(text, 3, "<priority> <weight> <port> <host>")
	case TXT:
		return parseTXT(text), nil
	default:
		return "", fmt.Errorf("record type %q is not supported", kind)
	}
}

// ParseAddress parses an IP address that can stand in DNS: one with no zone.
func ParseAddress(text string) (netip.Addr, error) {
	address, err := netip.ParseAddr(strings.TrimSpace(text))
	if err != nil || address.Zone() != "" {
		return netip.Addr{}, fmt.Errorf("%q is not an IP address", text)
	}
	return address.Unmap(), nil
}

// ParseAddresses returns those of texts that are addresses.
func ParseAddresses[S ~string](texts []S) []netip.Addr {
	var addresses []netip.Addr
	for _, text := range texts {
		if address, err := ParseAddress(string(text)); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// Strings returns the text of each address or network.
func Strings[T fmt.Stringer](values []T) []string {
	var texts []string
	for _, value := range values {
		texts = append(texts, value.String())
	}
	return texts
}

func endsInHost(kind Type) bool {
	return kind == CNAME || kind == PTR || kind == NS || kind == MX || kind == SRV
}

func parseNumbersAndHost(text string, numbers int, form string) (string, error) {
	fields := strings.Fields(text)
	if len(fields) != numbers+1 {
		return "", fmt.Errorf("target %q must have the form %q", text, form)
	}
	for i, field := range fields[:numbers] {
		number, err := strconv.ParseUint(field, 10, 16)
		if err != nil {
			return "", fmt.Errorf("target %q must have the form %q, with numbers up to 65535", text, form)
		}
		fields[i] = strconv.FormatUint(number, 10)
	}
	if fields[numbers] != noHost {
		host, err := ParseHost(fields[numbers])
		if err != nil {
			return "", err
		}
		fields[numbers] = string(host)
	}
	return strings.Join(fields, " "), nil
}

// parseTXT reads quoted strings as a zone file has them. Anything else is the text itself.
func parseTXT(text string) string {
	if bare, ok := unquote(strings.TrimSpace(text)); ok {
		return bare
	}
	return text
}

func unquote(text string) (string, bool) {
	var bare []byte
	inside := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			inside = !inside
		case !inside && c != ' ':
			return "", false
		case !inside:
		case c != '\\' || i+1 == len(text):
			bare = append(bare, c)
		default:
			if code, err := strconv.ParseUint(text[i+1:min(i+4, len(text))], 10, 8); err == nil {
				bare = append(bare, byte(code))
				i += 3
			} else {
				bare = append(bare, text[i+1])
				i++
			}
		}
	}
	return string(bare), !inside && text != ""
}

// QuoteTXT spells text as a zone file does: quoted strings, with a decimal escape for each unprintable byte.
func QuoteTXT(text string) string {
	quoted, length := []byte{'"'}, 0
	for _, c := range []byte(text) {
		piece := []byte{c}
		if c == '"' || c == '\\' {
			piece = []byte{'\\', c}
		} else if c < ' ' || c > '~' {
			piece = fmt.Appendf(nil, `\%03d`, c)
		}
		if length+len(piece) > txtChunk {
			quoted, length = append(quoted, `" "`...), 0
		}
		quoted, length = append(quoted, piece...), length+len(piece)
	}
	return string(append(quoted, '"'))
}

// ZoneValues spells the values as a zone file does: hosts with their final dots, and TXT quoted.
// ParseValue reads them back unchanged.
func (s Set) ZoneValues() []string {
	texts := make([]string, len(s.Values))
	for i, value := range s.Values {
		switch {
		case s.Type == TXT:
			texts[i] = QuoteTXT(value)
		case endsInHost(s.Type) && !strings.HasSuffix(value, "."):
			texts[i] = value + "."
		default:
			texts[i] = value
		}
	}
	return texts
}
