package canary_test

import (
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/scan"
	"secrev/scan/canary"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func TestSoundWithSecretsAlone(t *testing.T) {
	r, err := canary.Run(t.Context(), scan.Gate{Scanners: []scan.Scanner{scan.Secrets{}}})
	gittest.Check(t, err)
	gittest.Same(t, "faults", r.Faults, []string{})
	gittest.Same(t, "verdict", r.Verdict, decide.Block)
	gittest.Same(t, "scores", r.Scores, []canary.Score{{Scanner: "secrets", Planted: 6, Found: 6}})
}
