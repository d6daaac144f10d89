package providers

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"secrev/scan/model"
)

const (
	tokenSetting = "CLAUDE_CODE_OAUTH_TOKEN"
	maxStdin     = 10_000_000
	// programOverhead bounds the tokens that the program adds to a prompt.
	programOverhead = 2048
)

// claudeCode runs the operator's own claude program, once for each request.
type claudeCode struct {
	path, id, token string
	env             []string
	// price is ours; reckoned is what the program counts its budget in.
	price, reckoned model.Price
}

// passedOn is all that the program gets of our environment. No API key is among it.
var passedOn = []string{
	"PATH", "HOME", "USER", "CLAUDE_CONFIG_DIR", tokenSetting, "ANTHROPIC_BASE_URL",
	"HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS",
}

var switchedOff = []string{
	"CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	// An @path in the code under review would make it read that file.
	"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_DISABLE_FILE_MENTIONS=1",
	// A summary of the code is not the code.
	"DISABLE_COMPACT=1",
	// Each of these would be an attempt that nobody reserved.
	"CLAUDE_CODE_MAX_RETRIES=0", "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK=1", "CLAUDE_CODE_NO_MODEL_FALLBACK=1",
	"CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK=1", "CLAUDE_CODE_DISABLE_REFUSAL_RETRY=1",
}

func newClaudeCode(id string, price model.Price, setting func(string) string) (backend, error) {
	if _, err := baseURL("ANTHROPIC", anthropicURL, setting); err != nil {
		return nil, err
	}
	c := claudeCode{path: findClaude(setting("PATH")), id: id, token: strings.TrimSpace(setting(tokenSetting)), env: slices.Clone(switchedOff), price: price, reckoned: price}
	if c.path == "" {
		return nil, errors.New("no claude program is on PATH; install Claude Code, or use anthropic/" + id + " with ANTHROPIC_API_KEY")
	}
	if listed, ok := listPrice(id); ok {
		c.reckoned = listed
	}
	for _, name := range passedOn {
		if value := strings.TrimSpace(setting(name)); value != "" {
			c.env = append(c.env, name+"="+value)
		}
	}
	return c, nil
}

// findClaude skips relative folders, which could lie in the code under review.
func findClaude(path string) string {
	for _, dir := range filepath.SplitList(path) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if found, err := exec.LookPath(filepath.Join(dir, "claude")); err == nil {
			return found
		}
	}
	return ""
}

// oneCall is the most that the program's first call can use. It may cache for an hour.
func oneCall(r model.Request) usage {
	in := programOverhead + mostTokens(r) + len(instructions) + 2*len(answerSchema(r.Tools))
	return usage{hourWrite: int64(in), out: int64(r.MaxTokens), usOnly: true}
}

// worstCase allows for the program's looking at its budget only between calls:
// all of the budget, and then a call whose prompt holds all that it wrote so far.
func (c claudeCode) worstCase(r model.Request) model.Money {
	last := oneCall(r)
	budget := float64(last.cost(c.reckoned))
	last.hourWrite += int64(budget * 1e6 / float64(max(c.reckoned.In, c.reckoned.Out, 1)))
	exchangeRate := max(float64(c.price.In)/float64(max(c.reckoned.In, 1)), float64(c.price.Out)/float64(max(c.reckoned.Out, 1)))
	return model.Money(math.Ceil(budget*exchangeRate)) + last.cost(c.price)
}

func (c claudeCode) send(ctx context.Context, r model.Request) (model.Reply, *model.Error) {
	conversation := transcript(r.Messages)
	if len(conversation) > maxStdin {
		return model.Reply{}, &model.Error{Fault: model.TooLarge, Text: "claude reads at most 10 MB", Unbilled: true}
	}
	scratch, err := os.MkdirTemp("", "secrev-claude-")
	if err != nil {
		return model.Reply{}, c.notStarted(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	cmd, err := c.command(ctx, r, scratch)
	if err != nil {
		return model.Reply{}, c.notStarted(err)
	}
	var stdout, stderr capped
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(conversation), &stdout, &stderr
	if err = runInGroup(cmd); cmd.Process == nil {
		return model.Reply{}, c.notStarted(err)
	}
	return c.read(stdout.kept, stderr.kept, err)
}

func (c claudeCode) notStarted(err error) *model.Error {
	return &model.Error{Fault: model.Denied, Text: quotable("claude could not be started: "+err.Error(), c.token), Unbilled: true}
}

func (c claudeCode) command(ctx context.Context, r model.Request, scratch string) (*exec.Cmd, error) {
	empty, system := filepath.Join(scratch, "empty"), filepath.Join(scratch, "system.txt")
	cmd := exec.CommandContext(ctx, c.path, "--print", "--output-format", "json", "--model", c.id,
		"--system-prompt-file", system, "--json-schema", answerSchema(r.Tools), "--max-turns", "3",
		"--tools", "", "--disallowedTools", "mcp__*", "--permission-mode", "dontAsk", "--strict-mcp-config",
		"--setting-sources", "", "--settings", `{"disableAllHooks":true}`, "--disable-slash-commands", "--no-session-persistence")
	if budget := oneCall(r).cost(c.reckoned); budget > 0 {
		cmd.Args = append(cmd.Args, "--max-budget-usd", fmt.Sprintf("%f", float64(budget)/float64(model.USD)))
	}
	cmd.Dir = empty
	cmd.Env = append(slices.Clone(c.env), "TMPDIR="+scratch, "CLAUDE_CODE_MAX_OUTPUT_TOKENS="+strconv.Itoa(r.MaxTokens))
	if c.token != "" { // Then it needs nothing of the operator's own folder.
		cmd.Env = append(cmd.Env, "CLAUDE_CONFIG_DIR="+filepath.Join(scratch, "config"))
	}
	return cmd, errors.Join(os.Mkdir(empty, 0o700), os.WriteFile(system, []byte(systemPrompt(r)), 0o600))
}

// capped keeps up to maxReply bytes, and then breaks the pipe.
type capped struct{ kept []byte }

func (c *capped) Write(data []byte) (int, error) {
	if len(c.kept)+len(data) > maxReply {
		return 0, errors.New("it printed too much")
	}
	c.kept = append(c.kept, data...)
	return len(data), nil
}
