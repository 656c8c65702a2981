package action_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// project takes rounds of the planner, and stands in for the store by numbering reviews.
type project struct {
	*testing.T
	action.Facts
	tickets []action.Ticket
	reviews int64
}

func newProject(t *testing.T, allow ...settings.Write) *project {
	return &project{T: t, Facts: action.Facts{
		Policy: settings.ActionPolicy{Allow: allow, MinFlakyRuns: 5, DailyCap: 2}, Approved: map[int64]bool{}, Now: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC),
	}}
}

func broken(name, signature string) flake.Finding {
	return flake.Finding{Test: flake.Test{ID: name, Name: name}, Verdict: flake.Regression, Signature: signature, FailingEnvs: []string{""}}
}

func flaky(name string, runs int, reason string) flake.Finding {
	return flake.Finding{Test: flake.Test{ID: name, Name: name}, Verdict: flake.Flaky, Reason: reason, Signature: name, Failures: runs, Flakiness: &flake.Flakiness{RedRuns: runs}}
}

// round demands each ticket's tests, and its permits for an alert, an issue and a fix. A test with no finding passes.
func (p *project) round(want string, findings ...flake.Finding) {
	p.Helper()
	p.Findings, p.Incidents, p.Others = findings, nil, map[string]flake.Finding{}
	for i := range findings {
		findings[i].LastPassedAt = &p.Now
	}
	for _, t := range p.tickets {
		for _, id := range t.Tests {
			p.Others[id] = flake.Finding{Verdict: flake.Stable, LastPassedAt: new(t.LastFailure.Add(time.Hour))}
		}
	}
	alike := map[string][]string{}
	for _, f := range findings {
		alike[f.Signature] = append(alike[f.Signature], f.ID)
	}
	for _, tests := range alike {
		p.Incidents = append(p.Incidents, flake.Incident{Open: true, Tests: tests})
	}
	p.tickets = action.Plan(p.Facts, p.tickets)
	var got []string
	for i := range p.tickets {
		t := &p.tickets[i]
		words := []string{strings.Join(t.Tests, "+") + map[bool]string{true: " recovered"}[t.Recovered]}
		for _, w := range action.TicketWrites() {
			if permit := t.Permit(w); permit.State == action.Held && permit.Review == 0 {
				p.reviews++
				permit.Review = p.reviews
			}
			if state := map[bool]action.PermitState{true: action.Due, false: t.Permit(w).State}[t.Due(w)]; state != "" {
				words = append(words, fmt.Sprint(w, ":", state))
			}
		}
		got = append(got, strings.Join(words, " "))
	}
	if got := strings.Join(got, "; "); got != want {
		p.Errorf("got  %s\nwant %s", got, want)
	}
}

func (p *project) write() {
	for i := range p.tickets {
		t := &p.tickets[i]
		before := *t
		for _, w := range action.TicketWrites() {
			if before.Due(w) {
				t.Permit(w).State, t.Filed.Says = action.Done, t.Wanted
			}
		}
	}
}

func TestNothingIsPermittedByDefault(t *testing.T) {
	p := newProject(t)
	p.Policy = settings.DefaultPolicy().Actions
	p.round("a; b", broken("a", "x"), flaky("b", 50, "recovered"))
}

func TestAnIncidentKeepsOneTicketAsItsTestsComeAndGo(t *testing.T) {
	p := newProject(t, settings.WriteIssue, settings.WriteAlert)
	p.round("a+b alert:due issue:due", broken("a", "x"), broken("b", "x"))
	p.write()
	p.round("a+b alert:done issue:done", broken("a", "x"), broken("b", "x"))
	p.round("c+b alert:done issue:due", broken("c", "x"), broken("b", "x"))
	p.write()
	p.round("c+b recovered issue:due")
	p.write()
	p.round("c+b recovered issue:done")

	p.round("b alert:held issue:due", broken("b", "x")) // on the same day
	p.round("b recovered issue:done")
	p.Now = p.Now.AddDate(0, 0, 1)
	p.round("b recovered issue:done; b alert:due issue:due", broken("b", "another"))
}

func TestAFlakyTestThatBreaksIsAnotherIncident(t *testing.T) {
	p := newProject(t, settings.WriteIssue, settings.WriteAlert)
	p.round("a issue:due", flaky("a", 5, ""))
	p.write()
	turned := broken("a", "x")
	turned.Traits = []flake.Trait{flake.WasFlaky}
	p.round("a issue:due; a alert:due issue:due", turned)
	if title := p.tickets[1].Title; title != "Was flaky, now really failing: `a`" {
		t.Errorf("its title is %s", title)
	}
	p.round("a issue:done; a recovered", flaky("a", 5, ""))
}

func TestWhatIsBelowTheThresholdOrOverTheCapWaitsForAPerson(t *testing.T) {
	p := newProject(t, settings.WriteIssue)
	p.round("a issue:held; b issue:held; c issue:held", flaky("a", 4, ""), flaky("b", 4, ""), flaky("c", 4, ""))
	p.Approved[2] = false
	findings := []flake.Finding{broken("d", "x"), flaky("a", 5, ""), flaky("b", 9, ""), flaky("c", 5, "")}
	p.round("a issue:due; b issue:dismissed; c issue:held; d issue:due", findings...)
	p.Now = p.Now.AddDate(0, 0, 1)
	p.round("a issue:due; b issue:dismissed; c issue:held; d issue:due", findings...)
	p.Approved[3] = true
	p.round("a issue:due; b issue:dismissed; c issue:due; d issue:due; e issue:due; f issue:held", slices.Concat(findings, []flake.Finding{flaky("e", 5, ""), flaky("f", 5, "")})...)
}

func TestOnlyAProvenFlakeWithAnIssueIsFixed(t *testing.T) {
	p := newProject(t, settings.WriteIssue, settings.WriteFix)
	findings := []flake.Finding{flaky("a", 5, "same_commit"), flaky("b", 50, "lone_failures")}
	p.round("a issue:due fix:due; b issue:due", findings...) // as a dry run shows it
	if p.tickets[0].Due(settings.WriteFix) {
		t.Error("the fix does not wait for its issue")
	}
	p.write()
	p.round("a issue:done fix:due; b issue:done", findings...)
}

func TestFlakesOnTopicBranchesAloneWaitForAPerson(t *testing.T) {
	forged := flaky("a", 50, "recovered")
	forged.Failures = 0
	newProject(t, settings.WriteIssue).round("a issue:held", forged)
}

func TestOnlyAFailureNewerThanTheFixReopens(t *testing.T) {
	closed := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	before, after := action.Ticket{LastFailure: closed.Add(-time.Minute)}, action.Ticket{LastFailure: closed.Add(time.Minute)}
	got := fmt.Sprintf("%q", []action.Change{
		action.Tend(before, action.Issue{}), action.Tend(action.Ticket{Recovered: true}, action.Issue{}),
		action.Tend(before, action.Issue{ClosedAt: closed}), action.Tend(after, action.Issue{ClosedAt: closed}), action.Tend(after, action.Issue{ClosedAt: closed, Abandoned: true}),
	})
	if want := `["update" "close" "" "reopen" ""]`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAFlakeThatComesBackHasTheTicketThatItLeft(t *testing.T) {
	p := newProject(t)
	a, b := flaky("a", 5, ""), flaky("b", 5, "")
	alike := b
	alike.Signature = a.Signature
	p.round("a+b", a, alike)
	p.round("a", a)
	p.round("a+b", a, b)
	p.round("a", a)
	p.round("a recovered")
	p.round("b", b)
	p.round("a+b", a, b)
}

func TestAFlakyTestThatKeepsBreakingHasOneTicketWhateverItsErrors(t *testing.T) {
	p := newProject(t)
	turned := func(signature string, day int) flake.Finding {
		f := broken("a", signature)
		f.Traits, f.LastFailedAt = []flake.Trait{flake.WasFlaky}, new(p.Now.AddDate(0, 0, day))
		return f
	}
	p.round("a", turned("4 events", 0))
	p.round("a recovered")
	p.round("a", turned("2 events", 3))
	p.round("a recovered")
	p.round("a recovered; a", turned("no such file", 30))
}

func TestABreakIsNoNewsToItsFlakesIssue(t *testing.T) {
	p := newProject(t, settings.WriteIssue)
	flaked, turned := flaky("a", 5, ""), broken("a", "x")
	flaked.LastFailedAt, turned.LastFailedAt = new(p.Now), new(p.Now.Add(2*time.Hour))
	p.round("a issue:due", flaked)
	fixed := action.Issue{ClosedAt: p.Now.Add(time.Hour)}
	p.round("a issue:due; a issue:due", turned)
	if change := action.Tend(p.tickets[0], fixed); change != action.Leave {
		t.Errorf("the closed issue of the flake is to %s", change)
	}
}

func TestOnlyAPassEndsATicket(t *testing.T) {
	p := newProject(t, settings.WriteIssue)
	p.round("a issue:due", broken("a", "boom"))
	retired := broken("a", "boom")
	retired.Traits, retired.LastPassedAt = []flake.Trait{flake.Retired}, &p.Now
	for name, findings := range map[string][]flake.Finding{
		"it is out of sight":          nil,
		"the default branch is wrong": {{Test: retired.Test, Verdict: flake.Inconclusive, Reason: "topic_branch_only"}},
		"it no longer runs":           {retired},
	} {
		if tickets := action.Plan(action.Facts{Policy: p.Policy, Findings: findings}, p.tickets); tickets[0].Recovered {
			t.Errorf("it has recovered, although %s", name)
		}
	}
	p.round("a recovered")
}
