package formats

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

var (
	goEventLine   = lazy.Compile(`(?m)^\s*\{(?:"Time":|.*"Action"\s*:)`)
	goTextOutput  = lazy.Compile(`(?m)^(?:=== RUN |--- FAIL: |(?:ok|FAIL) *\t)`)
	goBuildFailed = lazy.Compile(`(?m)^FAIL\s+(\S+) \[(?:build|setup) failed\]`)
)

func sniffGoTest(head []byte) bool { return goEventLine.Match(head) }

// goReader follows a stream of events, in which packages and tests interleave.
type goReader struct {
	batch    *Batch
	kept     *keeper
	encoder  *json.Encoder
	first    int32
	packages map[string]*goPackage
	builds   map[string]*goOutput // compiler output, by import path
	unbuilt  map[string]bool      // packages with a build error on record
	// invocationOf numbers the run of its package that each record came from.
	invocationOf []int
	invocations  int
	building     bool // the last event was a compiler's output
}

func readGoTest(b *Batch, in *bufio.Reader, kept *keeper) error {
	from := len(b.results)
	r := &goReader{
		batch: b, kept: kept, encoder: json.NewEncoder(kept), first: b.records,
		packages: map[string]*goPackage{}, builds: map[string]*goOutput{}, unbuilt: map[string]bool{},
	}
	err := eachLine(in, func(line []byte, last bool) error {
		if err := r.line(bytes.TrimSpace(line), last); err != nil || !last {
			return err
		}
		return r.finish()
	})
	if err != nil {
		return err
	}
	b.fold(from, r.resolve)
	return nil
}

// line reads one line. It is unended if the stream stops without a line break.
func (r *goReader) line(line []byte, unended bool) error {
	e, err := parseGoEvent(line)
	switch {
	case err == nil && e.Action != "":
		e.Package, e.Test = r.kept.name(e.Package), r.kept.name(e.Test)
		r.building = e.Action == "build-output" && e.ImportPath != ""
		return r.event(e)
	case err != nil && (goEventLine.Match(line) || unended && bytes.HasPrefix(line, []byte("{"))):
		return flake.Errorf(flake.ErrInvalid, "this event is truncated or damaged (%w): go test may have been killed, so run it again", err)
	case len(line) == 0:
		return nil
	case bytes.IndexByte(line, 0) >= 0:
		return zeroedRecords()
	}
	if err := checkStrayText(string(line)); err != nil {
		return err
	}
	// Anything else is the go command's standard error. Before Go 1.24, build
	// errors came only this way.
	e = GoEvent{Action: "build-output", Output: string(line) + "\n"}
	if err := r.event(e); err != nil {
		return err
	}
	if match := goBuildFailed.FindSubmatch(line); match != nil {
		return r.event(GoEvent{Action: "fail", Package: cleanName(string(match[1])), FailedBuild: "-"})
	}
	return nil
}

func (r *goReader) event(e GoEvent) error {
	if e.Action == "output" || e.Action == "build-output" {
		// Output comes in pieces that can split a secret, so only whole lines are kept.
		if e.Output = r.outputOf(e).write(r.kept, e.Output); e.Output == "" {
			return nil
		}
	} else {
		e.Output = ""
	}
	if err := r.encoder.Encode(e); err != nil {
		return err
	}

	switch {
	case e.Action == "build-fail":
		path, _, _ := strings.Cut(cleanName(e.ImportPath), " ")
		return r.buildError(strings.TrimSuffix(path, "_test"), r.outputOf(e))
	case e.Action == "start":
		if p := r.packages[e.Package]; p != nil {
			return p.truncated()
		}
		r.pkg(e.Package)
	case e.Action == "run" && e.Test != "":
		return r.pkg(e.Package).start(e.Test)
	case e.Action != "pass" && e.Action != "fail" && e.Action != "skip":
	case e.Test != "":
		return r.pkg(e.Package).end(e)
	default:
		return r.endPackage(e)
	}
	return nil
}

func (r *goReader) outputOf(e GoEvent) *goOutput {
	if e.Action == "output" {
		return r.pkg(e.Package).outputOf(e.Test)
	}
	if r.builds[e.ImportPath] == nil {
		r.builds[e.ImportPath] = new(goOutput)
	}
	return r.builds[e.ImportPath]
}

func (r *goReader) pkg(name string) *goPackage {
	if r.packages[name] == nil {
		r.invocations++
		r.packages[name] = &goPackage{reader: r, name: name, invocation: r.invocations, running: map[string]*goTest{}}
	}
	return r.packages[name]
}

func (r *goReader) endPackage(e GoEvent) error {
	p := r.pkg(e.Package)
	delete(r.packages, e.Package)
	if e.Action == "fail" && (e.FailedBuild != "" || len(p.results) == 0 && goBuildFailed.MatchString(p.output.String())) {
		return r.buildError(p.name, cmp.Or(r.builds[e.FailedBuild], r.builds[""], &p.output))
	}
	return p.close(e.Action == "fail")
}

func (r *goReader) buildError(pkg string, output *goOutput) error {
	if r.unbuilt[pkg] {
		return nil
	}
	r.unbuilt[pkg] = true
	var message strings.Builder
	for line := range strings.Lines(output.String()) {
		if !strings.HasPrefix(line, "# ") {
			message.WriteString(line)
		}
	}
	return r.runError(pkg, flake.BuildError, cmp.Or(strings.TrimSpace(message.String()), "[build failed]"), output.String())
}

func (r *goReader) runError(pkg string, kind flake.RunErrorKind, message, output string) error {
	return r.add(0, runError(pkg, "(package)", kind, goFailure(message, output, flake.NoDuration)))
}

func (r *goReader) add(invocation int, result flake.Result) error {
	r.invocationOf = append(r.invocationOf, invocation)
	return r.batch.add(result)
}

// finish deals with packages that never gave their result. Unless a build error
// or a crash explains that, the stream was cut off.
func (r *goReader) finish() error {
	for _, name := range slices.Sorted(maps.Keys(r.packages)) {
		p := r.packages[name]
		if len(r.unbuilt) == 0 && p.crash() == "" {
			return p.truncated()
		}
		if err := p.close(false); err != nil {
			return err
		}
		if err := r.runError(name, flake.IncompleteRun, "the stream ends before this package's result", p.output.String()); err != nil {
			return err
		}
	}
	if r.building {
		return flake.Errorf(flake.ErrInvalid, "the stream is truncated in the middle of a build: go test may have been killed, so run it again")
	}
	if r.invocations == 0 && len(r.unbuilt) == 0 {
		return flake.Errorf(flake.ErrInvalid, "the stream ends before any package was tested: see what go test printed, and run it again")
	}
	return nil
}

// resolve folds a test's executions. Within one run of its package they come
// from -count, and any failure stands. A later run of the package is a retry.
func (r *goReader) resolve(group []flake.Result) []flake.Result {
	var attempts []flake.Result
	for len(group) > 0 {
		n := 1
		for n < len(group) && r.invocationOf[group[n].Position-r.first] == r.invocationOf[group[0].Position-r.first] {
			n++
		}
		attempts, group = append(attempts, repeated(group[:n])...), group[n:]
	}
	lastIsCached := attempts[len(attempts)-1].Outcome == flake.Cached
	chain := retried(attempts)
	if lastIsCached && chain[0].Outcome.IsFailure() {
		// The runner takes this for a recovery. Its last attempt stays cached, so
		// the rules still see a failure.
		chain[0].Outcome = flake.Recovered
	}
	return chain
}
