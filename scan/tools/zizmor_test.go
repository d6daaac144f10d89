package tools

import (
	"strings"
	"testing"

	"secrev/internal/gittest"
)

const (
	workflows = ".github/workflows/"
	echoTitle = `run: echo "${{ github.event.issue.title }}"`
)

// workflow has its first step at line 7.
func workflow(on string, steps ...string) string {
	return "on: " + on + "\npermissions: {}\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - " + strings.Join(steps, "\n      - ") + "\n"
}

func TestZizmorBlocksOnlyWhatIsNearlyAlwaysRight(t *testing.T) {
	t.Parallel()
	const (
		injection = "blocking:template-injection:7"
		head      = "{uses: actions/checkout@v4, with: {ref: '${{ github.event.pull_request.head.sha }}'}}"
		ignore    = "rules:\n  template-injection:\n    disable: true\n"
	)
	password := gittest.Token()[4:20]
	result := judgeSamples(t, "zizmor", false, map[string]sample{
		workflows + "test.yml":     {workflow("issues", echoTitle+" "+password) + "name: Test\n", injection},
		workflows + "indexed.yml":  {workflow("issues", `run: echo ${{ github.event['issue']['body'] }}`), injection},
		workflows + "branch.yml":   {workflow("pull_request", `run: echo ${{ github.head_ref }}`), injection},
		workflows + "script.yml":   {workflow("discussion_comment", `{uses: actions/github-script@v7, with: {script: 'log("${{ github.event.comment.body }}")'}}`), injection},
		workflows + "quoted.yml":   {workflow("issues", `{run: 'echo "$T"', env: {T: '${{ github.event.issue.title }}'}}`), ""},
		workflows + "boolean.yml":  {workflow("issues", `run: echo ${{ contains(github.event.issue.title, 'a') }} ${{ github.event.issue.number }}`), ""},
		workflows + "tag.yml":      {workflow("push", `run: echo ${{ github.ref_name }}`), "listed:template-injection:7"},
		workflows + "fork.yml":     {workflow("pull_request_target", head, "run: make"), "blocking:dangerous-triggers:1"},
		workflows + "approved.yml": {workflow("pull_request_target", head, "run: make") + "    environment: review\n", "listed:dangerous-triggers:1"},
		workflows + "base.yml":     {workflow("pull_request_target", "uses: actions/checkout@v4", "run: make"), "listed:dangerous-triggers:1"},
		workflows + "unpinned.yml": {workflow("push", "uses: acme/build@v1", "uses: actions/checkout@v4"), "listed:unpinned-uses:7"},
		"tool/action.yaml":         {"name: a\ndescription: a\nruns:\n  using: composite\n  steps:\n    - shell: bash\n      " + echoTitle + "\n", injection},
		workflows + "broken.yml":   {"jobs: [" + password + "\n", "gap:unparsed:0"},
		workflows + "invalid.yml":  {"on: push\njobs:\n  a: " + password + "\n", "gap:unparsed:0"},
		workflows + "disabled.yml": {"# on: push\n", ""},

		"zizmor.yml":                 {ignore, ""},
		".github/zizmor.yml":         {ignore, ""},
		".gitignore":                 {"*.yml\n", ""},
		workflows + "zizmor.yml":     {workflow("issues", echoTitle), injection},
		workflows + "dependabot.yml": {workflow("issues", echoTitle), injection},
		workflows + "action.yml":     {workflow("issues", echoTitle), injection},
		workflows + "comment.yml":    {workflow("issues", echoTitle+" # zizmor: ignore[template-injection]"), injection},
	})
	same(t, "counts", counts(result), "BLOCK expected=19 checked=16 opaque=1 unparsed=2")
	if idAt(t, result, "template-injection", workflows+"test.yml") == idAt(t, result, "template-injection", workflows+"comment.yml") {
		t.Error("two workflows share an id")
	}
	if strings.Contains(printed(t, result), password) {
		t.Error("the password is shown")
	}
}

func TestZizmorWithNothingValidToRead(t *testing.T) {
	t.Parallel()
	result := judgeSamples(t, "zizmor", false, map[string]sample{workflows + "a.yml": {"on: push\n", "gap:unparsed:0"}})
	same(t, "counts", counts(result), "INCOMPLETE expected=1 unparsed=1")
}

func TestZizmorIDsSurviveARename(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("base", files{workflows + "a.yml": workflow("issues", echoTitle)})
	r.Remove(workflows + "a.yml")
	r.Commit("change", files{workflows + "b.yml": workflow("issues", "run: make", echoTitle+" more", "run: echo ${{ github.event.issue.body }}")})
	expect(t, judge(t, gateOf(newTool(t, "zizmor", nil)), r, "HEAD~..HEAD"), false,
		map[string]string{workflows + "b.yml": "blocking:template-injection:9 preexisting:template-injection:8"})
}

func TestZizmorFaults(t *testing.T) {
	t.Parallel()
	testFaults(t, faults{tool: "zizmor", left: workflows + "b.yml", files: files{
		workflows + "a.yml": workflow("push", "run: make"), workflows + "b.yml": workflow("push", "run: make left-out"),
	}})
}
