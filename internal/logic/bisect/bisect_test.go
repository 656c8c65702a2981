package bisect

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

// world is 64 commits after a good one, of which one changes a test's failure rate.
type world struct {
	before, after float64
	culprit       int
	unrunnable    []int
}

func (w world) search(random *rand.Rand) (Search, flake.BisectOutcome) {
	s := make(Search, 65)
	for {
		next, ended := s.Step(Limits{Runs: 1000, Passes: 60})
		if ended != "" {
			return s, ended
		}
		rate := w.before
		if next >= w.culprit {
			rate = w.after
		}
		if s[next].Unrunnable = slices.Contains(w.unrunnable, next); s[next].Unrunnable {
			continue
		}
		if s[next].Runs++; random.Float64() < rate {
			s[next].Failures++
		}
	}
}

// simulate has each commit be the culprit in turn, and returns the share of right answers and the mean runs.
func simulate(before, after float64, searches int) (right, runs float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range searches {
		w := world{before: before, after: after, culprit: 1 + i%64}
		s, outcome := w.search(random)
		if outcome == flake.CulpritFound && s.Believe().Last == w.culprit {
			right++
		}
		n, _ := s.Total()
		runs += float64(n)
	}
	return right / float64(searches), runs / float64(searches)
}

var changes = []struct {
	name          string
	before, after float64
	mostRuns      float64
}{{"0 to 100", 0, 1, 15}, {"20 to 100", 0.2, 1, 25}, {"0 to 20", 0, 0.2, 160}, {"5 to 40", 0.05, 0.4, 120}}

func TestTheCulpritIsFoundThroughFlakes(t *testing.T) {
	for _, c := range changes {
		if right, runs := simulate(c.before, c.after, 128); right < 0.96 || runs > c.mostRuns {
			t.Errorf("%s: right in %.3f, after %.1f runs", c.name, right, runs)
		}
	}
}

func BenchmarkSimulation(b *testing.B) {
	for _, c := range changes {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				right, runs := simulate(c.before, c.after, 3200)
				b.ReportMetric(100*right, "%right")
				b.ReportMetric(runs, "runs")
			}
		})
	}
}

// BenchmarkNoChange has a test that fails 20% of runs on every commit.
func BenchmarkNoChange(b *testing.B) {
	const searches = 1000
	for b.Loop() {
		random, blamed, runs := rand.New(rand.NewPCG(1, 2)), 0, 0
		for range searches {
			s, outcome := world{before: 0.2, after: 0.2}.search(random)
			if outcome == flake.CulpritFound {
				blamed++
			}
			n, _ := s.Total()
			runs += n
		}
		b.ReportMetric(100*float64(blamed)/searches, "%blamed")
		b.ReportMetric(float64(runs)/searches, "runs")
	}
}

func TestNoCommitIsBlamedWithoutGrounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		world
		want flake.BisectOutcome
	}{
		{world{1, 1, 9, nil}, flake.EnvironmentChanged},
		{world{0.3, 0.3, 9, nil}, flake.FailsAlike},
		{world{0, 0, 9, nil}, flake.NeverFailed},
		{world{0, 1, 9, []int{0, 1, 2, 3}}, flake.CulpritFound},
		{world{0, 1, 2, []int{0, 1, 2, 3}}, flake.CannotRun},
		{world{0, 1, 9, []int{64}}, flake.CannotRun},
		{world{0, 1, 9, []int{8, 9, 10}}, flake.SeveralSuspects},
		{world{0, 1, 9, []int{7, 10, 16, 32}}, flake.CulpritFound},
	} {
		for range 10 {
			s, got := c.search(random)
			if b := s.Believe(); got != c.want || got == flake.SeveralSuspects && (b.First != 8 || b.Last != 11) || got == flake.CulpritFound && b.Last != 9 {
				t.Fatalf("%+v: got %s, with %+v", c, got, b)
			}
		}
	}
}

func TestOneCommitCanOnlyShowAChangedEnvironment(t *testing.T) {
	for tally, want := range map[Tally]flake.BisectOutcome{{Runs: 1, Failures: 1}: "", {Runs: 5, Failures: 5}: flake.EnvironmentChanged, {Runs: 9}: "", {Runs: 10}: flake.NeverFailed} {
		if _, got := (Search{tally}).Step(Limits{Runs: 100, Passes: 10}); got != want {
			t.Errorf("%+v: got %q, want %q", tally, got, want)
		}
	}
}
