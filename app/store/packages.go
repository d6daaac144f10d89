package store

import (
	"strings"

	"secrev/scan"
)

// A Package is a dependency in one file of a default branch.
type Package struct {
	scan.Package
	Repo         int64
	Path, Commit string
	// Inherited is set if a fork has the file as its upstream does.
	Inherited bool
}

const selectPackages = `SELECT repo, path, commit_id, line, ecosystem, name, version, source, scope, development, alias, inherited FROM packages `

func packageColumns(p *Package) []any {
	return []any{&p.Repo, &p.Path, &p.Commit, &p.Line, &p.Ecosystem, &p.Name, &p.Version, &p.Source, &p.Scope, &p.Development, &p.Alias, &p.Inherited}
}

// PackageFiles returns the paths that have packages.
func (tx *Tx) PackageFiles(repo int64) []string {
	return all(tx, column[string], `SELECT DISTINCT path FROM packages WHERE repo = $1`, repo)
}

// ReposWithPackages returns the ids of the repositories that have any.
func (tx *Tx) ReposWithPackages() []int64 {
	return all(tx, column[int64], `SELECT id FROM repos WHERE EXISTS (SELECT 1 FROM packages WHERE repo = repos.id)`)
}

// SetPackages replaces the packages of one file.
func (tx *Tx) SetPackages(repo int64, path, commit string, inherited bool, packages []scan.Package) {
	tx.exec(`DELETE FROM packages WHERE repo = $1 AND substr(path, 1, 400) = substr($2, 1, 400) AND path = $2`, repo, path)
	rows := make([][]any, len(packages))
	for i, p := range packages {
		rows[i] = []any{repo, path, commit, p.Line, p.Ecosystem, p.Name, p.Version, p.Source, p.Scope, p.Development, p.Alias, inherited}
	}
	tx.insert("packages", rows)
}

// Packages returns a repository's inventory.
func (tx *Tx) Packages(repo int64) []Package {
	return all(tx, packageColumns, selectPackages+`WHERE repo = $1 ORDER BY path, line, name, version`, repo)
}

// FindPackages returns the packages, in every repository, whose name or alias
// matches a pattern in which * stands for any text. Case is ignored.
func (tx *Tx) FindPackages(pattern string) []Package {
	like := strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", "-", ".", "-", "*", "%").Replace(strings.ToLower(pattern))
	// Python takes -, _ and . for the same, and so do people. To replace them is slow,
	// so a first test lets any character stand there.
	matches := func(column string) string {
		return `lower(` + column + `) LIKE $2 ESCAPE '\' AND replace(replace(lower(` + column + `), '_', '-'), '.', '-') LIKE $1 ESCAPE '\'`
	}
	return all(tx, packageColumns, selectPackages+`WHERE `+matches("name")+` OR alias <> '' AND `+matches("alias")+` ORDER BY name, version, repo, path`,
		like, strings.ReplaceAll(like, "-", "_"))
}
