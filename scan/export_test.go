package scan

// These are for the tests that use internal/scantest, which imports this package.
var (
	RunScope = run
	Summary  = summary
)
