package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/inquest-ci/inquest/internal/flake"
)

// The placeholders of a rerun's command.
const (
	testsWord  = "{tests}"
	reportWord = "{report}"
)

// Rerunner makes the commands that run some failed tests again.
type Rerunner struct {
	template, command []string
	runner            string
	getenv            func(string) string
}

// NewRerunner takes a command with {tests} in it, or a runner's name. A name takes
// its program and flags from the command that first ran the tests, if there is one.
func NewRerunner(template string, command []string, getenv func(string) string) (*Rerunner, error) {
	r := &Rerunner{command: command, getenv: getenv}
	parser := shellwords.NewParser() // it expands nothing, and stops at an operator
	var err error
	if r.template, err = parser.Parse(template); err != nil {
		return nil, fmt.Errorf("--rerun cannot be split into words (%w): check its quotes", err)
	}
	if len(r.template) == 1 && slices.Contains([]string{Pytest, Go, Jest}, r.template[0]) {
		// A wrapper may set up what made the test fail, and a pass without that proves nothing.
		if found, _ := identify(command); len(command) > 0 && found != r.template[0] {
			return nil, fmt.Errorf("--rerun %s cannot tell how the command runs it: give a command that runs the tests in the same way, with {tests} in it", template)
		}
		r.template = readyMade(r.template[0], command)
	}
	r.runner, _ = identify(allWords(r.template))

	switch {
	case parser.Position >= 0:
		return nil, errors.New("--rerun runs no shell, so it takes no pipe, list or redirection: put those in a script, and give it {tests}")
	case slices.Index(r.template, testsWord) < 1:
		return nil, errors.New("--rerun needs pytest, go or jest, or a command with {tests} as a word of its own, such as 'pytest -q {tests}'")
	}
	return r, nil
}

func readyMade(runner string, command []string) []string {
	found, args := identify(command)
	switch {
	case runner == Go && found == Go:
		return goFlags(command, args)
	case runner == Go:
		return []string{"go", "test", testsWord}
	case runner == Pytest && found == Pytest:
		return slices.Concat(command[:args], pytestFlags(command[args:]), []string{testsWord})
	case runner == Pytest:
		return []string{"pytest", testsWord}
	case found == Jest:
		return slices.Concat(command[:args], jestFlags(command[args:]), []string{testsWord})
	default:
		return []string{"npx", "--no", "--", "jest", "--reporters=default", "--reporters=jest-junit", testsWord}
	}
}

// FirstRun is the run that a rerun follows.
type FirstRun struct {
	// Results are in the order in which they ran.
	Results []flake.Result
	// Reports are the paths of the files that they come from.
	Reports []string
}

// split returns the tests that ran up to and with the last of some, and the rest.
func (f FirstRun) split(tests []flake.Test) (scene, later []flake.Test) {
	var ran []flake.Test
	end := 0
	for _, r := range f.Results {
		if r.RunError != 0 {
			continue
		}
		if ran = append(ran, nameOf(r)); slices.Contains(tests, nameOf(r)) {
			end = len(ran)
		}
	}
	return ran[:end], ran[end:]
}

func nameOf(r flake.Result) flake.Test { return flake.Test{Suite: r.Suite, Name: r.Name} }

// Rerun is one command. Its tests have only a suite and a name.
type Rerun struct {
	Args, Env []string
	// ToStdout means that the command's standard output is its report.
	ToStdout bool
	// Tests are those that it is for, and Scene all that it must run.
	Tests, Scene []flake.Test
	// Confirm, if set, must pass a test too before that counts. A suite that ran in
	// parallel is rerun in order, to repeat a polluter, and then in parallel.
	Confirm *Rerun
	// ordered means that the report's order is the order that matters.
	ordered bool
}

// selection is what a runner makes of some tests.
type selection struct {
	// tests takes the place of {tests}, and last goes at the command's end.
	tests, last []string
	// serial is the flag that stops a parallel run, if it is one.
	serial string
	Rerun
}

// InScene returns the commands that run tests again, each after those that ran
// before it. Each command writes its report to one path.
func (r *Rerunner) InScene(first FirstRun, tests []flake.Test, report string) ([]Rerun, error) {
	if r.runner == Go {
		var reruns []Rerun
		scenes, err := r.goScenes(first, tests, report)
		for _, s := range scenes {
			reruns = append(reruns, r.fill(s, report))
		}
		return reruns, err
	}
	scene, later := first.split(tests)
	s, err := r.choose(scene, later, report)
	s.Tests = tests
	return []Rerun{r.fill(s, report)}, err
}

// Alone returns the command that runs one test by itself.
func (r *Rerunner) Alone(test flake.Test, report string) (Rerun, error) {
	s, err := r.choose([]flake.Test{test}, nil, report)
	s.Tests = []flake.Test{test}
	return r.fill(s, report), err
}

func (r *Rerunner) choose(tests, later []flake.Test, report string) (s selection, err error) {
	switch r.runner {
	case Pytest:
		s, err = r.pytest(tests, later, report)
	case Go:
		s = r.goSelect(tests[0].Suite, goPattern(tests[0].Name), "", report)
	case Jest:
		s = r.jest(tests, report)
	default:
		s.ordered = true
		for _, t := range tests {
			if s.tests = append(s.tests, t.String()); strings.IndexAny(t.String(), "-@") == 0 {
				err = fmt.Errorf("the command would take the test %s for an option", t)
			}
		}
	}
	s.Scene = tests
	return s, err
}

func (r *Rerunner) fill(s selection, report string) Rerun {
	for _, word := range r.template {
		if word == testsWord {
			s.Args = append(s.Args, s.tests...)
		} else {
			s.Args = append(s.Args, strings.ReplaceAll(word, reportWord, report))
		}
	}
	s.Args = append(s.Args, s.last...)
	if s.serial != "" {
		parallel := s.Rerun
		parallel.ordered = false
		s.Args, s.Confirm = append(slices.Clip(s.Args), s.serial), &parallel
	}
	return s.Rerun
}

// Outcome returns how one of the rerun's tests ended, given the results of the
// first run and of the rerun, both in order. It is zero unless the test really
// ran; and for a pass, unless all of the scene that had run before it ran again.
func (r Rerun) Outcome(test flake.Test, first, again []flake.Result) flake.Outcome {
	at := slices.IndexFunc(again, func(result flake.Result) bool { return nameOf(result) == test })
	if at < 0 || !again[at].Outcome.IsPass() && !again[at].Outcome.IsFailure() {
		return 0
	}
	if again[at].Outcome.IsFailure() {
		return flake.Failed
	}

	due := map[flake.Test]bool{}
	for _, t := range r.Scene {
		due[t] = true
	}
	for i, result := range again {
		if result.Outcome != flake.Skipped && (i < at || !r.ordered) {
			delete(due, nameOf(result))
		}
	}
	for _, result := range first {
		if nameOf(result) == test && r.ordered {
			break
		}
		if result.Outcome != flake.Skipped && due[nameOf(result)] {
			return 0
		}
	}
	return flake.Passed
}
