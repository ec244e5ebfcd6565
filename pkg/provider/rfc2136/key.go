package rfc2136

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/master-dns/master-dns-operator/pkg/provider"
)

// key is a TSIG key. The zero key signs nothing.
type key struct{ name, algorithm, secret string }

func readKey(ctx context.Context, env provider.Env, name string) (key, error) {
	secret, err := env.ReadSecret(ctx, name)
	if err != nil {
		return key{}, err
	}
	k, err := parseKey(secret)
	if err != nil {
		return key{}, provider.BadSecret(name, err.Error())
	}
	return k, nil
}

func parseKey(secret provider.Secret) (key, error) {
	// A value copied from named.conf may keep its quotes and semicolon.
	value := func(field string) string { return strings.Trim(secret.Word(field), `";`) }
	k := key{
		name:      dns.CanonicalName(value("name")),
		algorithm: dns.CanonicalName(cmp.Or(value("algorithm"), dns.HmacSHA256)),
		secret:    strings.Join(strings.Fields(value("secret")), ""),
	}
	if _, ok := dns.IsDomainName(k.name); !ok || k.name == "." {
		return key{}, errors.New("its key name must hold the TSIG key's name, as the server has it")
	}
	if !slices.Contains([]string{dns.HmacSHA1, dns.HmacSHA224, dns.HmacSHA256, dns.HmacSHA384, dns.HmacSHA512}, k.algorithm) {
		return key{}, errors.New("its key algorithm must be hmac-sha1, hmac-sha224, hmac-sha256, hmac-sha384 or hmac-sha512")
	}
	if raw, err := base64.StdEncoding.DecodeString(k.secret); err != nil || len(raw) == 0 {
		return key{}, errors.New("its key secret must hold the TSIG secret in base64, as tsig-keygen prints it")
	}
	return k, nil
}
