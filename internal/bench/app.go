//go:build unix

package main

import (
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"secrev/internal/gittest"
	"secrev/internal/rig"
	"secrev/internal/standin"
)

// An org is an App of its own with its stand-ins, so that no row pays for another's repositories.
type org struct{ bench }

func (b bench) newOrg() org {
	b.Rig = rig.New(b.secrevd, must(os.MkdirTemp(b.Dir, "org")), log.Panicf)
	b.Patience = 30 * time.Minute
	b.Slack.SetRate(100, 100)
	return org{b}
}

// serve starts the App, and waits for its first scans.
func (o org) serve() {
	o.Start()
	_, installed := o.GitHub.Install("acme")
	o.Send(installed)
	o.Settle()
}

// copyOf makes a repository of one commit with a folder's files.
func (o org) copyOf(name, folder string) *standin.Repo {
	repo := o.GitHub.NewRepo(name)
	o.Must(os.CopyFS(repo.Dir(), os.DirFS(folder)))
	repo.Commit("Start", standin.Files{"README.md": "# " + name + "\n"})
	repo.Git("gc", "--quiet")
	repo.Push("main")
	return repo
}

// leak pushes one file, and returns the webhooks.
func leak(repo *standin.Repo) []standin.Delivery {
	repo.Commit("Oops", standin.Files{"deploy.sh": "GH=" + gittest.Token() + "\n"})
	return repo.Push("main")
}

// alarm is a trial of the time from a push's webhook to its alarm.
func (o org) alarm(repo *standin.Repo) trial {
	return func() cost {
		defer o.Settle()
		pushed, before := leak(repo), len(o.Slack.Messages())
		return timed(func() {
			o.Send(pushed...)
			for deadline := time.Now().Add(time.Minute); len(o.Slack.Messages()) == before; time.Sleep(time.Millisecond) {
				if time.Now().After(deadline) {
					log.Panicf("no alarm came:\n%s", o.Log())
				}
			}
		})
	}
}

const cloneAndScanName = "a depth-1 clone, and `betterleaks dir` opening no archive"

// cloneAndScan needs public repositories.
func (o org) cloneAndScan(repos ...*standin.Repo) trial {
	return func() (sum cost) {
		for _, repo := range repos {
			clone := must(os.MkdirTemp(o.Dir, "clone"))
			sum.wall += o.program(clone, "git", "clone", "--quiet", "--depth=1", repo.CloneURL(), ".")().wall
			sum.wall += o.program(clone, o.betterleaks, "dir", "--max-archive-depth=0")().wall
			o.Must(os.RemoveAll(clone))
		}
		return sum
	}
}

// night has 200 repositories with the files of a real one, of which five change before each night.
func (b bench) night(source string) {
	o := b.newOrg()
	defer o.Close()
	files := filepath.Join(o.Dir, "files")
	o.program(o.Dir, "git", "clone", "--quiet", "--depth=1", "file://"+source, files)()
	o.program(files, "sh", "-c", "rm -rf .git; find . -type l -delete")()
	var repos []*standin.Repo
	for i := range 200 {
		if name := fmt.Sprint("acme/r", i); i < 5 {
			repos = append(repos, o.copyOf(name, files))
		} else {
			repos = append(repos, repos[0].Copy(name))
		}
	}
	o.GitHub.Install("acme")
	o.Settings = append(o.Settings, "SECREV_SCANNERS=secrets")
	for _, repo := range repos {
		repo.MakePublic()
	}
	compare("a night over 200 copies of "+filepath.Base(source)+", of which 5 changed", 1, func() cost {
		for _, repo := range repos[:5] {
			repo.Commit("Change", standin.Files{"notes.txt": time.Now().String()})
			repo.Push("main")
		}
		return timed(func() {
			if out, code := o.Run("sweep"); code > 1 {
				log.Panicf("the night ended with %d:\n%s", code, out)
			}
		})
	}, peer{"for each, " + cloneAndScanName, o.cloneAndScan(repos...)})
}

// made returns a repository of so many files, a hundred to a folder, and so many commits of one file each.
func (o org) made(files, commits int) *standin.Repo {
	repo := o.GitHub.NewRepo(fmt.Sprintf("acme/f%d-c%d", files, commits))
	var stream strings.Builder
	put := func(n, version int) {
		text := fmt.Sprintf("def f%d():\n    return %d\n", n, version)
		fmt.Fprintf(&stream, "M 100644 inline src/%d/%d/%d.py\ndata %d\n%s\n", n/10000, n/100, n, len(text), text)
	}
	for c := range commits {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter Developer <developer@localhost> %d +0000\ndata 5\nWork\n", 1700000000+c)
		for n := 0; c == 0 && n < files; n++ {
			put(n, 0)
		}
		put(c%files, c)
	}
	cmd := exec.Command("git", "fast-import", "--quiet")
	cmd.Dir, cmd.Env, cmd.Stdin = repo.Dir(), o.env(), strings.NewReader(stream.String())
	o.Must(cmd.Run())
	repo.Git("reset", "--quiet", "--hard")
	repo.Push("main")
	return repo
}

// pushGrowth sets a push into a repository beside the same push into ones ten times as large.
func (b bench) pushGrowth() {
	o := b.newOrg()
	defer o.Close()
	small, wide, long := o.made(10_000, 2000), o.made(100_000, 2000), o.made(10_000, 20_000)
	o.serve()
	fetch := func(repo *standin.Repo) trial {
		mirror := must(os.MkdirTemp(o.Dir, "mirror"))
		o.program(mirror, "git", "clone", "--quiet", "--mirror", "file://"+repo.Dir(), ".")()
		return func() cost {
			repo.Commit("Change", standin.Files{"notes.txt": time.Now().String()})
			return cost{wall: o.program(mirror, "git", "fetch", "--quiet")().wall}
		}
	}
	const size = ", 10,000 files and 2,000 commits"
	compare("webhook to alarm"+size, 7, o.alarm(small), peer{"ten times the files", o.alarm(wide)}, peer{"ten times the commits", o.alarm(long)})
	compare("git's own fetch of one commit"+size, 7, fetch(small), peer{"ten times the files", fetch(wide)}, peer{"ten times the commits", fetch(long)})
}

// replies sets the time that a webhook's answer takes beside the same while first scans
// fill every core: for as long as repositories are cloned, and then while their histories are read.
func (b bench) replies(source string) {
	const repos, samples = 30, 500
	o := b.newOrg()
	defer o.Close()
	quiet := o.GitHub.NewRepo("acme/quiet")
	o.serve()
	pushed := leak(quiet)[0]
	p99 := func(enough func(taken int) bool) cost {
		var times []time.Duration
		for len(times) < 100 || !enough(len(times)) {
			pushed.ID = rand.Text()
			times = append(times, timed(func() { o.Send(pushed) }).wall)
			time.Sleep(30 * time.Millisecond)
		}
		slices.Sort(times)
		return cost{wall: times[len(times)*99/100-1]}
	}
	sampled := func(taken int) bool { return taken == samples }
	idle := p99(sampled)

	big := o.copyOf("acme/big", source)
	var created []standin.Delivery
	for i := range repos {
		created = append(created, big.Copy(fmt.Sprint("acme/big", i)).Created())
	}
	syscall.Sync() // What the stand-in has written would be on GitHub's disks.
	o.Send(created...)
	const what = "a webhook's answer at p99, with no scan running"
	row(what, idle, fmt.Sprintf("while %d copies of Go's source are cloned", repos), p99(func(int) bool {
		return len(must(filepath.Glob(filepath.Join(o.DataDir, "mirrors", "*.git")))) > repos
	}))
	reading := p99(sampled)
	if strings.Count(o.Log(), "scanned a history") > repos-2 {
		log.Panic("the scans ended before the webhooks did")
	}
	row(what, idle, "while their first scans fill every core", reading)
}
