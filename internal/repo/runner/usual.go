package runner

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// UsualRunner names the runner of a folder's tests, as far as its files tell.
func UsualRunner(in Folder) string {
	switch packages := in.read("package.json"); {
	case in.IsGo():
		return "go"
	case slices.ContainsFunc(strings.Fields("pytest.ini pyproject.toml setup.py tox.ini conftest.py requirements.txt"), in.has):
	case in.has("pom.xml"):
		return "surefire"
	case in.has("build.gradle") || in.has("build.gradle.kts"):
		return "gradle"
	case strings.Contains(packages, `"vitest"`):
		return "vitest"
	case strings.Contains(packages, `"jest"`) || strings.Contains(packages, `"jest-junit"`):
		return "jest"
	}
	return "pytest"
}

// UsualCommand returns the command with which one of those runs a folder's tests and writes a report.
func UsualCommand(in Folder, name string) []string {
	wrapper := func(script, program string) string {
		if in.has(script) {
			return script
		}
		return program
	}
	switch name {
	case "go":
		return strings.Fields("go test -json ./...")
	case "surefire":
		return []string{wrapper("./mvnw", "mvn"), "-B", "test"}
	case "gradle":
		return []string{wrapper("./gradlew", "gradle"), "test"}
	case "vitest":
		return strings.Fields("npx --no -- vitest run --reporter=junit --outputFile=junit.xml")
	case "jest":
		if strings.Contains(in.read("package.json"), `"jest-junit"`) {
			return jestSigns.Bare
		}
		return strings.Fields("npx --no -- jest --json --outputFile=jest.json")
	default:
		return strings.Fields("pytest --junitxml=junit.xml")
	}
}

// Shuffling returns the flags that have a runner take its tests in an order that a seed picks, if it has any.
func Shuffling(name string, seed int64) []string {
	r := find(func(s Signs) bool { return s.Name == name })
	if r == nil {
		return nil
	}
	return strings.Fields(strings.ReplaceAll(r.Signs().Shuffle, "{seed}", strconv.Itoa(int(int32(seed)))))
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
