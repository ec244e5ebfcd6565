package daemon

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

// certificates reads the pair at each handshake, so a rotated one needs no restart. Scrapes are rare enough for that.
func certificates(dir string) func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	selfSigned := sync.OnceValues(func() (*tls.Certificate, error) {
		certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
		if err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair(certificate, key)
		return &pair, err
	})
	return func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		if pair, err := tls.LoadX509KeyPair(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key")); dir != "" && err == nil {
			return &pair, nil
		}
		return selfSigned()
	}
}

// reviewer asks the API server what controller-runtime's metrics filter asks it. That filter is not used because it
// links the API server's own libraries, CEL and gRPC among them, and both daemons are meant to be small.
type reviewer struct {
	client *http.Client
	server string
}

func authorized(kube *rest.Config, next http.Handler) (http.Handler, error) {
	client, err := rest.HTTPClientFor(kube)
	if err != nil {
		return nil, err
	}
	server, _, err := rest.DefaultServerUrlFor(kube)
	r := reviewer{client: client, server: strings.TrimSuffix(server.String(), "/")}
	// Anyone who can reach the port can cause reviews, so their rate is bounded.
	limiter := rate.NewLimiter(10, 50)
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		code := http.StatusTooManyRequests
		if limiter.Allow() {
			code = r.judge(request)
		}
		if code != http.StatusOK {
			http.Error(w, http.StatusText(code), code)
			return
		}
		next.ServeHTTP(w, request)
	}), err
}

func (r reviewer) judge(request *http.Request) int {
	token, ok := strings.CutPrefix(request.Header.Get("Authorization"), "Bearer ")
	if !ok || token == "" {
		return http.StatusUnauthorized
	}
	ctx, cancel := context.WithTimeout(request.Context(), 10*time.Second)
	defer cancel()
	identity := authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
	if review(ctx, r, "authentication.k8s.io/v1/tokenreviews", &identity) != nil {
		return http.StatusServiceUnavailable
	}
	if !identity.Status.Authenticated {
		return http.StatusUnauthorized
	}
	user := identity.Status.User
	access := authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		NonResourceAttributes: &authorizationv1.NonResourceAttributes{Path: request.URL.Path, Verb: "get"},
	}}
	for key, values := range user.Extra {
		access.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if review(ctx, r, "authorization.k8s.io/v1/subjectaccessreviews", &access) != nil {
		return http.StatusServiceUnavailable
	}
	if !access.Status.Allowed {
		return http.StatusForbidden
	}
	return http.StatusOK
}

// review posts a question, and reads the answer back into it.
func review[T any](ctx context.Context, r reviewer, resource string, question *T) error {
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.server+"/apis/"+resource, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := r.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusCreated {
		return fmt.Errorf("%s answered %s", resource, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(question)
}
