package tools

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"secrev/decide"
	"secrev/scan"
)

// cfnLintFlaws are the few of cfn-lint's rules that are about security.
var cfnLintFlaws = []flaw{
	{"stack-password", decide.Medium, "CWE-798", "a password is written in the template, or passed without NoEcho",
		"take it from Secrets Manager with a dynamic reference", "W2501"},
	{"shown-parameter", decide.Medium, "CWE-532", "a NoEcho parameter is shown in metadata or an output",
		"leave it out there, where CloudFormation does not mask it", "W2010"},
	{"any-source-account", decide.Medium, "CWE-441", "a function can be invoked through another account's resource",
		"add SourceAccount to the permission", "W3663"},
}

func cfnLint() adapter {
	return adapter{
		name: "cfn-lint", install: "pipx install cfn-lint", reads: scan.CloudFormation, limit: 4 << 20, batch: 200,
		basis: "cfn-lint's log names each template that it starts on", prepare: prepareStack, run: runCfnLint,
	}
}

// prepareStack disarms the settings that a template can carry: they ignore
// rules, and name regions and other files.
func prepareStack(f *file) {
	f.text = bytes.ReplaceAll(f.text, []byte("cfn-lint"), []byte("cfn_lint"))
	if nodeAt(firstDocument(f), "Metadata", "cfn-lint").Kind != 0 {
		f.markUnparsed("it hides settings for cfn-lint behind escapes", f.excuse())
	}
}

// firstDocument returns a node of no kind if the file is not YAML.
func firstDocument(f *file) *yaml.Node {
	if documents, _ := yamlDocuments(f.text); len(documents) > 0 {
		return documents[0]
	}
	return &yaml.Node{}
}

type cfnLintMatch struct {
	Filename string
	Rule     struct{ ID string }
	Location struct {
		Start struct{ LineNumber int }
		Path  []any
	}
}

func runCfnLint(ctx context.Context, b *batch) error {
	out, err := b.exec(ctx, append([]string{"--format", "json", "--info", "--mandatory-checks", "E", "W", "--"}, b.args()...)...)
	if err != nil {
		return err
	}
	var matches []cfnLintMatch
	if err := b.decode(out, &matches, 2, 4, 6); err != nil {
		return err
	} else if matches == nil {
		return b.garbled()
	}
	for line := range strings.Lines(string(out.Stderr)) {
		if _, name, is := strings.Cut(line, " - INFO - Run scan of template "); is {
			b.file(strings.TrimSpace(name)).mark(decide.Checked, "")
		}
	}
	// No message is used, since each may quote the template.
	for _, m := range matches {
		if m.Rule.ID == "E0003" || m.Filename == "" {
			return fmt.Errorf("cfn-lint did not accept its arguments (%s)", m.Rule.ID)
		}
		switch f, line := b.file(m.Filename), m.Location.Start.LineNumber; m.Rule.ID {
		case "E0000":
			f.markUnparsed(fmt.Sprintf("cfn-lint could not parse it, at line %d", line), f.excuse())
		case "E0001":
			f.markUnparsed("cfn-lint could not apply its Transform, and so ran no rule", f.excuse())
		case "E0002":
			f.mark(decide.Partial, "one of cfn-lint's rules crashed on it")
		default:
			if w, kept := flawOf(cfnLintFlaws, m.Rule.ID); kept {
				f.reportFlaw(w, m.Rule.ID, m.resource(f), f.excuse())
			}
		}
	}
	return nil
}

// resource returns the resource, parameter or output that a match is in.
func (m cfnLintMatch) resource(f *file) resource {
	name := ""
	if len(m.Location.Path) > 1 {
		name = fmt.Sprint(m.Location.Path[1])
	}
	return stackResource(f, firstDocument(f), name, m.Location.Start.LineNumber)
}
