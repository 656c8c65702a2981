package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// PeriodLength is how far back a branch's health is measured. A period also has
// at most WindowResults runs, so that a window holds all of its results.
const PeriodLength = 30 * day

// Matrix is a run, and how many envs it had.
type Matrix struct {
	flake.Run
	Envs int
}

// Measure counts the failures and flakes in some of a branch's runs, oldest
// first. The window ends with them, and has every test that failed in them.
func Measure(w *flake.Window, topic string, runs []Matrix) (flake.Period, []flake.Fix) {
	period := flake.Period{From: runs[0].StartedAt, To: last(runs).StartedAt, Runs: len(runs)}
	wanted := map[string]bool{}
	for _, run := range runs {
		wanted[run.ID] = true
		period.Cells += run.Envs
	}

	failedCells, flakyRuns, failedRuns := map[cell]bool{}, map[int]bool{}, map[int]map[flake.Test]bool{}
	for i := range w.Histories {
		j := judge(w, &w.Histories[i], topic)
		flakes := j.flakes()
		for _, p := range j.timeline.all {
			if !wanted[p.run.ID] || !p.hasFailure() {
				continue
			}
			period.Failures++
			if flakes[p.Chain] {
				period.Flakes++
				flakyRuns[p.Run] = true
			}
			if p.Outcome != flake.Failed {
				continue
			}
			if failedCells[cell{p.Run, p.Env}] = true; failedRuns[p.Run] == nil {
				failedRuns[p.Run] = map[flake.Test]bool{}
			}
			if j.Verdict != flake.Stable && !j.Has(flake.Retired) { // or there is nothing left to fix
				failedRuns[p.Run][j.Test] = true
			}
		}
	}

	period.PassedRuns, period.PassedCells, period.FlakyRuns = period.Runs-len(failedRuns), period.Cells-len(failedCells), len(flakyRuns)
	period.FlakyShare = float64(period.Flakes) / float64(max(1, period.Failures))
	period.CellPassRate, period.RunPassRate = float64(period.PassedCells)/float64(period.Cells), float64(period.PassedRuns)/float64(period.Runs)
	if len(failedCells) > 0 {
		period.Multiplier = float64(len(failedRuns)*period.Cells) / float64(len(failedCells)*period.Runs)
	}
	var failing []map[flake.Test]bool
	for _, run := range slices.Sorted(maps.Keys(failedRuns)) {
		if len(failedRuns[run]) > 0 {
			failing = append(failing, failedRuns[run])
		}
	}
	return period, fixes(failing)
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
			flakes[p.Chain] = j.Verdict == flake.Flaky && j.record.knows(p.signature())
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
