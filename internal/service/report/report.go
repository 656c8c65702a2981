// Package report judges a project's tests and runs for those who ask. It stores nothing.
package report

import (
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Report judges a project's tests. It lists those that need attention, or all.
func (s *Survey) Report(ctx context.Context, all bool, now time.Time) (views.Report, error) {
	basis, err := s.basis(ctx, now)
	if err != nil {
		return views.Report{}, err
	}
	report := views.Report{Basis: basis, Tests: filter(s.Findings, flake.Finding.NeedsAttention), Incidents: s.Incidents}
	if report.Observed, err = s.observation(ctx, now); err != nil || !all {
		return report, err
	}
	rest, err := s.unfailed(ctx)
	if err != nil {
		return views.Report{}, err
	}
	report.Tests, err = s.judge(ctx, rest)
	report.Tests = append(report.Tests, s.Findings...)
	slices.SortFunc(report.Tests, rules.WorstFirst)
	return report, err
}

// Overview sums up a project's report.
func (s *Survey) Overview(ctx context.Context, now time.Time) (views.Overview, error) {
	const mostFailing, mostCostly = 12, 8
	basis, err := s.basis(ctx, now)
	if err != nil {
		return views.Overview{}, err
	}
	o := views.Overview{Basis: basis, Days: rules.Trend(s.byRun, 1), Weeks: rules.Trend(s.byRun, 7), Envs: append([]flake.EnvCounts{}, s.byEnv...)}
	o.FailedEnvs, o.Branches = s.failedEnvs(), append([]string{}, s.From.Branches...)
	attention := filter(s.Findings, flake.Finding.NeedsAttention)
	for _, verdict := range flake.Verdicts() {
		if verdict != flake.Stable {
			o.Verdicts = append(o.Verdicts, views.VerdictCount{Verdict: verdict, Tests: len(filter(attention, func(f flake.Finding) bool { return f.Verdict == verdict }))})
		}
	}
	o.WasFlaky = len(filter(attention, func(f flake.Finding) bool { return f.Has(flake.WasFlaky) }))
	o.Incidents = len(filter(s.Incidents, func(i flake.Incident) bool { return i.Open }))

	o.Failing = filter(attention, func(f flake.Finding) bool { return f.Verdict != flake.Flaky && len(f.FailingEnvs) > 0 })
	o.Costliest = filter(attention, func(f flake.Finding) bool { return f.Verdict == flake.Flaky })
	slices.SortFunc(o.Costliest, rules.CostliestFirst)
	o.Failing, o.Costliest = o.Failing[:min(mostFailing, len(o.Failing))], o.Costliest[:min(mostCostly, len(o.Costliest))]
	return o, nil
}

// filter returns a new slice, never nil, of the items that are wanted.
func filter[T any](items []T, wanted func(T) bool) []T {
	kept := []T{}
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
