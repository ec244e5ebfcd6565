package webhook

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/master-dns/master-dns-operator/pkg/provider"
)

// The client gives the status only in its errors' text.
var statusInText = regexp.MustCompile(`(?:with|status) code (\d{3})`)

func (z *zone) explain(operation string, err error) error {
	if err == nil {
		return nil
	}
	service := "the webhook at " + z.url
	if strings.Contains(err.Error(), "wrong content type") {
		return provider.Errorf(provider.Misconfigured, "%s does not speak external-dns's webhook protocol; check webhook.url and its port", service)
	}
	match := statusInText.FindStringSubmatch(err.Error())
	if match == nil {
		return provider.Unreachable(service, err)
	}
	status, _ := strconv.Atoi(match[1])
	kind := provider.Unavailable
	switch {
	case status == http.StatusTooManyRequests:
		kind = provider.Throttled
	case status > http.StatusInternalServerError:
	case operation == "write":
		kind = provider.Rejected // external-dns's server package answers 500 to any error, even one bad record.
	case status < http.StatusInternalServerError:
		kind = provider.Misconfigured
	}
	return provider.Errorf(kind, "%s answered HTTP %d (%s); the protocol carries no cause, so see the webhook's log", service, status, operation)
}
