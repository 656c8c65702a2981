package repair

import (
	"crypto/sha256"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"gonum.org/v1/gonum/mathext"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// CaseFile is the workspace's note on one flaky test. Each step of its repair starts from
// it and saves it, so each can be repeated.
type CaseFile struct {
	// Record is what is shown and stored.
	Record repairs.Repair
	Flake  Flake
	Test   Test
	// Reproducers each make the test fail. Guards pass, and must go on passing.
	Reproducers []Tally
	Guards      []TestRun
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
	// ProductChance is the line of the product whose chance a patch would take out of the test.
	ProductChance *Site
	// FailsBefore is the check that all of its patches share, once it is made.
	FailsBefore *repairs.Check
}

// Tally is a test run, and how often it has made a test fail.
type Tally struct {
	TestRun
	Failures, Runs int
}

// lowestRate is the least that the test's true rate of failure may be, 19 times in 20, by Clopper and Pearson.
func (r Tally) lowestRate() float64 {
	return mathext.InvRegIncBeta(float64(r.Failures), float64(r.Runs-r.Failures+1), 0.05)
}

// sureRuns is how many passes in a row a test that still failed at its lowest
// rate would give less than once in a hundred.
func (r Tally) sureRuns() int {
	const doubt = 0.01
	return int(math.Ceil(math.Log(doubt) / math.Log1p(-r.lowestRate())))
}

// proofRuns is how many runs a patch gets.
func (r Tally) proofRuns() int {
	const fewest, most = 20, 5000
	return min(max(fewest, r.sureRuns()), most)
}

// Try is what a patch has that is never shown.
type Try struct {
	// Pin is its proposal's.
	Commit, Pin string
	// Output is what the check that it failed had printed.
	Output string
}

// test run returns one of a tally's runs. Where there is no order to keep, each has its own seed.
func (f *CaseFile) testRun(r Tally, run int) TestRun {
	if len(r.Units) == 1 {
		r.Seed = f.FirstSeed + int64(run)
	}
	return r.TestRun
}

func (f *CaseFile) causes() (causes []string) {
	for _, d := range f.Flake.Diagnoses {
		causes = append(causes, d.Cause)
	}
	return causes
}

// likeliest returns the first cause, if there is one.
func (f *CaseFile) likeliest() string { return append(f.causes(), "")[0] }

// Begin starts the record of a repair.
func (f *CaseFile) Begin(id, workflowID, commit string) {
	f.Record = repairs.Repair{
		ID: id, WorkflowID: workflowID, Commit: commit, Test: f.Flake.Test, Suite: f.Flake.Suite, Name: f.Flake.Name,
		Flake: f.Flake.Why, Reproduce: f.Flake.Reproduce, Patches: []repairs.Patch{},
	}
	f.blame(f.likeliest())
}

// blame has the record name a cause, with the lines of any diagnosis of it.
func (f *CaseFile) blame(cause string) {
	f.Record.Cause, f.Record.Lines = cause, []string{}
	if i := slices.Index(f.causes(), cause); i >= 0 {
		for _, line := range f.Flake.Diagnoses[i].Lines {
			f.Record.Lines = append(f.Record.Lines, line.String())
		}
	}
}

func fileName(test string) string { return fmt.Sprintf("test-%.8x.json", sha256.Sum256([]byte(test))) }

// Load returns the file on a test that has been reproduced, and sets the lab's timeout by it.
func (l *Lab) Load(test string) (*CaseFile, error) {
	f, err := LoadCaseFile(l.Workspace, test)
	if err != nil {
		return nil, err
	} else if f.Flake.Kind == "" {
		return nil, lost(test)
	}
	l.setTimeout(f.Suite)
	return f, nil
}

// LoadCaseFile returns the file on a test, which has only its id until it has been reproduced.
func LoadCaseFile(w checkout.Workspace, test string) (*CaseFile, error) {
	if err := w.Check(); err != nil {
		return nil, err
	}
	f := &CaseFile{Flake: Flake{Test: test, Name: test}}
	return f, loadNote(w, fileName(test), f)
}

func lost(test string) error {
	return flake.Errorf(flake.ErrConflict, "the notes on %s were lost with the temporary folder: run the command again", test)
}

// Save writes a file.
func (f *CaseFile) Save(w checkout.Workspace) error { return saveNote(w, fileName(f.Flake.Test), f) }

// Unfinished returns the files of the workspace's repairs that began and never ended.
func Unfinished(w checkout.Workspace) (files []*CaseFile, err error) {
	names, _ := filepath.Glob(w.Path("test-*.json")) // it only fails on a bad pattern
	for _, name := range names {
		f := new(CaseFile)
		if err := loadNote(w, filepath.Base(name), f); err != nil {
			return nil, err
		}
		if f.Record.ID != "" && f.Record.Outcome == "" {
			files = append(files, f)
		}
	}
	return files, nil
}
