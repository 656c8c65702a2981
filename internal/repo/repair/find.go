package repair

import (
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// FindTest resolves a runner's id, a suite::name, or a part of either that only one
// unit has. What follows a Go test's name is taken for a subtest.
func FindTest(units []Unit, query string) (Test, error) {
	names := func(u Unit) []string { return []string{u.ID, u.Suite + "::" + u.Name, u.Name} }
	for _, matches := range []func(name string) (subtest string, ok bool){
		func(name string) (string, bool) { return "", name == query },
		func(name string) (string, bool) {
			rest, ok := strings.CutPrefix(query, name+"/")
			return "/" + strings.ReplaceAll(rest, " ", "_"), ok // as Go names a subtest
		},
		func(name string) (string, bool) { return "", strings.HasSuffix(name, query) },
		func(name string) (string, bool) { return "", strings.Contains(name, query) },
	} {
		var found []Test
		var ids []string
		for _, u := range units {
			for _, name := range names(u) {
				if subtest, ok := matches(name); ok {
					found, ids = append(found, Test{u, subtest}), append(ids, u.ID)
					break
				}
			}
		}
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return Test{}, flake.Errorf(flake.ErrInvalid, "%q matches %d tests: give more of its name, such as %s", query, len(found), flake.Some(ids, 5))
		}
	}
	return Test{}, flake.Errorf(flake.ErrNotFound, "no test matches %q among the %d that are committed here: check its name", query, len(units))
}
