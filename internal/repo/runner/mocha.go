package runner

import (
	_ "embed"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// mocha runs all of its files in one process. A hook drops tests once they are loaded.
type mocha struct{}

var mochaSigns = Signs{
	Name: "mocha", Programs: []string{"mocha", "_mocha", "mocha.js"},
	Report: lazy.Compile(`<testsuites? name="Mocha Tests"`), FlagsVariable: "MOCHA_OPTIONS", FailFast: lazy.Compile(`^-b$`),
}

func (mocha) Signs() Signs { return mochaSigns }

func (mocha) Template(_ Folder, command []string, _ int) []string {
	return append(slices.Clip(command), testsWord)
}

func (m mocha) Again(c Call, tests []flake.Test) ([]Selection, error) {
	upTo, later := c.split(tests)
	return m.choose(c, Rerun{Tests: tests, Needed: upTo}, titles{Titles: leaveOut(upTo, later, mochaTitles)})
}

func (m mocha) Only(c Call, tests []flake.Test) ([]Selection, error) {
	return m.choose(c, Rerun{Tests: tests}, titles{Keep: true, Titles: leaveOut(nil, tests, mochaTitles)})
}

//go:embed mocha_hook.cjs
var mochaHook string

func (mocha) choose(c Call, r Rerun, input titles) ([]Selection, error) {
	path, variable, err := c.hook("mocha_hook.cjs", mochaHook, input)
	r.Env = []string{variable, c.adding("MOCHA_OPTIONS", " ", `--require "`+path+`"`)}
	return []Selection{{Rerun: r}}, err
}

// mochaTitles gives a full title as mocha-junit-reporter writes it, and as Mocha's own xunit reporter does.
func mochaTitles(t flake.Test) []string { return []string{titleOf(t), t.Suite + " " + titleOf(t)} }
