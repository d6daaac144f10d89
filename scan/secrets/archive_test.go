package secrets

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"io"
	"strings"
	"testing"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/zstd"

	"secrev/decide"
)

// A file's name may start with "stored/", "sized/" or "locked/" to say how zipOf packs it.
type file struct{ name, content string }

func check(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func write(w io.Writer, content string) error {
	_, err := io.WriteString(w, content)
	return err
}

func zipOf(t testing.TB, files ...file) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		header, create := &zip.FileHeader{Name: f.name, Method: zip.Deflate}, archive.CreateHeader
		switch folder, _, _ := strings.Cut(f.name, "/"); folder {
		case "stored":
			header.Method = zip.Store
		case "locked":
			header.Flags = 1
			fallthrough
		case "sized":
			size := uint64(len(f.content))
			header.Method, header.CRC32, header.CompressedSize64, header.UncompressedSize64 = zip.Store, crc32.ChecksumIEEE([]byte(f.content)), size, size
			create = archive.CreateRaw
		}
		w, err := create(header)
		check(t, err)
		check(t, write(w, f.content))
	}
	check(t, archive.Close())
	return out.String()
}

func tarOf(t testing.TB, files ...file) string {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, f := range files {
		check(t, archive.WriteHeader(&tar.Header{Name: f.name, Size: int64(len(f.content))}), write(archive, f.content))
	}
	check(t, archive.Close())
	return out.String()
}

func gzipOf(t testing.TB, content string) string {
	var out bytes.Buffer
	stream := gzip.NewWriter(&out)
	check(t, write(stream, content), stream.Close())
	return out.String()
}

func bzip2Of(t testing.TB, content string) string {
	var out bytes.Buffer
	stream, err := bzip2.NewWriter(&out, nil)
	check(t, err)
	check(t, write(stream, content), stream.Close())
	return out.String()
}

func TestArchives(t *testing.T) {
	m := newMaker(t)
	token, other := m.token(), m.token()
	text := strings.Repeat("; settings\n", 50) + "gh = " + token + "\n"
	ini, noise := file{"conf/app.ini", text}, file{"noise", string(m.bytes(200_000))}
	in := func(within string) want { return want{rule: "github-pat", value: token, line: 51, within: within} }
	raw := want{rule: "github-pat", value: other}
	zipped := zipOf(t, ini, noise)
	encoder, err := zstd.NewWriter(nil)
	check(t, err)
	flip := func(s string, at int) string { return s[:at] + string([]byte{^s[at]}) + s[at+1:] }
	second := strings.Index(zipped, "noise") - 30
	var named, deflated bytes.Buffer
	deflater := zlib.NewWriter(&deflated)
	check(t, write(deflater, text), deflater.Close())
	stream := gzip.NewWriter(&named)
	stream.Comment = other
	check(t, write(stream, text), stream.Close())

	for name, c := range map[string]struct {
		content string
		bucket  decide.Bucket
		wants   []want
	}{
		"zip":              {zipOf(t, noise, file{"empty", ""}, file{"dir/", ""}, ini), decide.Checked, []want{in(ini.name)}},
		"stored":           {zipOf(t, file{"stored/a", text}, file{"sized/b", text}), decide.Checked, []want{in("stored/a"), in("sized/b")}},
		"stored in zip":    {zipOf(t, file{"stored/a.jar", zipped}), decide.Checked, []want{in("stored/a.jar!conf/app.ini")}},
		"tar":              {tarOf(t, noise, ini), decide.Checked, []want{in(ini.name)}},
		"gzip":             {gzipOf(t, text), decide.Checked, []want{in("")}},
		"bzip2":            {bzip2Of(t, tarOf(t, ini)), decide.Checked, []want{in(ini.name)}},
		"zstd":             {string(encoder.EncodeAll([]byte(tarOf(t, ini)), nil)), decide.Checked, []want{in(ini.name)}},
		"nested":           {gzipOf(t, tarOf(t, file{"a.zip", zipped})), decide.Checked, []want{in("a.zip!conf/app.ini")}},
		"gzip members":     {gzipOf(t, text[:len(text)-20]) + gzipOf(t, text[len(text)-20:]), decide.Checked, []want{in("")}},
		"gzip comment":     {named.String(), decide.Checked, []want{in(""), raw}},
		"after gzip":       {gzipOf(t, text) + other, decide.Checked, []want{in(""), raw}},
		"after tar":        {tarOf(t, ini) + other, decide.Checked, []want{in(ini.name), raw}},
		"after zip":        {zipped + other, decide.Checked, []want{in(ini.name), raw}},
		"before zip":       {"#!/bin/sh\n" + other + "\n" + zipped, decide.Checked, []want{in(ini.name), raw}},
		"before gzip":      {"#!/bin/sh\nexit\n" + gzipOf(t, tarOf(t, ini)), decide.Checked, []want{in("gzip data!conf/app.ini")}},
		"in base64":        {"a: 1\nb: " + b64(gzipOf(t, text)), decide.Checked, []want{in("archive encoded at line 2")}},
		"zlib":             {deflated.String(), decide.Checked, []want{in("")}},
		"cut gzip inside":  {"#!/bin/sh\n" + gzipOf(t, text+noise.content)[:9000], decide.Unparsed, []want{in("gzip data")}},
		"cut in base64":    {b64(zipped[:9000]), decide.Unparsed, []want{in("archive encoded at line 1!conf/app.ini")}},
		"quoted in base64": {b64(zipped[:60]), decide.Checked, nil},
		"gzip's header":    {"\x00" + gzipOf(t, text)[:10] + " " + other, decide.Checked, []want{raw}},
		"UTF-16 member":    {zipOf(t, file{"a", wide("\ufeff"+text, binary.BigEndian)}), decide.Checked, []want{in("a")}},
		"member's name":    {tarOf(t, file{other, text}), decide.Checked, []want{in(mask), raw}},
		"zip member name":  {zipOf(t, file{other, "a"}), decide.Checked, []want{raw}},
		"empty zip":        {zipOf(t), decide.Checked, nil},
		"encrypted":        {zipOf(t, file{"locked/a", noise.content}, ini), decide.Opaque, []want{in(ini.name)}},
		"7z":               {"7z\xbc\xaf\x27\x1c\x00" + other, decide.Opaque, []want{raw}},
		"xz in a tar":      {tarOf(t, file{"a", "\xfd7zXZ\x00\x00"}, ini), decide.Opaque, []want{in(ini.name)}},
		"cut zip":          {zipped[:len(zipped)/2], decide.Unparsed, []want{in(ini.name)}},
		"no directory":     {zipped[:second], decide.Unparsed, []want{in(ini.name)}},
		"lost member":      {flip(zipped, second), decide.Unparsed, []want{in(ini.name)}},
		"flipped bit":      {flip(zipOf(t, noise, ini), 5000), decide.Unparsed, []want{in(ini.name)}},
		"cut gzip":         {gzipOf(t, text+noise.content)[:9000], decide.Unparsed, []want{in("")}},
		"broken gzip":      {gzipOf(t, text)[:12] + " " + other, decide.Unparsed, []want{raw}},
		"cut tar":          {tarOf(t, ini, noise)[:9000], decide.Unparsed, []want{in(ini.name)}},
		"cut tar member":   {tarOf(t, ini)[:512+len(text)-1], decide.Unparsed, []want{in(ini.name)}},
		"like a zip":       {"PK\x03\x04 is how a zip starts " + other, decide.Checked, []want{raw}},
		"like gzip":        {"\x1f\x8b\x08 and so on, " + other, decide.Checked, []want{raw}},
		"like bzip2":       {"BZh9 " + other, decide.Checked, []want{raw}},
		"like a tar":       {strings.Repeat(" ", 257) + "ustar " + other + strings.Repeat(" ", 300), decide.Checked, []want{raw}},
	} {
		t.Run(name, func(t *testing.T) { expect(t, scan("backup.dat", c.content), c.bucket, c.wants...) })
	}
	expect(t, scan("backup.zip", "PK\x03\x04"+noise.content), decide.Unparsed)
}

func TestMemberIsRatedByItsPath(t *testing.T) {
	m := newMaker(t)
	password := m.password()
	entry := "db.acme.io:5432:app:app:" + password
	expect(t, scan("home.tar", tarOf(t, file{"me/.pgpass", entry}, file{"tests/.pgpass", entry})), decide.Checked,
		want{rule: "pgpass-password", value: password, line: 1, within: "me/.pgpass"},
		want{rule: "pgpass-password", value: password, line: 1, within: "tests/.pgpass", listed: true})
}

func TestArchiveLimits(t *testing.T) {
	token := newMaker(t).token()
	found := want{rule: "github-pat", value: token, line: 1}
	deep := "bottom"
	for range 9 {
		deep = gzipOf(t, deep)
	}
	bomb := gzipOf(t, gzipOf(t, token+"\n")+strings.Repeat(gzipOf(t, strings.Repeat("\x00", 1<<20)), 10_000))
	for limit, content := range map[string]string{"limit of 8": deep + token, "MiB": bomb, "bzip2": bzip2Of(t, token+strings.Repeat("\x00", 3<<20))} {
		got := scan("a", content)
		found.line = 0
		expect(t, got, decide.Oversize, found)
		if !strings.Contains(got.Detail, limit) {
			t.Errorf("%q does not say %q", got.Detail, limit)
		}
	}
}

func TestEncodedArchiveCrossesWindows(t *testing.T) {
	m := newMaker(t)
	first, last := m.token(), m.token()
	// What does not shrink is stored, and would show in the base64 too.
	padding := strings.Repeat(" ", 1000)
	archive := b64(zipOf(t, file{"a", first + padding}, file{"stored/noise", string(m.bytes(windowSize))}, file{"z", last + padding}))
	wants := []want{
		{rule: "github-pat", value: first, line: 1, within: "archive encoded at line 1!a"},
		{rule: "github-pat", value: last, line: 1, within: "archive encoded at line 1!z"},
	}
	filler := strings.Repeat("x ", windowSize)
	for name, text := range map[string]string{
		"alone":         archive,
		"wrapped":       filler[:windowSize/2] + wrap(archive, 76, "\r\n") + "\n" + filler,
		"encoded twice": b64(filler[:windowSize] + archive + " " + filler[:lookAhead]),
	} {
		t.Run(name, func(t *testing.T) { expect(t, scan("a", text), decide.Checked, wants...) })
	}
	if ruleStride == 1 { // too slow for the race detector
		endless := b64(gzipOf(t, first+"\n") + strings.Repeat("\xfe", maxEncodedArchive))
		expect(t, scan("a", endless), decide.Oversize, want{rule: "github-pat", value: first, line: 1, within: "archive encoded at line 1"})
	}
}
