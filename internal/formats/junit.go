package formats

import (
	"bufio"
	"cmp"
	"hash/crc32"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// junitReader turns JUnit XML's elements into results. Totals in headers are
// often wrong, so only records are counted as tests.
type junitReader struct {
	batch *Batch
	first int32 // position of this file's first record
	// suiteOf gives each record's suite, by position from first, and placeOf the
	// hash of its case's place.
	suiteOf []*junitSuite
	placeOf []uint32

	path   []string // open elements
	suites []*junitSuite
	signed producer   // the tool that a comment gives away
	test   *junitCase // the open testcase, or nil
	room   junitCase  // where test points, used again for each
	// problem is the open failure, error or skipped element.
	problem      *junitProblem
	problemDepth int
}

// junitSuite is a testsuite or testsuites element.
type junitSuite struct {
	name, path, host string
	producer         producer
	// hasID is set within a root element that has an id, as Playwright's does.
	hasID bool
	suiteAccount
}

var junitDialect = xmlDialect{names: []string{"name", "classname"}, lists: []string{"testsuites", "testsuite", "testcase"}}

func readJUnit(b *Batch, in *bufio.Reader, kept *keeper) error {
	from := len(b.results)
	r := &junitReader{batch: b, first: b.records}
	if err := walkXML(in, kept, junitDialect, r); err != nil {
		return err
	}
	b.fold(from, r.resolve)
	r.settleRepeats(b.results[from:])
	return nil
}

func isSuite(name string) bool { return name == "testsuite" || name == "testsuites" }

func (r *junitReader) start(e element) error {
	if len(r.path) == 0 && !isSuite(e.name) {
		return flake.Errorf(flake.ErrInvalid, "this XML is in no report format that Inquest reads: it starts with <%s>. Leave the file out, or have the runner write JUnit XML", flake.Clip(e.name, 40))
	}
	r.path = append(r.path, e.name)

	switch {
	case r.problem != nil:
	case isProblem(e.name):
		r.problem = &junitProblem{element: e.name, kind: e.attr("type"), message: e.attr("message")}
		r.problemDepth = len(r.path)
	case r.test != nil:
		if e.name == "testcase" {
			return malformedXML("a <testcase> starts inside another")
		}
		if name := e.attr("name"); e.name == "property" && (name == "skip" || name == "fixme") {
			r.test.meantToSkip = true
		}
	case e.name == "testcase":
		r.room, r.test = newJUnitCase(e), &r.room
	case isSuite(e.name):
		r.suites = append(r.suites, r.newSuite(e))
	case e.name == "test" && e.has("result"): // Check, for C, has the same root
		return flake.Errorf(flake.ErrInvalid, "this XML starts like JUnit's, but its results are in <test> and not <testcase>: have the runner write JUnit XML or TAP")
	case e.name == "property" && e.attr("name") == "go.version":
		r.suite().producer = gotestsum
	}
	return nil
}

func (r *junitReader) suite() *junitSuite { return r.suites[len(r.suites)-1] }

func (r *junitReader) newSuite(e element) *junitSuite {
	s := &junitSuite{hasID: e.name == "testsuites" && e.has("id")}
	if len(r.suites) > 0 {
		*s = *r.suite()
	}
	s.name, s.host = e.attr("name"), e.attr("hostname")
	if e.name == "testsuite" && s.name != "" {
		s.path = cleanName(strings.TrimPrefix(s.path+"/"+s.name, "/"))
	}
	s.suiteAccount = newSuiteAccount(e, len(r.batch.results))
	s.producer = cmp.Or(identify(e, s), s.producer)
	return s
}

func (r *junitReader) text(text string) {
	switch parent := r.path[len(r.path)-1]; {
	case r.problem != nil && (parent == "system-out" || parent == "system-err"):
		r.problem.streams.write(text)
	case r.problem != nil:
		r.problem.body.write(text)
	case r.test != nil && (parent == "system-out" || parent == "system-err"):
		r.test.streams.write(text)
	case r.test == nil && (parent == "system-out" || parent == "system-err"):
		r.suite().streams.write(text)
	}
}

func (r *junitReader) comment(text string) {
	switch {
	case strings.Contains(text, "org.testng"):
		r.signed = testNG
	case strings.HasPrefix(text, " duration_ms "): // the summary of node --test
		r.signed = titled
	}
}

func (r *junitReader) end() error {
	depth, name := len(r.path), r.path[len(r.path)-1]
	r.path = r.path[:depth-1]

	switch {
	case r.problem != nil && depth == r.problemDepth:
		problem := r.problem
		r.problem = nil
		if r.test != nil {
			return r.test.add(problem)
		}
		return r.addSuiteError(problem)
	case r.problem != nil:
	case r.test != nil && name == "testcase":
		test := r.test
		r.test = nil
		return r.addCase(test)
	case r.test == nil && isSuite(name):
		return r.endSuite()
	}
	return nil
}

func (r *junitReader) addCase(c *junitCase) error {
	suite := r.suite()
	if c.name == "" && c.class == "" && suite.path == "" {
		return flake.Errorf(flake.ErrInvalid, "a <testcase> has no name, classname or named suite, so it cannot be followed from run to run: name it")
	}
	if c.name == "" && c.class == "" && suite.producer == pytest && len(c.problems) == 0 {
		return r.addRunError(flake.IncompleteRun, failure("pytest was stopped inside a test", ""))
	}

	result := c.result(suite.producer)
	result.Suite, result.Name, result.RunError = suite.identity(c, result)
	// Only gotestsum says who it is, but other converters keep Go's output too.
	if result.Outcome == flake.Failed && goTestName.MatchString(result.Name) && goCrash.MatchString(result.Attempts[0].Output) {
		r.batch.diedIn(result.Suite, result.Name)
	}
	suite.count(c, result)
	if err := r.checkSkip(c, result); err != nil {
		return err
	}
	if c.status == "interrupted" || c.status == "aborted" {
		r.batch.stopped(flake.Clip(result.Name, 300) + " was " + c.status)
	}
	return r.add(result, c.place)
}

// addSuiteError records a failure that sits directly under a suite, as Ant
// writes for a class that does not load.
func (r *junitReader) addSuiteError(p *junitProblem) error {
	if !p.isFailure() {
		return nil
	}
	r.suite().failures++
	return r.addRunError(flake.SetupError, p.attempt(r.suite().producer, "", flake.NoDuration))
}

// addRunError records a failure of the open suite as a whole.
func (r *junitReader) addRunError(kind flake.RunErrorKind, failure flake.Attempt) error {
	if kind == flake.IncompleteRun {
		r.batch.stopped(flake.Clip(flake.FirstLine(failure.Message), 300))
	}
	return r.add(r.suite().runError(kind, failure), "")
}

func (r *junitReader) add(result flake.Result, place string) error {
	r.suiteOf, r.placeOf = append(r.suiteOf, r.suite()), append(r.placeOf, crc32.ChecksumIEEE([]byte(place)))
	return r.batch.add(result)
}
