package lab

import (
	"fmt"
	"os"
	"slices"
	"sync"
)

// Session is a T for code that outlives one test: a TestMain, the demo or the benchmarks.
type Session struct {
	mu       sync.Mutex
	cleanups []func()
	failed   bool
}

// Helper does nothing.
func (*Session) Helper() {}

// Logf prints to standard error.
func (*Session) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// Fatalf cleans up and exits.
func (s *Session) Fatalf(format string, args ...any) {
	s.Logf("error: "+format, args...)
	s.mu.Lock()
	s.failed = true
	s.mu.Unlock()
	s.Close()
	os.Exit(1)
}

// Skipf is Fatalf: a program cannot go on without its servers.
func (s *Session) Skipf(format string, args ...any) { s.Fatalf(format, args...) }

// Failed reports whether Fatalf was called.
func (s *Session) Failed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failed
}

// Cleanup adds a step to Close.
func (s *Session) Cleanup(cleanup func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, cleanup)
}

// TempDir returns a new directory that Close removes.
func (s *Session) TempDir() string {
	dir, err := os.MkdirTemp("", "master-dns-")
	Must(s, err)
	s.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Close undoes everything, the last first.
func (s *Session) Close() {
	s.mu.Lock()
	cleanups := s.cleanups
	s.cleanups = nil
	s.mu.Unlock()
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
}
