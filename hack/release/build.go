package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

type platform struct{ os, arch string }

func parsePlatforms(list string) (platforms []platform, _ error) {
	for text := range strings.SplitSeq(list, ",") {
		system, arch, _ := strings.Cut(text, "/")
		if system == "" || arch == "" {
			return nil, fmt.Errorf("the platform %q is not like linux/amd64", text)
		}
		platforms = append(platforms, platform{system, arch})
	}
	return platforms, nil
}

func (p platform) executable(program string) string {
	if p.os == "windows" {
		return program + ".exe"
	}
	return program
}

// fileName names one of the release's files, less its extension.
func (r *release) fileName(what string, p platform) string {
	return strings.Join([]string{what, r.version, p.os, p.arch}, "_")
}

// build returns one of the programs in cmd. Nothing of the builder's paths, checkout or processor reaches it.
func (r *release) build(program string, p platform) ([]byte, error) {
	path := filepath.Join(r.programs, r.fileName(program, p))
	command := exec.Command("go", "build", "-trimpath", "-buildvcs=false",
		"-ldflags", "-s -w -X "+module+"/pkg/version.release="+r.version, "-o", path, "./cmd/"+program)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.os, "GOARCH="+p.arch, "GOAMD64=v1", "GOARM64=v8.0")
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		return nil, fmt.Errorf("building %s for %s/%s: %w", program, p.os, p.arch, err)
	}
	return os.ReadFile(path)
}
