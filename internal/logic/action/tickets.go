package action

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Members returns the findings of a ticket's tests, in their order.
func Members(t Ticket, findings []flake.Finding) (members []flake.Finding) {
	wanted := map[string]bool{}
	for _, id := range t.Tests {
		wanted[id] = true
	}
	for _, f := range findings {
		if wanted[f.ID] {
			members = append(members, f)
		}
	}
	return members
}

// ailing reports whether a test still has what its ticket is about. A flaky test that
// breaks keeps its flake's ticket, and gets another for the break.
func (g *planner) ailing(id string, isBreak bool) bool {
	rank, ok := g.rank[id]
	return ok && isAiling(g.Findings[rank], isBreak)
}

func isAiling(f flake.Finding, isBreak bool) bool {
	return f.NeedsAttention() && (!isBreak || f.Verdict != flake.Flaky && len(f.FailingEnvs) > 0)
}

// hasRecovered needs a pass since the test's last failure. A test that has only gone from
// sight, because it no longer runs or the default branch is mistaken, has not recovered.
func (g *planner) hasRecovered(id string, t Ticket) bool {
	f, known := g.Others[id]
	if rank, ok := g.rank[id]; ok {
		f, known = g.Findings[rank], true
	}
	if !known || isAiling(f, t.Break) || f.LastPassedAt == nil || f.Reason == "env_retired" || f.Has(flake.Retired) && (f.Verdict == flake.Flaky || len(f.FailingEnvs) > 0) {
		return false
	}
	return !f.LastPassedAt.Before(t.LastFailure)
}

// followRecoveries takes each test that has recovered off its ticket. The last ends it.
func (g *planner) followRecoveries() {
	for i := range g.tickets {
		t := &g.tickets[i]
		if t.Recovered {
			continue
		}
		if left := slices.DeleteFunc(slices.Clone(t.Tests), func(id string) bool { return g.hasRecovered(id, *t) }); len(left) > 0 {
			if len(left) < len(t.Tests) {
				t.Former, t.Tests = union(t.Former, t.Tests), left
			}
			continue
		}
		t.Recovered, t.Alerted = true, nil
		for _, w := range TicketWrites() {
			if p := t.Permit(w); w != settings.WriteIssue || p.State != Done {
				*p = Permit{DueAt: p.DueAt}
			}
		}
	}
}

// takeIn gives a ticket to each broken test, or each flaky one, that has none: that of
// the rest of its incident, else one that it has had before, else a new one.
func (g *planner) takeIn(breaks bool) {
	homes := map[string]int{}
	for i, t := range g.tickets {
		for _, id := range t.Tests {
			if t.Break == breaks && !t.Recovered {
				homes[id] = i
			}
		}
	}
	for _, group := range g.groups(breaks) {
		home := -1
		if i := slices.IndexFunc(group, func(f flake.Finding) bool { _, ok := homes[f.ID]; return ok }); i >= 0 {
			home = homes[group[i].ID]
		}
		for _, f := range group {
			if _, ok := homes[f.ID]; ok {
				continue
			} else if home < 0 {
				home = g.open(group, breaks)
			}
			g.tickets[home].Tests = append(g.tickets[home].Tests, f.ID)
		}
	}
}

// open returns the place of the ticket that some tests go back to, or of a new one.
func (g *planner) open(group []flake.Finding, isBreak bool) int {
	for i, t := range slices.Backward(g.tickets) {
		if t.Break != isBreak || !slices.ContainsFunc(group, func(f flake.Finding) bool { return recurs(t, f) }) {
			continue
		}
		if t.Recovered {
			g.tickets[i].Recovered, g.tickets[i].Former, g.tickets[i].Tests = false, union(t.Former, t.Tests), nil
		}
		return i
	}
	g.tickets = append(g.tickets, Ticket{Break: isBreak})
	return len(g.tickets) - 1
}

// recurs reports whether a test has again what a ticket had it for. A break with another
// error is another incident, unless it is a flaky test's soon after: those errors vary.
func recurs(t Ticket, f flake.Finding) bool {
	soon := f.Has(flake.WasFlaky) && f.LastFailedAt != nil && f.LastFailedAt.Sub(t.LastFailure) <= week
	return (slices.Contains(t.Tests, f.ID) || slices.Contains(t.Former, f.ID)) && (!t.Break || t.Recovered && (f.Signature == t.Signature || soon))
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// groups splits the broken tests, or the flaky ones, by incident.
func (g *planner) groups(breaks bool) (groups [][]flake.Finding) {
	incidentOf, places := map[string]string{}, map[string]int{}
	for i, incident := range g.Incidents {
		for _, id := range incident.Tests {
			if incident.Open {
				incidentOf[id] = fmt.Sprint(i)
			}
		}
	}
	for _, f := range g.Findings {
		if !g.ailing(f.ID, breaks) || breaks && !f.Verdict.IsBreak() || !breaks && f.Verdict != flake.Flaky {
			continue
		}
		key := cmp.Or(incidentOf[f.ID], f.ID)
		if _, ok := places[key]; !ok {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], f)
	}
	return groups
}

// describe sums up a ticket's tests. Passes change nothing in it, so an issue is not
// edited after every run.
func (g *planner) describe(t *Ticket) {
	if t.Recovered {
		t.Wanted = "recovered"
		return
	}
	members, state := Members(*t, g.Findings), sha256.New()
	unseen := slices.DeleteFunc(slices.Clone(t.Tests), func(id string) bool { _, ok := g.rank[id]; return ok })
	t.Tests = nil
	for _, f := range members {
		own := t.Break || !f.Verdict.IsBreak() // a break's failures are for its own issue
		if t.Tests = append(t.Tests, f.ID); own && f.LastFailedAt != nil && f.LastFailedAt.After(t.LastFailure) {
			t.LastFailure = *f.LastFailedAt
		}
	}
	t.Tests = append(t.Tests, unseen...)
	for _, f := range slices.SortedFunc(slices.Values(members), func(a, b flake.Finding) int { return a.Compare(b.Test) }) {
		fmt.Fprintln(state, f.ID, f.Verdict, t.LastFailure.UnixMicro())
	}
	t.Title, t.Signature, t.Wanted = title(t.Break, members), members[0].Signature, fmt.Sprintf("%.8x", state.Sum(nil))
}
