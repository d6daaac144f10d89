package secrets

import (
	"crypto/rand"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
)

func TestSurveyHidesWhatOnlyTheFileGivesAway(t *testing.T) {
	password := strings.ToLower(rand.Text()[:14])
	text := "db.internal:5432:shop:admin:" + password + "\nconnect(" + password + ")\n"
	s, second := NewSurvey(".pgpass", []byte(text)), strings.Index(text, "connect")
	gittest.Same(t, "alone", Redact(text[second:]), text[second:])
	gittest.Same(t, "in its file", s.Redact(second, len(text)), "connect([REDACTED])\n")
	gittest.Same(t, "quoted", s.Hide("bad "+password), "bad [REDACTED]")
}

func TestSurveyRatesALiteral(t *testing.T) {
	token, key := gittest.Token(), rand.Text()
	for literal, want := range map[string][]any{
		"Bearer " + token: {decide.SecretID(token), decide.High}, key: {decide.SecretID(key), decide.High}, "changeme": {decide.SecretID("changeme"), decide.Low},
	} {
		f := NewSurvey("a.py", []byte("f('"+literal+"')")).Literal(decide.Finding{Severity: decide.High}, 3, 3+len(literal))
		gittest.Same(t, "id and severity", []any{f.ID, f.Severity}, want)
	}
}
