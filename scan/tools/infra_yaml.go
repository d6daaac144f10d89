package tools

import (
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"
)

var (
	// surrogate is an escape that JSON allows and YAML does not.
	surrogate = pattern(`\\u[dD][89a-fA-F]`)
	errorLine = pattern(`^yaml: (line \d+):`)
)

// yamlDocuments parses YAML or JSON, and leaves out empty documents. Its error quotes nothing.
func yamlDocuments(text []byte) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(surrogate().ReplaceAll(text, []byte(`\u01`))))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			if at := errorLine().FindStringSubmatch(err.Error()); at != nil {
				return nil, errors.New("it is not valid YAML or JSON, near " + at[1])
			}
			return nil, errors.New("it is not valid YAML or JSON")
		}
		if len(document.Content) == 1 && document.Content[0].Tag != "!!null" {
			documents = append(documents, document.Content[0])
		}
	}
}

// nodeAt follows keys through mappings, aliases and merges. Of a repeated key the
// last counts. Where there is no such value, it returns a node of no kind.
func nodeAt(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		node = valueOf(node, key, map[*yaml.Node]bool{})
	}
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

func valueOf(node *yaml.Node, key string, seen map[*yaml.Node]bool) *yaml.Node {
	if node = nodeAt(node); seen[node] || node.Kind != yaml.MappingNode {
		return &yaml.Node{}
	}
	seen[node] = true
	var merged []*yaml.Node
	for i := len(node.Content) - 2; i >= 0; i -= 2 {
		switch value := nodeAt(node.Content[i+1]); nodeAt(node.Content[i]).Value {
		case key:
			return value
		case "<<":
			if merged = append(merged, value); value.Kind == yaml.SequenceNode {
				merged = append(merged, value.Content...)
			}
		}
	}
	for _, other := range merged {
		if value := valueOf(other, key, seen); value.Kind != 0 {
			return value
		}
	}
	return &yaml.Node{}
}

// eachPair calls visit with each key of a mapping and its value.
func eachPair(node *yaml.Node, visit func(key, value *yaml.Node)) {
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		visit(node.Content[i], node.Content[i+1])
	}
}

func textNode(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

func mappingNode(pairs ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: pairs}
}
