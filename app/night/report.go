package night

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// kept is how long a report stays.
const kept = 400 * 24 * time.Hour

const summaryFile = "summary.json"

// Write saves a night under dir, in the folder of its UTC date, which it
// returns, and removes the reports that are too old. An earlier night of that
// date keeps its summary, under a name with its time.
func Write(dir string, s Summary, repos []Repo) (string, error) {
	today := filepath.Join(dir, s.StartedAt.UTC().Format(time.DateOnly))
	if err := os.MkdirAll(today, 0o700); err != nil {
		return today, err
	}
	summary := filepath.Join(today, summaryFile)
	if info, err := os.Stat(summary); err == nil {
		if err := os.Rename(summary, filepath.Join(today, info.ModTime().UTC().Format("summary-150405.000.json"))); err != nil {
			return today, err
		}
	}
	for _, repo := range repos {
		if err := writeJSON(filepath.Join(today, fileName(repo.Row)), repo); err != nil {
			return today, err
		}
	}
	// The summary comes last, and whole: a folder that has one is complete.
	partial := filepath.Join(today, ".partial")
	if err := writeJSON(partial, struct {
		Summary
		Notes []string `json:"notes"`
	}{s, s.Notes()}); err != nil {
		return today, err
	}
	return today, errors.Join(os.Rename(partial, summary), prune(dir, s.StartedAt.Add(-kept)))
}

func writeJSON(name string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(name, append(data, '\n'), 0o600)
}

// fileName ends in the id, since names can clash once they are made safe.
func fileName(r Row) string {
	const longest = 120
	safe := strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '.' {
			return c
		}
		return '_'
	}, r.Name)
	return fmt.Sprintf("%s.%d.json", strings.TrimLeft(safe[max(len(safe)-longest, 0):], "._-"), r.ID)
}

func prune(dir string, before time.Time) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if day, undated := time.Parse(time.DateOnly, entry.Name()); undated == nil && day.Add(24*time.Hour).Before(before) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
