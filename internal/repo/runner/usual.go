package runner

import (
	"path/filepath"
	"slices"
	"strings"
)

// UsualCommand returns the command that runs a folder's tests and writes a report, as far as its files tell.
func UsualCommand(in Folder) []string {
	packages := in.read("package.json")
	wrapper := func(script, program string) string {
		if in.has(script) {
			return script
		}
		return program
	}
	switch {
	case in.IsGo():
		return strings.Fields("go test -json ./...")
	case in.has("pom.xml"):
		return []string{wrapper("./mvnw", "mvn"), "-B", "test"}
	case in.has("build.gradle") || in.has("build.gradle.kts"):
		return []string{wrapper("./gradlew", "gradle"), "test"}
	case strings.Contains(packages, `"vitest"`):
		return strings.Fields("npx --no -- vitest run --reporter=junit --outputFile=junit.xml")
	case strings.Contains(packages, `"jest-junit"`):
		return jestSigns.Bare
	case strings.Contains(packages, `"jest"`):
		return strings.Fields("npx --no -- jest --json --outputFile=jest.json")
	default:
		return strings.Fields("pytest --junitxml=junit.xml")
	}
}

// IsGo reports whether the folder is in a Go module, and not in a project of another kind inside that.
func (f Folder) IsGo() bool {
	for dir, _ := filepath.Abs(string(f)); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if Folder(dir).has("go.mod") {
			return true
		} else if slices.ContainsFunc(strings.Fields(".git pytest.ini pyproject.toml package.json pom.xml"), Folder(dir).has) {
			break
		}
	}
	return false
}
