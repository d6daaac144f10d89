package env

import (
	"maps"
	"regexp"
	"strings"
	"testing"
)

// A file is refused without being quoted, or its values survive being written out again.
func FuzzSettingsFile(f *testing.F) {
	f.Add([]byte("# a note\nexport A=1 # one\r\nB = \"two words\"\nC='$x'\nD=\n"))
	f.Add([]byte("\xff\xfeA\x00=\x001\x00"))
	refusal := regexp.MustCompile(`^line \d+ is not NAME=value on one line, or has an unclosed or curly quote$`)
	f.Fuzz(func(t *testing.T, data []byte) {
		values, err := parse(data)
		if err != nil && !refusal.MatchString(err.Error()) {
			t.Fatalf("the error may quote the file: %v", err)
		}
		var written strings.Builder
		for name, value := range values {
			switch {
			case strings.ContainsAny(value, "\r\n"):
				t.Fatalf("%s runs over a line: %q", name, value)
			case strings.Contains(value, "'"):
				delete(values, name)
			default:
				written.WriteString(name + "='" + value + "'\n")
			}
		}
		if again, err := parse([]byte(written.String())); err != nil || !maps.Equal(again, values) {
			t.Errorf("%q came back as %q, %v", values, again, err)
		}
	})
}
