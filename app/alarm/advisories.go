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
	var merged []Entry
	index, affected := map[string]int{}, map[int64]bool{}
	for _, e := range slices.SortedStableFunc(slices.Values(entries), worstFirst) {
		if i, seen := index[e.ID]; seen {
			merged[i].others = append(merged[i].others, label(e.Repo))
		} else {
			index[e.ID], merged = len(merged), append(merged, e)
		}
		affected[e.Repo.ID] = true
	}
	return compose(fmt.Sprintf("%s in %s", decide.Plural(len(merged), "new advisory"), decide.Plural(len(affected), "repository")), merged,
		fmt.Sprintf("%s deps repositories=%d affected=%d packages=%d", decide.Block, repos, len(affected), packages))
}
