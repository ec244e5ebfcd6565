package source

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	strictjson "sigs.k8s.io/json"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
)

// shape is the fields that we read of a JSON object, or of each item of a list. It is nil for a plain value.
// Shapes come from the types that the parsers decode into, so the two cannot drift apart.
type shape map[string]shape

var shapes = sync.OnceValue(func() map[string]shape {
	byKind := map[string]shape{
		v1alpha1.ConfigKind.Kind:      shapeFor[v1alpha1.MasterDNSOperatorConfig](),
		v1alpha1.DNSEndpointKind.Kind: shapeFor[v1alpha1.DNSEndpoint](),

		"Machine": shapeFor[machineFields](), "Node": shapeFor[nodeFields](), "Cluster": shapeFor[clusterFields](),
		"ControlPlaneMachineSet": shapeFor[replicasFields](), "KubeadmControlPlane": shapeFor[replicasFields](),
		"Infrastructure": shapeFor[infrastructure](), "DNS": shapeFor[dnsConfig](), "ConfigMap": shapeFor[configMapFields](),
		"Secret": shapeFor[secretFields](), "Service": shapeFor[serviceFields](), "Namespace": {},
	}
	for _, s := range byKind {
		s["apiVersion"], s["kind"], s["metadata"] = nil, nil, shapeFor[metav1.ObjectMeta]()
	}
	return byKind
})

func shapeFor[T any]() shape { return shapeOf(reflect.TypeFor[T]()) }

func shapeOf(t reflect.Type) shape {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil
	}
	s := shape{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" {
			maps.Copy(s, shapeOf(field.Type))
		} else {
			s[name] = shapeOf(field.Type)
		}
	}
	return s
}

// decodeChecked decodes an object that has no field which looks like a slip for one of T's.
func decodeChecked[T any](object Object) (T, error) {
	value, err := decode[T](object)
	if err != nil {
		return value, explainJSON(err)
	}
	return value, shapeFor[T]().check(object.JSON, "", false)
}

// check reports the first unknown field: any if strict, and otherwise one that looks like a slip for an absent field.
// Newer versions add fields, so only our own spec can be held to a complete list.
func (s shape) check(value json.RawMessage, path string, strict bool) error {
	if s == nil {
		return nil
	}
	fields, items, repeated := split(value)
	if repeated != nil {
		return fmt.Errorf("%w in %s; keep one", repeated, cmp.Or(strings.TrimSuffix(path, "."), "the object"))
	}
	for i, item := range items {
		if err := s.check(item, fmt.Sprintf("%s[%d].", strings.TrimSuffix(path, "."), i), strict); err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if inner, known := s[key]; known {
			if err := inner.check(fields[key], path+key+".", strict && path+key != "status" && path+key != "metadata"); err != nil {
				return err
			}
			continue
		}
		for _, meant := range slices.Sorted(maps.Keys(s)) {
			if fields[meant] == nil && isSlip(key, meant) {
				return fmt.Errorf("unknown field %q; did you mean %q?", path+key, meant)
			}
		}
		if strict {
			return fmt.Errorf("unknown field %q; the fields there are %s", path+key, strings.Join(slices.Sorted(maps.Keys(s)), ", "))
		}
	}
	return nil
}

// prune returns the value with only the shape's fields.
func (s shape) prune(value json.RawMessage) (json.RawMessage, error) {
	if s == nil {
		return value, nil
	}
	var err error
	fields, items, _ := split(value)
	for i := range items {
		if items[i], err = s.prune(items[i]); err != nil {
			return nil, err
		}
	}
	if fields == nil {
		return json.Marshal(items)
	}
	for key := range fields {
		if inner, known := s[key]; !known {
			delete(fields, key)
		} else if fields[key], err = inner.prune(fields[key]); err != nil {
			return nil, err
		}
	}
	return json.Marshal(fields)
}

// split opens an object or a list. A value of the wrong type has neither, and is reported when it is decoded.
func split(value json.RawMessage) (fields map[string]json.RawMessage, items []json.RawMessage, repeated error) {
	if len(value) > 0 && value[0] == '{' {
		repeats, _ := strictjson.UnmarshalStrict(value, &fields, strictjson.DisallowDuplicateFields)
		repeated = cmp.Or(repeats...)
	} else if json.Unmarshal(value, &items) == nil {
		items = slices.DeleteFunc(items, func(item json.RawMessage) bool { return item[0] != '{' })
	}
	return fields, items, repeated
}

// isSlip reports whether got is a likely mistyping of meant: another case, swapped letters, or an edit or two.
func isSlip(got, meant string) bool {
	a, b := []byte(strings.ToLower(got)), []byte(strings.ToLower(meant))
	allowed := 1
	if len(b) >= 6 {
		allowed = 2
	}
	if len(b) >= 9 && len(a) >= 6 && a[0] == b[0] && slices.Equal(slices.Compact(slices.Sorted(slices.Values(a))), slices.Compact(slices.Sorted(slices.Values(b)))) {
		return len(a) <= len(b)+allowed // Only doubled letters are missing or added.
	}
	if len(a) > len(b)+allowed || len(b) > len(a)+allowed {
		return false
	}
	return editDistance(a, b) <= allowed || slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func editDistance(a, b []byte) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// explainJSON says in a file's terms, not Go's, that a field has the wrong type.
func explainJSON(err error) error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	wanted := "a whole number"
	switch wrong.Type.Kind() {
	case reflect.String:
		wanted = "a string (put it in quotes)"
	case reflect.Bool:
		wanted = "true or false"
	case reflect.Slice:
		wanted = "a list"
	case reflect.Struct, reflect.Map:
		wanted = "a mapping"
	default:
	}
	return fmt.Errorf("field %q must be %s, and is of type %s", wrong.Field, wanted, wrong.Value)
}
