package mirror

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// What a hook is given yields one update for each line, of object ids alone.
func FuzzPushInput(f *testing.F) {
	id, none := strings.Repeat("a", 40), strings.Repeat("0", 40)
	f.Add(fmt.Sprintf("HEAD@{1 day ago} %s refs/heads/a %s\n(delete) %[2]s refs/heads/b %[1]s\n", id, none))
	f.Fuzz(func(t *testing.T, input string) {
		updates, err := ParseUpdates(input)
		if err == nil && len(updates) != len(slices.Collect(strings.Lines(input))) {
			t.Errorf("a line is lost: %v", updates)
		}
		for _, u := range updates {
			if u.New != "" && !IsObjectID(u.New) || u.Old != "" && !IsObjectID(u.Old) {
				t.Errorf("%q would reach git", u)
			}
		}
	})
}

// No password stays in a remote's URL, and none goes over plain http to another machine.
func FuzzRemote(f *testing.F) {
	for _, seed := range []string{"https://me:word@example.com/a.git", "ssh://git@example.com/a", "git@example.com:a", "http://127.0.0.1/a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, target string) {
		remote, err := ParseRemote(target)
		u, unparsed := url.Parse(remote.URL)
		if err != nil || unparsed != nil || remote.Local() || !strings.Contains(remote.URL, "://") {
			return
		}
		if _, has := u.User.Password(); has || InTheClear(u) || !slices.Contains([]string{"https", "http", "ssh"}, u.Scheme) {
			t.Errorf("%q is accepted as %q", target, remote.URL)
		}
	})
}

// A path is the repository's to choose. None changes what git's listing says, however that is cut up.
func FuzzListing(f *testing.F) {
	first, second := strings.Repeat("a", 40), strings.Repeat("b", 40)
	f.Add(second, uint8(7), uint8(0))
	f.Add(":100644 \n\t", uint8(0), uint8(2))
	f.Fuzz(func(t *testing.T, path string, chunk, more uint8) {
		path = strings.ReplaceAll(path, "\x00", "")
		parents := int(more%4) + 1
		meta := strings.Repeat(":", parents) + strings.Repeat("100644 ", parents+1) + strings.Repeat(first+" ", parents) + second + " " + strings.Repeat("M", parents)
		p := &progress{spans: make([]span, 2), most: maxListing}
		for piece := range slices.Chunk([]byte(first+"\x00"+[]string{"\n", "\x00"}[min(parents-1, 1)]+meta+"\x00"+path+"\x00"), int(chunk)+1) {
			if _, err := p.Write(piece); err != nil || p.at() != 0 {
				t.Fatalf("the path passes for a commit, or %v", err)
			}
		}
		records := output{stdout: p.text.String()}.records("\x00")
		if c := parseChange(strings.TrimPrefix(records[len(records)-2], "\n"), records[len(records)-1]); *c.after != (Item{path, second, File}) || len(c.before) != parents {
			t.Errorf("got %+v", c)
		}
		if _, err := p.Write([]byte(second + "\x00")); err != nil || p.at() != 1 {
			t.Errorf("the next commit is missed, or %v", err)
		}
	})
}

// The entries of a tree object, put end to end, are its start.
func FuzzTreeObject(f *testing.F) {
	f.Add([]byte("100644 a\x00" + strings.Repeat("\x00", 20) + "40000 b c\x00" + strings.Repeat("1", 20)))
	f.Fuzz(func(t *testing.T, data []byte) {
		reader, read := treeReader{rest: data, idSize: 20}, 0
		for reader.next(); reader.key != ""; reader.next() {
			if !strings.HasPrefix(string(data[read:]), string(reader.entry)) || len(reader.entry) <= 20 || reader.entry[len(reader.entry)-21] != 0 {
				t.Fatalf("%q is not the entry at %d", reader.entry, read)
			}
			read += len(reader.entry)
		}
	})
}
