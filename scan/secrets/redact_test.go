package secrets

import (
	"fmt"
	"strings"
	"testing"

	"secrev/decide"
)

func TestRedact(t *testing.T) {
	m := newMaker(t)
	token, password := m.token(), m.password()
	for text, want := range map[string]string{
		"refs/heads/" + token:                                   "refs/heads/§",
		"a " + token + "," + m.awsID() + " b":                   "a §,§ b",
		"sent " + b64("gh "+token) + " twice":                   "sent § twice",
		"fatal: cannot access 'https://me:abc@acme.io/a'":       "fatal: cannot access 'https://§@acme.io/a'",
		"postgres://me:" + password + "/x@db/app":               "postgres://me:§@db/app",
		"Authorization: Bearer " + password:                     "Authorization: Bearer §",
		`{"authorization":["Basic ` + b64("a:b") + `"]}`:        `{"authorization":["Basic §"]}`,
		"host=db password=" + password + " sslmode=disable":     "host=db password=§ sslmode=disable",
		"password=" + password + " failed: bad " + password:     "password=§ failed: bad §",
		"ghp_" + strings.Repeat("x", 36):                        "§",
		"https://hooks.slack.com/services/" + m.from(alnum, 44): "§",
	} {
		want = strings.ReplaceAll(want, "§", mask)
		if got := Redact(text); got != want || Redact(got) != got {
			t.Errorf("Redact(%q) = %q, then %q; want %q", text, got, Redact(got), want)
		}
	}
	expectHidden(t, Redact(armour(token+m.keyBody(), 64)), token[4:])
}

func TestRedactLeavesOrdinaryText(t *testing.T) {
	m := newMaker(t)
	id := decide.SecretID(m.token())
	for _, text := range []string{
		"", "src/auth/token_store.go", "config/secrets/password-reset.yml:12", "配置.txt", "refs/heads/fix/api-key-rotation-2024",
		m.hex(40), "bad object " + m.hex(40), "cache_key: " + m.hex(40), id, "secret: " + id, "suppress " + id + ", " + id,
		"ssh://git@github.com/acme/app.git", "http://127.0.0.1:8080/a@b", "could not read Password for 'https://github.com': terminal prompts disabled",
		"invalid token: expired", "internal/authorization/check.go", "GitHub refused the authorization: unexpected status",
	} {
		if got := Redact(text); got != text {
			t.Errorf("Redact(%q) = %q", text, got)
		}
	}
}

func TestExcerptHidesNeighbours(t *testing.T) {
	m := newMaker(t)
	for gap := range excerptReach + 10 {
		token, id, half, unknown := m.token(), m.awsID(), m.from(alnum+"+/", 40), m.from(alnum, 9)
		word, space := strings.Join([]string{"butter", "scotch"}, ""), strings.Repeat(" ", gap)
		line := strings.Join([]string{half, id, unknown, b64(token), word, token, "pass=" + word, m.token(), half}, space+" ")
		got := scan(".env", line)
		if len(got.Findings) != 5 {
			t.Fatalf("want 5 findings:\n%s", describe(got))
		}
		for _, value := range []string{token, id, half, unknown, b64(token), word} {
			expectHidden(t, fmt.Sprint(got), value)
		}
	}
}

func TestExcerptShowsNames(t *testing.T) {
	token := newMaker(t).token()
	for _, lead := range []string{`export JEKYLL_GITHUB_TOKEN=`, `{"k8s_ns": "web", "gh_pat": "`, `{"msg":"{\"ghToken\":\"`} {
		if got := scan("a", lead+token).Findings[0].First().Excerpt; strings.TrimSuffix(got, `"`) != lead+mask {
			t.Errorf("excerpt %q after %q", got, lead)
		}
	}
}

func TestExcerptHidesUnrecognisedPasswords(t *testing.T) {
	m := newMaker(t)
	for range 500 {
		password := m.from(alnum+"(),;=", 20)
		for _, between := range []string{",", "=", `": "`} {
			got := scan("a", password+between+m.token())
			expectHidden(t, fmt.Sprint(got), password)
		}
	}
}
