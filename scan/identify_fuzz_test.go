package scan

import (
	"bytes"
	"testing"
)

// Content gives a file the same kinds with either line end.
func FuzzIdentify(f *testing.F) {
	f.Add([]byte("# a note\n---\napiVersion: v1\nkind: Pod\nmetadata: {name: '{{ a }}'}\n"), uint8(0))
	f.Add([]byte("{\"Resources\": {\"A\": {\"Type\": \"AWS::S3::Bucket\"}}}\n"), uint8(1))
	f.Add([]byte("#!/usr/bin/env python3\nprint(1)\n"), uint8(2))
	f.Fuzz(func(t *testing.T, text []byte, which uint8) {
		name := []string{"a.yaml", "a.json", "run", "a.template"}[which%4]
		possible, _ := couldBe(name)
		text = bytes.ReplaceAll(text, []byte("\r"), nil)
		if unix, windows := byContent(name, text, possible)&possible, byContent(name, bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")), possible)&possible; unix != windows {
			t.Errorf("%s is %b, and with CRLF %b", name, unix, windows)
		}
	})
}
