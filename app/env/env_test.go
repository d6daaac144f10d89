package env

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"secrev/internal/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func TestValues(t *testing.T) {
	for line, want := range map[string]string{
		`A=x`: "x", `  export A = x y  `: "x y", `A=`: "", `A= # none`: "", `A=""`: "", `A=x # note`: "x", `A=x#y`: "x#y", `A=#x`: "#x",
		`A=" x # y " # note`: " x # y ", `A='say "x"'`: `say "x"`, `A=it's`: "it's", `A=$HOME\n==`: `$HOME\n==`, "A=first\nA=last": "last",
	} {
		values, err := parse([]byte(line))
		gittest.Check(t, err)
		gittest.Same(t, line, values, map[string]string{"A": want})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = "A=é\n\n# note\nB=\"2\"\nC=3\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	gittest.Check(t, err)
	for name, saved := range map[string]string{
		"BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16": utf16, "no last newline": strings.TrimSpace(text), "no-break spaces": strings.ReplaceAll(text, "=", "\u00a0=\u00a0"),
	} {
		values, err := parse([]byte(saved))
		gittest.Check(t, err)
		gittest.Same(t, name, values, map[string]string{"A": "é", "B": "2", "C": "3"})
	}
}

func TestAnErrorNamesTheLineAndQuotesNothing(t *testing.T) {
	token := gittest.Token()
	for _, line := range []string{`%s`, `A: %s`, `=%s`, `A="%s`, `A='%s"`, `A="%s"x`, `A=“%s”`} {
		_, err := parse(fmt.Appendf(nil, "# note\r\n\r\n"+line, token))
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "line 3 ") || strings.Contains(text, token) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestLoad(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("BOTH", " environment ")
	t.Setenv("BLANK", "")
	settings := func() []string {
		get, err := Load()
		gittest.Check(t, err)
		return []string{get("BOTH"), get("BLANK"), get("SAVED")}
	}
	gittest.Same(t, "with no file", settings(), []string{"environment", "", ""})
	file := filepath.Join(home, "secrev.env")
	gittest.Check(t, os.WriteFile(file, []byte("BOTH=file\nBLANK=file\nSAVED=file\n"), 0o600))
	gittest.Same(t, "with a file", settings(), []string{"environment", "file", "file"})
	gittest.Check(t, os.Chmod(file, 0o640))
	_, err := Load()
	gittest.Same(t, "error", err, file+" holds credentials and is open to other users; run: chmod 600 "+file)

	gittest.Same(t, "paths", []string{Path("~"), Path("~/a"), Path("~a"), Path("a/~")}, []string{home, filepath.Join(home, "a"), "~a", "a/~"})
}
