package secrets

import (
	"path"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan/secrets/internal/match"
)

// A setting is what a text's place says about the values in it.
type setting struct {
	match.File
	// item is the item's path, and members leads from it to the text.
	item    string
	members []string

	// binary is set for a text with a zero byte near its start.
	binary bool

	known bool
	// aside says why a generic match is probably not real here, or is empty.
	aside string
	// holder is set for a file that is made to hold credentials.
	holder bool
}

func newSetting(item string, members []string) setting {
	name := item
	if len(members) > 0 {
		name = members[len(members)-1]
	}
	for _, suffix := range [...]string{".gz", ".bz2", ".zst", ".bak", ".old", ".orig", "~"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return setting{File: match.NewFile(name), item: item, members: members}
}

// learn fills in what only a text with a match needs.
func (s *setting) learn() {
	if s.known {
		return
	}
	s.known = true
	for _, p := range append([]string{s.item}, s.members...) {
		if s.aside == "" {
			s.aside = asideOf(p)
		}
	}
	base := strings.ToLower(path.Base(s.Path))
	s.holder = !s.Code && (strings.HasPrefix(base, ".env") || strings.HasPrefix(base, "secrets.") || strings.HasPrefix(base, "credentials")) ||
		s.Is(".env", "pgpass", "pgpass.conf", ".pg_service.conf", "netrc", "authinfo", "my.cnf", "credentials", ".npmrc", ".pypirc",
			"s3cfg", ".boto", "s3fs", "rclone.conf", ".tfvars", "/database.yml", "/wp-config.php", "/settings.xml", "/gradle.properties",
			"/sftp-config.json", "/sftp.json", ".ftpconfig", "/.remote-sync.json", "/deployment-config.json", "/webservers.xml",
			"/sitemanager.xml", "/recentservers.xml", "/filezilla.xml", "smtprc", "fetchmailrc", "htpasswd", ".secrets", "/userlist.txt",
			"/.bashrc", "/.zshrc", "/.profile", "/.bash_profile", "_history", "kubeconfig", "/.kube/config", "/.docker/config.json",
			".dockercfg", "/auth.json", "/redis.conf", ".publishsettings", "/wpa_supplicant.conf",
			"sasl_passwd", "ap-secrets", "passwords.csv", "logins.csv")
}

func (s *setting) holds() bool {
	s.learn()
	return s.holder
}

// lower lists a rating that would block, if the place is one for made-up values.
func (s *setting) lower(r rating) rating {
	if s.learn(); r.blocks() && s.aside != "" {
		return rating{decide.Medium, s.aside}
	}
	return r
}

const (
	inTests        = "in a test or fixture"
	inExamples     = "in documentation or an example"
	inVendored     = "in vendored code"
	inTranslations = "in a translation"
)

// asideOf says what kind of made-up or foreign content a path stands for, if any.
func asideOf(name string) string {
	folders := strings.Split(name, "/")
	base, folders := folders[len(folders)-1], folders[:len(folders)-1]
	for i, folder := range folders {
		switch strings.ToLower(strings.Trim(folder, "_.")) {
		case "spec", "specs", "e2e", "mock", "mocks", "snapshots", "cassettes":
			return inTests
		case "example":
			// A Java package such as com.example is ordinary code.
			if i == 0 || !among(folders[i-1], "com org net") {
				return inExamples
			}
		case "doc", "documentation", "sample", "demo", "demos", "tutorial", "tutorials":
			return inExamples
		case "vendor", "vendored", "node_modules", "third_party", "third-party", "site-packages", "bower_components":
			return inVendored
		case "locale", "locales", "i18n", "l10n", "lang", "translations":
			return inTranslations
		}
		if words := splitWords(folder); slices.ContainsFunc(words, isTestWord) {
			return inTests
		} else if len(words) > 0 && among(words[len(words)-1], "examples samples docs") {
			return inExamples
		}
	}
	words := splitWords(base)
	switch {
	case slices.ContainsFunc(words, func(w string) bool { return isTestWord(w) || among(w, "mock conftest") }), strings.Contains(base, ".spec."), strings.Contains(base, "_spec."):
		return inTests
	case slices.ContainsFunc(words, func(w string) bool { return among(w, "example examples sample samples readme") }),
		among(strings.ToLower(path.Ext(base)), ".md .mdx .rst .adoc .pod .rdoc .template .dist"):
		return inExamples
	}
	return ""
}

func isTestWord(word string) bool {
	return among(word, "testing unittest unittests fixture fixtures") ||
		strings.HasPrefix(word, "test") && !strings.HasPrefix(word, "testim") && !strings.HasPrefix(word, "testam")
}
