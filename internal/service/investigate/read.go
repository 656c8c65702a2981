package investigate

import (
	"cmp"
	"context"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/brief"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Read returns an investigation with what has come since its stages ended: the answers of bisections, and people's rulings.
func Read(ctx context.Context, stored store.Investigation, now time.Time) (investigation.Investigation, error) {
	inv, err := stored.Read(ctx)
	if err != nil {
		return inv, err
	}
	rulings, err := stored.Rulings(ctx, inv.Tests)
	if err != nil {
		return inv, err
	}
	inv.Rulings = append(inv.Rulings, rulings...)
	brief.AddCauses(inv)
	brief.AddRulings(inv, now)
	if err := addBisections(ctx, stored.Snapshot.Project, inv.Incidents); err != nil {
		return inv, err
	}
	if inv.Brief != "" && len(inv.Incidents)+len(inv.Rulings) > 0 {
		inv.Brief = brief.Write(inv)
	}
	return inv, nil
}

// Await reads an investigation once it has ended, or once some time has passed.
func (s *Service) Await(ctx context.Context, project store.Project, id string, longest time.Duration) (investigation.Investigation, error) {
	for end, pause := time.Now().Add(longest), 50*time.Millisecond; ; pause = min(2*pause, time.Second) {
		inv, err := project.Investigation(ctx, id)
		if err == nil && (!inv.Status.Open() || !time.Now().Before(end)) {
			return Read(ctx, inv, s.Now())
		}
		if err := cmp.Or(err, provider.Pause(ctx, min(pause, time.Until(end)))); err != nil {
			return investigation.Investigation{}, err
		}
	}
}

// List lists a project's investigations, newest first.
func List(ctx context.Context, project store.Project, f store.InvestigationFilter, cursor string, limit int) (page views.Page[investigation.InvestigationSummary], err error) {
	if err := flake.CheckLabel("run", f.Run); err != nil {
		return page, err
	}
	if f.Test != "" {
		snapshot, err := project.Snapshot(ctx)
		if err != nil {
			return page, err
		}
		test, err := snapshot.FindCurrentTest(ctx, f.Test)
		if f.Test = test.ID; err != nil {
			return page, err
		}
	}
	all, err := project.Investigations(ctx, f, cursor, limit+1)
	var summaries []investigation.InvestigationSummary
	for _, inv := range all {
		if tests, _ := inv.Snapshot.TestWithID(ctx, inv.Test); len(tests) > 0 { // its id will do otherwise
			inv.TestName = tests[0].String()
		}
		text, err := inv.Brief(ctx)
		if err != nil {
			return page, err
		}
		inv.Answer = flake.FirstLine(text)
		summaries = append(summaries, inv.InvestigationSummary)
	}
	return views.PageOf(summaries, limit, func(inv investigation.InvestigationSummary) string { return inv.ID }), err
}
