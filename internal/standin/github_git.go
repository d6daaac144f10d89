package standin

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

func (g *GitHub) webRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{owner}/{name}/info/refs", g.serveGit)
	mux.HandleFunc("POST /{owner}/{name}/git-upload-pack", g.serveGit)
	mux.HandleFunc("POST /{owner}/{name}/git-receive-pack", g.serveGit)
	mux.HandleFunc("POST /settings/apps/new", g.serveManifest)
	mux.HandleFunc("POST /organizations/{org}/settings/apps/new", g.serveManifest)
	mux.HandleFunc("GET /apps/{slug}/installations/new", g.serveInstallPage)
	mux.HandleFunc("GET /login", serveLogin)
	mux.HandleFunc("GET /login/oauth/authorize", g.serveAuthorize)
	mux.HandleFunc("POST /login/oauth/access_token", g.serveUserToken)
	return mux
}

// command prepares git to run in dir, with none of the caller's settings.
func (g *GitHub) command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(g.dir, "home"), "LC_ALL=C",
		"GIT_CEILING_DIRECTORIES=" + g.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=true",
		"GIT_AUTHOR_NAME=" + Pusher, "GIT_AUTHOR_EMAIL=" + pusherEmail,
		"GIT_COMMITTER_NAME=" + Pusher, "GIT_COMMITTER_EMAIL=" + pusherEmail,
	}
	return cmd
}

// admitGit logs a git request and decides on it. The repository is nil unless
// the status is 200.
func (g *GitHub) admitGit(r *http.Request, fetch bool) (repo *Repo, status int, message string) {
	defer g.lock()()
	user, password, _ := r.BasicAuth()
	by := g.token(password)
	if by != nil && by.kind == byInstallation && user != "x-access-token" {
		by = nil
	}
	entry := g.record(r, by, true)
	entry.Fetch = fetch
	defer func() { entry.Status = status }()

	service := r.URL.Query().Get("service")
	if r.Method == http.MethodPost {
		service = filepath.Base(r.URL.Path)
	}
	if service == "git-receive-pack" {
		g.violate(r, "an attempt to push")
	}
	if by != nil && by.kind == byInstallation && (len(by.repos) == 0 || fetch && len(by.repos) > 1 || !readOnly(by.permissions)) {
		g.violate(r, "the token is not read-only for one repository")
	}

	repo = g.repoAt(r)
	public := repo != nil && repo.public
	switch {
	case g.gitDown:
		return nil, http.StatusServiceUnavailable, "Service unavailable."
	case by == nil && (!public || r.Header.Get("Authorization") != ""):
		return nil, http.StatusUnauthorized, "Invalid username or token."
	case by.suspended():
		return nil, http.StatusForbidden, suspendedMessage
	case repo == nil || (!public && !by.sees(repo)):
		return nil, http.StatusNotFound, "Repository not found."
	case service != "git-upload-pack", !public && by.kind == byInstallation && by.permissions["contents"] == "":
		return nil, http.StatusForbidden, "Write access to repository not granted."
	}
	return repo, http.StatusOK, ""
}

func readOnly(permissions map[string]string) bool {
	for _, level := range permissions {
		if level != "read" {
			return false
		}
	}
	return true
}

func (g *GitHub) serveGit(w http.ResponseWriter, r *http.Request) {
	in, err := gitRequest(r)
	repo, status, message := g.admitGit(r, bytes.Contains(in, []byte("want ")))
	if repo == nil {
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		}
		http.Error(w, message, status)
		return
	}
	protocol := r.Header.Get("Git-Protocol")
	cmd := g.command(r.Context(), repo.bare, "-c", "uploadpack.allowAnySHA1InWant=true", "-c", "uploadpack.allowFilter=true",
		"upload-pack", "--stateless-rpc", ".")
	cmd.Env, cmd.Stdout = append(cmd.Env, "GIT_PROTOCOL="+protocol), w
	w.Header().Set("Cache-Control", "no-cache")

	// upload-pack reports its errors in band, so its exit status is not needed.
	if r.Method != http.MethodPost {
		w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
		if !strings.Contains(protocol, "version=2") {
			_, _ = io.WriteString(w, "001e# service=git-upload-pack\n0000")
		}
		cmd.Args = append(cmd.Args, "--advertise-refs")
		_ = cmd.Run()
		return
	}
	if err != nil {
		http.Error(w, "Bad request.", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/x-git-upload-pack-result")
	cmd.Stdin = bytes.NewReader(in)
	if repo.hold.Load() == nil {
		_ = cmd.Run()
		return
	}
	var out bytes.Buffer
	cmd.Stdout = &out
	_ = cmd.Run()
	repo.sendHeld(w, r, out.Bytes())
}

func gitRequest(r *http.Request) ([]byte, error) {
	if r.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(r.Body)
	}
	unzipped, err := gzip.NewReader(r.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unzipped)
}

// A Hold stops one fetch in the middle of its pack.
type Hold struct {
	// Reached is closed once the first half of the pack has been sent.
	Reached <-chan struct{}
	// Release sends the rest. It may be called early, and more than once.
	Release func()

	reached, released chan struct{}
}

// HoldNextFetch holds the next fetch of r that gets a pack, until it is
// released or its client goes away. Other fetches go on.
func (r *Repo) HoldNextFetch() *Hold {
	h := &Hold{reached: make(chan struct{}), released: make(chan struct{})}
	h.Reached, h.Release = h.reached, sync.OnceFunc(func() { close(h.released) })
	r.hold.Store(h)
	return h
}

func (r *Repo) sendHeld(w http.ResponseWriter, req *http.Request, out []byte) {
	if middle := middleOfPack(out); middle > 0 {
		if h := r.hold.Swap(nil); h != nil {
			_, _ = w.Write(out[:middle])
			_ = http.NewResponseController(w).Flush()
			out = out[middle:]
			close(h.reached)
			select {
			case <-h.released:
			case <-req.Context().Done():
				return
			case <-r.g.closing:
				return
			}
		}
	}
	_, _ = w.Write(out)
}

// middleOfPack gives the offset in upload-pack's output by which half of the
// pack has gone by, or 0 if there is no pack. Pack data is side band 1.
func middleOfPack(out []byte) int {
	const head = len("0000\x01")
	var spans [][2]int
	total := 0
	for at := 0; at+head <= len(out); {
		length, err := strconv.ParseUint(string(out[at:at+4]), 16, 16)
		if err != nil {
			break
		}
		end := min(at+max(int(length), 4), len(out))
		if end > at+head && out[at+4] == 1 {
			spans, total = append(spans, [2]int{at + head, end}), total+end-at-head
		}
		at = end
	}
	left := total / 2
	for _, span := range spans {
		if span[0]+left < span[1] {
			return span[0] + left
		}
		left -= span[1] - span[0]
	}
	return 0
}
