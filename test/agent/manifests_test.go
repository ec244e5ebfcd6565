package agent_test

import (
	"encoding/base64"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/lab"
)

var onNode = filepath.Join(lab.Root(), "manifests/on-node")

// wrap runs the program that makes a MachineConfig.
func wrap(t *testing.T, pod string, args ...string) lab.Result {
	t.Helper()
	return lab.Run(t, exec.Command("go", append([]string{"run", onNode + "/machineconfig"}, args...)...), pod)
}

type ignition struct {
	Storage struct {
		Files []struct {
			Path     string
			Contents struct{ Source string }
		}
	}
}

// filesOf returns the files that a MachineConfig in the cluster puts on a node.
func filesOf(t *testing.T, c *lab.Cluster, name string) map[string]string {
	t.Helper()
	var config ignition
	lab.Must(t, yaml.Unmarshal([]byte(c.Kubectl("", "get", "machineconfig", name, "-o", "jsonpath={.spec.config}").OK(t)), &config))
	files := map[string]string{}
	for _, file := range config.Storage.Files {
		_, encoded, _ := strings.Cut(file.Contents.Source, ";base64,")
		text, err := base64.StdEncoding.DecodeString(encoded)
		lab.Must(t, err)
		files[file.Path] = string(text)
	}
	return files
}

func TestTheOnNodeManifests(t *testing.T) {
	t.Parallel()
	c := lab.StartCluster(t)
	c.Install("manifests/on-node")
	c.InstallCRDs(lab.CRD{Module: lab.OpenShiftMachines.Module, Path: "machineconfiguration/v1/zz_generated.crd-manifests/0000_80_machine-config_01_machineconfigs.crd.yaml"})
	c.Kubectl("", "apply", "--server-side", "-f", onNode+"/cluster.yaml").OK(t)

	pods := map[string]string{}
	for role, containers := range map[string]int{"master": 3, "worker": 2, "bootstrap": 2} {
		pods[role] = c.Kubectl("", "kustomize", filepath.Join(onNode, role)).OK(t)
		// This is the mirror that a kubelet makes. Admission checks its priority and its privileges.
		var mirror corev1.Pod
		lab.Must(t, yaml.UnmarshalStrict([]byte(pods[role]), &mirror))
		mirror.Name, mirror.Spec.NodeName, mirror.Annotations = role, role, map[string]string{corev1.MirrorPodAnnotationKey: role}
		lab.Eventually(t, func() error { return c.Client.Create(t.Context(), mirror.DeepCopy()) })
		if spec := mirror.Spec; spec.PriorityClassName != "system-node-critical" || len(spec.Containers) != containers || spec.Containers[0].Args[0] != "--role="+role {
			t.Errorf("the pod of a %s is:\n%s", role, pods[role])
		}
	}

	secret := lab.WriteFile(t, "secret.yaml", lab.Secret("tsig", map[string]string{"secret": "not-for-nodes"}))
	c.Apply(wrap(t, pods["master"], "-f", onNode+"/cluster.yaml", "-f", secret).OK(t),
		wrap(t, pods["worker"], "-f", onNode+"/cluster.yaml", "--replace-openshift-pods").OK(t))
	master, worker := filesOf(t, c, "99-master-master-dns"), filesOf(t, c, "99-worker-master-dns")
	const podPath, filePath = "/etc/kubernetes/manifests/master-dns.yaml", "/etc/master-dns/cluster.yaml"
	if len(master) != 2 || master[podPath] != pods["master"] || strings.Contains(master[filePath], "Secret") {
		t.Errorf("a master gets %q", master)
	}
	if theirs, replaced := worker["/etc/kubernetes/manifests/coredns.yaml"]; worker[podPath] != pods["worker"] || !replaced || theirs != "" {
		t.Errorf("a worker gets %q", worker)
	}
	if result := wrap(t, pods["bootstrap"], "-f", onNode+"/cluster.yaml"); result.Code == 0 || !strings.Contains(result.Stderr, "not a master's or a worker's pod") {
		t.Errorf("the bootstrap node is in no pool, and got %+v", result)
	}

	// An agent with that file, and a kubelet's rights.
	access, err := clientcmd.LoadFromFile(c.Kubeconfig)
	lab.Must(t, err)
	access.AuthInfos["lab"].Impersonate, access.AuthInfos["lab"].ImpersonateGroups = "system:node:master", []string{"system:nodes"}
	kubelet := t.TempDir() + "/kubeconfig"
	lab.Must(t, clientcmd.WriteToFile(*access, kubelet))
	a := startAgent(t, "--kubeconfig", kubelet, "-f", lab.WriteFile(t, "cluster.yaml", master[filePath]))
	a.has("api-int.c.example.test", record.A, "192.0.2.5")
	registry := lab.DNSEndpoint("registry", "registry.c.example.test A 192.0.2.80")
	c.Apply(registry)
	a.await("registry.c.example.test", "192.0.2.80")
	c.Delete(registry)
	a.await("registry.c.example.test")
	for _, action := range []string{"list secrets", "update dnsendpoints", "update masterdnsoperatorconfigs"} {
		if answer := c.Kubectl("", strings.Fields("auth can-i --kubeconfig "+kubelet+" "+action)...).Stdout; !strings.HasPrefix(answer, "no") {
			t.Errorf("may a node %s? %s", action, answer)
		}
	}
}

func TestTheInitContainersCopyRuns(t *testing.T) {
	t.Parallel()
	program, copied := lab.Binary(t, "master-dns-agent"), t.TempDir()+"/master-dns-agent"
	lab.Run(t, lab.Command(t, nil, program, "copy-to", copied), "").OK(t)
	if version := lab.Run(t, lab.Command(t, nil, copied, "--version"), "").OK(t); !strings.HasPrefix(version, "master-dns-agent version") {
		t.Errorf("the copy says %q", version)
	}
}
