package flake

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// Plural writes a count with its noun: "1 test", "2 tests".
func Plural(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "s"):
		return fmt.Sprintf("%d %ses", n, noun)
	default:
		return fmt.Sprintf("%d %ss", n, noun)
	}
}

// Some joins the first few names, and counts the rest.
func Some(names []string, few int) string {
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}

// Clip shortens text to about limit bytes, marking the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// FirstLine returns text up to its first line break.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// ShortCommit abbreviates a commit id for a sentence.
func ShortCommit(commit string) string {
	const length = 12
	if len(commit) > length && strings.Trim(commit, "0123456789abcdef") == "" {
		return commit[:length]
	}
	return commit
}

// FormatTime writes a time for a sentence.
func FormatTime(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// Percent writes a share for a sentence.
func Percent(share float64) string {
	if share < 0.1 {
		return fmt.Sprintf("%.2g%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// Tally writes "2 flaky, 1 stable", leaving out zeros.
func Tally[K ~string](order []K, counts map[K]int) string {
	var parts []string
	for _, key := range order {
		if counts[key] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[key], key))
		}
	}
	return strings.Join(parts, ", ")
}
