package webhook

import (
	"context"
	"io"
	"sync"

	"github.com/go-logr/logr"
	"github.com/sirupsen/logrus"
)

var logsRouted sync.Once

// routeLogs sends what external-dns writes to logrus's global logger to the first caller's logger instead.
func routeLogs(ctx context.Context) {
	logsRouted.Do(func() {
		logrus.SetOutput(io.Discard)
		logrus.AddHook(logHook{logr.FromContextOrDiscard(ctx).WithName("external-dns")})
	})
}

type logHook struct{ log logr.Logger }

func (logHook) Levels() []logrus.Level { return logrus.AllLevels }

// Fire logs at debug level: whatever matters also comes back as an error.
func (h logHook) Fire(entry *logrus.Entry) error {
	h.log.V(1).Info(entry.Message, "severity", entry.Level.String())
	return nil
}
