package main

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// invocation is one of our commands in a line of shell, up to where the shell or another command takes over.
var invocation = regexp.MustCompile("(?m)(?:^ *|[`(]|[|&:] |=\\S+ )(inquest(?:-ci)?(?: [^`|&;#()\\n]*)?)")

// checkInvocations demands that a text names only commands and flags that exist, and counts its commands.
func checkInvocations(t *testing.T, where, text string) int {
	t.Helper()
	all, matches := commands(), invocation.FindAllStringSubmatch(text, -1)
	for _, match := range matches {
		words := strings.Fields(match[1])
		if end := slices.Index(words, "--"); end >= 0 {
			words = words[:end]
		}
		cmd := all[slices.IndexFunc(all, func(c *cobra.Command) bool { return c.Name() == words[0] })]
		cmd, rest, _ := cmd.Find(words[1:])
		if len(rest) > 0 && cmd.HasSubCommands() && regexp.MustCompile(`^[a-z-]+$`).MatchString(rest[0]) && rest[0][0] != '-' {
			t.Errorf("%s: `%s` has no command %s", where, cmd.CommandPath(), rest[0])
		}
		for _, word := range rest {
			name, isFlag := strings.CutPrefix(word, "--")
			if name, _, _ = strings.Cut(name, "="); isFlag && name != "help" && cmd.Flag(name) == nil {
				t.Errorf("%s: `%s` has no flag --%s", where, cmd.CommandPath(), name)
			}
		}
	}
	return len(matches)
}

func TestEveryCommandHasAnExampleOfItself(t *testing.T) {
	for _, cmd := range commands() {
		if checkInvocations(t, cmd.CommandPath(), cmd.Example); !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has the example %q", cmd.CommandPath(), cmd.Example)
		}
	}
}

func TestTheShellIsOfferedWhatFits(t *testing.T) {
	const files, nothingElse, folders = ":0", ":4", ":16"
	for line, want := range map[string]string{
		"inquest investigations ca":      "cancel\tStop an investigation, keeping what it has stored\n" + nothingElse,
		"inquest report --format ":       "text\njson\nmd\n" + nothingElse,
		"inquest quarantine export p":    "pytest\n" + nothingElse,
		"inquest-ci gate --rerun ":       "auto\npytest\ngo\njest\nvitest\nplaywright\nmocha\nsurefire\ngradle\nrspec\nnextest\nphpunit\n" + nothingElse,
		"inquest gate --env ":            nothingElse,
		"inquest explain ":               nothingElse,
		"inquest ingest ":                files,
		"inquest report --out ":          files,
		"inquest hunt ":                  folders,
		"inquest admin audit --data a/b": folders,
	} {
		words := strings.Split(line, " ")
		if got := strings.TrimSpace(string(must(exec.CommandContext(t.Context(), words[0], append([]string{"__complete"}, words[1:]...)...).Output()))); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
