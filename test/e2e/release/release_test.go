//go:build e2e

package release_test

import (
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

func TestRelease(t *testing.T) {
	checkout := tagged(t)
	makeIn(t, checkout, nil, "release").OK(t)
	dist := filepath.Join(checkout, "dist")
	archive := "kubectl-masterdns" + suffix + ".tar.gz"
	image, err := tarball.ImageFromPath(filepath.Join(dist, "image"+suffix+".tar"), nil)
	lab.Must(t, err)
	root := unpack(t, image)

	t.Run("checksums and krew", func(t *testing.T) {
		files, _ := os.ReadDir(dist)
		if checked := run(t, dist, nil, "sha256sum", "--strict", "-c", "SHA256SUMS").OK(t); strings.Count(checked, ": OK") != len(files)-1 {
			t.Errorf("of %v, only these have a checksum:\n%s", files, checked)
		}
		var krew struct {
			Spec struct {
				Version   string
				Platforms []struct{ URI, SHA256, Bin string }
			}
		}
		lab.Must(t, yaml.Unmarshal([]byte(read(t, dist, "masterdns.yaml")), &krew))
		entry := krew.Spec.Platforms[0]
		if krew.Spec.Version != version || !strings.HasSuffix(entry.URI, "/"+version+"/"+archive) ||
			entry.SHA256 != fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, dist, path.Base(entry.URI))))) ||
			!slices.Contains(strings.Fields(run(t, dist, nil, "tar", "-tzf", archive).OK(t)), entry.Bin) {
			t.Errorf("the krew manifest does not describe %s: %+v", archive, krew.Spec)
		}
	})

	t.Run("another checkout gives the same bytes", func(t *testing.T) {
		t.Parallel()
		other := tagged(t)
		makeIn(t, other, []string{"TZ=Asia/Tokyo"}, "release").OK(t)
		if first, second := read(t, dist, "SHA256SUMS"), read(t, other, "dist", "SHA256SUMS"); first != second {
			t.Errorf("first:\n%ssecond:\n%s", first, second)
		}
	})

	t.Run("the unpacked release publishes a replacement", func(t *testing.T) {
		t.Parallel()
		plugin := t.TempDir()
		run(t, dist, nil, "tar", "-xzf", archive, "-C", plugin).OK(t)
		replaceMaster(t, filepath.Join(root, "usr/bin"), plugin, "-f", filepath.Join(dist, "install.yaml"))
	})

	t.Run("what go install gives publishes a replacement", func(t *testing.T) {
		t.Parallel()
		bin := goInstall(t, checkout)
		replaceMaster(t, bin, bin, "-k", "file://"+checkout+"//manifests?ref="+version)
	})

	t.Run("the image runs alone and not as root", func(t *testing.T) {
		config, err := image.ConfigFile()
		lab.Must(t, err)
		got := run(t, root, nil, "chroot", "--userspec", config.Config.User, root, config.Config.Entrypoint[0], "--version").OK(t)
		if !strings.Contains(got, version) || config.Config.User != "65532:65532" || config.OS+"/"+config.Architecture != platform {
			t.Errorf("%+v printed %q", config, got)
		}
		if !x509.NewCertPool().AppendCertsFromPEM([]byte(read(t, root, "etc/ssl/certs/ca-certificates.crt"))) {
			t.Error("the image trusts no authority")
		}
	})

	t.Run("the Dockerfile gives the same", func(t *testing.T) {
		t.Parallel()
		checkDockerfile(t, image, root)
	})

	t.Run("deploy", func(t *testing.T) {
		t.Parallel()
		checkDeploy(t, checkout, image)
	})
}

func unpack(t *testing.T, image v1.Image) string {
	t.Helper()
	root := t.TempDir()
	files := mutate.Extract(image)
	defer files.Close()
	command := lab.Command(t, nil, "tar", "-x", "-C", root)
	command.Stdin = files
	lab.Must(t, command.Run())
	return root
}

// replaceMaster installs manifests, and has the programs in two directories carry a replacement to Route53 and the agent.
func replaceMaster(t *testing.T, daemons, plugin string, manifests ...string) {
	const member = "c-etcd-0.example.test"
	cluster, aws, elsewhere := lab.StartCluster(t), route53model.Start(t), t.TempDir()
	zone := aws.AddZone(route53model.ZoneSpec{ID: "Z1", Name: "example.test", Private: true})
	cluster.Kubectl("", append([]string{"apply", "--server-side"}, manifests...)...).OK(t)
	cluster.InstallCRDs(lab.OpenShiftMachines)
	agent := lab.FreeAddress(t)
	cluster.Apply(append(lab.ThreeMasters(), lab.Config(fmt.Sprintf("providers: [{name: aws, route53: {zoneID: Z1}, nameservers: [%q]}]", agent)))...)
	paths := []string{filepath.Join(daemons, programs[0]), filepath.Join(daemons, programs[1]), filepath.Join(plugin, programs[2])}
	for _, program := range paths {
		if got := lab.Run(t, lab.Command(t, nil, program, "--version"), "").OK(t); !strings.HasSuffix(got, " "+version+"\n") {
			t.Errorf("%s reports %q", program, got)
		}
	}
	// env changes the directory, and then becomes the program.
	lab.Start(t, aws.Env(), "env", "-C", elsewhere, paths[0], "--kubeconfig", cluster.KubeconfigFor(programs[0]))
	lab.Start(t, nil, "env", "-C", elsewhere, paths[1], "--kubeconfig", cluster.KubeconfigFor(programs[1]), "--listen", agent)
	cluster.AwaitReady("masters")

	cluster.Delete(lab.Master("c-master-0"))
	cluster.Apply(lab.Master("c-master-x7k2p-0", "192.0.2.20"))
	lab.AwaitAnswer(t, agent, member, record.A, "192.0.2.20")
	cluster.AwaitReady("masters")
	if got := zone.Values(member, "A"); !slices.Equal(got, []string{"192.0.2.20"}) {
		t.Errorf("Route53 has %v", got)
	}
	status := lab.Command(t, append(aws.Env(), "PATH="+plugin, "KUBECONFIG="+cluster.Kubeconfig), lab.Tool(t, "kubectl"), "masterdns", "status")
	status.Dir = elsewhere
	if got := lab.Run(t, status, "").OK(t); !strings.Contains(got, "c-master-x7k2p-0") {
		t.Errorf("the plugin shows:\n%s", got)
	}
}

// checkDockerfile runs the build stage's last command with no container engine, and reads the rest.
func checkDockerfile(t *testing.T, image v1.Image, root string) {
	dockerfile, source := read(t, lab.Root(), "Dockerfile"), tagged(t)
	command, rest, _ := strings.Cut(dockerfile[strings.LastIndex(dockerfile, "\nRUN ")+len("\nRUN "):], "\n")
	run(t, source, []string{"VERSION=" + version, "TARGETARCH=" + runtime.GOARCH}, "sh", "-c", command).OK(t)
	run(t, source, nil, "diff", "-r", "rootfs", root).OK(t)

	config, err := image.ConfigFile()
	lab.Must(t, err)
	want := []string{"COPY --from=build /src/rootfs/ /", "USER " + config.Config.User, "ENV " + config.Config.Env[0], fmt.Sprintf("ENTRYPOINT %q", config.Config.Entrypoint)}
	for key, value := range config.Config.Labels {
		want = append(want, fmt.Sprintf("LABEL %s=%q", key, value))
	}
	for _, line := range want {
		if !strings.Contains(strings.ReplaceAll(rest, "$VERSION", version), "\n"+line+"\n") {
			t.Errorf("the Dockerfile lacks %s", line)
		}
	}
}

func checkDeploy(t *testing.T, checkout string, released v1.Image) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	repository := strings.TrimPrefix(server.URL, "http://") + "/dns/operator"
	cluster := lab.StartCluster(t)
	env := []string{"KUBECONFIG=" + cluster.Kubeconfig, "DOCKER_CONFIG=" + t.TempDir(), "PATH=" + filepath.Dir(lab.Tool(t, "kubectl")) + ":" + os.Getenv("PATH")}
	deploy := func(args ...string) lab.Result {
		return makeIn(t, checkout, env, append(args, "deploy", "DIST="+t.TempDir())...)
	}
	for complaint, args := range map[string][]string{"say where to push": nil, `the overlay "typo"`: {"IMG=" + repository + ":dev", "OVERLAY=typo"}} {
		if result := deploy(args...); result.Code == 0 || !strings.Contains(result.Stderr, complaint) {
			t.Errorf("with %v: %+v", args, result)
		}
	}
	deploy("IMG="+repository+":dev", "OVERLAY=coredns kubernetes").OK(t)

	deployed := strings.Fields(cluster.Kubectl("", "get", "deployments", "-o", "jsonpath={..containers[0].image} {..runAsUser}").OK(t))
	if len(deployed) != 3 || deployed[0] != deployed[1] || !strings.HasPrefix(deployed[0], repository+"@sha256:") {
		t.Fatalf("want both programs at one digest, and the last overlay's user: %v", deployed)
	}
	reference, err := name.NewDigest(deployed[0])
	lab.Must(t, err)
	pulled, err := remote.Image(reference, remote.WithPlatform(v1.Platform{OS: runtime.GOOS, Architecture: runtime.GOARCH}))
	lab.Must(t, err)
	got, err := pulled.ConfigName()
	lab.Must(t, err)
	if want, _ := released.ConfigName(); got != want {
		t.Errorf("the cluster would pull %s, and the release has %s", got, want)
	}
	checkPayload(t, deployed[0])
}

// checkPayload has oc assemble a release payload's manifests from the image.
func checkPayload(t *testing.T, image string) {
	dir := t.TempDir()
	lab.Run(t, lab.Command(t, nil, lab.Tool(t, "oc"), "adm", "release", "new", "--insecure", "--name", "4.99.0", "--to-dir", dir,
		"--to-image-base", image, "master-dns-operator="+image), "").OK(t)
	files, _ := filepath.Glob(filepath.Join(dir, "*master-dns*.yaml"))
	if len(files) != 1 {
		t.Fatalf("the payload has %v", files)
	}
	manifests := read(t, files[0])
	if !strings.Contains(manifests, "image: "+image) || strings.Count(manifests, ": 4.99.0\n") != 2 || strings.Count(manifests, image) != 1 {
		t.Errorf("want the image in one place and the version in two:\n%s", manifests)
	}
}
