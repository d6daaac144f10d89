package decide

// A gap's rule is the name of its bucket, or one of these.
const (
	RuleUnexpected = "unexpected"        // a result for something outside the population
	RuleShallow    = "shallow-history"   // commits behind a shallow clone's edge
	RuleDamaged    = "damaged-history"   // git could not list a ref, commit or tree
	RuleLostCommit = "lost-commit"       // pushed, and gone from the server before we read it
	RuleUnlisted   = "unlisted"          // a folder or index entry that could not be listed
	RulePolicy     = "suppressions-file" // the file in force is broken
)

var gapTexts = map[string]struct{ title, advice string }{
	string(Unavailable): {"A required scanner is not installed", "Install it, or take it out of SECREV_REQUIRE."},
	string(Unparsed):    {"Not read: it could not be parsed", "Mend or remove the file, or check it by hand and suppress this gap."},
	string(Oversize):    {"Not read: it is past a limit", "Check it by hand and suppress this gap, or exclude the path."},
	string(Failed):      {"Not read: reading failed", "Remove the cause and scan again."},
	string(Missing):     {"Not read: the scanner said nothing of it", "Scan again; if it stays, the scanner is at fault."},
	RuleUnexpected:      {"A result for something that is not in the scan", "Scan again; if it stays, the scanner is at fault."},
	RuleShallow:         {"The history is cut short", "Fetch the rest with: git fetch --unshallow"},
	RuleDamaged:         {"Part of the history cannot be read", "Look with git fsck, or scan a new full clone."},
	RuleLostCommit:      {"A pushed commit was gone before it was read", "Ask who pushed it what it held, then suppress this gap."},
	RuleUnlisted:        {"Part of the tree could not be listed", "Remove the cause and scan again."},
	RulePolicy:          {"The suppressions file cannot be used, so it suppresses nothing", "Mend the file."},
}

// NewGap returns the finding for something that was not examined. Its id
// comes from scanner, rule and subject (a path, a commit, or "" for the whole
// run), and so outlasts new versions of a file.
func NewGap(scanner, rule, subject, detail string, where Place) Finding {
	text := gapTexts[rule]
	return Finding{
		ID: ID(Gap, scanner, rule, subject), Kind: Gap, Scanners: []string{scanner}, Rule: rule,
		Title: text.title, Severity: Medium, Evidence: Oracle, Note: detail, Advice: text.advice,
		Places: []Place{where},
	}
}

// Gaps returns the gap that a broken file makes, if there is one.
func (p Policy) Gaps() []Finding {
	if p.Broken == "" {
		return nil
	}
	return []Finding{NewGap(Gate, RulePolicy, "", p.Broken, Place{Path: p.Source})}
}
