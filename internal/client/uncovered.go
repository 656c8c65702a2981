package client

import (
	"cmp"
	"context"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Uncovered says, by test id, why the gate blocks any of the quarantined tests in spite of its entry.
func (c *Client) Uncovered(ctx context.Context, list settings.Quarantine) (map[string]string, error) {
	why := map[string]string{}
	if len(list.Tests) == 0 {
		return why, nil
	}
	report, err := c.Report(ctx, View{}, false)
	if err != nil {
		return nil, err
	}
	failing := map[string]bool{}
	for _, f := range report.Tests {
		failing[f.ID] = len(f.FailingEnvs) > 0
	}
	var runs []string
	for _, f := range cmp.Or(report.Latest, new(views.LatestRun)).Blocking {
		if !slices.Contains(runs, f.Run) {
			runs = append(runs, f.Run)
		}
	}
	for _, id := range runs {
		run, err := c.Run(ctx, id)
		if err != nil {
			return nil, err
		}
		for _, group := range run.Groups {
			for _, f := range group.Failures {
				if f.Decision != flake.Excused && failing[f.ID] {
					why[f.ID] = "The gate blocks it in run " + run.ID + ". " + f.Why
				}
			}
		}
	}
	for _, f := range report.Tests {
		if f.Verdict.IsBreak() {
			why[f.ID] = "The gate blocks it, as it is a real break. " + f.Why
		}
	}
	policy, err := c.Policy(ctx)
	for _, t := range list.Tests {
		if policy.NeverExcuse.Match(t.Test) {
			why[t.ID] = "The gate blocks any failure of it, as the project's policy never excuses it."
		}
	}
	return why, err
}
