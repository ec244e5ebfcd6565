package route53

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/provider/conformance"
	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

const (
	role     = "arn:aws:iam::123456789012:role/dns"
	keyLines = "aws_access_key_id = AKIAOWN\naws_secret_access_key = hunter2\n"
)

func file(text string) provider.Secret { return provider.Secret{"credentials": []byte(text)} }

func webIdentity(path string) provider.Secret {
	return file("[default]\nsts_regional_endpoints = regional\nrole_arn = " + role + "\nweb_identity_token_file = " + path)
}

func envWith(secret provider.Secret) provider.Env {
	if secret == nil {
		return conformance.Env("example.test", nil)
	}
	return conformance.Env("example.test", map[string]provider.Secret{defaultSecret: secret})
}

func startAccount(t *testing.T) *route53model.Model {
	model := startModel(t)
	model.AddZone(route53model.ZoneSpec{Name: "example.test"})
	model.AcceptKeys(route53model.AccessKeyID, "AKIAOWN")
	model.AddRole(role, "token")
	return model
}

func TestAnEndpointDoesNotChangeTheSigningRegion(t *testing.T) {
	startModel(t)
	signatures := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signatures <- r.Header.Get("Authorization")
		w.WriteHeader(http.StatusInternalServerError)
	}))
	defer server.Close()
	for region, want := range map[string]string{"us-east-2": "us-east-1", "us-gov-east-1": "us-gov-west-1", "cn-north-1": "cn-northwest-1"} {
		_, err := Open(t.Context(), v1alpha1.Route53{ZoneID: "Z1", Region: region, Endpoint: server.URL}, envWith(nil))
		conformance.WantError(t, err, provider.Unavailable)
		if got := <-signatures; !strings.Contains(got, "/"+want+"/route53/") {
			t.Errorf("in %s the signature is %s, want one for %s", region, got, want)
		}
	}
}

func TestCredentials(t *testing.T) {
	model := startAccount(t)
	keys := provider.Secret{"aws_access_key_id": []byte("AKIAOWN\n"), "aws_secret_access_key": []byte("hunter2\r\n")}
	for name, test := range map[string]struct {
		secret      provider.Secret
		spec        v1alpha1.Route53
		workstation bool
		want        string
	}{
		"no Secret":                     {want: route53model.AccessKeyID},
		"keys":                          {secret: keys, want: "AKIAOWN"},
		"a file saved on Windows":       {secret: file("\ufeff[default]\r\n" + strings.ReplaceAll(keyLines, "\n", "\r\n")), want: "AKIAOWN"},
		"a role in the spec":            {secret: keys, spec: v1alpha1.Route53{RoleARN: role}, want: role},
		"a role in the file":            {secret: file("[default]\nrole_arn=" + role + "\nsource_profile=base\n[base]\n" + keyLines), want: role},
		"web identity":                  {secret: webIdentity(lab.WriteFile(t, "token", "token")), want: role},
		"web identity on a workstation": {secret: webIdentity("/absent"), workstation: true, want: route53model.AccessKeyID},
		"no Secret on a workstation":    {spec: v1alpha1.Route53{SecretRef: &v1alpha1.SecretRef{Name: "x"}}, workstation: true, want: route53model.AccessKeyID},
	} {
		t.Run(name, func(t *testing.T) {
			env := envWith(test.secret)
			env.Workstation = test.workstation
			_, err := Open(t.Context(), test.spec, env)
			lab.Must(t, err)
			calls := model.Calls()
			if last := calls[len(calls)-1]; last.AccessKeyID != test.want && last.Role != test.want {
				t.Errorf("called as %+v, want %s", last, test.want)
			}
		})
	}
}

func TestBadCredentials(t *testing.T) {
	model := startAccount(t)
	for want, secret := range map[string]provider.Secret{
		"needs aws_access_key_id":       {"aws_secret_access_key": []byte("hunter2")},
		"not a shared credentials file": file("[default]\nhunter2"),
		"profile [default]":             file("[hunter2]\n" + keyLines),
		"never run":                     file("[default]\ncredential_process = echo hunter2"),
		"control character":             {"aws_access_key_id": []byte("a\nhunter2"), "aws_secret_access_key": []byte("x")},
		"not in this pod":               webIdentity("/hunter2"),
		"InvalidIdentityToken":          webIdentity(lab.WriteFile(t, "token", "hunter2")),
		"InvalidClientTokenId":          file("[default]\naws_access_key_id=hunter2\naws_secret_access_key=x"),
		"STS refused AssumeRole":        file("[default]\nrole_arn=" + role + "hunter2\n" + keyLines),
	} {
		_, err := Open(t.Context(), v1alpha1.Route53{}, envWith(secret))
		conformance.WantError(t, err, provider.Misconfigured, want)
		conformance.WantDiscreet(t, err, "hunter2")
	}

	_, err := Open(t.Context(), v1alpha1.Route53{SecretRef: &v1alpha1.SecretRef{Name: "mine"}}, envWith(nil))
	if conformance.WantError(t, err, provider.Misconfigured, "mine"); !errors.Is(err, provider.ErrNoSecret) {
		t.Errorf("%v is not ErrNoSecret", err)
	}

	model.SetFault(route53model.Always(route53model.Outage))
	_, err = Open(t.Context(), v1alpha1.Route53{RoleARN: role}, envWith(nil))
	conformance.WantError(t, err, provider.Unavailable, "STS")

	t.Setenv("AWS_ACCESS_KEY_ID", "")
	_, err = Open(t.Context(), v1alpha1.Route53{}, envWith(nil))
	conformance.WantError(t, err, provider.Misconfigured, "found no AWS credentials")
}

func FuzzCredentialsFile(f *testing.F) {
	f.Add("[default]\n" + keyLines)
	f.Add("[default\nhunter2 = \"\"\"")
	f.Fuzz(func(t *testing.T, text string) {
		own, err := parseSecret(file(text + "\nhunter2" + text))
		if conformance.WantDiscreet(t, err, "hunter2"); err == nil && own.key == "" && own.tokenFile == "" {
			t.Error("accepted a file with no credentials")
		}
	})
}
