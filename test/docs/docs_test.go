// Package docs_test holds the manual to the product: its examples load, its links lead somewhere, and its reference is whole.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/test/lab"
)

var (
	yamlBlock = regexp.MustCompile("(?ms)^ *```yaml\n(.*?)^ *```")
	codeBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	link      = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug = regexp.MustCompile(`[^-\w ]`)
)

// pages returns the text of each page, by its path in the repository.
func pages(t *testing.T) map[string]string {
	t.Helper()
	root, texts := os.DirFS(lab.Root()), map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		names, err := fs.Glob(root, pattern)
		lab.Must(t, err)
		for _, name := range names {
			text, err := fs.ReadFile(root, name)
			lab.Must(t, err)
			texts[name] = string(text)
		}
	}
	return texts
}

func TestEveryYAMLExampleLoads(t *testing.T) {
	cluster := lab.StartCluster(t)
	cluster.Install("manifests")
	cluster.InstallCRDs(lab.OpenShiftMachines)
	cluster.Apply(lab.Namespace("openshift-machine-api"))
	count := 0
	for page, text := range pages(t) {
		for _, match := range yamlBlock.FindAllStringSubmatch(text, -1) {
			count++
			if result := load(t, cluster, match[1]); result.Code != 0 {
				t.Errorf("%s: %s\n%s", page, result.Stderr, match[1])
			}
		}
	}
	if count == 0 {
		t.Error("no example was found")
	}
}

func load(t *testing.T, cluster *lab.Cluster, example string) lab.Result {
	t.Helper()
	if !strings.Contains(example, "kind: Kustomization") {
		return cluster.Kubectl(example, "apply", "--server-side", "--dry-run=server", "--validate=strict", "-f", "-")
	}
	dir := filepath.Dir(lab.WriteFile(t, "kustomization.yaml", example))
	lab.Must(t, os.Symlink(lab.Root(), filepath.Join(dir, "master-dns-operator")))
	return cluster.Kubectl("", "kustomize", dir)
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	texts := pages(t)
	linked := map[string]bool{"README.md": true}
	for page, text := range texts {
		for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target, anchor, _ := strings.Cut(match[1], "#")
			if target == "" {
				target = path.Base(page)
			}
			target = path.Join(path.Dir(page), target)
			linked[target] = linked[target] || page == "README.md"
			if _, err := os.Stat(filepath.Join(lab.Root(), target)); err != nil || anchor != "" && !slices.Contains(anchors(texts[target]), anchor) {
				t.Errorf("%s: the link to %s is broken", page, match[1])
			}
		}
	}
	for page := range texts {
		if !linked[page] {
			t.Errorf("the README does not lead to %s", page)
		}
	}
}

func anchors(text string) []string {
	var slugs []string
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		slugs = append(slugs, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return slugs
}

func TestEveryFieldOfTheConfigIsDescribed(t *testing.T) {
	var manual strings.Builder
	for _, text := range pages(t) {
		manual.WriteString(text)
	}
	for _, field := range fieldsOf(reflect.TypeFor[v1alpha1.ConfigSpec]()) {
		if !regexp.MustCompile("[`.]" + field + "[`.:]|[ {]" + field + ":").MatchString(manual.String()) {
			t.Errorf("no page describes %s", field)
		}
	}
}

func fieldsOf(kind reflect.Type) []string {
	for kind.Kind() == reflect.Pointer || kind.Kind() == reflect.Slice {
		kind = kind.Elem()
	}
	if kind.Kind() != reflect.Struct || kind.PkgPath() != reflect.TypeFor[v1alpha1.ConfigSpec]().PkgPath() || kind == reflect.TypeFor[v1alpha1.PredecessorLogging]() {
		return nil
	}
	var names []string
	for field := range kind.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
		names = append(names, fieldsOf(field.Type)...)
	}
	return names
}
