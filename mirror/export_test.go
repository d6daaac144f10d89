package mirror

// These are for the tests that use internal/standin, which imports this package.
var (
	NewTestMirror = newMirror
	Fetched       = fetched
	Since         = since
	WantError     = wantError
	WantItems     = wantItems
	WantHoles     = wantHoles
	Refs          = (*Repo).refs
)

const PinPrefix = pinPrefix
