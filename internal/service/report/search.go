package report

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// SearchTests searches a project's tests. Of those that have not failed in the window, it
// judges only the ones on the page.
func (s *Survey) SearchTests(ctx context.Context, q views.TestQuery, cursor string, limit int) (list views.Listing[flake.Finding], err error) {
	sought := parseWords(q.Search)
	found := filter(s.Findings, func(f flake.Finding) bool {
		return shows(q.Show, f) && (q.Env == "" || s.failedIn[f.ID][q.Env]) && (f.ID == q.Search || sought.in(f.String(), f.Signature))
	})
	var rest []store.Test
	if q.Show == "all" && q.Env == "" {
		if rest, err = s.unfailed(ctx); err != nil {
			return list, err
		}
		rest = filter(rest, func(t store.Test) bool { return t.ID == q.Search || sought.in(t.String()) })
		slices.SortFunc(rest, store.CompareTests)
	}
	if order := testOrders[q.Sort]; order != nil {
		slices.SortStableFunc(found, order)
	}
	rows := make([]testRow, 0, len(found)+len(rest))
	for i := range found {
		rows = append(rows, testRow{&found[i].Test, &found[i], nil})
	}
	for i := range rest {
		rows = append(rows, testRow{&rest[i].Test, nil, &rest[i]})
	}
	if q.Sort == "name" {
		slices.SortFunc(rows, func(a, b testRow) int {
			return cmp.Or(strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), a.Compare(*b.Test))
		})
	}
	page, err := listing(rows, cursor, limit)
	if err != nil {
		return list, err
	}
	list.Total, list.Before, list.NextCursor = page.Total, page.Before, page.NextCursor
	list.Items, err = s.findingsOf(ctx, page.Items)
	return list, err
}

// testRow is a test that has a finding, or else has yet to be judged.
type testRow struct {
	*flake.Test
	finding  *flake.Finding
	unjudged *store.Test
}

func (s *Survey) findingsOf(ctx context.Context, rows []testRow) ([]flake.Finding, error) {
	var tests []store.Test
	for _, row := range rows {
		if row.unjudged != nil {
			tests = append(tests, *row.unjudged)
		}
	}
	judged, err := s.judge(ctx, tests)
	if err != nil {
		return nil, err
	}
	findings := make([]flake.Finding, len(rows))
	for i, row := range rows {
		if row.finding != nil {
			findings[i] = *row.finding
		} else {
			findings[i], judged = judged[0], judged[1:]
		}
	}
	return findings, nil
}

func shows(show string, f flake.Finding) bool {
	switch show {
	case "all":
		return true
	case "attention":
		return f.NeedsAttention()
	default:
		return !f.Has(flake.Retired) && (f.Verdict == flake.Verdict(show) || f.Has(flake.Trait(show)))
	}
}

// testOrders has each order but the survey's own and that by name.
var testOrders = map[string]func(a, b flake.Finding) int{
	"failures": func(a, b flake.Finding) int { return cmp.Compare(b.Failures, a.Failures) },
	"cost":     rules.CostliestFirst,
	"rate": func(a, b flake.Finding) int {
		return cmp.Compare(cmp.Or(b.Flakiness, new(flake.Flakiness)).Rate, cmp.Or(a.Flakiness, new(flake.Flakiness)).Rate)
	},
	"recent": func(a, b flake.Finding) int {
		return cmp.Or(b.LastFailedAt, new(time.Time)).Compare(*cmp.Or(a.LastFailedAt, new(time.Time)))
	},
}

// SearchIncidents searches a project's incidents.
func (s *Survey) SearchIncidents(q views.IncidentQuery, cursor string, limit int) (views.Listing[views.NamedIncident], error) {
	const mostMembers = 50
	rank := map[string]int{}
	findings := cmp.Or(s.team.of, s).Findings // an incident may have other teams' tests too
	for i, f := range findings {
		rank[f.ID] = i
	}
	sought, found := parseWords(q.Search), []views.NamedIncident{}
	for _, incident := range s.Incidents {
		named, texts := views.NamedIncident{Incident: incident}, []string{incident.Signature}
		for _, id := range slices.SortedFunc(slices.Values(incident.Tests), func(a, b string) int { return rank[a] - rank[b] }) {
			f := findings[rank[id]]
			if texts = append(texts, f.String()); len(named.Members) < mostMembers {
				named.Members = append(named.Members, views.JudgedTest{Test: f.Test, Verdict: f.Verdict})
			}
		}
		if (q.Show == "all" || q.Show == incident.Kind || q.Show == "open" && incident.Open) && sought.in(texts...) {
			named.Envs = s.envsOf(incident.Tests)
			found = append(found, named)
		}
	}
	switch q.Sort {
	case "tests":
		slices.SortStableFunc(found, func(a, b views.NamedIncident) int { return len(b.Tests) - len(a.Tests) })
	case "recent":
		slices.SortStableFunc(found, func(a, b views.NamedIncident) int { return b.LastSeen.Compare(a.LastSeen) })
	}
	return listing(found, cursor, limit)
}

func (s *Survey) envsOf(tests []string) []views.EnvTests {
	counts, envs := map[string]int{}, []views.EnvTests{}
	for _, id := range tests {
		for env := range s.failedIn[id] {
			counts[env]++
		}
	}
	for env, n := range counts {
		envs = append(envs, views.EnvTests{Env: env, Tests: n})
	}
	slices.SortFunc(envs, func(a, b views.EnvTests) int { return cmp.Or(b.Tests-a.Tests, cmp.Compare(a.Env, b.Env)) })
	return envs
}

// listing cuts a page from a list.
func listing[T any](items []T, cursor string, limit int) (list views.Listing[T], err error) {
	if list.Before, err = strconv.Atoi(cmp.Or(cursor, "0")); err != nil || list.Before < 0 {
		return list, flake.Errorf(flake.ErrInvalid, "the cursor %q is not one that this list gave: start again without it", cursor)
	}
	list.Total, list.Before = len(items), min(list.Before, len(items))
	end := min(list.Before+limit, list.Total)
	if list.Items = items[list.Before:end]; end < list.Total {
		list.NextCursor = strconv.Itoa(end)
	}
	return list, nil
}

// words are what is searched for, in lower case.
type words []string

func parseWords(search string) words { return strings.Fields(strings.ToLower(search)) }

// in reports whether each word is in one of the texts.
func (w words) in(texts ...string) bool {
	if len(w) == 0 {
		return true
	}
	text := strings.ToLower(strings.Join(texts, " "))
	return !slices.ContainsFunc(w, func(word string) bool { return !strings.Contains(text, word) })
}
