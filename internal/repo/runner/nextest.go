package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// nextest runs each test in a process of its own.
type nextest struct{}

var nextestSigns = Signs{
	Name: "nextest", Programs: []string{"nextest run", "nextest r"}, Report: lazy.Compile(`<testsuites name="nextest-run"`),
	Stopped: line(`.*tests? (?:was|were) not run due to .*`),
}

func (nextest) Signs() Signs { return nextestSigns }

func (nextest) Template(_ Folder, command []string, args int) []string {
	own, rest := command[args:], []string(nil)
	if end := slices.Index(own, "--"); end >= 0 {
		own, rest = own[:end], own[end:]
	}
	const choosing = "partition E filterset filter-expr"
	own = flagsOnly(own, func(word string) bool { return !named(choosing)(word) }, func(string) bool { return false }, strings.Fields(choosing))
	return slices.Concat(command[:args], []string{testsWord}, own, rest)
}

func (n nextest) Again(c Call, tests []flake.Test) ([]Selection, error) { return n.Only(c, tests) }

func (nextest) Only(_ Call, tests []flake.Test) ([]Selection, error) {
	s, escape := Selection{Rerun: Rerun{Tests: tests}}, strings.NewReplacer(`\`, `\\`, `)`, `\)`, `,`, `\,`)
	for _, t := range tests {
		s.args = append(s.args, "-E", fmt.Sprintf("binary_id(=%s) & test(=%s)", escape.Replace(t.Suite), escape.Replace(t.Name)))
	}
	return []Selection{s}, nil
}
