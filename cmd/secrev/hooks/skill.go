package hooks

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"secrev"
)

//go:embed SKILL.md
var skill string

const (
	skillName = "sh-security-review"
	// skillBackup, in the installation's folder, holds a skill of that name that was there before.
	skillBackup = "earlier-skill"
	skillMark   = "<!-- Written by secrev install. -->"
)

// SkillDir returns where Claude Code looks for the review skill.
func SkillDir() (string, error) {
	claude, err := userDir("CLAUDE_CONFIG_DIR", ".claude")
	return filepath.Join(claude, "skills", skillName), err
}

func isOurSkill(dir string) bool {
	return strings.Contains(string(contentOf(filepath.Join(dir, "SKILL.md"))), skillMark)
}

func (in *Installation) installSkill() error {
	dir, err := SkillDir()
	if err != nil {
		return err
	}
	if exists(dir) && !isOurSkill(dir) {
		if backup := filepath.Join(in.Dir, skillBackup); exists(backup) {
			err = in.setAside(dir)
		} else {
			err = os.Rename(dir, backup)
		}
	}
	if err := errors.Join(err, in.mkdir(dir)); err != nil {
		return err
	}
	return errors.Join(
		WriteFile(filepath.Join(dir, "SKILL.md"), []byte(in.fill(skill, "")), 0o600),
		WriteFile(filepath.Join(dir, "finding.schema.json"), secrev.FindingSchema, 0o600),
	)
}

func (in *Installation) removeSkill() error {
	dir, err := SkillDir()
	if err != nil {
		return err
	}
	if isOurSkill(dir) {
		err = errors.Join(os.Remove(filepath.Join(dir, "SKILL.md")), os.RemoveAll(filepath.Join(dir, "finding.schema.json")))
		_ = os.Remove(dir) // It stays if the user has added to it.
	}
	switch backup := filepath.Join(in.Dir, skillBackup); {
	case !exists(backup):
		return err
	case exists(dir):
		return errors.Join(err, in.setAside(backup))
	default:
		return errors.Join(err, os.Rename(backup, dir))
	}
}
