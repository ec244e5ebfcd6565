// Package version says which release a program is.
package version

import "runtime/debug"

// release is set at link time by the Makefile.
var release string

// String returns the release, or else the module version that `go install` or `go build` recorded.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "v0.0.0-dev"
}
