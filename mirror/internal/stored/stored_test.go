package stored

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"secrev/internal/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// edited returns a repository in which a file of about size bytes has many versions.
func edited(t *testing.T, size int, initOptions ...string) *gittest.Repo {
	r, random := gittest.New(t, initOptions...), rand.New(rand.NewPCG(1, 2))
	lines := make([]string, size/20)
	for i := range lines {
		lines[i] = fmt.Sprintf("%019d\n", random.Int64())
	}
	for i := range 12 {
		lines[random.IntN(len(lines))] = fmt.Sprintln("changed", i)
		r.Commit(fmt.Sprint(i), gittest.Files{"dir/file": strings.Join(lines, ""), "empty": "", "small": fmt.Sprint(i)})
	}
	r.Git("tag", "-m", "a tag", "v1")
	return r
}

// objects returns what git has, by id.
func objects(t *testing.T, r *gittest.Repo) map[string]Object {
	all := map[string]Object{}
	// The last field keeps the output from being trimmed.
	for rest := r.Git("-c", "alias.all=!git cat-file --batch-all-objects --batch && echo end", "all"); rest != "end"; {
		header, body, _ := strings.Cut(rest, "\n")
		fields := strings.Fields(header)
		size, err := strconv.Atoi(fields[2])
		gittest.Check(t, err)
		all[fields[0]], rest = Object{fields[1], []byte(body[:size])}, body[size+1:]
	}
	return all
}

// given reads each object twice, and counts those that come. Each must be right.
func given(t *testing.T, dir string, want map[string]Object) (n int) {
	store := New(dir)
	defer store.Close()
	reader := store.Reader()
	defer reader.Close()
	for range 2 {
		n = 0
		for id, object := range want {
			if got, ok := reader.Read(id); ok && (got.Kind != object.Kind || !bytes.Equal(got.Data, object.Data)) {
				t.Errorf("%s is a %s of %d bytes, not git's %s of %d", id, got.Kind, len(got.Data), object.Kind, len(object.Data))
			} else if ok {
				n++
			}
		}
	}
	return n
}

func packFile(t *testing.T, r *gittest.Repo, extension string) string {
	found, err := filepath.Glob(r.Path(".git/objects/pack/*" + extension))
	if err != nil || len(found) != 1 {
		t.Fatalf("want one %s, got %v: %v", extension, found, err)
	}
	gittest.Check(t, os.Chmod(found[0], 0o600))
	return found[0]
}

func TestEachWayOfStoringGivesWhatGitDoes(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			// Together the versions overrun the ring, and each copies more than 64 KiB at once.
			r := edited(t, 900<<10, "--object-format="+format)
			want := objects(t, r)
			all := func(how string, r *gittest.Repo) {
				gittest.Same(t, "objects given from "+how, given(t, r.Path(".git/objects"), want), len(want))
			}
			all("loose files", r)
			r.Git("repack", "-qadf")
			all("deltas by offset", r)
			r.Git("-c", "repack.useDeltaBaseOffset=false", "repack", "-qadf")
			all("deltas by id", r)
			index := packFile(t, r, ".idx")
			gittest.Check(t, os.Remove(index))
			r.Git("index-pack", "--index-version=2,100", packFile(t, r, ".pack"))
			all("large offsets", r)
			r.Git("clone", "-q", "--shared", ".", "../borrower")
			all("another repository", r.At("../borrower"))
		})
	}
}

func TestALargeObjectIsLeftToGit(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("one", gittest.Files{"fits": strings.Repeat("a", MaxSize), "large": strings.Repeat("b", MaxSize+1)})
	want := objects(t, r)
	gittest.Same(t, "loose", given(t, r.Path(".git/objects"), want), len(want)-1)
	r.Git("repack", "-qad")
	gittest.Same(t, "packed", given(t, r.Path(".git/objects"), want), len(want)-1)
}

func TestDamageGivesNothingWrong(t *testing.T) {
	t.Parallel()
	r := edited(t, 2000)
	r.Git("repack", "-qad")
	want, random := objects(t, r), rand.New(rand.NewPCG(3, 4))
	for _, extension := range []string{".pack", ".idx"} {
		path, noticed := packFile(t, r, extension), 0
		sound, err := os.ReadFile(path)
		gittest.Check(t, err)
		for i := range 300 {
			damaged, at := slices.Clone(sound), random.IntN(len(sound))
			if damaged[at] ^= byte(1 + random.IntN(255)); i%10 == 0 {
				damaged = damaged[:at]
			}
			gittest.Check(t, os.WriteFile(path, damaged, 0o600))
			if given(t, r.Path(".git/objects"), want) < len(want) {
				noticed++
			}
		}
		if noticed < 100 {
			t.Errorf("only %d changes to the %s withheld an object", noticed, extension)
		}
		gittest.Check(t, os.WriteFile(path, sound, 0o600))
	}
}

// No pack makes the reader crash, go round for ever, or hold more than its limit.
func FuzzPack(f *testing.F) {
	f.Add([]byte("\x00\x32\x78\x01\x01\x02\x00\xfd\xffab\x66\x0a\x78\x01\x01\x06\x00\xf9\xff\x02\x03\x90\x02\x01c"), uint8(10))
	f.Fuzz(func(t *testing.T, data []byte, offset uint8) {
		path := filepath.Join(t.TempDir(), "pack")
		gittest.Check(t, os.WriteFile(path, data, 0o600))
		file, err := os.Open(path)
		gittest.Check(t, err)
		p, reader := &pack{data: file}, New("").Reader()
		defer p.close()
		defer reader.Close()
		if o, ok := reader.unpack(place{p, int64(offset) + 1}, 20, 0); ok && (o.Kind == "" || len(o.Data) > MaxSize) {
			t.Errorf("got a %q of %d bytes", o.Kind, len(o.Data))
		}
	})
}

// A partial clone gains a pack with each fetch, and git needs descriptors too.
func TestOfManyPacksOnlyTheLargestAreHeldOpen(t *testing.T) {
	t.Parallel()
	r := edited(t, 2000)
	r.Git("repack", "-qad")
	want, large := objects(t, r), packFile(t, r, ".pack")
	other := gittest.New(t)
	other.Commit("one", gittest.Files{"a": "1"})
	other.Git("repack", "-qad")
	for _, extension := range []string{".pack", ".idx"} {
		data, err := os.ReadFile(packFile(t, other, extension))
		gittest.Check(t, err)
		for i := range 300 {
			r.Write(gittest.Files{fmt.Sprint(".git/objects/pack/", i, extension): string(data)})
		}
	}
	store := New(r.Path(".git/objects"))
	defer store.Close()
	_, packs := store.list()
	gittest.Same(t, "open packs", len(packs), 64)
	gittest.Same(t, "first", packs[0].data.Name(), large)
	gittest.Same(t, "objects given", given(t, store.dir, want), len(want))
}

func TestClosingAStoreUnderItsReadersGivesNothingWrong(t *testing.T) {
	t.Parallel()
	r := edited(t, 2000)
	r.Git("repack", "-qad")
	want, store := objects(t, r), New(r.Path(".git/objects"))
	defer store.Close()
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for id, object := range want {
				reader := store.Reader()
				if got, ok := reader.Read(id); ok && !bytes.Equal(got.Data, object.Data) {
					t.Errorf("%s has other content", id)
				}
				reader.Close()
				store.Close()
			}
		})
	}
	workers.Wait()
	reader := store.Reader()
	defer reader.Close()
	for id := range want {
		if _, ok := reader.Read(id); !ok {
			t.Errorf("%s is withheld afterwards", id)
		}
	}
}
