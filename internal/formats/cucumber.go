package formats

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

var (
	// cucumberOutcomes has Behave's words too.
	cucumberOutcomes = vocabulary{
		passed:  []string{"passed"},
		failed:  []string{"failed", "ambiguous", "error", "hook_error", "cleanup_error"},
		skipped: []string{"skipped", "pending", "undefined", "unknown", "unused", "untested", "", "pending_warn", "untested_pending", "untested_undefined"},
	}
	cucumberDialect = jsonDialect{names: []string{".name", ".uri", "elements.name"}, encoded: []string{"embeddings.data"}}
)

// sniffCucumber also takes an empty list, which is what a run of no features gives.
func sniffCucumber(head []byte) bool {
	return sniffJSON("[].elements[].steps", "[].elements[].keyword", "[].elements[].before", "[].elements[].after")(head) ||
		sniffJSON("[].keyword")(head) && sniffJSON("[].uri", "[].elements")(head) || string(head) == "[]"
}

// cucumberElement is a scenario, or the background of the one after it.
type cucumberElement struct {
	Type, ID, Name string
	// Status and Location are Behave's, which counts seconds and not nanoseconds.
	Status, Location     string
	Line                 jsonNumber
	Before, Steps, After []cucumberStep
}

// cucumberStep is a step or a hook.
type cucumberStep struct {
	Keyword, Name   string
	Before, After   []cucumberStep
	Rows, Arguments json.RawMessage
	Output          jsonTexts
	Result          *struct {
		Status   string
		Duration jsonNumber
		Error    jsonTexts `json:"error_message"`
	}
}

// cucumberFeature gathers the scenarios of one feature.
type cucumberFeature struct {
	batch      *Batch
	background []cucumberStep
	// lastFailed tells which scenario the last record is, if it failed.
	lastFailed string
	// unwritten has the report's steps that are undefined or pending.
	unwritten map[string]bool
}

func readCucumber(b *Batch, in *bufio.Reader, kept *keeper) error {
	from := len(b.results)
	unwritten := map[string]bool{}
	err := walkJSON(in, kept, cucumberDialect, func(w *jsonWalk) error {
		return w.list(func() error { return (&cucumberFeature{batch: b, unwritten: unwritten}).read(w) })
	})
	if len(unwritten) > 0 { // a strict Cucumber fails the run for those, and the report does not say whether it is one
		shared := failure("other scenarios did not run: "+flake.Some(slices.Sorted(maps.Keys(unwritten)), 5), "")
		for i := from; i < len(b.results); i++ {
			shareError(&b.results[i], shared)
		}
	}
	b.fold(from, distinct) // the rows of an outline share its name
	return err
}

func (f *cucumberFeature) read(w *jsonWalk) error {
	from := len(f.batch.results)
	var name, uri, status string
	err := w.object(jsonMembers{
		"name":     w.into(&name),
		"uri":      w.into(&uri),
		"status":   w.into(&status),
		"elements": func() error { return eachJSON(w, f.element) },
	})
	if err != nil {
		return err
	}
	suite := cmp.Or(name, cleanName(projectPath(uri)))
	f.batch.setSuiteSince(from, suite)
	switch background, err := cucumberAttempt(f.background, time.Nanosecond); {
	case err != nil:
		return err
	case background.Outcome == flake.Failed: // no scenario followed it
		return f.batch.addRunError(suite, flake.SetupError, background)
	case slices.Contains(cucumberOutcomes.failed, status) && !f.batch.failedSince(from): // in one of Behave's hooks
		return f.batch.addRunError(suite, flake.SetupError, failure("", ""))
	default:
		return nil
	}
}

func (e cucumberElement) steps() []cucumberStep {
	steps := slices.Clone(e.Before)
	for _, s := range e.Steps {
		steps = append(append(append(steps, s.Before...), s), s.After...)
	}
	return append(steps, e.After...)
}

func (f *cucumberFeature) element(e cucumberElement) error {
	steps := e.steps()
	unrun := func(s cucumberStep) bool { return s.Result == nil }
	switch {
	case e.Type == "background": // Behave lists it once, without results
		f.background = slices.DeleteFunc(steps, unrun)
		return nil
	case e.Type == "scenario_outline" && len(slices.DeleteFunc(slices.Clone(steps), unrun)) == 0: // only the pattern for its rows
		return nil
	}

	unit := time.Nanosecond
	if e.Location != "" {
		unit = time.Second
	}
	attempt, err := cucumberAttempt(append(f.background, steps...), unit)
	if err != nil {
		return err
	}
	if attempt.Outcome != flake.Failed && slices.Contains(cucumberOutcomes.failed, e.Status) { // in a hook, or for an undefined step
		attempt = newAttempt(flake.Failed, attempt.Duration, attempt.Message, "")
	}
	isBehave := e.Location != "" // which says itself whether such a step fails its scenario
	if attempt.Outcome == flake.Skipped && !isBehave && (strings.HasPrefix(attempt.Message, "undefined:") || strings.HasPrefix(attempt.Message, "pending:")) {
		f.unwritten[flake.Clip(attempt.Message, 100)] = true
	}

	// Cucumber for Ruby repeats a scenario that it retries, with no mark. Some versions
	// of others give an outline's rows one id and line, but their steps differ.
	scenario := fmt.Appendf(nil, "%q %v %q %q", e.ID, e.Line, e.Location, e.Name)
	for _, s := range e.Steps {
		scenario = fmt.Appendf(scenario, "%q %s %s", s.Name, s.Rows, s.Arguments)
	}
	isRetry := string(scenario) == f.lastFailed && (e.Line.given || e.Location != "")
	if f.background, f.lastFailed = nil, ""; attempt.Outcome == flake.Failed {
		f.lastFailed = string(scenario)
	}
	if isRetry {
		return f.batch.addRetry(attempt)
	}
	return f.batch.add(newResult("", cmp.Or(e.Name, "(untitled)"), attempt))
}

// cucumberAttempt is failed if any step or hook failed, and passed only if all passed.
func cucumberAttempt(steps []cucumberStep, unit time.Duration) (flake.Attempt, error) {
	var failures []flake.Attempt
	var total jsonNumber
	var reason string
	for _, s := range steps {
		step := strings.TrimSpace(strings.TrimSpace(s.Keyword) + " " + s.Name)
		if s.Result == nil {
			reason = cmp.Or(reason, "not run: "+step)
			continue
		}
		total = jsonNumber{total.value + s.Result.Duration.value, total.given || s.Result.Duration.given}
		switch outcome, err := cucumberOutcomes.outcome(s.Result.Status); {
		case err != nil:
			return flake.Attempt{}, err
		case outcome == flake.Failed:
			cause := s.Result.Error.String()
			failures = append(failures, failure(cmp.Or(withoutStack(cause), s.Result.Status+": "+step), step+"\n"+cause, s.Output.String()))
		case outcome == flake.Skipped:
			reason = cmp.Or(reason, s.Result.Status+": "+step)
		}
	}
	switch duration := total.times(unit); {
	case len(failures) > 0:
		failures[0].Duration = duration
		return sameAttempt(failures), nil
	case reason != "" || len(steps) == 0:
		return newAttempt(flake.Skipped, duration, reason, ""), nil
	default:
		return bareAttempt(flake.Passed, duration), nil
	}
}
