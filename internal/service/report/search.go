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
	if order := testOrders[q.Sort]; order != nil {
		slices.SortStableFunc(found, order)
	}
	var rest []store.Test
	if q.Show == "all" && q.Env == "" {
		if rest, err = s.unfailed(ctx); err != nil {
			return list, err
		}
		rest = filter(rest, func(t store.Test) bool { return t.ID == q.Search || sought.in(t.String()) })
		slices.SortFunc(rest, store.CompareTests)
	}

	list, end, err := listing(found, len(rest), cursor, limit)
	if err != nil {
		return list, err
	}
	judged, err := s.From.Judge(ctx, rest[max(0, list.Before-len(found)):max(0, end-len(found))])
	list.Items = append(list.Items, judged...)
	return list, err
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

// testOrders has each order but the survey's own.
var testOrders = map[string]func(a, b flake.Finding) int{
	"name":     func(a, b flake.Finding) int { return a.Compare(b.Test) },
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
func (s *Survey) SearchIncidents(q views.IncidentQuery, cursor string, limit int) (list views.Listing[views.NamedIncident], err error) {
	const mostMembers = 50
	rank := map[string]int{}
	for i, f := range s.Findings {
		rank[f.ID] = i
	}
	sought, found := parseWords(q.Search), []views.NamedIncident{}
	for _, incident := range s.Incidents {
		named, texts := views.NamedIncident{Incident: incident}, []string{incident.Signature}
		for _, id := range slices.SortedFunc(slices.Values(incident.Tests), func(a, b string) int { return rank[a] - rank[b] }) {
			f := s.Findings[rank[id]]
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
	list, _, err = listing(found, 0, cursor, limit)
	return list, err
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

// listing cuts a page from a list that has some items and then more, and says where the page ends.
func listing[T any](items []T, more int, cursor string, limit int) (list views.Listing[T], end int, err error) {
	if list.Before, err = strconv.Atoi(cmp.Or(cursor, "0")); err != nil || list.Before < 0 {
		return list, 0, flake.Errorf(flake.ErrInvalid, "the cursor %q is not one that this list gave: start again without it", cursor)
	}
	list.Total = len(items) + more
	list.Before = min(list.Before, list.Total)
	if end = min(list.Before+limit, list.Total); end < list.Total {
		list.NextCursor = strconv.Itoa(end)
	}
	list.Items = items[min(list.Before, len(items)):min(end, len(items))]
	return list, end, nil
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
