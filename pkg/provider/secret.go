package provider

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Text returns a key's value without what editors and shells add: a byte order mark, carriage returns and a final
// newline. It is empty for a key that is absent.
func (s Secret) Text(key string) string {
	return strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(string(s[key]), "\ufeff"), "\r\n", "\n"), " \t\r\n")
}

// Word is Text for a value of one word.
func (s Secret) Word(key string) string { return strings.TrimSpace(s.Text(key)) }

// ReadSecret is Env.Secret with errors that are fit for status. One for an absent Secret still is ErrNoSecret.
func (e Env) ReadSecret(ctx context.Context, name string) (Secret, error) {
	secret, err := e.Secret(ctx, name)
	if errors.Is(err, ErrNoSecret) {
		return nil, Errorf(Misconfigured, "%w: %s; create it in the operator's namespace, or correct secretRef", ErrNoSecret, name)
	}
	if err != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", name, err)
	}
	return secret, nil
}

// BadSecret returns the error for a malformed Secret. The problem must quote nothing from it.
func BadSecret(name, problem string) error {
	return Errorf(Misconfigured, "the Secret %s is not usable: %s", name, problem)
}
