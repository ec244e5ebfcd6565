package route53model

import (
	"crypto/rand"
	"encoding/xml"
	"net/http"
	"time"
)

const assumeWithToken = "AssumeRoleWithWebIdentity"

func (m *Model) assumeRole(q *request) reply {
	arn := q.query.Get("RoleArn")
	token, known := m.roles[arn]
	switch {
	case q.Action != "AssumeRole" && q.Action != assumeWithToken:
		return refuse(http.StatusBadRequest, "InvalidAction", "Could not find operation "+q.Action)
	case !known:
		return refuse(http.StatusForbidden, "AccessDenied", "Not authorized to perform sts:"+q.Action+" on resource: "+arn)
	case q.Action == assumeWithToken && (token == "" || token != q.query.Get("WebIdentityToken")):
		return refuse(http.StatusBadRequest, "InvalidIdentityToken", "The web identity token could not be validated")
	}
	type result struct {
		XMLName    xml.Name
		ID         string    `xml:"Credentials>AccessKeyId"`
		Secret     string    `xml:"Credentials>SecretAccessKey"`
		Token      string    `xml:"Credentials>SessionToken"`
		Expiration time.Time `xml:"Credentials>Expiration"`
	}
	id := "ASIA" + rand.Text()
	m.keys[id] = arn
	return struct {
		XMLName xml.Name
		Result  result
	}{
		xml.Name{Local: q.Action + "Response"},
		result{xml.Name{Local: q.Action + "Result"}, id, rand.Text(), rand.Text(), time.Now().Add(time.Hour).UTC().Truncate(time.Second)},
	}
}
