package shown

import (
	"crypto/rand"
	"strings"
	"testing"

	"secrev/internal/gittest"
	"secrev/mirror"
)

func redacted(path, text string) *File {
	f := &File{Item: mirror.Item{Path: path}}
	f.redact([]byte(text))
	return f
}

func TestCodeStaysAndValuesGo(t *testing.T) {
	const head = "def login(self, password, admin, unquote):\n"
	value := strings.Map(func(r rune) rune { return 'a' + r%26 }, rand.Text())
	for line, want := range map[string]string{
		"self.password = password":               "",
		"passwd = unquote(password)":             "",
		"connect(password=password, user=admin)": "",
		"password = 'admin'":                     "password = '[REDACTED]'",
		"# password = " + value:                  "# password = [REDACTED]",
		"url = 'https://admin:admin@db.corp/'":   "url = 'https://admin:[REDACTED]@db.corp/'",
	} {
		if want == "" {
			want = line
		}
		gittest.Same(t, line, strings.TrimPrefix(redacted("login.py", head+line+"\n").Text, head), want+"\n")
	}
}

func FuzzLinesKeepTheirNumbers(f *testing.F) {
	f.Add("a = 1\n", "\nb = '"+mask+"'\n")
	f.Add("-----BEGIN PRIVATE KEY-----\n", "\nx\n-----END PRIVATE KEY-----\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		token := gittest.Token()
		text := "import os\n" + before + " " + token + " " + after + "\nlast()\n"
		got := redacted("app.py", text).Text
		if strings.Count(got, "\n") != strings.Count(text, "\n") || strings.Contains(got, token) {
			t.Errorf("%q became %q", text, got)
		}
	})
}
