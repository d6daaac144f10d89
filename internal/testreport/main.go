// Command testreport runs go test with its arguments. It prints what go test
// would, and then each test that was skipped, with the reason.
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

func main() {
	cmd := exec.Command("go", append([]string{"test", "-json"}, os.Args[1:]...)...)
	cmd.Stderr = os.Stderr
	events, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		log.Fatal(err)
	}
	if err := cmp.Or(report(events, os.Stdout), cmd.Wait()); err != nil {
		log.SetFlags(0)
		log.Fatal("FAIL: ", err)
	}
}

var logged = regexp.MustCompile(`(?m)^\s+\S+\.go:\d+: (.*)$`)

func report(events io.Reader, out io.Writer) error {
	type test struct{ Package, Test string }
	said, skipped, counts := map[test]string{}, map[string][]string{}, map[string]int{}
	for decoder := json.NewDecoder(events); decoder.More(); {
		var e struct {
			test
			Action, Output string
		}
		if err := decoder.Decode(&e); err != nil {
			return err
		}
		switch {
		case e.Test == "" && e.Output != "PASS\n":
			fmt.Fprint(out, e.Output)
		case e.Action == "output" && !strings.HasPrefix(e.Output, "=== "):
			said[e.test] += e.Output
		case e.Action == "fail":
			fmt.Fprint(out, said[e.test])
		case e.Action == "skip":
			reason := "no reason given"
			if all := logged.FindAllStringSubmatch(said[e.test], -1); all != nil {
				reason = all[len(all)-1][1]
			}
			parent, _, _ := strings.Cut(e.Test, "/")
			skipped[reason] = append(skipped[reason], e.Package+"."+parent)
		}
		if e.Test != "" && slices.Contains([]string{"pass", "fail", "skip"}, e.Action) {
			counts[e.Action]++
			delete(said, e.test)
		}
	}
	// What is left is from tests that never ended, as after a time-out.
	for t, text := range said {
		if t.Test != "" {
			fmt.Fprint(out, text)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		fmt.Fprintf(out, "skipped: %s\n    %s\n", reason, strings.Join(slices.Compact(slices.Sorted(slices.Values(skipped[reason]))), "\n    "))
	}
	_, err := fmt.Fprintf(out, "%d passed, %d failed, %d skipped\n", counts["pass"], counts["fail"], counts["skip"])
	return err
}
