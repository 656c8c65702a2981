package triage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/hypothesis"
	"github.com/inquest-ci/inquest/internal/store"
)

// Research would search the web for the failures, but has no provider.
func (s *Service) Research(ctx context.Context, inv store.Investigation) (flake.Stage, error) {
	return s.skip(ctx, inv, flake.StageResearch, flake.NotConfigured, "No search provider is configured, so nothing was searched for.")
}

// Browse would capture the sources that research found, but has no provider.
func (s *Service) Browse(ctx context.Context, inv store.Investigation) (flake.Stage, error) {
	return s.skip(ctx, inv, flake.StageBrowse, flake.NotConfigured, "No sources and no browser are configured, so no page was fetched.")
}

// Hypothesize proposes causes for each test, from rules.
func (s *Service) Hypothesize(ctx context.Context, inv store.Investigation) (flake.Stage, error) {
	full, err := inv.Read(ctx)
	if err != nil {
		return flake.Stage{}, err
	}
	if !slices.ContainsFunc(full.Tests, func(f flake.Finding) bool { return len(f.Evidence) > 0 }) {
		return s.skip(ctx, inv, flake.StageHypothesize, flake.NothingToDo, "There is no failure to explain.")
	}
	var out store.Output
	causes := map[string]int{}
	for _, f := range full.Tests {
		for _, h := range hypothesis.FromRules(f) {
			out.Hypotheses = append(out.Hypotheses, h)
			causes[h.Cause]++
		}
	}

	summary := "No model is configured, and no rule recognised a cause."
	if len(causes) > 0 {
		names := slices.SortedFunc(maps.Keys(causes), func(a, b string) int { return cmp.Or(cmp.Compare(causes[b], causes[a]), cmp.Compare(a, b)) })
		summary = fmt.Sprintf("No model is configured, so rules proposed %s: %s.", flake.Plural(len(out.Hypotheses), "cause"), flake.Tally(names, causes))
	}
	return s.save(ctx, inv, flake.Stage{Name: flake.StageHypothesize, Status: flake.StageFallback, Reason: flake.NotConfigured, Summary: summary}, out)
}

// Prioritize ranks the tests: what blocks the run first, and then worst first.
func (s *Service) Prioritize(ctx context.Context, inv store.Investigation) (flake.Stage, error) {
	full, err := inv.Read(ctx)
	if err != nil {
		return flake.Stage{}, err
	}
	if len(full.Tests) == 0 {
		return s.skip(ctx, inv, flake.StagePrioritize, flake.NothingToDo, "There is no test to rank.")
	}
	worst := flake.WorstFailures(full.Failures)
	ranked := flake.BlockingFirst(full.Tests, worst)

	var out store.Output
	for i, f := range ranked {
		why := fmt.Sprintf("%s; failed in %d of %s", f.Verdict, f.Failures, flake.Plural(f.Results, "result"))
		if failure, ok := worst[f.ID]; ok {
			why = fmt.Sprintf("%s; %s", failure.Decision, why)
		}
		out.Priorities = append(out.Priorities, flake.Priority{Rank: i + 1, Test: f.ID, Why: why})
	}
	summary := fmt.Sprintf("No ranking model is configured, so rules ranked %s. First: %s.", flake.Plural(len(ranked), "test"), flake.Clip(ranked[0].String(), 200))
	return s.save(ctx, inv, flake.Stage{Name: flake.StagePrioritize, Status: flake.StageFallback, Reason: flake.NotConfigured, Summary: summary}, out)
}

func (s *Service) skip(ctx context.Context, inv store.Investigation, name flake.StageName, reason, summary string) (flake.Stage, error) {
	return s.save(ctx, inv, flake.Stage{Name: name, Status: flake.StageSkipped, Reason: reason, Summary: summary}, store.Output{})
}
