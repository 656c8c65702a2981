package repair

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// How many runs a question gets.
const (
	firstRuns = 10 // of a test alone, before anything else is tried
	rateRuns  = 20 // for the rate of one that fails alone
	mostRuns  = 300
	// orderRuns measure a failure that an order brings about, which is usually certain.
	orderRuns = 5
)

// study is the search for what makes one test fail, which fills in its case file. After
// an error it runs nothing more, and its questions get no for an answer.
type study struct {
	*Lab
	*CaseFile
	suspect *Suspect
	// peers are the other units of its process.
	peers      []Unit
	everPassed bool

	ctx      context.Context
	err      error
	deadline time.Time // for runs that only look harder
}

// Reproduce finds out what makes a suspect of the workspace's detection fail, and
// diagnoses it. Budget bounds its search for a rare failure, and for more polluters.
func (l *Lab) Reproduce(ctx context.Context, id string, budget time.Duration) (Flake, error) {
	var d Detection
	if err := loadNote(l.Workspace, detectionNote, &d); err != nil {
		return Flake{}, err
	}
	i := slices.IndexFunc(d.Suspects, func(s *Suspect) bool { return s.Test.ID() == id })
	if i < 0 {
		return Flake{}, lost(id)
	}
	if err := l.use(ctx, l.Base); err != nil {
		return Flake{}, err
	}
	test := d.Suspects[i].Test
	f := &CaseFile{
		Flake: Flake{Test: id, Suite: test.Unit.Suite, Name: test.Unit.Name + test.Subtest, Polluters: []string{}, Diagnoses: []Diagnosis{}},
		Test:  test, FirstSeed: d.FirstSeed, Suite: d.Suite,
	}
	s := &study{Lab: l, CaseFile: f, suspect: d.Suspects[i], peers: d.peers(test.Unit), everPassed: d.EverPassed[id], ctx: ctx, deadline: time.Now().Add(budget)}
	l.setTimeout(d.Suite)
	l.Say("reproducing %s", id)

	s.classify()
	if s.err == nil && len(f.Reproducers) > 0 {
		f.Flake.Diagnoses, s.err = s.diagnose()
	}
	if s.err != nil {
		return Flake{}, s.err
	}
	l.Say("  %s", f.Flake.Why)
	return f.Flake, f.Save(l.Workspace)
}

func (s *study) classify() {
	alone := s.repeat(Tally{TestRun: s.after(nil, Sighting{})}, firstRuns)
	switch {
	case alone.Runs == 0:
		s.conclude(NotReproduced, alone, "It is skipped, or is not reached, when it runs alone.")
	case alone.Failures == alone.Runs && s.brittle(alone):
	case alone.Failures > 0:
		s.failsAlone(alone, false)
	case s.dependsOnOrder():
	default:
		s.lookHarder(alone)
	}
}

// after is the test run of the test after some units, as in a sighting.
func (s *study) after(units []Unit, as Sighting) TestRun {
	return TestRun{Units: append(slices.Clone(units), s.Test.Unit), Seed: as.Seed, Conditions: as.Conditions}
}

// repeat runs a test run until it has been run some times in all.
func (s *study) repeat(t Tally, runs int) Tally {
	for s.err == nil && t.Runs < runs {
		var outcome Outcome
		outcome, s.err = s.run(s.ctx, s.testRun(t, t.Runs))
		results := outcome.of(s.Test)
		if len(results) == 0 {
			break
		}
		if t.Twice && len(results) > 1 {
			results = results[1:]
		}
		t.Runs++
		if i := slices.IndexFunc(results, func(r Result) bool { return r.Failed }); i >= 0 {
			t.Failures, s.Output = t.Failures+1, results[i].Output
		}
	}
	return t
}

func (s *study) fails(t TestRun) bool { return s.repeat(Tally{TestRun: t}, 1).Failures == 1 }

// failsAloneAs reports whether a sighting's seed and conditions are enough, with no other test.
func (s *study) failsAloneAs(sighting Sighting) bool {
	if s.err != nil {
		return false
	}
	var outcome Outcome
	outcome, s.err = s.run(s.ctx, s.after(nil, sighting))
	return outcome.failed(s.Test)
}

func (s *study) passes(t TestRun) bool {
	once := s.repeat(Tally{TestRun: t}, 1)
	return once.Runs == 1 && once.Failures == 0
}

func (s *study) conclude(kind string, t Tally, why string, args ...any) {
	f := &s.Flake
	f.Kind, f.Why, f.Race, f.Load = kind, fmt.Sprintf(why, args...), t.Race, t.Load
	f.Reproduce, f.Failures, f.Runs, f.Rate = s.Command(t.TestRun), t.Failures, t.Runs, float64(t.Failures)/float64(max(t.Runs, 1))
}

// tellingFailures is how many failures give a rate, or put the blame on a condition.
const tellingFailures = 4

// measure runs a test run often enough for its rate, as far as time allows.
func (s *study) measure(t Tally) Tally {
	const most = 3000
	t = s.repeat(t, rateRuns)
	for runs := t.Runs + 1; t.Failures < tellingFailures && runs <= most && s.err == nil && time.Now().Before(s.deadline); runs++ {
		t = s.repeat(t, runs)
	}
	return t
}

// failsAlone blames the tally's conditions only if they have been shown to matter.
func (s *study) failsAlone(t Tally, shown bool) {
	t = s.measure(t)
	if t.Failures == t.Runs && !s.everPassed && t.Conditions == (Conditions{}) {
		s.conclude(AlwaysFails, t, "It fails every time, alone and in the suite.")
		return
	}
	s.Reproducers = append(s.Reproducers, t)
	switch how := t.setting(s.Test); {
	case how == "":
		s.conclude(FailsAlone, t, "It fails by itself.")
	case shown:
		s.conclude(FailsAlone, t, "It fails by itself, but only%s.", how)
	default:
		s.conclude(FailsAlone, t, "It fails by itself. It did so%s, but too seldom to tell whether that matters.", how)
		s.Flake.Race, s.Flake.Load = false, false
	}
}

// blameIfShown gives a tally's conditions the blame only if twice as many runs without them all pass.
// By chance, four failures would all fall in that third of the runs once in 81.
func (s *study) blameIfShown(t, plain Tally) {
	if t = s.measure(t); t.Conditions != plain.Conditions {
		if plain = s.repeat(plain, 2*t.Runs); plain.Failures > 0 {
			t = plain
		}
	}
	s.failsAlone(t, t.Failures >= tellingFailures || strings.Contains(s.Output, "DATA RACE"))
}

// brittle looks for what a test that fails alone must run after.
func (s *study) brittle(alone Tally) bool {
	sighting := s.suspect.Passed
	if sighting == nil { // it may have passed before it first failed
		sighting = &Sighting{Before: s.peers}
	}
	passes := func(units []Unit) bool { return s.passes(s.after(units, *sighting)) }
	if len(sighting.Before) == 0 || !passes(sighting.Before) {
		return false
	}
	needs := shrink(sighting.Before, passes)
	if s.repeat(Tally{TestRun: s.after(needs, *sighting)}, orderRuns).Failures > 0 {
		return false
	}
	s.Culprits, s.Flake.Needs, s.Guards = needs, ids(needs), []TestRun{s.after(needs, *sighting)}
	s.Reproducers = append(s.Reproducers, alone)
	s.conclude(Brittle, alone, "It fails alone, and passes after %s.", flake.Some(s.Flake.Needs, 3))
	return true
}

// lookHarder tries the conditions that the test was seen to fail in, or else all,
// and then goes on with it alone for as long as it may.
func (s *study) lookHarder(plain Tally) {
	tallies := []Tally{plain}
	for _, c := range []Conditions{{Race: true}, {Load: true}, {Race: true, Load: true}} {
		seen := slices.ContainsFunc(s.suspect.Failed, func(f Sighting) bool { return (f.Race || !c.Race) && (f.Load || !c.Load) })
		if seen || len(s.suspect.Failed) == 0 && (!c.Race || s.Abilities().Race) {
			tallies = append(tallies, Tally{TestRun: s.after(nil, Sighting{Conditions: c})})
		}
	}
	for runs := firstRuns; runs <= mostRuns && s.err == nil && (runs == firstRuns || time.Now().Before(s.deadline)); runs += firstRuns {
		for i := range tallies {
			if tallies[i] = s.repeat(tallies[i], runs); tallies[i].Failures == 0 {
				continue
			}
			s.blameIfShown(tallies[i], tallies[0])
			return
		}
	}
	seen := "It did not fail in the suite"
	if len(s.suspect.Failed) > 0 {
		seen = "It failed in the suite, but not reliably after any other test"
	}
	s.conclude(NotReproduced, tallies[0], "%s, nor in %d runs alone, which would show a rate of %s or more.", seen, tallies[0].Runs, flake.Percent(flake.Catches(tallies[0].Runs)))
}
