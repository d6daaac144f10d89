package decide

// Kept says which occurrences after a change were there before it. Both lists
// hold one Finding for each occurrence in the files that the change touches.
//
// Each old occurrence accounts for one new one of the same id: a moved line or
// a rename introduces nothing, and one more copy does. One that could not
// block does not account for one that can, so moving a key out of a test
// folder introduces it.
func Kept(before, after []Finding) []bool {
	type key struct {
		id, path, excerpt string
		canBlock          bool
	}
	// The closest pairs go first, so that the copy is the one called new.
	passes := []func(Finding) key{
		func(f Finding) key { return key{id: f.ID, path: f.First().Path, excerpt: f.First().Excerpt} },
		func(f Finding) key { return key{id: f.ID, path: f.First().Path} },
		func(f Finding) key { return key{id: f.ID} },
	}
	kept, used := make([]bool, len(after)), make([]bool, len(before))
	for _, keyOf := range passes {
		free := map[key][]int{}
		for i, f := range before {
			if !used[i] {
				k := keyOf(f)
				k.canBlock = f.canBlock()
				free[k] = append(free[k], i)
			}
		}
		// Like takes like first; then what could block accounts for what cannot.
		for _, weakened := range []bool{false, true} {
			for i, f := range after {
				k := keyOf(f)
				k.canBlock = f.canBlock() || weakened
				if old := free[k]; !kept[i] && len(old) > 0 {
					kept[i], used[old[0]], free[k] = true, true, old[1:]
				}
			}
		}
	}
	return kept
}
