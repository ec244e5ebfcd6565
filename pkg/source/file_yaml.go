package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxAliasGrowth is how many bytes YAML aliases may add to a file, beyond ten times its size.
const maxAliasGrowth = 4 << 10

// document is one value of a file, and the line where it begins.
type document struct {
	line int
	json json.RawMessage
}

// documentsOf takes YAML documents or, like kubectl, JSON values one after another, as jq prints them.
func documentsOf(text []byte) ([]document, error) {
	var documents []document
	decoder, line := json.NewDecoder(bytes.NewReader(text)), 1
	for rest := text; ; rest = text[decoder.InputOffset():] {
		start := bytes.TrimLeft(rest, " \t\r\n")
		if line += bytes.Count(rest[:len(rest)-len(start)], []byte("\n")); len(start) == 0 {
			return documents, nil
		}
		if start[0] != '{' {
			return yamlDocuments(text)
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil && len(documents) > 0 {
			return nil, fmt.Errorf("in the value at line %d: %w", line, err)
		} else if err != nil {
			return yamlDocuments(text)
		}
		documents = append(documents, document{line, value})
		line += bytes.Count(value, []byte("\n"))
	}
}

func yamlDocuments(text []byte) ([]document, error) {
	var documents []document
	budget := 10*len(text) + maxAliasGrowth
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var root yaml.Node
		err := decoder.Decode(&root)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, placed(err, 1)
		}
		next := document{line: root.Content[0].Line}
		if next.json, err = toJSON(&root, &budget); err != nil {
			return nil, placed(err, next.line)
		}
		documents = append(documents, next)
	}
}

// quotedValue matches the errors in which the YAML library repeats a value, which may be a password.
var quotedValue = regexp.MustCompile(`((unknown )?anchor '|cannot decode |invalid map key: ).*`)

// placed puts an error of the YAML library on one line, and gives it a place if it has none, as on a file's first line.
func placed(err error, line int) error {
	message := strings.TrimPrefix(strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "), "unmarshal errors: ")
	if message = quotedValue.ReplaceAllString(message, "a value has an alias, tag or key that cannot be read; if it is text, put it in quotes"); !strings.HasPrefix(message, "line ") {
		message = fmt.Sprintf("line %d or later: %s", line, message)
	}
	return errors.New(message)
}

// toJSON also stops a small file from growing huge: the library limits the count of aliases, but not their size.
func toJSON(root *yaml.Node, budget *int) (json.RawMessage, error) {
	for stack := []*yaml.Node{root}; len(stack) > 0; {
		node := stack[len(stack)-1]
		if stack = append(stack[:len(stack)-1], node.Content...); node.Alias != nil {
			stack = append(stack, node.Alias)
		}
		if *budget -= 1 + len(node.Content) + len(node.Value); *budget < 0 {
			return nil, fmt.Errorf("line %d: aliases make the file more than ten times as large; write the values out", node.Line)
		}
		typeAsKubectlDoes(node)
	}
	var value any
	if err := root.Decode(&value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// typeAsKubectlDoes makes keys and dates strings, and yes and no booleans.
func typeAsKubectlDoes(node *yaml.Node) {
	switch {
	case node.Kind == yaml.MappingNode:
		for i := 0; i < len(node.Content); i += 2 {
			if key := node.Content[i]; key.Kind == yaml.ScalarNode && key.Tag != "!!merge" {
				key.Tag, key.Style = "!!str", yaml.DoubleQuotedStyle
			}
		}
	case node.Tag == "!!timestamp":
		node.Tag = "!!str"
	case node.Tag == "!!str" && node.Style == 0 && len(node.Value) <= len("yes"):
		var isYes bool
		if node.Decode(&isYes) == nil {
			node.Tag, node.Value = "!!bool", strconv.FormatBool(isYes)
		}
	}
}
