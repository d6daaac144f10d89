package secrets

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"secrev/scan/secrets/internal/decode"
	"secrev/scan/secrets/internal/match"
)

// passage returns a secret, something that is nearly one, or plain text.
func (m maker) passage() string {
	switch m.IntN(36) {
	case 0:
		return "token: " + m.token() + "\n"
	case 1:
		return "password = \"" + m.hex(32) + "\"\n"
	case 2:
		return armour(m.keyBody()[:256], 64)
	case 3:
		return "blob: " + b64("see "+m.token()) + "\n"
	case 4:
		return wrap(b64(m.from("abc ", 90)+" "+m.token()+" "+m.from("abc ", 40)), 40, "\n") + "\n"
	case 5:
		return hex.EncodeToString([]byte(b64(" "+m.token()))) + "\n"
	case 6:
		return "q=%67%68" + m.token()[2:] + "\n"
	case 7:
		return wide(" "+m.token()+"\n", binary.LittleEndian)
	case 8:
		return "\x01x" + m.token() + "y\n"
	case 9:
		return "---\nkind: Secret\ndata:\n  token: " + b64(m.hex(32)) + "\n"
	case 10:
		return `{"kty": "RSA",` + strings.Repeat("\n  \"e\": 1,", m.IntN(40)) + `"d": "` + m.from(alnum, 44) + "\"}\n"
	case 11:
		return m.awsID() + "\n"
	case 12:
		return "aws_secret_access_key = " + m.from(alnum, 40) + "\n"
	case 13:
		return "https://admin:" + m.hex(32) + "@db.internal/\n"
	case 14:
		return "api_key: " + m.from(alnum, 32) + "\n"
	case 15:
		return "mysql " + strings.Repeat("--flag \\\n", m.IntN(30)) + " -p" + m.from(alnum, 32) + "\n"
	case 16:
		return "sum " + b64(string(m.bytes(12+m.IntN(60)))) + "\n"
	case 17:
		return "ghp_" + m.from(alnum, 35) + "\n"
	}
	return m.from("aeiost  ,\n", m.IntN(300))
}

// edit returns the next version of a text. Its cuts fall anywhere, so that
// they break secrets, and a piece of an older version may mend them.
func (m maker) edit(text, older string) string {
	for range 1 + m.IntN(4) {
		from := m.IntN(len(text) + 1)
		to := min(from+m.IntN(1<<m.IntN(10)), len(text))
		switch head, cut, tail := text[:from], text[from:to], text[to:]; m.IntN(7) {
		case 0:
			text = head + tail
		case 1:
			text = head + m.passage() + cut + tail
		case 2:
			text = head + m.from("a0 \n\\\"=%}\x00", 1) + cut + tail
		case 3:
			text = head + tail + cut
		case 4:
			text = tail + head + cut
		case 5:
			text = head + cut + cut + tail
		case 6:
			text = older
		}
	}
	return text
}

func (m maker) passages(n int) string {
	var text strings.Builder
	for range n {
		text.WriteString(m.passage())
	}
	return text.String()
}

// expectAsAlone scans the next version, and returns the number of its findings.
func expectAsAlone(t *testing.T, series *Series, path, text string) int {
	t.Helper()
	got, want := series.Scan(t.Context(), path, strings.NewReader(text), int64(len(text))), scan(path, text)
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("in a series %.2000q gives\n%s\nand alone\n%s", text, describe(got), describe(want))
	}
	return len(got.Findings)
}

func TestSeriesFindsWhatEachVersionHoldsAlone(t *testing.T) {
	t.Parallel()
	m, found := newMaker(t), 0
	var series Series
	for range 12 {
		name, versions := []string{"app.yml", "app.py", ".env"}[m.IntN(3)], []string{m.passages(30)}
		for range 25 {
			text := m.edit(versions[len(versions)-1], versions[m.IntN(len(versions))])
			versions = append(versions, text)
			found += expectAsAlone(t, &series, []string{"", "tests/"}[m.IntN(2)]+name, text)
		}
	}
	if found < 1000 {
		t.Errorf("only %d findings were compared", found)
	}
}

func TestSeriesOfTextsLongerThanAWindow(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	var series Series
	var text string
	for len(text) < 2*windowSize {
		text += m.from("aeiost  ,\n", 20<<10) + " " + m.token() + " " + b64(" "+m.token()) + "\n"
	}
	for range 6 {
		if text = m.edit(text, text); expectAsAlone(t, &series, "dump.sql", text) < 90 {
			t.Error("too few findings were compared")
		}
	}
}

// Each byte of a secret and of its neighbours is in turn the only one that
// changes, so that a span ends at every place inside and beside it.
func TestSeriesSeesAnyOneByteChange(t *testing.T) {
	t.Parallel()
	m := newMaker(t)
	var series Series
	filler := m.from("aeiost  ,\n", 150)
	for _, secret := range []string{m.token(), b64("a " + m.token()), `secret_key = "` + m.hex(32) + `"`, "https://admin:" + m.hex(32) + "@db.internal"} {
		text := filler + " " + secret + " " + filler
		for at := len(filler); at <= len(text)-len(filler); at++ {
			for _, other := range []string{text[:at] + "\n" + text[at+1:], text[:at] + "A" + text[at:], text[:at], text[at:]} {
				expectAsAlone(t, &series, "app.yml", other)
				if expectAsAlone(t, &series, "app.yml", text) != 1 {
					t.Fatalf("%q is not found", secret)
				}
			}
		}
	}
}

// Marks that were carried over, from a version or from the layer above, must
// give the matches and decodings of those that were found afresh.
func TestCarriedMarksAreThoseOfTheText(t *testing.T) {
	t.Parallel()
	m, carried := newMaker(t), 0
	var s searcher
	var last trail
	results := func(text []byte, marks *marks) string {
		var layer decode.Layer
		layer.Decode(text, &marks.runs, decode.Options{Wide: true, IsArchive: func([]byte) bool { return false }})
		return fmt.Sprint(new(match.Finder).Find(match.File{}, text, &marks.hits, true), string(layer.Text))
	}
	check := func(text []byte, got *marks) {
		var fresh marks
		if fresh.fill(text, new(marks), nil); results(text, got) != results(text, &fresh) {
			t.Fatalf("the marks of %q differ", text)
		}
	}
	for range 10 {
		first := m.passages(30) + " " + b64(" "+m.token())
		for text, n := first, 0; n < 30; text, n = m.edit(text, first), n+1 {
			in := newSetting("app.yml", nil)
			all, _ := s.search(&in, []byte(text), true, &last)
			check([]byte(text), &last.marks)
			if slices.ContainsFunc(all, func(c candidate) bool { return c.depth > 0 }) {
				check(s.layers[0].Text, &s.marks[1])
				carried++
			}
		}
	}
	if carried < 200 {
		t.Errorf("only %d layers were compared", carried)
	}
}
