package deep

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"secrev"
	"secrev/scan/deep/shown"
	"secrev/scan/model"
	"secrev/scan/proof"
)

//go:embed prompts/*.md
var promptFiles embed.FS

// passes names the prompt of each class of flaw.
var passes = []string{"pass-access", "pass-data", "pass-logic"}

var prompts = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	names, _ := fs.Glob(promptFiles, "prompts/*.md") // What is embedded can be read.
	for _, name := range names {
		text, _ := promptFiles.ReadFile(name)
		all[strings.TrimSuffix(strings.TrimPrefix(name, "prompts/"), ".md")] = string(text)
	}
	return all
})

// method changes with all that decides what a model is asked and how its answer is read.
var method = sync.OnceValue(func() string { return keyOf("method", recordForm, prompts(), shown.Tools, secrev.FindingSchema) })

// Version changes whenever the same models could be asked in another way.
func Version() string { return method() }

func prompt(name string) string { return prompts()[name] }

// detection returns one pass's conversation. The passes differ only in their last words.
func (j *job) detection(pieces []piece, pass string) Conversation {
	var shared strings.Builder
	for _, p := range pieces {
		shared.WriteString(p.String() + j.change.describe(p.Part) + j.hintsFor(p))
	}
	return Conversation{
		Stage: Detect, Provider: j.Detector, Tree: j.tree, System: prompt("detect") + "\n" + prompt("ground"),
		Question: model.Message{Shared: shared.String() + j.change.deletions(), Text: prompt(pass)},
	}
}

func (j *job) hintsFor(p piece) string {
	var rows string
	for _, f := range p.unit.hints {
		if line := f.First().Line; line == 0 || p.First <= line && line <= p.Last {
			rows += shown.Row(fmt.Sprint("line ", line), clip(j.tree.Redact(strings.Join(f.CWE, " ")+" "+f.Title)))
		}
	}
	if rows == "" {
		return ""
	}
	return shown.Fence(fmt.Sprintf(`hints="%s"`, p.Name), rows)
}

// A verifier is shown the code around each citation, in up to maxViews parts of viewBytes.
const (
	viewBytes = 12 << 10
	maxViews  = 5
)

// verification returns the conversation on a candidate, with parts of about size bytes.
func (j *job) verification(ctx context.Context, u *unit, c *candidate, size int) Conversation {
	var shared, rows strings.Builder
	var views []shown.Part
	show := func(f *shown.File, line int) {
		for _, v := range views {
			if v.File == f && v.First <= max(line, 1) && line <= v.Last {
				return
			}
		}
		if f == nil || f.Text == "" || len(views) == maxViews {
			return
		}
		view := f.Around(line, size)
		if len(f.Text) <= size {
			view = f.Whole()
		}
		if text := view.String(); len(text) <= 2*batchBytes {
			views = append(views, view)
			shared.WriteString(text + j.change.describe(view))
		}
	}
	code := j.tree.Code()
	for _, claim := range c.Claims {
		for _, cited := range claim.Citations() {
			show(j.tree.Named(cited.File()), lineOf(ctx, code, cited))
		}
		text, _ := json.Marshal(claim) // It came from JSON.
		rows.WriteString(shown.Row("", string(text)))
	}
	if len(views) == 0 {
		show(u.File, 1)
	}
	return Conversation{
		Stage: Verify, Provider: j.Verifier, Tree: j.tree, System: prompt("verify") + "\n" + prompt("ground"),
		Question: model.Message{Shared: shared.String() + j.change.deletions(), Text: shown.Fence("candidate", rows.String()) + prompt("verdict")},
	}
}

// lineOf returns where a quote is, or else where it is said to be.
func lineOf(ctx context.Context, code *proof.Code, cited proof.Citation) int {
	if at, found := code.Find(ctx, cited); found {
		return at.Line
	}
	return int(cited.Line)
}
