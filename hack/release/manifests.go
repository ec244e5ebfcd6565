package main

import (
	"fmt"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/filters/imagetag"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// render builds directories under manifests into one YAML stream. An empty image leaves theirs.
// Of an object that several have, such as the base's, the last one's stands.
func render(image string, overlays ...string) ([]byte, error) {
	all, options := resmap.New(), krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // As kubectl has it: each kustomization decides.
	for _, overlay := range overlays {
		objects, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), filepath.Join("manifests", overlay))
		if err != nil {
			return nil, fmt.Errorf("the overlay %q: %w", overlay, err)
		}
		for _, object := range objects.Resources() {
			if _, err := all.Replace(object); err == nil {
				continue
			}
			if err := all.Append(object); err != nil {
				return nil, err
			}
		}
	}
	if err := all.ApplyFilter(imagetag.LegacyFilter{ImageTag: types.Image{Name: "master-dns-operator", NewName: image}}); err != nil {
		return nil, err
	}
	return all.AsYaml()
}
