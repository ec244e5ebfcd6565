package webhook

import (
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/master-dns/master-dns-operator/pkg/provider"
)

// external-dns's client can use only http.DefaultTransport. So each Egress gets URL schemes of its own there,
// such as egress0+https, which leaves every other user of that transport as it was.
var schemes = struct {
	sync.Mutex
	prefixes map[provider.Egress]string
}{prefixes: map[provider.Egress]string{}}

// through returns the URL by which the client reaches a webhook the cluster's way.
func through(egress provider.Egress, url string) string {
	shared, ok := http.DefaultTransport.(*http.Transport)
	if !ok || egress == (provider.Egress{}) {
		return url
	}
	schemes.Lock()
	defer schemes.Unlock()
	prefix, known := schemes.prefixes[egress]
	if !known {
		prefix = fmt.Sprintf("egress%d+", len(schemes.prefixes))
		schemes.prefixes[egress] = prefix
		transport := &http.Transport{IdleConnTimeout: shared.IdleConnTimeout}
		egress.Configure(transport)
		shared.RegisterProtocol(prefix+"http", unprefixed{prefix, transport})
		shared.RegisterProtocol(prefix+"https", unprefixed{prefix, transport})
	}
	return prefix + url
}

type unprefixed struct {
	prefix string
	next   http.RoundTripper
}

func (u unprefixed) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Scheme = strings.TrimPrefix(request.URL.Scheme, u.prefix)
	return u.next.RoundTrip(request)
}
