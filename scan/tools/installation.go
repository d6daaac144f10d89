package tools

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// installation returns what a program must read to start: its own files, and
// those of its interpreter.
func installation(program string) (paths []string) {
	var seen []string
	for pending := []string{program}; len(pending) > 0; pending = pending[1:] {
		target, err := filepath.EvalSymlinks(pending[0])
		if err != nil || slices.Contains(seen, pending[0]) {
			continue
		}
		seen = append(seen, pending[0])
		// A virtual environment's python is a link out of it, and needs both ends.
		paths = slices.Concat(paths, around(pending[0]), around(target))
		if python := filepath.Join(filepath.Dir(target), "python"); exists(filepath.Join(filepath.Dir(target), "..", "pyvenv.cfg")) {
			pending = append(pending, python)
		}
		if next := interpreter(target); next != "" {
			pending = append(pending, next)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// around returns a program's file and the folders that belong with it. Of a
// prefix such as ~/.local, that is only the parts that hold code.
func around(program string) []string {
	paths := []string{program}
	if before, _, found := strings.Cut(program, "/node_modules/"); found {
		return append(paths, before+"/node_modules")
	}
	prefix, parts := filepath.Dir(filepath.Dir(program)), []string{"bin", "lib", "lib64", "libexec", "ssl/cacert.pem", "pyvenv.cfg"}
	if brew, _, found := strings.Cut(program, "/Cellar/"); found {
		prefix, parts = brew, append(parts, "Cellar", "opt", "etc/ca-certificates")
	} else if filepath.Base(filepath.Dir(program)) != "bin" {
		return paths
	}
	for _, part := range parts {
		paths = append(paths, filepath.Join(prefix, part))
	}
	return paths
}

// interpreter returns the program that a script's first line names, if any.
func interpreter(script string) string {
	file, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, 512))
	line, _, _ := strings.Cut(string(head), "\n")
	line, isScript := strings.CutPrefix(line, "#!")
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word[0] == '-' })
	switch {
	case !isScript || len(words) == 0:
		return ""
	case filepath.Base(words[0]) == "env" && len(words) > 1:
		return lookIn(words[1], append([]string{filepath.Dir(script)}, searchPath()...)...)
	}
	return words[0]
}

// environment returns all that a program is told: nothing of ours but where its
// interpreter is, and for one with a network, the way to reach it.
func environment(program, home, temporary string, network bool) []string {
	var path []string
	if next := interpreter(program); next != "" {
		path = append(path, filepath.Dir(next))
	}
	path = append(path, filepath.Dir(program), "/usr/bin", "/bin")
	env := []string{
		"HOME=" + home, "USERPROFILE=" + home, "TMPDIR=" + temporary, "TEMP=" + temporary, "TMP=" + temporary,
		"LANG=C.UTF-8", "NO_COLOR=1", "PYTHONUTF8=1", "PYTHONDONTWRITEBYTECODE=1", "PYTHONSAFEPATH=1",
		// pip install --user puts a program's modules beside its bin folder.
		"PYTHONUSERBASE=" + filepath.Dir(filepath.Dir(program)),
	}
	if root := os.Getenv("SYSTEMROOT"); root != "" {
		env, path = append(env, "SYSTEMROOT="+root), append(path, searchPath()...)
	}
	env = append(env, "PATH="+strings.Join(path, string(filepath.ListSeparator)))
	if !network {
		return env
	}
	for _, name := range slices.Concat(proxyVariables, certificateVariables) {
		// A proxy's address with a password in it is a credential.
		if value := os.Getenv(name); value != "" && !strings.Contains(value, "@") {
			env = append(env, name+"="+value)
		}
	}
	return env
}

var (
	proxyVariables       = []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"}
	certificateVariables = []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"}
)
