package runner

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// phpunit runs all of its classes in one process.
type phpunit struct{}

var phpunitSigns = Signs{Name: "phpunit", Programs: []string{"phpunit", "phpunit.phar"}, Seed: line(`Random Seed: +(\d+)`)}

func (phpunit) Signs() Signs { return phpunitSigns }

func (phpunit) Template(_ Folder, command []string, args int) []string {
	return slices.Concat(command[:args], []string{testsWord}, command[args:])
}

func (p phpunit) Again(c Call, tests []flake.Test) ([]Selection, error) {
	upTo, later := c.split(tests)
	return p.choose(c, Rerun{Tests: tests, Needed: upTo, Ordered: true}, "!", leaveOut(upTo, later, phpMethods)), nil
}

func (p phpunit) Only(c Call, tests []flake.Test) ([]Selection, error) {
	return p.choose(c, Rerun{Tests: tests}, "=", leaveOut(nil, tests, phpMethods)), nil
}

// choose filters by a look ahead, with = to keep some methods and ! to leave them out.
func (phpunit) choose(c Call, r Rerun, look string, methods []string) []Selection {
	s := Selection{Rerun: r, args: []string{"--no-coverage"}}
	if filter := "/^(?" + look + "(?:" + strings.Join(methods, "|") + `)\b)/`; len(methods) > 0 && len(filter) <= longestArgument {
		s.args = append(s.args, "--filter", filter)
	}
	if c.seed != "" {
		s.args = append(s.args, "--random-order-seed="+c.seed)
	}
	return []Selection{s}
}

// phpMethods gives a pattern for a test's method, with all of its data sets. A report has dots between namespaces.
func phpMethods(t flake.Test) []string {
	method, _, _ := strings.Cut(t.Name, " ")
	return []string{strings.ReplaceAll(regexp.QuoteMeta(strings.ReplaceAll(t.Suite, ".", `\`)+"::"+method), "/", `\/`)}
}
