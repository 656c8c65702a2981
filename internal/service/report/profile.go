package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Profile is Explain, with the test's results laid out and what has been done about it.
func (s Surveys) Profile(ctx context.Context, project store.Project, query string, view evidence.View, now time.Time) (views.Profile, error) {
	e, err := explain(ctx, project, query, view, now)
	if err != nil {
		return views.Profile{}, err
	}
	w, h := e.window, e.window.Histories[0]
	chains := filter(w.ChainsOf(&h), func(c flake.Chain) bool { return e.from.Sees(w, c) })
	elsewhere := len(chains) == 0 // it is new on some other branch
	if elsewhere {
		chains = w.ChainsOf(&h)
	}
	p := views.Profile{Explanation: e.Explanation, Columns: columns(w, chains, e.Finding), Envs: envResults(chains), Durations: durations(chains), Elsewhere: elsewhere}
	p.Since, p.Branch = e.from.Since, e.from.Branch
	if p.Errors, err = errorExamples(ctx, e.from, w); err != nil {
		return views.Profile{}, err
	}
	book, err := s.Books.Of(ctx, project, now)
	if err != nil {
		return views.Profile{}, err
	}
	if p.Owners = book.Team(p.Finding); view.AsOf.IsZero() && len(p.FailingEnvs) > 0 {
		if p.Blocked, err = blockedIn(ctx, project, w.Runs[chains[len(chains)-1].Run].ID, e.ID, now); err != nil {
			return views.Profile{}, err
		}
	}

	entries, err := e.from.Quarantine(ctx)
	if err != nil {
		return views.Profile{}, err
	}
	if entry, ok := entries.Of(e.test); ok && entry.Listed(now) {
		p.Quarantined = &entry.Quarantined
	}
	if p.QuarantineLog, err = e.from.QuarantineLog(ctx, e.test, latestFew); err != nil {
		return views.Profile{}, err
	}
	if p.Repairs, err = e.from.RepairsOf(ctx, e.Test, latestFew); err != nil {
		return views.Profile{}, err
	}
	p.Investigations, err = e.from.InvestigationsOf(ctx, investigation.Subject{Test: e.ID}, latestFew)
	return p, err
}

// columns lays out the latest runs, and reaches back for the start of a break that is older.
func columns(w *flake.Window, chains []flake.Chain, f flake.Finding) []views.Column {
	const most, aroundOnset = 50, 8
	all := []views.Column{}
	for i, chain := range chains {
		if i == 0 || chain.Run != chains[i-1].Run {
			all = append(all, views.Column{Run: w.Runs[chain.Run], Onset: f.Verdict.IsBreak() && w.Runs[chain.Run].ID == f.FailingSince})
		}
		failure, _ := chain.LastFailure()
		column := &all[len(all)-1]
		column.Cells = append(column.Cells, views.Cell{Env: chain.Env, Outcome: chain.Outcome, Signature: failure.Signature, Seconds: seconds(chain)})
	}

	onset := slices.IndexFunc(all, func(c views.Column) bool { return c.Onset })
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

func envResults(chains []flake.Chain) []views.EnvResults {
	byEnv := map[string]views.EnvResults{}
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
	envs := slices.AppendSeq([]views.EnvResults{}, maps.Values(byEnv))
	slices.SortFunc(envs, func(a, b views.EnvResults) int { return cmp.Compare(a.Env, b.Env) })
	return envs
}

func durations(chains []flake.Chain) *views.Durations {
	var passes []float64
	for _, chain := range chains {
		if s := seconds(chain); s != nil && chain.Outcome == flake.Passed {
			passes = append(passes, *s)
		}
	}
	if slices.Sort(passes); len(passes) == 0 {
		return nil
	}
	return &views.Durations{Median: stat.Quantile(0.5, stat.Empirical, passes, nil), P95: stat.Quantile(0.95, stat.Empirical, passes, nil)}
}

// errorExamples gives the window's one test's latest few errors as a viewpoint sees them, and then those of other branches.
func errorExamples(ctx context.Context, v evidence.Viewpoint, w *flake.Window) ([]views.ErrorExample, error) {
	const few = 5
	var own, others []*views.ErrorExample
	wanted := map[int64][]*flake.Example{}
	for _, chain := range slices.Backward(w.FailuresOf(&w.Histories[0])) {
		failure, ok := chain.LastFailure()
		run, list, place := w.Runs[chain.Run], &own, ""
		if !v.Sees(w, chain) {
			if list, place = &others, run.Topic(w.DefaultBranch); run.Dirty {
				place = "uncommitted changes"
			}
		}
		i := slices.IndexFunc(*list, func(e *views.ErrorExample) bool { return e.Signature == failure.Signature && e.Elsewhere == place })
		if ok && i >= 0 {
			(*list)[i].Failures++
		} else if ok && len(*list) < few {
			e := &views.ErrorExample{Example: flake.Example{Signature: failure.Signature, Run: run.ID, Env: chain.Env}, Failures: 1, LastSeen: run.StartedAt, Elsewhere: place}
			*list, wanted[failure.Text] = append(*list, e), append(wanted[failure.Text], &e.Example)
		}
	}
	err := v.ReadTexts(ctx, wanted)
	examples := []views.ErrorExample{}
	for _, e := range slices.Concat(own, others) {
		examples = append(examples, *e)
	}
	return examples, err
}

// blockedIn returns a failure of a test in a run that the gate would not excuse now, if there is one.
func blockedIn(ctx context.Context, project store.Project, run, test string, now time.Time) (*views.BlockedFailure, error) {
	_, answer, err := judgeRun(ctx, project, run, now)
	if worst, ok := flake.WorstFailures(answer.Failures)[test]; ok && worst.Decision != flake.Excused {
		return &views.BlockedFailure{Run: run, Failure: worst}, nil
	}
	return nil, err
}
