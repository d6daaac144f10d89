package decide

import (
	"strings"
	"testing"
)

func with(in Input, edits ...func(*Input)) Input {
	for _, edit := range edits {
		edit(&in)
	}
	return in
}

func change(in *Input)   { in.Change = true }
func required(in *Input) { in.Plans[0].Required = true }
func crashed(in *Input)  { in.Reports[0].Failure = "crashed" }
func lost(in *Input)     { in.Reports = nil }
func excluding(glob string) func(*Input) {
	return func(in *Input) { in.Policy.Exclude = []Exclusion{{glob, "why"}} }
}
func suppressing(id string) func(*Input) {
	return func(in *Input) { in.Policy.Suppressions = []Suppression{{ID: id, Justification: "why"}} }
}
func alsoSaying(o Outcome) func(*Input) {
	return func(in *Input) { in.Reports[0].Outcomes = append(in.Reports[0].Outcomes, o) }
}

func TestVerdicts(t *testing.T) {
	a, gapInB := Item{Path: "a"}, ID(Gap, "secrets", "failed", "b")
	cached := alsoSaying(Outcome{Item: a, Bucket: Checked, Cached: true})
	for name, c := range map[string]struct {
		in   Input
		want string
	}{
		"clean":                {scanned(Checked, Opaque, Deferred), "PASS checked=1 opaque=1 deferred=1"},
		"partial is examined":  {scanned(Partial), "PASS partial=1"},
		"cached":               {with(scanned(""), cached), "PASS checked=1 cached=1"},
		"cached and read anew": {with(scanned(Checked), cached), "PASS checked=1"},
		"cached is of checked": {with(scanned("", Checked), alsoSaying(Outcome{Item: a, Bucket: Opaque, Cached: true})), "PASS checked=1 opaque=1"},
		"listed twice":         {with(scanned(Checked), func(in *Input) { in.Plans = append(in.Plans, in.Plans[0]) }), "PASS checked=1"},

		"no scanner":          {Input{Change: true}, "INCOMPLETE"},
		"empty folder":        {scanned(), "INCOMPLETE"},
		"opaque folder":       {scanned(Opaque), "INCOMPLETE opaque=1"},
		"excluded folder":     {with(scanned(Checked), excluding("a")), "INCOMPLETE excluded=1"},
		"empty change":        {with(scanned(), change), "EMPTY"},
		"nothing to read":     {with(scanned("", Opaque), change, excluding("a")), "EMPTY excluded=1 opaque=1"},
		"skipped change":      {with(scanned(""), change, func(in *Input) { in.Policy.Skip = true }), "EMPTY excluded=1"},
		"deferred change":     {with(scanned(Deferred, Opaque), change), "INCOMPLETE opaque=1 deferred=1"},
		"change with a hole":  {with(scanned(), change, func(in *Input) { in.Gaps = []Finding{NewGap(Gate, RuleLostCommit, "c", "", Place{})} }), "INCOMPLETE gap:lost-commit@"},
		"broken policy":       {with(scanned(Checked), func(in *Input) { in.Policy = Policy{Source: "p", Broken: "torn"} }), "INCOMPLETE checked=1 gap:suppressions-file@p"},
		"optional tool":       {scanned(Checked, Unavailable), "PASS checked=1 unavailable=1"},
		"only optional tool":  {with(scanned(Unavailable), change), "INCOMPLETE unavailable=1"},
		"required tool":       {with(scanned(Checked, Unavailable, Unavailable), required), "INCOMPLETE checked=1 unavailable=2 gap:unavailable@b,c"},
		"each gap on its own": {scanned(Checked, Unparsed, Oversize, Failed, Failed), "INCOMPLETE checked=1 unparsed=1 oversize=1 failed=2 gap:unparsed@b gap:oversize@c gap:failed@d gap:failed@e"},
		"left out":            {scanned(Checked, "", ""), "INCOMPLETE checked=1 missing=2 gap:missing@b gap:missing@c"},
		"report lost":         {with(scanned(Checked, Checked), lost), "INCOMPLETE missing=2 gap:missing@a,b"},
		"crash midway":        {with(scanned(Checked, "", ""), crashed), "INCOMPLETE checked=1 failed=2 gap:failed@b,c"},
		"crash at the end":    {with(scanned(Checked), crashed), "INCOMPLETE checked=1 gap:failed@"},
		"worst outcome holds": {with(scanned(Unparsed), cached), "INCOMPLETE unparsed=1 gap:unparsed@a"},
		"forbidden buckets":   {scanned(Excluded, Missing, "fine"), "INCOMPLETE failed=3 gap:failed@a gap:failed@b gap:failed@c"},
		"stray outcome":       {with(scanned(Checked), alsoSaying(Outcome{Item: Item{"a", "other"}, Bucket: Checked})), "INCOMPLETE checked=1 unexpected=1 gap:unexpected@a"},
		"stray finding":       {finding(leak("x", "z", rated(Low))), "INCOMPLETE checked=3 unexpected=1 gap:unexpected@z listed:token@z"},

		"suppressed gap":              {with(scanned(Checked, Failed), suppressing(gapInB)), "PASS checked=1 failed=1 suppressed:failed@b"},
		"suppressed, nothing read":    {with(scanned(Opaque, Failed), change, suppressing(gapInB)), "INCOMPLETE opaque=1 failed=1 suppressed:failed@b"},
		"suppressed gap, and a crash": {with(scanned(Checked, Failed), suppressing(gapInB), crashed), "INCOMPLETE checked=1 failed=1 gap:failed@ suppressed:failed@b"},

		"critical":          {finding(leak("x", "a", rated(Critical))), "BLOCK checked=3 blocking:token@a"},
		"high":              {finding(leak("x", "a")), "BLOCK checked=3 blocking:token@a"},
		"unknown severity":  {finding(leak("x", "a", rated("hihg"))), "BLOCK checked=3 blocking:token@a"},
		"medium and low":    {finding(leak("x", "a", rated(Low)), leak("y", "b", rated(Medium))), "PASS checked=3 listed:token@b listed:token@a"},
		"block above gap":   {with(finding(leak("x", "b")), crashed), "BLOCK checked=3 blocking:token@b gap:failed@"},
		"preexisting":       {finding(leak("x", "a", old)), "PASS checked=3 preexisting:token@a"},
		"one more place":    {finding(leak("x", "a", old), leak("x", "b")), "BLOCK checked=3 blocking:token@b,a"},
		"copy into a test":  {finding(leak("x", "a", old), leak("x", "b", rated(Low))), "PASS checked=3 listed:token@b,a"},
		"no place":          {finding(leak("x", "", func(f *Finding) { f.Places = nil })), "BLOCK checked=3 blocking:token@"},
		"scanner's own say": {finding(leak("x", "a", func(f *Finding) { f.Preexisting, f.Suppression = true, &Suppression{} })), "BLOCK checked=3 blocking:token@a"},

		"model, confirmed":     {finding(leak("x", "a", byModel(Confirmed))), "BLOCK checked=3 blocking:guess@a"},
		"model, undecided":     {finding(leak("x", "a", byModel(Undecided))), "PASS checked=3 listed:guess@a"},
		"model, rebutted":      {finding(leak("x", "a", byModel(Rebutted))), "PASS checked=3 listed:guess@a"},
		"model's stray guess":  {finding(leak("x", "z", byModel(Undecided))), "PASS checked=3 listed:guess@z"},
		"model's stray proof":  {finding(leak("x", "z", byModel(Confirmed))), "BLOCK checked=3 unexpected=1 blocking:guess@z gap:unexpected@z"},
		"model cannot rebut":   {finding(leak("x", "a", byModel(Rebutted), rated(Critical)), leak("x", "a")), "BLOCK checked=3 blocking:token@a"},
		"model can confirm":    {finding(leak("x", "a", byModel(Confirmed)), leak("x", "a", rated(Low))), "BLOCK checked=3 blocking:guess@a"},
		"oracle describes":     {finding(leak("x", "a", byModel(Confirmed), rated(Critical)), leak("x", "a")), "BLOCK checked=3 blocking:token@a"},
		"oracle ranks on top":  {finding(leak("x", "a", byModel(Undecided)), leak("y", "b", rated(Low))), "PASS checked=3 listed:token@b listed:guess@a"},
		"another id is not it": {with(finding(leak("x", "a"), leak("xy", "b")), suppressing("x")), "BLOCK checked=3 blocking:token@b suppressed:token@a"},
	} {
		same(t, name, summary(Decide(c.in)), c.want)
	}
}

func TestAGapInAMessageNamesItsCommit(t *testing.T) {
	r := Decide(Input{Plans: []Plan{{Scanner: "s", Expected: []Item{{Object: "c1"}}}}, Reports: []Report{{Scanner: "s"}}})
	same(t, "id, place", []string{r.Findings[0].ID, r.Findings[0].Where()}, []string{ID(Gap, "s", "missing", "c1"), "message at c1"})
}

func TestVerdictArithmetic(t *testing.T) {
	same(t, "exit codes", []int{Pass.ExitCode(), Empty.ExitCode(), Block.ExitCode(), Incomplete.ExitCode(), Verdict("").ExitCode()}, []int{0, 0, 1, 3, 3})
	all := []Verdict{Empty, Pass, Incomplete, Block}
	for i, want := range all {
		same(t, "worst", Worst(all[:i+1]), want)
	}
	same(t, "worst of none", Worst(nil), Incomplete)

	c := Coverage{Expected: 3, Counts: [len(Buckets)]int{2, 1}, Cached: 1, Unexpected: 4}
	c.Add(c)
	same(t, "sum", []int{c.Expected, c.Count(Checked), c.Count(Partial), c.Cached, c.Unexpected}, []int{6, 4, 2, 2, 8})
	same(t, "buckets that sum", Examined([]Coverage{c}, false), Pass)
	c.Expected++
	same(t, "buckets that do not", Examined([]Coverage{c}, false), Incomplete)
}

func TestMergeNamesEveryScannerAndPlace(t *testing.T) {
	other := func(f *Finding) {
		f.Scanners, f.Rule, f.Severity, f.CWE = []string{"tool"}, "key", Critical, []string{"CWE-798"}
	}
	message := func(commit string) Finding { return leak("x", "", func(f *Finding) { f.Places[0].Commit = commit }) }
	merged := Merge([]Finding{
		message("c2"), message("c1"), leak("y", "a"), leak("x", "a", onLine(2)), leak("x", "b", other),
		leak("x", "b", func(f *Finding) { f.CWE, f.Places[0].Commit = []string{"CWE-321", "CWE-798"}, "c3" }),
	})
	f := merged[0]
	same(t, "merged", []any{len(merged), f.Scanners, f.Rule, f.Severity, f.CWE, f.Places, f.Copies}, "[2 [tool secrets] key critical [CWE-321 CWE-798] [b:1 a:2 :1 :1] 4]")
}

func TestKept(t *testing.T) {
	a, b, weak := leak("x", "a"), leak("x", "b"), leak("x", "test", rated(Low))
	type list = []Finding
	for name, c := range map[string]struct {
		before, after list
		want          string
	}{
		"new":                    {nil, list{a}, "[false]"},
		"another secret":         {list{a}, list{leak("y", "a")}, "[false]"},
		"moved line":             {list{a}, list{leak("x", "a", onLine(9), showing("edited"))}, "[true]"},
		"rename":                 {list{a}, list{b}, "[true]"},
		"copy to a file":         {list{b}, list{a, leak("x", "b", showing("edited"))}, "[false true]"},
		"copy to a line":         {list{a}, list{leak("x", "a", showing("copy")), a}, "[false true]"},
		"two stay two":           {list{a, a}, list{a, b, b}, "[true true false]"},
		"out of a test folder":   {list{weak}, list{a}, "[false]"},
		"into a test folder":     {list{a}, list{weak}, "[true]"},
		"rename with a test too": {list{a}, list{weak, b}, "[false true]"},
	} {
		same(t, name, Kept(c.before, c.after), c.want)
	}
}

func TestIDsNeverChange(t *testing.T) {
	for _, c := range [][2]string{
		{ID(Gap, "secrets", "failed", "a"), "gap-5b1e77b13413b872"},
		{ID(OptOut, "skip", ""), "optout-41977745606e4f66"},
		{CodeID("CWE-89", "run(a + b) done()"), "code-5e73404e3edcd12d"},
		{CodeID("CWE-89", "\trun(a  + b)\r\n  done()\n"), "code-5e73404e3edcd12d"},
		{SecretID(strings.Repeat("a", 31)), "secret-6e1674b36942915c"},
		{SecretID(strings.Repeat("a", 32)), "secret-9519c41e53289892"},
	} {
		same(t, "id", c[0], c[1])
		same(t, "IsID", []bool{IsID(c[0]), IsID(c[0] + "0"), IsID(" " + c[0])}, []bool{true, false, false})
	}
	same(t, "a short value has the fast id", SecretID("short") == ID(Secret, "short"), false)
	same(t, "parts run together", ID(Gap, "ab", "c") == ID(Gap, "a", "bc"), false)
}
