// Package feed is what backfill and watch share: a layout that labels a report by its
// path or name, and a ledger of what has been sent.
package feed

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// The fields that a pattern may have.
var (
	JobFields = []string{"env", "attempt", "job", "shard", "component"}
	AllFields = slices.Concat(JobFields, []string{"run", "commit", "branch"})
)

// Layout matches whole names. A {field} or a * stands for text without a slash, and
// ** for any. Where that is ambiguous, env takes all that it can: it is the field
// likeliest to hold a hyphen.
type Layout struct {
	text string
	re   *regexp.Regexp
}

var token = lazy.Compile(`\{[^{}]*\}|\*\*/?|(?s:.)`)

// ParseLayout reads a pattern that may have some fields, each once.
func ParseLayout(text string, fields []string) (Layout, error) {
	if err := flake.CheckLabel("pattern", text); err != nil {
		return Layout{}, err
	} else if text == "" {
		return Layout{}, flake.Errorf(flake.ErrInvalid, "the pattern is empty: write it like 'junit-{env}'")
	}
	var re strings.Builder
	for _, part := range token.FindAllString(text, -1) {
		field := strings.Trim(part, "{}")
		switch {
		case field == part:
			re.WriteString(wildcard(part))
		case !slices.Contains(fields, field):
			return Layout{}, flake.Errorf(flake.ErrInvalid, "the pattern %q has %s, which is no field: use {%s}", text, part, strings.Join(fields, "}, {"))
		case strings.Count(text, part) > 1:
			return Layout{}, flake.Errorf(flake.ErrInvalid, "the pattern %q has %s twice: write * for one of them", text, part)
		case field == "attempt":
			re.WriteString(`(?P<attempt>0*[1-9]\d{0,8})`)
		case field == "env":
			re.WriteString(`(?P<env>[^/]+)`)
		default:
			re.WriteString(`(?P<` + field + `>[^/]+?)`)
		}
	}
	compiled, err := regexp.Compile("^" + re.String() + "$")
	return Layout{text, compiled}, err
}

func wildcard(part string) string {
	switch part {
	case "*":
		return `[^/]*?`
	case "**":
		return `.*`
	case "**/":
		return `(?:.*/)?`
	default:
		return regexp.QuoteMeta(part)
	}
}

func (p Layout) String() string { return p.text }

// Match returns an origin with the fields that a name gives, if it matches.
func (p Layout) Match(name string, o flake.Origin) (flake.Origin, bool) {
	values := p.re.FindStringSubmatch(name)
	labels := map[string]*string{
		"env": &o.Env, "job": &o.Job, "shard": &o.Shard, "component": &o.Component,
		"run": &o.Run.ID, "commit": &o.Run.Commit, "branch": &o.Run.Branch,
	}
	for i, value := range values {
		if field := p.re.SubexpNames()[i]; field == "attempt" {
			o.Attempt, _ = strconv.ParseInt(value, 10, 64) // it matched a short number
		} else if field != "" {
			*labels[field] = value
		}
	}
	return o, values != nil
}
