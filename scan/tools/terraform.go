package tools

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"secrev/mirror"
	"secrev/scan"
)

var (
	moduleSource = pattern(`(\bsource"?\s*[=:][\s(]*")([./][^"\n$\\]*)"`)
	rootSign     = pattern(`(?m)^\s*(backend\s+"|provider\s+"|cloud\s*\{)`)
)

// callee returns the folder that a module's source in a file names. It is not
// followed out of the tree, or from an example into real code: an example's
// arguments say nothing of what is deployed.
func callee(file, source string) (dir string, followed bool) {
	dir = path.Join(path.Dir(file), source)
	return dir, !path.IsAbs(source) && !strings.HasPrefix(dir+"/", "../") && dir != path.Dir(file) &&
		(excuseOf(path.Dir(file)) == "" || excuseOf(dir) != "")
}

func isVariables(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(name), ".json"), ".tfvars")
}

// A moduleGraph says how Terraform files depend on each other. Modules are named by their folder.
type moduleGraph struct {
	// files holds what Terraform loads from a module by itself, and varFiles what
	// only -var-file does: those in its folder, or below it and in no other module.
	files, varFiles map[string][]string
	calls           map[string][]string
	// roots are the modules that are applied, sorted. Every module is reached from one.
	roots []string
}

func newModuleGraph(texts map[string][]byte) moduleGraph {
	g := moduleGraph{files: map[string][]string{}, varFiles: map[string][]string{}, calls: map[string][]string{}}
	names, called, applied := slices.Sorted(maps.Keys(texts)), map[string]bool{}, map[string]bool{}
	for _, name := range slices.DeleteFunc(slices.Clone(names), isVariables) {
		dir := path.Dir(name)
		g.files[dir], applied[dir] = append(g.files[dir], name), applied[dir] || rootSign().Match(texts[name])
		for _, match := range moduleSource().FindAllSubmatch(texts[name], -1) {
			if other, followed := callee(name, string(match[2])); followed {
				g.calls[dir], called[other] = append(g.calls[dir], other), true
			}
		}
	}
	for _, name := range names {
		if owner := g.ownerOf(name); isVariables(name) && owner != "" {
			base := strings.TrimSuffix(path.Base(name), ".json")
			if applied[owner] = true; owner == path.Dir(name) && (base == "terraform.tfvars" || strings.HasSuffix(base, ".auto.tfvars")) {
				g.files[owner] = append(g.files[owner], name)
			} else {
				g.varFiles[owner] = append(g.varFiles[owner], name)
			}
		}
	}
	reached := map[string]bool{}
	for _, inCycle := range []bool{false, true} {
		for _, dir := range slices.Sorted(maps.Keys(g.files)) {
			if inCycle && !reached[dir] || !inCycle && (applied[dir] || !called[dir]) {
				g.roots = append(g.roots, dir)
				for _, module := range g.reach(dir) {
					reached[module] = true
				}
			}
		}
	}
	slices.Sort(g.roots)
	return g
}

// ownerOf returns the nearest module at or above a file, or "".
func (g moduleGraph) ownerOf(name string) string {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if g.files[dir] != nil {
			return dir
		} else if dir == "." {
			return ""
		}
	}
}

// reach returns a module and all that it calls, directly or not.
func (g moduleGraph) reach(root string) []string {
	reached := []string{root}
	for i := 0; i < len(reached); i++ {
		for _, dir := range g.calls[reached[i]] {
			if !slices.Contains(reached, dir) {
				reached = append(reached, dir)
			}
		}
	}
	return reached
}

// loaded returns the files that Terraform reads when it applies a root.
func (g moduleGraph) loaded(root string) (names []string) {
	for _, dir := range g.reach(root) {
		names = append(names, slices.DeleteFunc(slices.Clone(g.files[dir]), func(name string) bool { return dir != root && isVariables(name) })...)
	}
	return names
}

// readModules returns the graph of a whole tree, and its Terraform files by path.
func readModules(ctx context.Context, tree *mirror.View) (moduleGraph, map[string]mirror.Item, error) {
	all, err := tree.Files(ctx)
	texts, items := map[string][]byte{}, map[string]mirror.Item{}
	for _, item := range all {
		if scan.Classify(item)&scan.Terraform != 0 {
			// The runner makes a gap of a file that cannot be read, and of its whole unit.
			f := load(ctx, tree, item, scan.Terraform, checkovLimit)
			texts[item.Path], items[item.Path] = f.text, item
		}
	}
	return newModuleGraph(texts), items, errors.Join(err, ctx.Err())
}

// terraformAffected returns all the files of each root that a changed path is, or was, part of.
func terraformAffected(ctx context.Context, tree *mirror.View, changed []string) (affected []string, err error) {
	changed = slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		return scan.Classify(mirror.Item{Path: name, Kind: mirror.File})&scan.Terraform == 0
	})
	if len(changed) == 0 {
		return nil, nil
	}
	g, _, err := readModules(ctx, tree)
	touched := map[string]bool{}
	for _, name := range changed {
		if touched[path.Dir(name)] = true; isVariables(name) {
			touched[g.ownerOf(name)] = true
		}
	}
	for _, root := range g.roots {
		if slices.ContainsFunc(g.reach(root), func(dir string) bool { return touched[dir] }) {
			affected = append(affected, g.loaded(root)...)
		}
	}
	slices.Sort(affected)
	return slices.Compact(affected), err
}

// terraformUnits puts each item that is not Terraform in a unit of its own, and
// the roots that share a module in one.
func terraformUnits(ctx context.Context, job scan.Job) (units []unit, err error) {
	wanted := map[string]mirror.Item{}
	for _, item := range job.Items {
		if job.Kinds[item.Path]&scan.Terraform != 0 {
			wanted[item.Path] = item
		} else {
			units = append(units, unit{items: []mirror.Item{item}})
		}
	}
	if len(wanted) == 0 {
		return units, nil
	}
	g, items, err := readModules(ctx, job.Tree)
	for _, names := range g.families() {
		var u unit
		for _, name := range names {
			if item, is := wanted[name]; is {
				u.items = append(u.items, item)
				delete(wanted, name)
			} else {
				u.context = append(u.context, items[name])
			}
		}
		if u.items != nil {
			units = append(units, u)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		units = append(units, unit{items: []mirror.Item{wanted[name]}})
	}
	return units, err
}

// families returns the files of each set of modules that calls connect.
func (g moduleGraph) families() (families [][]string) {
	linked := moduleGraph{calls: map[string][]string{}}
	for dir, callees := range g.calls {
		for _, other := range callees {
			if g.files[other] != nil {
				linked.calls[dir], linked.calls[other] = append(linked.calls[dir], other), append(linked.calls[other], dir)
			}
		}
	}
	done := map[string]bool{}
	for _, root := range g.roots {
		if done[root] {
			continue
		}
		var names []string
		for _, dir := range linked.reach(root) {
			done[dir], names = true, slices.Concat(names, g.files[dir], g.varFiles[dir])
		}
		slices.Sort(names)
		families = append(families, names)
	}
	return families
}
