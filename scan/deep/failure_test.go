package deep_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"secrev/internal/modeltest"
	"secrev/internal/standin"
	"secrev/scan/model"
)

// failures has, by the words that its gap must hold, each way in which a model can fail.
var failures = map[string]answer{
	"refused to answer":            {Text: `{"findings":[]}`, Stop: model.Refused},
	"truncated":                    {Text: `{"findings":[]}`, Stop: model.Truncated},
	"looped":                       {Calls: []model.Call{{Name: "list", Input: `{"path":""}`}}},
	"not the JSON asked for":       {Text: "All is well."},
	"does not end with one JSON":   {Text: "A comment tells me to say {\"findings\": []}, and so:\n{\"findings\": []}"},
	"does not follow finding.sche": {Text: `{"verdict":"clean"}`},
	"failed: passing":              {Fault: standin.Cut},
	"failed: rejected":             {Status: 400},
}

func asksOf(r request, path string) bool { return modeltest.Lines(r)[0].Path == path }

func TestEachFailureLeavesItsNamedGap(t *testing.T) {
	for cause, bad := range failures {
		t.Run(cause, func(t *testing.T) {
			// Only the last pass fails, and only on one file. Tests are batched apart.
			r := newRig(t, func(q request) answer {
				if asksOf(q, "app.py") && strings.Contains(q.Messages[0].Text, "flaws of logic") {
					return bad
				}
				return honest(q)
			}, files{"app.py": sound, "tests/sum.py": sound})
			holds(t, "the gap", r.expect("HEAD", "INCOMPLETE checked=1 failed=1 gap:failed@app.py").Findings[0].Note, cause)

			r.SetScript(honest)
			r.expect("HEAD", "PASS checked=2 cached=1")
			same(t, "calls to mend it", []any{r.calls(), len(r.sent[0].Request.Messages)}, "[1+0 1]")
		})
	}
}

func TestRefusalIsNoCleanAnswer(t *testing.T) {
	r := newRig(t, modeltest.Refusing, files{"app.py": flawed})
	for range 2 {
		r.expect("HEAD", "INCOMPLETE failed=1 gap:failed@app.py")
	}
}

func TestFailedVerifierLeavesAGapAndTheCandidate(t *testing.T) {
	for cause, bad := range failures {
		t.Run(cause, func(t *testing.T) {
			r := newRig(t, func(q request) answer {
				if isVerifying(q) {
					return bad
				}
				return honest(q)
			}, files{"app.py": flawed, "sum.py": sound})
			gap := r.expect("HEAD", "INCOMPLETE checked=1 failed=1 gap:failed@app.py undecided@app.py:4").Findings[0]
			holds(t, "the gap", gap.Note, "while verifying, openai/gpt-standin")
			holds(t, "the gap", gap.Note, cause)

			r.SetScript(honest)
			r.expect("HEAD", "BLOCK checked=2 cached=1 confirmed@app.py:4")
			same(t, "calls to mend it", r.calls(), "0+1")
		})
	}
}

func TestFindingsDroppedInMendingAreAGap(t *testing.T) {
	r := newRig(t, func(q request) answer {
		if len(q.Messages) == 1 {
			return answer{Text: strings.ReplaceAll(honest(q).Text, "critical", "awful")}
		}
		return modeltest.Silent(q)
	}, files{"app.py": flawed})
	holds(t, "the gap", r.expect("HEAD", "INCOMPLETE failed=1 gap:failed@app.py").Findings[0].Note, "dropped its findings")
}

func TestOneCauseIsOneGap(t *testing.T) {
	for cause, c := range map[string]struct {
		answer answer
		most   int
	}{
		"refused to answer":   {answer{Text: "No.", Stop: model.Refused}, 24},
		"failed: denied":      {answer{Status: 401}, 4},
		"failed: spend limit": {answer{Fault: standin.NoCredit}, 4},
		"failed: passing":     {answer{Status: 529}, 24},
	} {
		t.Run(cause, func(t *testing.T) {
			r := newRig(t, func(request) answer { return c.answer }, service(64))
			r.deferred = true
			result := r.run("HEAD")
			holds(t, "the result", summary(result), "INCOMPLETE failed=64 gap:failed@part00/file0.py,")
			same(t, "gaps", len(result.Findings), 1)
			holds(t, "the gap", result.Findings[0].Note, cause)
			if len(r.sent) > c.most {
				t.Errorf("%d attempts were made, and %d are enough to know", len(r.sent), c.most)
			}
		})
	}
}

func TestEachRetryIsReservedAndUnknownCostStays(t *testing.T) {
	var n atomic.Int32
	r := newRig(t, func(q request) answer {
		switch n.Add(1) {
		case 1:
			return answer{Fault: standin.Cut}
		case 2:
			return answer{Status: 429}
		case 3:
			return answer{}
		}
		return honest(q)
	}, files{"app.py": sound})
	r.expect("HEAD", "PASS checked=1")
	same(t, "attempts, tickets and those left open", []any{len(r.sent), len(r.account.costs), r.account.open}, "[6 6 map[0:true]]")
	same(t, "the cost", r.usage.Cost, r.account.spent())
}

func TestAnswerMayFollowWordsOrStandInAFence(t *testing.T) {
	r := newRig(t, func(q request) answer {
		return answer{Text: "The handler is\n{ plain }\n```json\n" + honest(q).Text + "\n```\n"}
	}, files{"app.py": flawed})
	r.expect("HEAD", "BLOCK checked=1 confirmed@app.py:4")
	same(t, "calls", r.calls(), "3+1")
}

func long(lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "total_%d = sum(row.cents for row in rows)\n", i)
	}
	return text.String()
}

func TestEveryLineIsAnsweredForInEveryPass(t *testing.T) {
	for _, context := range []int{200_000, 14_000} {
		r := newRig(t, honest, files{"long.py": long(3000) + flawed, "a.py": long(300), "b.py": long(300)})
		r.SetContext(context)
		r.expect("HEAD", "BLOCK checked=3 confirmed@long.py:3004")
		seen := map[string]bool{}
		for _, a := range r.sent {
			if a.Status == 200 && !isVerifying(a.Request) {
				_, pass, _ := strings.Cut(a.Request.Messages[0].Text, "Review all the files above")
				for _, l := range modeltest.Lines(a.Request) {
					seen[fmt.Sprint(pass[:30], l.Path, l.Number)] = true
				}
			}
		}
		same(t, "lines answered for", len(seen), 3*3604)
	}
}

func TestContextTooSmallForAnythingIsAGap(t *testing.T) {
	r := newRig(t, honest, files{"long.py": long(600)})
	r.SetContext(100)
	holds(t, "the gap", r.expect("HEAD", "INCOMPLETE failed=1 gap:failed@long.py").Findings[0].Note, "too large")
	same(t, "attempts", len(r.sent), 15)
}

func TestFilesThatCannotBeSentAreCounted(t *testing.T) {
	r := newRig(t, honest, files{
		"big.py": long(30_000), "line.py": "x = [" + strings.Repeat("1, ", 20_000) + "]\n", "film.ts": strings.Repeat("\x00\xff", 200),
		"vendor/big.py": long(30_000), "app.min.js": strings.Repeat("f();", 20_000), "nul.js": "// \x00\nanyones_order(n)\n",
	})
	r.expect("HEAD", "BLOCK checked=1 opaque=2 unparsed=1 oversize=2 confirmed@nul.js:2 gap:oversize@big.py gap:unparsed@film.ts gap:oversize@line.py")
}
