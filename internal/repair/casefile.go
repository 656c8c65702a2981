package repair

import (
	"crypto/sha256"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/starter"
)

// CaseFile is the workspace's note on one flaky test. Each step of its repair starts from
// it and saves it, so each can be repeated.
type CaseFile struct {
	// Record is what is shown and stored.
	Record flake.Repair
	Flake  starter.Flake
	Test   Test
	// Reproducers each make the test fail. Guards pass, and must go on passing.
	Reproducers []Tally
	Guards      []Trial
	// Culprits are its polluters, or what it needs if it is brittle.
	Culprits []Unit
	// Output is that of one failure.
	Output string
	// FirstSeed starts the seeds of its runs, and Suite is how long the suite takes.
	FirstSeed int64
	Suite     time.Duration

	// Tries has one for each of the record's patches.
	Tries []Try
	// Proposed counts the proposals of rules that have been looked at, and Asked the
	// patches asked of a model.
	Proposed, Asked int
	// Diagnosed says what came of asking it for a cause, and Unasked why it is asked no more.
	Diagnosed, Unasked string
	// Undone means that a patch has shown that what the test checks holds at first, and not always later.
	Undone bool
	// FailsBefore is the check that all of its patches share, once it is made.
	FailsBefore *flake.Check
}

// Tally is a trial, and how often it has made a test fail.
type Tally struct {
	Trial
	Failures, Runs int
}

// sureRuns is how many passes in a row a test that still failed at its measured
// rate would give less than once in a hundred.
func (r Tally) sureRuns() int {
	const fewest, doubt = 10, 0.01
	return max(fewest, int(math.Ceil(math.Log(doubt)/math.Log1p(-float64(r.Failures)/float64(r.Runs)))))
}

// Try is what a patch has that is never shown.
type Try struct {
	Commit string
	// Screened means that a few runs picked it from its proposal's versions.
	Screened bool
	// Output is what the check that it failed had printed.
	Output string
}

// trial returns one of a tally's runs. Where there is no order to keep, each has its own seed.
func (f *CaseFile) trial(r Tally, run int) Trial {
	if len(r.Units) == 1 {
		r.Seed = f.FirstSeed + int64(run)
	}
	return r.Trial
}

func (f *CaseFile) causes() (causes []string) {
	for _, d := range f.Flake.Diagnoses {
		causes = append(causes, d.Cause)
	}
	return causes
}

// Begin starts the record of a repair.
func (f *CaseFile) Begin(id, workflowID, commit string) {
	f.Record = flake.Repair{
		ID: id, WorkflowID: workflowID, Commit: commit, Test: f.Flake.Test, Suite: f.Flake.Suite, Name: f.Flake.Name,
		Flake: f.Flake.Why, Reproduce: f.Flake.Reproduce, Patches: []flake.Patch{},
	}
	f.blame(append(f.causes(), "")[0])
}

// blame has the record name a cause, with the lines of any diagnosis of it.
func (f *CaseFile) blame(cause string) {
	f.Record.Cause, f.Record.Lines = cause, []string{}
	if i := slices.Index(f.causes(), cause); i >= 0 {
		for _, line := range f.Flake.Diagnoses[i].Lines {
			f.Record.Lines = append(f.Record.Lines, fmt.Sprintf("%s:%d %s", line.File, line.Line, line.What))
		}
	}
}

func fileName(test string) string { return fmt.Sprintf("test-%.8x.json", sha256.Sum256([]byte(test))) }

// Load returns the file on a test that has been reproduced, and paces the lab by it.
func (l *Lab) Load(test string) (*CaseFile, error) {
	f, err := l.Workspace.CaseFile(test)
	if err != nil {
		return nil, err
	} else if f.Flake.Kind == "" {
		return nil, lost(test)
	}
	l.pace(f.Suite)
	return f, nil
}

// CaseFile returns the file on a test, which has only its id until it has been reproduced.
func (w Workspace) CaseFile(test string) (*CaseFile, error) {
	if err := w.check(); err != nil {
		return nil, err
	}
	f := &CaseFile{Flake: starter.Flake{Test: test, Name: test}}
	return f, w.load(fileName(test), f)
}

func lost(test string) error {
	return flake.Errorf(flake.ErrConflict, "the notes on %s were lost with the temporary folder: run the command again", test)
}

// Save writes a file.
func (w Workspace) Save(f *CaseFile) error { return w.save(fileName(f.Flake.Test), f) }

// Unfinished returns the files of the workspace's repairs that began and never ended.
func (w Workspace) Unfinished() (files []*CaseFile, err error) {
	names, _ := filepath.Glob(w.Path("test-*.json")) // it only fails on a bad pattern
	for _, name := range names {
		f := new(CaseFile)
		if err := w.load(filepath.Base(name), f); err != nil {
			return nil, err
		}
		if f.Record.ID != "" && f.Record.Outcome == "" {
			files = append(files, f)
		}
	}
	return files, nil
}
