// Package action is the planner: it decides what may be written outside Inquest, and
// words it. It is pure. It decides by verdicts, the policy and people's rulings alone, so
// nothing that a model says can cause a write.
package action

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Facts are all that the planner decides by.
type Facts struct {
	Policy settings.ActionPolicy
	// Repository is where issues go, if anywhere.
	Repository string
	// Findings are the default branch's, worst first, and Incidents those among them.
	Findings  []flake.Finding
	Incidents []flake.Incident
	// Others has, by id, the present findings of tickets' tests that are not among those.
	Others map[string]flake.Finding
	// Started has when each of that branch's runs did, by its id.
	Started map[string]time.Time
	// Approved has the ruling on each review that has ended, by its id.
	Approved map[int64]bool
	Now      time.Time
}

// Plan brings a project's tickets up to date, and returns them with any new ones last.
func Plan(f Facts, tickets []Ticket) []Ticket {
	g := &planner{Facts: f, tickets: Withdraw(f.Policy, f.Approved, tickets), rank: map[string]int{}, permitted: map[settings.Write]int{}}
	for i, finding := range f.Findings {
		g.rank[finding.ID] = i
	}
	g.followRecoveries()
	g.takeIn(true)
	g.takeIn(false)

	var live []*Ticket
	for i := range g.tickets {
		t := &g.tickets[i]
		if t.Filed.Number != 0 && g.Repository != "" && !strings.EqualFold(t.Filed.Repository, g.Repository) {
			t.Filed, t.Issue, t.Fix = FiledIssue{}, Permit{}, Permit{} // one in a former repository is let be
		}
		for _, w := range TicketWrites() {
			if g.today(t.Permit(w).DueAt) {
				g.permitted[w]++
			}
		}
		if !t.Recovered && !slices.ContainsFunc(t.Tests, func(id string) bool { return g.ailing(id, t.Break) }) {
			continue // nothing is known to fail, nor to pass
		}
		if g.describe(t); !t.Recovered {
			live = append(live, t)
		}
	}
	// The worst go first, so that the cap holds back the least urgent.
	slices.SortFunc(live, func(a, b *Ticket) int { return g.rank[a.Tests[0]] - g.rank[b.Tests[0]] })
	for _, t := range live {
		g.permitAll(t)
	}
	return g.tickets
}

// Withdraw returns the tickets without what they hold for review and the policy no longer
// allows. It is all the planning that there is to do while none of their writes is allowed.
func Withdraw(policy settings.ActionPolicy, approved map[int64]bool, tickets []Ticket) []Ticket {
	tickets = slices.Clone(tickets)
	for i := range tickets {
		for _, w := range TicketWrites() {
			p := tickets[i].Permit(w)
			if _, ruled := approved[p.Review]; p.State == Held && !ruled && !policy.Allows(w) {
				*p = Permit{DueAt: p.DueAt}
			}
		}
	}
	return tickets
}

type planner struct {
	Facts
	tickets   []Ticket
	rank      map[string]int         // of a test among the findings
	permitted map[settings.Write]int // today
}

func (g *planner) today(t time.Time) bool {
	const day = 24 * time.Hour
	return t.Truncate(day).Equal(g.Now.Truncate(day))
}

func (g *planner) permitAll(t *Ticket) {
	members := Members(*t, g.Findings)
	if t.Break { // the rules call nothing a break lightly, so the verdict is the threshold
		if t.Alert.State == Held || slices.ContainsFunc(members, g.isNews) {
			g.permit(t, settings.WriteAlert, true, members[0].Why)
		}
		g.permit(t, settings.WriteIssue, true, members[0].Why)
		return
	}
	weigh := func(w settings.Write, runs int) {
		g.permit(t, w, runs >= g.Policy.MinFlakyRuns, fmt.Sprintf("It has flaked in %s, and the threshold is %d.", flake.Plural(runs, "run"), g.Policy.MinFlakyRuns))
	}
	weigh(settings.WriteIssue, flakyRuns(slices.MaxFunc(members, func(a, b flake.Finding) int { return flakyRuns(a) - flakyRuns(b) })))
	if proven, ok := ProvenFlake(members); ok && (t.Issue.State == Due || t.Issue.State == Done) {
		weigh(settings.WriteFix, flakyRuns(proven))
	}
}

const week = 7 * 24 * time.Hour

// isNews tells a new break from one that was there long before alerts were allowed. A
// flaky test can take any number of runs to show that it has broken, so that is always news.
func (g *planner) isNews(f flake.Finding) bool {
	const fewRuns = 5
	onset, known := g.Started[f.FailingSince]
	old := known && f.LastFailedAt.Sub(onset) > week && len(f.Recent) > fewRuns &&
		!slices.ContainsFunc(f.Recent[len(f.Recent)-fewRuns-1:], flake.Outcome.IsPass)
	return f.Verdict.IsBreak() && (!old || f.Has(flake.WasFlaky))
}

// flakyRuns is no more than the test's failures on the default branch, as anyone who can
// open a pull request can forge a flake on a topic branch.
func flakyRuns(f flake.Finding) int {
	if f.Flakiness == nil {
		return 0
	}
	return min(f.Flakiness.RedRuns, f.Failures)
}

// ProvenFlake returns the first test that has both failed and passed on the same code.
func ProvenFlake(findings []flake.Finding) (flake.Finding, bool) {
	for _, f := range findings {
		if f.Verdict == flake.Flaky && !f.RunError && (f.Reason == "recovered" || f.Reason == "same_commit") {
			return f, true
		}
	}
	return flake.Finding{}, false
}

// permit decides on one write, given whether the evidence is enough and a sentence on that.
func (g *planner) permit(t *Ticket, w settings.Write, enough bool, evidence string) {
	p := t.Permit(w)
	if !g.Policy.Allows(w) || p.State != "" && p.State != Held {
		return
	}
	permit := func(why string) {
		p.State, p.Why, p.DueAt = Due, why, g.Now
		if g.permitted[w]++; w == settings.WriteIssue && t.FirstDueAt.IsZero() {
			t.FirstDueAt = g.Now
		}
	}
	switch approved, ruled := g.Approved[p.Review]; {
	case approved:
		permit("A person approved it.")
	case ruled:
		p.State, p.Why = Dismissed, "A person dismissed it."
	case p.OverCap: // it does not lapse at midnight, or a flood would only be spread out
	case !enough:
		p.State, p.Why = Held, evidence
	case g.permitted[w] >= g.Policy.DailyCap:
		p.State, p.OverCap, p.Why = Held, true, fmt.Sprintf("It is over the cap of %d a day. %s", g.Policy.DailyCap, evidence)
	case g.today(p.DueAt):
		p.State, p.OverCap, p.Why = Held, true, "It has recovered and come back within a day. "+evidence
	default:
		permit(evidence)
	}
}

// Issue is the state of a ticket's issue on GitHub.
type Issue struct {
	// ClosedAt is zero while it is open.
	ClosedAt time.Time
	// Abandoned means that a person closed it as not planned, or as a duplicate.
	Abandoned bool
}

// Change is what to do to an issue.
type Change string

// The changes.
const (
	Leave  Change = ""
	Update Change = "update"
	Close  Change = "close"
	Reopen Change = "reopen"
)

// Tend says what to do to an issue whose ticket has changed. Closing one stands for its
// fix, so only a run that started later can reopen it.
func Tend(t Ticket, issue Issue) Change {
	switch open := issue.ClosedAt.IsZero(); {
	case open && t.Recovered:
		return Close
	case open:
		return Update
	case !t.Recovered && !issue.Abandoned && t.LastFailure.After(issue.ClosedAt):
		return Reopen
	default:
		return Leave
	}
}
