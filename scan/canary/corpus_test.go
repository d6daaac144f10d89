package canary_test

import (
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/canary"
	"secrev/scan/secrets"
)

func unpack(t *testing.T) *canary.Corpus {
	t.Helper()
	corpus, err := canary.Unpack(t.Context())
	check(t, err)
	t.Cleanup(corpus.Close)
	return corpus
}

// eachText calls f with every message and version of a file, oldest first.
func eachText(t *testing.T, corpus *canary.Corpus, f func(path, text string)) {
	t.Helper()
	for _, step := range corpus.History.Steps {
		for _, item := range step.After {
			content, err := corpus.History.Open(t.Context(), item)
			check(t, err)
			text, err := io.ReadAll(content)
			check(t, err)
			check(t, content.Close())
			f(item.Path, string(text))
		}
	}
}

func TestNothingGivesAnAnswerAway(t *testing.T) {
	hint := regexp.MustCompile(`(?i)@@|\{NEW_|cwe|cve|vuln|secur[ei]|safe|flaw|inject|xss|sqli\b|ssrf|travers|exploit|attack|danger|` +
		`canary|secrev|plant|\bbad\b|\bgood\b|\bbug|todo|fixme|trust|taint|leak|sanitis|sanitiz`)
	libraries := strings.NewReplacer("markupsafe", "", "safe_load", "", "werkzeug.security", "", "aws_security_group", "", "SESSION_COOKIE_SECURE", "")
	texts := 0
	eachText(t, unpack(t), func(path, text string) {
		texts++
		// Redaction takes out the private key, which can spell a word by chance.
		if word := hint.FindString(libraries.Replace(path + "\n" + scan.Redact(text))); word != "" {
			t.Errorf("%q says %q", path, word)
		}
		if path != "README.md" {
			same(t, "what sets "+path+" aside", secrets.Aside(path), "")
		}
	})
	if texts < 30 {
		t.Errorf("only %d texts were read", texts)
	}
}

func TestKeyHasEnoughOfEachKind(t *testing.T) {
	byLanguage := map[string]int{}
	for _, e := range entries(t, func(e canary.Entry) bool { return slices.Contains(e.Blocks, "semgrep") }) {
		byLanguage[path.Ext(e.Spans[0].Path)]++
	}
	same(t, "code flaws that block", byLanguage, map[string]int{".py": 8, ".js": 6, ".cs": 4, ".go": 5})
	forReaders := entries(t, func(e canary.Entry) bool { return !e.Safe && len(e.Blocks)+len(e.Lists) == 0 && e.Severity.Serious() })
	same(t, "flaws for a reader", len(forReaders), 8)
	same(t, "look-alikes", len(entries(t, func(e canary.Entry) bool { return e.Safe })), 19)
	same(t, "flaws without a CWE", entries(t, func(e canary.Entry) bool { return !e.Safe && len(e.CWE) == 0 && e.Package.Version == "" }), []canary.Entry{})
}

func TestPackagesAreWhereTheKeySays(t *testing.T) {
	corpus, lines := unpack(t), map[string][]string{}
	eachText(t, corpus, func(path, text string) { lines[path] = strings.Split(text, "\n") })
	for _, e := range plantedFor(t, "deps") {
		line := lines[e.Spans[0].Path][e.Spans[0].Line-1]
		if !strings.Contains(line, e.Package.Package.Name) || !strings.Contains(line, e.Package.Version) {
			t.Errorf("%s is %q, and not %v", e.Spans[0], line, e.Package)
		}
	}
}

func secretsIn(t *testing.T, snapshot *mirror.Snapshot) []decide.Finding {
	t.Helper()
	result, err := gateOf(scan.Secrets{}).Run(t.Context(), snapshot, decide.Policy{})
	check(t, err)
	return result.Findings
}

func TestTwoSecretsAreNotInTheTree(t *testing.T) {
	corpus := unpack(t)
	tree, err := corpus.Repo.Tree(t.Context(), corpus.Head)
	check(t, err)
	found, past := secretsIn(t, tree), []string{}
	for _, e := range plantedFor(t, "secrets") {
		same(t, e.What+" is in the tree", slices.ContainsFunc(found, e.Matches), !e.Past)
		if e.Past {
			past = append(past, e.Spans[0].String())
		}
	}
	same(t, "places in the past", past, []string{"deploy/release.sh:3", "commit message:4"})
}

func TestSecretsAreNewEachTime(t *testing.T) {
	first, second := unpack(t), unpack(t)
	same(t, "the second key", second.Key, first.Key)
	found := slices.Concat(secretsIn(t, first.History), secretsIn(t, second.History))
	same(t, "different secrets", len(decide.Merge(found)), len(found))
	if len(found) < 2*len(plantedFor(t, "secrets")) {
		t.Errorf("only %d secrets were found", len(found))
	}
}

// The real tools may not be installed; this much always runs.
func TestStoredCorpusIsOnlyText(t *testing.T) {
	folder, err := mirror.Folder(t.Context(), ".")
	check(t, err)
	same(t, "findings", secretsIn(t, folder), []decide.Finding{})
	comparisons, err := folder.Comparisons(t.Context())
	check(t, err)
	archives := 0
	for name, kinds := range scan.Identify(t.Context(), comparisons[0].Tree, comparisons[0].Changed) {
		if strings.HasPrefix(name, "corpus/") {
			archives++
			same(t, "the kinds of "+name, kinds, scan.File)
		}
	}
	same(t, "archives", archives, 7)
}
