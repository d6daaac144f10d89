package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"secrev/app/codeowners"
	"secrev/app/store"
	"secrev/mirror"
	"secrev/scan"
)

// An ownership is the CODEOWNERS file at path, or says why none is in force.
type ownership struct {
	codeowners.File
	path, none string
}

func ownersAt(ctx context.Context, repo *mirror.Repo, tip string) (ownership, error) {
	if tip == "" {
		return ownership{none: "the repository has no default branch"}, nil
	}
	view, err := repo.View(tip)
	if err != nil {
		return ownership{}, err
	}
	items, err := view.Lookup(ctx, codeowners.Locations...)
	i := slices.IndexFunc(codeowners.Locations, func(path string) bool { return items[path].Path != "" })
	if err != nil || i < 0 {
		return ownership{none: "the default branch has no CODEOWNERS file"}, err
	}
	o := ownership{path: codeowners.Locations[i]}
	data, err := view.Read(ctx, items[o.path], codeowners.MaxSize)
	if errors.Is(err, mirror.ErrOversize) {
		return ownership{none: o.path + " is not under 3 MB, so GitHub does not load it"}, nil
	} else if err == nil {
		o.File, err = codeowners.Parse(data)
	}
	return o, err
}

// mostOwners bounds what one line can put in the store.
const mostOwners = 50

// of returns a detail with the owners of a path.
func (o ownership) of(path string) (d store.Detail) {
	rule, found := o.Match(path)
	switch {
	case path == "":
		d.NoOwner = "it is not in a file"
	case o.none != "":
		d.NoOwner = o.none
	case !found && len(o.Skipped) > 0:
		d.NoOwner = fmt.Sprintf("no valid line of %s names the file, and line %d is not valid", o.path, o.Skipped[0])
	case !found:
		d.NoOwner = "no line of " + o.path + " names the file"
	case len(rule.Owners) == 0:
		d.NoOwner = fmt.Sprintf("%s:%d leaves the file without one", o.path, rule.Line)
	default:
		d.OwnersFrom = fmt.Sprintf("%s:%d", o.path, rule.Line)
		for _, owner := range rule.Owners[:min(len(rule.Owners), mostOwners)] {
			d.Owners = append(d.Owners, scan.Redact(owner))
		}
	}
	return d
}
