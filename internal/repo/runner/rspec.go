package runner

import (
	_ "embed"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/wire/quote"
)

// rspec runs all of its files in one process. A hook leaves examples out, and repeats the order.
type rspec struct{}

var rspecSigns = Signs{Name: "rspec", Programs: []string{"rspec"}, Report: lazy.Compile(`<testsuite name="rspec`), FlagsVariable: "SPEC_OPTS"}

func (rspec) Signs() Signs { return rspecSigns }

func (rspec) Template(_ Folder, command []string, _ int) []string {
	return append(slices.Clip(command), testsWord)
}

func (r rspec) Again(c Call, tests []flake.Test) ([]Selection, error) {
	upTo, later := c.split(tests)
	return r.choose(c, Rerun{Tests: tests, Needed: upTo, Ordered: len(c.Reports) == 1}, titles{Titles: leaveOut(upTo, later, rspecTitles)})
}

func (r rspec) Only(c Call, tests []flake.Test) ([]Selection, error) {
	return r.choose(c, Rerun{Tests: tests}, titles{Keep: true, Titles: leaveOut(nil, tests, rspecTitles)})
}

//go:embed rspec_hook.rb
var rspecHook string

var rspecSeed = lazy.Compile(`<property name="seed" value="(\d+)"`)

func (rspec) choose(c Call, r Rerun, input titles) ([]Selection, error) {
	input.Seed = findIn(c.reportOf(r.Tests[0]).head(), rspecSeed)
	path, variable, err := c.hook("rspec_hook.rb", rspecHook, input)
	r.Env = []string{variable, c.adding("SPEC_OPTS", " ", "--require "+quote.Word(path))}
	return []Selection{{Rerun: r}}, err
}

func rspecTitles(t flake.Test) []string { return []string{titleOf(t)} }
