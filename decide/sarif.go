package decide

import (
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"strings"
)

type object = map[string]any

// WriteSARIF renders the result as a SARIF 2.1.0 log. Each place of a finding
// is one result, since viewers show only a result's first location. The verdict
// and coverage are properties of the run, and a gap makes it unsuccessful.
func (r Result) WriteSARIF(w io.Writer, version string) error {
	log := SARIFHead()
	log["runs"] = []object{r.SARIFRun(version, nil)}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(log)
}

// SARIFHead returns a SARIF log without its runs.
func SARIFHead() map[string]any {
	return object{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0"}
}

// SARIFRun returns the run of WriteSARIF, for a log of several. Each doubt makes it unsuccessful too.
func (r Result) SARIFRun(version string, doubts []string) map[string]any {
	rules, results, notifications := []sarifRule{}, []sarifResult{}, []object{}
	ruleIndex := map[string]int{}
	for _, f := range r.Findings {
		id := f.sarifRuleID()
		if _, known := ruleIndex[id]; !known {
			// Findings come worst first, so the first speaks for its rule.
			ruleIndex[id], rules = len(rules), append(rules, f.sarifRule())
		}
		for _, at := range f.Places {
			results = append(results, f.sarifResult(at, ruleIndex[id]))
		}
		if f.OpenGap() {
			notifications = append(notifications, object{"level": "error", "message": sarifText(f.Title + ": " + f.Where() + " (" + f.ID + ")")})
		}
	}
	examined := Examined(r.Coverage, true) == Pass || r.Verdict == Empty
	if !examined {
		notifications = append(notifications, object{"level": "error", "message": sarifText("Nothing was examined in " + r.Scope)})
	}
	for _, doubt := range doubts {
		notifications = append(notifications, object{"level": "error", "message": sarifText(doubt)})
	}
	return object{
		"tool":    object{"driver": object{"name": "secrev", "version": version, "rules": rules}},
		"results": results,
		"invocations": []object{{
			"executionSuccessful": len(notifications) == 0, "exitCode": r.Verdict.ExitCode(), "toolExecutionNotifications": notifications,
		}},
		"properties": object{
			"verdict": r.Verdict, "scope": r.Scope, "coverage": r.Coverage, "unclaimed": r.Unclaimed, "counts": Count(r.Findings), "policy": r.Policy,
		},
	}
}

var sarifEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// sarifText keeps outside text from being read as a link or a placeholder, and
// within the length that GitHub takes.
func sarifText(text string) sarifMessage {
	const most = 480 // Runes, each of which escaping may double.
	if text = Printable(text); len(text) > most {
		runes := []rune(text)
		text = string(runes[:min(len(runes), most)])
	}
	return sarifMessage{sarifEscapes.Replace(text)}
}

// sarifRuleID has the severity in it, because GitHub takes a result's severity from its rule.
func (f Finding) sarifRuleID() string {
	if f.Kind == Gap {
		return "gap/" + f.Rule
	}
	return strings.Join(f.Scanners[:min(len(f.Scanners), 1)], "") + "/" + f.Rule + "/" + string(f.Severity)
}

var sarifScores = map[Severity]string{High: "8.0", Medium: "5.5", Low: "2.0"}

func (f Finding) sarifRule() sarifRule {
	title, help := f.Title, cmp.Or(f.Advice, f.Title)
	if f.Evidence == Model {
		title = f.Rule + ", as judged by a model"
		help = title
	}
	rule := sarifRule{ID: f.sarifRuleID(), Short: sarifText(title), Full: sarifText(title), Help: sarifText(help)}
	rule.Properties.Tags = append([]string{"security", string(f.Evidence)}, f.CWE...)
	if f.Kind != Gap {
		rule.Properties.Score = cmp.Or(sarifScores[f.Severity], "9.5")
	}
	return rule
}

func (f Finding) sarifResult(at Place, ruleIndex int) sarifResult {
	result := sarifResult{
		RuleID: f.sarifRuleID(), RuleIndex: ruleIndex, Level: "note",
		Message:    sarifText(f.Title + " in " + cmp.Or(at.InCommit(), "the scan") + ", " + f.ID + " (" + f.rating() + ")"),
		Properties: sarifProperties{f.Blocking, at.Commit, f.Evidence, f.ID, f.Severity, f.Status},
	}
	if f.canBlock() && !f.Preexisting {
		result.Level = "error"
	} else if f.Kind == Gap {
		result.Level = "warning"
	}
	// GitHub drops a result with no file, so a message or a commit stands at the root.
	location := &result.Locations[0].Physical
	location.Artifact.URI = strings.ReplaceAll((&url.URL{Path: cmp.Or(at.Path, ".")}).EscapedPath(), ":", "%3A")
	if at.Line > 0 && at.Within == "" {
		location.Region = &sarifRegion{sarifMessage{at.Excerpt}, at.Line}
	}
	result.Fingerprints.ID, result.Partial.Line = f.ID, ID(f.Kind, f.ID, at.Path, at.Within)
	if at.Preexisting {
		result.Baseline = "unchanged"
	}
	if f.Suppression != nil {
		result.Suppressions = []object{{"kind": "external", "status": "accepted", "justification": f.Suppression.Justification}}
	}
	return result
}
