// Command mutate shows that the tests notice when the product is broken. Run it
// in the module's root, which it never changes.
//
//	mutate [NAME…]           break each guarantee, or those named
//	mutate -gremlins REPORT  score gremlins' JSON report on decide
package main

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	report := flag.String("gremlins", "", "score this `report` of gremlins on decide")
	flag.Parse()
	var err error
	if *report != "" {
		err = scoreGremlins(os.Stdout, ".", *report)
	} else {
		err = breakEach(os.Stdout, ".", guarantees, flag.Args())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(1)
	}
}
