package tools

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"secrev/scan"
)

// prepareSource makes semgrep see a file as its language does.
func prepareSource(f *file) {
	extension := path.Ext(f.name)
	stem := strings.TrimSuffix(f.name, extension)
	// semgrep skips a.min.js and a.d.ts even when it is given them by name.
	if strings.HasSuffix(stem, ".min") || strings.HasSuffix(stem, ".d") {
		stem += "_"
	}
	f.name = stem + strings.ToLower(extension)
	for _, l := range languages {
		if extension := path.Ext(f.name); f.kinds&l.kind != 0 && (extension == ".cts" || extension == ".mts") {
			f.name += ".ts"
		} else if f.kinds&l.kind != 0 && l.extensions != nil && !slices.Contains(l.extensions, extension) {
			f.name += l.extensions[0]
		}
	}
	f.text = withPlainLineEnds(f.text, f.kinds)
	if f.kinds&scan.Python != 0 && escapingCodec().Match(f.text) {
		f.markUnparsed("it declares an encoding in which a comment can hold code; save it as UTF-8", asideOf(f))
	}
	setBundleAside(f)
}

var (
	escapingCodec = pattern(`(?i)\A(.*\n)?[ \t\f]*#.*coding[:=][ \t]*(u(tf)?[-_]?7|[\w-]*escape|unicode[-_]1[-_]1)`)
	// commentEnds has what else ends a // comment, after the character before it.
	commentEnds = map[scan.Kinds]func() *regexp.Regexp{
		scan.Java:   pattern(`([^\\])(?:\\u+000[aAdD])+`),
		scan.CSharp: pattern(`(.)[\x{85}\x{2028}\x{2029}]+`),
	}
)

// withPlainLineEnds puts a newline wherever a language ends a comment and semgrep does not.
func withPlainLineEnds(text []byte, kinds scan.Kinds) []byte {
	if bytes.Count(text, []byte("\r")) > bytes.Count(text, []byte("\r\n")) {
		text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	}
	end := commentEnds[kinds&(scan.Java|scan.CSharp)]
	if end == nil {
		return text
	}
	plain := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		if at := bytes.Index(line, []byte("//")); at >= 0 {
			plain, line = append(plain, line[:at]...), end().ReplaceAll(line[at:], []byte("$1\n"))
		}
		plain = append(plain, line...)
	}
	return plain
}
