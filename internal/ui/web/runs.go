package web

import (
	"context"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func runs(ctx context.Context, v *visit) error {
	q := views.RunQuery{Search: v.query.Get("q"), Red: v.query.Has("red")}
	list, err := v.client.Runs(ctx, q, v.cursor(), pageLength)
	if err != nil {
		return err
	}
	if len(list.Items) == 0 && q == (views.RunQuery{}) && v.cursor() == "" {
		return v.firstReport()
	}
	return v.show(sheet{Title: "Runs"}, "runs", list)
}

type runPage struct {
	views.RunReport
	Answers []flake.Answer
	// Open is its investigation that has not ended, if it has one.
	Open *investigation.InvestigationSummary
}

func run(ctx context.Context, v *visit) (err error) {
	var p runPage
	if p.RunReport, err = v.client.Run(ctx, v.id()); err != nil {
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
