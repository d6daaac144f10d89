package tools

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"secrev/decide"
	"secrev/scan"
)

// checkov drops without a word a CloudFormation template that holds a null, and
// a Kubernetes object that has no name or an odd one. So both are written anew
// without these, and it must then report on every resource.

const probeType = "Secrev::Condition::Probe"

// rewriteDocuments returns a template or manifest as checkov is given it, and
// its resources by the last part of their address in the report.
func rewriteDocuments(f *file) ([]byte, map[string]resource, error) {
	documents, err := yamlDocuments(f.text)
	if err != nil {
		return nil, nil, err
	}
	resources := map[string]resource{}
	manifest := f.kinds&scan.Kubernetes != 0
	switch {
	case manifest:
		documents = slices.DeleteFunc(documents, func(document *yaml.Node) bool { return !nameObjects(document, resources) })
	case len(documents) != 1 || nodeAt(documents[0], "Resources").Kind != yaml.MappingNode:
		return nil, nil, errors.New("it is not one document with a mapping of Resources")
	default:
		all := nodeAt(documents[0], "Resources")
		all.Content = stackResources(f, documents[0], all, resources, map[*yaml.Node]bool{})
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	for _, document := range documents {
		if tidyNode(document, manifest); encoder.Encode(document) != nil {
			return nil, nil, errors.New("it cannot be written as YAML")
		}
	}
	if manifest { // It takes these braces for Helm's, even in a string.
		return bytes.ReplaceAll(out.Bytes(), []byte("{{"), []byte("((")), resources, nil
	}
	return out.Bytes(), resources, nil
}

// nameObjects gives a number for a name to a Kubernetes object, or to each in a
// list. It reports whether the node is one of these.
func nameObjects(node *yaml.Node, resources map[string]resource) bool {
	kind, items := nodeAt(node, "kind"), nodeAt(node, "items")
	if node.Kind != yaml.MappingNode || kind.Value == "" {
		return false
	}
	set := func(key string, value *yaml.Node) { node.Content = append(node.Content, textNode(key), value) }
	set("apiVersion", textNode(cmp.Or(nodeAt(node, "apiVersion").Value, "v1")))
	if strings.HasSuffix(kind.Value, "List") && items.Kind == yaml.SequenceNode {
		for _, item := range items.Content {
			if item.Kind == yaml.MappingNode && nodeAt(item, "kind").Value == "" {
				item.Content = append(item.Content, textNode("kind"), textNode(strings.TrimSuffix(kind.Value, "List")))
			}
			nameObjects(item, resources)
		}
		set("kind", textNode("List"))
		return true
	}
	name := cmp.Or(nodeAt(node, "metadata", "name").Value, nodeAt(node, "metadata", "generateName").Value)
	number := "object" + strconv.Itoa(len(resources))
	resources[number] = resource{line: node.Line, address: kind.Value + " " + name, identity: []string{kind.Value, nodeAt(node, "metadata", "namespace").Value, name}}
	set("metadata", mappingNode(textNode("name"), textNode(number)))
	if spec := nodeAt(node, "spec"); kind.Value == "CustomResourceDefinition" {
		spec.Content = nil // No check reads it, and it can take minutes to load.
	} else if kind.Value == "Pod" && spec.Kind != yaml.MappingNode {
		set("spec", mappingNode())
	}
	return true
}

// stackResources returns the pairs of a mapping of resources, with the body of
// each loop in its place, and adds them to resources.
func stackResources(f *file, template, all *yaml.Node, resources map[string]resource, seen map[*yaml.Node]bool) (pairs []*yaml.Node) {
	if seen[all] {
		return nil
	}
	seen[all] = true
	eachPair(all, func(key, value *yaml.Node) {
		switch loop := nodeAt(value); {
		case strings.HasPrefix(key.Value, "Fn::ForEach") && len(loop.Content) == 3:
			pairs = append(pairs, stackResources(f, template, nodeAt(loop.Content[2]), resources, seen)...)
		case key.Value == "<<":
			pairs = append(pairs, stackResources(f, template, loop, resources, seen)...)
		case nodeAt(value, "Type").Tag != "!!str":
			f.mark(decide.Partial, "a macro or tool must expand the resource at line "+strconv.Itoa(key.Line))
		default:
			r := stackResource(f, template, key.Value, key.Line)
			// checkov drops a resource whose condition is false, so a probe takes the condition over.
			eachPair(value, func(name, condition *yaml.Node) {
				if name.Value == "Condition" {
					name.Value, r.condition = "SecrevCondition", "SecrevProbe"+strconv.Itoa(len(resources))
					probe := mappingNode(textNode("Type"), textNode(probeType), textNode("Condition"), textNode(nodeAt(condition).Value))
					pairs = append(pairs, textNode(r.condition), probe)
				}
			})
			resources[lastPart(key.Value)], pairs = r, append(pairs, key, value)
		}
	})
	return pairs
}

// stackResource tells a resource from its namesakes in other templates by the
// template's description, or else its folder, and by its physical name.
func stackResource(f *file, template *yaml.Node, logicalID string, line int) resource {
	body := nodeAt(template, "Resources", logicalID)
	kind := nodeAt(body, "Type").Value
	identity := []string{cmp.Or(nodeAt(template, "Description").Value, path.Dir(f.item.Path)), kind, logicalID}
	for key := range strings.FieldsSeq("BucketName GroupName RoleName PolicyName ManagedPolicyName DBInstanceIdentifier") {
		if name := nodeAt(body, "Properties", key).Value; name != "" {
			identity = append(identity, name)
		}
	}
	return resource{line: line, address: strings.TrimSpace(kind + " " + logicalID), identity: identity}
}

// tidyNode takes out comments and nulls, and from a manifest what checkov's parser refuses.
func tidyNode(node *yaml.Node, manifest bool) {
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	node.Style &^= yaml.FlowStyle
	if manifest && !strings.HasPrefix(node.Tag, "!!") {
		node.Tag, node.Style = "", node.Style&^yaml.TaggedStyle
	}
	// The encoder does not keep every block scalar's indentation.
	if node.Kind == yaml.ScalarNode && (node.Value == "=" || node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0) {
		node.Style = node.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
	}
	isNull := func(value *yaml.Node) bool { return value.Tag == "!!null" && value.Anchor == "" }
	var kept []*yaml.Node
	eachPair(node, func(key, value *yaml.Node) {
		if name := nodeAt(value); manifest && key.Value == "name" && name.Kind == yaml.ScalarNode &&
			(name.Tag != "!!str" || len(name.Value) <= 3 || len(name.Value) > 253 || strings.ContainsAny(name.Value, "#{}")) {
			name.Tag, name.Value = "!!str", "unnamed"
		}
		if !isNull(value) {
			kept = append(kept, key, value)
		}
	})
	if node.Kind == yaml.MappingNode {
		node.Content = kept
	} else {
		node.Content = slices.DeleteFunc(node.Content, isNull)
	}
	for _, child := range node.Content {
		tidyNode(child, manifest)
	}
}
