package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/owners"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// team is the tests that a survey has been narrowed to.
type team struct {
	// of is the survey of all tests.
	of   *Survey
	book *owners.Book
	// tests has ids, under every name. It and components are nil if no test is left out.
	tests, components map[string]bool
}

func (t team) has(testID string) bool { return t.tests == nil || t.tests[testID] }

func (t team) hasComponent(name string) bool { return t.components == nil || t.components[name] }

func (t team) among(tests []store.Test) []store.Test {
	return filter(tests, func(test store.Test) bool { return t.has(test.ID) })
}

// addOwners changes the findings that it is given.
func (t team) addOwners(findings []flake.Finding) []flake.Finding {
	for i := 0; t.book != nil && i < len(findings); i++ {
		findings[i].Owners = t.book.Team(findings[i])
	}
	return findings
}

// Owns reports whether a test is of the team that the survey is for.
func (s *Survey) Owns(testID string) bool { return s.team.has(testID) }

// narrow returns a survey of what is in a focus.
func (s *Survey) narrow(ctx context.Context, book *owners.Book, focus flake.Focus) (*Survey, error) {
	n := *s
	n.Focus, n.team = focus, team{of: s, book: book}
	n.Findings = n.team.addOwners(slices.Clone(s.Findings))
	if err := n.pickTeam(ctx); err != nil {
		return nil, err
	} else if focus == (flake.Focus{}) {
		return &n, nil
	}

	from := s.until.Add(-focus.Period())
	n.Findings = filter(n.Findings, func(f flake.Finding) bool {
		isRecent := focus.Days == 0 || f.LastFailedAt != nil && f.LastFailedAt.After(from) || f.NeedsAttention() && len(f.FailingEnvs) > 0
		return isRecent && n.team.has(f.ID)
	})
	n.Incidents = filter(s.Incidents, func(i flake.Incident) bool {
		return (focus.Days == 0 || i.Open || i.LastSeen.After(from)) && slices.ContainsFunc(i.Tests, n.team.has)
	})
	n.Health, n.byRun, n.byEnv = nil, nil, nil
	if err := n.addHealth(ctx, nil); err != nil {
		return nil, err
	}
	return &n, nil
}

// Teams lists the owners and components that a project's views can be narrowed to.
func (s Surveys) Teams(ctx context.Context, project store.Project, now time.Time) (views.Teams, error) {
	book, err := s.Books.Of(ctx, project, now)
	if err != nil {
		return views.Teams{}, err
	}
	return teamsOf(ctx, project, book)
}

func teamsOf(ctx context.Context, project store.Project, book *owners.Book) (t views.Teams, err error) {
	t.Components, err = project.Components(ctx)
	names := book.Names()
	for _, component := range t.Components {
		names = append(names, book.Team(flake.Finding{Test: flake.Test{Component: component}})...)
	}
	slices.Sort(names)
	t.Owners = append(slices.Compact(names), flake.Nobody)
	return t, err
}

// pickTeam finds the tests in focus. It refuses a team that has none, as a view of no tests would look healthy.
func (s *Survey) pickTeam(ctx context.Context) error {
	if !s.Focus.OnTeam() {
		return nil
	}
	t, focus := &s.team, &s.Focus
	tests, err := s.From.Tests(ctx)
	byTest, bySuite := map[string][]string{}, map[[2]string][]string{}
	for _, f := range s.Findings {
		byTest[f.ID] = f.Owners
	}
	t.tests, t.components = map[string]bool{}, map[string]bool{}
	for _, test := range tests {
		names, known := byTest[test.ID]
		if suite := [2]string{test.Component, test.Scope()}; !known {
			if names, known = bySuite[suite]; !known {
				names = t.book.Team(flake.Finding{Test: test.Test})
				bySuite[suite] = names
			}
		}
		i := slices.IndexFunc(names, func(name string) bool { return flake.SameOwner(name, focus.Owner) })
		if i >= 0 {
			focus.Owner = names[i]
		}
		if isOwners := i >= 0 || focus.Owner == "" || flake.SameOwner(focus.Owner, flake.Nobody) && len(names) == 0; isOwners && (focus.Component == "" || test.Component == focus.Component) {
			t.tests[test.ID], t.components[test.Component] = true, true
		}
	}
	if err != nil || len(t.tests) == 0 {
		return cmp.Or(err, s.noSuchTeam(ctx))
	}
	current, err := s.From.Current(ctx, tests)
	s.Known = len(filter(current, func(test store.Test) bool { return t.tests[test.ID] }))
	return err
}

func (s *Survey) noSuchTeam(ctx context.Context) error {
	const few = 20
	teams, err := teamsOf(ctx, s.From.Project, s.team.book)
	return cmp.Or(err, flake.Errorf(flake.ErrNotFound, "no test of project %q belongs to %s: check the name. Its owners, from the CODEOWNERS that a job with a failure sends or else from components, are: %s. Its components are: %s",
		s.Project, flake.Clip(s.Focus.Team(), 200), cmp.Or(flake.Some(teams.Owners[:len(teams.Owners)-1], few), "none"), cmp.Or(flake.Some(teams.Components, few), "none")))
}

// failedEnvs lists those in which any of the survey's tests has failed.
func (s *Survey) failedEnvs() []string {
	envs := map[string]bool{}
	for _, f := range s.Findings {
		maps.Copy(envs, s.failedIn[f.ID])
	}
	delete(envs, "")
	return append([]string{}, slices.Sorted(maps.Keys(envs))...)
}
