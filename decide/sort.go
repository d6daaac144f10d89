package decide

import (
	"slices"
	"sort"
)

// Sort is slices.SortFunc for large structs. That one is compiled anew for each
// type, which adds about 25 KB to the companion every time.
func Sort[T any](list []T, compare func(a, b T) int) {
	sort.Slice(list, func(i, j int) bool { return compare(list[i], list[j]) < 0 })
}

func sortedCopy[T any](list []T, compare func(a, b T) int) []T {
	list = slices.Clone(list)
	Sort(list, compare)
	return list
}
