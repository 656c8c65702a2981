package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// PeriodLength is how far back a branch's health is measured. A period also has
// at most WindowResults runs, so that a window holds all of its results.
const PeriodLength = 30 * day

// Matrix is a run, and the envs and components that it had.
type Matrix struct {
	flake.Run
	Envs, Components []string
}

// IsHunt reports whether the run is a hunt's, which provokes failures and so says nothing of how CI is doing.
func (m Matrix) IsHunt() bool {
	return strings.HasPrefix(m.ID, flake.HuntEnv+"-") && slices.Equal(m.Envs, []string{flake.HuntEnv})
}

// Measurement is a period, and the same counts taken apart.
type Measurement struct {
	flake.Period
	Fixes []flake.Fix
	// ByRun has a bucket for each run, oldest first.
	ByRun []flake.Bucket
	ByEnv []flake.EnvCounts
}

// Measure counts the failures and flakes in some of a branch's runs, oldest
// first. The window ends with them, and has every test that failed in them.
func Measure(w *flake.Window, topic string, runs []Matrix) Measurement {
	cells, unfixed := failuresByCell(w, topic)
	m := Measurement{Period: flake.Period{From: runs[0].StartedAt, To: last(runs).StartedAt}}
	var total, cellTotal flake.RunCounts
	var failing []map[flake.Test]bool
	byEnv := map[string]*flake.RunCounts{}
	for _, run := range runs {
		var whole flake.RunCounts
		for _, env := range run.Envs {
			counts := cells[[2]string{run.ID, env}]
			if counts.Runs = 1; byEnv[env] == nil {
				byEnv[env] = new(flake.RunCounts)
			}
			byEnv[env].Add(counts)
			whole.Add(counts)
		}
		cellTotal.Add(whole)
		whole.Runs, whole.FailedRuns, whole.FlakyRuns = 1, min(1, whole.FailedRuns), min(1, whole.FlakyRuns)
		total.Add(whole)
		if m.ByRun = append(m.ByRun, flake.Bucket{Start: run.StartedAt, RunCounts: whole}); len(unfixed[run.ID]) > 0 {
			failing = append(failing, unfixed[run.ID])
		}
	}
	for env, counts := range byEnv {
		m.ByEnv = append(m.ByEnv, flake.EnvCounts{Env: env, RunCounts: *counts})
	}
	slices.SortFunc(m.ByEnv, func(a, b flake.EnvCounts) int {
		return cmp.Or(cmp.Compare(b.FailedRuns, a.FailedRuns), cmp.Compare(a.Env, b.Env))
	})

	m.Runs, m.PassedRuns, m.FlakyRuns, m.Failures, m.Flakes = total.Runs, total.Runs-total.FailedRuns, total.FlakyRuns, total.Failures, total.Flakes
	m.Cells, m.PassedCells = cellTotal.Runs, cellTotal.Runs-cellTotal.FailedRuns
	m.FlakyShare = float64(m.Flakes) / float64(max(1, m.Failures))
	m.CellPassRate, m.RunPassRate = float64(m.PassedCells)/float64(m.Cells), float64(m.PassedRuns)/float64(m.Runs)
	if cellTotal.FailedRuns > 0 {
		m.Multiplier = float64(total.FailedRuns*m.Cells) / float64(cellTotal.FailedRuns*m.Runs)
	}
	m.Fixes = fixes(failing)
	return m
}

// failuresByCell counts a window's failures by run id and env. It also returns, by run
// id, the tests that failed in the end and have yet to be fixed.
func failuresByCell(w *flake.Window, topic string) (map[[2]string]flake.RunCounts, map[string]map[flake.Test]bool) {
	cells, unfixed := map[[2]string]flake.RunCounts{}, map[string]map[flake.Test]bool{}
	var mu sync.Mutex
	mapHistories(w, func(h *flake.History) struct{} {
		j := judge(w, h, topic)
		flakes := j.flakes()
		mu.Lock()
		defer mu.Unlock()
		for _, p := range filter(j.timeline.all, point.hasFailure) {
			key := [2]string{p.run.ID, p.Env}
			counts := cells[key]
			if counts.Failures++; flakes[p.Chain] {
				counts.Flakes, counts.FlakyRuns = counts.Flakes+1, 1
			}
			if p.Outcome == flake.Failed {
				counts.FailedRuns = 1
			}
			if cells[key] = counts; p.Outcome == flake.Failed && j.NeedsAttention() {
				if unfixed[p.run.ID] == nil {
					unfixed[p.run.ID] = map[flake.Test]bool{}
				}
				unfixed[p.run.ID][j.Test] = true
			}
		}
		return struct{}{}
	})
	return cells, unfixed
}

// Trend sums buckets, oldest first, into steps of some UTC days, leaving none out.
// Steps of seven start on Mondays, as Go's time does.
func Trend(buckets []flake.Bucket, days int) []flake.Bucket {
	step, trend := time.Duration(days)*day, []flake.Bucket{}
	for _, b := range buckets {
		start := b.Start.UTC().Truncate(step)
		if len(trend) == 0 {
			trend = append(trend, flake.Bucket{Start: start})
		}
		for last(trend).Start.Before(start) {
			trend = append(trend, flake.Bucket{Start: last(trend).Start.Add(step)})
		}
		trend[len(trend)-1].Add(b.RunCounts)
	}
	return trend
}

// flakes are the failures that the verdict takes for flakes, even those that have not ended.
func (j *judgement) flakes() map[*flake.Chain]bool {
	flakes := map[*flake.Chain]bool{}
	if !j.record.established() {
		return flakes
	}
	for _, p := range j.record.flakes {
		flakes[p.Chain] = true
	}
	for _, s := range j.open {
		for _, p := range s.failures {
			flakes[p.Chain] = j.Verdict == flake.Flaky && j.record.knows(p)
		}
	}
	return flakes
}

// fixes picks tests one by one until most failed runs would be green. The best
// set is too costly to find, so each pick is the test with the largest stake in
// the runs that are left, where a run's tests share it equally.
func fixes(runs []map[flake.Test]bool) []flake.Fix {
	const most = 10
	picked := []flake.Fix{}
	for greened := 0; 2*greened <= len(runs) && greened < len(runs) && len(picked) < most; {
		stakes := map[flake.Test]float64{}
		for _, tests := range runs {
			for test := range tests {
				stakes[test] += 1 / float64(len(tests))
			}
		}
		best := slices.MinFunc(slices.Collect(maps.Keys(stakes)), func(a, b flake.Test) int { return cmp.Or(cmp.Compare(stakes[b], stakes[a]), a.Compare(b)) })
		for _, tests := range runs {
			if tests[best] && len(tests) == 1 {
				greened++
			}
			delete(tests, best)
		}
		picked = append(picked, flake.Fix{Test: best, RunsGreened: greened})
	}
	// A last pick that greens nothing more is no help.
	for n := len(picked); n > 0 && (picked[n-1].RunsGreened == 0 || n > 1 && picked[n-1].RunsGreened == picked[n-2].RunsGreened); n-- {
		picked = picked[:n-1]
	}
	return picked
}
