package runner

import (
	"path/filepath"
	"slices"
	"strings"
)

// The runners that are known by name.
const (
	Pytest = "pytest"
	Go     = "go"
	Jest   = "jest"
)

// identify finds a known runner among a command's words, and returns the index of
// the first word that is the runner's own argument.
func identify(words []string) (runner string, args int) {
	for i, word := range words {
		switch program(word) {
		case "pytest", "pytest-3", "py.test":
			return Pytest, i + 1
		case "jest", "jest.js":
			return Jest, i + 1
		case "gotestsum":
			return Go, i + 1
		case "go":
			if i+1 < len(words) && words[i+1] == "test" {
				return Go, i + 2
			}
		}
	}
	return "", len(words)
}

func program(word string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(word), ".exe"), ".cmd")
}

// allWords also splits the words that hold a script, as in sh -c 'pytest -x'.
func allWords(command []string) []string {
	return strings.FieldsFunc(strings.Join(command, " "), func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"", r) })
}

func runs(words []string, programs ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(programs, program(word)) })
}

// flagName returns an argument without its value or leading dashes, or "" if it is no flag.
func flagName(word string) string {
	if !strings.HasPrefix(word, "-") {
		return ""
	}
	name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
	return name
}

func hasFlag(words []string, names ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, flagName(word)) })
}

// flagsOnly drops the arguments that say which tests to run, and the unwanted flags
// with their values. A word after a flag is its value unless the flag is known to
// be bare: to keep a path by mistake only runs more, but to drop a value runs
// something else.
func flagsOnly(args []string, bare, selects func(word string) bool, unwanted []string) []string {
	var kept []string
	for i := 0; i < len(args); i++ {
		words, name := args[i:i+1], flagName(args[i])
		if name != "" && !bare(args[i]) && !strings.Contains(args[i], "=") && i+1 < len(args) && !strings.HasPrefix(args[i+1], "--") {
			words = args[i : i+2]
			i++
		}
		if name == "" && words[0] != "--" && !selects(words[0]) || name != "" && !slices.Contains(unwanted, name) {
			kept = append(kept, words...)
		}
	}
	return kept
}

// named reports whether a word is one of some flags, given without dashes.
func named(flags string) func(word string) bool {
	return func(word string) bool { return slices.Contains(strings.Fields(flags), flagName(word)) }
}
