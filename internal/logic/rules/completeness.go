package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// checkCompleteness blocks a job that had a failure and lacks tests which nothing explains. With no
// failure it only warns, as its runner saw nothing wrong.
func (g *gate) checkCompleteness(r flake.Completeness) {
	c, changed, deleted := newCount(r), newFileSet(g.ChangedFiles), newFileSet(g.DeletedFiles)
	editedAndRun := map[string]bool{}
	for suite := range c.tests {
		for _, file := range changed.of(flake.Test{Suite: suite}) {
			editedAndRun[file] = !strings.HasSuffix(file, "_test.go") // Go stops each package by itself
		}
	}
	renamed := map[string]bool{}
	for _, edit := range g.Edits {
		renamed[edit.Was] = true
	}
	missing := filter(r.Missing, func(t flake.Test) bool {
		wasEdited := r.Skipped[t.ID] && len(changed.of(t)) > 0 || !c.stoppedRun && slices.ContainsFunc(changed.of(t), func(file string) bool { return editedAndRun[file] })
		return !wasEdited && !renamed[t.ID] && !g.removes(t, changed) && !c.wasMoved(t) && !g.wasDeleted(t, c, deleted)
	})
	if len(missing) == 0 {
		return
	}
	lacks := func(tests []flake.Test) string {
		return fmt.Sprintf("%s that it had when it was last whole, such as %s", flake.Plural(len(tests), "test"), flake.Clip(tests[0].String(), 200))
	}
	const advice = " If it is meant to run only some, give --subset; if they were deleted, give --changed-files or a checkout with history."
	settled := filter(missing, func(t flake.Test) bool { return !r.Unsure[t.ID] })
	cutOff := filter(missing, func(t flake.Test) bool { return c.stoppedRun || c.stoppedSuites[t.Suite] })
	ofLostSuites := filter(settled, func(t flake.Test) bool { return c.tests[t.Suite] == 0 })
	absent := filter(settled, func(t flake.Test) bool { return !r.Skipped[t.ID] })
	switch {
	case !slices.ContainsFunc(r.Ran, func(ran []flake.Result) bool { return len(ran) > 0 }) && len(settled) > 0:
		g.problem(&r.Job, flake.ReasonIncompleteRun, "No test ran, so the run lacks %s."+advice, lacks(settled))
	case !r.HadFailure:
		if c.isMuchShorter(settled) {
			g.answer.Warnings = append(g.answer.Warnings, fmt.Sprintf("job %s lacks %s", r.Job, lacks(settled)))
		}
	case len(cutOff) > 0 && !c.wereRenamed(cutOff):
		g.problem(&r.Job, flake.ReasonIncompleteRun, "The run stops at a failure, as with fail-fast, and lacks %s.", lacks(cutOff))
	case len(ofLostSuites) > 0:
		g.problem(&r.Job, flake.ReasonIncompleteRun, "The run lacks %s."+advice, lacks(ofLostSuites))
	case len(absent) > 0 && len(g.ChangedFiles) > 0 && !slices.ContainsFunc(g.ChangedFiles, testFile.MatchString) && !c.wereRenamed(absent):
		g.problem(&r.Job, flake.ReasonIncompleteRun, "The change touches no test, and yet the run lacks %s. If it is meant to run only some, give --subset.", lacks(absent))
	case c.isMuchShorter(filter(settled, func(t flake.Test) bool { return len(changed.of(t)) == 0 })):
		g.problem(&r.Job, flake.ReasonIncompleteRun, "The run lacks %s."+advice, lacks(settled))
	}
}

var testFile = lazy.Compile(`(?i)test|spec|feature|fixture|e2e|\.cy\.|\.rs$|\.t$|\.bats$|IT\.`)

// fileSet is some files of a change.
type fileSet struct {
	all, scripts []string
	bySuite      map[string][]string
}

func newFileSet(files []string) fileSet {
	return fileSet{files, filter(files, scriptTest.MatchString), map[string][]string{}}
}

// of returns the files that may define a test.
func (f fileSet) of(t flake.Test) []string {
	if _, ok := f.bySuite[t.Suite]; !ok {
		f.bySuite[t.Suite] = filter(f.all, func(file string) bool {
			return strings.HasSuffix(file, "_test.go") && inPackage(file, t) || definesTest(file, flake.Test{Suite: t.Suite}, nil)
		})
	}
	return f.bySuite[t.Suite]
}

// wasDeleted reports whether the change deletes the file of a test, and notes that file in the answer.
func (g *gate) wasDeleted(t flake.Test, c count, deleted fileSet) bool {
	files := filter(deleted.of(t), func(file string) bool { return !strings.HasSuffix(file, "_test.go") || c.isPackageOf(file, t.Suite) })
	if isTitle := !strings.ContainsAny(t.Suite, "./"); len(files) == 0 && isTitle && !c.stoppedRun && c.tests[t.Suite] == 0 {
		// Mocha and others name no file, so any script that held tests may be its own.
		files = deleted.scripts
	}
	if len(files) == 0 || c.stoppedSuites[t.Suite] { // its package has other files
		return false
	}
	if !slices.Contains(g.answer.DeletedFiles, files[0]) {
		g.answer.DeletedFiles = append(g.answer.DeletedFiles, files[0])
	}
	return true
}

var scriptTest = lazy.Compile(`(?i)(?:test|spec|\.cy\.).*\.[cm]?[jt]sx?$|\.feature$`)

// count is what the uploads ran, by suite.
type count struct {
	flake.Completeness
	tests map[string]int
	// stoppedRun means that an upload's last test failed, and stoppedSuites has the suites whose
	// last test did. Go stops each package by itself.
	stoppedRun    bool
	stoppedSuites map[string]bool
	added         map[string]int
	missing       map[string][]string
	moved         map[string]bool
}

func newCount(r flake.Completeness) count {
	c := count{
		Completeness: r, tests: map[string]int{}, stoppedSuites: map[string]bool{}, added: map[string]int{},
		missing: map[string][]string{}, moved: map[string]bool{},
	}
	for _, ran := range r.Ran {
		ran = filter(ran, func(result flake.Result) bool { return !result.Unlisted && result.Outcome != flake.Skipped })
		lastFailed := map[string]bool{}
		for _, result := range ran {
			c.tests[result.Suite]++
			lastFailed[result.Suite] = result.Outcome.IsFailure()
		}
		for suite, failed := range lastFailed {
			c.stoppedSuites[suite] = c.stoppedSuites[suite] || failed
		}
		c.stoppedRun = c.stoppedRun || len(ran) > 0 && last(ran).Outcome.IsFailure()
	}
	added, arrived := map[string][]string{}, map[string]bool{}
	for _, t := range r.Added {
		added[t.Suite] = append(added[t.Suite], t.Name)
	}
	for suite, names := range added {
		if c.added[suite] = len(names); len(names) == c.tests[suite] {
			arrived[strings.Join(names, "\x00")] = true
		}
	}
	for _, t := range r.Missing {
		c.missing[t.Suite] = append(c.missing[t.Suite], t.Name)
	}
	for suite, names := range c.missing {
		c.moved[suite] = c.tests[suite] == 0 && arrived[strings.Join(names, "\x00")]
	}
	return c
}

// isPackageOf reports whether a Go file is surely in a package. That of the root is above all the others.
func (c count) isPackageOf(file, suite string) bool {
	if dir := path.Dir(file); dir != "." {
		return strings.HasSuffix(suite, "/"+dir)
	}
	for other := range c.tests {
		if other != suite && !strings.HasPrefix(other, suite+"/") {
			return false
		}
	}
	return true
}

// wasMoved reports whether a test's suite has gone, and a new one has just its tests.
func (c count) wasMoved(t flake.Test) bool { return c.moved[t.Suite] }

// wereRenamed reports whether each of some tests is in a suite that went on past its
// failures, and that has as many new tests as it has lost.
func (c count) wereRenamed(tests []flake.Test) bool {
	return !slices.ContainsFunc(tests, func(t flake.Test) bool { return c.stoppedSuites[t.Suite] || c.added[t.Suite] < len(c.missing[t.Suite]) })
}

// isMuchShorter reports whether more tests are missing than a change is likely to remove.
// New tests make up only for those of their own suite.
func (c count) isMuchShorter(missing []flake.Test) bool {
	const fewest, oneIn = 5, 10
	lost, replaced := 0, map[string]int{}
	for _, t := range missing {
		if replaced[t.Suite]++; replaced[t.Suite] > c.added[t.Suite] {
			lost++
		}
	}
	return lost > 0 && 2*lost >= c.Expected || lost >= fewest && oneIn*lost >= c.Expected
}

// removes reports whether the change takes a test's function or title out of its file.
func (g *gate) removes(t flake.Test, changed fileSet) bool {
	return slices.ContainsFunc(g.RemovedTitles, func(title string) bool {
		rest, isFunction := strings.CutPrefix(t.Name, title)
		return t.Name == title || isFunction && strings.ContainsAny(rest[:1], "[(/") || strings.HasSuffix(t.Name, " "+title) || strings.HasSuffix(t.Name, "::"+title)
	}) && len(changed.of(t)) > 0
}
