package sandbox

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"secrev/scan/tools/confine"
)

// systemPaths leaves out /usr/src, /usr/local/etc and most of /etc, where people keep projects and keys.
var systemPaths = []string{
	"/usr/bin", "/usr/sbin", "/usr/lib*", "/usr/include", "/usr/share", "/bin", "/sbin", "/lib*",
	"/usr/local/bin", "/usr/local/lib*", "/usr/local/include", "/usr/local/share",
	"/etc/ld.so.*", "/etc/ld-musl-*", "/etc/alternatives", "/etc/python3*", "/etc/ssl/openssl.cnf", "/etc/php/*/cli/conf.d", "/etc/php/*/mods-available",
	"/etc/java*/*.cfg", "/etc/java*/logging.properties", "/etc/java*/security/java.*", "/etc/java*/security/policy",
}

// programs are looked for on PATH. A toolchain of another name works if the system has it.
var programs = strings.Fields(`go python3 python pytest mypy pyright node npm npx tsc deno bun cargo rustc java javac mvn gradle dotnet ruby php`)

// environment is all that a command is told, besides PATH and where rustup is.
var environment = []string{
	"HOME=" + homeDir, "LANG=C.UTF-8", "NO_COLOR=1", "PYTHONHASHSEED=0",
	"GOTOOLCHAIN=local", "GOPROXY=off", "CARGO_NET_OFFLINE=true", "RUSTUP_AUTO_INSTALL=0", "npm_config_offline=true",
}

// A system is what a sandbox shows of the host, all of it read-only.
type system struct {
	// bound has the system's paths, and then the toolchains'.
	bound []string
	// links has, by name, the target of each program that lies outside bound.
	links map[string]string
	// hidden has the private paths that lie inside bound, under the names that they have there.
	hidden, path, env []string
}

func survey(private []string) system {
	s := system{links: map[string]string{}, env: slices.Clone(environment)}
	private = slices.DeleteFunc(slices.Clone(private), func(p string) bool { return p == "" })
	for i, p := range private {
		private[i] = resolve(p)
	}
	for _, pattern := range systemPaths {
		found, _ := filepath.Glob(pattern) // The patterns are valid.
		for _, path := range slices.DeleteFunc(found, absent) {
			s.bound = append(s.bound, path)
			for _, p := range private {
				if target := resolve(path); confine.Within(p, target) {
					s.hidden = append(s.hidden, path+p[len(target):])
				}
			}
		}
	}
	homes := homes()
	add := func(path string) {
		target := resolve(path)
		holds := func(p string) bool { return confine.Within(p, target) }
		if !absent(path) && !s.shows(path) && !slices.ContainsFunc(homes, holds) &&
			!slices.ContainsFunc(private, func(p string) bool { return holds(p) || confine.Within(target, p) }) {
			s.bound = append(s.bound, path)
		}
	}
	for _, name := range programs {
		program, err := exec.LookPath(name)
		// Even a link to the system's own program would give away the name of a private folder.
		if err != nil || slices.ContainsFunc(private, func(p string) bool { return confine.Within(resolve(filepath.Dir(program)), p) }) {
			continue
		}
		target := resolve(program)
		for _, path := range slices.Concat(toolchain(program, homes), toolchain(target, homes), []string{target}) {
			add(path)
		}
		if filepath.Base(target) == "rustup" {
			home := rustupHome(program)
			for _, part := range []string{"toolchains", "update-hashes", "settings.toml"} {
				add(filepath.Join(home, part))
			}
			s.env = append(s.env, "RUSTUP_HOME="+home)
		}
		if s.shows(target) {
			s.path = append(s.path, filepath.Dir(program))
			s.links[program] = target
		}
	}
	s.path = slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !slices.Contains(s.path, filepath.Clean(dir)) })
	return s
}

func (s system) shows(path string) bool {
	return slices.ContainsFunc(s.bound, func(folder string) bool { return confine.Within(path, folder) })
}

// arguments tells bubblewrap of the system. sources says where it finds each of bound.
func (s system) arguments(sources []string) (args []string) {
	for i, path := range s.bound {
		args = append(args, "--ro-bind", sources[i], path)
	}
	for program, target := range s.links {
		if !s.shows(program) {
			args = append(args, "--symlink", target, program)
		}
	}
	for _, path := range s.hidden {
		// One that lies in another is hidden with it.
		if slices.ContainsFunc(s.hidden, func(other string) bool { return other != path && confine.Within(path, other) }) {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			args = append(args, "--tmpfs", path, "--remount-ro", path)
		} else if err == nil {
			args = append(args, "--ro-bind", os.DevNull, path)
		}
	}
	for _, variable := range append(slices.Clone(s.env), "PATH="+strings.Join(append(slices.Clone(s.path), "/usr/local/bin", "/usr/bin", "/bin"), ":")) {
		name, value, _ := strings.Cut(variable, "=")
		args = append(args, "--setenv", name, value)
	}
	return args
}

// toolchain returns the folders that a program needs. Of a prefix that is only
// the parts that hold code, since ~/.cargo has credentials beside its bin.
func toolchain(program string, homes []string) (paths []string) {
	if before, _, found := strings.Cut(program, "/node_modules/"); found {
		return []string{before + "/node_modules"}
	}
	dir := filepath.Dir(program)
	prefix := filepath.Dir(dir)
	has := func(name string) bool { return !absent(filepath.Join(prefix, name)) }
	var parts []string
	switch {
	case slices.Contains(homes, resolve(prefix)), filepath.Base(prefix) == ".local":
		// ~/bin and ~/.local/bin hold a person's own scripts.
	case has("pkg/tool") && has("VERSION"), has("lib/modules") && has("release"):
		return []string{prefix} // Go, or a JDK
	case filepath.Base(dir) == "shims":
		parts = []string{"shims", "bin", "libexec", "versions", "version", "pyenv.d", "rbenv.d", "plugins"}
	case filepath.Base(program) == "dotnet":
		prefix, parts = dir, []string{"sdk", "host", "shared", "packs"}
	case filepath.Base(dir) == "bin":
		parts = []string{"bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"}
	}
	for _, part := range parts {
		paths = append(paths, filepath.Join(prefix, part))
	}
	return paths
}

// rustupHome is where rustup keeps its toolchains: by default, beside the .cargo that holds program.
func rustupHome(program string) string {
	if home := os.Getenv("RUSTUP_HOME"); filepath.IsAbs(home) {
		return home
	}
	if before, _, found := strings.Cut(program, "/.cargo/"); found {
		return before + "/.rustup"
	}
	return filepath.Join(os.Getenv("HOME"), ".rustup")
}

func homes() []string {
	all, _ := filepath.Glob("/home/*")
	all = append(all, "/root", os.Getenv("HOME"))
	if u, err := user.Current(); err == nil {
		all = append(all, u.HomeDir)
	}
	all = slices.DeleteFunc(all, func(home string) bool { return !filepath.IsAbs(home) })
	for i, home := range all {
		all[i] = resolve(home)
	}
	return all
}

func absent(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

func resolve(path string) string {
	absolute, _ := filepath.Abs(path) // Without a current folder, a relative path names nothing.
	return confine.Resolve(filepath.Join("/", absolute))
}
