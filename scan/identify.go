package scan

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"

	"secrev/decide"
	"secrev/mirror"
)

// Identify returns the kinds of files by path, with those that only their
// content shows. A file that cannot be read gets every kind that it could have,
// so that a scanner must account for it.
func Identify(ctx context.Context, tree *mirror.View, files []mirror.Item) map[string]Kinds {
	kinds := make([]Kinds, len(files))
	var readers errgroup.Group
	readers.SetLimit(mirror.Cores)
	// Each read unpacks and hashes the file, so copies under one name share the first one's.
	type content struct{ name, object string }
	first, copies := map[content]int{}, map[int]int{}
	for i, file := range files {
		kinds[i] = Classify(file)
		possible, most := couldBe(file.Path)
		if possible == 0 || kinds[i] != File {
			continue
		}
		key := content{path.Base(file.Path), file.Object}
		if original, seen := first[key]; seen && file.Object != "" {
			copies[i] = original
			continue
		}
		first[key] = i
		readers.Go(func() error {
			if text, err := head(ctx, tree, file, most); err == nil {
				possible &= byContent(file.Path, text, possible)
			}
			kinds[i] |= possible
			return nil
		})
	}
	_ = readers.Wait() // None fails.
	for i, original := range copies {
		kinds[i] = kinds[original]
	}
	byPath := make(map[string]Kinds, len(files))
	for i, file := range files {
		byPath[file.Path] = kinds[i]
	}
	return byPath
}

// couldBe returns the kinds that content can give a file, and how much of it shows them.
func couldBe(file string) (Kinds, int64) {
	// No tool reads a larger template, and no cloud takes one.
	const document, firstLines = 4 << 20, 8 << 10
	name := strings.ToLower(path.Base(file))
	switch extension := path.Ext(name); {
	case extension == ".yml" || extension == ".yaml":
		return CloudFormation | Kubernetes | Workflow | OtherInfrastructure, document
	case extension == ".json":
		return CloudFormation | Kubernetes | Azure | OtherInfrastructure, document
	case extension == ".template" || extension == ".cfn":
		return CloudFormation | OtherInfrastructure, document
	case extension != ".md" && extension != ".dockerignore" && (strings.HasPrefix(name, "dockerfile") || strings.HasPrefix(name, "containerfile")):
		return Dockerfile, firstLines
	case extension == "" || extension == ".cgi":
		return Python | JavaScript | OtherSource, firstLines
	}
	return 0, 0
}

func head(ctx context.Context, tree *mirror.View, file mirror.Item, most int64) ([]byte, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err() // Else each of the files left would start a git, only to kill it.
	}
	content, err := tree.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	data := make([]byte, min(content.Size, most))
	_, err = io.ReadFull(content, data)
	if closing := content.Close(); content.Size <= most {
		err = errors.Join(err, closing)
	}
	if err != nil {
		return nil, err
	}
	return decide.Text(data)
}

// A mark is a sign in a file's text: a word to find quickly, then a pattern.
type mark struct {
	word    string
	pattern func() *regexp.Regexp
}

func newMark(word, pattern string) mark {
	return mark{word, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

func (m mark) in(text []byte) bool {
	return bytes.Contains(text, []byte(m.word)) && m.pattern().Match(text)
}

var (
	awsType     = newMark("::", `\bType["']?\s*:\s*(#.*\s*|[>|]-?\s*|[&!]\S+\s+)*["']?\w+::`)
	apiVersion  = newMark("apiVersion", `\bapiVersion["']?\s*:`)
	objectKind  = newMark("kind", `\bkind["']?\s*:`)
	placeholder = newMark("", `(?m)^[^#\n]*(\{\{|\{%|<%|%\{)|^\s*(- )?\$\{\w[^:\n]*\}\s*$`)
	armSchema   = newMark("eploymentTemplate.json", `"\$schema"\s*:\s*"[^"]*eploymentTemplate\.json`)
	dockerStage = newMark("", `(?im)^\s*FROM\s+\S`)
)

// byContent goes by a document's top-level keys and not by parsing it, so that
// a broken template is still a template, and then a gap.
func byContent(file string, text []byte, possible Kinds) Kinds {
	switch {
	case possible == Dockerfile && dockerStage.in(text):
		return Dockerfile
	case possible&Python != 0:
		return byInterpreter(text)
	case awsType.in(text) && hasKey(text, "Resources"):
		return unlessTemplated(CloudFormation, text)
	case armSchema.in(text) && hasKey(text, "$schema"):
		return Azure
	case apiVersion.in(text) && objectKind.in(text) && hasKey(text, "apiVersion") && hasKey(text, "kind"):
		return unlessTemplated(Kubernetes, text)
	case strings.HasPrefix(path.Base(file), "action.y") && hasKey(text, "runs"):
		return Workflow
	}
	return 0
}

// unlessTemplated returns kind, unless a program such as Helm or Jinja must
// render the text before it is YAML. Text that can be deployed as it stands
// keeps its kind, whatever its comments and strings hold.
func unlessTemplated(kind Kinds, text []byte) Kinds {
	// CloudFormation's own dynamic references look like placeholders.
	if json.Valid(text) || !placeholder.in(bytes.ReplaceAll(text, []byte("{{resolve:"), nil)) {
		return kind
	}
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return kind
		} else if err != nil || hasPlaceholder(&document) {
			return OtherInfrastructure
		}
	}
}

// hasPlaceholder finds a bare {{ name }}, which YAML reads as a mapping whose key is a mapping.
func hasPlaceholder(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode ||
		slices.ContainsFunc(node.Content, hasPlaceholder)
}

func byInterpreter(text []byte) Kinds {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	switch {
	case !bytes.HasPrefix(line, []byte("#!")):
		return 0
	case bytes.Contains(line, []byte("python")) || bytes.Contains(line, []byte("uv run")):
		return Python
	case bytes.Contains(line, []byte("node")):
		return JavaScript
	}
	return OtherSource
}

// hasKey reports whether any JSON or YAML document in text has a key at its top level.
func hasKey(text []byte, key string) bool {
	quoted := `["']?` + regexp.QuoteMeta(key) + `["']?\s*:`
	inFlow, inBlock := regexp.MustCompile(`[{,]\s*(#.*\s*)*`+quoted), regexp.MustCompile(`^`+quoted)
	for document := range bytes.SplitSeq(append([]byte("\n"), text...), []byte("\n---")) {
		document = withoutPreface(document)
		start := bytes.TrimSpace(document)
		if len(start) > 1 && (start[0] == '{' || start[0] == '[') && !bytes.ContainsAny(start[1:2], "{%#") {
			if inFlow.Match(outerLevel(start)) {
				return true
			}
			continue
		}
		margin := document[:len(document)-len(bytes.TrimLeft(document, " "))]
		for line := range bytes.Lines(document) {
			if rest, level := bytes.CutPrefix(line, margin); level && inBlock.Match(rest) {
				return true
			}
		}
	}
	return false
}

// withoutPreface returns a YAML document from its first line that is no comment or directive.
func withoutPreface(document []byte) []byte {
	for line := range bytes.Lines(document) {
		if rest := bytes.TrimSpace(line); len(rest) > 0 && rest[0] != '#' && rest[0] != '%' {
			break
		}
		document = document[len(line):]
	}
	return document
}

// outerLevel returns JSON without what is nested in its outermost value.
func outerLevel(text []byte) []byte {
	var outer []byte
	depth, quoted, escaped := 0, false, false
	for _, c := range text {
		switch {
		case escaped:
			escaped = false
		case quoted:
			escaped, quoted = c == '\\', c != '"'
		case c == '"':
			quoted = true
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
		if depth <= 1 {
			outer = append(outer, c)
		}
	}
	return outer
}
