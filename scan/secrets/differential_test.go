package secrets

import (
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/betterleaks/betterleaks/config"
	"github.com/betterleaks/betterleaks/detect"
	"github.com/betterleaks/betterleaks/report"
	"github.com/betterleaks/betterleaks/sources"

	"secrev/decide"
)

// droppedOnPurpose is the whole list of what the library reports and we do
// not. It returns the reason, or nothing if we must report the finding.
func droppedOnPurpose(f report.Finding) string {
	value := f.Secret
	if f.RuleID == "curl-auth-user" {
		_, value, _ = strings.Cut(value, ":")
	}
	if f.RuleID == "mongodb-connection-string" {
		value = f.CaptureGroups["password"]
	}
	if _, rest, ok := strings.Cut(value, `"refresh_token"`); ok {
		value = strings.Split(rest, `"`)[1]
	}
	value = strings.Trim(value, `"'`)
	generic := strings.HasPrefix(f.RuleID, "generic-") || strings.HasPrefix(f.RuleID, "curl-") ||
		among(f.RuleID, "hashicorp-tf-password nuget-config-password mongodb-connection-string")
	switch {
	case among(f.RuleID, "private-key gcp-service-account kubernetes-secret-yaml jwt-base64"):
		// The pattern's examples have the frame alone; TestReplacedRules has real ones.
		return "a frame with no key, Secret or token inside"
	case len(value) < minValue:
		return "too short to be a secret"
	case isName(value):
		return "a name or phrase"
	case generic && isReference(value):
		return "a reference or code"
	case generic && !isRandom(value) && (f.RuleID == "generic-api-key" || !isChosen(value)):
		return "a generic value that looks neither generated nor like a password"
	case generic && strings.ContainsAny(value, " \t"):
		return "a generic value with spaces"
	}
	return ""
}

// example appends a random string that re matches, if its assertions allow.
func (m maker) example(out []rune, re *syntax.Regexp) []rune {
	least, most := 1, 1
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 && m.IntN(4) > 0 {
			return append(out, []rune(strings.ToLower(string(re.Rune)))...)
		}
		return append(out, re.Rune...)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(out, rune(m.from(alnum+" _", 1)[0]))
	case syntax.OpCharClass:
		for {
			r := rune(m.IntN(unicode.MaxASCII))
			for i := 0; i < len(re.Rune); i += 2 {
				if re.Rune[i] <= r && r <= re.Rune[i+1] && (unicode.IsLetter(r) || unicode.IsDigit(r) || (r >= ' ' || r == '\n') && m.IntN(3) == 0) {
					return append(out, r)
				}
			}
		}
	case syntax.OpWordBoundary:
		if len(out) > 0 && m.IntN(4) > 0 {
			return append(out, ' ')
		}
	case syntax.OpAlternate:
		return m.example(out, re.Sub[m.IntN(len(re.Sub))])
	case syntax.OpQuest:
		least = 0
	case syntax.OpStar:
		least, most = 0, 3
	case syntax.OpPlus:
		least, most = 1, 24
	case syntax.OpRepeat:
		if least, most = re.Min, re.Max; most < 0 || most > least+30 {
			most = least + 30
		}
	}
	for range least + m.IntN(most-least+1) {
		for _, sub := range re.Sub {
			out = m.example(out, sub)
		}
	}
	return out
}

func (m maker) exampleOf(t *testing.T, rule config.Rule) string {
	re, err := syntax.Parse(rule.Regex.String(), syntax.Perl)
	if err != nil {
		t.Fatal(err)
	}
	return string(m.example(nil, re))
}

func newOracle(t *testing.T) (*config.Config, func(path, text string) []report.Finding) {
	cfg, err := config.Default()
	if err != nil {
		t.Fatal(err)
	}
	detector := detect.NewDetectorContext(t.Context(), cfg, detect.ValidationOptions{})
	detector.MaxDecodeDepth = maxLayers
	return cfg, func(path, text string) []report.Finding {
		//nolint:staticcheck // the one way to give the library a string with a path
		return detector.Detect(sources.Fragment{Raw: text, StartLine: 1, Attributes: map[string]string{sources.AttrPath: path}})
	}
}

// reports says whether one of our findings in text covers part of value.
func reports(path, text, value string) bool {
	in := newSetting(path, nil)
	if strings.HasPrefix(strings.ToLower(value), "aaaa") {
		// The library also reports Twitter's bearer tokens with their own percent signs decoded.
		value = value[:min(len(value), 22)]
	}
	all, _ := new(searcher).search(&in, []byte(text), true, nil)
	return slices.ContainsFunc(choose(all, func(*candidate) bool { return true }), func(c *candidate) bool {
		written := text[c.start:c.end]
		return strings.Contains(c.value, value) || strings.Contains(value, c.value) || strings.Contains(written, value) || strings.Contains(value, written)
	})
}

func TestLosesNothingThatTheLibraryFinds(t *testing.T) {
	cfg, oracle := newOracle(t)
	surroundings := []func(string) string{
		func(s string) string { return s },
		func(s string) string { return "first line\r\nvalue: '" + s + "'\r\nlast line\r\n" },
		func(s string) string { return strings.Repeat("var a=1; ", 30) + `f("` + s + `");` },
		func(s string) string { return "\x00\x01 é " + s + " \xff\x00" },
		func(s string) string { return "data: " + b64("with "+s+" inside") + "\n" },
	}
	paths := map[string]string{"freemius-secret-key": "a.php", "hashicorp-tf-password": "a.tf", "nuget-config-password": "nuget.config", "kubernetes-secret-yaml": "a.yaml"}
	m, compared, dropped := newMaker(t), 0, map[string]int{}
	for i, rule := range cfg.GetOrderedRules() {
		if rule.Regex == nil || rule.SkipReport || i%ruleStride != 0 {
			continue
		}
		path, fired := paths[rule.RuleID], 0
		if path == "" {
			path = "notes.txt"
		}
		for try := 0; try < 300 && fired < rounds*len(surroundings); try++ {
			text := surroundings[fired%len(surroundings)](m.exampleOf(t, rule)) + "\n# " + rule.Keywords[m.IntN(len(rule.Keywords))] + " .\n"
			for _, c := range rule.Components {
				text += m.exampleOf(t, cfg.Rules[c.RuleID]) + "\n"
			}
			if !rule.Regex.MatchString(text) && fired%len(surroundings) < len(surroundings)-1 {
				continue
			}
			found := oracle(path, text)
			if slices.ContainsFunc(found, func(f report.Finding) bool { return f.RuleID == rule.RuleID }) {
				fired++
			}
			for _, f := range found {
				if compared++; reports(path, text, f.Secret) {
					continue
				}
				if reason := droppedOnPurpose(f); reason != "" {
					dropped[reason]++
				} else {
					t.Errorf("lost %s %q in %q", f.RuleID, f.Secret, text)
				}
			}
		}
		if fired == 0 {
			t.Errorf("no example makes the library report %s", rule.RuleID)
		}
	}
	t.Logf("%d of the library's findings compared; dropped on purpose: %v", compared, dropped)
	total := 0
	for _, n := range dropped {
		total += n
	}
	if ruleStride == 1 && total > compared/25 {
		t.Errorf("%d of %d are dropped on purpose, which hides too much", total, compared)
	}
}

func TestReplacedRules(t *testing.T) {
	_, oracle := newOracle(t)
	m := newMaker(t)
	body, password := m.keyBody(), m.password()
	key := strings.TrimRight(body, "=")
	segment := func(s string) string { return strings.TrimRight(b64(s), "=") }
	jwt := segment(`{"alg":"HS256","typ":"JWT"}`) + "." + segment(`{"sub":"`+m.hex(20)+`"}`) + "." + m.from(alnum, 43)
	for _, c := range []struct {
		theirs, path, text string
		ours               want
	}{
		{"private-key", "id", armour(body, 64), want{rule: "private-key", value: key, line: 1}},
		{"gcp-service-account", "sa.json", "{\n" + `"private_key": "` + strings.ReplaceAll(armour(body, 64), "\n", `\n`) + `",` + "\n" + `"auth_provider_x509_cert_url": "x"}`, want{rule: "private-key", value: key, line: 2}},
		{"kubernetes-secret-yaml", "s.yaml", "kind: Secret\ndata:\n  pw: " + b64(password) + "\n", want{rule: "kubernetes-secret", value: password, line: 3}},
		{"jwt-base64", "a.txt", b64(jwt), want{rule: "jwt", value: jwt, line: 1}},
		{"pkcs12-file", "certs/a.p12", string(m.bytes(900)), want{rule: "pkcs12-file"}},
	} {
		t.Run(c.theirs, func(t *testing.T) {
			if !slices.ContainsFunc(oracle(c.path, c.text), func(f report.Finding) bool { return f.RuleID == c.theirs }) {
				t.Error("the library does not report the example")
			}
			expect(t, scan(c.path, c.text), decide.Checked, c.ours)
		})
	}
}
