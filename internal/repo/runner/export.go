package runner

import (
	"errors"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// Export is a form in which a runner takes a quarantine.
type Export struct {
	Name, About string
	write       func([]flake.Quarantined) (string, []error)
}

// Exports lists those of every runner.
func Exports() (all []Export) {
	for _, r := range registry {
		all = append(all, r.Signs().Exports...)
	}
	return all
}

// Write returns what makes the runner leave out, or forgive, exactly the listed tests.
// It refuses a list that the runner cannot match exactly.
func (e Export) Write(list []flake.Quarantined) (string, error) {
	var problems []error
	for _, q := range list {
		// Reports spell control characters in ways that cannot be undone, long names are cut, and object addresses dropped.
		if inexact.MatchString(q.Suite + q.Name) {
			problems = append(problems, fmt.Errorf("the name of %s is not stored as its runner spells it: rename the test", q.Test))
		}
	}
	text, more := e.write(list)
	if problems = append(problems, more...); len(problems) > 0 {
		const shown = 5
		if len(problems) > shown {
			problems = append(problems[:shown], fmt.Errorf("and %d more", len(problems)-shown))
		}
		return "", fmt.Errorf("this export would not match exactly the quarantined tests, so none was written. To export only some, give --suite or --component.\n%w", errors.Join(problems...))
	}
	return text, nil
}

var inexact = lazy.Compile(`[\x{2400}-\x{2421}\x{FFFD}]|…[0-9a-f]{12}$|(?:@|0x|\$Lambda|id=')…`)

// unlisted returns a listed test's namesakes that a filter for it also matches,
// and that are not listed themselves.
func unlisted(list []flake.Quarantined, q flake.Quarantined, matches func(flake.Test) bool) []string {
	var names []string
	for _, t := range q.Namesakes {
		if matches(t) && !slices.ContainsFunc(list, func(other flake.Quarantined) bool { return other.ID == t.ID }) {
			names = append(names, t.String())
		}
	}
	return names
}

func alsoMatches(q flake.Quarantined, others []string, advice string) []error {
	if len(others) == 0 {
		return nil
	}
	return []error{fmt.Errorf("leaving out %s would also leave out %s: %s", q.Test, flake.Some(others, 3), advice)}
}
