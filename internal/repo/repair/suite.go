package repair

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// suiteRuns counts how each test has done in runs of the whole suite, in its usual order.
type suiteRuns struct {
	Units            []Unit
	Runs             int
	Took             time.Duration // the last
	Passes, Failures map[string]int
	// outputs has that of each test's last failure.
	outputs map[string]string
}

const suiteNote = "suite.json"

// runSuite adds a run of a commit to its counts.
func (v *verification) runSuite(ctx context.Context, commit string, s *suiteRuns) (err error) {
	if err := v.use(ctx, commit); err != nil {
		return err
	}
	if s.Runs == 0 {
		if s.Units, _, err = v.list(ctx); err != nil {
			return err
		}
		s.Passes, s.Failures = map[string]int{}, map[string]int{}
	}
	start := time.Now()
	outcome, err := v.run(ctx, TestRun{Units: s.Units, Seed: v.FirstSeed + int64(s.Runs)})
	if s.Runs, s.Took = s.Runs+1, time.Since(start); s.outputs == nil {
		s.outputs = map[string]string{}
	}
	seen := map[string]bool{}
	for _, r := range outcome.Results {
		if id := r.Test.ID(); seen[id] {
			continue
		} else if seen[id] = true; r.Failed {
			s.Failures[id]++
			s.outputs[id] = r.Output
		} else {
			s.Passes[id]++
		}
	}
	return err
}

// suiteHolds compares the suite with the patch and without. Other tests may be flaky
// too, so it runs both again for as long as a difference could be chance.
func (v *verification) suiteHolds(ctx context.Context) (finding, error) {
	// A test that flakes evenly fails all of one side's runs and none of the other's
	// once in 1,000 at plainRuns, and once in ten million at mostSuiteRuns.
	const plainRuns, mostSuiteRuns = 5, 12
	var d Detection
	var before, after suiteRuns
	if err := loadNote(v.Workspace, detectionNote, &d); err != nil {
		return finding{}, err
	}
	if err := loadNote(v.Workspace, suiteNote, &before); err != nil {
		return finding{}, err
	}
	defer v.setTimeout(v.Suite) // which may be that of only some packages
	baseline := func() error {
		if err := v.runSuite(ctx, v.Base, &before); err != nil {
			return err
		}
		v.setTimeout(before.Took)
		return saveNote(v.Workspace, suiteNote, before)
	}
	if v.setTimeout(before.Took); before.Runs == 0 {
		if err := baseline(); err != nil {
			return finding{}, err
		}
	}
	flaked := func(id string) bool { return before.Failures[id] > 0 || d.EverFailed[id] }
	// differs reports whether a test does worse with the patch, as far as the runs go.
	differs := func(id string) bool {
		switch ran := after.Passes[id] + after.Failures[id]; {
		case ran == 0:
			return before.Passes[id]+before.Failures[id] == before.Runs // or else its name varies
		case after.Failures[id] == 0:
			return false
		case after.Passes[id] == 0:
			return before.Passes[id] > 0 || before.Failures[id] == 0
		default:
			return !flaked(id)
		}
	}

	var worse []string
	for deadline := time.Now().Add(v.budget); ; {
		if err := v.runSuite(ctx, v.patch, &after); err != nil {
			return finding{}, err
		}
		// Other tests may fail by chance, but not this one: its reproducers have missed a cause.
		if id := v.Test.ID(); after.Failures[id] > 0 {
			return failed(repairs.StillFlaky, after.outputs[id], "With the patch it failed in a run of the whole suite.")
		}
		// A test that has failed its few runs without the patch may still be one that can pass.
		for before.Runs < plainRuns && slices.ContainsFunc(slices.Collect(maps.Keys(after.Failures)), func(id string) bool {
			return after.Passes[id]+before.Passes[id] == 0 && before.Failures[id] > 0
		}) {
			if err := baseline(); err != nil {
				return finding{}, err
			}
		}
		// Where another test is known to flake, more runs without the patch would settle nothing yet.
		for before.Runs < after.Runs && slices.ContainsFunc(worse, func(id string) bool { return differs(id) && (!flaked(id) || after.Runs >= plainRuns) }) {
			if err := baseline(); err != nil {
				return finding{}, err
			}
		}
		if gone := missing(before.Units, after.Units, func(u Unit) string { return u.ID }); len(gone) > 0 {
			return failed(repairs.Regressed, "", "With the patch, the suite no longer has %s.", flake.Some(ids(gone), 3))
		}
		all := slices.Concat(slices.Collect(maps.Keys(before.Passes)), slices.Collect(maps.Keys(before.Failures)), slices.Collect(maps.Keys(after.Failures)))
		worse = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(all, func(id string) bool { return !differs(id) }))))
		plain := slices.ContainsFunc(worse, func(id string) bool { return !flaked(id) && after.Passes[id] == 0 })
		most := mostSuiteRuns
		if slices.ContainsFunc(worse, func(id string) bool { return 3*before.Failures[id] > before.Runs }) { // one that fails so often has long streaks by chance
			most *= 2
		}
		if len(worse) == 0 || after.Runs >= most || plain && after.Runs >= plainRuns || after.Runs > 1 && time.Now().After(deadline) {
			break
		}
	}

	for _, id := range worse {
		switch failures := after.Failures[id]; {
		case failures == 0:
			return failed(repairs.Regressed, "", "With the patch, %s is skipped or not reached.", id)
		case flaked(id) && after.Runs < mostSuiteRuns && 3*before.Failures[id] > before.Runs: // in so few runs, this is no news
		case flaked(id) && 3*before.Failures[id] > 2*before.Runs: // nor in all of them, by Fisher's test at 0.05
		case failures == 1 || flaked(id) && after.Runs < mostSuiteRuns:
			return failed(repairs.CouldNotVerify, after.outputs[id], "With the patch, %s failed %d of %d runs of the suite, which may be chance; without, %d of %d.", id, failures, after.Runs, before.Failures[id], before.Runs)
		default:
			return failed(repairs.Regressed, after.outputs[id], "With the patch, %s failed %d of %d runs of the suite; without, %d of %d.", id, failures, after.Runs, before.Failures[id], before.Runs)
		}
	}
	return passed("The whole suite of %s has no new failure, and none is gone or skipped.", flake.Plural(len(after.Units), "test"))
}
