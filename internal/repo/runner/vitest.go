package runner

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// vitest gives each file its own modules and globals, unless it is told not to.
type vitest struct{}

var vitestSigns = Signs{
	Name: "vitest", Programs: []string{"vitest", "vitest.mjs"},
	Report:       lazy.Compile(`<testsuites name="vitest tests"|"numTotalTestSuites"`), // Jest's JSON has been ruled out
	OtherFailure: line(`ERROR: Coverage for .*`, `Vitest caught \d+ unhandled error.*`),
	Shuffle:      "--sequence.shuffle.tests=true --sequence.seed={seed}",
	Seed:         lazy.Compile(`Running tests with seed "(\d+)"`),
}

func (vitest) Signs() Signs { return vitestSigns }

func (vitest) Template(in Folder, command []string, args int) []string {
	return slices.Concat(command[:args], in.without(command[args:], "run coverage no-isolate silent", "shard", "coverage", "coverage.enabled"), []string{testsWord})
}

// needsAllFiles matches settings by which files share their modules, or by which a failure keeps
// other tests, or the check of coverage, from running.
var needsAllFiles = lazy.Compile(`(?i)\bbail\b|thresholds|no-isolate|isolate["']?\s*[:=]\s*false|single(?:Thread|Fork)["']?\s*[:=]\s*true`)

func (vitest) Again(c Call, tests []flake.Test) ([]Selection, error) {
	settings := strings.Join(c.command, " ")
	paths, _ := filepath.Glob(c.Dir.path("vite*.*")) // the pattern is sound
	for _, path := range slices.Concat(paths, []string{"package.json"}, c.command, filesAbove(c.Dir, tests, "vite*.config.*")) {
		path = strings.TrimPrefix(path, "--config=")
		if info, err := os.Stat(c.Dir.path(path)); err == nil && info.Mode().IsRegular() && info.Size() < 1<<20 {
			settings += c.Dir.read(path)
		}
	}
	// Its JSON does not tell of errors outside tests, which only a whole run's exit code would.
	if needsAllFiles.MatchString(settings) || strings.HasPrefix(c.reportOf(tests[0]).head(), "{") {
		return nil, nil
	}
	selections := byFile(tests, c.inSuitesOf(tests), "--coverage.enabled=false")
	for i := 0; i < len(selections) && c.seed != ""; i++ {
		selections[i].last = append(selections[i].last, "--sequence.seed="+c.seed)
	}
	return selections, nil
}

func (vitest) Only(c Call, tests []flake.Test) ([]Selection, error) {
	selections := byFile(tests, nil, "--coverage.enabled=false")
	for i := 0; i < len(selections) && c.reach == direct && !hasFlag(c.template, "t", "testNamePattern"); i++ {
		selections[i].args = append(selections[i].args, "--testNamePattern="+anyLastTitle(tests, " > "))
	}
	return selections, nil
}

// byFile selects the files of some tests, if their suites name them.
func byFile(tests, needed []flake.Test, last ...string) []Selection {
	if files := filesOf(tests); files != nil {
		return []Selection{{Rerun: Rerun{Tests: tests, Needed: needed}, args: files, last: last}}
	}
	return nil
}

// filesAbove returns the files with some name in the folders above some tests' own.
func filesAbove(in Folder, tests []flake.Test, pattern string) (found []string) {
	for _, file := range filesOf(tests) {
		for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			matches, _ := filepath.Glob(in.path(filepath.Join(dir, pattern))) // a folder's name may be no pattern
			found = append(found, matches...)
		}
	}
	return found
}

// anyLastTitle matches a text that has the last title of one of some tests.
func anyLastTitle(tests []flake.Test, separator string) string {
	var quoted []string
	for _, t := range tests {
		titles := strings.Split(titleOf(t), separator)
		quoted = append(quoted, regexp.QuoteMeta(titles[len(titles)-1]))
	}
	return "(?:" + strings.Join(quoted, "|") + ")"
}
