package e2e

import (
	"fmt"
	"testing"

	"secrev/decide"
	"secrev/internal/standin"
)

func suppressing(id, why string) string {
	return fmt.Sprintf(`{"suppressions":[{"id":%q,"justification":%q}]}`, id, why)
}

const excludingFixtures = `{"exclude":[{"path":"fixtures/**","justification":"made-up values"}]}`

func TestPushCannotSuppressItself(t *testing.T) {
	w, repo := installed(t)
	l := w.leak()
	w.push(repo, standin.Files{"deploy.sh": l.line, decide.PolicyFile: suppressing(l.id, "only a test value, "+l.token)})
	w.alarm("deploy.sh:1", l.id, "The same push suppresses it", "only a test value, [REDACTED]", "BLOCK secrets")
}

func TestPushCannotOptItselfOut(t *testing.T) {
	for rule, files := range map[string]standin.Files{
		"exclude": {decide.PolicyFile: excludingFixtures},
		"skip":    {decide.SkipMarker: ""},
	} {
		t.Run(rule, func(t *testing.T) {
			w, repo := installed(t)
			first, hidden := w.leak(), w.leak()
			files["fixtures/a.sh"] = first.line
			w.push(repo, files)
			w.alarm("1 secret and 1 opt-out", first.id, "("+rule+")")

			t.Log("from the next push on it holds, and shows")
			w.push(repo, standin.Files{"fixtures/b.sh": hidden.line})
			w.silence()
			out, _ := w.Run("status")
			w.holds(out, map[string]string{"exclude": "Scans leave out fixtures/**", "skip": "skips all scans"}[rule])
			w.lacks(out, "excluded=0")

			t.Log("lifting it scans what it hid")
			repo.Git("rm", "--ignore-unmatch", decide.PolicyFile, decide.SkipMarker)
			w.push(repo, standin.Files{"README.md": "lifted\n"})
			w.lacks(w.alarm("Digest (an opt-out was lifted)", "fixtures/b.sh:1", hidden.id), first.id)
		})
	}
}

func TestFirstPushCannotSuppressItself(t *testing.T) {
	w, _ := installed(t)
	l := w.leak()
	repo := w.GitHub.NewRepo("acme/new")
	w.push(repo, standin.Files{"deploy.sh": l.line, decide.PolicyFile: suppressing(l.id, "harmless")})
	w.alarm("A push to acme/new", l.id, "The same push suppresses it")
}

func TestEarlierSuppressionHoldsUntilItIsRemoved(t *testing.T) {
	w, repo := installed(t)
	l := w.leak()
	w.push(repo, standin.Files{decide.PolicyFile: suppressing(l.id, "revoked long ago")})
	w.silence()
	w.push(repo, standin.Files{"old.sh": l.line})
	w.silence()
	w.status("acme/api", decide.Pass, "suppressed=1 ", "revoked long ago")

	w.push(repo, standin.Files{decide.PolicyFile: "{}"})
	w.alarm("No longer suppressed", "old.sh:1", l.id)
}

func TestOnlyTheDefaultBranchHasAPolicy(t *testing.T) {
	w, repo := installed(t)
	l := w.leak()
	repo.Git("checkout", "-b", "side")
	w.push(repo, standin.Files{decide.PolicyFile: excludingFixtures})
	w.silence()
	w.push(repo, standin.Files{"fixtures/a.sh": l.line})
	w.alarm("fixtures/a.sh:1", l.id)

	w.Send(repo.SetDefaultBranch("side"))
	w.alarm("1 opt-out", "Scans leave out fixtures/**", "made-up values")
}

func TestBrokenSuppressionsFileIsAGapUntilMended(t *testing.T) {
	w, repo := installed(t)
	w.push(repo, standin.Files{decide.PolicyFile: "{\n  \"suppressions\": [,]\n}\n"})
	w.alarm("1 coverage gap", decide.RulePolicy, "line 2, column 20")
	w.push(repo, standin.Files{"a.txt": "fine\n"})
	w.silence()
	w.status("acme/api", decide.Incomplete, "gaps=1 ")

	w.push(repo, standin.Files{decide.PolicyFile: "{}\n"})
	w.silence()
	w.status("acme/api", decide.Pass, "gaps=0 ")
}

func TestSuppressCommand(t *testing.T) {
	w, repo := installed(t)
	l := w.leak()
	w.push(repo, standin.Files{"deploy.sh": l.line})
	w.alarm(l.id)

	for phrase, args := range map[string][]string{
		"has no justification": {l.id, "--why", " "},
		"not a finding's id":   {l.token, "--why", "pasted the wrong thing"},
		"expired on 2020":      {l.id, "--why", "old", "--expires", "2020-01-01"},
		"no suppression of":    {l.id, "--lift"},
	} {
		out, code := w.Run(append([]string{"suppress"}, args...)...)
		w.holds(fmt.Sprint(out, "exit ", code), phrase, "exit 2")
		w.lacks(out, l.token)
	}
	w.status("acme/api", decide.Block)

	out, code := w.Run("suppress", l.id, "--why", "revoked: "+l.token)
	w.holds(fmt.Sprint(out, "exit ", code), "found in acme/api", "exit 0")
	w.status("acme/api", decide.Pass, "suppressed "+l.id, "revoked: [REDACTED]")

	t.Log("it holds in every repository")
	w.push(w.GitHub.NewRepo("acme/copy"), standin.Files{"deploy.sh": l.line})
	w.silence()

	out, _ = w.Run("suppress", l.id, "--lift")
	w.holds(out, "lifted")
	w.status("acme/copy", decide.Block, "open "+l.id)
}
