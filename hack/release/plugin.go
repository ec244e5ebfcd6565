package main

import (
	"os"
	"strings"

	"sigs.k8s.io/yaml"
)

const plugin = "kubectl-masterdns"

// krewManifest is krew's Plugin. With no list of files, krew installs the whole archive.
type krewManifest struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec krewSpec `json:"spec"`
}

type krewSpec struct {
	Version          string         `json:"version"`
	Homepage         string         `json:"homepage"`
	ShortDescription string         `json:"shortDescription"`
	Description      string         `json:"description"`
	Platforms        []krewPlatform `json:"platforms"`
}

type krewPlatform struct {
	Selector struct {
		MatchLabels map[string]string `json:"matchLabels"`
	} `json:"selector"`
	URI    string `json:"uri"`
	SHA256 string `json:"sha256"`
	Bin    string `json:"bin"`
}

// writePlugin writes an archive for each platform, and the krew manifest that lists them.
func (r *release) writePlugin() error {
	manifest := krewManifest{APIVersion: "krew.googlecontainertools.github.com/v1alpha2", Kind: "Plugin", Spec: krewSpec{
		Version: r.version, Homepage: homepage,
		ShortDescription: "Show, check and mend a control plane's DNS",
		Description: "Shows what master-dns-operator has published, checks the answers, and pins\n" +
			"a name to an address. It also works from a file, with the API server down.\n",
	}}
	manifest.Metadata.Name = strings.TrimPrefix(plugin, "kubectl-")
	for _, p := range r.platforms {
		file, err := r.writePluginArchive(p)
		if err != nil {
			return err
		}
		entry := krewPlatform{URI: r.url + "/" + r.version + "/" + file, SHA256: r.sums[file], Bin: p.executable(plugin)}
		entry.Selector.MatchLabels = map[string]string{"os": p.os, "arch": p.arch}
		manifest.Spec.Platforms = append(manifest.Spec.Platforms, entry)
	}
	text, err := yaml.Marshal(manifest)
	if err != nil {
		return err
	}
	return r.write(manifest.Metadata.Name+".yaml", text)
}

func (r *release) writePluginArchive(p platform) (file string, _ error) {
	program, err := r.build(plugin, p)
	if err != nil {
		return "", err
	}
	license, err := os.ReadFile("LICENSE")
	if err != nil {
		return "", err
	}
	files := tree{}
	files.add(p.executable(plugin), 0o755, program)
	files.add("LICENSE", 0o644, license)
	extension, archive, err := files.archive(p)
	if err != nil {
		return "", err
	}
	file = r.fileName(plugin, p) + extension
	return file, r.write(file, archive)
}
