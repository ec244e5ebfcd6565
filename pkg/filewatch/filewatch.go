// Package filewatch follows files however they change: in place, by rename, behind a symbolic link, or by
// appearing in a directory that did not exist.
package filewatch

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// recheck covers what inotify cannot: a missing directory, a file that is a mount, or no watches left.
	recheck = 2 * time.Second
	// settle lets a program that writes in place finish.
	settle = 10 * time.Millisecond
)

// Changes returns a channel that receives after any of the paths has changed. A directory stands for its files.
// It is watching when it returns, so read the files after the call.
func Changes(ctx context.Context, paths ...string) <-chan struct{} {
	changes := make(chan struct{}, 1)
	w := watch{paths: paths}
	var events <-chan fsnotify.Event
	var errs <-chan error
	if notifier, err := fsnotify.NewWatcher(); err == nil {
		w.notifier, events, errs = notifier, notifier.Events, notifier.Errors
		context.AfterFunc(ctx, func() { _ = notifier.Close() })
	}
	last := w.look()
	go func() {
		ticker := time.NewTicker(recheck)
		defer ticker.Stop()
		var settled <-chan time.Time
		for ctx.Err() == nil {
			select {
			case <-events:
				if settled == nil {
					settled = time.After(settle)
				}
				continue
			case <-settled:
				settled = nil
			case <-errs:
			case <-ticker.C:
			case <-ctx.Done():
			}
			if now := w.look(); !maps.EqualFunc(now, last, isUnchanged) {
				last = now
				Signal(changes)
			}
		}
	}()
	return changes
}

// Signal leaves word on a channel of capacity one, unless word is waiting already.
func Signal(changes chan<- struct{}) {
	select {
	case changes <- struct{}{}:
	default:
	}
}

type watch struct {
	paths    []string
	notifier *fsnotify.Watcher
}

// look watches the directories that the paths lead to now, and returns the files that are there.
func (w watch) look() map[string]os.FileInfo {
	found := map[string]os.FileInfo{}
	for _, path := range w.paths {
		target, err := filepath.EvalSymlinks(path)
		w.add(filepath.Dir(path))
		if err != nil {
			continue
		}
		w.add(filepath.Dir(target))
		files := []string{target}
		if info, err := os.Stat(target); err == nil && info.IsDir() {
			w.add(target)
			entries, _ := os.ReadDir(target) // Whoever reads the files reports it.
			for _, entry := range entries {
				files = append(files, filepath.Join(target, entry.Name()))
			}
		}
		for _, file := range files {
			if info, err := os.Stat(file); err == nil {
				found[file] = info
			}
		}
	}
	return found
}

// isUnchanged looks at the inode too: a file that is renamed into place may have the old one's size and time.
func isUnchanged(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

func (w watch) add(dir string) {
	if w.notifier != nil {
		_ = w.notifier.Add(dir) // The next look tries again.
	}
}
