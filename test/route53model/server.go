package route53model

import (
	"bytes"
	"encoding/xml"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"

	"golang.org/x/time/rate"
)

// request is a call on its way through the model.
type request struct {
	Call
	id       string
	query    url.Values
	body     []byte
	zone     *Zone
	accepted *Batch
}

// reply is a value that encoding/xml can write.
type reply any

// refusal is the usual error reply.
type refusal struct {
	XMLName   xml.Name `xml:"ErrorResponse"`
	Code      string   `xml:"Error>Code"`
	Message   string   `xml:"Error>Message"`
	RequestID string   `xml:"RequestId"`
	status    int
}

// batchRefusal is InvalidChangeBatch's other wire form.
type batchRefusal struct {
	XMLName  xml.Name `xml:"InvalidChangeBatch"`
	Messages []string `xml:"Messages>Message"`
}

func refuse(status int, code, message string) refusal {
	return refusal{status: status, Code: code, Message: message, RequestID: strconv.FormatInt(time.Now().UnixNano(), 36)}
}

func throttled() refusal { return refuse(http.StatusBadRequest, "Throttling", "Rate exceeded") }

func invalidInput(message string) refusal {
	return refuse(http.StatusBadRequest, "InvalidInput", message)
}

func noSuchZone(id string) refusal {
	return refuse(http.StatusNotFound, "NoSuchHostedZone", "No hosted zone found with ID: "+id)
}

func (m *Model) route() {
	m.mux = http.NewServeMux()
	handle := func(method, path, action string, serve func(*request) reply) {
		handler := func(w http.ResponseWriter, r *http.Request) { m.serve(w, r, action, serve) }
		m.mux.HandleFunc(method+" "+path, handler)
		m.mux.HandleFunc(method+" "+path+"/{$}", handler)
	}
	const api = "/2013-04-01"
	handle("GET", api+"/hostedzone", "ListHostedZones", m.listZones)
	handle("GET", api+"/hostedzonesbyname", "ListHostedZonesByName", m.listZonesByName)
	handle("GET", api+"/hostedzone/{zone}", "GetHostedZone", getZone)
	handle("GET", api+"/hostedzone/{zone}/rrset", Read, listSets)
	handle("POST", api+"/hostedzone/{zone}/rrset", Write, m.changeSets)
	handle("GET", api+"/change/{id}", Confirm, m.getChange)
	handle("GET", api+"/tags/hostedzone/{zone}", "ListTagsForResource", listTags)
	handle("POST", api+"/tags/hostedzone", "ListTagsForResources", m.listManyTags)
	m.mux.HandleFunc("POST /{$}", func(w http.ResponseWriter, r *http.Request) { m.serve(w, r, r.FormValue("Action"), m.assumeRole) })
}

// ServeHTTP answers Route53's and STS's requests.
func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) { m.mux.ServeHTTP(w, r) }

var credentialScope = regexp.MustCompile(`Credential=([^/]+)/`)

func (m *Model) serve(w http.ResponseWriter, r *http.Request, action string, serve func(*request) reply) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.ParseForm() != nil {
		panic(http.ErrAbortHandler)
	}
	q := &request{Call: Call{At: time.Now(), Action: action, ZoneID: r.PathValue("zone")}, id: r.PathValue("id"), query: r.Form, body: body}
	if match := credentialScope.FindStringSubmatch(r.Header.Get("Authorization")); match != nil {
		q.AccessKeyID = match[1]
	}
	var hook func(Call) Fault
	m.locked(func() { q.Role, hook = m.keys[q.AccessKeyID], m.fault })
	fault := NoFault
	if hook != nil {
		fault = hook(q.Call)
	}

	var answer reply
	var onBatch func(Batch)
	status := http.StatusOK
	m.locked(func() {
		answer, onBatch = m.answer(q, fault, serve), m.onBatch
		switch refused := answer.(type) {
		case refusal:
			status, q.Error = refused.status, refused.Code
		case batchRefusal:
			status, q.Error = http.StatusBadRequest, "InvalidChangeBatch"
		}
		m.calls = append(m.calls, q.Call)
	})
	if q.accepted != nil && onBatch != nil {
		onBatch(*q.accepted)
	}
	if fault == Hang {
		select {
		case <-r.Context().Done():
		case <-m.closing:
		}
	}
	var text bytes.Buffer
	if fault == Hang || fault == LoseReply || xml.NewEncoder(&text).Encode(answer) != nil {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "text/xml")
	w.WriteHeader(status)
	_, _ = text.WriteTo(w) // The client may have gone.
}

func (m *Model) answer(q *request, fault Fault, serve func(*request) reply) reply {
	if m.requests[q.Action] == nil {
		m.requests[q.Action] = rate.NewLimiter(m.rates.Requests, m.rates.RequestBurst)
	}
	_, known := m.keys[q.AccessKeyID]
	switch q.zone = m.zone(q.ZoneID); {
	case fault == Outage || fault == Hang:
		return refuse(http.StatusServiceUnavailable, "ServiceUnavailable", "Service is unavailable")
	case !known && q.Action != assumeWithToken:
		return refuse(http.StatusForbidden, "InvalidClientTokenId", "The security token included in the request is invalid.")
	case fault == Deny:
		return refuse(http.StatusForbidden, "AccessDenied", "User is not authorized to perform: "+q.Action)
	case fault == Throttle || !m.requests[q.Action].Allow():
		return throttled()
	case q.ZoneID != "" && q.zone == nil:
		return noSuchZone(q.ZoneID)
	}
	return serve(q)
}

func (m *Model) zone(id string) *Zone {
	if i := slices.IndexFunc(m.zones, func(z *Zone) bool { return z.ID == id }); i >= 0 {
		return m.zones[i]
	}
	return nil
}

// pageSize returns the request's maxitems, up to a limit.
func (q *request) pageSize(limit int) int {
	if size, err := strconv.Atoi(q.query.Get("maxitems")); err == nil && size > 0 {
		return min(size, limit)
	}
	return limit
}
