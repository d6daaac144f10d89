package tools

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"secrev/decide"
)

const quoteThroughEnv = `pass the value through env, and use it as "$NAME"`

// These two are the cases of an audit that are nearly always right.
var (
	injectedText = flaw{"workflow-injection", decide.High, "CWE-94", "text that an outsider writes is pasted into a script", quoteThroughEnv, ""}
	outsideCode  = flaw{"workflow-runs-fork", decide.High, "CWE-829", "a pull request's code runs with the repository's secrets",
		"use the pull_request trigger, or do not check out the pull request's head", ""}
)

var zizmorFlaws = []flaw{
	{"workflow-expansion", decide.Low, "CWE-94", "an expression is pasted into a script", quoteThroughEnv, "template-injection"},
	{"workflow-trigger", decide.Medium, "CWE-829", "outsiders can start a workflow that has secrets",
		"make sure that it runs nothing that they wrote", "dangerous-triggers"},
	{"workflow-environment", decide.Medium, "CWE-94", "a step lets its input set the environment of later steps",
		"pass values as step outputs", "github-env insecure-commands"},
	{"workflow-condition", decide.Medium, "CWE-863", "a condition can be met by someone it should keep out",
		"compare exactly, and test the event's author, not github.actor", "bot-conditions unsound-condition unsound-contains"},
	{"workflow-password", decide.Medium, "CWE-798", "a registry password is written in the workflow",
		"move it to a secret", "hardcoded-container-credentials"},
	{"workflow-permissions", decide.Low, "CWE-250", "every job gets a token that can write",
		"grant permissions to the jobs that need them", "excessive-permissions"},
	{"unpinned-action", decide.Low, "CWE-829", "a third party's action is named by a tag, which can be moved",
		"pin it to a commit", "unpinned-uses"},
}

// zizmorNoise are the audits that fire on nearly every workflow, or are not about security.
const zizmorNoise = "artipacked unpinned-images superfluous-actions use-trusted-publishing obfuscation misfeature self-repository adhoc-packages"

var (
	outsiderText = pattern(`(?i)\bgithub\.(head_ref|event\.(` +
		`(issue|pull_request|discussion)\.(title|body)|(comment|review|review_comment|answer)\.body|pages\W.*page_name|` +
		`pull_request\.head\.(ref|label|repo\.(default_branch|description|homepage))|` +
		`(workflow_run\.)?(head_commit|commits\W+\d*)\W+(message|(author|committer)\.(name|email))|` +
		`workflow_run\.(head_branch|display_title|pull_requests\W+\d*\W*head\.ref)))\b`)
	indexedKey  = pattern(`\[\s*'([\w-]+)'\s*\]`)
	forkHead    = pattern(`pull_request\.(head\.(sha|ref)|merge_commit_sha)|\bhead_ref\b|refs/pull/`)
	trustedOnly = pattern(`label|\.login|author_association|head\.repo\.|\.merged\b`)
	contextName = pattern(`\b(github|inputs|env|matrix|needs|steps|vars)\.[\w.-]+`)
	actionName  = pattern(`[\w.-]+/[\w./-]+`)
)

// reportAudit rates one of zizmor's findings, and adds it to the file unless it is noise.
func reportAudit(f *file, finding zizmorFinding, at zizmorLocation) {
	span, workflow, job := at.Concrete.Location.Span, firstDocument(f), ""
	to := min(max(span.End, 0), len(f.text))
	code := f.survey().Redact(min(max(span.Start, 0), to), to)
	if route := at.Symbolic.Route.Route; len(route) > 1 && route[0].Key == "jobs" {
		job = route[1].Key
	}
	name := nodeAt(workflow, "name").Value
	eachPair(nodeAt(workflow, "jobs"), func(first, _ *yaml.Node) { name = cmp.Or(name, job, first.Value) })
	r := resource{line: at.Concrete.Location.Start.Row + 1, address: job, identity: []string{name, job}}
	w, rated := flawOf(zizmorFlaws, finding.Ident)
	if !rated {
		w = flaw{name: finding.Ident, severity: decide.Low, title: finding.Desc}
	}
	kept := !slices.Contains(strings.Fields(zizmorNoise), finding.Ident) && finding.Determinations.Severity != "Informational"
	switch finding.Ident {
	case "template-injection":
		code = indexedKey().ReplaceAllString(code, ".$1")
		if kept = finding.Determinations.Confidence == "High"; outsiderText().MatchString(code) {
			w, code, kept = injectedText, outsiderText().FindString(code), true
		} else {
			code = contextName().FindString(code)
		}
		r.address, r.identity = strings.TrimPrefix(job+": "+code, ": "), append(r.identity, strings.ToLower(code))
	case "dangerous-triggers":
		if r.address = "on"; runsFork(workflow) {
			w = outsideCode
		}
	case "excessive-permissions":
		kept = finding.Determinations.Severity == "High"
	case "unpinned-uses": // An action is one finding, wherever it is used.
		action := actionName().FindString(code)
		r.address, r.identity = action, []string{action}
		kept = !strings.HasPrefix(action, "actions/") && !strings.HasPrefix(action, "github/")
	}
	if kept {
		f.reportFlaw(w, finding.Ident, r, excuseOfWorkflow(f))
	}
}

// runsFork reports whether a pull_request_target workflow has a job that checks
// out the pull request and then runs a command, with no approval before it.
func runsFork(workflow *yaml.Node) (runs bool) {
	on := nodeAt(workflow, "on")
	if !slices.ContainsFunc(append([]*yaml.Node{on}, on.Content...), func(n *yaml.Node) bool { return n.Value == "pull_request_target" }) {
		return false
	}
	eachPair(nodeAt(workflow, "jobs"), func(_, job *yaml.Node) {
		if nodeAt(job, "environment").Kind != 0 || trustedOnly().MatchString(nodeAt(job, "if").Value) {
			return
		}
		fetched := false
		for _, step := range nodeAt(job, "steps").Content {
			uses := nodeAt(step, "uses").Value
			runs = runs || fetched && (nodeAt(step, "run").Kind != 0 || strings.HasPrefix(uses, "./"))
			fetched = fetched || strings.HasPrefix(uses, "actions/checkout@") && forkHead().MatchString(nodeAt(step, "with", "ref").Value)
		}
	})
	return runs
}
