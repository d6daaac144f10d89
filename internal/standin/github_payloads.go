package standin

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// commits gives the last n commits of a range as a push lists them, oldest first.
func (r *Repo) commits(n int, revisions ...string) []object {
	args := []string{"-c", "core.quotePath=false", "log", "--reverse", "--topo-order", "--no-renames", "--name-status",
		"--max-count=" + strconv.Itoa(n), "--format=%x00%H%x00%T%x00%cI%x00%an%x00%ae%x00%cn%x00%ce%x00%B%x00"}
	commits, url := []object{}, strings.TrimSuffix(r.CloneURL(), ".git")+"/commit/"
	for f := strings.Split(r.g.git(r.bare, append(args, revisions...)...), "\x00")[1:]; len(f) >= 9; f = f[9:] {
		paths := map[string][]string{"A": {}, "D": {}, "M": {}}
		for line := range strings.SplitSeq(f[8], "\n") {
			if status, path, ok := strings.Cut(line, "\t"); ok {
				status = strings.Replace(status, "T", "M", 1)
				paths[status] = append(paths[status], path)
			}
		}
		commits = append(commits, object{
			"id": f[0], "tree_id": f[1], "distinct": true, "timestamp": f[2], "url": url + f[0],
			"author":    object{"name": f[3], "email": f[4], "username": Pusher},
			"committer": object{"name": f[5], "email": f[6]}, // a username can be missing
			"message":   strings.TrimSpace(f[7]), "added": paths["A"], "removed": paths["D"], "modified": paths["M"],
		})
	}
	return commits
}

func (r *Repo) pushEvent(ref string, u refUpdate) Delivery {
	defer r.g.lock()()
	before, after := cmp.Or(u.before, noCommit), cmp.Or(u.after, noCommit)
	// Only in a push are these times numbers, and the organisation a string.
	repo := r.json()
	repo["created_at"], repo["pushed_at"], repo["master_branch"] = r.created.Unix(), r.pushed.Unix(), r.defaultBranch
	if !r.owner.user {
		repo["organization"] = r.owner.login
	}
	return r.delivery("push", repo, object{
		"ref": ref, "before": before, "after": after, "base_ref": nil,
		"created": u.before == "", "deleted": u.after == "", "forced": u.forced,
		"compare": fmt.Sprintf("%s/compare/%.12s...%.12s", r.htmlURL(), before, after),
		"commits": u.commits, "head_commit": u.head, "pusher": object{"name": Pusher, "email": pusherEmail},
	})
}

// The functions below need the lock held.

func (r *Repo) event(action string, changes object) Delivery {
	payload := object{"action": action}
	if changes != nil {
		payload["changes"] = changes
	}
	return r.delivery("repository", r.json(), payload)
}

func (r *Repo) delivery(event string, repo, payload object) Delivery {
	in := r.installation()
	if !in.hears(event) {
		return Delivery{}
	}
	payload["repository"] = repo
	payload["installation"] = object{"id": in.ID, "node_id": nodeID("IntegrationInstallation", in.ID)}
	if !r.owner.user {
		payload["organization"] = r.owner.json(r.g)
	}
	return r.g.delivery(event, payload)
}

func (in *Installation) event(action string) Delivery {
	installation := in.json()
	payload := object{"action": action, "installation": installation}
	if action == "created" || action == "deleted" {
		// Here the times are numbers; in the other events they are strings.
		installation["created_at"], installation["updated_at"] = in.created.Unix(), in.created.Unix()
		payload["repositories"] = each(in.g.reposWhere(in.covers), (*Repo).briefJSON)
	}
	return in.g.delivery("installation", payload)
}

func (in *Installation) selectionEvent(action string, added, removed []*Repo) Delivery {
	return in.g.delivery("installation_repositories", object{
		"action": action, "installation": in.json(), "repository_selection": in.selection(), "requester": nil,
		"repositories_added": each(added, (*Repo).briefJSON), "repositories_removed": each(removed, (*Repo).briefJSON),
	})
}

func (in *Installation) json() object {
	g := in.g
	o := object{
		"id": in.ID, "account": in.account.json(g), "target_id": in.account.id, "target_type": in.account.kind(),
		"app_id": g.app.ID, "app_slug": g.app.Slug, "permissions": g.app.Permissions, "events": g.app.Events,
		"repository_selection": in.selection(), "single_file_name": nil,
		"access_tokens_url": fmt.Sprintf("%s/app/installations/%d/access_tokens", g.APIURL, in.ID),
		"repositories_url":  g.APIURL + "/installation/repositories",
		"html_url":          fmt.Sprintf("%s/settings/installations/%d", g.URL, in.ID),
		"created_at":        stamp(in.created), "updated_at": stamp(in.created), "suspended_at": nil, "suspended_by": nil,
	}
	if !in.suspended.IsZero() {
		o["suspended_at"], o["suspended_by"] = stamp(in.suspended), sender.json(g)
	}
	return o
}

// briefJSON is all that installation events say of a repository.
func (r *Repo) briefJSON() object {
	return object{"id": r.ID, "node_id": nodeID("Repository", r.ID), "name": r.name, "full_name": r.fullName(), "private": !r.public}
}

func (r *Repo) json() object {
	o := r.briefJSON()
	o["owner"], o["description"], o["default_branch"] = r.owner.json(r.g), nil, r.defaultBranch
	o["url"], o["html_url"], o["clone_url"] = r.g.APIURL+"/repos/"+r.fullName(), r.htmlURL(), r.htmlURL()+".git"
	o["fork"], o["archived"], o["disabled"], o["visibility"] = r.parent != nil, r.archived, false, "private"
	o["created_at"], o["updated_at"], o["pushed_at"] = stamp(r.created), stamp(r.pushed), stamp(r.pushed)
	if r.public {
		o["visibility"] = "public"
	}
	return o
}

var sender = &account{id: 1, login: Pusher, user: true}

func (a *account) kind() string {
	if a.user {
		return "User"
	}
	return "Organization"
}

func (a *account) json(g *GitHub) object {
	return object{
		"login": a.login, "id": a.id, "node_id": nodeID(a.kind(), a.id), "type": a.kind(), "site_admin": false,
		"url": g.APIURL + "/users/" + a.login, "html_url": g.URL + "/" + a.login,
	}
}

func nodeID(kind string, id int64) string {
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "0%d:%s%d", len(kind), kind, id))
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
