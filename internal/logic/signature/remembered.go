package signature

import (
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
)

// remembered returns a pure function that keeps its latest results. The failures of one
// report share most of their lines, and patterns are slow.
func remembered[T any](fn func(string) T) func(string) T {
	const most, longest = 4096, 500
	results, _ := lru.New[string, T](most) // it fails only for a size below 1
	return func(text string) T {
		if len(text) > longest {
			return fn(text)
		}
		result, ok := results.Get(text)
		if !ok {
			text = strings.Clone(text) // or it would keep its whole report alive
			result = fn(text)
			results.Add(text, result)
		}
		return result
	}
}
