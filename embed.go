// Package secrev embeds the files at the repository's root that the binaries need.
package secrev

import _ "embed" // for go:embed

// AppYML is app.yml, the GitHub App's manifest.
//
//go:embed app.yml
var AppYML string

// FindingSchema is finding.schema.json, the form in which a model reports a review.
//
//go:embed finding.schema.json
var FindingSchema []byte
