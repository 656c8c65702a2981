package runner

import (
	"path/filepath"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// gradle runs a task's classes in one JVM. An init script filters them, and keeps
// a task that has passed from counting as up to date.
type gradle struct{}

var gradleSigns = Signs{Name: "gradle", Programs: []string{"gradle", "gradlew", "gradlew.bat"}}

func (gradle) Signs() Signs { return gradleSigns }

func (gradle) Template(_ Folder, command []string, _ int) []string {
	return append(slices.Clip(command), testsWord)
}

// Again runs the tests' own tasks whole: their reports are all written at the end, and do not say for sure what ran first.
func (g gradle) Again(c Call, tests []flake.Test) ([]Selection, error) {
	return g.choose(c, Rerun{Tests: tests, Needed: c.inModulesOf(tests), HasSteps: true}, []string{})
}

func (g gradle) Only(c Call, tests []flake.Test) ([]Selection, error) {
	var classes []string
	for _, test := range tests {
		classes = append(classes, test.Suite)
	}
	return g.choose(c, Rerun{Tests: tests}, classes)
}

const gradleScript = `// Loaded by inquest gate --rerun.
def selection = new groovy.json.JsonSlurper().parse(new File(System.getenv('RERUN_SELECTION')), 'UTF-8')
gradle.taskGraph.whenReady { graph ->
  graph.allTasks.findAll { it instanceof Test }.each { task ->
    def folder = task.reports.junitXml.outputLocation.get().asFile.canonicalFile
    if (selection.folders.any { new File(it).canonicalFile == folder }) {
      task.outputs.upToDateWhen { false }
      task.outputs.cacheIf { false }
      selection.classes.each { task.filter.includeTestsMatching(it) }
    }
  }
}
`

func (gradle) choose(c Call, r Rerun, classes []string) ([]Selection, error) {
	input := struct {
		Folders []string `json:"folders"`
		Classes []string `json:"classes"`
	}{Classes: classes}
	for _, test := range r.Tests {
		folder, _ := filepath.Abs(c.Dir.path(filepath.Dir(c.reportOf(test).Path))) // without it, the task is not run again
		input.Folders = append(input.Folders, folder)
	}
	path, variable, err := c.hook("rerun.gradle", gradleScript, input)
	r.Env = []string{variable}
	return []Selection{{Rerun: r, args: []string{"--init-script", path}}}, err
}
