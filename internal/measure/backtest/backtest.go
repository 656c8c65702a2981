// Package backtest replays a history through the rules, in memory, to show what
// they would have decided at the time.
package backtest

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
)

// Options say how to replay.
type Options struct {
	// DefaultBranch, if empty, is found as it is for a project.
	DefaultBranch string
	// PerJob lets each env see only those of its run that were uploaded before it,
	// as when each job decides for itself.
	PerJob bool
	// Progress is told how many runs are done. It is called from several goroutines.
	Progress func(done int)
}

// Run is the decisions on one run's failures.
type Run struct {
	ID       string
	Failures []flake.Failure
}

// Replay decides every failure in uploads, which are in time order. A decision
// uses its own run and earlier ones, and nothing later.
func Replay(ctx context.Context, uploads []flake.Upload, options Options) ([]Run, error) {
	m := Remember(uploads, options.DefaultBranch)
	runs := make([]Run, len(m.runs))
	var done atomic.Int64
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range runs {
		workers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			runs[i] = Run{ID: m.runs[i].ID, Failures: m.decide(i, options.PerJob)}
			options.Progress(int(done.Add(1)))
			return nil
		})
	}
	return runs, workers.Wait()
}

func (m *Memory) decide(run int, perJob bool) []flake.Failure {
	whole := m.Window(run)
	if !perJob {
		return rules.Decide(whole, m.runs[run].ID)
	}
	var failures []flake.Failure
	for i, env := range m.envs[run] {
		w := *whole
		w.Histories = nil
		w.Related = slices.Concat(whole.Related, whole.Histories) // only their past is read
		for _, h := range whole.Histories {
			if slices.ContainsFunc(h.Chains[flake.From(h.Chains, run):], func(c flake.Chain) bool { return c.Env == env && c.Links != nil }) {
				h.Chains = slices.DeleteFunc(slices.Clone(h.Chains), func(c flake.Chain) bool { return c.Run == run && !slices.Contains(m.envs[run][:i+1], c.Env) })
				w.Histories = append(w.Histories, h)
			}
		}
		for _, f := range rules.Decide(&w, m.runs[run].ID) {
			if f.Env == env {
				failures = append(failures, f)
			}
		}
	}
	return failures
}

// Summary tells a team what the rules would have done for them.
type Summary struct {
	Rules   string `json:"rules"`
	Runs    int    `json:"runs"`
	RedRuns int    `json:"red_runs"`
	// ExcusedRuns are the red runs in which every failure was excused.
	ExcusedRuns int `json:"excused_runs"`
	Failures    int `json:"failures"`
	// Decisions are worst first, and then commonest first.
	Decisions []Tally `json:"decisions"`
}

// Tally counts the failures that were decided alike.
type Tally struct {
	Decision flake.Decision `json:"decision"`
	Reason   string         `json:"reason"`
	Failures int            `json:"failures"`
}

// Summarise counts a replay's decisions.
func Summarise(runs []Run) Summary {
	s := Summary{Rules: rules.Version, Runs: len(runs), Decisions: []Tally{}}
	for _, run := range runs {
		if len(run.Failures) == 0 {
			continue
		}
		s.RedRuns++
		if !slices.ContainsFunc(run.Failures, func(f flake.Failure) bool { return f.Decision != flake.Excused }) {
			s.ExcusedRuns++
		}
		for _, f := range run.Failures {
			i := slices.IndexFunc(s.Decisions, func(t Tally) bool { return t.Decision == f.Decision && t.Reason == f.Reason })
			if i < 0 {
				i, s.Decisions = len(s.Decisions), append(s.Decisions, Tally{Decision: f.Decision, Reason: f.Reason})
			}
			s.Decisions[i].Failures++
			s.Failures++
		}
	}
	slices.SortStableFunc(s.Decisions, func(a, b Tally) int {
		if a.Decision != b.Decision {
			return a.Decision.Compare(b.Decision)
		}
		return b.Failures - a.Failures
	})
	return s
}
