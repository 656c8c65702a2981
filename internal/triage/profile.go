package triage

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Profile is Explain, with the test's results laid out and what has been done about it.
func (s *Service) Profile(ctx context.Context, ref flake.ProjectRef, query string, view View) (flake.Profile, error) {
	e, err := s.explain(ctx, ref, query, view)
	if err != nil {
		return flake.Profile{}, err
	}
	w, h := e.window, e.window.Histories[0]
	chains := keep(w.ChainsOf(&h), func(c flake.Chain) bool { return e.from.sees(w, c) })
	if len(chains) == 0 { // it is new on some other branch
		chains = w.ChainsOf(&h)
	}
	p := flake.Profile{Explanation: e.Explanation, Columns: columns(w, chains, e.Finding), Envs: envResults(chains), Durations: durations(chains), Errors: errorExamples(w, h)}

	entries, err := e.from.Quarantine(ctx)
	if err != nil {
		return flake.Profile{}, err
	}
	if entry, ok := (ward{entries: entries}).entry(e.test); ok && entry.Listed(s.Now()) {
		p.Quarantined = &entry.Quarantined
	}
	if p.QuarantineLog, err = e.from.QuarantineLog(ctx, e.test, latestFew); err != nil {
		return flake.Profile{}, err
	}
	if p.Repairs, err = e.from.RepairsOf(ctx, e.Test, latestFew); err != nil {
		return flake.Profile{}, err
	}
	p.Investigations, err = e.from.InvestigationsOf(ctx, flake.Subject{Test: e.ID}, latestFew)
	return p, err
}

// columns lays out the latest runs, and reaches back for the start of a break that is older.
func columns(w *flake.Window, chains []flake.Chain, f flake.Finding) []flake.Column {
	const most, aroundOnset = 50, 8
	all := []flake.Column{}
	for i, chain := range chains {
		if i == 0 || chain.Run != chains[i-1].Run {
			all = append(all, flake.Column{Run: w.Runs[chain.Run], Onset: f.Verdict.IsBreak() && w.Runs[chain.Run].ID == f.FailingSince})
		}
		failure, _ := chain.LastFailure()
		column := &all[len(all)-1]
		column.Cells = append(column.Cells, flake.Cell{Env: chain.Env, Outcome: chain.Outcome, Signature: failure.Signature, Seconds: seconds(chain)})
	}

	onset := slices.IndexFunc(all, func(c flake.Column) bool { return c.Onset })
	from := max(0, onset-aroundOnset)
	if latest := max(0, len(all)-most); onset < 0 || from >= latest {
		return all[latest:]
	}
	early := all[from : onset+aroundOnset]
	late := all[len(all)-most+len(early):]
	late[0].Skipped = len(all) - most - from
	return slices.Concat(early, late)
}

func seconds(chain flake.Chain) *float64 {
	if chain.Detail == nil || chain.Detail.Duration < 0 || chain.Outcome == flake.Skipped || chain.Outcome == flake.Cached {
		return nil
	}
	return new(chain.Detail.Duration.Seconds())
}

func envResults(chains []flake.Chain) []flake.EnvResults {
	byEnv := map[string]flake.EnvResults{}
	for _, chain := range chains {
		counts := byEnv[chain.Env]
		if counts.Env = chain.Env; chain.Outcome.IsPass() || chain.Outcome == flake.Failed {
			counts.Results++
			if _, failed := chain.LastFailure(); failed {
				counts.Failures++
			}
		}
		byEnv[chain.Env] = counts
	}
	envs := slices.AppendSeq([]flake.EnvResults{}, maps.Values(byEnv))
	slices.SortFunc(envs, func(a, b flake.EnvResults) int { return cmp.Compare(a.Env, b.Env) })
	return envs
}

func durations(chains []flake.Chain) *flake.Durations {
	var passes []float64
	for _, chain := range chains {
		if s := seconds(chain); s != nil && chain.Outcome == flake.Passed {
			passes = append(passes, *s)
		}
	}
	if slices.Sort(passes); len(passes) == 0 {
		return nil
	}
	return &flake.Durations{Median: stat.Quantile(0.5, stat.Empirical, passes, nil), P95: stat.Quantile(0.95, stat.Empirical, passes, nil)}
}

func errorExamples(w *flake.Window, h flake.History) []flake.ErrorExample {
	examples := make([]flake.ErrorExample, len(h.Examples))
	for i, example := range h.Examples {
		examples[i].Example = example
		for _, chain := range w.FailuresOf(&h) {
			if failure, ok := chain.LastFailure(); ok && failure.Signature == example.Signature {
				examples[i].Failures++
				examples[i].LastSeen = w.Runs[chain.Run].StartedAt
			}
		}
	}
	return examples
}
