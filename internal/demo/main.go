// Command demo runs the real secrevd against the stand-in GitHub and Slack,
// pushes a clean commit and then a leak, and shows the one alarm. It then fills the
// dashboard with a made-up organisation and, on a terminal, leaves that running.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"secrev/internal/canarytest"
	"secrev/internal/gittest"
	"secrev/internal/rig"
	"secrev/internal/standin"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: demo path/to/secrevd")
	}
	binary, err := filepath.Abs(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "secrev-demo-")
	if err != nil {
		log.Fatal(err)
	}
	run(binary, dir)
}

func run(binary, dir string) {
	defer os.RemoveAll(dir) //nolint:errcheck // It is a temporary folder.
	r := rig.New(binary, dir, log.Panicf)
	defer r.Close()
	models := standin.NewModel(script)
	defer models.Close()
	canarytest.AddAdvisories(r.OSV)
	r.Settings = slices.Concat(r.Settings, r.GitHub.SignInEnv(), models.Env(), []string{"SECREV_ADMINS=" + admin, "SECREV_SCANNERS=secrets,deps,semgrep"})
	expect := func(n int) {
		r.Settle()
		if got := len(r.Slack.Messages()); got != n {
			log.Panicf("Slack has %d messages, not %d:\n%s", got, n, r.Log())
		}
		fmt.Printf("   Slack messages so far: %d\n", n)
	}

	fmt.Println("1. Start secrevd and install it on acme, which has one clean repository.")
	repo := r.GitHub.NewRepo("acme/api")
	repo.Commit("Start the API", standin.Files{"README.md": "# api\n", "main.go": "package main\n"})
	repo.Push("main")
	r.Start()
	installation, installed := r.GitHub.Install("acme")
	r.Send(installed)
	expect(0)

	fmt.Println("2. Push a clean commit.")
	repo.Commit("Add a health check", standin.Files{"health.go": "package main\n"})
	r.Send(repo.Push("main")...)
	expect(0)

	fmt.Println("3. Push a commit that holds a made-up GitHub token.")
	repo.Commit("Add the deploy script", standin.Files{"deploy.sh": "#!/bin/sh\nexport GH_TOKEN=" + gittest.Token() + "\n"})
	pushed := repo.Push("main")
	began := time.Now()
	r.Send(pushed...)
	r.Wait("the alarm", func() bool { return len(r.Slack.Messages()) > 0 })
	took := time.Since(began).Round(time.Millisecond)
	expect(1)
	fmt.Printf("\nThe alarm, %s after the webhook:\n\n", took)
	for line := range strings.Lines(r.Slack.Messages()[0].Text) {
		fmt.Println("   │", strings.TrimRight(line, "\n"))
	}

	status, _ := r.Run("status")
	fmt.Printf("\n$ secrevd status\n%s", status)

	fmt.Println("\n4. Fill the dashboard: more repositories, a night, an audit, and a made-up month for the charts.")
	link := fill(r, installation, repo)
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) || os.Getenv("CI") != "" {
		fmt.Println("\nOn a terminal, the dashboard would now stay up.")
		return
	}
	fmt.Printf("\nThis link signs you in to the dashboard. Ctrl-C ends it all.\n\n    %s\n\n", link)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	<-ctx.Done()
}
