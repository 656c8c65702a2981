package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/ui/cli/ci"
)

func inquestCI() {
	os.Exit(ci.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr, os.Getenv))
}

var actionDir = must(filepath.Abs("../../deploy/action"))

// step is one of a workflow, or of the action.
type step struct {
	Name, If, Uses, Run string
	Env, With           map[string]string
}

func stepsOf(file string) []step {
	var parsed struct {
		Runs struct{ Steps []step }
		Jobs map[string]struct{ Steps []step }
	}
	must(0, yaml.Unmarshal(must(os.ReadFile(filepath.Join(actionDir, file))), &parsed))
	steps := parsed.Runs.Steps
	for _, job := range parsed.Jobs {
		steps = append(steps, job.Steps...)
	}
	return steps
}

// script returns the one step of an example that has a name.
func script(example string) step {
	steps := stepsOf("examples/" + example)
	return steps[slices.IndexFunc(steps, func(s step) bool { return s.Name != "" })]
}

// runner stands in for GitHub's: it gives a step its variables, and runs it with bash.
type runner struct {
	folder
	temp string
	// contexts are the values of expressions. Any other is empty.
	contexts map[string]string
}

func newRunner(t *testing.T, env ...string) runner {
	r := runner{newFolder(t), t.TempDir(), map[string]string{}}
	r.env = append([]string{
		"PATH=" + os.Getenv("PATH"), "GITHUB_ACTIONS=true", "GITHUB_RUN_ID=900", "GITHUB_JOB=test", "GITHUB_EVENT_NAME=push", "GITHUB_REF_NAME=main", "GITHUB_SHA=c900",
		"RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_TEMP=" + r.temp, "GITHUB_ACTION_PATH=" + actionDir,
		"GITHUB_PATH=" + filepath.Join(r.temp, "path"), "GITHUB_STEP_SUMMARY=" + filepath.Join(r.temp, "summary"),
	}, env...)
	return r
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

func (r runner) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(e string) string { return r.contexts[expression.FindStringSubmatch(e)[1]] })
}

// run demands an exit code of a step, and some text in its log. The runner's own
// variables outrank the step's, whose server is only an example.
func (r runner) run(s step, code int, want string) string {
	r.Helper()
	cmd := exec.CommandContext(r.Context(), testenv.Program(r, "bash", "bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", s.Run)
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+r.expand(value))
	}
	cmd.Dir, cmd.Env = r.dir, append(cmd.Env, r.env...)
	log, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != code || !strings.Contains(string(log), want) {
		r.Errorf("with %q: got %v, want exit code %d and %q in\n%s", r.contexts, err, code, want, log)
	}
	return string(log)
}

// action runs the action with inputs, as names and values.
func (r runner) action(code int, want string, inputs ...string) string {
	r.Helper()
	for _, name := range []string{"reports", "command", "env", "flags"} {
		r.contexts["inputs."+name] = ""
	}
	for i := 0; i < len(inputs); i += 2 {
		r.contexts["inputs."+inputs[i]] = inputs[i+1]
	}
	return r.run(stepsOf("action.yml")[0], code, want)
}

func put(path, text string) {
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(text), 0o700))
}

func TestWorkflowExamplesFitTheAction(t *testing.T) {
	// actionlint checks the inputs only of an action that is in the workflow's own repository.
	program, repository := testenv.Program(t, "actionlint", "actionlint"), t.TempDir()
	must(0, os.CopyFS(filepath.Join(repository, "action"), os.DirFS(actionDir)))
	must(0, os.Mkdir(filepath.Join(repository, ".git"), 0o700))
	lint := func(workflow string) (string, error) {
		put(filepath.Join(repository, ".github/workflows/example.yml"), regexp.MustCompile(`OWNER/inquest/deploy/action@\S+`).ReplaceAllString(workflow, "./action"))
		cmd := exec.CommandContext(t.Context(), program, "-ignore", `unexpected key "queue"`) // it does not know that key yet
		cmd.Dir = repository
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	files := []string{"action.yml"}
	for _, example := range must(os.ReadDir(filepath.Join(actionDir, "examples"))) {
		files = append(files, "examples/"+example.Name())
		if out, err := lint(string(must(os.ReadFile(filepath.Join(actionDir, "examples", example.Name()))))); err != nil {
			t.Errorf("%s: %v\n%s", example.Name(), err, out)
		}
	}
	if out, _ := lint("on: push\njobs: {a: {runs-on: ubuntu-latest, steps: [{uses: ./action, with: {report: a}}]}}"); !strings.Contains(out, `"report" is not defined`) {
		t.Errorf("a misspelt input passes: %s", out)
	}
	for _, file := range files {
		for _, s := range stepsOf(file) {
			if strings.Contains(s.Run, "${{") {
				t.Errorf("%s writes an expression into a script: %s", file, s.Run)
			}
		}
	}
}
