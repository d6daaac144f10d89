package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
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

func prepareSource(f *file) {
	extension := path.Ext(f.name)
	stem := strings.TrimSuffix(f.name, extension)
	// semgrep skips a.min.js and a.d.ts even when it is given them by name.
	if strings.HasSuffix(stem, ".min") || strings.HasSuffix(stem, ".d") {
		stem += "_"
	}
	f.name = stem + strings.ToLower(extension)
	for _, l := range languages {
		if extension := path.Ext(f.name); f.kinds&l.kind != 0 && (extension == ".cts" || extension == ".mts") {
			f.name += ".ts"
		} else if f.kinds&l.kind != 0 && l.extensions != nil && !slices.Contains(l.extensions, extension) {
			f.name += l.extensions[0]
		}
	}
	// A lone carriage return ends a comment for Python, Node and Java, and not for semgrep.
	if bytes.Count(f.text, []byte("\r")) > bytes.Count(f.text, []byte("\r\n")) {
		f.text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(f.text)))
	}
	setBundleAside(f)
}

type semgrepReport struct {
	Results []semgrepResult
	Errors  []semgrepError
	Paths   *struct{ Scanned []string }
	Time    struct {
		// Unfinished has the functions in which it stopped following data, and gave no error.
		Unfinished []struct {
			Location struct {
				Path  string
				Start position
			}
		} `json:"fixpoint_timeouts"`
	}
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
	config, err := b.write("rules.json", rules)
	if err != nil {
		return err
	}
	// --experimental keeps to the native program, which starts ten times sooner.
	// Files that are named pass no ignore list.
	args := []string{
		"scan", "--experimental", "--json", "--metrics=off", "--disable-version-check", "--no-git-ignore", "--disable-nosem",
		"--no-rewrite-rule-ids", "--max-target-bytes=0", "--timeout=30", "--timeout-threshold=3", "--jobs=1",
	}
	for _, rules := range slices.Concat([]string{config}, s.ruleFolders, s.registryRules) {
		args = append(args, "--config", rules)
	}
	out, err := b.exec(ctx, append(args, b.args()...)...)
	if err != nil {
		return err
	}
	var report semgrepReport
	err = b.decode(out, &report)
	if err != nil {
		_ = json.Unmarshal(out.Stdout, &report) // It may say what is wrong with a rule.
	}
	for _, e := range report.Errors {
		if e.Path == "" || slices.ContainsFunc(s.ruleFolders, func(folder string) bool { return strings.HasPrefix(e.Path, folder) }) {
			return fmt.Errorf("semgrep could not apply its rules: %s", b.unquote(e.Message))
		}
	}
	if err != nil {
		return err
	} else if report.Paths == nil || report.Results == nil {
		return b.garbled()
	}
	for _, name := range report.Paths.Scanned {
		b.file(name).mark(decide.Checked, "")
	}
	for _, e := range report.Errors {
		e.mark(b.file(e.Path))
	}
	for _, function := range report.Time.Unfinished {
		if f := b.file(function.Location.Path); f.bucket != "" {
			f.mark(decide.Partial, fmt.Sprintf("semgrep ran out of time to follow data, at line %d", function.Location.Start.Line))
			f.unsteady = true
		}
	}
	reportMatches(b, report.Results)
	return nil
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
