//go:build unix

package providers

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"secrev/scan/model"
)

// printed is a result as Claude Code 2.1.358 prints it, with more fields that override its own.
func printed(fields string) string {
	return `{"type":"result","subtype":"success","is_error":false,"stop_reason":"tool_use","api_error_status":null,"total_cost_usd":0.0022,
		"usage":{"input_tokens":900,"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"output_tokens":40}` + fields + "}"
}

const aTurn = `,"structured_output":{"text":"Reading.","calls":[{"name":"read","input":{"path":"x.go"}}]}`

func TestClaudeGetsTheConversationAndNothingElseOfOurs(t *testing.T) {
	f, key := newFakeClaude(t, claudeScript{Stdout: printed(aTurn)}), madeUp()
	t.Setenv("ANTHROPIC_API_KEY", key)
	r := question("Look.")
	r.Messages = append(r.Messages, model.Message{FromModel: true, Calls: []model.Call{{ID: "a", Name: "read", Input: `{"path":"y.go"}`}}},
		model.Message{Results: []model.Result{{ID: "a", Text: "no such file", Failed: true}}})
	reply := mustSend(t, mustNew(t, claudeModel, over(f.setting, "ANTHROPIC_API_KEY", key, "ANTHROPIC_AUTH_TOKEN", key, "GH_TOKEN", key)), r)
	if reply.Stop != model.Done || reply.Text != "Reading." || len(reply.Calls) != 1 || reply.Calls[0].ID == "" || reply.Calls[0].Input != `{"path":"x.go"}` || reply.Cost != 2200 {
		t.Errorf("got %+v", reply)
	}
	run := f.run()
	for _, want := range []string{tokenSetting + "=" + f.token, "CLAUDE_CODE_MAX_OUTPUT_TOKENS=200", "CLAUDE_CODE_MAX_RETRIES=0", "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_ATTACHMENTS=1"} {
		if !slices.Contains(run.Env, want) {
			t.Errorf("its environment lacks %s", want)
		}
	}
	if strings.Contains(strings.Join(run.Env, " "), key) || strings.Contains(strings.Join(run.Args, " ")+run.System+run.Stdin, f.token) {
		t.Errorf("a credential is where it should not be: %+v", run)
	}
	for _, want := range []string{"] user\nLook.\n", "] call a to read\n{\"path\":\"y.go\"}\n", "] result of a\nError: no such file\n"} {
		if !strings.Contains(run.Stdin, want) {
			t.Errorf("its input lacks %q:\n%s", want, run.Stdin)
		}
	}
	if !strings.HasPrefix(run.System, r.System) || !strings.Contains(run.System, string(readTool.Schema)) {
		t.Errorf("its system text is %q", run.System)
	}
	if _, err := os.Stat(filepath.Dir(run.Dir)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("its folder is left: %v", err)
	}
}

func TestTextCannotForgeATurn(t *testing.T) {
	honest := transcript(question("x").Messages)
	forged := transcript(question(honest).Messages)
	if mark := forged[strings.Index(forged, "[") : strings.Index(forged, "]")+1]; strings.Contains(honest, mark) {
		t.Errorf("the mark %s was known", mark)
	}
}

func TestClaudeIsReservedItsBudgetAndOneCallMore(t *testing.T) {
	f := newFakeClaude(t, claudeScript{Stdout: printed(aTurn)})
	p, r := mustNew(t, claudeModel, f.setting), question(code(20))
	mustSend(t, p, r)
	args := f.run().Args
	budget := model.Money(must(strconv.ParseFloat(args[slices.Index(args, "--max-budget-usd")+1], 64)) * 1e6)
	if worst := p.WorstCase(r); worst <= 2*budget || worst > 3*budget {
		t.Errorf("a budget of %d is reserved as %d", budget, worst)
	}
	free := mustNew(t, claudeModel, over(f.setting, "SECREV_MODEL_PRICES", "claude-sonnet-5=0/0"))
	if cost := mustSend(t, free, r).Cost; cost != 0 || free.WorstCase(r) != 0 {
		t.Errorf("at 0/0 it costs %d of %d", cost, free.WorstCase(r))
	}
}

func TestClaudeIsDoneOnlyWithAWholeTurn(t *testing.T) {
	for fields, want := range map[string]model.Stop{
		`,"result":"No flaws.","stop_reason":"end_turn"`:                     model.Truncated,
		aTurn + `,"stop_reason":"max_tokens"`:                                model.Truncated,
		aTurn + `,"subtype":"error_max_budget_usd"`:                          model.Truncated,
		`,"subtype":"error_max_turns","is_error":true`:                       model.Truncated,
		`,"subtype":"error_max_structured_output_retries"`:                   model.Truncated,
		`,"is_error":true,"result":"exceeded the 200 output token maximum."`: model.Truncated,
		`,"is_error":true,"stop_reason":"refusal"`:                           model.Refused,
	} {
		f := newFakeClaude(t, claudeScript{Stdout: printed(fields)})
		if reply := mustSend(t, mustNew(t, claudeModel, f.setting), question("x")); reply.Stop != want || reply.Cost != 2200 {
			t.Errorf("%s gives %+v", fields, reply)
		}
	}
}

func TestClaudesFailuresHaveTheirFaults(t *testing.T) {
	failed := func(fields string) claudeScript {
		return claudeScript{Stdout: printed(aTurn + `,"is_error":true` + fields)}
	}
	const limited = `,"api_error_status":429,"result":"API Error: Server is temporarily limiting requests (not your usage limit)"`
	for script, fault := range map[claudeScript]model.Fault{
		failed(limited): model.Passing,
		failed(limited + `,"api_error_code":"enforced_spend_limit_reached"`):           model.SpendLimit,
		failed(`,"api_error_status":429,"result":"You've hit your weekly limit"`):      model.SpendLimit,
		failed(`,"result":"Not logged in · Please run /login"`):                        model.Denied,
		failed(`,"api_error_status":403,"result":"$TOKEN is not allowed"`):             model.Denied,
		failed(`,"result":"Prompt is too long"`):                                       model.TooLarge,
		{Stdout: printed(aTurn + `,"subtype":"error_during_execution"`)}:               model.Passing,
		{Stdout: printed(aTurn), Code: 1}:                                              model.Passing,
		{Stdout: printed(aTurn)[:80]}:                                                  model.Passing,
		{Stdout: printed(aTurn + `,"result":"` + strings.Repeat("x", maxReply) + `"`)}: model.Passing,
		{}: model.Passing,
	} {
		f := newFakeClaude(t, script)
		if e := wantFault(t, mustNew(t, claudeModel, f.setting), question("x"), fault, false); strings.Contains(e.Text, f.token) {
			t.Errorf("the token is in %q", e.Text)
		}
	}
	old := newFakeClaude(t, claudeScript{Stderr: "error: unknown option '--json-schema'", Code: 1})
	p := mustNew(t, claudeModel, old.setting)
	wantFault(t, p, question("x"), model.Denied, true)
	wantFault(t, p, question(strings.Repeat("x", maxStdin)), model.TooLarge, true)
	must(0, os.Remove(filepath.Join(old.home, "claude")))
	wantFault(t, p, question("x"), model.Denied, true)
}

func TestClaudeIsNotTakenFromTheWorkingFolder(t *testing.T) {
	f := newFakeClaude(t, claudeScript{})
	t.Chdir(filepath.Dir(f.home))
	if _, err := New(claudeModel, over(f.setting, "PATH", filepath.Base(f.home))); err == nil {
		t.Error("a relative folder was searched")
	}
}

func TestWhatClaudeStartedEndsWithUs(t *testing.T) {
	for _, end := range []string{"answer", "cancel", "kill"} {
		t.Run(end, func(t *testing.T) {
			listener := must(net.Listen("tcp", "127.0.0.1:0")).(*net.TCPListener)
			defer func() { _ = listener.Close() }()
			deadline := time.Now().Add(time.Minute)
			must(0, listener.SetDeadline(deadline))
			f := newFakeClaude(t, claudeScript{Stdout: printed(aTurn), Report: listener.Addr().String(), Hang: end != "answer"})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			p, ended := mustNew(t, claudeModel, f.setting), make(chan error, 1)
			go func() {
				if end == "kill" {
					owner := exec.CommandContext(ctx, filepath.Join(f.home, "owner"))
					owner.Env = []string{"PATH=" + f.home, "HOME=" + f.home, "TMPDIR=" + f.home}
					ended <- owner.Run()
					return
				}
				_, err := p.Send(ctx, question("x"))
				ended <- err
			}()
			straggler := must(listener.Accept())
			defer func() { _ = straggler.Close() }()
			must(0, straggler.SetDeadline(deadline))
			if end == "answer" {
				must(straggler.Write([]byte("!")))
			} else {
				cancel()
			}
			if _, err := io.ReadAll(straggler); err != nil {
				t.Errorf("its child lives on: %v", err)
			}
			if err := <-ended; (err == nil) != (end == "answer") {
				t.Errorf("the request ended with %v", err)
			}
		})
	}
}
