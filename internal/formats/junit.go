package formats

import (
	"bufio"
	"cmp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// junitReader turns JUnit XML's elements into results. Totals in headers are
// often wrong, so only records count.
type junitReader struct {
	batch *Batch
	first int32 // position of this file's first record
	// suiteOf gives each record's suite, by position from first.
	suiteOf []*junitSuite

	path   []string // open elements
	suites []*junitSuite
	signed producer // the tool that a comment gives away
	test   *junitCase
	// problem is the open failure, error or skipped element.
	problem      *junitProblem
	problemDepth int
	lastClass    string // reused, so that a million results share one string
}

// junitSuite is a testsuite or testsuites element.
type junitSuite struct {
	name, path, host string
	producer         producer
	// hasID is set within a root element that has an id, as Playwright's does.
	hasID bool
	// claimsFailures is what its header says; firstRecord, how many records preceded it.
	claimsFailures bool
	firstRecord    int
}

func readJUnit(b *Batch, in *bufio.Reader, kept *bufio.Writer) error {
	from := len(b.results)
	r := &junitReader{batch: b, first: b.records}
	if err := walkXML(in, kept, []string{"name", "classname"}, r); err != nil {
		return err
	}
	b.fold(from, r.resolve)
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
	case e.name == "testcase":
		r.test = newJUnitCase(e)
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
	s.claimsFailures = strings.Trim(e.attr("failures")+e.attr("errors"), "0 ") != ""
	s.firstRecord = len(r.suiteOf)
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

// endSuite believes a header only where ignoring it would hide a failure.
func (r *junitReader) endSuite() (err error) {
	if suite := r.suite(); suite.claimsFailures && suite.firstRecord == len(r.suiteOf) {
		err = r.addRunError(flake.IncompleteRun, failedAttempt("the suite's header counts failures, but it lists no test", "", flake.NoDuration))
	}
	r.suites = r.suites[:len(r.suites)-1]
	return err
}

func (r *junitReader) addCase(c *junitCase) error {
	suite := r.suite()
	if c.name == "" && c.class == "" && suite.path == "" {
		return flake.Errorf(flake.ErrInvalid, "a <testcase> has no name, classname or named suite, so it cannot be followed from run to run: name it")
	}
	if c.class == r.lastClass {
		c.class = r.lastClass
	}
	r.lastClass = c.class

	result := c.result(suite.producer)
	result.Suite, result.Name, result.RunError = suite.identity(c, result)
	// Only gotestsum says who it is, but other converters keep Go's output too.
	if result.Outcome == flake.Failed && goTestName.MatchString(result.Name) && goCrash.MatchString(result.Attempts[0].Output) {
		r.batch.diedIn(result.Suite, result.Name)
	}
	return r.add(result)
}

// addSuiteError records a failure that sits directly under a suite, as Ant
// writes for a class that does not load.
func (r *junitReader) addSuiteError(p *junitProblem) error {
	if !p.isFailure() {
		return nil
	}
	return r.addRunError(flake.SetupError, p.attempt(r.suite().producer, "", flake.NoDuration))
}

func (r *junitReader) addRunError(kind flake.RunErrorKind, failure flake.Attempt) error {
	return r.add(runError(r.suite().path, "(suite)", kind, failure))
}

func (r *junitReader) add(result flake.Result) error {
	r.suiteOf = append(r.suiteOf, r.suite())
	return r.batch.add(result)
}

// resolve decides what records with one name are. A repeated name alone does
// not prove a retry: it depends on where they stand and who wrote them.
func (r *junitReader) resolve(group []flake.Result) []flake.Result {
	suiteOf := func(record flake.Result) *junitSuite { return r.suiteOf[record.Position-r.first] }
	first := suiteOf(group[0])

	if slices.ContainsFunc(group, func(record flake.Result) bool { return suiteOf(record).path != first.path }) {
		for i, record := range group {
			group[i].Suite = strings.Trim(suiteOf(record).path+"/"+record.Suite, "/")
		}
		return foldResults(group, r.resolveInSuite)
	}
	return r.resolveInSuite(group)
}

func (r *junitReader) resolveInSuite(group []flake.Result) []flake.Result {
	first, last := r.suiteOf[group[0].Position-r.first], r.suiteOf[group[len(group)-1].Position-r.first]
	switch {
	case group[0].RunError != 0:
		return worst(group)
	case first.host != last.host:
		name := flake.Test{Suite: group[0].Suite, Name: group[0].Name}.String()
		if slices.ContainsFunc(group, flake.Result.HasFailure) {
			r.batch.warnings = append(r.batch.warnings, ClashWarning([]string{name}, "another host's suite"))
		}
		return worst(group)
	default:
		return cmp.Or(r.signed, first.producer).resolve(group)
	}
}
