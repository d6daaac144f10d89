// Package secrets finds credentials in files and messages.
package secrets

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/betterleaks/betterleaks/config"

	"secrev/decide"
)

// Version changes whenever a result could.
func Version() string { return "betterleaks-1.10.1+0" }

// A Result is what Scan saw in one item.
type Result struct {
	Findings []decide.Finding
	Bucket   decide.Bucket
	Detail   string
}

var catalogue = sync.OnceValues(config.Default)

func each(text string, found func(rule string, start, end int)) error {
	cfg, err := catalogue()
	if err != nil {
		return err
	}
	lower := strings.ToLower(text)
	for _, rule := range cfg.GetOrderedRules() {
		if rule.Regex == nil || rule.SkipReport || rule.Confidence != "high" ||
			!slices.ContainsFunc(rule.Keywords, func(k string) bool { return strings.Contains(lower, k) }) {
			continue
		}
		for _, m := range rule.Regex.FindAllStringIndex(text, -1) {
			found(rule.RuleID, m[0], m[1])
		}
	}
	return nil
}

// Scan reads one item.
func Scan(_ context.Context, path string, r io.Reader, _ int64) Result {
	data, err := io.ReadAll(r)
	text, res := string(data), Result{Bucket: decide.Checked}
	if err == nil {
		err = each(text, func(rule string, start, end int) {
			res.Findings = append(res.Findings, decide.Finding{
				ID: decide.SecretID(text[start:end]), Kind: decide.Secret, Scanners: []string{"secrets"},
				Rule: rule, Title: rule, Severity: decide.Critical, CWE: []string{"CWE-798"}, Evidence: decide.Oracle,
				Places: []decide.Place{{Path: path, Line: 1 + strings.Count(text[:start], "\n"), Excerpt: "[REDACTED]"}},
			})
		})
	}
	if err != nil {
		res.Bucket, res.Detail = decide.Failed, Redact(err.Error())
	}
	return res
}

// Redact replaces every secret in text with [REDACTED].
func Redact(text string) string {
	out := text
	if each(text, func(_ string, start, end int) { out = strings.ReplaceAll(out, text[start:end], "[REDACTED]") }) != nil {
		return "[REDACTED]"
	}
	return out
}
