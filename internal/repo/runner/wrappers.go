package runner

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// reach says how arguments get from a command to its runner.
type reach int

const (
	// hidden means that none do, as behind make. Variables still may.
	hidden reach = iota
	// byScript means that a package manager adds them to a script, which a shell reads.
	byScript
	direct
)

// unwrap finds the runner that a command starts, if it shows one, and a template for its reruns.
func unwrap(in Folder, command []string) (r Runner, how reach, template []string) {
	first := slices.IndexFunc(command, func(word string) bool { return word != "env" && !strings.Contains(word, "=") })
	if first < 0 {
		return nil, hidden, nil
	}
	if script, ok := scriptOf(in, command[first:]); ok {
		if r = lastRunnerOf(script); r == nil {
			return nil, hidden, nil
		}
		if program(command[first]) == "npm" && !slices.Contains(command, "--") {
			command = append(slices.Clip(command), "--")
		}
		return r, byScript, append(slices.Clip(command), testsWord)
	}
	r, args := identify(command)
	// These take a runner's name as that of a target, or hand their arguments to a shell or another machine.
	if r == nil || runs(command[:args], strings.Fields("make gmake tox nox just task rake composer turbo nx sh bash ssh docker podman")...) {
		return nil, hidden, nil
	}
	return r, direct, r.Template(in, command, args)
}

// scriptOf returns the text of the script that a package manager is asked to run. That is
// empty if its flags may choose another package.
func scriptOf(in Folder, command []string) (script string, ok bool) {
	if !runs(command[:1], "npm", "pnpm", "yarn") {
		return "", false
	}
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(in.read("package.json")), &manifest) // without one there is no script to find
	for _, word := range command[1:] {
		switch {
		case word == "exec" || word == "dlx":
			return "", false
		case word == "run" || word == "run-script" || word == "--silent" || word == "-s":
		case hasFlag(command, "w", "workspace", "workspaces", "ws", "r", "recursive", "filter", "F", "prefix", "C", "dir", "cwd"):
			return "", true
		default:
			script, ok = manifest.Scripts[word]
			return script, ok || program(command[0]) == "npm" || word == "workspace" || word == "workspaces" // the others run a program of that name
		}
	}
	return "", true
}

// lastRunnerOf returns the runner that arguments at the end of a script would reach.
func lastRunnerOf(script string) Runner {
	steps, parser := strings.Split(script, "&&"), shellwords.NewParser()
	words, err := parser.Parse(steps[len(steps)-1])
	if err != nil || parser.Position >= 0 || runs(words, "npm", "pnpm", "yarn", "run-s", "run-p", "npm-run-all", "concurrently") {
		return nil
	}
	r, _ := identify(words)
	return r
}

// safeInScript matches an argument that every shell reads as it is.
var safeInScript = lazy.Compile(`^[\w./@+=][\w./@+=-]*$|^--[\w.]+=\w+$`)

// passThroughTox has tox hand some variables to the tests.
func passThroughTox(env []string, getenv func(string) string) []string {
	var names []string
	for _, variable := range env {
		name, _, _ := strings.Cut(variable, "=")
		names = append(names, name)
	}
	return append(env,
		"TOX_TESTENV_PASSENV="+strings.TrimSpace(getenv("TOX_TESTENV_PASSENV")+" "+strings.Join(names, " ")), // before version 4
		"TOX_OVERRIDE="+strings.TrimLeft(getenv("TOX_OVERRIDE")+";testenv.pass_env+="+strings.Join(names, ","), ";"))
}
