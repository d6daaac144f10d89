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

// The entries of a tree object, put end to end, are its start.
func FuzzTreeObject(f *testing.F) {
	f.Add([]byte("100644 a\x00" + strings.Repeat("\x00", 20) + "40000 b c\x00" + strings.Repeat("1", 20)))
	f.Fuzz(func(t *testing.T, data []byte) {
		reader, read := treeReader{rest: data, idSize: 20}, 0
		for reader.next(); reader.entry != nil; reader.next() {
			if !strings.HasPrefix(string(data[read:]), string(reader.entry)) || len(reader.entry) <= 20 || reader.entry[len(reader.entry)-21] != 0 {
				t.Fatalf("%q is not the entry at %d", reader.entry, read)
			}
			read += len(reader.entry)
		}
	})
}
