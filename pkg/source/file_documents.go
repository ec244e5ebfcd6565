package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

func parseText(name string, text []byte) ([]Object, error) {
	documents, err := documentsOf(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var objects []Object
	for _, document := range documents {
		if objects, err = appendObjects(objects, document.json, fmt.Sprintf("%s:%d: ", name, document.line), Object{}); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// appendObjects appends a value's object, or a list's items. list is the list that the value is in, if any.
func appendObjects(objects []Object, value []byte, origin string, list Object) ([]Object, error) {
	if string(value) == "null" {
		return objects, nil
	}
	if !bytes.HasPrefix(value, []byte("{")) {
		return nil, fmt.Errorf("%sthis is not a Kubernetes object; give what `kubectl get -o yaml` or `oc masterdns export` prints", origin)
	}
	object, err := ParseObject(value)
	if err != nil {
		return nil, fmt.Errorf("%s%w", origin, explainJSON(err))
	}
	if itemKind := strings.TrimSuffix(list.Kind, "List"); object.Kind == "" && itemKind != "" {
		object.APIVersion, object.Kind = list.APIVersion, itemKind
	}
	object.Origin = origin
	if !isList(object) {
		isRead, err := checkObject(object)
		if isRead {
			objects = append(objects, object)
		}
		return objects, err
	}
	if list.Kind != "" && object.Kind == "List" {
		return nil, fmt.Errorf("%sa List inside a List is not read; give its items directly", origin)
	}
	contents, err := decodeChecked[struct {
		Items []json.RawMessage `json:"items"`
	}](object)
	if err != nil {
		return nil, fmt.Errorf("%s%s: %w", origin, object.Kind, err)
	}
	for i, item := range contents.Items {
		if objects, err = appendObjects(objects, item, fmt.Sprintf("%sitems[%d]: ", origin, i), object); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// isList leaves out another project's kind that only ends in the word, such as an AllowList.
func isList(object Object) bool {
	var isNamedSo bool
	object.Kind, isNamedSo = strings.CutSuffix(object.Kind, "List")
	return isNamedSo && (object.Kind == "" || len(resourcesOf(object)) > 0)
}
