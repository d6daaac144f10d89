package tooltest

import "testing"

// Need skips the test if err says that the machine lacks something, or in CI fails it.
func Need(t testing.TB, err error) {
	t.Helper()
	if err != nil && required {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}
