package secrets

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"secrev/decide"
)

const (
	digits   = "0123456789"
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alnum    = digits + capitals + "abcdefghijklmnopqrstuvwxyz"
)

// A maker makes up secrets, the same ones on every run of a test.
type maker struct{ *rand.Rand }

func newMaker(t testing.TB) maker {
	seed := fnv.New64()
	fmt.Fprint(seed, t.Name())
	return maker{rand.New(rand.NewPCG(seed.Sum64(), 1))}
}

func (m maker) from(alphabet string, n int) string {
	s := make([]byte, n)
	for i := range s {
		s[i] = alphabet[m.IntN(len(alphabet))]
	}
	return string(s)
}

func (m maker) bytes(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(m.Uint32())
	}
	return b
}

func (m maker) hex(n int) string { return m.from(digits+"abcdef", n) }
func (m maker) token() string    { return "ghp_" + m.from(alnum, 36) }
func (m maker) awsID() string    { return "AKIA" + m.from(capitals+"234567", 16) }
func (m maker) password() string { return m.from(capitals, 1) + m.from(alnum, 9) + m.from(digits, 2) }

// keyBody returns the base64 of something as long as a private key.
func (m maker) keyBody() string { return b64(string(m.bytes(1190))) }

func armour(body string, width int) string {
	const label = "RSA PRIVATE KEY-----\n"
	return "-----BEGIN " + label + wrap(body, width, "\n") + "\n-----END " + label
}

func wrap(s string, width int, lineBreak string) string {
	return string(bytes.Join(slices.Collect(slices.Chunk([]byte(s), width)), []byte(lineBreak)))
}

func b64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func wide(s string, order binary.AppendByteOrder) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

func scan(path, content string) Result {
	return Scan(context.Background(), path, strings.NewReader(content), int64(len(content)))
}

// A want is one expected finding. Line 0 stands for any line.
type want struct {
	rule, value string
	line        int
	within      string
	listed      bool
}

// expect checks a result's bucket and all of its findings, and that it gives
// away no part of their values.
func expect(t *testing.T, got Result, bucket decide.Bucket, wants ...want) {
	t.Helper()
	if got.Bucket != bucket || (got.Detail == "") != (bucket == decide.Checked) {
		t.Errorf("bucket %s (%q), want %s", got.Bucket, got.Detail, bucket)
	}
	if len(got.Findings) != len(wants) {
		t.Fatalf("%d findings, want %d:\n%s", len(got.Findings), len(wants), describe(got))
	}
	for i, w := range wants {
		f := got.Findings[i]
		p := f.First()
		if f.Rule != w.rule || w.line != 0 && p.Line != w.line || p.Within != w.within || f.Severity.Serious() == w.listed {
			t.Errorf("finding %d is %s %s at %s (%s); want %s at %s:%d, listed %t", i, f.Severity, f.Rule, p, f.Note, w.rule, w.within, w.line, w.listed)
		}
		if w.value != "" && f.ID != secretID(w.value) {
			t.Errorf("finding %d (%s) does not have the id of its value", i, f.Rule)
		}
		if w.listed && f.Note == "" || f.Title == "" || f.Advice == "" || len(p.Excerpt) > maxExcerpt || !strings.Contains(p.Excerpt, mask) {
			t.Errorf("finding %d is incomplete: %+v", i, f)
		}
		if !w.listed && i < 50 {
			expectHidden(t, fmt.Sprint(got.Detail, got.Findings[:min(len(wants), 50)]), w.value)
		}
	}
}

func expectHidden(t *testing.T, output, value string) {
	t.Helper()
	const fragment = 6
	for i := 0; i+fragment <= len(value); i++ {
		if strings.Contains(output, value[i:i+fragment]) {
			t.Fatalf("bytes %d to %d of a value show in %.400q", i, i+fragment, output)
		}
	}
}

func describe(r Result) string {
	var lines []string
	for _, f := range r.Findings[:min(len(r.Findings), 10)] {
		lines = append(lines, fmt.Sprintf("%s %s %s %q (%s)", f.Severity, f.Rule, f.First(), f.First().Excerpt, f.Note))
	}
	return strings.Join(lines, "\n")
}
