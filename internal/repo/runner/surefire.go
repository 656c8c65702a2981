package runner

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// surefire runs a Maven module's classes in one JVM, and writes each one's report as it ends.
type surefire struct{}

var surefireSigns = Signs{
	Name: "surefire", Programs: []string{"mvn", "mvnw", "mvnd"}, Report: lazy.Compile(`surefire-test-report`),
	Stopped: line(`\[INFO\] .* \.+ ?SKIPPED`), // later modules
	Shuffle: "-Dsurefire.runOrder=random -Dsurefire.runOrder.random.seed={seed} " +
		"-Djunit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$Random -Djunit.jupiter.execution.order.random.seed={seed}",
	Seed: lazy.Compile(`-Dsurefire\.runOrder\.random\.seed=(\d+)`),
}

func (surefire) Signs() Signs { return surefireSigns }

func (surefire) Template(_ Folder, command []string, _ int) []string {
	return append(slices.Clip(command), testsWord)
}

var (
	surefireReport = lazy.Compile(`(?:^|/)surefire-reports/TEST-([\w.]+)(?:\$[\w$]+)?\.xml$`)
	ownJVM         = lazy.Compile(`reuseForks(?:=|>\s*)false`)
	javaMethod     = lazy.Compile(`^\w+$|^\w+[(\[]`)
)

// classOf returns the top-level class of a report. Failsafe's have none: -Dtest would run them in the wrong phase.
func classOf(r Report) string { return findIn(filepath.ToSlash(r.Path), surefireReport) }

// Again leaves out the classes that cannot have affected the tests: those of other modules, and those
// that ended later. So any that the first run never reached runs now.
func (s surefire) Again(c Call, tests []flake.Test) ([]Selection, error) {
	r := Rerun{Tests: tests, HasSteps: true}
	if c.reach != direct && c.seed == "" { // a variable would select in the wrapper's later steps too
		return nil, nil
	}
	if c.seed != "" { // the order of some classes would be another
		r.Needed = c.inModulesOf(tests)
		return []Selection{s.with(c, r, "-Dsurefire.runOrder.random.seed="+c.seed)}, nil
	}
	needed, until := map[string]bool{}, map[string]time.Time{}
	for _, test := range tests {
		own := c.reportOf(test)
		dir := filepath.Dir(own.Path)
		pom := c.Dir.read(filepath.Join(dir, "../../pom.xml")) // without it, classes may share a JVM
		if needed[classOf(own)] = true; !ownJVM.MatchString(pom+strings.Join(c.command, " ")) && own.WrittenAt.After(until[dir]) {
			until[dir] = own.WrittenAt
		}
	}
	if needed[""] {
		return nil, nil
	}
	for _, report := range c.Reports {
		needed[classOf(report)] = needed[classOf(report)] || !report.WrittenAt.After(until[filepath.Dir(report.Path)])
	}
	var others []string
	for _, report := range c.Reports {
		if class := classOf(report); needed[class] && class != "" {
			r.Needed = append(r.Needed, report.Tests...)
		} else if path := strings.ReplaceAll(class, ".", "/"); class != "" {
			others = append(others, path+".java")
		}
	}
	// The first is what Surefire leaves out by default.
	return []Selection{s.with(c, r, "-Dsurefire.excludes="+strings.Join(within(append([]string{"**/*$*"}, others...)), ","))}, nil
}

func (s surefire) Only(c Call, tests []flake.Test) ([]Selection, error) {
	var patterns []string
	for _, test := range tests {
		class, method := classOf(c.reportOf(test)), strings.TrimRight(javaMethod.FindString(test.Name), "([")
		switch {
		case class == "":
			return nil, nil
		case method == "" || test.Suite != class:
			patterns = append(patterns, class, class+"$*")
		default:
			patterns = append(patterns, class+"#"+method)
		}
	}
	list := strings.Join(patterns, ",")
	if len(list) > longestArgument {
		return nil, nil
	}
	return []Selection{s.with(c, Rerun{Tests: tests}, "-Dtest="+list, "-Dsurefire.failIfNoSpecifiedTests=false")}, nil
}

// with sets properties. They hold only the names of classes and methods, since mvn is a shell script.
func (surefire) with(c Call, r Rerun, properties ...string) Selection {
	if c.reach == direct {
		return Selection{Rerun: r, args: properties}
	}
	r.Env = []string{c.adding("MAVEN_OPTS", " ", strings.Join(properties, " "))}
	return Selection{Rerun: r}
}
