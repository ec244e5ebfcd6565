package source

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const (
	configYAML = `apiVersion: masterdns.operator.openshift.io/v1alpha1
kind: MasterDNSOperatorConfig
metadata: {name: instance}
spec:
  clusterName: c
  automaticUpdates: false
`
	nodeYAML = `apiVersion: v1
kind: Node
metadata: {name: a, labels: {since: "2024-01-02", "1": "no"}}
status:
  addresses: [{type: InternalIP, address: 192.0.2.10}]
`
	configJSON = `{"apiVersion": "masterdns.operator.openshift.io/v1alpha1", "kind": "MasterDNSOperatorConfig", "metadata": {"name": "instance"},
"spec": {"clusterName": "c", "automaticUpdates": false}}`
	nodeJSON = `{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a", "labels": {"since": "2024-01-02", "1": "no"}},
"status": {"addresses": [{"type": "InternalIP", "address": "192.0.2.10"}]}}`
	bothYAML = configYAML + "---\n" + nodeYAML
)

func swapped(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func indented(text string) string {
	return "  " + swapped(strings.TrimSpace(text), "\n", "\n  ") + "\n"
}

func asUTF16(order unicode.Endianness) string {
	text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(swapped(bothYAML, "\n", "\r\n"))
	return text
}

// sameObjects are ways to write bothYAML.
var sameObjects = map[string]string{
	"CRLF":                   swapped(bothYAML, "\n", "\r\n"),
	"CR":                     swapped(bothYAML, "\n", "\r"),
	"a byte-order mark":      "\ufeff" + bothYAML,
	"PowerShell's UTF-16":    asUTF16(unicode.LittleEndian),
	"big-endian UTF-16":      asUTF16(unicode.BigEndian),
	"comments":               "# a\n%YAML 1.1\n--- # b\n" + configYAML + "...\n# c\n---\n" + nodeYAML + "# d",
	"empty documents":        "---\n---\n" + configYAML + "---\n\n---\nnull\n---\n" + nodeYAML + "---\n",
	"unrelated kinds":        bothYAML + "---\n{apiVersion: v1, kind: Pod}\n---\n{apiVersion: example.test/v1, kind: AllowList, items: {a: b}}",
	"a Cluster of 2018":      bothYAML + "---\n{apiVersion: cluster.k8s.io/v1alpha1, kind: Cluster}",
	"pasted with its indent": indented(configYAML) + "---\n" + indented(nodeYAML),
	"an object twice":        bothYAML + "---\n" + nodeJSON,
	"unquoted words":         swapped(bothYAML, "false", "no", `"2024-01-02"`, "2024-01-02", `"1"`, "1"),
	"an anchor":              swapped(bothYAML, "kind: Node", "kind: Node\nx: &x {type: InternalIP}", "[{type: InternalIP", "[{<<: *x"),
	"a newer field":          bothYAML + "  declaredFeatures: [a]\n",
	"a YAML list":            "apiVersion: v1\nkind: List\nitems:\n-\n" + indented(configYAML) + "-\n" + indented(nodeYAML),
	"a JSON list":            `{"apiVersion": "v1", "kind": "List", "items": [` + configJSON + "," + nodeJSON + "]}",
	"a typed list":           configJSON + `{"apiVersion": "v1", "kind": "NodeList", "items": [` + swapped(nodeJSON, `"apiVersion": "v1", "kind": "Node",`, "") + "]}",
	"jq's values":            configJSON + "\n" + nodeJSON + "\n",
	"JSON documents":         configJSON + "\n---\n" + nodeJSON,
}

// mistakes are files, by what their error must say.
var mistakes = map[string]string{
	`stdin:1: MasterDNSOperatorConfig "instance": unknown field "spec.clustername"; did you mean "clusterName"?`: swapped(bothYAML, "clusterName", "clustername"),

	`unknown field "spec.colour"; the fields there are`:    configYAML + "  colour: red",
	`stdin:8: Node "a": unknown field "status.adresses"`:   swapped(bothYAML, "addresses", "adresses"),
	`status.addresses[0].type "InternalIp" must be one of`: swapped(bothYAML, "InternalIP", "InternalIp"),
	`stdin:8: unknown kind "node"`:                         swapped(bothYAML, "Node", "node"),
	`stdin:1: unknown field "knid"`:                        swapped(nodeYAML, "kind", "knid"),
	`"spec.clusterName" must be a string`:                  swapped(configYAML, ": c", ": 007"),
	`stdin:1: Node a: field "spec" must be a mapping`:      nodeYAML + "spec: cut",
	`duplicate field "clusterName" in spec`:                swapped(configJSON, `"c"`, `"c", "clusterName": "d"`),
	`stdin: line 7: mapping key "apiVersion" already`:      configYAML + nodeYAML,
	"did not find expected <document start>":               indented(configYAML) + nodeYAML,
	"stdin: line 5: found character":                       swapped(configYAML, "  clusterName", "\tclusterName"),
	"stdin: line 1 or later: found character":              "```yaml\n" + bothYAML,
	"stdin: line 8: found unknown directive":               swapped(bothYAML, "---\n", "---\n%x\n"),
	"stdin: in the value at line 3: unexpected EOF":        configJSON + "\n" + nodeJSON[:40],
	"stdin:1: items[1]: this is not a Kubernetes object":   `{"kind": "List", "items": [` + configJSON + ", 1]}",
	"Node a differs from the one at stdin:8":               bothYAML + "---\n" + swapped(nodeYAML, ".10", ".11"),
	"save it as UTF-8":                                     swapped(nodeJSON, "192.0.2", "\xe9"),
	"stdin: is not text":                                   asUTF16(unicode.LittleEndian)[2:],
	"aliases make the file more than ten times as large":   "a: &a " + strings.Repeat("x", 1000) + "\nb: [" + strings.Repeat("*a,", 100) + "]",
}

// rewrite reads a file as -f does, and writes it as export does.
func rewrite(text string) (string, error) {
	objects, err := ReadFiles([]string{"-"}, strings.NewReader(text))
	if err == nil {
		_, err = FromObjects(objects)
	}
	var written bytes.Buffer
	if err == nil {
		err = WriteObjects(&written, objects)
	}
	return written.String(), err
}

func TestFileIsReadHoweverItWasSaved(t *testing.T) {
	want, err := rewrite(bothYAML)
	if err != nil || !strings.Contains(want, "address: 192.0.2.10") || !strings.Contains(want, "automaticUpdates: false") {
		t.Fatalf("read as %s, %v", want, err)
	}
	for name, text := range sameObjects {
		if got, err := rewrite(text); got != want {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(want, got))
		}
	}
}

func TestMistakeInAFileIsNamedWithItsPlace(t *testing.T) {
	for want, text := range mistakes {
		if _, err := rewrite(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestPasswordThatLooksLikeYAMLIsNotRepeated(t *testing.T) {
	for _, password := range []string{"*hunter2", "!!int hunter2", "&hunter2 [*hunter2]", "{[hunter2]: x}"} {
		_, err := rewrite("apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  password: " + password)
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", password, err)
		}
	}
}

func TestDirectoryAndSizeLimit(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a.YML": configYAML, "b.json": nodeJSON, "README": "[", ".b.yaml": "[", "huge.bin": ""} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if objects, err := ReadFiles([]string{dir}, nil); len(objects) != 2 {
		t.Errorf("read %d objects: %v", len(objects), err)
	}
	huge := filepath.Join(dir, "huge.bin")
	if err := os.Truncate(huge, MaxFileSize+1); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{huge: "larger than the limit of 128 MiB", t.TempDir(): "the directory has no", huge + "x": "no such file"} {
		if _, err := ReadFiles([]string{dir, path}, nil); !strings.Contains(fmt.Sprint(err), path+": "+want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// Whatever is accepted must survive an export, and whatever is refused must name its file.
func FuzzReadFiles(f *testing.F) {
	for _, texts := range []map[string]string{sameObjects, mistakes} {
		for _, text := range texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		once, err := rewrite(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "stdin:") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		if twice, err := rewrite(once); twice != once {
			t.Fatalf("its export is read otherwise: %v\n%s", err, cmp.Diff(once, twice))
		}
	})
}

func FuzzIsSlip(f *testing.F) {
	f.Add("addresses", 3)
	f.Fuzz(func(t *testing.T, field string, at int) {
		if at < 0 || at >= len(field) || strings.ContainsFunc(field, func(r rune) bool { return r > '~' }) {
			return
		}
		for _, typed := range []string{field[:at] + field[at+1:], field[:at+1] + field[at:], strings.ToUpper(field)} {
			if !isSlip(typed, field) {
				t.Errorf("%q is not seen as a slip for %q", typed, field)
			}
		}
	})
}
