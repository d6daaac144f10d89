package lockfile

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"secrev/scan"
	"secrev/scan/osv"
)

var (
	gradleScripts = []string{"build.gradle", "build.gradle.kts"}
	gradleLocked  = pattern(`^([^:\s]+:[^:\s]+):([^=\s]+)=(\S*)$`)
	// gradleTools are the configurations that nothing is shipped from.
	gradleTools = pattern(`^(test|classpath$|checkstyle|pmd|spotbugs|jacoco|detekt|ktlint|errorprone|kapt|ksp|developmentOnly)|[a-z]Test|[aA]nnotationProcessor`)
	gradleCall  = pattern(`^\s*(\w*(?:[iI]mplementation|[aA]pi|[cC]ompile|[rR]untime|Only|[aA]nnotationProcessor)|classpath|kapt|ksp)\s*[\s(]\s*([^\s{=].*)`)
	gradleText  = pattern(`^["']([\w.-]+:[\w.-]+)(?::([^"':@]*))?[^"']*["']`)
	gradleMap   = pattern(`^group\s*[:=]\s*["']([\w.-]+)["']\s*,\s*name\s*[:=]\s*["']([\w.-]+)["'](?:\s*,\s*version\s*[:=]\s*["']([^"']*))?`)
	gradleNoise = pattern(`(?ms)^\s*/\*.*?\*/`)
)

func gradleLock(_ *Reader, f file) (*lock, error) {
	l := newLock(osv.Maven)
	for _, script := range gradleScripts {
		l.manifests[path.Join(f.dir(), script)] = f.name() == "gradle.lockfile"
	}
	l.flagged, l.lean = true, true
	generated, ended := strings.HasPrefix(string(f.text), "# This is a Gradle generated file"), false
	for i, line := range f.lines() {
		line = strings.TrimSpace(line)
		switch parts := gradleLocked().FindStringSubmatch(line); {
		case line == "" || line[0] == '#':
		case strings.HasPrefix(line, "empty="):
			ended = true
		case parts == nil:
			return nil, fmt.Errorf("line %d is not group:name:version=configurations", i+1)
		default:
			shipped := slices.ContainsFunc(strings.Split(parts[3], ","), func(use string) bool { return !gradleTools().MatchString(use) })
			l.add(scan.Package{Name: parts[1], Version: parts[2], Development: !shipped, Line: i + 1})
		}
	}
	if !ended && (generated || len(l.nodes) == 0) {
		l.faults = []string{`it is cut short: the "empty=" line at its end is missing`}
	}
	for _, n := range l.nodes {
		l.overridden = append(l.overridden, n.Name) // The highest version that anything asks for wins.
	}
	return l, nil
}

// gradleScript reads the plain lines of what is a program. None of them binds
// the lockfile, which may be of a few configurations only.
func gradleScript(_ *Reader, f file) (*manifest, error) {
	m := &manifest{}
	f.text = gradleNoise().ReplaceAllFunc(f.text, func(comment []byte) []byte {
		return []byte(strings.Repeat("\n", strings.Count(string(comment), "\n")))
	})
	for i, line := range f.lines() {
		call := gradleCall().FindStringSubmatch(line)
		if call == nil {
			continue
		}
		w := want{Development: gradleTools().MatchString(call[1]), Line: i + 1, optional: true}
		if parts := gradleText().FindStringSubmatch(call[2]); parts != nil {
			w.Name, w.Version = parts[1], parts[2]
		} else if parts := gradleMap().FindStringSubmatch(call[2]); parts != nil {
			w.Name, w.Version = parts[1]+":"+parts[2], parts[3]
		} else {
			if !strings.HasPrefix(call[2], "project") {
				m.unknown = []string{"some of its dependencies come from a catalogue or from code, which only gradle.lockfile would show"}
			}
			continue
		}
		w.Version = mavenPin(w.Version)
		m.wants = append(m.wants, w)
	}
	return m, nil
}
