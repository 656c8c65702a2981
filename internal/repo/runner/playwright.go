package runner

import (
	"regexp"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// playwright gives each test its own browser context. The tests of a file may still share a worker's state.
type playwright struct{}

var playwrightSigns = Signs{
	Name: "playwright", Programs: []string{"playwright test"},
	Report:   lazy.Compile(`<testsuites id="[^"]*" name="[^"]*" tests="\d+" failures="\d+" skipped=|"forbidOnly":`),
	FailFast: lazy.Compile(`^-x$`), Stopped: line(`\s*(?:Testing stopped early after .*|\d+ did not run)`),
}

func (playwright) Signs() Signs { return playwrightSigns }

// Template puts the files first, as --project takes all the words that follow it.
func (playwright) Template(in Folder, command []string, args int) []string {
	return slices.Concat(command[:args], []string{testsWord}, in.without(command[args:], "forbid-only fully-parallel headed quiet", "shard"))
}

func (playwright) Again(c Call, tests []flake.Test) ([]Selection, error) {
	selections := byFile(tests, c.inSuitesOf(tests))
	for i := 0; i < len(selections) && c.reach == direct; i++ {
		for j, file := range selections[i].args { // it takes patterns
			selections[i].args[j] = regexp.QuoteMeta(file)
		}
	}
	return selections, nil
}

var projectName = lazy.Compile(` \[[^\]]*\]$`)

func (p playwright) Only(c Call, tests []flake.Test) ([]Selection, error) {
	selections, err := p.Again(c, tests)
	for i := 0; i < len(selections) && c.reach == direct && !hasFlag(c.template, "g", "grep"); i++ {
		bare := make([]flake.Test, len(tests))
		for j, t := range tests {
			bare[j].Name = projectName.ReplaceAllString(t.Name, "")
		}
		selections[i].Needed, selections[i].last = nil, []string{"--grep=" + anyLastTitle(bare, " › ")}
	}
	return selections, err
}
