package node

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/master-dns/master-dns-operator/pkg/filewatch"
)

// OpenShift's pods are in a namespace such as openshift-kni-infra. An emptied manifest is how one is turned off.
var openShiftPod = regexp.MustCompile(`(?m)^\s*namespace:\s*"?openshift-[a-z]+-infra\b`)

// Unopposed runs job whenever the kubelet has none of OpenShift's own manifests of these names, and ends it
// as soon as one appears. It returns when the context ends, or job ends by itself.
func Unopposed(ctx context.Context, staticPodDir string, manifests []string, job func(context.Context) error) error {
	var paths []string
	for _, name := range manifests {
		paths = append(paths, filepath.Join(staticPodDir, name))
	}
	changes := filewatch.Changes(ctx, paths...)
	var faults Faults
	awaitRival := func(ctx context.Context, present bool) {
		for ctx.Err() == nil {
			err := findRival(paths)
			faults.Report(ctx, "static-pods", "OpenShift's own static pod runs on this node, so no port is bound and no VIP claimed", err)
			if (err != nil) == present {
				return
			}
			select {
			case <-changes:
			case <-ctx.Done():
			}
		}
	}
	for {
		if awaitRival(ctx, false); ctx.Err() != nil {
			return nil //nolint:nilerr // Being asked to stop is no failure.
		}
		running, stop := context.WithCancel(ctx)
		done := make(chan error, 1)
		opposed := false
		go func() {
			err := job(running)
			opposed = running.Err() != nil
			stop()
			done <- err
		}()
		awaitRival(running, true)
		stop()
		if err := <-done; err != nil || !opposed {
			return err
		}
	}
}

func findRival(paths []string) error {
	i := slices.IndexFunc(paths, func(path string) bool {
		manifest, err := os.ReadFile(path)
		// One that may not be read could be anything.
		return os.IsPermission(err) || openShiftPod.Match(manifest)
	})
	if i < 0 {
		return nil
	}
	return fmt.Errorf("%s is there; to take over from it, follow docs/runbooks/take-over-on-node-pods.md", paths[i])
}
