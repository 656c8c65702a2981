package repair

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Detection is what runs of the suite have shown so far.
type Detection struct {
	Units []Unit
	// Unloadable are the modules or packages whose units could not be listed.
	Unloadable []string
	Runs       int
	// Stored means that the report of at least one run was kept.
	Stored bool
	// EverPassed and EverFailed have the id of each test that has had a result.
	EverPassed, EverFailed map[string]bool
	// FirstSeed is that of the first run. Each run after it has the next.
	FirstSeed int64
	// Spent is the time of them all, and Suite that of the first.
	Spent, Suite time.Duration
	// Suspects are those that were asked for, or else those that failed.
	Suspects []*Suspect
}

// Suspect is what is known of a test before it is tried by itself.
type Suspect struct {
	Test   Test
	Failed []Sighting // the first few
	// Passed is the first run in which it did, if any.
	Passed *Sighting
}

// Sighting is how a test was run.
type Sighting struct {
	Before []Unit
	Seed   int64
	Conditions
}

const detectionNote = "detection.json"

// Search says which tests to look at, all if it names none, and for how many runs and how long.
type Search struct {
	Tests       []string
	SkipMissing bool
	Runs        int
	Budget      time.Duration
	Seed        int64
}

// Detect runs the suite again and again, and hands keep the report of each run
// that is fair evidence. After a crash it goes on from the last run that ended.
func (l *Lab) Detect(ctx context.Context, req Search, keep func(run int, report string) error) (*Detection, error) {
	d := &Detection{EverPassed: map[string]bool{}, EverFailed: map[string]bool{}, FirstSeed: (req.Seed - 1) * 1000}
	if err := loadNote(l.Workspace, detectionNote, d); err != nil {
		return nil, err
	}
	if err := l.use(ctx, l.Base); err != nil {
		return nil, err
	}
	if d.Runs == 0 {
		if err := l.begin(ctx, req, d); err != nil {
			return nil, err
		}
	}
	for d.Runs < req.Runs && (d.Runs == 0 || d.Spent < req.Budget) {
		t, how := schedule(d.Runs, d.Units, d.FirstSeed, l.Abilities())
		l.setTimeout(d.Suite)
		if err := l.Prepare(ctx, t); err != nil { // or a first build would use up the budget
			return nil, err
		}
		start := time.Now()
		outcome, err := l.run(ctx, t)
		if err != nil {
			return nil, err
		}
		if outcome.Report != "" && len(outcome.Results) > 0 {
			if err := keep(d.Runs+1, outcome.Report); err == nil {
				d.Stored = true
			} else if ctx.Err() == nil { // the hunt is worth more than its evidence
				l.Say("a run's results were not stored: %v", err)
			}
		}
		if d.Spent += time.Since(start); d.Runs == 0 {
			d.Suite = d.Spent
		}
		d.Runs++
		l.Say("run %d of %d, %s: %d failed", d.Runs, req.Runs, how, d.note(t, outcome, len(req.Tests) > 0))
		if err := saveNote(l.Workspace, detectionNote, d); err != nil {
			return nil, err
		}
	}
	if len(d.EverPassed) == 0 {
		return nil, flake.Errorf(flake.ErrInvalid, "no test ran: check that %s are not skipped in a fresh clone, and keep their names from run to run", flake.Some(d.Idle(), 3))
	}
	return d, nil
}

// Idle returns the ids of the units that have had no result.
func (d *Detection) Idle() []string {
	return slices.DeleteFunc(ids(d.Units), func(id string) bool {
		_, ran := d.EverPassed[id]
		return ran
	})
}

// begin lists the units, and keeps those that can affect the tests that were asked for.
func (l *Lab) begin(ctx context.Context, req Search, d *Detection) (err error) {
	l.Say("finding the tests")
	if d.Units, d.Unloadable, err = l.list(ctx); err != nil {
		return err
	}
	if len(d.Unloadable) > 0 {
		l.Say("leaving out what does not load from the committed files: %s", flake.Some(d.Unloadable, 5))
	}
	if len(d.Units) == 0 {
		return flake.Errorf(flake.ErrInvalid, "%s finds no test here: name the folder that it is run from", l.Name())
	}
	for _, query := range req.Tests {
		test, err := FindTest(d.Units, query)
		switch {
		case err == nil:
			d.suspect(test)
		case !req.SkipMissing || !errors.Is(err, flake.ErrNotFound):
			return err
		}
	}
	if len(req.Tests) > 0 {
		d.Units = slices.DeleteFunc(d.Units, func(u Unit) bool {
			return !slices.ContainsFunc(d.Suspects, func(s *Suspect) bool { return s.Test.Unit.Process == u.Process })
		})
	}
	if len(d.Units) == 0 {
		return flake.Errorf(flake.ErrNotFound, "none of the %d flaky tests on record is committed here: check the folder and --project", len(req.Tests))
	}
	return nil
}

// schedule returns a run's test run. The cheapest ways to show a flake come first.
func schedule(run int, units []Unit, firstSeed int64, can Abilities) (TestRun, string) {
	t := TestRun{Units: units, Seed: firstSeed + int64(run), Twice: run == 1 && can.Twice}
	how := []string{"in the usual order"}
	if t.Shuffle = run > 0 && !t.Twice; t.Shuffle {
		how[0] = "shuffled"
	} else if t.Twice {
		how[0] = "twice in one process"
	}
	t.Report = !t.Twice // no CI runs a test twice in one process
	if t.Race = can.Race && run%3 == 2; t.Race {
		how = append(how, "with -race")
	}
	if t.Load = run%4 == 3; t.Load {
		how = append(how, "under load")
	}
	return t, strings.Join(how, ", ")
}

// peers returns the other units of a unit's process.
func (d *Detection) peers(unit Unit) []Unit {
	return slices.DeleteFunc(slices.Clone(d.Units), func(u Unit) bool { return u == unit || u.Process != unit.Process })
}

func (d *Detection) suspect(test Test) {
	if !slices.ContainsFunc(d.Suspects, func(s *Suspect) bool { return s.Test == test }) {
		d.Suspects = append(d.Suspects, &Suspect{Test: test})
	}
}

// note takes in a run, and counts its failures. A parent leaves the blame to its subtests.
func (d *Detection) note(t TestRun, outcome Outcome, onlyAsked bool) (failed int) {
	const mostSuspects, mostSightings = 200, 4
	for _, r := range outcome.Results {
		d.EverPassed[r.Test.ID()] = d.EverPassed[r.Test.ID()] || !r.Failed
		d.EverFailed[r.Test.ID()] = d.EverFailed[r.Test.ID()] || r.Failed
		if !r.Failed || slices.ContainsFunc(outcome.Results, func(sub Result) bool { return sub.Failed && strings.HasPrefix(sub.Test.ID(), r.Test.ID()+"/") }) {
			continue
		}
		if failed++; !onlyAsked && len(d.Suspects) < mostSuspects {
			d.suspect(r.Test)
		}
	}
	for _, s := range d.Suspects {
		results := outcome.of(s.Test)
		if len(results) == 0 {
			continue
		}
		sighting := Sighting{outcome.before(s.Test), t.Seed, t.Conditions}
		if !results[0].Failed && s.Passed == nil {
			s.Passed = &sighting
		}
		if !results[0].Failed && outcome.failed(s.Test) { // all of the others ran before its second run
			sighting.Before = d.peers(s.Test.Unit)
		}
		newConditions := !slices.ContainsFunc(s.Failed, func(earlier Sighting) bool { return earlier.Conditions == t.Conditions })
		if outcome.failed(s.Test) && (len(s.Failed) < mostSightings || newConditions) {
			s.Failed = append(s.Failed, sighting)
		}
	}
	return failed
}

func last[T any](items []T) T { return items[len(items)-1] }
