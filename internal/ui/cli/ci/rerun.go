package ci

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/rerun"
	"github.com/inquest-ci/inquest/internal/repo/runner"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

// reruns is a job as a rerun session sees it.
type reruns struct {
	*job
	// written is what the latest command wrote.
	written *reports
}

// runAgain reruns the failures that history excuses or cannot decide. Then it repeats the
// tests that may be new flakes, and with --burn-in those that the change adds or edits.
func (j *job) runAgain(ctx context.Context, failed bool) (err error) {
	j.request.Preview = true
	preview, err := j.ask(ctx)
	if j.request.Preview = false; err != nil || len(preview.Problems) > 0 {
		return err
	}
	restore, err := j.keepFirstRun()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, restore()) }()
	s := &rerun.Session{Job: &reruns{job: j}, Planner: j.planner, Budget: cmp.Or(j.rerunBudget, max(usualBudget, 3*j.took)), FirstTook: j.took}
	if failed && j.rerun != "" {
		if err := j.prove(ctx, s, preview); err != nil || s.OtherFailure != "" {
			return err
		}
	}
	return j.repeat(ctx, s)
}

const usualBudget = 10 * time.Minute

func (j *job) prove(ctx context.Context, s *rerun.Session, preview flake.Answer) error {
	var failing []flake.Test
	limits, checked, known := map[flake.Test]int{}, map[flake.Test]bool{}, j.failedByID()
	for _, f := range preview.Failures {
		if test, ok := known[f.ID]; f.Rerunnable || f.Checks > 0 {
			if !ok { // history has given it another name
				test = flake.Test{Suite: f.Suite, Name: f.Name}
			}
			failing, limits[test], checked[test] = append(failing, test), cmp.Or(f.Checks, j.rerunLimit), f.Checks > 0
		}
	}
	err := s.Prove(ctx, failing, limits)
	j.request.FailedReruns = j.ids(slices.DeleteFunc(slices.Clone(s.StillFailing), func(test flake.Test) bool { return !checked[test] }))
	j.request.NotRerun, j.request.PassAlone = j.ids(s.NotRerun), j.ids(s.PassAlone)
	if s.OtherFailure != "" {
		j.problem(flake.ReasonUnexplainedExit, "The rerun showed that a failed test was hiding another failure: %s.", s.OtherFailure)
	}
	return err
}

// failedByID has the job's failed tests under the names that their runner knows.
func (j *job) failedByID() map[string]flake.Test {
	tests := map[string]flake.Test{}
	for _, r := range j.planner.Results {
		if r.HasFailure() {
			tests[j.id(runner.NameOf(r))] = runner.NameOf(r)
		}
	}
	return tests
}

func (j *job) id(test flake.Test) string {
	return flake.NewTest(j.origin.Component, masking().Name(test.Suite), masking().Name(test.Name)).ID
}

func (j *job) ids(tests []flake.Test) (ids []string) {
	for _, test := range tests {
		ids = append(ids, j.id(test))
	}
	return ids
}

// keepFirstRun tells the planner of the job's reports, from copies, and returns a function
// that puts back any that a rerun has written over or removed.
func (j *job) keepFirstRun() (restore func() error, err error) {
	untouched, first := watchReports(j.paths), &j.planner.FirstRun
	if j.planner.Scratch = j.scratch; j.exit != nil {
		first.Output = j.exit.Output
	}
	var copies []string
	for i, path := range j.reports.paths {
		report := runner.Report{Path: path, Copy: j.spoolPath()}
		if info, unknown := os.Stat(path); path != stdin && unknown == nil {
			report.Copy, report.WrittenAt = filepath.Join(j.scratch, strconv.Itoa(i)), info.ModTime()
			err = errors.Join(err, copyFile(report.Copy, path))
		}
		results, unread := runner.ReadResults([]string{report.Copy})
		for _, r := range results {
			report.Tests = append(report.Tests, runner.NameOf(r))
		}
		first.Reports, first.Results, copies, err = append(first.Reports, report), results, append(copies, report.Copy), errors.Join(err, unread)
	}
	if err == nil && len(copies) > 1 {
		first.Results, err = runner.ReadResults(copies)
	}
	return func() (err error) {
		for _, report := range first.Reports {
			if report.Path != stdin && !untouched.unchanged(report.Path) {
				err = errors.Join(err, os.MkdirAll(filepath.Dir(report.Path), 0o777), copyFile(report.Path, report.Copy))
			}
		}
		return err
	}, err
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return console.WriteFile(to, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}

func (r *reruns) Say(message string) { r.c.Notice("inquest: " + masking().Name(message)) }

func (r *reruns) Warn(message string) { r.c.Warn(masking().Name(message)) }

func (r *reruns) Record(ctx context.Context, tests []flake.Test) error {
	ctx, cancel := serverDeadline(ctx, r.c, r.written.size)
	defer cancel()
	files, err := r.written.files(r.c, func(file io.ReadCloser) io.ReadCloser { return file })
	if err == nil {
		_, err = r.api.Rerun(ctx, flake.RerunOf{Run: r.request.Run, Upload: r.request.Upload, Tests: r.ids(tests)}, files)
	}
	return err
}
