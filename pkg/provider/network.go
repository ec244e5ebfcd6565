package provider

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
)

// Unreachable returns the error for a request that got no proper answer. It leaves out what changes between
// tries, such as the URL's query and the local port.
func Unreachable(service string, err error) error {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return Errorf(Misconfigured, "the certificate of %s has expired or is not yet valid; renew it, or check the clock", service)
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return Errorf(Misconfigured, "the certificate of %s is not trusted (%w); check the address and the CA", service, untrusted.Err)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		err = fmt.Errorf("its name does not resolve: %s", lookup.Err)
	} else if operation, ok := errors.AsType[*net.OpError](err); ok {
		err = operation.Err
	} else if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return Errorf(Unavailable, "no answer from %s (%w); check that it is up and can be reached", service, err)
}
