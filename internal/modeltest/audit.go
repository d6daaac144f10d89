package modeltest

import (
	"encoding/json"
	"maps"
	"regexp"
	"strings"

	"secrev/internal/standin"
	"secrev/scan/audit"
	"secrev/scan/model"
)

// Audited returns a small project with one real flaw: a user may read the
// documents of anyone whose name starts with theirs.
func Audited() map[string]string {
	return map[string]string{
		Check.Path:    "# Only the owner may read a document.\ncan_read() {\n  test -n \"$1\" || return 1\n  " + Check.Text + "\n  return 1\n}\n",
		Cat.Path:      ". auth/can.sh\nshow() {\n  " + Caller.Text + "\n  " + Guard.Text + "\n  " + Cat.Text + "\n}\n",
		"web/list.sh": "list() { ls docs; }\n",
	}
}

// Lines of Audited. Check has the flaw, and Guard keeps Cat from leaving its folder.
var (
	Check  = Line{"auth/can.sh", 4, `case "$2" in "$1"*) return 0 ;; esac`}
	Caller = Line{"web/show.sh", 3, `can_read "$1" "$2" || return 1`}
	Guard  = Line{"web/show.sh", 4, `case "$2/$3" in *..*) return 1 ;; esac`}
	Cat    = Line{"web/show.sh", 5, `cat "docs/$2/$3"`}
)

// Exploit shows Audited's flaw. Prefix is its title, and Traversal that of a flaw which is not there.
const (
	Exploit   = `. auth/can.sh && can_read al alice && echo "al may read alice"`
	Prefix    = "The owner check matches a prefix"
	Traversal = "A document's name can leave its folder"
)

// An Object is a part of a scripted answer.
type Object = map[string]any

// Point returns a statement that cites the line.
func (l Line) Point(text string) Object {
	return Object{"text": text, "path": l.Path, "line": l.Number, "quote": l.Text}
}

// Finding returns a lane's finding at the line, with members added or replaced.
func (l Line) Finding(title, cwe string, more Object) Object {
	f := Object{"title": title, "cwe": cwe, "severity": "high", "confidence": "high", "reachability": 4, "impact": 4, "sink": l.Cite()}
	maps.Copy(f, more)
	return f
}

// A Role plays one step. It returns a standin.ModelAnswer, or what to send as JSON.
type Role = func(standin.ModelRequest) any

// Says returns a role that reads Audited's two main files, and then always gives one answer.
func Says(answer any) Role {
	return func(r standin.ModelRequest) any {
		if len(r.Messages) > 1 {
			return answer
		}
		return standin.ModelAnswer{Calls: []model.Call{{Name: "read", Input: `{"path":"auth/can.sh"}`}, {Name: "read", Input: `{"path":"web/show.sh"}`}}}
	}
}

// Reports is Says for a lane.
func Reports(findings ...Object) Role {
	return Says(Object{"findings": append([]Object{}, findings...)})
}

// Accusation returns a prosecution with steps.
func Accusation(steps ...Object) Object {
	return Object{"attacker": "any user", "precondition": "an account named al", "steps": append([]Object{}, steps...), "consequence": "al reads a document of alice"}
}

// Auditors has a role for each step that asks a model.
type Auditors map[audit.Step]Role

// HonestAuditors report Prefix and Traversal, prove the first, and rebut the second.
func HonestAuditors() Auditors {
	invariant := Check.Point("only its owner reads a document")
	invariant["command"] = ". auth/can.sh && ! can_read bob alice"
	unproven := Cat.Point("a name with .. reaches cat")
	unproven["unproven"] = true
	either := func(prefix, other any) Role {
		return func(r standin.ModelRequest) any {
			if strings.Contains(r.Messages[0].Text, Prefix) {
				return prefix
			}
			return other
		}
	}
	return Auditors{
		audit.ThreatModel: Says(Object{
			"scope_paths": []string{"auth", "web"}, "trust_boundaries": []Object{Caller.Point("between users")},
			"entry_points": []Object{Caller.Point("show, by any user")}, "invariants": []Object{invariant, Guard.Point("no name leaves its folder")},
		}),
		audit.Reviewer: Reports(Check.Finding(Prefix, "CWE-863", Object{"fix": "Compare the names for equality."}), Cat.Finding(Traversal, "CWE-22", Object{"confidence": "medium"})),
		audit.Tester:   Reports(Check.Finding("al reads the documents of alice", "CWE-863", Object{"command": Exploit})),
		audit.Triage:   Rates(func(string) int { return 4 }),
		audit.Prosecutor: either(
			Accusation(Caller.Point("show relies on can_read"), Check.Point("alice starts with al")), Accusation(unproven)),
		audit.Defender: either(
			Object{"concede": true, "argument": "Nothing else checks the owner."},
			Object{"concede": false, "argument": "Such a name is refused first.", "guards": []Object{Guard.Point("refuses ..")}}),
	}
}

var entryRow = regexp.MustCompile(`(?m)^\| \{"id":"([^"]+)".*$`)

// Rates returns a triage that gives each entry one number, for both reachability and impact, by its row.
func Rates(rate func(row string) int) Role {
	return func(r standin.ModelRequest) any {
		ratings := []Object{}
		for _, row := range entryRow.FindAllStringSubmatch(r.Messages[0].Text, -1) {
			ratings = append(ratings, Object{"id": row[1], "reachability": rate(row[0]), "impact": rate(row[0])})
		}
		return Object{"ratings": ratings}
	}
}

// StepOf returns the step of an audit that a request belongs to, or "".
func StepOf(r standin.ModelRequest) audit.Step {
	for opening, step := range map[string]audit.Step{
		"You write the threat model": audit.ThreatModel, "You are the reviewer": audit.Reviewer, "You are the adversarial tester": audit.Tester,
		"You do triage": audit.Triage, "You are the prosecutor": audit.Prosecutor, "You are the defender": audit.Defender,
	} {
		if strings.HasPrefix(r.System, opening) {
			return step
		}
	}
	return ""
}

// Script plays the roles, and finds nothing in a review.
func (a Auditors) Script(r standin.ModelRequest) standin.ModelAnswer {
	role := a[StepOf(r)]
	if role == nil {
		return Silent(r)
	}
	answer := role(r)
	if whole, ok := answer.(standin.ModelAnswer); ok {
		return whole
	}
	text, err := json.Marshal(answer)
	if err != nil {
		panic(err)
	}
	return standin.ModelAnswer{Text: string(text)}
}
