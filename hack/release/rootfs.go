package main

import (
	"encoding/pem"
	"errors"
	"io/fs"
	"os"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// root returns all of an image's files. There is no base image.
func (r *release) root(p platform) (tree, error) {
	files := tree{}
	// Mount points and the like are added by the runtime. These are listed for their modes.
	for _, dir := range []string{"etc", "etc/ssl", "etc/ssl/certs", "licenses", "manifests", "usr", "usr/bin"} {
		files.add(dir, fs.ModeDir|0o755, nil)
	}
	files.add("etc/ssl/certs/ca-certificates.crt", 0o644, authorities())
	for path, source := range map[string]string{"licenses/LICENSE": "LICENSE", "manifests/image-references": "manifests/payload/image-references"} {
		content, err := os.ReadFile(source)
		if err != nil {
			return nil, err
		}
		files.add(path, 0o644, content)
	}
	payload, err := render("", "payload")
	if err != nil {
		return nil, err
	}
	files.add("manifests/master-dns.yaml", 0o644, payload)
	for _, program := range []string{"master-dns-operator", "master-dns-agent", plugin} {
		content, err := r.build(program, p)
		if err != nil {
			return nil, err
		}
		files.add("usr/bin/"+program, 0o755, content)
	}
	return files, nil
}

// authorities returns Mozilla's roots as go.mod pins them, less those with a limit that PEM cannot hold.
func authorities() (text []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}

func (r *release) writeRoot() error {
	if len(r.platforms) != 1 {
		return errors.New("rootfs needs -platforms with just one")
	}
	files, err := r.root(r.platforms[0])
	if err != nil {
		return err
	}
	return os.CopyFS(r.out, files.fs())
}
