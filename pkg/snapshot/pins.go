// Package snapshot has the files in the agent's --state-dir that outlive it: what it serves, and the pins made on the node.
package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2/maybe"
	"github.com/rogpeppe/go-internal/lockedfile"
	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

const pinsVersion = 1

type pinFile struct {
	Version int                  `json:"version"`
	Pins    map[string]storedPin `json:"pins"`
}

type storedPin struct {
	Targets []string  `json:"targets"`
	At      time.Time `json:"at"`
}

// PinsPath returns the pin file of a state directory.
func PinsPath(dir string) string { return filepath.Join(dir, "pins.yaml") }

// Pins returns the pins that stand. A directory with no pin file has none.
func Pins(dir string) (map[record.Name]record.Pin, error) {
	text, err := os.ReadFile(PinsPath(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return map[record.Name]record.Pin{}, nil
	}
	if err != nil {
		return nil, err
	}
	pins, err := parsePins(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; mend the file, or remove it and pin again", PinsPath(dir), err)
	}
	return pins, nil
}

func parsePins(text []byte) (map[record.Name]record.Pin, error) {
	var file pinFile
	if err := yaml.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	if file.Version != pinsVersion {
		return nil, fmt.Errorf("it has version %d, and this release reads version %d", file.Version, pinsVersion)
	}
	pins := map[record.Name]record.Pin{}
	for text, stored := range file.Pins {
		name, err := record.ParseName(text)
		if err != nil {
			return nil, err
		}
		targets, err := record.ParseTargets(stored.Targets)
		if err != nil {
			return nil, fmt.Errorf("pin %s: %w", name, err)
		}
		if targets.IsEmpty() || stored.At.IsZero() {
			return nil, fmt.Errorf("pin %s needs both targets and at", name)
		}
		if pins[name].Stands() {
			return nil, fmt.Errorf("%s is pinned twice", name)
		}
		pins[name] = record.Pin{Targets: targets, At: stored.At}
	}
	return pins, nil
}

// SetPin pins a name, or ends its pin if this one has no targets. A running agent follows at once.
func SetPin(dir string, name record.Name, pin record.Pin) error {
	return editPins(dir, func(pins map[record.Name]record.Pin) {
		if pin.At.IsZero() {
			pin.At = time.Now()
		}
		if pins[name] = pin; !pin.Stands() {
			delete(pins, name)
		}
	})
}

// Lapse ends a pin, unless a person has made another for the name since it was read.
func Lapse(dir string, name record.Name, pin record.Pin) error {
	return editPins(dir, func(pins map[record.Name]record.Pin) {
		if now := pins[name]; now.At.Equal(pin.At) && slices.Equal(now.Targets.Strings(), pin.Targets.Strings()) {
			delete(pins, name)
		}
	})
}

// editPins takes a lock because the agent and the plugin both write the file.
func editPins(dir string, edit func(map[record.Name]record.Pin)) error {
	unlock, err := lockedfile.MutexAt(filepath.Join(dir, "pins.lock")).Lock()
	if err != nil {
		return fmt.Errorf("%w; name the agent's own --state-dir, as a user who may write to it", err)
	}
	defer unlock()
	pins, err := Pins(dir)
	if err != nil {
		return err
	}
	edit(pins)
	file := pinFile{Version: pinsVersion, Pins: map[string]storedPin{}}
	for name, pin := range pins {
		file.Pins[string(name)] = storedPin{Targets: pin.Targets.Strings(), At: pin.At.UTC()}
	}
	text, err := yaml.Marshal(file)
	if err != nil {
		return err
	}
	// The agent may run as another user than the person who pins.
	return maybe.WriteFile(PinsPath(dir), text, 0o644)
}
