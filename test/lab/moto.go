package lab

import (
	"crypto/rand"
	"encoding/xml"
	"fmt"
	"io"
	"net"
	"net/http"
	"path"
	"strings"
)

// Moto is moto's emulation of Route53. It checks the wire format, and few of the service's rules.
type Moto struct {
	*Process
	URL string
}

// StartMoto starts an account with no zones, which takes any credentials.
func StartMoto(t T) *Moto {
	t.Helper()
	address := FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	m := &Moto{Process: Start(t, nil, Tool(t, "moto_server"), "-H", host, "-p", port), URL: "http://" + address}
	m.Await(func() error { return Get(m.URL + "/moto-api/") })
	return m
}

// Env returns the variables that lead an AWS client to moto, with credentials.
func (m *Moto) Env() []string {
	return []string{"AWS_ENDPOINT_URL=" + m.URL, "AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=moto", "AWS_SECRET_ACCESS_KEY=moto"}
}

// CreateZone creates a private hosted zone, which names no nameservers, and returns its ID.
func (m *Moto) CreateZone(name string) string {
	m.t.Helper()
	reply := m.call(http.MethodPost, "", fmt.Sprintf(
		`<CreateHostedZoneRequest xmlns="https://route53.amazonaws.com/doc/2013-04-01/"><Name>%s</Name><CallerReference>%s</CallerReference>
		<VPC><VPCRegion>us-east-1</VPCRegion><VPCId>vpc-1</VPCId></VPC>
		<HostedZoneConfig><Comment>lab</Comment><PrivateZone>true</PrivateZone></HostedZoneConfig></CreateHostedZoneRequest>`, name, rand.Text()))
	var created struct {
		ID string `xml:"HostedZone>Id"`
	}
	if err := xml.Unmarshal([]byte(reply), &created); err != nil || created.ID == "" {
		m.t.Fatalf("creating zone %s: moto answered %s (%v)", name, reply, err)
	}
	return path.Base(created.ID)
}

// List returns a zone's records, as XML.
func (m *Moto) List(zoneID string) string { return m.call(http.MethodGet, "/"+zoneID+"/rrset", "") }

func (m *Moto) call(method, resource, body string) string {
	m.t.Helper()
	request, err := http.NewRequest(method, m.URL+"/2013-04-01/hostedzone"+resource, strings.NewReader(body))
	Must(m.t, err)
	// moto tells its services apart by the signature's scope.
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=moto/20200101/us-east-1/route53/aws4_request, SignedHeaders=host, Signature=0")
	response, err := http.DefaultClient.Do(request)
	Must(m.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	Must(m.t, err)
	return string(reply)
}
