package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// Auto has a planner tell the runner from the command and the reports.
const Auto = "auto"

// Planner makes the commands that run some of a job's tests again.
type Planner struct {
	Call
	// runner is nil if each test's report must tell.
	runner Runner
}

// NewPlanner takes Auto, a runner's name, or a command with {tests} in it. The first two
// follow the command that first ran the tests.
func NewPlanner(dir Folder, how string, command []string, getenv func(string) string) (*Planner, error) {
	p := &Planner{Call: Call{Dir: dir, command: command, Getenv: getenv}}
	if named := find(func(s Signs) bool { return s.Name == how }); named != nil || how == Auto {
		p.runner, p.reach, p.template = unwrap(dir, command)
		switch {
		case named == nil || named == p.runner:
		case len(command) > 0:
			p.runner, p.reach, p.template = named, hidden, nil
		case named.Signs().Bare == nil:
			return nil, fmt.Errorf("--rerun %s needs the command that runs the tests: give it after --", how)
		default:
			p.runner, p.reach, p.template = named, direct, append(named.Signs().Bare, testsWord)
		}
		return p, nil
	}

	parser := shellwords.NewParser() // it expands nothing, and stops at an operator
	template, err := parser.Parse(how)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--rerun cannot be split into words (%w): check its quotes", err)
	case parser.Position >= 0:
		return nil, errors.New("--rerun runs no shell, so it takes no pipe, list or redirection: put those in a script, and give it {tests}")
	case slices.Index(template, testsWord) < 1:
		return nil, fmt.Errorf("--rerun needs auto, one of %s, or a command with {tests} as a word of its own, such as 'pytest -q {tests}'", strings.Join(Names(), ", "))
	}
	p.reach, p.template = direct, template
	// Such a command gets a runner's own arguments only if that could run bare. Any other gets names.
	if p.runner, _ = identify(allWords(template)); p.runner == nil || p.runner.Signs().Bare == nil {
		p.runner = script{}
	}
	return p, nil
}

// CanRun reports whether there is any command to run.
func (p *Planner) CanRun() bool { return len(p.command)+len(p.template) > 0 }

// WithPredecessors returns the commands that run tests again, each after all that may have affected it.
func (p *Planner) WithPredecessors(tests []flake.Test) ([]Rerun, error) {
	return p.plan(tests, Runner.Again)
}

// Only returns the commands that run tests with as few others as may be.
func (p *Planner) Only(tests []flake.Test) ([]Rerun, error) { return p.plan(tests, Runner.Only) }

// plan gives the tests that their runner cannot select to the whole command.
func (p *Planner) plan(tests []flake.Test, choose func(Runner, Call, []flake.Test) ([]Selection, error)) (reruns []Rerun, err error) {
	var rest []flake.Test
	for _, group := range groupBy(tests, p.runnerOf) {
		var selections []Selection
		if r, c := p.runnerOf(group[0]), p.Call; r != nil {
			c.seed = findIn(c.Output, r.Signs().Seed)
			var unselected error
			selections, unselected = choose(r, c, group)
			err = cmp.Or(err, unselected)
		}
		for _, s := range selections {
			if rerun, ok := p.fill(s); ok {
				reruns = append(reruns, rerun)
				group = slices.DeleteFunc(slices.Clone(group), func(t flake.Test) bool { return slices.Contains(s.Tests, t) })
			}
		}
		rest = append(rest, group...)
	}
	if len(rest) == 0 {
		return reruns, nil
	}
	if !p.HasCommand() {
		return nil, cmp.Or(err, errors.New("they cannot be selected, and the gate has no command to run again: give it after --"))
	}
	return append(reruns, p.Whole(rest)), nil
}

func (p *Planner) runnerOf(test flake.Test) Runner {
	if p.runner != nil {
		return p.runner
	}
	head := p.reportOf(test).head()
	return find(func(s Signs) bool { return s.Report != nil && s.Report.MatchString(head) })
}

var shuffled = lazy.Compile(`(?im)shuffle|randomi[sz]|random(?:ly)?[ _-](?:order|seed)|order[ =]rand|with seed|--seed|^Seed:`)

// HasCommand reports whether the job has a command of its own.
func (p *Planner) HasCommand() bool { return len(p.command) > 0 }

// Whole returns that command as a rerun of some tests. Where it shuffles them, a pass counts
// only if it happens to follow the same tests.
func (p *Planner) Whole(tests []flake.Test) Rerun {
	return Rerun{
		Args: p.command, Whole: true, HasSteps: true, Tests: tests, Needed: p.inModulesOf(tests), // a build may pass over the other modules
		Ordered: shuffled.MatchString(strings.Join(p.command, " ") + "\n" + p.Output),
	}
}

// groupBy keeps the order in which tests and keys first come.
func groupBy[K comparable](tests []flake.Test, key func(flake.Test) K) (groups [][]flake.Test) {
	places := map[K]int{}
	for _, t := range tests {
		k := key(t)
		if _, ok := places[k]; !ok {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], t)
	}
	return groups
}

// script is a command of the user's own, which is given each test's suite::name.
type script struct{}

func (script) Signs() Signs { return Signs{} }

func (script) Template(_ Folder, command []string, _ int) []string { return command }

func (s script) Again(c Call, tests []flake.Test) ([]Selection, error) {
	upTo, _ := c.split(tests)
	selections, err := s.Only(c, upTo)
	for i := range selections {
		selections[i].Tests = tests
	}
	return selections, err
}

func (script) Only(_ Call, tests []flake.Test) ([]Selection, error) {
	s := Selection{Rerun: Rerun{Tests: tests, Needed: tests, Ordered: true}}
	for _, t := range tests {
		if s.args = append(s.args, t.String()); strings.IndexAny(t.String(), "-@") == 0 {
			return nil, fmt.Errorf("the command would take the test %s for an option", t)
		}
	}
	return []Selection{s}, nil
}
