package repair

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/starter"
)

// How many runs a question gets.
const (
	firstRuns = 10 // of a test alone, before anything else is tried
	rateRuns  = 20 // for the rate of one that fails alone
	mostRuns  = 300
	// orderRuns measure a failure that an order brings about, which is usually certain.
	orderRuns = 5
)

// study is the search for what makes one test fail. After an error it runs nothing
// more, and its questions get no for an answer.
type study struct {
	*Lab
	*Suspect
	// peers are the other units of its process.
	peers      []Unit
	everPassed bool
	flake      starter.Flake
	// polluters are the units behind flake.Polluters, and output is that of a failure.
	polluters []Unit
	output    string
	// reproducers and guards are those of its File.
	reproducers []Reproducer
	guards      []Trial

	ctx      context.Context
	err      error
	deadline time.Time // for runs that only look harder
	// Runs that have no order to keep take their seeds from firstSeed on.
	firstSeed int64
}

// Reproduce finds out what makes a suspect of the workspace's detection fail, and
// diagnoses it. Budget bounds its search for a rare failure, and for more polluters.
func (l *Lab) Reproduce(ctx context.Context, id string, budget time.Duration) (starter.Flake, error) {
	var d Detection
	if err := l.Workspace.load(detectionNote, &d); err != nil {
		return starter.Flake{}, err
	}
	i := slices.IndexFunc(d.Suspects, func(s *Suspect) bool { return s.Test.ID() == id })
	if i < 0 {
		return starter.Flake{}, lost(id)
	}
	if err := l.use(ctx, l.Base); err != nil {
		return starter.Flake{}, err
	}
	test := d.Suspects[i].Test
	s := &study{Lab: l, Suspect: d.Suspects[i], everPassed: d.EverPassed[id], ctx: ctx, deadline: time.Now().Add(budget), firstSeed: d.FirstSeed}
	s.flake = starter.Flake{Test: id, Suite: test.Names().Suite, Name: test.Names().Name, Polluters: []string{}, Diagnoses: []starter.Diagnosis{}}
	s.peers = slices.DeleteFunc(d.Units, func(u Unit) bool { return u == test.Unit || u.Process != test.Unit.Process })
	l.pace(d.Suite)
	l.Say("reproducing %s", id)

	s.classify()
	if s.err == nil && s.flake.Kind != starter.NotReproduced && s.flake.Kind != starter.AlwaysFails {
		s.flake.Diagnoses, s.err = s.diagnose()
	}
	if s.err != nil {
		return starter.Flake{}, s.err
	}
	l.Say("  %s", s.flake.Why)
	return s.flake, l.Save(&File{
		Flake: s.flake, Test: test, Reproducers: s.reproducers, Guards: s.guards, Culprits: s.polluters,
		Output: s.output, FirstSeed: d.FirstSeed, Suite: d.Suite,
	})
}

// tally counts a trial's failures.
type tally struct {
	Trial
	failures, runs int
}

func (s *study) classify() {
	alone := s.repeat(tally{Trial: s.after(nil, Sighting{})}, firstRuns)
	switch {
	case alone.runs == 0:
		s.conclude(starter.NotReproduced, alone, "It is skipped, or is not reached, when it runs alone.")
	case alone.failures == alone.runs && s.brittle(alone):
	case alone.failures > 0:
		s.failsAlone(alone)
	case s.dependsOnOrder():
	default:
		s.lookHarder(alone)
	}
}

// after is the trial of the test after some units, as in a sighting.
func (s *study) after(units []Unit, as Sighting) Trial {
	return Trial{Units: append(slices.Clone(units), s.Test.Unit), Seed: as.Seed, Conditions: as.Conditions}
}

// repeat runs a trial until it has been run some times in all.
func (s *study) repeat(t tally, runs int) tally {
	for s.err == nil && t.runs < runs {
		trial := t.Trial
		if len(trial.Units) == 1 { // there is no order to keep
			trial.Seed = s.firstSeed + int64(t.runs)
		}
		var outcome Outcome
		outcome, s.err = s.run(s.ctx, trial)
		results := outcome.of(s.Test)
		if len(results) == 0 {
			break
		}
		if t.runs++; last(results).Failed {
			t.failures, s.output = t.failures+1, last(results).Output
		}
	}
	return t
}

func (s *study) fails(t Trial) bool { return s.repeat(tally{Trial: t}, 1).failures == 1 }

// failsAloneAs reports whether a sighting's seed and conditions are enough, with no other test.
func (s *study) failsAloneAs(sighting Sighting) bool {
	if s.err != nil {
		return false
	}
	var outcome Outcome
	outcome, s.err = s.run(s.ctx, s.after(nil, sighting))
	return slices.ContainsFunc(outcome.of(s.Test), func(r Result) bool { return r.Failed })
}

func (s *study) passes(t Trial) bool {
	once := s.repeat(tally{Trial: t}, 1)
	return once.runs == 1 && once.failures == 0
}

// keep makes a trial one of those that a patch must pass.
func (s *study) keep(t tally) {
	s.reproducers = append(s.reproducers, Reproducer{t.Trial, t.failures, t.runs})
}

func (s *study) conclude(kind string, t tally, why string, args ...any) {
	f := &s.flake
	f.Kind, f.Why, f.Race, f.Load = kind, fmt.Sprintf(why, args...), t.Race, t.Load
	f.Reproduce, f.Failures, f.Runs, f.Rate = s.Command(t.Trial), t.failures, t.runs, float64(t.failures)/float64(max(t.runs, 1))
}

func (s *study) failsAlone(t tally) {
	t = s.repeat(t, rateRuns)
	if t.failures == t.runs && !s.everPassed && t.Conditions == (Conditions{}) {
		s.conclude(starter.AlwaysFails, t, "It fails every time, alone and in the suite.")
		return
	}
	how := map[Conditions]string{{Race: true}: ", but only with -race", {Load: true}: ", but only under load", {Race: true, Load: true}: ", but only with -race under load"}
	s.keep(t)
	s.conclude(starter.FailsAlone, t, "It fails by itself%s.", how[t.Conditions])
}

// brittle looks for what a test that fails alone must run after.
func (s *study) brittle(alone tally) bool {
	sighting := s.Passed
	if sighting == nil { // it may have passed before it first failed
		sighting = &Sighting{Before: s.peers}
	}
	passes := func(units []Unit) bool { return s.passes(s.after(units, *sighting)) }
	if len(sighting.Before) == 0 || !passes(sighting.Before) {
		return false
	}
	needs := shrink(sighting.Before, passes)
	if s.repeat(tally{Trial: s.after(needs, *sighting)}, orderRuns).failures > 0 {
		return false
	}
	s.polluters, s.flake.Needs, s.guards = needs, ids(needs), []Trial{s.after(needs, *sighting)}
	s.keep(alone)
	s.conclude(starter.Brittle, alone, "It fails alone, and passes after %s.", flake.Some(s.flake.Needs, 3))
	return true
}

// lookHarder tries the conditions that the test was seen to fail in, or else all,
// and then goes on with it alone for as long as it may.
func (s *study) lookHarder(plain tally) {
	tallies := []tally{plain}
	for _, c := range []Conditions{{Race: true}, {Load: true}, {Race: true, Load: true}} {
		seen := slices.ContainsFunc(s.Failed, func(f Sighting) bool { return (f.Race || !c.Race) && (f.Load || !c.Load) })
		if seen || len(s.Failed) == 0 && (!c.Race || s.HasRace(s.ctx)) {
			tallies = append(tallies, tally{Trial: s.after(nil, Sighting{Conditions: c})})
		}
	}
	for runs := firstRuns; runs <= mostRuns && s.err == nil && (runs == firstRuns || time.Now().Before(s.deadline)); runs += firstRuns {
		for i := range tallies {
			if tallies[i] = s.repeat(tallies[i], runs); tallies[i].failures == 0 {
				continue
			}
			// A condition gets the blame only if as many runs again without it all pass.
			if i > 0 {
				tallies[i] = s.repeat(tallies[i], rateRuns)
				if tallies[0] = s.repeat(tallies[0], 2*tallies[i].runs); tallies[0].failures > 0 {
					i = 0
				}
			}
			s.failsAlone(tallies[i])
			return
		}
	}
	seen := "It did not fail in the suite"
	if len(s.Failed) > 0 {
		seen = "It failed in the suite, but not reliably after any other test"
	}
	s.conclude(starter.NotReproduced, tallies[0], "%s, nor in %d runs alone, which would show a rate of %s or more.", seen, tallies[0].runs, flake.Percent(Catches(tallies[0].runs)))
}

func ids(units []Unit) []string {
	all := make([]string, len(units))
	for i, u := range units {
		all[i] = u.ID
	}
	return all
}
