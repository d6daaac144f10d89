package alarm

import (
	"fmt"
	"slices"

	"secrev/app/slack"
	"secrev/decide"
)

// Advisories tells of what is newly known of packages that were in use already:
// one section for each advisory and package, with the repositories that have it.
// repos have an inventory, and packages is how many different ones they hold.
func Advisories(entries []Entry, repos, packages int) slack.Message {
	merged, affected := byAdvisory(entries), map[int64]bool{}
	for _, e := range entries {
		affected[e.Repo.ID] = true
	}
	return compose(fmt.Sprintf("%s in %s", decide.Plural(len(merged), "new advisory"), decide.Plural(len(affected), "repository")), merged,
		fmt.Sprintf("%s deps repositories=%d affected=%d packages=%d", decide.Block, repos, len(affected), packages))
}

// byAdvisory makes one entry of those that several repositories have for one advisory and package.
func byAdvisory(entries []Entry) []Entry {
	var merged []Entry
	index := map[string]int{}
	for _, e := range slices.SortedStableFunc(slices.Values(entries), worstFirst) {
		if i, seen := index[e.ID]; seen && e.Kind == decide.Dependency {
			merged[i].others = append(merged[i].others, label(e.Repo))
		} else {
			index[e.ID], merged = len(merged), append(merged, e)
		}
	}
	return merged
}
