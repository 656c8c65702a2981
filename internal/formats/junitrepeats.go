package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// A repeated name is a retry only where the producer shows that it is. Where it
// may be one, the job's history has the last word.

func (r *junitReader) suiteAround(record flake.Result) *junitSuite {
	return r.suiteOf[record.Position-r.first]
}

// resolve decides what records with one name are.
func (r *junitReader) resolve(group []flake.Result) []flake.Result {
	first := r.suiteAround(group[0])
	if group[0].Name != flake.WholeRun && slices.ContainsFunc(group, func(record flake.Result) bool { return r.suiteAround(record).path != first.path }) {
		for i, record := range group {
			group[i].Suite = strings.Trim(r.suiteAround(record).path+"/"+record.Suite, "/")
		}
		return foldResults(group, r.resolveInSuite)
	}
	return r.resolveInSuite(group)
}

func (r *junitReader) resolveInSuite(group []flake.Result) []flake.Result {
	first, last := r.suiteAround(group[0]), r.suiteAround(group[len(group)-1])
	switch by := cmp.Or(r.signed, first.producer); {
	case group[0].Unlisted:
		return distinct(group)
	case group[0].RunError != 0:
		return worst(group)
	case first.host != last.host:
		name := flake.Test{Suite: group[0].Suite, Name: group[0].Name}.String()
		if slices.ContainsFunc(group, flake.Result.HasFailure) {
			r.batch.warnings = append(r.batch.warnings, ClashWarning([]string{name}, "another host's suite"))
		}
		return worst(group)
	case by == titled || by == playwright || by == unknownProducer && isJestDefault(group[0]):
		return numbered(group)
	case r.numberPlaces(group):
		return foldResults(group, r.resolveInSuite)
	case by == surefire || ginkgoNode.MatchString(group[0].Name): // rows of one test, or one record for each process
		return worst(group)
	case by == pytest:
		return r.pytestAttempts(group)
	case by == testNG:
		return testNGAttempts(group)
	default:
		return r.maybeRetried(group)
	}
}

func isJestDefault(r flake.Result) bool { return r.Suite == r.Name && strings.Contains(r.Name, " ") }

var ginkgoNode = lazy.Compile(`^\[(?:It|(?:Synchronized|Report)?(?:Before|After)Suite|DeferCleanup \(Suite\))\]`)

// numberPlaces tells apart the records that are in different files or classes, and reports whether any are.
func (r *junitReader) numberPlaces(group []flake.Result) bool {
	numbers := map[uint32]int{}
	for i, record := range group {
		place := r.placeOf[record.Position-r.first]
		if numbers[place] == 0 {
			numbers[place] = len(numbers) + 1
		}
		group[i].Name = flake.Numbered(record.Name, numbers[place])
	}
	return len(numbers) > 1
}

// maybeRetried folds records that may be attempts, or rows of a parameterised test.
// Retries stop at the first pass, so a pass before the last record shows rows.
func (r *junitReader) maybeRetried(group []flake.Result) []flake.Result {
	passed := func(record flake.Result) bool { return record.Outcome == flake.Passed }
	switch suite := r.suiteAround(group[0]); {
	case !slices.ContainsFunc(group, flake.Result.HasFailure):
		if rows := slices.DeleteFunc(slices.Clone(group), func(record flake.Result) bool { return !passed(record) }); len(rows) > 1 {
			r.batch.noteRepeat(rows[0].Position, flake.AllPassed)
			// gotestsum may rerun all the subtests beside one that failed.
			suite.hasRows = suite.hasRows || suite.producer != gotestsum || !strings.Contains(rows[0].Name, "/")
		}
		return worst(group)
	case slices.ContainsFunc(group[:len(group)-1], passed) && suite.producer == gotestsum: // -count
		return repeated(group)
	case slices.ContainsFunc(group[:len(group)-1], passed):
		return worst(group)
	}
	chain := retried(group)
	if chain[0].Outcome == flake.Recovered && slices.ContainsFunc(group, func(record flake.Result) bool { return record.Outcome.IsFailure() }) {
		r.batch.noteRepeat(chain[0].Position, flake.LooksRetried)
	}
	return chain
}

func (b *Batch) noteRepeat(position int32, kind flake.Repeat) {
	if b.repeats == nil {
		b.repeats = map[int32]flake.Repeat{}
	}
	b.repeats[position] = kind
}

// settleRepeats marks each seeming retry in a suite that repeats passing tests too.
func (r *junitReader) settleRepeats(results []flake.Result) {
	for i := 0; len(r.batch.repeats) > 0 && i < len(results); i++ {
		if result := &results[i]; r.batch.repeats[result.Position] == flake.LooksRetried && r.suiteAround(*result).hasRows {
			r.batch.noteRepeat(result.Position, flake.LooksLikeRows)
		}
	}
}

// pytestAttempts reads pytest's repeats. A teardown error after a failure is a second
// record of the same attempt. A rerun plugin writes each failed attempt as an empty
// record, which looks like a pass, and leaves it out of the header's count. With
// --dist=each, every worker writes a record, and the header counts them all.
func (r *junitReader) pytestAttempts(group []flake.Result) []flake.Result {
	suite := r.suiteAround(group[0])
	attempts := group[:0]
	for _, record := range group {
		if previous := len(attempts) - 1; isTeardown(record) && previous >= 0 && attempts[previous].Outcome == flake.Failed {
			attempts[previous].Attempts[0] = sameAttempt([]flake.Attempt{attempts[previous].Attempts[0], record.Attempts[0]})
		} else {
			attempts = append(attempts, record)
		}
	}
	earlier := attempts[:len(attempts)-1]
	wroteErrors := slices.ContainsFunc(earlier, flake.Result.HasFailure)
	switch {
	case suite.claimedTests == suite.tests, wroteErrors && suite.claimedTests > suite.tests:
		return worst(attempts)
	case wroteErrors:
		return r.maybeRetried(attempts)
	}
	for i, record := range earlier {
		if record.Outcome == flake.Passed {
			earlier[i] = superseded(record)
		}
	}
	return retried(attempts)
}

func isTeardown(r flake.Result) bool {
	return r.Outcome == flake.Failed && strings.HasPrefix(r.Attempts[0].Message, "failed on teardown")
}

// testNGAttempts reads skips before a result as its failed attempts. Other
// repeats are rows from a data provider.
func testNGAttempts(group []flake.Result) []flake.Result {
	last := len(group) - 1
	if group[last].Outcome == flake.Skipped ||
		slices.ContainsFunc(group[:last], func(r flake.Result) bool { return r.Outcome != flake.Skipped }) {
		return worst(group)
	}
	for i := range last {
		group[i] = superseded(group[i])
	}
	return retried(group)
}

// superseded marks a record as a failed attempt whose error was not written down.
func superseded(r flake.Result) flake.Result {
	r.Outcome, r.Attempts = flake.Failed, []flake.Attempt{bareAttempt(flake.Failed, r.Duration)}
	return r
}
