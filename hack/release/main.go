// Command release builds what we ship, with nothing but Go: the same source and toolchain give the same bytes.
// Run it from the repository's root, through the Makefile.
//
//	all     the plugin's archives, a krew manifest, the images, install.yaml and checksums
//	image   only the images
//	push    one image for all architectures, to the registry, and deploy.yaml, which names its digest
//	rootfs  the image's files, unpacked, for the Dockerfile
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

const (
	module    = "github.com/master-dns/master-dns-operator"
	homepage  = "https://" + module
	checksums = "SHA256SUMS"
)

// versionPattern is what both krew and an image's tag accept.
var versionPattern = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

type release struct {
	version   string
	image     name.Tag
	platforms []platform
	overlays  []string
	url, out  string
	// programs is where the programs are built.
	programs string
	// sums has the SHA-256 of each file that was written to out.
	sums map[string]string
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	r := &release{sums: map[string]string{}}
	flag.StringVar(&r.version, "version", "v0.0.0-dev", "the release, such as v1.2.3")
	flag.StringVar(&r.out, "out", "dist", "the directory to write to")
	flag.StringVar(&r.url, "url", homepage+"/releases/download", "where krew finds VERSION/ARCHIVE")
	image := flag.String("image", "master-dns-operator", "the image's name and tag")
	platforms := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64", "what to build for; each Linux gets an image")
	overlays := flag.String("overlay", "base", "the directories under manifests that go into deploy.yaml, separated by spaces")
	flag.Parse()

	verb := map[string]func() error{"all": r.all, "image": r.writeImages, "push": r.push, "rootfs": r.writeRoot}[flag.Arg(0)]
	if verb == nil || flag.NArg() != 1 {
		return errors.New("usage: release [flags] (all | image | push | rootfs)")
	}
	if !versionPattern.MatchString(r.version) {
		return fmt.Errorf("the version %q is not like v1.2.3 or v1.2.3-rc.1", r.version)
	}
	if r.image, err = name.NewTag(*image); err != nil {
		return fmt.Errorf("the image %q is not REGISTRY/NAME:TAG: %w", *image, err)
	}
	if r.platforms, err = parsePlatforms(*platforms); err != nil {
		return err
	}
	r.overlays = strings.Fields(*overlays)
	if r.programs, err = os.MkdirTemp("", "master-dns-release-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.programs)
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	return verb()
}

func (r *release) all() error {
	install, err := render(r.image.String(), "base")
	if err != nil {
		return err
	}
	if err := r.write("install.yaml", install); err != nil {
		return err
	}
	if err := r.writePlugin(); err != nil {
		return err
	}
	if err := r.writeImages(); err != nil {
		return err
	}
	var lines []string
	for file, sum := range r.sums {
		lines = append(lines, sum+"  "+file+"\n")
	}
	slices.Sort(lines)
	return r.write(checksums, []byte(strings.Join(lines, "")))
}

func (r *release) write(file string, content []byte) error {
	path := filepath.Join(r.out, file)
	if err := os.WriteFile(path, content, 0o644); err != nil {
		return err
	}
	r.sums[file] = fmt.Sprintf("%x", sha256.Sum256(content))
	fmt.Println("Wrote", path)
	return nil
}
