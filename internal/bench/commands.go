//go:build unix

package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"secrev/internal/modeltest"
	"secrev/internal/pgtest"
	"secrev/internal/standin"
)

// A column holds what each thing took on inputs of one size.
type column struct{ names, figures []string }

func (c *column) put(name, figure string) {
	c.names, c.figures = append(c.names, name), append(c.figures, figure)
}

// time puts the median wall time of nine runs, or of as many as begin within a second.
func (c *column) time(name string, run trial) {
	var costs []cost
	for began := time.Now(); len(costs) < 9 && time.Since(began) < time.Second; {
		costs = append(costs, cost{wall: run().wall})
	}
	c.put(name, median(costs).String())
}

func table(head string, small, large column) {
	fmt.Printf("\n| %s |\n|---|---|---|\n", head)
	for i, name := range small.names {
		fmt.Printf("| %s | %s | %s |\n", name, small.figures[i], large.figures[i])
	}
}

// commands times all that has no peer.
func (b bench) commands() {
	table("the App | 20 repositories | 5,000", b.app(20), b.app(5000))
	table("in a folder | 20 files | 5,000", b.folder(20), b.folder(5000))
	table("git and the hooks | no hooks | `core.hooksPath`", b.git(false), b.git(true))
}

// app times the pages of a running App, and the commands on its store.
func (b bench) app(repos int) (c column) {
	o := b.newOrg()
	defer o.Close()
	m := standin.NewModel(modeltest.Silent)
	defer m.Close()
	// GitHub knows none of the repositories, so the App must not ask it again.
	o.Settings = slices.Concat(o.Settings, m.Env(), o.GitHub.SignInEnv(), []string{"SECREV_POLL=24h"})
	o.Start()
	o.Settle()
	s := must(o.OpenStore())
	fill(s, repos)
	last := o.pages(&c, s, repos)

	secret, backup := madeFinding(findingsEach+1).ID, filepath.Join(o.Dir, "backup")
	for _, line := range []string{
		"--help", "status", "status --findings", "packages library-7", "packages *-77*", "suppress ID --why accepted", "resolve ID --why rotated",
		"token reader", "audits", "audits 1", "decide 1 FINDING confirm --why checked",
	} {
		args := strings.NewReplacer("ID", secret, "FINDING", madeFinding(0).ID).Replace(line)
		c.time("`secrevd "+line+"`", o.daemon(strings.Fields(args)...))
	}
	c.time("`secrevd suppress ID --lift`", func() cost {
		o.daemon("suppress", secret, "--why=accepted")()
		return o.daemon("suppress", secret, "--lift")()
	})
	c.time("`secrevd backup`", func() cost {
		defer os.Remove(backup) //nolint:errcheck // If it stays, the next run fails.
		return o.daemon("backup", backup)()
	})
	o.signIn(&c, s)
	o.Must(s.Close())
	last()
	o.Stop()
	c.put("`secrevd move-to-postgres`", o.move())
	o.setUp(&c)
	return c
}

// daemon returns a trial of a secrevd command.
func (o org) daemon(args ...string) trial {
	return func() cost {
		return timed(func() {
			if out, code := o.Run(args...); code != 0 && code != 1 && code != 3 {
				log.Panicf("secrevd %s ended with %d:\n%s", args, code, out)
			}
		})
	}
}

func (o org) move() string {
	server, err := pgtest.New()
	if err != nil {
		return "not run: " + err.Error()
	}
	defer server.Close() //nolint:errcheck // It is a temporary server.
	o.Database = server.URL
	return o.daemon("move-to-postgres")().String()
}
