// Package eval measures the advisory stages, so that a change of prompt or model
// can be judged.
package eval

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/ranking"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/measure/backtest"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// RankingResult says how well each ranking puts the failures that last first.
type RankingResult struct {
	SplitAt time.Time `json:"split_at"`
	// TrainingRows are from before the split, with labels that were known by then.
	TrainingRows int `json:"training_rows"`
	// Runs are those from the split on that have both lasting and passing failures.
	Runs     int            `json:"runs"`
	Rankings []RankingScore `json:"rankings"`
	// NoModel says why there is no score for the model, if there is none.
	NoModel string `json:"no_model,omitempty"`
}

// RankingScore is one ranking's mean over the runs.
type RankingScore struct {
	Name string `json:"name"`
	// Pairs is the share of pairs, of a lasting failure and another, that are in that order.
	Pairs float64 `json:"pairs"`
	// First is the share of runs in which the first failure lasted.
	First float64 `json:"first"`
}

// redRun is a run's failures whose labels are known, as they were judged at the time.
type redRun struct {
	findings []flake.Finding // worst first
	worst    map[string]flake.Failure
	rows     map[string]ranking.Row // by test id
}

// Ranking replays a history. The model, which may be nil, learns from the first 70%
// of its runs, and every ranking is scored on the rest.
func Ranking(ctx context.Context, uploads []flake.Upload, model ranking.Model, progress func(done, total int)) (RankingResult, error) {
	history := backtest.Remember(uploads, "")
	total := len(history.Runs())
	split := total * 7 / 10
	result := RankingResult{SplitAt: history.Runs()[split].StartedAt, Rankings: []RankingScore{}}

	var runs []redRun
	labelled := rowsByRun(history.Everything(total - 1))
	for i := split; i < total; i++ {
		if err := ctx.Err(); err != nil {
			return result, err
		}
		if run, ok := judgeRun(history, i, labelled[i]); ok {
			runs = append(runs, run)
		}
		progress(i-split+1, total-split)
	}
	if result.Runs = len(runs); len(runs) == 0 {
		return result, nil
	}
	result.Rankings = append(result.Rankings,
		score("failure_count", runs, func(_ int, r redRun) []flake.Finding {
			return slices.SortedFunc(slices.Values(r.findings), func(a, b flake.Finding) int { return cmp.Or(cmp.Compare(b.Failures, a.Failures), a.Compare(b.Test)) })
		}),
		score("streak", runs, func(_ int, r redRun) []flake.Finding {
			return slices.SortedFunc(slices.Values(r.findings), func(a, b flake.Finding) int {
				return cmp.Or(cmp.Compare(r.rows[b.ID].Streak(), r.rows[a.ID].Streak()), a.Compare(b.Test))
			})
		}),
		score("rules", runs, func(_ int, r redRun) []flake.Finding { return ranking.ByRules(r.findings, r.worst) }),
	)

	train, labels, enough := ranking.Training(history.Everything(max(split-1, 0)))
	switch result.TrainingRows = len(train); {
	case model == nil:
		result.NoModel = "TABPFN_API_KEY is not set"
	case !enough:
		result.NoModel = "too few failures before the split to learn from"
	default:
		chances, err := predict(ctx, model, train, labels, runs)
		if err != nil {
			return result, err
		}
		result.Rankings = append(result.Rankings, score(settings.TabPFN, runs, func(i int, r redRun) []flake.Finding { return ranking.ByChance(r.findings, r.worst, chances[i]) }))
	}
	return result, nil
}

func rowsByRun(w *flake.Window) map[int]map[string]ranking.Row {
	byRun := map[int]map[string]ranking.Row{}
	for i, h := range w.Histories {
		for _, row := range ranking.Rows(w, &w.Histories[i], "") {
			if byRun[row.Run] == nil {
				byRun[row.Run] = map[string]ranking.Row{}
			}
			byRun[row.Run][h.Test.ID] = row
		}
	}
	return byRun
}

// judgeRun judges a run from the window that it had, and keeps the failures that
// hindsight has labelled. It reports false if there is no order to get right.
func judgeRun(history *backtest.Memory, index int, labelled map[string]ranking.Row) (redRun, bool) {
	labels := map[bool]bool{}
	for _, row := range labelled {
		if row.Known {
			labels[row.Lasted] = true
		}
	}
	if len(labels) < 2 {
		return redRun{}, false
	}
	w := history.Window(index)
	run := redRun{worst: flake.WorstFailures(rules.Decide(w, w.Runs[index].ID)), rows: labelled}
	run.findings = slices.DeleteFunc(rules.Judge(w, ""), func(f flake.Finding) bool { return !labelled[f.ID].Known })
	slices.SortFunc(run.findings, rules.WorstFirst)
	return run, true
}

// predict returns each run's chances by test id, from one call.
func predict(ctx context.Context, model ranking.Model, train [][]float64, labels []bool, runs []redRun) ([]map[string]float64, error) {
	var rows [][]float64
	for _, run := range runs {
		for _, f := range run.findings {
			rows = append(rows, run.rows[f.ID].Features)
		}
	}
	all, err := model.Predict(ctx, train, labels, rows)
	if err != nil {
		return nil, err
	}
	chances := make([]map[string]float64, len(runs))
	for i, run := range runs {
		chances[i] = map[string]float64{}
		for _, f := range run.findings {
			chances[i][f.ID], all = all[0], all[1:]
		}
	}
	return chances, nil
}

func score(name string, runs []redRun, order func(int, redRun) []flake.Finding) RankingScore {
	s := RankingScore{Name: name}
	for i, run := range runs {
		ranked := order(i, run)
		lasting, inOrder := 0, 0
		for _, f := range ranked {
			if run.rows[f.ID].Lasted {
				lasting++
			} else {
				inOrder += lasting
			}
		}
		s.Pairs += float64(inOrder) / float64(lasting*(len(ranked)-lasting))
		if run.rows[ranked[0].ID].Lasted {
			s.First++
		}
	}
	s.Pairs, s.First = s.Pairs/float64(len(runs)), s.First/float64(len(runs))
	return s
}
