package backfill

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Summary counts what one pass has done.
type Summary struct {
	// These were stored.
	Runs      int      `json:"runs"`
	Artifacts int      `json:"artifacts"`
	Results   int      `json:"results"`
	Envs      []string `json:"envs"`

	// These runs were left.
	DoneBefore int `json:"runs_done_before"`
	SentByCI   int `json:"runs_sent_by_ci"`
	Unfinished int `json:"runs_unfinished"`

	// These artifacts were. Only those that failed are tried again.
	Duplicates int `json:"duplicates"`
	Expired    int `json:"expired"`
	Unreadable int `json:"unreadable"`
	Failed     int `json:"failed"`

	Warnings []string `json:"warnings"`
}

// notes are what warnings are made from.
type notes struct {
	envs, unmatched, withoutReports names
	newestExpired                   time.Time
	failedInARow                    int
}

func (p *pass) warn(a Artifact, err error) {
	p.sum.Warnings = append(p.sum.Warnings, fmt.Sprintf("left out artifact %q of run %s: %s", a.Name, a.Run.ID, err))
}

func (p *pass) summary() Summary {
	s, n := p.sum, p.notes
	s.Envs = n.envs.sorted()
	warn := func(due bool, format string, args ...any) {
		if due {
			s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
		}
	}
	warn(s.Expired > 0, "GitHub no longer has %s, the newest from %s. Expired artifacts cannot be got back: to keep later ones longer, raise their retention-days",
		flake.Plural(s.Expired, "artifact"), n.newestExpired.Format(time.DateOnly))
	warn(len(n.withoutReports) > 0, "found no test report in %s: name the artifacts that have some with --artifact, to download fewer", flake.Some(n.withoutReports.sorted(), 3))
	warn(len(n.unmatched) > 0 && s.Artifacts+s.Duplicates+s.Expired == 0, "--artifact does not match %s: try it with --dry-run", flake.Some(n.unmatched.sorted(), 3))
	const enoughToTell = 10
	warn(s.Runs >= enoughToTell && len(s.Envs) == s.Artifacts, "no two artifacts have the same env, so no test has a history in one: import into a new --project, with --artifact saying which part of a name is the {env}")
	usual := []string{"", "main", "master"}
	warn(s.Runs > 0 && !slices.Contains(usual, p.From.DefaultBranch), "the repository's default branch is %s: make sure that `inquest policy` has it too", p.From.DefaultBranch)
	return s
}

// names is a set. Its zero value is ready to use.
type names map[string]bool

func (n *names) add(more ...string) {
	if *n == nil {
		*n = names{}
	}
	for _, name := range more {
		(*n)[name] = true
	}
}

func (n *names) sorted() []string { return append([]string{}, slices.Sorted(maps.Keys(*n))...) }
