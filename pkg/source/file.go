package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the size of the largest file that is read, in bytes.
const MaxFileSize = 128 << 20

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB; `oc masterdns export` writes only what is needed", MaxFileSize>>20)

// ReadFiles returns the objects in YAML or JSON files, and checks them as an API server would have.
// A path is a file, "-" for stdin, or a directory, whose *.yaml, *.yml and *.json files are read.
// Lists are opened, and kinds that we do not read are left out. Any error names the file and the place.
func ReadFiles(paths []string, stdin io.Reader) ([]Object, error) {
	var objects []Object
	for _, path := range paths {
		files, err := filesAt(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			name, text, err := readText(file, stdin)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			parsed, err := parseText(name, text)
			if err != nil {
				return nil, err
			}
			objects = append(objects, parsed...)
		}
	}
	return withoutRepeats(objects)
}

func filesAt(path string) ([]string, error) {
	if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // Opening the file reports the error.
	}
	entries, err := os.ReadDir(path)
	var files []string
	for _, entry := range entries {
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(entry.Name())))
		if isManifest && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: the directory has no .yaml, .yml or .json file", path)
	}
	return files, err
}

// readText returns a file's name for errors, and its contents as UTF-8.
func readText(path string, stdin io.Reader) (name string, text []byte, err error) {
	if path == "-" {
		text, err = decodeText(stdin)
		return "stdin", text, err
	}
	file, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return path, nil, pathErr.Err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileSize {
		return path, nil, errTooLarge
	}
	text, err = decodeText(file)
	return path, text, err
}

func decodeText(r io.Reader) ([]byte, error) {
	if r == nil {
		return nil, errors.New("cannot be read here; name a file")
	}
	text, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxFileSize {
		return nil, errTooLarge
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text) {
		return nil, errors.New("is not text; save it as UTF-8, or as UTF-16 with a byte-order mark")
	}
	return text, err
}

// withoutRepeats allows an object to be given twice only if it says the same. Otherwise the order of files would decide.
func withoutRepeats(objects []Object) ([]Object, error) {
	first := make(map[string]Object, len(objects))
	var kept []Object
	for _, object := range objects {
		key := object.Key()
		earlier, repeated := first[key]
		if !repeated {
			first[key], kept = object, append(kept, object)
			continue
		}
		a, errA := Trim(earlier)
		b, errB := Trim(object)
		if errA != nil || errB != nil || !bytes.Equal(a.JSON, b.JSON) {
			return nil, fmt.Errorf("%s%s %s differs from the one at %skeep one of them", object.Origin, object.Kind, object.Name, earlier.Origin)
		}
	}
	return kept, nil
}
