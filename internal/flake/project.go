package flake

import (
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// Every store starts with this org and, in it, this project.
const (
	DefaultOrg     = "default"
	DefaultProject = "default"
)

// ProjectRef names a project within its org.
type ProjectRef struct {
	Org     string `json:"org"`
	Project string `json:"project"`
}

// Patterns name tests. Only * is special, since test names are full of brackets.
type Patterns []string

// Match reports whether a pattern names the test, or one that it is a subtest or
// a parametrized case of, or whose title it shares. A pattern may spell the names as a report does.
func (ps Patterns) Match(t Test) bool {
	return slices.ContainsFunc(ps, func(pattern string) bool {
		suite, name := "*", pattern
		if at := strings.LastIndex(pattern, "::"); at >= 0 {
			suite, name = pattern[:at], pattern[at+len("::"):]
		}
		steadySuite, steadyName := SteadyName(suite, name)
		return pattern == t.ID || fits(pattern, t) || (steadySuite != suite || steadyName != name) && fits(steadySuite+"::"+steadyName, t)
	})
}

func fits(pattern string, t Test) bool {
	return slices.ContainsFunc([]string{t.Name, t.Suite + "::" + t.Name, t.String()}, func(name string) bool {
		return slices.ContainsFunc([]string{"", "/*", "[*", " #*"}, func(rest string) bool {
			return Wildcard(strings.ReplaceAll(pattern, `\`, "/")+rest, strings.ReplaceAll(name, `\`, "/"))
		})
	})
}

// Wildcard reports whether a name fits a pattern in which * stands for any text.
func Wildcard(pattern, name string) bool {
	pieces := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(name, pieces[0])
	if len(pieces) == 1 {
		return ok && rest == ""
	}
	for i := 1; ok && i < len(pieces)-1; i++ {
		_, rest, ok = strings.Cut(rest, pieces[i])
	}
	return ok && strings.HasSuffix(rest, pieces[len(pieces)-1])
}

var slug = lazy.Compile(`^[a-z0-9][a-z0-9._-]{0,62}$`)

// CheckProject refuses a project name that is not a slug.
func CheckProject(name string) error { return checkSlug("a project", name) }

// CheckOrg refuses an org name that is not a slug.
func CheckOrg(name string) error { return checkSlug("an org", name) }

func checkSlug(what, name string) error {
	if !slug.MatchString(name) {
		return Errorf(ErrInvalid, "%q is not %s name: use up to 63 lower-case letters, digits, dots, dashes and underscores, starting with a letter or digit", name, what)
	}
	return nil
}
