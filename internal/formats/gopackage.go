package formats

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// goPackage is one run of a package's test binary.
type goPackage struct {
	reader     *goReader
	name       string
	invocation int
	output     goOutput
	running    map[string]*goTest
	results    []int // indexes into the batch
	failed     bool  // a test did
}

type goTest struct {
	output        goOutput
	subtestFailed bool
}

func (p *goPackage) start(name string) error {
	if len(p.running) == maxRecords {
		return flake.Errorf(flake.ErrTooLarge, "more than %d tests run at once: check the file", maxRecords)
	}
	if p.running[name] != nil && !isBenchmark(name) { // its last execution never ended
		if err := p.abandon(name, ""); err != nil {
			return err
		}
	}
	p.running[name] = new(goTest)
	return nil
}

func (p *goPackage) outputOf(test string) *goOutput {
	if t := p.running[test]; t != nil {
		return &t.output
	}
	return &p.output
}

func (p *goPackage) end(e GoEvent) error {
	t := cmp.Or(p.running[e.Test], new(goTest))
	delete(p.running, e.Test)

	r := flake.Result{Suite: p.name, Name: e.Test, Outcome: flake.Passed, Duration: flake.NoDuration}
	if e.Elapsed != nil {
		r.Duration = fromSeconds(*e.Elapsed)
	}
	switch e.Action {
	case "skip":
		r.Outcome, r.Attempts = flake.Skipped, skipAttempts(t.output.message(), r.Duration)
	case "fail":
		attempt := goFailure(t.output.message(), t.output.String(), r.Duration)
		// Go does not mark which lines are errors, so any line of a parent's own
		// makes its failure its own.
		if t.subtestFailed && attempt.Message == "" {
			attempt.Outcome = flake.SubtestFailed
		}
		r.Outcome, r.Attempts = attempt.Outcome, []flake.Attempt{attempt}
		p.failed = true
		if t.output.crash != "" {
			p.reader.batch.diedIn(p.name, e.Test)
		}
		for i := range len(e.Test) {
			if e.Test[i] == '/' && p.running[e.Test[:i]] != nil {
				p.running[e.Test[:i]].subtestFailed = true
			}
		}
	}
	p.results = append(p.results, len(p.reader.batch.results))
	return p.reader.add(p.invocation, r)
}

// abandon fails a test that started and never ended.
func (p *goPackage) abandon(name, crash string) error {
	p.reader.batch.diedIn(p.name, name)
	if t := p.running[name]; !t.subtestFailed && t.output.crash == "" {
		t.output.crash = cmp.Or(crash, t.output.message(), "the test did not finish")
	}
	return p.end(GoEvent{Action: "fail", Test: name})
}

// crash returns the panic or fatal error that ended the test binary, if one did.
func (p *goPackage) crash() string {
	crash := p.output.crash
	for _, t := range p.running {
		crash = max(crash, t.output.crash)
	}
	return crash
}

// close ends the package, failing whatever still runs, subtests first.
func (p *goPackage) close(failed bool) error {
	crash := p.crash()
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(p.running))) {
		if isBenchmark(name) { // one that succeeds gets no closing event
			continue
		}
		if err := p.abandon(name, crash); err != nil {
			return err
		}
	}
	if p.output.cached {
		for _, i := range p.results {
			if r := &p.reader.batch.results[i]; r.Outcome == flake.Passed {
				r.Outcome = flake.Cached
			}
		}
	}
	if failed && crash != "" {
		p.reader.batch.diedIn(p.name, "")
	}
	if last := p.output.lastErrors(); failed && crash == "" && last != "" {
		shared := failure(last, "")
		for _, i := range p.results {
			shareError(&p.reader.batch.results[i], shared)
		}
	}
	if failed && !p.failed {
		message := cmp.Or(p.output.message(), "the package failed although none of its tests did")
		return p.reader.runError(p.name, flake.SetupError, message, p.output.String())
	}
	return nil
}

func (p *goPackage) truncated() error {
	return flake.Errorf(flake.ErrInvalid, "the stream is truncated before the result of package %s: go test may have been killed, so run it again", p.name)
}

func isBenchmark(name string) bool { return strings.HasPrefix(name, "Benchmark") }

// diedIn notes that a Go test binary ended early, so that its later tests never ran.
func (b *Batch) diedIn(pkg, test string) {
	if test != "" {
		pkg += ", in " + test
	}
	b.cutShort = cmp.Or(b.cutShort, "a panic, timeout or exit ended the tests of "+flake.Clip(pkg, 300))
}
