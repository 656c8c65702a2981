package rules

import (
	"iter"
	"slices"
)

func last[T any](items []T) T { return items[len(items)-1] }

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func countOf[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

// without returns the items themselves if it drops none, and otherwise a copy.
func without[T any](items []T, drop func(T) bool) []T {
	if !slices.ContainsFunc(items, drop) {
		return items
	}
	return slices.DeleteFunc(slices.Clone(items), drop)
}

// stretches cuts items wherever two neighbours do not belong together.
func stretches[T any](items []T, together func(a, b T) bool) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start, end := 0, 1; start < len(items); start, end = end, end+1 {
			for end < len(items) && together(items[end-1], items[end]) {
				end++
			}
			if !yield(items[start:end]) {
				return
			}
		}
	}
}
