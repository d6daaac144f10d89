package lockfile

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"secrev/scan"
	"secrev/scan/osv"
)

var gemfileOf = map[string]string{"Gemfile.lock": "Gemfile", "gems.locked": "gems.rb"}

// gemLine is a gem with its version or range, and perhaps a platform.
var gemLine = pattern(`^( +)([^\s(!]+)(?: \(([^-)]*)[^)]*\))?!?$`)

func bundlerLock(_ *Reader, f file) (*lock, error) {
	manifest := path.Join(f.dir(), gemfileOf[f.name()])
	l := newLock(osv.RubyGems, manifest)
	l.excused["bundler"] = true
	sources := map[string]string{"GEM": "", "GIT": git, "PATH": workspace, "PLUGIN SOURCE": git}
	needs, ended := map[*node][]string{}, false
	var section string
	for i, line := range f.lines() {
		line = strings.TrimRight(line, " \t")
		source, listsGems := sources[section]
		switch parts := gemLine().FindStringSubmatch(line); {
		case line == "":
		case line[0] != ' ':
			section, ended = line, ended || line == "DEPENDENCIES"
		case section == "DEPENDENCIES" && parts != nil:
			// One that is for another platform has no entry.
			l.excused[parts[2]] = true
			l.addRoots(manifest, l.named(parts[2]), false)
		case !listsGems || !strings.HasPrefix(line, "    "):
		case parts != nil && len(parts[1]) == 4 && parts[3] != "":
			l.add(scan.Package{Name: parts[2], Version: parts[3], Source: source, Line: i + 1})
		case parts != nil && len(parts[1]) == 6 && len(l.nodes) > 0:
			needs[l.nodes[len(l.nodes)-1]] = append(needs[l.nodes[len(l.nodes)-1]], parts[2])
		default:
			return nil, fmt.Errorf("line %d is not a gem with its version", i+1)
		}
	}
	for n, names := range needs {
		for _, name := range names {
			n.needs = append(n.needs, l.needed(name, "")...)
		}
	}
	if !ended {
		l.faults = []string{"it is cut short: its DEPENDENCIES section is missing"}
	}
	return l, nil
}

var (
	gemCall    = pattern(`^gem[\s(]+["']([\w.-]+)["'](?:\s*,\s*["']=?\s*(\d[\w.]*)["'])?`)
	gemGroups  = pattern(`^group[\s(]+((?:[:"']\w+["']?[\s,]*)+)|groups?(?::|\s*=>)\s*(%[iw]\[[^\]]*\]|\[[^\]]*\]|[:"']\w+)`)
	gemSource  = pattern(`\b(git|github|path)(:|\s*=>)`)
	rubyWord   = pattern(`%[iw]|\w+`)
	rubyBlock  = pattern(`\bdo(\s*\|.*\|)?$|(^|= )(if|unless|case|def|begin|while|class|module)\b`)
	rubyEnd    = pattern(`(^|[; ])end\b[^'"]*$`)
	rubyClause = pattern(`\s(if|unless)\s`)
)

// gemfile reads the plain lines of what is a Ruby program. A gem under any
// condition, or in a block that is not a group, may be missing from the lockfile.
func gemfile(_ *Reader, f file) (*manifest, error) {
	type block struct{ development, conditional bool }
	m, blocks, comment := &manifest{}, []block{{}}, false
	for i, line := range f.lines() {
		if comment = comment && line != "=end" || line == "=begin" || line == "__END__"; comment {
			continue
		}
		line = strings.TrimSpace(pipComment().ReplaceAllString(line, ""))
		here := blocks[len(blocks)-1]
		if parts := gemGroups().FindStringSubmatch(line); parts != nil {
			groups := rubyWord().FindAllString(parts[1]+parts[2], -1)
			here.development = (here.development || !slices.ContainsFunc(blocks, func(b block) bool { return b != block{} })) &&
				!slices.ContainsFunc(groups, func(group string) bool { return group[0] != '%' && !forDevelopment(group) })
		}
		if parts := gemCall().FindStringSubmatch(line); parts != nil {
			w := want{Name: parts[1], Version: parts[2], Development: here.development, Line: i + 1}
			w.optional = here.conditional || rubyClause().MatchString(line)
			if source := gemSource().FindStringSubmatch(line); source != nil {
				w.Source = map[string]string{"git": git, "github": git, "path": workspace}[source[1]]
			}
			m.wants = append(m.wants, w)
		}
		if line == "gemspec" || strings.HasPrefix(line, "gemspec ") || strings.HasPrefix(line, "eval_gemfile") {
			m.unknown = []string{"it takes gems from another file, which only Gemfile.lock would show"}
		}
		if rubyBlock().MatchString(line) {
			here.conditional = here.conditional || !strings.HasPrefix(line, "group")
			blocks = append(blocks, here)
		}
		if rubyEnd().MatchString(line) && len(blocks) > 1 {
			blocks = blocks[:len(blocks)-1]
		}
	}
	return m, nil
}
