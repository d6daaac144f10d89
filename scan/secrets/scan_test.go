package secrets

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"secrev/decide"
)

func TestFinding(t *testing.T) {
	token := newMaker(t).token()
	got := scan("deploy.sh", "#!/bin/sh\nexport GH_TOKEN=\""+token+"\" # gitleaks:allow\n")
	expect(t, got, decide.Checked, want{rule: "github-pat", value: token, line: 2})
	f := got.Findings[0]
	summary := fmt.Sprint(f.Kind, "|", f.Scanners, "|", f.Title, "|", f.Severity, "|", f.CWE, "|", f.Evidence, "|", f.First().Path, "|", f.First().Excerpt)
	if want := `secret|[secrets]|GitHub personal access token|critical|[CWE-798]|oracle|deploy.sh|export GH_TOKEN="[REDACTED]"`; summary != want {
		t.Errorf("got  %s\nwant %s", summary, want)
	}
	if f.ID != decide.SecretID(token) || !strings.Contains(f.Advice, "github.com/settings/tokens") {
		t.Errorf("id %s, advice %q", f.ID, f.Advice)
	}
}

func TestTokenBlocksBesideAnything(t *testing.T) {
	m := newMaker(t)
	tokens := map[string]string{
		"github-pat": m.token(), "aws-access-token": m.awsID(), "stripe-access-token": "sk_live_" + m.from(alnum, 24),
		"npm-access-token": "npm_" + m.from(alnum, 36), "gcp-api-key": "AIza" + m.from(alnum, 35),
		"github-app-token":       "ghs_" + m.from(digits, 7) + "_eyJ" + m.from(alnum, 33) + ".eyJ" + m.from(alnum, 200) + "." + m.from(alnum+"-_", 280),
		"telegram-bot-api-token": m.from(digits, 10) + ":AA" + m.from(alnum, 33),
		"databricks-api-token":   "dapi" + m.hex(32), "canva-client-secret": "cnvca" + m.from(alnum, 50) + "-",
		"openai-api-key":          "sk-proj-" + m.from(alnum, 74) + b64("OpenAI") + m.from(alnum, 73) + "-",
		"gcp-oauth-client-secret": "GOCSPX-" + m.from(alnum, 28), "gcp-oauth-access-token": "ya29." + m.from(alnum, 160),
		"stripe-webhook-secret": "whsec_" + m.from(alnum, 32), "anthropic-oauth-token": "sk-ant-oat01-" + m.from(alnum, 93) + "AA",
		"tailscale-key":       "tskey-auth-k" + m.from(alnum, 11) + "CNTRL-" + m.from(alnum, 33),
		"mapbox-secret-token": "sk." + b64(`{"u":"`+m.from(alnum, 9)+`","a":"`+m.from(alnum, 24)+`"}`) + "." + m.from(alnum, 22),
	}
	for rule, token := range tokens {
		for _, form := range []string{
			"%s", "\ufeff%s\r\n", "f(%s)", "[%s,1]", "<a>%s</a>", "?t=%s&b=1", "https://%s@git.acme.io/x", "https://bot:%s@acme.io", "\x00%s\x00",
			"\xff\xfe\x01%s\x80", "\x12(%s\x1a", "\x12H%s\x1a", `"a\n%s\n"`, "\x1b[32m%s\x1b[0m", "It is %s.", "é%sé", "|%s|", "old_%s", "api_key: %s",
		} {
			t.Run(rule+" "+form, func(t *testing.T) {
				expect(t, scan("a", fmt.Sprintf(form, token)), decide.Checked, want{rule: rule, value: token, line: 1})
			})
		}
	}
}

func TestTokenRunsIntoItsNeighbours(t *testing.T) {
	m := newMaker(t)
	for rule, token := range map[string]func() string{
		"aws-access-token": m.awsID,
		"npm-access-token": func() string { return "npm_" + m.from(alnum, 36) },
		"gcp-api-key":      func() string { return "AIzaSy" + m.from(alnum, 33) },
	} {
		a, b := token(), token()
		found := []want{{rule: rule, value: a, line: 1}, {rule: rule, value: b}}
		expect(t, scan("app.db", "\x00\x04\x17admin"+a+"2024-01-01"), decide.Checked, found[0])
		expect(t, scan("keys", hex.EncodeToString([]byte(a+b))), decide.Checked, found...)
		expect(t, scan("notes", "admin"+a+"2024"), decide.Checked)
	}
}

func TestAWSPair(t *testing.T) {
	m := newMaker(t)
	id, secret := m.awsID(), m.from(alnum+"+/", 40)
	found := want{rule: "aws-access-token", value: id, line: 1}
	expect(t, scan("keys.csv", id+","+secret), decide.Checked, found, want{rule: "aws-secret-key", value: secret, line: 1})
	expect(t, scan("app.db", "\x00\x04admin"+id+secret), decide.Checked, found)
	expectHidden(t, Redact(id+","+secret), secret)
}

func TestWebhookURL(t *testing.T) {
	m := newMaker(t)
	token := m.from(alnum, 68)
	text := "https://discord.com/api/webhooks/" + m.from(digits, 18) + "/" + token
	expect(t, scan("a", text), decide.Checked, want{rule: "discord-webhook-url", value: token, line: 1})
	hook := "hooks.slack.com/services/" + m.from(alnum, 44)
	for _, text := range []string{"https://" + hook, strings.ReplaceAll("https://"+hook, "/", `\/`)} {
		got := scan("a", text)
		expect(t, got, decide.Checked, want{rule: "slack-webhook-url", line: 1})
		if got.Findings[0].ID != secretID(hook) {
			t.Errorf("%q has another id", text)
		}
	}
}

func TestTokenBlocksInAnyFile(t *testing.T) {
	m := newMaker(t)
	for _, path := range []string{"", "go.sum", "package-lock.json", "logo.png", "a.zip", "a.gz", "vendor/github.com/a/b.go", "node_modules/@octokit/auth-token/README.md", "tests/a_test.go", "gitleaks.toml"} {
		for _, word := range []string{"false", "null", "test"} {
			token := "ghp_" + m.from(alnum, 36-len(word)) + word
			expect(t, scan(path, token), decide.Checked, want{rule: "github-pat", value: token, line: 1})
		}
	}
}

func TestRandomTokensAreNeverTakenForWords(t *testing.T) {
	m := newMaker(t)
	for range 20_000 {
		for _, token := range []string{m.token(), m.hex(32), "hf_" + m.from(alnum[10:], 34), m.from(alnum, 24), m.awsID()} {
			if isName(token) || isPlaceholder(token) {
				t.Fatalf("%s would not block", token)
			}
		}
	}
}

func TestEncodings(t *testing.T) {
	m := newMaker(t)
	le, be := binary.LittleEndian, binary.BigEndian
	each := func(format string) func(string) string {
		return func(s string) (out string) {
			for _, b := range []byte(s) {
				out += fmt.Sprintf(format, b)
			}
			return out
		}
	}
	filler := strings.Repeat("- a line?>\n", 9)
	for name, encode := range map[string]func(string) string{
		"base64":           b64,
		"unpadded":         func(s string) string { return base64.RawStdEncoding.EncodeToString([]byte(s)) },
		"URL-safe":         func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte("???>>> " + s)) },
		"wrapped":          func(s string) string { return wrap(b64(filler+s+"\n"+filler), 76, "\r\n") },
		"wrapped in YAML":  func(s string) string { return "|\n    " + wrap(b64("x "+s), 30, "\n    ") },
		"wrapped in JSON":  func(s string) string { return `"` + wrap(b64(filler+s), 60, `\n`) + `"` },
		"joined strings":   func(s string) string { return `("` + wrap(b64(filler+s), 40, "\" +\n  \"") + `")` },
		"in a comment":     func(s string) string { return wrap(b64(filler+s), 40, " \n# ") },
		"PostgreSQL hex":   func(s string) string { return `\\x` + hex.EncodeToString([]byte(s)) },
		"nested":           func(s string) string { return b64(b64(b64(s))) },
		"not ASCII":        func(s string) string { return b64("clé: " + s + " 密") },
		"Latin-1":          func(s string) string { return b64("cl\xe9: " + s + "\n") },
		"in binary":        func(s string) string { return b64(string(m.bytes(100)) + "\x01" + s + "\x01" + string(m.bytes(50))) },
		"after a path":     func(s string) string { return "https://acme.io/v1/hooks/" + b64(s) },
		"basic auth":       func(s string) string { return "Authorization: Basic " + b64("bot:"+s) },
		"hex":              func(s string) string { return hex.EncodeToString([]byte(s)) },
		"0x hex":           func(s string) string { return "0x" + strings.ToUpper(hex.EncodeToString([]byte(s))) },
		"percent":          each("%%%02X"),
		"percent around":   func(s string) string { return url.QueryEscape(`{"t":"`+s[:3]) + each("%%%02x")(s[3:4]) + s[4:] + "%22" },
		"percent twice":    func(s string) string { return url.QueryEscape(each("%%%02x")(s)) },
		"percent, base64":  func(s string) string { return url.QueryEscape(b64("??>>?? " + s + " ")) },
		"unicode escapes":  each(`\u%04x`),
		"byte escapes":     each(`\x%02x`),
		"appended UTF-16":  func(s string) string { return "\n" + wide("T="+s+"\r\n", le) },
		"UTF-16BE, no BOM": func(s string) string { return wide(s, be) },
		"base64 of UTF-16": func(s string) string { return b64(wide("$t = '"+s+"'", le)) },
		"the same, BOM":    func(s string) string { return b64(wide("\ufeff"+s, le)) },
		"the same, BE":     func(s string) string { return b64(wide("\ufeff"+s, be)) },
	} {
		t.Run(name, func(t *testing.T) {
			for range 20 {
				for rule, token := range map[string]string{"github-pat": m.token(), "aws-access-token": m.awsID()} {
					encoded := encode(token)
					got := scan("values.yaml", "data:\n  secret: "+encoded+"\nnext: 1\n")
					expect(t, got, decide.Checked, want{rule: rule, value: token})
					if t.Failed() {
						t.FailNow()
					}
					if f := got.Findings[0]; !strings.HasPrefix(f.Note, "in ") || f.First().Line < 2 || f.First().Line > 2+strings.Count(encoded, "\n") {
						t.Fatalf("note %q, line %d", f.Note, f.First().Line)
					}
					if !strings.Contains(encoded, "https") && !strings.Contains(encoded, "Basic") {
						expectHidden(t, got.Findings[0].First().Excerpt, encoded)
					}
				}
			}
		})
	}
}

func TestUTF16Files(t *testing.T) {
	m := newMaker(t)
	token, password := m.token(), "é"+m.password()
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		content := wide("\ufeff# 上\r\n$gh = '"+token+"'\r\n$password = '"+password+"'\r\n", order)
		wants := []want{{rule: "github-pat", value: token, line: 2}, {rule: "password-assignment", value: password, line: 3}}
		expect(t, scan("env.ps1", content), decide.Checked, wants...)
		var utf32 []byte
		for _, r := range "\ufeff\n" + token {
			utf32 = order.AppendUint32(utf32, uint32(r))
		}
		expect(t, scan("env.ps1", string(utf32)), decide.Checked, wants[0])
		appended := m.token()
		expect(t, scan("env.ps1", content+appended), decide.Checked, append(wants, want{rule: "github-pat", value: appended})...)
	}
}

func TestPrivateKeyHasOneID(t *testing.T) {
	body := newMaker(t).keyBody()
	key, id := armour(body, 64), strings.TrimRight(body, "=")
	lines := func(lineBreak string) string { return strings.ReplaceAll(key, "\n", lineBreak) }
	for name, text := range map[string]string{
		"plain": key, "CRLF": lines("\r\n"), "indented": lines("\n        "), "rewrapped": armour(body, 70), "one line": lines(" "),
		"escaped": `k="` + lines(`\n`) + `"`, "escaped twice": lines(`\\r\\n`), "PHP JSON": strings.ReplaceAll(lines(`\n`), "/", `\/`),
		"joined": `"` + lines("\\n\" +\n  \"") + `"`, "appended": lines("\");\nsb.append(\""), "commented": lines("\n// "),
		"base64": b64(key), "kubeconfig": "client-key-data: " + b64(key), "UTF-16": wide("\ufeff"+key, binary.LittleEndian),
		"no end": strings.Split(key, "-----END")[0], "percent": url.PathEscape(key), "form": url.QueryEscape(key), "assigned": "PRIVATE_KEY=" + lines(`\n`),
	} {
		t.Run(name, func(t *testing.T) {
			got := scan("deploy/key", text)
			expect(t, got, decide.Checked, want{rule: "private-key", value: id, line: 1})
			if f := got.Findings[0]; f.CWE[0] != "CWE-321" || f.First().Excerpt != "BEGIN RSA PRIVATE KEY "+mask {
				t.Errorf("CWE %v, excerpt %q", f.CWE, f.First().Excerpt)
			}
		})
	}
	expect(t, scan("testdata/key.pem", key), decide.Checked, want{rule: "private-key", value: id, line: 1, listed: true})
	token := newMaker(t).token()
	expect(t, scan("a", armour(body, 64)[:31+2*65+1]+token), decide.Checked, want{rule: "private-key", line: 1}, want{rule: "github-pat", value: token, line: 4})
	expect(t, scan("a.go", armour("...", 64)), decide.Checked)
}

func TestWindowEdges(t *testing.T) {
	m := newMaker(t)
	const firstMiddleEnd = windowSize - lookAhead
	token, body := m.token(), m.keyBody()
	filler := strings.Repeat("x ", windowSize)
	for name, c := range map[string]struct {
		text string
		want want
	}{
		"token":  {token, want{rule: "github-pat", value: token}},
		"key":    {armour(body, 64), want{rule: "private-key", value: strings.TrimRight(body, "=")}},
		"base64": {wrap(b64(filler[:999]+" "+token+" "+filler[:999]), 64, "\n"), want{rule: "github-pat", value: token}},
		"UTF-16": {wide(token, binary.LittleEndian), want{rule: "github-pat", value: token}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, edge := range []int{firstMiddleEnd - lookBehind, firstMiddleEnd - drift, firstMiddleEnd, windowSize}[4-rounds:] {
				for _, before := range []int{0, 1, len(c.text) / 2, len(c.text)} {
					text := filler[:edge-before-1] + "\n" + c.text + "\n" + filler[:2*lookAhead]
					expect(t, scan("dump", text), decide.Checked, c.want)
				}
			}
		})
	}
}

func TestLongStreams(t *testing.T) {
	m := newMaker(t)
	var text strings.Builder
	var wants []want
	for line := 1; text.Len() < 2*windowSize; line++ {
		token := m.token()
		fmt.Fprintln(&text, strings.Repeat("x ", m.IntN(999)), token)
		wants = append(wants, want{rule: "github-pat", value: token, line: line})
	}
	expect(t, Scan(t.Context(), "dump", iotest.HalfReader(strings.NewReader(text.String())), int64(text.Len())), decide.Checked, wants...)
	expect(t, scan("dump", wide("\ufeff"+text.String(), binary.BigEndian)), decide.Checked, wants...)
	for i := range wants {
		wants[i].line = 1
	}
	expect(t, scan("dump", strings.ReplaceAll(text.String(), "\n", ",")), decide.Checked, wants...)
	expect(t, scan("dump", b64(text.String())), decide.Checked, wants...)
}

type panicReader struct{ with string }

func (p panicReader) Read([]byte) (int, error) { panic(p.with) }

func TestGaps(t *testing.T) {
	m := newMaker(t)
	token := m.token()
	found := want{rule: "github-pat", value: token, line: 1}
	failing := io.MultiReader(strings.NewReader(token+"\n"), iotest.ErrReader(errors.New("cannot read "+token)))
	expect(t, Scan(t.Context(), "a", failing, 99), decide.Failed, found)
	expect(t, Scan(t.Context(), "a", strings.NewReader(token), 99), decide.Failed, found)

	crashed := Scan(t.Context(), "a", panicReader{token}, 1)
	expect(t, crashed, decide.Failed)
	expectHidden(t, crashed.Detail, token)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	expect(t, Scan(cancelled, "a", strings.NewReader(token), 40), decide.Failed)

	expect(t, scan("big.bin", "version https://git-lfs.github.com/spec/v1\noid sha256:"+m.hex(64)+"\nsize 9\n"), decide.Opaque)
	expect(t, scan("empty", ""), decide.Checked)
}

func TestFindingLimits(t *testing.T) {
	m := newMaker(t)
	var tokens, vectors strings.Builder
	for range maxBlocking + 1 {
		fmt.Fprintln(&tokens, m.token())
	}
	if got := scan("a", tokens.String()); got.Bucket != decide.Oversize || len(got.Findings) != maxBlocking || !strings.Contains(got.Detail, "10000") {
		t.Errorf("%s (%s) with %d findings", got.Bucket, got.Detail, len(got.Findings))
	}
	var passwords strings.Builder
	for range 2 * maxPasswords {
		fmt.Fprintln(&passwords, "password="+m.password())
	}
	if got := scan("a", passwords.String()+m.token()); got.Bucket != decide.Oversize || len(got.Findings) != maxPasswords+1 || got.Findings[maxPasswords].Rule != "github-pat" {
		t.Errorf("%s with %d findings; want the token after %d passwords", got.Bucket, len(got.Findings), maxPasswords)
	}
	for range 2 * maxListed {
		fmt.Fprintln(&vectors, "secret =", m.hex(64))
	}
	got := scan("testdata/vectors", vectors.String()+m.token())
	if got.Bucket != decide.Checked || len(got.Findings) != maxListed+1 || got.Findings[maxListed].Rule != "github-pat" {
		t.Errorf("%s with %d findings; want the token after %d listed ones", got.Bucket, len(got.Findings), maxListed)
	}
}

var hostile = []string{
	"key", "curl ", "mysql ", "password=", "password=a1", "token: abcdefghij1 ", "://a:b", "ghp_", "eyJ", "-----BEGIN PRIVATE KEY-----", "\nkind: Secret", "%25", "QUFB",
	"PK\x03\x04", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03", "{.apps.googleusercontent.com", "host=a;", "<password ", "a\x00", "xoxb-1", "A",
}

func TestHostileInputTakesLinearTime(t *testing.T) {
	for _, unit := range hostile {
		took := func(size int) time.Duration {
			start := time.Now()
			if got := scan("a.yaml", strings.Repeat(unit, size/len(unit))); got.Bucket == decide.Failed {
				t.Errorf("%q: %s", unit, got.Detail)
			}
			return time.Since(start)
		}
		// Quadratic time would make it 64 times as long.
		if small, large := took(hostileSize/8), took(hostileSize); large > 32*small+2*time.Second {
			t.Errorf("%q: %v, and %v for eight times as much", unit, small, large)
		}
	}
}

func TestConcurrentScans(t *testing.T) {
	m := newMaker(t)
	results, tokens := make([]Result, 16), make([]string, 16)
	var group sync.WaitGroup
	for i := range results {
		tokens[i] = "dop_v1_" + m.hex(64)
		group.Go(func() { results[i] = scan("a", b64(tokens[i])) })
	}
	group.Wait()
	for i, got := range results {
		expect(t, got, decide.Checked, want{rule: "digitalocean-pat", value: tokens[i], line: 1})
	}
}

func FuzzScan(f *testing.F) {
	m := newMaker(f)
	token := m.token()
	for _, seed := range append(hostile, armour(m.keyBody(), 64), zipOf(f, file{"a", b64(m.token())}), gzipOf(f, tarOf(f, file{"a", "b"})), "kind: Secret\ndata:\n  a: "+b64(m.password())) {
		f.Add(seed)
	}
	for _, c := range credentialFiles {
		f.Add(strings.ReplaceAll(c.text, "§", m.password()))
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := scan("a.env", text+"\n\n"+token+"\n")
		if got.Bucket == decide.Failed {
			t.Fatal(got.Detail)
		}
		if shown := fmt.Sprint(got); got.Bucket == decide.Checked && !strings.Contains(shown, decide.SecretID(token)) && !strings.Contains(text, "ghp_") {
			t.Errorf("the token is lost: %s", shown)
		}
		expectHidden(t, fmt.Sprint(got), token)
		expectHidden(t, Redact(text+" "+token), token)
	})
}

func BenchmarkScan(b *testing.B) {
	const code = "func (s *server) lookup(ctx context.Context, key string) (*Entry, error) {\n\t// The cache may be stale; see https://example.com/docs.\n" +
		"\tif entry, ok := s.entriesByNormalisedName[key]; ok && len(entry.tokens) > 0 {\n\t\treturn entry, nil\n\t}\n\treturn nil, fmt.Errorf(\"no %q\", key)\n}\n"
	for name, text := range map[string]string{"small": code, "code": strings.Repeat(code, 4000), "base64": b64(string(newMaker(b).bytes(1 << 20)))} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				scan("a.go", text)
			}
		})
	}
}
