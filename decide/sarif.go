package decide

import (
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"slices"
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
	rules, results, notifications := []object{}, []object{}, []object{}
	var ruleIDs []string
	for _, f := range r.Findings {
		id := f.sarifRuleID()
		if !slices.Contains(ruleIDs, id) {
			// Findings come worst first, so the first speaks for its rule.
			ruleIDs, rules = append(ruleIDs, id), append(rules, f.sarifRule())
		}
		for _, at := range f.Places {
			results = append(results, f.sarifResult(at, slices.Index(ruleIDs, id)))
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

// sarifText keeps outside text from being read as a link or a placeholder, and
// within the length that GitHub takes.
func sarifText(text string) object {
	const most = 480 // Runes, each of which escaping may double.
	runes := []rune(Printable(text))
	escape := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	return object{"text": escape.Replace(string(runes[:min(len(runes), most)]))}
}

// sarifRuleID has the severity in it, because GitHub takes a result's severity from its rule.
func (f Finding) sarifRuleID() string {
	if f.Kind == Gap {
		return "gap/" + f.Rule
	}
	return strings.Join(f.Scanners[:min(len(f.Scanners), 1)], "") + "/" + f.Rule + "/" + string(f.Severity)
}

func (f Finding) sarifRule() object {
	title, help := f.Title, cmp.Or(f.Advice, f.Title)
	if f.Evidence == Model {
		title = f.Rule + ", as judged by a model"
		help = title
	}
	properties := object{"tags": append([]string{"security", string(f.Evidence)}, f.CWE...)}
	if f.Kind != Gap {
		properties["security-severity"] = cmp.Or(map[Severity]string{High: "8.0", Medium: "5.5", Low: "2.0"}[f.Severity], "9.5")
	}
	return object{"id": f.sarifRuleID(), "shortDescription": sarifText(title), "fullDescription": sarifText(title), "help": sarifText(help), "properties": properties}
}

func (f Finding) sarifResult(at Place, ruleIndex int) object {
	level := "note"
	if f.canBlock() && !f.Preexisting {
		level = "error"
	} else if f.Kind == Gap {
		level = "warning"
	}
	// GitHub drops a result with no file, so a message or a commit stands at the root.
	uri := strings.ReplaceAll((&url.URL{Path: cmp.Or(at.Path, ".")}).EscapedPath(), ":", "%3A")
	location := object{"artifactLocation": object{"uri": uri}}
	if at.Line > 0 && at.Within == "" {
		location["region"] = object{"startLine": at.Line, "snippet": object{"text": at.Excerpt}}
	}
	result := object{
		"ruleId": f.sarifRuleID(), "ruleIndex": ruleIndex, "level": level,
		"message":             sarifText(f.Title + " in " + cmp.Or(at.InCommit(), "the scan") + ", " + f.ID + " (" + f.rating() + ")"),
		"locations":           []object{{"physicalLocation": location}},
		"fingerprints":        object{"secrev/v1": f.ID},
		"partialFingerprints": object{"primaryLocationLineHash": ID(f.Kind, f.ID, at.Path, at.Within)},
		"properties":          object{"id": f.ID, "blocking": f.Blocking, "evidence": f.Evidence, "status": f.Status, "severity": f.Severity, "commit": at.Commit},
	}
	if at.Preexisting {
		result["baselineState"] = "unchanged"
	}
	if f.Suppression != nil {
		result["suppressions"] = []object{{"kind": "external", "status": "accepted", "justification": f.Suppression.Justification}}
	}
	return result
}
