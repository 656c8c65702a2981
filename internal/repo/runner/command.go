package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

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

// without drops some flags with their values, and the paths that say which tests to run.
// A path after any other flag may be its value, and so stays.
func (f Folder) without(args []string, bare string, unwanted ...string) []string {
	return flagsOnly(args, named(bare), f.has, unwanted)
}

func pathOf(nodeID string) string {
	path, _, _ := strings.Cut(nodeID, "::")
	return path
}

// Folder is where a command runs. If it is empty, that is the working folder.
type Folder string

// path returns where a name that the command is given leads.
func (f Folder) path(name string) string {
	if f == "" || name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(string(f), name)
}

// has reports whether an argument names a file or folder that is there, or a test in one.
func (f Folder) has(word string) bool {
	_, err := os.Stat(f.path(pathOf(word)))
	return err == nil
}

// read returns a file's text, or nothing if there is no such file.
func (f Folder) read(name string) string {
	text, _ := os.ReadFile(f.path(name))
	return string(text)
}

// longestArgument is well within what every system allows.
const longestArgument = 30_000

// within returns as many of some words as one argument has room for.
func within(words []string) []string {
	size := 0
	for i, word := range words {
		if size += len(word) + 1; size > longestArgument {
			return words[:i]
		}
	}
	return words
}
