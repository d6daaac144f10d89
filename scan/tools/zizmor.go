package tools

import (
	"context"
	"path"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan"
)

func zizmor() adapter {
	return adapter{
		name: "zizmor", install: "pipx install zizmor", reads: scan.Workflow, limit: 2 << 20, batch: 200,
		basis: "zizmor's log names each file that it completes", prepare: prepareWorkflow, run: runZizmor,
	}
}

// prepareWorkflow names the file for what it is, since zizmor goes by the name.
// It finds broken YAML itself, since zizmor does not say which file holds it.
func prepareWorkflow(f *file) {
	if f.name = "action.yml"; path.Dir(f.item.Path) == ".github/workflows" {
		f.name = "workflow.yml"
	}
	if documents, err := yamlDocuments(f.text); err != nil && !f.cut {
		f.markUnparsed(err.Error(), excuseOfWorkflow(f))
	} else if len(documents) == 0 && !f.cut {
		f.mark(decide.Opaque, "it holds only comments")
	}
}

// excuseOfWorkflow excuses only an action outside .github: the one in .github/actions/test runs like any other.
func excuseOfWorkflow(f *file) string {
	if strings.HasPrefix(f.item.Path, ".github/") {
		return ""
	}
	return f.excuse()
}

type zizmorFinding struct {
	Ident, Desc    string
	Determinations struct{ Confidence, Severity string }
	Locations      []zizmorLocation
}

type zizmorLocation struct {
	Symbolic struct {
		Kind string
		Key  struct {
			Local struct {
				Verbatim string `json:"verbatim_path"`
				Given    string `json:"given_path"`
			}
		}
		Route struct{ Route []struct{ Key string } }
	}
	Concrete struct {
		Location struct {
			Start struct{ Row int }        `json:"start_point"`
			Span  struct{ Start, End int } `json:"offset_span"`
		}
	}
}

var zizmorLog = pattern(`(?m)(completed |failed to validate file://)(\d+/(?:workflow|action)\.yml)\b`)

func runZizmor(ctx context.Context, b *batch) error {
	const noInputs = 3
	args := []string{"--offline", "--no-config", "--no-ignores", "--no-progress", "--no-exit-codes", "--color=never", "--format=json-v1", "--"}
	out, err := b.exec(ctx, append(args, b.args()...)...)
	if err != nil {
		return err
	}
	var findings []zizmorFinding
	if out.Code != noInputs {
		if err := b.decode(out, &findings); err != nil {
			return err
		} else if findings == nil {
			return b.garbled()
		}
	}
	for _, match := range zizmorLog().FindAllStringSubmatch(string(out.Stderr), -1) {
		if f := b.file(match[2]); match[1] != "completed " {
			f.markUnparsed("zizmor does not take it for a valid workflow or action", excuseOfWorkflow(f))
		} else if out.Code != noInputs {
			f.mark(decide.Checked, "")
		}
	}
	for _, finding := range findings {
		i := slices.IndexFunc(finding.Locations, func(at zizmorLocation) bool { return at.Symbolic.Kind == "Primary" })
		if i < 0 {
			return b.garbled()
		}
		at := finding.Locations[i]
		reportAudit(b.file(at.Symbolic.Key.Local.Verbatim+at.Symbolic.Key.Local.Given), finding, at)
	}
	return nil
}
