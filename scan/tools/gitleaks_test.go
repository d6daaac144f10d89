package tools

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/scan"
)

// random returns n lower-case letters and digits.
func random(n int) string {
	return strings.ToLower(rand.Text() + rand.Text() + rand.Text() + rand.Text())[:n]
}

func privateKey(t *testing.T) string {
	t.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	check(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

func inUTF16(text string) string {
	data := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

// rated gives each finding's id, rating and places.
func rated(r decide.Result) (list []string) {
	for _, f := range r.Findings {
		list = append(list, fmt.Sprint(f.ID, " ", f.Rule, " ", f.Severity, f.Places, f.Copies))
	}
	return list
}

func TestGitleaksAndSecretsGiveOneFinding(t *testing.T) {
	t.Parallel()
	token, key, generic := gittest.Token(), privateKey(t), rand.Text()+random(8)
	r := gittest.Folder(t)
	r.Write(files{
		"a.py":         "\n\ntoken = '" + token + "'\n",
		"key.pem":      key,
		"key.json":     fmt.Sprintf("{\n\"private_key\": %q}", key),
		"app.conf":     "api_key = \"" + generic + "\"",
		"tests/t.conf": "api_key = \"" + rand.Text() + random(8) + "\"\n",
		"noise.conf":   "token = ghp_" + strings.Repeat("x", 36) + "\ncache_key = " + random(32) + "\nuses: sourcegraph/a@" + fmt.Sprintf("%x", sha256.Sum256([]byte(token)))[:40] + "\npassword:",
	})
	g := gateOf(scan.Secrets{}, newTool(t, "gitleaks", nil))
	g.CacheDir = t.TempDir()
	alone, both := judge(t, gateOf(scan.Secrets{}), r, ""), judge(t, g, r, "")
	same(t, "counts", counts(both), "BLOCK expected=6 checked=6 expected=6 checked=6")
	same(t, "findings", rated(both), rated(alone))
	var shared []string
	for _, f := range both.Findings {
		if f.Blocking {
			shared = append(shared, fmt.Sprint(f.First(), f.Scanners))
		}
	}
	same(t, "seen by both", shared, "[a.py:3 [gitleaks secrets] key.json:2 [gitleaks secrets] app.conf:1 [gitleaks secrets]]")
	for _, secret := range []string{token[4:], strings.Split(key, "\n")[1][24:], generic} {
		same(t, "cache files with a secret", gittest.Holding(t, g.CacheDir, secret), "[]")
		same(t, "a secret is printed", strings.Contains(printed(t, both), secret), false)
	}
}

func TestGitleaksAddsWhatOnlyItSees(t *testing.T) {
	t.Parallel()
	value := random(73)
	content := files{"a.txt": "bintray = " + value + "\n", "tests/b.txt": "bintray = " + random(73) + "\n", "c.txt": "bintray = " + strings.Repeat("x", 73)}
	same(t, "secrets", summary(judgeFiles(t, content, scan.Secrets{})), "PASS expected=3 checked=3")
	result := judgeFiles(t, content, newTool(t, "gitleaks", nil))
	same(t, "gitleaks", summary(result), "BLOCK expected=3 checked=3 blocking:jfrog-api-key@a.txt:1 listed:jfrog-api-key@tests/b.txt:1")
	same(t, "id", result.Findings[0].ID, decide.SecretID(value))
	same(t, "it is printed", strings.Contains(printed(t, result), value[:12]), false)
}

func TestARepositoryCannotSilenceGitleaks(t *testing.T) {
	t.Parallel()
	token := gittest.Token()
	content := files{
		".gitleaks.toml":  "[extend]\nuseDefault = true\n[allowlist]\npaths = ['.*']\n",
		".gitleaksignore": "a.txt:github-pat:1\n0/file.txt:github-pat:2\n2/file.txt:github-pat:2\n",
		"allowed.txt":     token + " # gitleaks:allow",
		"wide.txt":        inUTF16(token + "\n"),
		"pdf.txt":         "%PDF-1.4 " + token,
		"image.png":       "\x89PNG\x00\x00",
		"empty":           "",
	}
	for _, name := range []string{"a.txt", "a.svg", "a.zip", "my-gitleaks.toml", "node_modules/a.js", "package-lock.json", "vendor/github.com/a.go"} {
		content[name] = token
	}
	same(t, "result", summary(judgeFiles(t, content, newTool(t, "gitleaks", nil))), "BLOCK expected=14 checked=13 opaque=1 blocking:github-pat@"+
		"a.svg:1,a.txt:1,a.zip:1,allowed.txt:1,my-gitleaks.toml:1,node_modules/a.js:1,package-lock.json:1,pdf.txt:1,vendor/github.com/a.go:1,wide.txt:1")
}

func TestGitleaksReadsTheStartOfALargeFile(t *testing.T) {
	t.Parallel()
	scanner := newTool(t, "gitleaks", nil)
	scanner.limit = 300_000
	filler := strings.Repeat("some words\n", 20_000)
	result := judgeFiles(t, files{"big.txt": filler + gittest.Token() + "\n" + filler}, scanner)
	same(t, "result", summary(result), "BLOCK expected=1 partial=1 blocking:github-pat@big.txt:20001")
}

func TestGitleaksFaults(t *testing.T) {
	t.Parallel()
	testFaults(t, faults{tool: "gitleaks", files: files{"a.txt": "a\n", "b.txt": "left-out\n"}, left: "b.txt"})
}
