package runner

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// surefire runs a Maven module's classes in one JVM, and writes each one's report as it ends.
type surefire struct{}

var surefireSigns = Signs{
	Name: "surefire", Programs: []string{"mvn", "mvnw", "mvnd"}, Report: regexp.MustCompile(`surefire-test-report`),
	Stopped: line(`\[INFO\] .* \.+ ?SKIPPED`), // later modules
	Seed:    regexp.MustCompile(`-Dsurefire\.runOrder\.random\.seed=(\d+)`),
}

func (surefire) Signs() Signs { return surefireSigns }

// Template needs to drop no -Dtest, as the last one counts.
func (surefire) Template(command []string, _ int) []string {
	return append(slices.Clip(command), testsWord)
}

var (
	surefireReport = regexp.MustCompile(`(?:^|/)surefire-reports/TEST-([\w.]+)(?:\$[\w$]+)?\.xml$`)
	ownJVM         = regexp.MustCompile(`reuseForks(?:=|>\s*)false`)
	javaMethod     = regexp.MustCompile(`^\w+$|^\w+[(\[]`)
)

// classOf returns the top-level class of a report. Failsafe's have none: -Dtest would run them in the wrong phase.
func classOf(r Report) string { return findIn(filepath.ToSlash(r.Path), surefireReport) }

// Again selects the classes of each test's module that ended no later than its own.
func (s surefire) Again(c Call, tests []flake.Test) ([]Selection, error) {
	r := Rerun{Tests: tests}
	if c.seed != "" { // the order of some classes would be another
		return []Selection{s.with(c, r, "-Dsurefire.runOrder.random.seed="+c.seed)}, nil
	}
	var classes []string
	for _, test := range tests {
		own, reports := c.reportOf(test), c.beside(test)
		pom, _ := os.ReadFile(filepath.Join(filepath.Dir(own.Path), "../../pom.xml")) // without it, classes may share a JVM
		isolated := ownJVM.MatchString(string(pom) + strings.Join(c.command, " "))
		slices.SortStableFunc(reports, func(a, b Report) int { return a.WrittenAt.Compare(b.WrittenAt) })
		for _, report := range reports {
			if class := classOf(report); class == "" {
				return nil, nil
			} else if class == classOf(own) || !isolated && !report.WrittenAt.After(own.WrittenAt) {
				classes, r.Needed = append(classes, class, class+"$*"), append(r.Needed, report.Tests...)
			}
		}
	}
	return s.choose(c, r, classes), nil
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
	return s.choose(c, Rerun{Tests: tests}, patterns), nil
}

func (s surefire) choose(c Call, r Rerun, patterns []string) []Selection {
	seen := map[string]bool{}
	list := strings.Join(slices.DeleteFunc(patterns, func(p string) bool { had := seen[p]; seen[p] = true; return had }), ",")
	if len(list) > longestArgument {
		return nil
	}
	return []Selection{s.with(c, r, "-Dtest="+list, "-Dsurefire.failIfNoSpecifiedTests=false")}
}

// with sets properties. They hold only the names of classes and methods, since mvn is a shell script.
func (surefire) with(c Call, r Rerun, properties ...string) Selection {
	if c.reach == direct {
		return Selection{Rerun: r, args: properties}
	}
	r.Env = []string{c.adding("MAVEN_OPTS", " ", strings.Join(properties, " "))}
	return Selection{Rerun: r}
}
