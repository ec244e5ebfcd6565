package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/google/go-containerregistry/pkg/authn"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// config is what the Dockerfile says too.
func (r *release) config() v1.Config {
	return v1.Config{
		// A number, so that the kubelet can tell that it is not root.
		User:       "65532:65532",
		Env:        []string{"PATH=/usr/bin"},
		Entrypoint: []string{"/usr/bin/master-dns-operator"},
		Labels: map[string]string{
			"org.opencontainers.image.source":  homepage,
			"org.opencontainers.image.version": r.version,
			// This has `oc adm release new` read /manifests.
			"io.openshift.release.operator": "true",
		},
	}
}

func (r *release) buildImage(p platform) (v1.Image, error) {
	files, err := r.root(p)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	if err := files.writeTar(&packed); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil },
		tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: p.os, Architecture: p.arch, Created: v1.Time{Time: epoch}, Config: r.config(), RootFS: v1.RootFS{Type: "layers"},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}

// eachImage builds an image for each of the platforms that is Linux.
func (r *release) eachImage(use func(platform, v1.Image) error) error {
	for _, p := range r.platforms {
		if p.os != "linux" {
			continue
		}
		image, err := r.buildImage(p)
		if err != nil {
			return err
		}
		if err := use(p, image); err != nil {
			return err
		}
	}
	return nil
}

func (r *release) writeImages() error {
	return r.eachImage(func(p platform, image v1.Image) error {
		var archive bytes.Buffer
		if err := tarball.Write(r.image, image, &archive); err != nil {
			return err
		}
		return r.write(r.fileName("image", p)+".tar", archive.Bytes())
	})
}

// push names the image by its digest in deploy.yaml, so that a tag pushed again still rolls the pods.
func (r *release) push() error {
	// A mistyped overlay should fail before the long build.
	if _, err := render("", r.overlays...); err != nil {
		return err
	}
	var images []mutate.IndexAddendum
	err := r.eachImage(func(p platform, image v1.Image) error {
		images = append(images, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: p.os, Architecture: p.arch}}})
		return nil
	})
	if err != nil {
		return err
	}
	if len(images) == 0 {
		return errors.New("there is no image to push: none of the platforms is Linux")
	}
	index := mutate.AppendManifests(mutate.IndexMediaType(empty.Index, types.DockerManifestList), images...)
	if err := remote.WriteIndex(r.image, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return fmt.Errorf("pushing %s: %w; check the name, and log in with docker or podman", r.image, err)
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	pushed := r.image.Digest(digest.String()).Name()
	fmt.Println("Pushed", pushed)
	deploy, err := render(pushed, r.overlays...)
	if err != nil {
		return err
	}
	return r.write("deploy.yaml", deploy)
}
