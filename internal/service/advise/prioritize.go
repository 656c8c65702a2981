package advise

import (
	"context"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/ranking"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Prioritize ranks the tests: what blocks the run first, and then by a model's
// chance that the failure lasts, or else by rules.
func (s *Service) Prioritize(ctx context.Context, inv store.Investigation) (investigation.Stage, error) {
	a, err := s.advising(ctx, inv)
	if err != nil {
		return investigation.Stage{}, err
	}
	stage := investigation.Stage{Name: investigation.StagePrioritize}
	if len(a.Tests) == 0 {
		return s.skip(ctx, inv, stage, setback{investigation.NothingToDo, "There is no test"}, "Nothing was ranked.")
	}
	var chances map[string]float64
	b := permit(a.org.AIPolicy, settings.TabPFN, s.Ranker != nil, "TABPFN_API_KEY")
	if b == (setback{}) {
		if chances, b, err = s.chancesOfLasting(ctx, inv, &stage); err != nil {
			return investigation.Stage{}, err
		}
	}

	worst := flake.WorstFailures(a.Failures)
	ranked := ranking.ByChance(a.Tests, worst, chances)
	var out store.Output
	for i, f := range ranked {
		why := fmt.Sprintf("%s; failed in %d of %s", f.Verdict, f.Failures, flake.Plural(f.Results, "result"))
		if failure, ok := worst[f.ID]; ok {
			why = fmt.Sprintf("%s; %s", failure.Decision, why)
		}
		if chance, ok := chances[f.ID]; ok {
			why += fmt.Sprintf("; TabPFN gives it a %.0f%% chance of failing %d more times in a row", 100*chance, ranking.LastingResults)
		}
		out.Priorities = append(out.Priorities, investigation.Priority{Rank: i + 1, Test: f.ID, Why: why})
	}
	outcome := fmt.Sprintf("ranked %s. First: %s.", flake.Plural(len(ranked), "test"), flake.Clip(ranked[0].String(), 200))
	if b != (setback{}) {
		return s.save(ctx, inv, b.end(stage, investigation.StageFallback, "Rules %s", outcome), out)
	}
	return s.save(ctx, inv, done(stage, "Decisions and then TabPFN %s", outcome), out)
}

// chancesOfLasting has the model learn from the project's history as it stood at
// the run, and returns its answer by test id.
func (s *Service) chancesOfLasting(ctx context.Context, inv store.Investigation, stage *investigation.Stage) (map[string]float64, setback, error) {
	w, err := inv.Evidence(ctx)
	if err != nil {
		return nil, setback{}, err
	}
	ids, rows := rowsOfRun(w, inv.Run)
	if len(rows) < 2 {
		return nil, setback{investigation.NothingToDo, "There is no order for a model to find"}, nil
	}
	failed, err := inv.Snapshot.FailedInWindow(ctx, w.AsOf)
	if err != nil {
		return nil, setback{}, err
	}
	slices.SortFunc(failed, store.CompareTests)
	past, err := inv.Snapshot.Window(ctx, failed, w.AsOf, store.Outcomes)
	if err != nil {
		return nil, setback{}, err
	}
	train, labels, enough := ranking.Training(past)
	if !enough {
		return nil, setback{investigation.InsufficientHistory, "The project has too few failures that lasted, or that did not, for a model to learn from"}, nil
	}

	stage.Provider = settings.TabPFN
	if err := inv.NoteCall(ctx, *stage); err != nil {
		return nil, setback{}, err
	}
	predicted, err := s.Ranker.Predict(ctx, train, labels, rows)
	if err != nil {
		b, err := setbackOf(err)
		return nil, b, err
	}
	chances := map[string]float64{}
	for i, id := range ids {
		chances[id] = predicted[i]
	}
	return chances, setback{}, nil
}

// rowsOfRun returns the features of each test's failure in a run.
func rowsOfRun(w *flake.Window, runID string) (ids []string, rows [][]float64) {
	run := slices.IndexFunc(w.Runs, func(r flake.Run) bool { return r.ID == runID })
	for i := 0; run >= 0 && i < len(w.Histories); i++ {
		for _, row := range ranking.Rows(w, &w.Histories[i], w.Runs[run].Topic(w.DefaultBranch)) {
			if row.Run == run {
				ids, rows = append(ids, w.Histories[i].Test.ID), append(rows, row.Features)
			}
		}
	}
	return ids, rows
}
