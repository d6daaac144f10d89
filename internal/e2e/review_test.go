package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"secrev/app/store"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/modeltest"
	"secrev/internal/standin"
	"secrev/scan/model"
)

// flawed is code in which the scripted model finds a flaw.
const (
	marker = "any_order"
	flawed = "def show(request):\n    return load_" + marker + "(request.args['id'])\n"
)

// model starts a stand-in, to which no secret may go, and has secrevd use it.
func (w *world) model(script modeltest.Script) *standin.Model {
	m := standin.NewModel(script)
	w.Settings = append(append(w.Settings, m.Env()...), "SECREV_REVIEW_DELAY=0s")
	w.secrets = append(w.secrets, m.AnthropicKey, m.OpenAIKey)
	w.t.Cleanup(func() {
		m.Close()
		gittest.Same(w.t, "violations", m.Violations(), "[]")
		for _, attempt := range m.Attempts() {
			if i := slices.IndexFunc(w.secrets, func(s string) bool { return bytes.Contains(attempt.Raw, []byte(s)) }); i >= 0 {
				w.t.Errorf("a request to the model holds %q", w.secrets[i])
			}
		}
	})
	return m
}

// module returns source of about n lines that differs for each name.
func module(name string, n int) string {
	var text strings.Builder
	for i := range n / 2 {
		fmt.Fprintf(&text, "def %s_step_%d(values):\n    return sorted(values)[%d:]\n", name, i, i)
	}
	return text.String()
}

func (w *world) folder(name string, files standin.Files) string {
	dir := filepath.Join(w.Dir, name)
	w.Must(os.MkdirAll(dir, 0o700))
	for file, text := range files {
		w.Must(os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600))
	}
	return dir
}

func (w *world) spent() (spent model.Money) {
	s, err := w.OpenStore()
	w.Must(err)
	w.Must(s.Do(w.t.Context(), func(tx *store.Tx) { spent = tx.Spent(store.Charge{}).All }))
	w.Must(s.Close())
	return spent
}

func (w *world) ran(code int, args []string, phrases ...string) string {
	w.t.Helper()
	out, got := w.Run(args...)
	if got != code {
		w.t.Errorf("%v exits with %d, want %d:\n%s", args, got, code, out)
	}
	w.holds(out, phrases...)
	return out
}

func TestReviewCommand(t *testing.T) {
	w := newWorld(t)
	l := w.leak()
	files := standin.Files{"views.py": flawed, "test_settings.py": "TOKEN = '" + l.token + "'\n"}
	for i := range 40 {
		files[fmt.Sprintf("m%d.py", i)] = module(fmt.Sprint("m", i), 150)
	}
	review := []string{"review", w.folder("app", files)}
	w.ran(2, review, "SECREV_MODEL: it is not set")
	m := w.model(modeltest.Honest(marker))
	settings := slices.Clone(w.Settings)
	for setting, refusal := range map[string]string{"SECREV_MODEL=anthropic/claude-unheard-of": "SECREV_MODEL_PRICES", "ENABLE_XMODEL_HOOK=1": "another family"} {
		w.Settings = append(slices.Clone(settings), setting)
		w.ran(2, review, refusal)
	}
	w.Settings = settings
	w.ran(0, append(review, "--estimate"), "likely=$", "reviewed_before=0")
	gittest.Same(t, "requests so far", len(m.Attempts()), 0)

	w.ran(1, review, "a model's finding, confirmed", "views.py:2", l.id, "model expected=42 ", "spent $")
	first := m.Usage()
	gittest.Same(t, "the ledger", w.spent(), first.Billed)
	w.folder("app", standin.Files{"m7.py": module("changed", 150)})
	w.ran(1, append(review, "--format", "json"), `"evidence": "model"`, `"path": "views.py"`)
	second := m.Usage().In - first.In
	if t.Logf("tokens sent: %d, then %d", first.In, second); second == 0 || second > first.In/10 {
		t.Errorf("the second pass sent %d tokens, want some, and at most a tenth of %d", second, first.In)
	}
}

func TestReviewThatRunsOutOfMoneyIsAGap(t *testing.T) {
	w := newWorld(t)
	m := w.model(modeltest.Silent)
	w.Settings = append(w.Settings, "PER_TARGET_BUDGET_USD=0.001")
	w.ran(3, []string{"review", w.folder("app", standin.Files{"a.py": module("a", 10)})}, "(model, failed)", "PER_TARGET_BUDGET_USD is $0.0010", "INCOMPLETE ")
	gittest.Same(t, "requests", len(m.Attempts()), 0)
}

func TestKilledReviewRepeatsOnlyWhatWasInFlight(t *testing.T) {
	w := newWorld(t)
	var asked atomic.Int64
	m := w.model(func(r standin.ModelRequest) standin.ModelAnswer {
		if asked.Add(1) == 2 {
			return standin.ModelAnswer{Fault: standin.Hang}
		}
		return modeltest.Honest(marker)(r)
	})
	review := []string{"review", w.folder("app", standin.Files{"views.py": flawed})}
	cmd := w.Command(review...)
	w.Must(cmd.Start())
	w.Wait("the second request", func() bool { return asked.Load() >= 2 })
	w.Must(cmd.Process.Kill())
	_ = cmd.Wait() // It was killed.
	w.ran(1, review, "views.py:2")
	times := map[string]int{}
	for _, attempt := range m.Attempts() {
		times[string(attempt.Raw)]++
	}
	gittest.Same(t, "requests that were made twice", len(m.Attempts())-len(times), 1)
	gittest.Same(t, "the lost one counts as spent", w.spent() > m.Usage().Billed, true)
}

func TestFiftyKilledReviewsNeverPassTheCeiling(t *testing.T) {
	const reviews, ceiling = 50, 3 * model.USD
	w := newWorld(t)
	var mu sync.Mutex
	running, killed, random := map[string]*exec.Cmd{}, 0, rand.New(rand.NewPCG(1, 2))
	whose := regexp.MustCompile(`r\d+x`)
	m := w.model(func(r standin.ModelRequest) standin.ModelAnswer {
		mu.Lock()
		defer mu.Unlock()
		// A third of the calls lose their process: billed, and never settled.
		if cmd := running[whose.FindString(r.Messages[0].Shared+r.Messages[0].Text)]; random.IntN(3) == 0 && cmd.Process.Kill() == nil {
			killed++
		}
		// Each answer costs nearly all that it may.
		answer := modeltest.Silent(r)
		answer.Text += strings.Repeat(" ", 4*r.MaxTokens-100)
		return answer
	})
	w.Settings = append(w.Settings, "SECREV_SCANNERS=secrets", "TOTAL_BUDGET_USD=3")
	outs := make([]bytes.Buffer, reviews)
	mu.Lock()
	for i := range reviews {
		name := fmt.Sprintf("r%dx", i)
		running[name] = w.Command("review", w.folder(name, standin.Files{"a.py": module(name, 20)}))
		running[name].Stdout, running[name].Stderr = &outs[i], &outs[i]
		w.Must(running[name].Start())
	}
	mu.Unlock()
	for _, cmd := range running {
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() == decide.ExitUsage {
			t.Errorf("a review could not run: %s", cmd.Stdout)
		}
	}
	m.Close()
	refused := 0
	for i := range outs {
		refused += min(strings.Count(outs[i].String(), "TOTAL_BUDGET_USD is $3.00"), 1)
	}
	billed, spent := m.Usage().Billed, w.spent()
	t.Logf("billed %s, counted %s, killed %d, refused %d", billed, spent, killed, refused)
	if billed > spent || spent > ceiling || billed < ceiling/3 || killed == 0 || refused == 0 {
		t.Errorf("billed %s and counted %s of %s, with %d killed and %d refused; want the ceiling approached, and never passed", billed, spent, ceiling, killed, refused)
	}
}

func TestPushesAreReviewedTogetherAfterTierOne(t *testing.T) {
	w := newWorld(t)
	m := w.model(modeltest.Honest(marker))
	w.Settings = append(w.Settings, "SECREV_REVIEW_DELAY=1h")
	repo := w.repo("acme/api", standin.Files{"old.py": module("old", 10)})
	w.Start()
	w.install()
	w.silence()
	l := w.leak()
	w.push(repo, standin.Files{"draft.py": module("draft", 10)})
	repo.Git("rm", "--quiet", "draft.py")
	w.push(repo, standin.Files{"views.py": flawed + "TOKEN = '" + l.token + "'\n"})
	w.alarm("brought 1 secret")
	gittest.Same(t, "requests within the delay", len(m.Attempts()), 0)

	w.Stop()
	w.Start() // All that is owed falls due.
	w.alarm("brought 1 code flaw", "A model's finding, confirmed: "+modeltest.Title, "views.py:2", "on main, pushed by "+standin.Pusher, "BLOCK model expected=1 ")
	for _, attempt := range m.Attempts() {
		w.lacks(string(attempt.Raw), "draft_step", "old_step")
	}
	w.status("acme/api", decide.Block, "blocking=2 ", "(a model's finding, confirmed)", "tier 2 uses "+standin.AnthropicModel)
}

func TestModelFindingClosesWhenMendedAndAnOutageIsOneAlarm(t *testing.T) {
	w := newWorld(t)
	m := w.model(modeltest.Honest(marker))
	api, web := w.repo("acme/api", nil), w.repo("acme/web", nil)
	w.Start()
	w.install()
	w.silence()
	w.push(api, standin.Files{"views.py": flawed})
	w.alarm("brought 1 code flaw")

	m.SetScript(func(standin.ModelRequest) standin.ModelAnswer { return standin.ModelAnswer{Fault: standin.TierLimit} })
	w.push(api, standin.Files{"views.py": module("mended", 4)})
	w.alarm("brought 1 coverage gap", "(model, failed)", "spend limit")
	w.push(web, standin.Files{"a.py": module("a", 4)})
	w.silence()
	w.status("acme/api", decide.Block, "blocking=1 gaps=1 ")
	w.status("acme/web", decide.Incomplete)

	m.SetScript(modeltest.Honest(marker))
	w.sweep(0)
	w.silence()
	w.status("acme/api", decide.Pass)
}

func TestModelFindingStaysOpenUntilItIsRebutted(t *testing.T) {
	w := newWorld(t)
	m := w.model(modeltest.Honest(marker))
	missing := func(verifier modeltest.Script) {
		m.SetScript(func(r standin.ModelRequest) standin.ModelAnswer {
			if _, verifying := modeltest.Candidate(r); verifying {
				return verifier(r)
			}
			return modeltest.Silent(r)
		})
	}
	api := w.repo("acme/api", nil)
	w.Start()
	w.install()
	w.silence()
	w.push(api, standin.Files{"views.py": flawed})
	w.alarm("brought 1 code flaw")

	missing(modeltest.Honest(marker))
	w.push(api, standin.Files{"views.py": flawed + module("more", 4)})
	w.silence()
	w.status("acme/api", decide.Block, "blocking=1 gaps=0 ")

	missing(modeltest.Refusing)
	w.push(api, standin.Files{"views.py": "@logged\n" + flawed})
	w.alarm("brought 1 coverage gap", "refused")
	w.status("acme/api", decide.Block, "blocking=1 gaps=1 ")

	missing(func(r standin.ModelRequest) standin.ModelAnswer {
		claim, _ := modeltest.Candidate(r)
		claim.Status, claim.Guard = decide.Rebutted, modeltest.Lines(r)[0].Cite()
		return modeltest.Answer(claim)
	})
	w.push(api, standin.Files{"views.py": "@owner_only\n" + flawed})
	w.silence()
	w.status("acme/api", decide.Pass)
}

func TestOldCandidateThatIsConfirmedLaterAlarmsOnce(t *testing.T) {
	w := newWorld(t)
	m := w.model(func(r standin.ModelRequest) standin.ModelAnswer {
		return modeltest.Answer(modeltest.Marked(modeltest.Lines(r), marker)...) // It settles nothing.
	})
	api := w.repo("acme/api", nil)
	w.Start()
	w.install()
	w.silence()
	w.push(api, standin.Files{"views.py": flawed})
	w.silence()
	m.SetScript(modeltest.Honest(marker))
	w.push(api, standin.Files{"views.py": flawed + module("more", 4)})
	w.alarm("brought 1 code flaw", "A model's finding, confirmed")
	w.push(api, standin.Files{"views.py": flawed + module("more", 6)})
	w.silence()
}

func TestRotationTakesTurnsAndAlarmsWhenItFallsBehind(t *testing.T) {
	w := newWorld(t)
	w.repo("acme/a", standin.Files{"a.py": module("a", 10)})
	w.repo("acme/b", standin.Files{"views.py": flawed})
	w.repo("acme/c", standin.Files{"c.py": module("c", 10)})
	w.GitHub.Install("acme")
	w.holds(w.sweep(0).out, "tier 2 is off", "| tier2 off\n")
	w.status("acme/a", decide.Pass, "tier 2 is off")

	m := w.model(modeltest.Honest(marker))
	w.Settings = append(w.Settings, "MAX_AGENTIC_PER_NIGHT=1")
	w.holds(w.sweep(0).out, "reviewed acme/a ", "tier2 repositories=3 reviewed=1 passed=1 overdue=0 ")
	w.silence()
	w.holds(w.sweep(1).out, "reviewed acme/b ", "passed=2 ")
	w.alarm("The night's scan found 1 code flaw", "A model's finding, confirmed", "acme/b (private) views.py:2")

	t.Log("with no money, the cycle cannot be kept")
	settings := slices.Clone(w.Settings)
	w.Settings = append(w.Settings, "MAX_CYCLE_NIGHTS=1", "TOTAL_BUDGET_USD=0", "CANARY_FLOOR=0")
	requests := len(m.Attempts())
	gittest.Same(t, "the night", w.sweep(1).found(), "a=current b=current c=current !cycle")
	gittest.Same(t, "requests", len(m.Attempts()), requests)
	w.alarm("COVERAGE ALARM: 1 repository without a full deep review in 1 night", "acme/c: it has had none", "these settings would catch up", "TOTAL_BUDGET_USD=")

	w.Settings = settings
	w.holds(w.sweep(1).out, "reviewed acme/c ", "passed=3 overdue=0 ")
	w.holds(w.sweep(1).out, "reviewed=0 passed=3 ")
	w.silence()
}

func TestModelThatMissesTheCanaryAlarms(t *testing.T) {
	s := newScene(t)
	m := s.model(modeltest.Honest(marker))
	s.ran(0, []string{"canary"}, "recall=1.00 precision=1.00 cost=$", "SOUND")
	m.SetScript(modeltest.Silent)
	s.ran(3, []string{"canary"}, "matched=0 floor=10 recall=0.00", "COMPLACENCY ALARM")
	gittest.Same(t, "the night", s.sweep(3).found(), "api=current web=current !model-canary")
	s.alarm("COMPLACENCY ALARM: the model missed what was planted for it", standin.AnthropicModel)
}
