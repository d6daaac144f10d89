// Command with runs a command beside a PostgreSQL of its own, on which the tests then keep their stores.
package main

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"os/signal"

	"secrev/internal/pgtest"
)

func main() {
	server, err := pgtest.New()
	if err != nil {
		log.Fatal(err)
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // The command gets it too, and the server is then removed.
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), pgtest.Variable+"="+server.URL), os.Stdout, os.Stderr
	if err := errors.Join(cmd.Run(), server.Close()); err != nil {
		log.Fatal(err)
	}
}
