package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
)

// LogLevel is a flag, and can be overridden while the program runs.
type LogLevel struct {
	flag    slog.Level
	current slog.LevelVar
}

// The predecessor's --log-level took logrus's words.
var levels = map[string]slog.Level{
	"trace": slog.LevelDebug, "debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "warning": slog.LevelWarn,
	"error": slog.LevelError, "fatal": slog.LevelError + 4, "panic": slog.LevelError + 4,
}

// Set parses the flag.
func (l *LogLevel) Set(text string) error {
	level, ok := levels[strings.ToLower(text)]
	if !ok {
		return fmt.Errorf("%q is not one of debug, info, warning, error and fatal", text)
	}
	l.flag = level
	l.current.Set(level)
	return nil
}

// String returns the flag's value.
func (l *LogLevel) String() string { return strings.ToLower(l.flag.String()) }

// Type names the flag's value in --help.
func (*LogLevel) Type() string { return "level" }

// Override applies the config's logLevel. The empty text goes back to the flag.
func (l *LogLevel) Override(text string) {
	level, ok := levels[text]
	if !ok {
		level = l.flag
	}
	l.current.Set(level)
}

// Logger returns the program's JSON logger, and sends the libraries' logs to it too.
func (l *LogLevel) Logger() logr.Logger {
	handler := slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: &l.current})
	slog.SetDefault(slog.New(handler))
	logger := logr.FromSlogHandler(handler)
	klog.SetLogger(logger)
	return logger
}

// Warn logs at the warning level, which logr has no word for.
func Warn(ctx context.Context, message string, attributes ...slog.Attr) {
	if logger := logr.FromContextAsSlogLogger(ctx); logger != nil {
		logger.LogAttrs(ctx, slog.LevelWarn, message, attributes...)
	}
}
