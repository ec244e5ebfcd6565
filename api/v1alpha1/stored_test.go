package v1alpha1_test

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/test/lab"
)

type sample struct {
	text   []byte
	object client.Object
}

func storedSamples(t *testing.T) (samples []sample) {
	scheme := runtime.NewScheme()
	lab.Must(t, v1alpha1.AddToScheme(scheme))
	paths, err := filepath.Glob("testdata/*.yaml")
	if lab.Must(t, err); len(paths) == 0 {
		t.Fatal("there are no samples")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		lab.Must(t, err)
		object, _, err := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer().Decode(text, nil, nil)
		lab.Must(t, err)
		samples = append(samples, sample{text, object.(client.Object)})
	}
	return samples
}

// requireWhole compares an object's spec and status with the sample's text.
func (s sample) requireWhole(t *testing.T, object any) {
	t.Helper()
	text, err := yaml.Marshal(object)
	lab.Must(t, err)
	var want, got struct{ Spec, Status any }
	lab.Must(t, yaml.Unmarshal(s.text, &want))
	lab.Must(t, yaml.Unmarshal(text, &got))
	if diff := cmp.Diff(want, got); diff != "" || want.Spec == nil || want.Status == nil {
		t.Errorf("%s is not whole: %s", s.object.GetName(), diff)
	}
}

func TestStoredSamplesAreReadWhole(t *testing.T) {
	for _, sample := range storedSamples(t) {
		sample.requireWhole(t, sample.object.DeepCopyObject())
	}
}

func TestTheAPIServerPrunesNothingFromStoredSamples(t *testing.T) {
	cluster := lab.StartCluster(t)
	cluster.Install("manifests")
	for _, sample := range storedSamples(t) {
		cluster.Apply(string(sample.text))
		stored := &unstructured.Unstructured{}
		stored.SetGroupVersionKind(sample.object.GetObjectKind().GroupVersionKind())
		lab.Must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(sample.object), stored))
		sample.requireWhole(t, stored.Object)
	}
}

func TestEveryFieldIsInSomeSample(t *testing.T) {
	isSet := map[string]bool{}
	for _, sample := range storedSamples(t) {
		noteFields(reflect.ValueOf(sample.object), isSet)
	}
	for field, set := range isSet {
		if !set {
			t.Errorf("no sample in testdata sets %s; add one", field)
		}
	}
}

func noteFields(value reflect.Value, isSet map[string]bool) {
	switch value = reflect.Indirect(value); {
	case value.Kind() == reflect.Slice:
		for _, item := range value.Seq2() {
			noteFields(item, isSet)
		}
	case value.Kind() == reflect.Struct && value.Type().PkgPath() == reflect.TypeFor[v1alpha1.View]().PkgPath():
		for field, content := range value.Fields() {
			name := value.Type().Name() + "." + field.Name
			isSet[name] = isSet[name] || !content.IsZero()
			noteFields(content, isSet)
		}
	}
}
