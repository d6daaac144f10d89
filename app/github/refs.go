package github

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"secrev/mirror"
)

// lister keeps a connection for each of the listings that run at once, and follows no redirect with a token.
var lister = func() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 16
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}()

// ListRefs returns a repository's branches and tags, as git ls-remote would. It asks
// in one request of git's protocol 2 on a kept connection, where the program takes
// two processes, a new connection and two requests: that is most of a clean night.
// If the answer is anything but a whole list, the program is asked, and names the cause.
func ListRefs(ctx context.Context, remote mirror.Remote) (map[string]string, error) {
	if refs, err := askForRefs(ctx, remote); err == nil {
		return refs, nil
	}
	listing, err := remote.List(ctx)
	return listing.Refs, err
}

// GitOutage returns an error if the server of a clone URL says that it is out of order. It sends no token.
func GitOutage(ctx context.Context, cloneURL string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := askForRefs(ctx, mirror.Remote{URL: cloneURL})
	if errors.Is(err, errGitDown) {
		return err
	}
	return nil
}

var errGitDown = errors.New("GitHub's git is out of order")

func askForRefs(ctx context.Context, remote mirror.Remote) (_ map[string]string, err error) {
	if err := mirror.CheckHTTP(remote.URL); err != nil {
		return nil, err
	}
	const question = "0014command=ls-refs\n" + "0001" + "001bref-prefix refs/heads/\n" + "001aref-prefix refs/tags/\n" + "0000"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, remote.URL+"/git-upload-pack", strings.NewReader(question))
	if err != nil {
		return nil, err
	}
	if remote.Password != "" {
		request.SetBasicAuth(remote.User, remote.Password)
	}
	request.Header.Set("Content-Type", "application/x-git-upload-pack-request")
	request.Header.Set("Git-Protocol", "version=2")
	reply, err := lister.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, reply.Body.Close()) }()
	if reply.StatusCode >= http.StatusInternalServerError {
		return nil, fmt.Errorf("%w: it answers %d", errGitDown, reply.StatusCode)
	} else if reply.StatusCode != http.StatusOK || reply.Header.Get("Content-Type") != "application/x-git-upload-pack-result" {
		return nil, errors.New(reply.Status)
	}
	return readRefs(bufio.NewReader(reply.Body))
}

// readRefs reads lines that each begin with their length in four hex digits, up to the 0000 that ends the list.
func readRefs(r *bufio.Reader) (map[string]string, error) {
	refs := map[string]string{}
	for {
		head := make([]byte, 4)
		if _, err := io.ReadFull(r, head); err != nil {
			return nil, err
		}
		size, err := strconv.ParseUint(string(head), 16, 16)
		if err == nil && size == 0 {
			_, _ = r.Peek(1) // A connection is kept only once its answer has been read to the end.
			return refs, nil
		} else if err != nil || size <= 4 {
			return nil, fmt.Errorf("%q is not the length of a line", head)
		}
		line := make([]byte, size-4)
		if _, err := io.ReadFull(r, line); err != nil {
			return nil, err
		}
		id, name, _ := strings.Cut(strings.TrimSuffix(string(line), "\n"), " ")
		if !mirror.IsObjectID(id) || !strings.HasPrefix(name, "refs/heads/") && !strings.HasPrefix(name, "refs/tags/") {
			return nil, errors.New("a line is no branch or tag")
		}
		refs[name] = id
	}
}
