package node

import (
	"context"
	"log/slog"
	"strings"
	"sync"

	"github.com/go-logr/logr"

	"github.com/master-dns/master-dns-operator/pkg/daemon"
)

// Faults logs a lasting fault once, and once more when it ends. Its zero value is ready, and safe for concurrent use.
type Faults struct {
	mu     sync.Mutex
	causes map[string]string
}

// Report gives a subject's present fault, or nil.
func (f *Faults) Report(ctx context.Context, subject, message string, err error) {
	cause := ""
	if err != nil {
		cause = strings.ReplaceAll(strings.TrimSpace(err.Error()), "\n", "; ")
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.causes[subject] == cause:
	case err == nil:
		delete(f.causes, subject)
		logr.FromContextOrDiscard(ctx).Info("A fault has ended", "subject", subject)
	default:
		if f.causes == nil {
			f.causes = map[string]string{}
		}
		f.causes[subject] = cause
		daemon.Warn(ctx, message, slog.String("subject", subject), slog.String("cause", cause))
	}
}
