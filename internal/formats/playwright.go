package formats

import (
	"bufio"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

var (
	sniffPlaywright    = sniffJSON(".config.forbidOnly", ".suites[].specs")
	playwrightOutcomes = vocabulary{passed: []string{"expected", "flaky"}, failed: []string{"unexpected"}, skipped: []string{"skipped"}}
	playwrightEndings  = vocabulary{passed: []string{"passed"}, failed: []string{"failed", "timedout"}, skipped: []string{"skipped", "interrupted", ""}}
	playwrightDialect  = jsonDialect{
		names:   []string{"suites.title", "specs.title", "specs.file", "tests.projectName"},
		encoded: []string{"attachments.body", "stdout.buffer", "stderr.buffer"},
	}
)

// playwrightSpec is a test as it is written, and playwrightTest that test in one project.
type playwrightSpec struct {
	Title string
	Tests []playwrightTest
}

type playwrightTest struct {
	ProjectName, Status, ExpectedStatus string
	Annotations                         []struct{ Type, Description jsonTexts }
	Results                             []playwrightResult
}

type playwrightResult struct {
	Status                 string
	Duration               jsonNumber
	Error                  playwrightError
	Errors, Stdout, Stderr jsonTexts
}

type playwrightError struct{ Message, Value, Stack string }

// readPlaywright gives tests the names that they have in Playwright's JUnit reports.
func readPlaywright(b *Batch, in *bufio.Reader, kept *keeper) error {
	from := len(b.results)
	err := walkJSON(in, kept, playwrightDialect, func(w *jsonWalk) error { return readPlaywrightRun(b, w) })
	b.fold(from, distinct)
	return err
}

func readPlaywrightRun(b *Batch, w *jsonWalk) error {
	from, listed := len(b.results), false
	var stats struct{ Unexpected jsonNumber }
	err := w.object(jsonMembers{
		"stats": w.into(&stats),
		"suites": func() error {
			listed = true
			return w.list(func() error { return readPlaywrightSuite(b, w, true) })
		},
		"errors": func() error { // a file did not load, a global hook failed, or the run was stopped
			return eachJSON(w, func(e playwrightError) error {
				return b.addRunError("", flake.SetupError, failure(cmp.Or(e.Message, e.Value), e.Stack))
			})
		},
	})
	switch {
	case err != nil:
		return err
	case !listed:
		return malformedJSON("it has no suites")
	default:
		return b.checkCount(stats.Unexpected.count(), b.failuresSince(from))
	}
}

// readPlaywrightSuite reads a file, or a describe block in one. Its title may follow its tests.
func readPlaywrightSuite(b *Batch, w *jsonWalk, isFile bool) error {
	from := len(b.results)
	var title string
	err := w.object(jsonMembers{
		"title":  w.into(&title),
		"suites": func() error { return w.list(func() error { return readPlaywrightSuite(b, w, false) }) },
		"specs":  func() error { return eachJSON(w, func(s playwrightSpec) error { return s.addTo(b) }) },
	})
	if err != nil {
		return err
	}
	suite := cleanName(projectPath(title))
	for i := from; i < len(b.results); i++ {
		switch r := &b.results[i]; {
		case isFile:
			r.Suite = suite
		case b.size > MaxUploadBytes:
			return TooLarge(MaxUploadBytes)
		default:
			r.Name = cleanName(joinTitles(title, r.Name))
			b.size += int64(len(title)) // each test has its own copy
		}
	}
	return nil
}

func (s playwrightSpec) addTo(b *Batch) error {
	var results []flake.Result
	for i, t := range s.Tests {
		r, err := t.result(cmp.Or(s.Title, "(untitled)"))
		if err != nil {
			return err
		}
		r.Position = int32(i)
		results = append(results, r)
		if slices.ContainsFunc(t.Results, func(r playwrightResult) bool { return r.Status == "interrupted" }) {
			b.stopped("Playwright was interrupted")
		}
		if t.Status == "skipped" && t.ExpectedStatus != "" && t.ExpectedStatus != "skipped" {
			b.notRun(r.Name)
		}
	}
	for _, r := range foldResults(results, repeated) { // a project has several with --repeat-each
		if err := b.add(r); err != nil {
			return err
		}
	}
	return nil
}

// result judges each attempt by what was expected of it: a test may be meant to fail.
func (t playwrightTest) result(title string) (flake.Result, error) {
	outcome, err := playwrightOutcomes.outcome(t.Status)
	if err != nil {
		return flake.Result{}, err
	}
	var attempts []flake.Attempt
	for _, r := range t.Results {
		duration := r.Duration.times(time.Millisecond)
		switch ended, err := playwrightEndings.outcome(r.Status); {
		case err != nil:
			return flake.Result{}, err
		case ended == flake.Skipped:
		case strings.EqualFold(strings.TrimSpace(r.Status), cmp.Or(t.ExpectedStatus, "passed")):
			attempts = append(attempts, bareAttempt(flake.Passed, duration))
		case ended == flake.Passed:
			attempts = append(attempts, newAttempt(flake.Failed, duration, "Expected to fail, but passed.", ""))
		default:
			attempts = append(attempts, r.failure(duration))
		}
	}
	// The test's own status has the last word.
	if outcome == flake.Skipped {
		attempts = []flake.Attempt{newAttempt(outcome, flake.NoDuration, t.skipReason(), "")}
	} else if len(attempts) == 0 || attempts[len(attempts)-1].Outcome != outcome && t.Status != "flaky" {
		attempts = append(attempts, bareAttempt(outcome, flake.NoDuration))
	}
	if t.ProjectName != "" {
		title += " [" + t.ProjectName + "]"
	}
	r := newResult("", title, attempts...)
	if t.Status == "flaky" && r.HasFailure() { // in a serial group, the pass may come first
		r.Outcome = flake.Recovered
	}
	return r, nil
}

func (r playwrightResult) failure(duration time.Duration) flake.Attempt {
	details := r.Error.Stack
	if len(r.Errors) > 0 {
		details = r.Errors[0]
	}
	failures := []flake.Attempt{newAttempt(flake.Failed, duration, cmp.Or(r.Error.Message, r.Error.Value), details, r.Stdout.String(), r.Stderr.String())}
	for i := 1; i < len(r.Errors); i++ {
		failures = append(failures, scriptFailure(r.Errors[i], duration))
	}
	return sameAttempt(failures)
}

func (t playwrightTest) skipReason() string {
	for _, a := range t.Annotations {
		if kind := a.Type.String(); kind == "skip" || kind == "fixme" {
			return a.Description.String()
		}
	}
	return ""
}
