// Package ranking turns failures into rows of numbers, for a model that learns
// which of them last. A row uses only its own run and earlier ones.
package ranking

import (
	"cmp"
	"context"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Model learns from labelled rows, and gives each of some others its chance of being true.
type Model interface {
	Predict(ctx context.Context, train [][]float64, labels []bool, rows [][]float64) ([]float64, error)
}

// LastingResults is how many more times in a row a failure must recur, in one of
// its envs, to have lasted.
const LastingResults = 2

// Row is one test's failure in one run.
type Row struct {
	Run      int // an index into the window's runs
	Features []float64
	// Lasted is the label, if the window goes on long enough for it to be Known.
	Lasted, Known bool
}

// Streak is the most failures in a row that the test has had in any env, this one included.
func (r Row) Streak() float64 { return r.Features[0] }

// Rows returns a row for each run in which a test had a failed attempt, on the
// default branch or on one topic branch, oldest first.
func Rows(w *flake.Window, h *flake.History, topic string) []Row {
	chains := slices.DeleteFunc(slices.Clone(w.ChainsOf(h)), func(c flake.Chain) bool {
		on := w.Runs[c.Run].Topic(w.DefaultBranch)
		return on != "" && on != topic || !c.Outcome.IsPass() && c.Outcome != flake.Failed
	})
	var rows []Row
	p := past{streaks: map[string]int{}, errors: map[string]int{}, lastError: map[string]string{}}
	for len(chains) > 0 {
		n := 1
		for n < len(chains) && chains[n].Run == chains[0].Run {
			n++
		}
		run, later := chains[:n], chains[n:]
		if slices.ContainsFunc(run, func(c flake.Chain) bool { return c.Links != nil }) {
			row := Row{Run: run[0].Run, Features: p.features(h.Test, run)}
			row.Lasted, row.Known = lasted(run, later)
			rows = append(rows, row)
		}
		p.add(run)
		chains = later
	}
	return rows
}

// past counts a test's results before a run.
type past struct {
	results, failures, recoveries int
	// ended counts the streaks that a pass ended, and endedLength their failures.
	ended, endedLength int
	streaks            map[string]int    // those that have not, by env
	errors             map[string]int    // ended streaks and recoveries, by signature
	lastError          map[string]string // by env
	cleanRuns          int
}

func (p *past) add(run []flake.Chain) {
	p.cleanRuns++
	for _, c := range run {
		p.results++
		if failure, ok := c.LastFailure(); ok {
			p.lastError[c.Env], p.cleanRuns = failure.Signature, 0
		}
		switch {
		case c.Outcome == flake.Failed:
			p.failures++
			p.streaks[c.Env]++
			continue
		case c.Outcome == flake.Recovered:
			p.recoveries++
			p.errors[p.lastError[c.Env]]++
		case p.streaks[c.Env] > 0:
			p.ended, p.endedLength = p.ended+1, p.endedLength+p.streaks[c.Env]
			p.errors[p.lastError[c.Env]]++
		}
		p.streaks[c.Env] = 0
	}
}

func (p *past) features(test flake.Test, run []flake.Chain) []float64 {
	var failing, streak, peers, familiar, runError int
	for _, c := range run {
		if failure, ok := c.LastFailure(); ok {
			peers, familiar = max(peers, failure.Peers), max(familiar, p.errors[failure.Signature])
		}
		if c.Outcome == flake.Failed {
			failing, streak = failing+1, max(streak, p.streaks[c.Env]+1)
		}
	}
	if test.RunError {
		runError = 1
	}
	ratio := func(a, b int) float64 { return float64(a) / float64(max(b, 1)) }
	return []float64{
		float64(streak), float64(failing), ratio(failing, len(run)), float64(peers), float64(familiar), float64(runError),
		float64(p.results), ratio(p.failures, p.results), ratio(p.recoveries, p.results), float64(p.ended), ratio(p.endedLength, p.ended), float64(p.cleanRuns),
	}
}

// lasted looks at what came next in the envs in which a run failed.
func lasted(run, later []flake.Chain) (lasted, known bool) {
	recurred := map[string]int{}
	for _, c := range run {
		if c.Outcome == flake.Failed {
			recurred[c.Env] = 0
		}
	}
	for _, c := range later {
		times, waiting := recurred[c.Env]
		switch {
		case len(recurred) == 0:
			return false, true
		case !waiting:
		case c.Outcome != flake.Failed:
			delete(recurred, c.Env)
		case times+1 == LastingResults:
			return true, true
		default:
			recurred[c.Env]++
		}
	}
	return false, len(recurred) == 0
}

// Training returns the newest rows of a window's default branch whose labels are
// known. It reports false if they are too few to learn from.
func Training(w *flake.Window) (features [][]float64, labels []bool, ok bool) {
	const most, fewestOfEach = 2000, 10
	var rows []Row
	for i := range w.Histories {
		rows = append(rows, slices.DeleteFunc(Rows(w, &w.Histories[i], ""), func(r Row) bool { return !r.Known || w.Runs[r.Run].Dirty })...)
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(b.Run, a.Run) })
	lasting := 0
	for _, row := range rows[:min(most, len(rows))] {
		if features, labels = append(features, row.Features), append(labels, row.Lasted); row.Lasted {
			lasting++
		}
	}
	return features, labels, min(lasting, len(labels)-lasting) >= fewestOfEach
}

// ByRules orders findings by their worst decision, and then by what best foretells that a
// failure lasts: for how long it has, and in how many envs. Otherwise they keep their order.
func ByRules(findings []flake.Finding, worst map[string]flake.Failure) []flake.Finding {
	return flake.BlockingFirst(slices.SortedStableFunc(slices.Values(findings), func(a, b flake.Finding) int {
		return cmp.Or(b.InARow-a.InARow, len(b.FailingEnvs)-len(a.FailingEnvs))
	}), worst)
}

// ByChance orders findings by their worst decision, which no model overrules, then by
// the chance of each test id that its failure lasts, and then by rules.
func ByChance(findings []flake.Finding, worst map[string]flake.Failure, chances map[string]float64) []flake.Finding {
	likeliest := slices.SortedStableFunc(slices.Values(ByRules(findings, worst)), func(a, b flake.Finding) int { return cmp.Compare(chances[b.ID], chances[a.ID]) })
	return flake.BlockingFirst(likeliest, worst)
}
