package triage

import (
	"context"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// Report judges a project's tests. It lists those that need attention, or all.
func (s *Service) Report(ctx context.Context, ref flake.ProjectRef, view View, all bool) (flake.Report, error) {
	sv, err := s.survey(ctx, ref, view)
	if err != nil {
		return flake.Report{}, err
	}
	report := flake.Report{Scene: sv.Scene, Tests: keep(sv.findings, flake.Finding.NeedsAttention), Incidents: sv.incidents}
	if !all {
		return report, nil
	}
	rest, err := sv.unfailed(ctx)
	if err != nil {
		return flake.Report{}, err
	}
	report.Tests, err = sv.from.judge(ctx, rest)
	report.Tests = append(report.Tests, sv.findings...)
	slices.SortFunc(report.Tests, rules.WorstFirst)
	return report, err
}

// judge gives the verdicts on tests, a batch at a time to bound memory.
func (v viewpoint) judge(ctx context.Context, tests []store.Test) ([]flake.Finding, error) {
	const resultsPerBatch = 500_000
	findings := []flake.Finding{}
	for batch := range slices.Chunk(tests, resultsPerBatch/max(1, min(len(v.runs)+v.otherRuns, rules.WindowResults))) {
		w, err := v.window(ctx, batch, store.Outcomes)
		if err != nil {
			return nil, err
		}
		findings = append(findings, rules.Judge(w, v.topic)...)
	}
	return findings, nil
}

// Overview sums up a project's report.
func (s *Service) Overview(ctx context.Context, ref flake.ProjectRef, view View) (flake.Overview, error) {
	const mostFailing, mostCostly = 12, 8
	sv, err := s.survey(ctx, ref, view)
	if err != nil {
		return flake.Overview{}, err
	}
	o := flake.Overview{Scene: sv.Scene, Days: rules.Trend(sv.byRun, 1), Weeks: rules.Trend(sv.byRun, 7), Envs: append([]flake.EnvCounts{}, sv.byEnv...)}
	attention := keep(sv.findings, flake.Finding.NeedsAttention)
	for _, verdict := range flake.Verdicts() {
		if verdict != flake.Stable {
			o.Verdicts = append(o.Verdicts, flake.VerdictCount{Verdict: verdict, Tests: len(keep(attention, func(f flake.Finding) bool { return f.Verdict == verdict }))})
		}
	}
	o.WasFlaky = len(keep(attention, func(f flake.Finding) bool { return f.Has(flake.WasFlaky) }))
	o.Incidents = len(keep(sv.incidents, func(i flake.Incident) bool { return i.Open }))

	o.Failing = keep(attention, func(f flake.Finding) bool { return f.Verdict != flake.Flaky && len(f.FailingEnvs) > 0 })
	o.Costliest = keep(attention, func(f flake.Finding) bool { return f.Verdict == flake.Flaky })
	slices.SortFunc(o.Costliest, rules.CostliestFirst)
	o.Failing, o.Costliest = o.Failing[:min(mostFailing, len(o.Failing))], o.Costliest[:min(mostCostly, len(o.Costliest))]
	return o, nil
}

// keep returns a new slice, never nil, of the items that are wanted.
func keep[T any](items []T, wanted func(T) bool) []T {
	kept := []T{}
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
