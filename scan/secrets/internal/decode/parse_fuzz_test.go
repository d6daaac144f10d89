package decode

import (
	"bytes"
	"encoding/base64"
	"testing"
)

// An encoded line is decoded whatever comes before it, and each place maps back into the source.
func FuzzDecode(f *testing.F) {
	f.Add([]byte(`a%20b \u0041\x41\n 68656c6c6f2c20776f726c642c20616761696e aGVsbG8sIHdvcmxkLCBhZ2Fpbg==`+"h\x00e\x00l\x00l\x00o\x00"), true)
	const plain = "a line that must come to light"
	f.Fuzz(func(t *testing.T, before []byte, wide bool) {
		source := append(bytes.Clone(before), " ;\n; "+base64.StdEncoding.EncodeToString([]byte(plain))+"\n"...)
		var l Layer
		var runs Runs
		if runs.Fill(source, nil, nil); !l.Decode(source, &runs, Options{Wide: wide, IsArchive: func([]byte) bool { return false }}) || !bytes.Contains(l.Text, []byte(plain)) {
			t.Fatalf("got %q", l.Text)
		}
		for i := range l.Text {
			from, to := l.Source(i, i+1)
			first, last := l.Cover(i, i+1)
			if first < 0 || first > from || from > to || to > last || last > len(source) {
				t.Fatalf("byte %d comes from %d:%d within %d:%d, of %d", i, from, to, first, last, len(source))
			}
		}
	})
}
