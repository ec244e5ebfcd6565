package provider

import (
	"net"
	"strings"
)

// ServerAddress returns a DNS server's HOST:PORT, with port 53 where the text has none.
func ServerAddress(text string) string {
	if _, _, err := net.SplitHostPort(text); err == nil {
		return text
	}
	return net.JoinHostPort(strings.Trim(text, "[]"), "53")
}
