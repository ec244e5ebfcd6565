package snapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

// The version is in a comment, so that the file is ordinary YAML to whoever gives it to -f.
const header = "# master-dns-agent snapshot, version 1"

// Snapshot is what an agent serves, as the objects that would give the same answers.
type Snapshot struct {
	// Config is nil if the agent has never seen a usable one.
	Config    *v1alpha1.MasterDNSOperatorConfig
	Endpoints []*v1alpha1.DNSEndpoint
}

// Path returns the snapshot file of a state directory.
func Path(dir string) string { return filepath.Join(dir, "snapshot.yaml") }

// Read returns a state directory's snapshot, which is empty if there is none.
func Read(dir string) (Snapshot, error) {
	text, err := os.ReadFile(Path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return Snapshot{}, nil
	}
	if err != nil {
		return Snapshot{}, err
	}
	if first, _, _ := bytes.Cut(text, []byte("\n")); !bytes.HasSuffix(bytes.TrimSpace(first), []byte(header)) {
		return Snapshot{}, fmt.Errorf("%s begins with %.60q, and this release reads %q", Path(dir), first, header)
	}
	objects, err := source.ReadFiles([]string{Path(dir)}, nil)
	if err != nil {
		return Snapshot{}, err
	}
	state, err := source.FromObjects(objects)
	if err != nil {
		return Snapshot{}, err
	}
	return Snapshot{Config: state.Config(), Endpoints: state.Endpoints()}, nil
}

// Writer writes the snapshots of one state directory.
type Writer struct {
	Dir string
	// texts are the last snapshot's DNSEndpoints. A large one is slow to encode, and seldom the one that changed.
	texts map[*v1alpha1.DNSEndpoint][]byte
}

// Write replaces the snapshot. After a power failure the file is the old one or the new, and never part of either.
// A DNSEndpoint must not change once it has been written.
func (w *Writer) Write(s Snapshot) error {
	text := bytes.NewBufferString(header + "\n")
	if s.Config != nil {
		config := *s.Config
		config.SetGroupVersionKind(v1alpha1.ConfigKind)
		if err := writeObject(text, &config); err != nil {
			return err
		}
	}
	texts := make(map[*v1alpha1.DNSEndpoint][]byte, len(s.Endpoints))
	for _, endpoint := range s.Endpoints {
		own := bytes.NewBuffer(w.texts[endpoint])
		if own.Len() == 0 {
			if err := writeObject(own, endpoint); err != nil {
				return err
			}
		}
		texts[endpoint] = own.Bytes()
		text.Write(own.Bytes())
	}
	w.texts = texts
	if old, err := os.ReadFile(Path(w.Dir)); err == nil && bytes.Equal(old, text.Bytes()) {
		return nil
	}
	return maybe.WriteFile(Path(w.Dir), text.Bytes(), 0o644)
}

func writeObject[T v1alpha1.MasterDNSOperatorConfig | v1alpha1.DNSEndpoint](text *bytes.Buffer, typed *T) error {
	raw, err := json.Marshal(typed)
	if err != nil {
		return err
	}
	object, err := source.ParseObject(raw)
	if err != nil {
		return err
	}
	return source.WriteObjects(text, []source.Object{object})
}
