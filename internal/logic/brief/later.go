package brief

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/signature"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/quote"
)

// AddCauses gives each incident that is no break the likeliest of its example's hypotheses.
func AddCauses(inv investigation.Investigation) {
	for i, in := range inv.Incidents {
		// A test's flakes do not explain a failure that they did not excuse, nor its break another error.
		explains := func(h investigation.Hypothesis) bool {
			return h.Test == in.Example.ID && (in.Decision == "" || !slices.Contains([]string{"nondeterminism", "code_change", "environment_change"}, h.Cause))
		}
		if at := slices.IndexFunc(inv.Hypotheses, explains); at >= 0 && (!in.Verdict.IsBreak() || in.Onset == nil) {
			inv.Incidents[i].Cause = inv.Hypotheses[at].Cause + ". " + inv.Hypotheses[at].Next
		}
	}
}

// AddRulings gives each incident those of the investigation's rulings that stand, and are on one of its tests and its error.
func AddRulings(inv investigation.Investigation, now time.Time) {
	for i, in := range inv.Incidents {
		for _, r := range inv.Rulings {
			onTest := slices.ContainsFunc(r.Tests, func(id string) bool { return slices.Contains(in.Tests, id) })
			if r.Tests = nil; r.Stands(now) && onTest && (r.Investigation == inv.ID || signature.Resemble(r.Error, in.Error)) {
				addRuling(&inv.Incidents[i], r)
			}
		}
	}
}

func addRuling(in *investigation.IncidentEntry, r flake.IncidentRuling) {
	in.Rulings, in.Why = append(in.Rulings, r), strings.TrimSuffix(in.Why, r.String())
	if r.Kind == flake.RuledReal && in.Next == runAgain {
		in.Next = "Mend it: a pass on a retry proves nothing. For the whole error"
	}
}

// AddBisection gives an incident a bisection's answer, which outranks any guess at a commit.
func AddBisection(in *investigation.IncidentEntry, b flake.Bisection) {
	if in.Bisection = &b; b.Culprit != nil {
		in.Owner, in.Next, in.Command = b.Culprit.Author, "Read that commit, then mend or revert it", showCommand(*b.Culprit)
	}
}

func showCommand(c flake.Commit) string {
	return quote.Command([]string{"git", "show", "--first-parent", flake.ShortCommit(c.ID)})
}
