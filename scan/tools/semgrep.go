package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan"
	"secrev/scan/tools/pack"
)

// A language is a kind of file, its folder in the pack, and the extensions by
// which semgrep knows it. The first is added to a name that has none of them.
type language struct {
	kind       scan.Kinds
	folder     string
	extensions []string
}

var languages = []language{
	{scan.Python, "python", []string{".py"}},
	{scan.JavaScript, "javascript", []string{".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx"}},
	{scan.Go, "go", []string{".go"}},
	{scan.Java, "java", []string{".java"}},
	{scan.CSharp, "csharp", []string{".cs"}},
	{scan.Template, "templates", nil},
}

func semgrep(s *settings) adapter {
	a := adapter{
		name: "semgrep", install: "pipx install semgrep", limit: 2 << 20, batch: 200,
		network: len(s.registryRules) > 0, readable: s.ruleFolders, prepare: prepareSource,
		env:     []string{"SEMGREP_ENABLE_VERSION_CHECK=0", "SEMGREP_SEND_METRICS=off"},
		version: func() string { return fmt.Sprint(pack.Version(), s.registryRules, stampFolders(s.ruleFolders)) },
		run:     func(ctx context.Context, b *batch) error { return runSemgrep(ctx, b, s) },
	}
	for _, l := range languages {
		a.reads |= l.kind
	}
	return a
}

type semgrepReport struct {
	Results []semgrepResult
	Errors  []semgrepError
	Paths   *struct{ Scanned []string }
	Time    struct {
		// Unfinished has the functions in which it stopped following data, and gave no error.
		Unfinished []struct{ Location function } `json:"fixpoint_timeouts"`
	}
}

type function struct {
	Path  string
	Start position
}

type position struct{ Line, Offset int }

type semgrepError struct {
	// Type is a name, or a list that starts with one.
	Type                 json.RawMessage
	Level, Message, Path string
	Rule                 string `json:"rule_id"`
	Spans                []struct{ Start, End position }
}

func runSemgrep(ctx context.Context, b *batch, s *settings) error {
	for _, folder := range s.ruleFolders {
		if stamps := stampFolders([]string{folder}); !strings.Contains(stamps, ".yml ") && !strings.Contains(stamps, ".yaml ") {
			return fmt.Errorf("SECREV_SEMGREP_RULES: there is no .yml or .yaml file in %s", folder)
		}
	}
	var folders []string
	for _, l := range languages {
		if slices.ContainsFunc(b.files, func(f *file) bool { return f.kinds&l.kind != 0 }) {
			folders = append(folders, l.folder)
		}
	}
	rules, err := pack.Config(folders...)
	if err != nil {
		return err
	}
	report, err := execSemgrep(ctx, b, s, "rules.json", rules, b.args())
	if err != nil {
		return err
	}
	for _, name := range report.Paths.Scanned {
		b.file(name).mark(decide.Checked, "")
	}
	for _, e := range report.Errors {
		e.mark(b.file(e.Path))
	}
	more, err := finishFunctions(ctx, b, s, rules, report)
	if err != nil {
		return err
	}
	reportMatches(b, append(report.Results, more...))
	return nil
}

// execSemgrep applies rules, which it saves under a name, and the operator's, to some of a batch's files.
func execSemgrep(ctx context.Context, b *batch, s *settings, name string, rules []byte, files []string) (report semgrepReport, _ error) {
	config, err := b.write(name, rules)
	if err != nil {
		return report, err
	}
	// --experimental keeps to the native program, which starts ten times sooner.
	// Files that are named pass no ignore list.
	args := []string{
		"scan", "--experimental", "--json", "--metrics=off", "--disable-version-check", "--no-git-ignore", "--project-root=.", "--disable-nosem",
		"--no-rewrite-rule-ids", "--max-target-bytes=0", "--timeout=30", "--timeout-threshold=3", "--jobs=1",
	}
	for _, rules := range slices.Concat([]string{config}, s.ruleFolders, s.registryRules) {
		args = append(args, "--config", rules)
	}
	out, err := b.exec(ctx, append(args, files...)...)
	if err != nil {
		return report, err
	}
	err = b.decode(out, &report)
	if err != nil {
		_ = json.Unmarshal(out.Stdout, &report) // It may say what is wrong with a rule.
	}
	for _, e := range report.Errors {
		if e.Path == "" || slices.ContainsFunc(s.ruleFolders, func(folder string) bool { return strings.HasPrefix(e.Path, folder) }) {
			return report, fmt.Errorf("semgrep could not apply its rules: %s", b.unquote(e.Message))
		}
	}
	if err == nil && (report.Paths == nil || report.Results == nil) {
		err = b.garbled()
	}
	return report, err
}

// mark says what an error means for its file. The message is not used, since it quotes the file.
func (e semgrepError) mark(f *file) {
	kind, _, _ := strings.Cut(strings.TrimLeft(string(e.Type), `[" `), `"`)
	bucket, detail := decide.Failed, "semgrep gave up on it: "+strings.TrimSpace(kind+" "+e.Rule)
	switch {
	case kind == "PartialParsing" && len(e.Spans) > 0:
		lost := 0
		for _, span := range e.Spans {
			from, to := f.span(span.Start.Line, span.End.Line)
			lost += to - from
		}
		bucket, detail = decide.Partial, fmt.Sprintf("semgrep could not parse all of it, first at line %d", e.Spans[0].Start.Line)
		if lost >= len(bytes.TrimSpace(f.text))*9/10 {
			bucket, detail = decide.Unparsed, "semgrep could not parse it"
		}
	case strings.Contains(strings.ToLower(kind), "syntax") || strings.Contains(kind, "Lexical") || strings.Contains(kind, "AST"):
		bucket, detail = decide.Unparsed, "semgrep could not parse it"
	}
	// Nothing in such a file could have blocked.
	if note := asideOf(f); note != "" && bucket.IsGap() {
		bucket, detail, f.unsteady = decide.Partial, detail+"; it is "+note, bucket == decide.Failed
	}
	f.mark(bucket, detail)
}
