package mirror

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A Remote is where a mirror is fetched from: an https or ssh URL, an
// absolute path, or an http URL on loopback.
type Remote struct {
	// URL holds no password.
	URL string
	// User and Password go to an http(s) server in a header, given to git in
	// its environment: never in an argument or a file.
	User, Password string
}

// ParseRemote reads a path or URL as a person gives it, and takes any
// credentials out of an http(s) URL.
func ParseRemote(target string) (Remote, error) {
	remote := Remote{URL: target}
	if strings.Contains(target, "://") {
		u, err := url.Parse(target)
		if err != nil {
			return Remote{}, errors.New("it is not a valid URL")
		}
		if u.Scheme == "file" {
			return ParseRemote(u.Path)
		}
		if _, has := u.User.Password(); u.User != nil && (has || u.Scheme != "ssh") {
			remote.User = u.User.Username()
			remote.Password, _ = u.User.Password()
			u.User = nil
		}
		remote.URL = u.String()
	} else if host, _, scp := strings.Cut(target, ":"); !scp || strings.ContainsAny(host, `/\`) || filepath.IsAbs(target) {
		var err error
		if remote.URL, err = resolve(target); err != nil {
			return Remote{}, err
		}
	}
	_, err := remote.protocol()
	return remote, err
}

// Local reports whether the remote is a path on this machine.
func (r Remote) Local() bool { return filepath.IsAbs(r.URL) }

func (r Remote) protocol() (string, error) {
	scheme, _, isURL := strings.Cut(r.URL, "://")
	switch {
	case r.Local():
		return "file", nil
	case !isURL || scheme == "ssh":
		return "ssh", nil
	}
	return scheme, CheckHTTP(r.URL)
}

// CheckHTTP returns an error unless address is an https URL, or an http one on
// loopback: anywhere else, plain http would show a credential to the network.
func CheckHTTP(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return errors.New("it is not an https:// URL")
	}
	if InTheClear(u) {
		return errors.New("plain http is allowed only on loopback; use https://")
	}
	return nil
}

// InTheClear reports whether a URL is plain http to another machine, which the
// network could read or forge.
func InTheClear(u *url.URL) bool {
	return u.Scheme == "http" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback()
}

// passedOn are the variables that git needs to find programs, proxies and
// certificates. It gets no others, and so none of our settings.
var passedOn = []string{
	"PATH", "HOME", "TMPDIR", "SYSTEMROOT", "SSH_AUTH_SOCK", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH",
	"HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy",
}

// cleanGit runs in dir with none of this machine's git settings.
func cleanGit(dir string) git {
	env := []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_DIR=.", "GIT_SSH_COMMAND=ssh -o BatchMode=yes -o ConnectTimeout=30 -o ServerAliveInterval=30"}
	for _, name := range passedOn {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return newGit(dir, env)
}

// talk runs a command that names the remote after its options, then refs.
func (r Remote) talk(ctx context.Context, g git, options []string, refs ...string) (output, error) {
	protocol, err := r.protocol()
	if err != nil {
		return output{}, fmt.Errorf("%s: %w", r.URL, err)
	}
	// A stalled transfer ends after five minutes, and git repacks only when we ask.
	config := [][2]string{{"http.lowSpeedLimit", "1"}, {"http.lowSpeedTime", "300"}, {"gc.auto", "0"}, {"maintenance.auto", "false"}}
	basic := base64.StdEncoding.EncodeToString([]byte(r.User + ":" + r.Password))
	secret := r.User+r.Password != ""
	if secret {
		// git would send the header on to wherever it is redirected.
		config = append(config, [2]string{"http.extraHeader", "Authorization: Basic " + basic}, [2]string{"http.followRedirects", "false"})
	}
	env := []string{"GIT_ALLOW_PROTOCOL=" + protocol, "GIT_CONFIG_COUNT=" + strconv.Itoa(len(config))}
	for i, pair := range config {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, pair[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, pair[1]))
	}
	out, err := g.with(env...).run(ctx, nil, append(append(options, "--", r.URL), refs...)...)
	if err != nil && secret && ctx.Err() == nil {
		err = errors.New(strings.NewReplacer(basic, "[REDACTED]", r.credential(), "[REDACTED]").Replace(err.Error()))
	}
	return out, err
}

// credential is the password, or the user where a token stands in its place.
func (r Remote) credential() string {
	if r.Password == "" {
		return r.User
	}
	return r.Password
}

// A Listing is what a remote offers.
type Listing struct {
	// Head is the full name of the branch that HEAD points to, if any.
	Head string
	// Detached is set if HEAD is at a commit, and points to no branch.
	Detached bool
	// Refs maps the full name of each branch and tag to its object.
	Refs map[string]string
}

// List asks the remote for its branches and tags, and fetches no object.
func (r Remote) List(ctx context.Context) (Listing, error) {
	// Outside any repository, no config of one applies.
	out, err := r.talk(ctx, cleanGit("").with("GIT_DIR="+os.DevNull), []string{"ls-remote", "--symref"}, "HEAD", "refs/heads/*", "refs/tags/*")
	listing := Listing{Refs: map[string]string{}}
	for _, line := range out.records("\n") {
		value, name, _ := strings.Cut(line, "\t")
		if target, symbolic := strings.CutPrefix(value, "ref: "); symbolic {
			if name == "HEAD" {
				listing.Head = target
			}
		} else if name == "HEAD" {
			listing.Detached = listing.Head == ""
		} else if (strings.HasPrefix(name, "refs/heads/") || strings.HasPrefix(name, "refs/tags/")) && !strings.HasSuffix(name, "^{}") {
			listing.Refs[name] = value
		}
	}
	return listing, err
}

// usesSHA256 reports whether the remote answers, and with ids of that length.
func (r Remote) usesSHA256(ctx context.Context) bool {
	listing, _ := r.List(ctx)
	for _, id := range listing.Refs {
		return len(id) == 64
	}
	return false
}
