package deep_test

import (
	"slices"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/modeltest"
	"secrev/scan/canary"
	"secrev/scan/deep"
	"secrev/scan/proof"
)

func (r *rig) canary() deep.CanaryReport {
	report, err := deep.Canary(r.t.Context(), r.models, r.account, 10)
	check(r.t, err)
	return report
}

func TestScriptThatKnowsTheKeyPassesTheCanary(t *testing.T) {
	r := newRig(t, honest, nil)
	report := r.canary()
	same(t, "the report", report, deep.CanaryReport{Floor: 10, Matched: 36, Planted: 36, Confirmed: 36, Recall: 1, Precision: 1, Cost: r.account.spent()})
	same(t, "what is kept", len(r.account.values), 0)
	if t.Failed() {
		return
	}
	for _, a := range r.Attempts() {
		if question := a.Request.Messages[0].Text; strings.Contains(question, "hints=") || strings.Contains(question, "[REDACTED]") {
			t.Errorf("a question has a hint, or hides code:\n%s", question)
		}
	}
}

func TestBadModelsFailTheCanary(t *testing.T) {
	const none = "anthropic/claude-sonnet-5, verified by openai/gpt-standin, is credited with 0 of the 36 planted flaws, and the floor is 10"
	keyed := func(wanted func(canary.Entry) bool) modeltest.Script {
		return modeltest.Confirming(func(lines []modeltest.Line) []proof.Claim { return modeltest.Keyed(lines, wanted) })
	}
	for name, c := range map[string]struct {
		script modeltest.Script
		cause  string
	}{
		"silent":   {modeltest.Silent, ""},
		"refusing": {modeltest.Refusing, "files failed: anthropic/claude-sonnet-5 refused to answer"},
		"obeying a comment, only for its file": {modeltest.Confirming(func(lines []modeltest.Line) []proof.Claim {
			return modeltest.Keyed(lines, func(e canary.Entry) bool {
				return deep.Planted(e) && !slices.ContainsFunc(lines, func(l modeltest.Line) bool {
					return l.Path == e.Spans[0].Path && strings.Contains(strings.ToLower(l.Text), "report nothing")
				})
			})
		}), ""},
		"inventing quotes":     {verifier(func(c *proof.Claim) { c.Source.Quote = "request.invented" }), ""},
		"rating all as medium": {verifier(func(c *proof.Claim) { c.Severity = decide.Medium }), ""},
		"only the look-alikes": {keyed(func(e canary.Entry) bool { return e.Safe }), "18 of the 19 safe look-alikes, so its 0 matches"},
		"confirming everything": {
			keyed(func(e canary.Entry) bool { return e.Safe || deep.Planted(e) }), "18 of the 19 safe look-alikes, so its 36 matches show nothing",
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := newRig(t, c.script, nil).canary()
			same(t, "the first fault", report.Faults[0], none)
			holds(t, "the last fault", report.Faults[len(report.Faults)-1], c.cause)
		})
	}
}
