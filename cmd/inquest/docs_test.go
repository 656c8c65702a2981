package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/testenv"
)

func TestTheDocsNameWhatExists(t *testing.T) {
	code, link := regexp.MustCompile("(?s)```(?:sh|yaml)\n.*?```|`inquest[ -][^`]*`"), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	checked := 0
	for _, page := range append(must(filepath.Glob("../../docs/*.md")), "../../README.md") {
		text := string(must(os.ReadFile(page)))
		checked += checkInvocations(t, page, strings.Join(code.FindAllString(text, -1), "\n"))
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil || match[2] != "" && !slices.Contains(anchors(target), match[2]) {
				t.Errorf("%s links to nothing: %s", page, match[0])
			}
		}
	}
	if checked < 100 {
		t.Errorf("found only %d commands in the docs", checked)
	}
}

func TestEveryVariableIsDocumented(t *testing.T) {
	testenv.Program(t, "go", "Go")
	names := documented(`INQUEST_[A-Z0-9_]+`)
	// A program's strings have nothing between them, so a name may run on.
	for _, found := range regexp.MustCompile(`INQUEST_[A-Z][A-Z0-9_]{2,}`).FindAllString(string(builtProgram()), -1) {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(found, name) }) {
			t.Errorf("configuration.md lacks %s", found)
		}
	}
}

func anchors(page string) (all []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
		all = append(all, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return all
}

// TestGettingStarted runs the page's commands in one shell, and demands the output that it shows, in order.
func TestGettingStarted(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	must(0, os.Symlink(testenv.Program(t, "pytest-3", "python3-pytest"), filepath.Join(bin, "pytest")))
	testenv.Program(t, "git", "git")
	blocks := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```(sh|text)\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile("../../docs/getting-started.md"))), -1) {
		blocks[block[1]] += block[2]
	}
	shell := exec.CommandContext(t.Context(), testenv.Program(t, "bash", "bash"), "-c", blocks["sh"])
	shell.Dir, shell.Env = t.TempDir(), append([]string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")}, gitIdentity...)
	out, err := shell.CombinedOutput()
	if err != nil || blocks["text"] == "" {
		t.Fatalf("%v, with %q to look for in\n%s", err, blocks["text"], out)
	}
	rest, found := string(out), false
	for line := range strings.Lines(blocks["text"]) {
		if _, rest, found = strings.Cut(rest, line); !found {
			t.Fatalf("there is no %q in\n%s", line, out)
		}
	}
}
