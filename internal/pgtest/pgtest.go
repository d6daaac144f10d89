// Package pgtest starts a real PostgreSQL on loopback, in a temporary folder.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	random "math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Variable holds the URL of the server that make test-postgres has started for its tests.
const Variable = "SECREV_TEST_POSTGRES"

// These are read before any test clears the environment.
var shared, required = os.Getenv(Variable), os.Getenv("CI") != ""

// ErrMissing says that there is no PostgreSQL to start.
var ErrMissing = errors.New("PostgreSQL is not installed; on Debian, run: apt-get install postgresql")

// A Server is one cluster.
type Server struct {
	// URL names its database postgres, with a made-up password.
	URL            string
	bin, dir, port string
	cmd            *exec.Cmd
}

// nobody runs the server for root, whom it refuses.
const nobody = 65534

// New makes a cluster and starts it. Close it afterwards.
func New() (s *Server, err error) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps it off PATH.
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append(found, onPath)
	}
	if len(found) == 0 {
		return nil, ErrMissing
	}
	s = &Server{bin: filepath.Dir(found[len(found)-1])}
	if s.dir, err = os.MkdirTemp("", "secrev-pg-"); err != nil {
		return nil, err
	}
	password := rand.Text()
	if err = os.WriteFile(filepath.Join(s.dir, "password"), []byte(password), 0o644); err == nil && os.Geteuid() == 0 { //nolint:gosec // Its folder is private.
		err = os.Chown(s.dir, nobody, nobody)
	}
	if err == nil {
		// A language in which text does not sort by its bytes, as on most servers.
		out, failure := s.command("initdb", "--no-sync", "-U", "secrev", "-A", "password", "--pwfile=password", "-E", "UTF8",
			"--locale=C", "--locale-provider=icu", "--icu-locale=en", "data").CombinedOutput()
		if failure != nil {
			err = fmt.Errorf("initdb: %w\n%s", failure, out)
		}
	}
	// The port may be in use. It lies below those that the kernel hands out, so no other test takes it during a Crash.
	for try := 0; err == nil; try++ {
		s.port = strconv.Itoa(20000 + random.IntN(12000)) //nolint:gosec // It is no secret.
		s.URL = "postgres://secrev:" + password + "@127.0.0.1:" + s.port + "/postgres?sslmode=disable"
		if err = s.Start(); err == nil {
			return s, nil
		} else if try < 5 {
			err = nil
		}
	}
	return nil, errors.Join(err, s.Close())
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, name), args...)
	cmd.Dir, cmd.Env = s.dir, []string{"HOME=" + s.dir}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// Start runs the server, again after a Crash, and returns once it answers.
func (s *Server) Start() error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	s.cmd = s.command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", s.port, "-k", "", "-c", "fsync=off", "-c", "max_connections=400")
	s.cmd.Stderr = log
	if err := errors.Join(s.cmd.Start(), log.Close()); err != nil {
		return err
	}
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		said, _ := os.ReadFile(log.Name()) // It is read again.
		if strings.Contains(string(said), "ready to accept connections") {
			return nil
		} else if strings.Contains(string(said), "system is shut down") || time.Now().After(deadline) {
			s.Crash()
			return fmt.Errorf("PostgreSQL did not start:\n%s", said)
		}
	}
}

// Crash ends the server at once, with no checkpoint and no word to its clients.
func (s *Server) Crash() {
	if s.cmd != nil && s.cmd.Process != nil {
		_ = s.cmd.Process.Signal(syscall.SIGQUIT) // It may have ended by itself.
		_ = s.cmd.Wait()                          // Its exit code says nothing.
	}
	s.cmd = nil
}

// Close ends the server, and deletes its files.
func (s *Server) Close() error {
	s.Crash()
	return os.RemoveAll(s.dir)
}

// Own returns a server for one test alone. Without PostgreSQL the test is skipped, or in CI fails.
func Own(t testing.TB) *Server {
	t.Helper()
	s, err := New()
	if errors.Is(err, ErrMissing) && !required {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// Database returns the URL of an empty database.
func Database(t testing.TB) string {
	t.Helper()
	if shared == "" {
		return Own(t).URL
	}
	name := "t" + strings.ToLower(rand.Text())
	run := func(statement string) {
		conn, err := pgx.Connect(context.Background(), shared)
		if err == nil {
			_, err = conn.Exec(context.Background(), statement)
			err = errors.Join(err, conn.Close(context.Background()))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	run("CREATE DATABASE " + name)
	t.Cleanup(func() { run("DROP DATABASE " + name + " WITH (FORCE)") })
	return strings.Replace(shared, "/postgres?", "/"+name+"?", 1)
}

// Chosen reports whether this run of the tests is the one on PostgreSQL.
func Chosen() bool { return shared != "" }

// Where returns a place for a new store: a folder, or in the run on PostgreSQL a database.
func Where(t testing.TB) string {
	t.Helper()
	if Chosen() {
		return Database(t)
	}
	return t.TempDir()
}
