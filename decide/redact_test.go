package decide

import (
	"crypto/rand"
	"strings"
	"testing"
)

func TestJustificationCannotShowItsOwnSecret(t *testing.T) {
	password := "q7" + strings.ToLower(rand.Text()[:8]) + "!"
	for _, form := range []string{"@ is made up", `only "@", in a test`, "see OPS-12 (@)."} {
		entry := Suppression{ID: SecretID(password), Justification: strings.ReplaceAll(form, "@", password)}
		got := Policy{Suppressions: []Suppression{entry}}.Redacted(strings.Clone).Suppressions[0].Justification
		if want := strings.ReplaceAll(form, "@", "[REDACTED]"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOrdinaryJustificationCostsNoGuess(t *testing.T) {
	entry := Suppression{ID: ID(Secret), Justification: "Revoked 2027-01-02, see OPS-1234 and https://example.com/1 (docs/setup.md:12, .gitleaksignore:3); it's made-up."}
	guesses := mostGuesses
	if got := entry.redacted(strings.Clone, &guesses); got != entry || guesses != mostGuesses {
		t.Errorf("got %+v after %d guesses, want it unchanged after none", got, mostGuesses-guesses)
	}
}

func TestGuessesAreBounded(t *testing.T) {
	password := "q7!" + rand.Text()[:3]
	entry := Suppression{ID: SecretID(password), Justification: "first_1 " + password}
	same(t, "one entry", entry.Redacted(strings.Clone).Justification, "first_1 [REDACTED]")
	for guesses, want := range map[int]string{2: "first_1 [REDACTED]", 1: entry.Justification} {
		got := entry.redacted(strings.Clone, &guesses)
		same(t, "justification, guesses left", []any{got.Justification, guesses}, []any{want, 0})
	}
}
