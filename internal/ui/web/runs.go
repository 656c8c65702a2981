package web

import (
	"cmp"
	"context"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func runs(ctx context.Context, v *visit) error {
	q := views.RunQuery{Words: v.query.Get("q"), Red: v.query.Has("red"), Outcome: cmp.Or(views.RunOutcome(v.query.Get("outcome")), views.AnyOutcome)}
	list, err := v.client.Runs(ctx, q, v.cursor(), pageLength)
	if err != nil {
		return err
	}
	if len(list.Items)+len(list.Unreported) == 0 && q == (views.RunQuery{Outcome: views.AnyOutcome}) && v.cursor() == "" {
		return v.firstReport()
	}
	return v.show(sheet{Title: "Runs", Live: list.Unjudged}, "runs", list)
}

type runPage struct {
	views.RunReport
	Answers []flake.Answer
	// Open is its investigation that has not ended, if it has one.
	Open *investigation.InvestigationSummary
}

func run(ctx context.Context, v *visit) (err error) {
	var p runPage
	if p.RunReport, err = v.client.TestInRun(ctx, v.id(), v.query.Get("test")); err != nil {
		return err
	}
	if p.Answers, err = v.client.Answers(ctx, p.ID); err != nil {
		return err
	}
	if i := slices.IndexFunc(p.Investigations, func(inv investigation.InvestigationSummary) bool { return inv.Status.Open() }); i >= 0 {
		p.Open = &p.Investigations[i]
	}
	return v.show(sheet{Title: "Run " + p.ID, Live: p.Open != nil}, "run", p)
}

// Decisions lists those that the run's failures have, worst first.
func (p runPage) Decisions() []flake.Decision {
	return slices.DeleteFunc(flake.Decisions(), func(d flake.Decision) bool {
		return !slices.ContainsFunc(p.Groups, func(g views.FailureGroup) bool {
			return slices.ContainsFunc(g.Failures, func(f views.FailureInFull) bool { return f.Decision == d })
		})
	})
}

// ByTest gathers a group's failures, keeping their order.
func (runPage) ByTest(g views.FailureGroup) (tests [][]views.FailureInFull) {
	places := map[string]int{}
	for _, f := range g.Failures {
		if _, ok := places[f.ID]; !ok {
			places[f.ID], tests = len(tests), append(tests, nil)
		}
		tests[places[f.ID]] = append(tests[places[f.ID]], f)
	}
	return tests
}
