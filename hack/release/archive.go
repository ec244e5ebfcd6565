package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"testing/fstest"
	"time"
)

// epoch is every file's time. Zip can hold none that is earlier.
var epoch = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

// tree is files in memory. It is walked in order and has no owners, so its archives never vary.
type tree fstest.MapFS

func (t tree) add(path string, mode fs.FileMode, content []byte) {
	t[path] = &fstest.MapFile{Data: content, Mode: mode, ModTime: epoch}
}

func (t tree) fs() fs.FS { return fstest.MapFS(t) }

func (t tree) writeTar(out io.Writer) error {
	writer := tar.NewWriter(out)
	return errors.Join(writer.AddFS(t.fs()), writer.Close())
}

// archive packs the tree as is usual on a platform.
func (t tree) archive(p platform) (extension string, content []byte, err error) {
	var out bytes.Buffer
	if p.os == "windows" {
		writer := zip.NewWriter(&out)
		extension, err = ".zip", errors.Join(writer.AddFS(t.fs()), writer.Close())
	} else {
		writer := gzip.NewWriter(&out)
		extension, err = ".tar.gz", errors.Join(t.writeTar(writer), writer.Close())
	}
	return extension, out.Bytes(), err
}
