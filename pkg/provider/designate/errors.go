package designate

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/master-dns/master-dns-operator/pkg/provider"
)

var errMarkerGone = errors.New("a recordset was deleted while the zone was being listed")

// refusal is the body of one of Designate's errors.
type refusal struct {
	Type, Message string
	Errors        struct{ Errors []struct{ Message string } }
}

func parseRefusal(body []byte) (kind, cause string) {
	var r refusal
	_ = json.Unmarshal(body, &r) // A proxy's page leaves it empty.
	details := []string{r.Message}
	for _, detail := range r.Errors.Errors {
		details = append(details, detail.Message)
	}
	return r.Type, cmp.Or(strings.Trim(strings.Join(details, "; "), "; ."), r.Type, "no cause given")
}

func explain(operation string, err error) error {
	if err == nil {
		return nil
	}
	if again, ok := errors.AsType[*gophercloud.ErrUnableToReauthenticate](err); ok {
		return explainLogin(again.ErrReauth)
	}
	if after, ok := errors.AsType[*gophercloud.ErrErrorAfterReauthentication](err); ok {
		err = after.ErrOriginal
	}
	response, answered := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	if !answered {
		return provider.Unreachable("Designate", err)
	}
	kind, cause := parseRefusal(response.Body)
	switch status := response.Actual; {
	case kind == "marker_not_found":
		return errMarkerGone
	case kind == "duplicate_recordset" || kind == "recordset_not_found":
		return provider.Errorf(provider.Stale, "the zone changed since it was read: %.300s", cause)
	case kind == "over_quota":
		return provider.Errorf(provider.OverQuota, "Designate: %.300s; delete records, or ask for a larger DNS quota", cause)
	case kind == "zone_not_found":
		return provider.Errorf(provider.Misconfigured, "the zone no longer exists in this project; create it, or check designate.zone")
	case isTransient(status):
		return explainTransient("Designate", status)
	case status == http.StatusForbidden && operation == "write":
		// In a shared zone, one recordset can be another project's while the rest are ours.
		return provider.Errorf(provider.Rejected, "Designate forbids this write (HTTP 403, %.300s); give the user the role member in the zone's project, "+
			"and check that no other project owns the recordset", cause)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return provider.Errorf(provider.Misconfigured, "Designate refused these credentials (HTTP %d, %s); give the user the role member in the zone's project", status, operation)
	case operation == "write":
		return provider.Errorf(provider.Rejected, "Designate refused the record: %.300s", cause)
	default:
		return provider.Errorf(provider.Misconfigured, "Designate answered HTTP %d (%.300s); check the catalog's dns endpoint", status, cause)
	}
}

func isTransient(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= http.StatusInternalServerError
}

func explainTransient(service string, status int) error {
	if status == http.StatusTooManyRequests {
		return provider.Errorf(provider.Throttled, "%s asks for a slower pace", service)
	}
	return provider.Errorf(provider.Unavailable, "%s answered HTTP %d; if that lasts, ask the cloud's administrators", service, status)
}

// explainLogin keeps none of Keystone's or gophercloud's words, which can quote the credentials.
func explainLogin(err error) error {
	response, answered := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	switch {
	case answered && isTransient(response.Actual):
		return explainTransient("Keystone", response.Actual)
	case answered:
		return provider.Errorf(provider.Misconfigured, "Keystone refused the login (HTTP %d); check auth_url, the credentials and the project in clouds.yaml", response.Actual)
	case errors.As(err, new(*url.Error)):
		return provider.Unreachable("Keystone", err)
	}
	return provider.Errorf(provider.Misconfigured, "could not log in to Keystone; in clouds.yaml, auth needs Keystone's auth_url, and either "+
		"a username and password with their domain and project, or an application credential")
}
