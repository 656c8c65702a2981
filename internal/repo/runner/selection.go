package runner

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// The placeholders of a rerun's command.
const (
	testsWord  = "{tests}"
	reportWord = "{report}"
)

// Call is how a runner is started again, and what it did the first time.
type Call struct {
	FirstRun
	Dir    Folder
	Getenv func(string) string
	// Scratch is a folder for what a rerun reads and writes.
	Scratch string

	command, template []string
	reach             reach
	// seed is that of the first run's order, if its output shows one.
	seed string
}

// ReportPath is where a rerun is asked to write its report.
func (c Call) ReportPath() string { return filepath.Join(c.Scratch, "rerun.xml") }

// adding returns a variable with more at its end.
func (c Call) adding(name, separator, more string) string {
	return name + "=" + strings.TrimPrefix(c.Getenv(name)+separator+more, separator)
}

// write puts a file in the scratch folder, and returns its path.
func (c Call) write(name, content string) (string, error) {
	path := filepath.Join(c.Scratch, name)
	return filepath.ToSlash(path), os.WriteFile(path, []byte(content), 0o600)
}

// hook writes a script for a runner to load, and returns its path and a variable by which it
// finds its input. Each call has its own, as several commands may be planned at once. A script
// that leaves tests out deletes its input when it is done, so that a wrapper's later steps run whole.
func (c Call) hook(name, source string, input any) (path, variable string, err error) {
	text, err := json.Marshal(input)
	list, unwritten := c.write(fmt.Sprintf("%.8x.json", sha256.Sum256(text)), string(text))
	path, unsaved := c.write(name, source)
	return path, "RERUN_SELECTION=" + list, errors.Join(err, unwritten, unsaved)
}

// titles is the input of a hook that picks tests by their full titles.
type titles struct {
	// Keep means that only these run. Otherwise all others do.
	Keep   bool     `json:"keep"`
	Titles []string `json:"titles"`
	Seed   string   `json:"seed"`
}

// leaveOut returns the titles of later tests that no earlier one shares. To leave out, rather than
// to pick, keeps every earlier test in even if a report has not spelt its title as the runner does.
func leaveOut(upTo, later []flake.Test, spellings func(flake.Test) []string) []string {
	taken, all := map[string]bool{}, []string{}
	for i, test := range slices.Concat(upTo, later) {
		for _, title := range spellings(test) {
			if folded := strings.ToLower(title); !taken[folded] {
				if taken[folded] = true; i >= len(upTo) {
					all = append(all, title)
				}
			}
		}
	}
	return all
}

// repeatNumber is what Inquest adds to a title that an earlier test has too.
var repeatNumber = lazy.Compile(` #\d+$`)

func titleOf(t flake.Test) string {
	if !strings.Contains(t.Name, " #") {
		return t.Name
	}
	return repeatNumber.ReplaceAllString(t.Name, "")
}

// Selection is what a runner makes of some tests.
type Selection struct {
	Rerun
	// args take the place of {tests}, and last goes at the command's end.
	args, last []string
	// serial has the arguments and variables that keep a parallel run to one process.
	serial Rerun
}

// Rerun is one command.
type Rerun struct {
	Args, Env []string
	// ToStdout means that the command's standard output is its report.
	ToStdout bool
	// Whole means that it runs all of the job's tests.
	Whole bool
	// HasSteps means that a failed test may keep later steps from running, as in a script or a build.
	HasSteps bool
	// Tests are those that it is for, and Needed all that it must run.
	Tests, Needed []flake.Test
	// Ordered means that the report's order is the order that matters.
	Ordered bool
	// Confirm, if set, must pass a test too before that counts. A suite that ran in
	// parallel is rerun in order, to repeat a polluter, and then in parallel.
	Confirm *Rerun
}

// fill makes the command for a selection, unless that needs arguments which cannot reach the runner.
func (c Call) fill(s Selection) (_ Rerun, ok bool) {
	extra := slices.Concat(s.args, s.last)
	if c.reach == hidden && len(extra) > 0 || c.reach == byScript && slices.ContainsFunc(extra, func(arg string) bool { return !safeInScript.MatchString(arg) }) {
		return Rerun{}, false
	}
	if s.HasSteps = s.HasSteps || c.reach != direct; c.reach == hidden {
		s.Args = slices.Clone(c.command)
	}
	for _, word := range c.template {
		if word == testsWord {
			s.Args = append(s.Args, s.args...)
		} else {
			s.Args = append(s.Args, strings.ReplaceAll(word, reportWord, c.ReportPath()))
		}
	}
	if s.Args = append(s.Args, s.last...); c.reach == hidden {
		s.Env = passThroughTox(s.Env, c.Getenv)
	}
	if len(s.serial.Args)+len(s.serial.Env) > 0 {
		parallel := s.Rerun
		if parallel.Ordered = false; len(c.command) > 0 { // fewer tests would be dealt to the workers in another way
			parallel.Args, parallel.Env, parallel.Whole, parallel.HasSteps = c.command, nil, true, true
		}
		s.Args, s.Env, s.Confirm = slices.Concat(s.Args, s.serial.Args), slices.Concat(s.Env, s.serial.Env), &parallel
	}
	return s.Rerun, true
}

// Outcome returns how one of the rerun's tests ended, given the results of the first run and
// of the rerun, both in order. It is zero unless the test really ran; and for a pass,
// unless all of the needed tests that had run before it ran again.
func (r Rerun) Outcome(test flake.Test, first, again []flake.Result) flake.Outcome {
	at := slices.IndexFunc(again, func(result flake.Result) bool { return NameOf(result) == test })
	if at < 0 || !again[at].Outcome.IsPass() && !again[at].Outcome.IsFailure() {
		return 0
	}
	if again[at].Outcome.IsFailure() {
		return flake.Failed
	}
	// Tests with one title are told apart by their order, which a rerun may change.
	isNamesake := func(result flake.Result) bool {
		return result.Suite == test.Suite && titleOf(NameOf(result)) == titleOf(test)
	}
	if count(again, isNamesake) < count(first, isNamesake) || slices.ContainsFunc(again, func(r flake.Result) bool { return isNamesake(r) && r.Outcome.IsFailure() }) {
		return 0
	}

	due := map[flake.Test]bool{}
	for _, t := range r.Needed {
		due[t] = true
	}
	for i, result := range again {
		if result.Outcome != flake.Skipped && (i < at || !r.Ordered) {
			delete(due, NameOf(result))
		}
	}
	for _, result := range first {
		if NameOf(result) == test && r.Ordered {
			break
		}
		if result.Outcome != flake.Skipped && due[NameOf(result)] {
			return 0
		}
	}
	return flake.Passed
}

func count(results []flake.Result, wanted func(flake.Result) bool) (n int) {
	for _, r := range results {
		if wanted(r) {
			n++
		}
	}
	return n
}
