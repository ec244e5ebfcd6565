package render

import (
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Corefile writes a config for stock CoreDNS that needs no other file. Other names go to the upstreams, or are refused.
func Corefile(w io.Writer, sets []record.Set, upstreams []netip.AddrPort) error {
	// The first template that matches answers, so wildcards go last, and the longer before the shorter.
	rank := func(set record.Set) int {
		if set.Name.IsWildcard() {
			return len(set.Name)
		}
		return 1 << 10
	}
	sets = slices.SortedFunc(slices.Values(sets), func(a, b record.Set) int { return cmp.Or(cmp.Compare(rank(b), rank(a)), record.Compare(a, b)) })
	var text strings.Builder
	text.WriteString(". {\n    errors\n")
	for i, set := range sets {
		var answers []string
		for _, value := range corefileValues(set) {
			answers = append(answers, fmt.Sprintf(`answer "{{ .Name }} %d IN %s %s"`, set.TTL, set.Type, value))
		}
		if set.Type == record.CNAME {
			writeTemplate(&text, set.Name, "ANY", answers...)
			continue
		}
		writeTemplate(&text, set.Name, set.Type, answers...)
		if i == len(sets)-1 || sets[i+1].Name != set.Name {
			// The name's other types are empty, and are not asked of the upstreams.
			writeTemplate(&text, set.Name, "ANY", "rcode NOERROR")
		}
	}
	if len(upstreams) > 0 {
		fmt.Fprintf(&text, "    forward . %s {\n        policy sequential\n    }\n", strings.Join(record.Strings(upstreams), " "))
	} else {
		text.WriteString("    template ANY ANY . {\n        rcode REFUSED\n    }\n")
	}
	_, err := io.WriteString(w, text.String()+"}\n")
	return err
}

func writeTemplate(text *strings.Builder, name record.Name, kind record.Type, lines ...string) {
	pattern := strings.NewReplacer(".", "[.]", "*", ".+").Replace(name.FQDN())
	fmt.Fprintf(text, "    template IN %s %s {\n        match ^%s$\n        %s\n        fallthrough\n    }\n",
		kind, strings.TrimPrefix(name.FQDN(), "*."), pattern, strings.Join(lines, "\n        "))
}

// corefileValues spells out in digits each byte of a TXT value that the Corefile's lexer, its environment
// variables or the template would act on.
func corefileValues(set record.Set) []string {
	if set.Type != record.TXT {
		return set.ZoneValues()
	}
	values := make([]string, len(set.Values))
	for i, value := range set.Values {
		var text strings.Builder
		for n, b := range []byte(value) {
			if n > 0 && n%255 == 0 {
				text.WriteString(`\" \"`)
			}
			if b < ' ' || b > '~' || strings.IndexByte(`"\{}$%`, b) >= 0 {
				fmt.Fprintf(&text, `\%03d`, b)
			} else {
				text.WriteByte(b)
			}
		}
		values[i] = `\"` + text.String() + `\"`
	}
	return values
}
