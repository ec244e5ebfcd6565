package source

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// maxAliasGrowth is how many bytes YAML aliases may add to a document, beyond ten times its size.
const maxAliasGrowth = 4 << 10

func parseText(name string, text []byte) ([]Object, error) {
	var objects []Object
	for line, document := range documents(text) {
		values, err := toJSON(document)
		if err != nil {
			// The parser counts lines from the start of what it is given.
			_, placed := toJSON(append(bytes.Repeat([]byte("\n"), line-1), document...))
			return nil, fmt.Errorf("%s: %s", name, strings.Join(strings.Fields(strings.TrimPrefix(cmp.Or(placed, err).Error(), "yaml: ")), " "))
		}
		for _, value := range values {
			if objects, err = appendObjects(objects, value, fmt.Sprintf("%s:%d: ", name, line), Object{}); err != nil {
				return nil, err
			}
		}
	}
	return objects, nil
}

// documents yields each YAML document with the number of its first line.
func documents(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		start, end, first, number := 0, 0, 1, 0
		for line := range bytes.Lines(text) {
			number, end = number+1, end+len(line)
			rest, isStart := bytes.CutPrefix(line, []byte("---"))
			if !isStart {
				rest, isStart = bytes.CutPrefix(line, []byte("..."))
			}
			if !isStart || len(rest) > 0 && rest[0] > ' ' {
				continue
			}
			if !bytes.HasPrefix(text[start:], []byte("%")) && !yield(first, text[start:end-len(line)]) {
				return
			}
			if start, first = end-len(rest), number; len(bytes.TrimSpace(rest)) == 0 {
				start, first = end, number+1
			}
		}
		yield(first, text[start:])
	}
}

// toJSON converts as kubectl does. Like kubectl it takes JSON values one after another, as jq prints them.
func toJSON(document []byte) ([]json.RawMessage, error) {
	var values []json.RawMessage
	if bytes.HasPrefix(bytes.TrimSpace(document), []byte("{")) {
		for decoder := json.NewDecoder(bytes.NewReader(document)); ; {
			var value json.RawMessage
			err := decoder.Decode(&value)
			if errors.Is(err, io.EOF) {
				return values, nil
			}
			if err != nil && len(values) > 0 && !bytes.HasPrefix(bytes.TrimSpace(document[decoder.InputOffset():]), []byte("#")) {
				return nil, fmt.Errorf("after line %d: %w", 1+bytes.Count(document[:decoder.InputOffset()], []byte("\n")), err)
			}
			if err != nil {
				break
			}
			values = append(values, value)
		}
	}
	if err := checkAliases(document); err != nil {
		return nil, err
	}
	value, err := yaml.YAMLToJSONStrict(document)
	return []json.RawMessage{value}, err
}

// checkAliases stops a small document from growing huge. The parser limits the count of aliases, but not their size.
func checkAliases(document []byte) error {
	if !bytes.Contains(document, []byte("&")) || !bytes.Contains(document, []byte("*")) {
		return nil
	}
	var root yamlv3.Node
	if err := yamlv3.Unmarshal(document, &root); err != nil {
		return err
	}
	budget := 10*len(document) + maxAliasGrowth
	for stack := []*yamlv3.Node{&root}; len(stack) > 0; {
		node := stack[len(stack)-1]
		if stack = append(stack[:len(stack)-1], node.Content...); node.Alias != nil {
			stack = append(stack, node.Alias)
		}
		if budget -= 1 + len(node.Content) + len(node.Value); budget < 0 {
			return fmt.Errorf("line %d: aliases make the document more than ten times as large; write the values out", node.Line)
		}
	}
	return nil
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
	if !strings.HasSuffix(object.Kind, "List") {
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
