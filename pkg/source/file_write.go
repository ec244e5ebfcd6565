package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// JSON may have these characters as they are, and YAML only as escapes.
var unprintable = regexp.MustCompile(`[\x7f-\x{9f}\x{fffe}\x{ffff}]`)

// WriteObjects writes objects as multi-document YAML, trimmed to what we read. ReadFiles reads it back.
func WriteObjects(w io.Writer, objects []Object) error {
	for _, object := range objects {
		trimmed, err := Trim(object)
		var text []byte
		if err == nil {
			text, err = yaml.JSONToYAML(unprintable.ReplaceAllFunc(trimmed.JSON, func(c []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(c)[0]) }))
		}
		if err != nil {
			return fmt.Errorf("writing %s %s: %w", object.Kind, object.Name, err)
		}
		if _, err := fmt.Fprintf(w, "---\n%s", text); err != nil {
			return err
		}
	}
	return nil
}

// Trim returns an object with only what we read of it, and with its apiVersion and kind in its JSON.
// So a Machine loses its providerSpec, install-config its secrets, and every object its last applied configuration.
func Trim(object Object) (Object, error) {
	pruned, err := shapes()[object.Kind].prune(object.JSON)
	if err != nil {
		return Object{}, err
	}
	fields, _, _ := split(pruned)
	if fields == nil {
		return Object{}, fmt.Errorf("%s %s has no contents", object.Kind, object.Name)
	}
	object.ObjectMeta = trimMetadata(object.ObjectMeta)
	envelope := struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta `json:"metadata"`
		Data            map[string]string `json:"data,omitempty"`
	}{TypeMeta: object.TypeMeta, Metadata: object.ObjectMeta}
	if object.Kind == "ConfigMap" {
		if envelope.Data, err = trimConfigMap(object); err != nil {
			return Object{}, err
		}
	}
	head, err := json.Marshal(envelope)
	if err != nil {
		return Object{}, err
	}
	replaced, _, _ := split(head)
	maps.Copy(fields, replaced)
	object.JSON, err = json.Marshal(fields)
	return object, err
}

func trimMetadata(all metav1.ObjectMeta) metav1.ObjectMeta {
	kept := metav1.ObjectMeta{
		Name: all.Name, Namespace: all.Namespace, UID: all.UID, Generation: all.Generation, Labels: all.Labels,
		CreationTimestamp: all.CreationTimestamp, DeletionTimestamp: all.DeletionTimestamp, Annotations: maps.Clone(all.Annotations),
	}
	maps.DeleteFunc(kept.Annotations, func(key, _ string) bool {
		prefix, _, _ := strings.Cut(key, "/")
		return !strings.HasSuffix(prefix, "masterdns.operator.openshift.io") && !strings.HasSuffix(prefix, "cluster.x-k8s.io") &&
			key != "machine.openshift.io/machine" || strings.HasSuffix(key, "-configuration")
	})
	for _, owner := range all.OwnerReferences {
		if owner.Kind == "Cluster" {
			kept.OwnerReferences = append(kept.OwnerReferences, owner)
		}
	}
	return kept
}

func trimConfigMap(object Object) (map[string]string, error) {
	if install, err := parseInstallConfig(object); err != nil || install != (installConfig{}) {
		return map[string]string{"install-config": fmt.Sprintf("baseDomain: %q\nmetadata:\n  name: %q\n", install.BaseDomain, install.Metadata.Name)}, err
	}
	endpoint, err := parseKubeadmEndpoint(object)
	return map[string]string{"ClusterConfiguration": fmt.Sprintf("controlPlaneEndpoint: %q\n", endpoint)}, err
}
