// Command machineconfig wraps a role's static pod, read from standard input, and the cluster's file in a MachineConfig.
//
//	oc kustomize manifests/on-node/master | go run ./manifests/on-node/machineconfig -f cluster.yaml
package main

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/template"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/pkg/source"
)

// The name sorts after OpenShift's own MachineConfigs, so that an empty file here replaces theirs.
var machineConfig = template.Must(template.New("").Funcs(template.FuncMap{"base64": base64.StdEncoding.EncodeToString}).Parse(
	`apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 99-{{.Role}}-master-dns
  labels:
    machineconfiguration.openshift.io/role: {{.Role}}
spec:
  config:
    ignition:
      version: 3.2.0
    storage:
      files:
{{- range $path, $contents := .Files}}
      - path: {{$path}}
        mode: 420
        overwrite: true
        contents:
          source: "data:text/plain;charset=utf-8;base64,{{base64 $contents}}"
{{- end}}
`))

type contents struct {
	Role  string
	Files map[string][]byte
}

func main() {
	files := pflag.StringArrayP("filename", "f", nil, "the cluster's config, and any Machines, for a node that cannot reach the API server yet")
	replace := pflag.Bool("replace-openshift-pods", false, "also empty the manifests of OpenShift's CoreDNS, HAProxy and keepalived")
	pflag.Parse()
	if err := run(*files, *replace); err != nil {
		fmt.Fprintln(os.Stderr, "machineconfig:", err)
		os.Exit(1)
	}
}

func run(files []string, replace bool) error {
	cluster, err := clusterFile(files)
	if err != nil {
		return fmt.Errorf("-f: %w", err)
	}
	pod, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	role, err := roleOf(pod)
	if err != nil {
		return err
	}
	c := contents{Role: role, Files: map[string][]byte{"/etc/kubernetes/manifests/master-dns.yaml": pod, "/etc/master-dns/cluster.yaml": cluster}}
	if replace {
		for _, name := range []string{"coredns", "haproxy", "keepalived"} {
			c.Files["/etc/kubernetes/manifests/"+name+".yaml"] = nil
		}
	}
	return machineConfig.Execute(os.Stdout, c)
}

// clusterFile checks the files as the agent will. It leaves Secrets out: a MachineConfig is served to whoever asks.
func clusterFile(files []string) ([]byte, error) {
	objects, err := source.ReadFiles(files, nil)
	if err != nil {
		return nil, err
	}
	objects = slices.DeleteFunc(objects, func(object source.Object) bool { return object.Kind == "Secret" })
	state, err := source.FromObjects(objects)
	if err != nil {
		return nil, err
	}
	if _, err := state.Settings(); err != nil {
		return nil, fmt.Errorf("%w; manifests/on-node/cluster.yaml is an example", err)
	}
	var text bytes.Buffer
	err = source.WriteObjects(&text, objects)
	return text.Bytes(), err
}

func roleOf(manifest []byte) (string, error) {
	var pod corev1.Pod
	if yaml.Unmarshal(manifest, &pod) == nil && len(pod.Spec.Containers) > 0 {
		for _, arg := range pod.Spec.Containers[0].Args {
			if role, ok := strings.CutPrefix(arg, "--role="); ok && (role == "master" || role == "worker") {
				return role, nil
			}
		}
	}
	return "", errors.New("standard input is not a master's or a worker's pod; pipe in `oc kustomize manifests/on-node/master`")
}
