package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// NoteChanges says of each failure whether a change touches its test or its stack
// trace. The window needs its examples. It alters no decision: a change can break
// a test from anywhere, and touch a flaky one harmlessly.
func NoteChanges(w *flake.Window, failures []flake.Failure, changed []string) {
	histories := map[string]*flake.History{}
	for i, h := range w.Histories {
		histories[h.Test.ID] = &w.Histories[i]
	}
	for i := range failures {
		f := &failures[i]
		if histories[f.ID] == nil {
			continue
		}
		named := namedFiles(failureText(histories[f.ID], f.Signature))
		own := filter(changed, func(file string) bool { return definesTest(file, f.Test, named) })
		traced := filter(changed, func(file string) bool { return isNamed(file, f.Test, named) })

		var summary string
		switch {
		case len(own) > 0:
			f.Touched, summary = "test", "The change touches this test's file: "+flake.Some(own, 3)+"."
		case len(traced) > 0:
			f.Touched, summary = "stack_trace", "The change touches its stack trace: "+flake.Some(traced, 3)+"."
		default:
			f.Touched, summary = "neither", "The change touches "+flake.Some(changed, 3)+"."
		}
		f.Evidence = append(f.Evidence, evidence(f.ID, flake.EvidenceChange, nil, "%s", summary))
	}
}

// MayHaveTests reports whether a file is named as those with tests are.
func MayHaveTests(file string) bool { return testFile.MatchString(file) }

// TestFiles picks from a repository's files those that seem to define a test.
func TestFiles(f flake.Finding, files []string) []string {
	named := namedIn(f)
	return filter(files, func(file string) bool { return definesTest(file, f.Test, named) })
}

// TracedFiles picks from a repository's files those that a test's failure names.
func TracedFiles(f flake.Finding, files []string) []string {
	named := namedIn(f)
	return filter(files, func(file string) bool { return isNamed(file, f.Test, named) })
}

func namedIn(f flake.Finding) (named []string) {
	for _, e := range f.Evidence {
		named = append(named, namedFiles(e.Text)...)
	}
	return named
}

// MayDefine reports whether a test's suite names a file, or the Go package or kind of crate that it is in.
func MayDefine(file string, test flake.Test) bool {
	return path.Ext(file) == ".rs" || definesTest(file, test, []string{path.Base(file)})
}

func namedFiles(text string) []string {
	named := sourceFile.FindAllString(strings.ReplaceAll(text, `\`, "/"), -1)
	slices.Sort(named)
	return slices.Compact(named)
}

var sourceFile = lazy.Compile(`[\pL\pN_@+./-]*[\pL\pN_]\.[A-Za-z]{1,6}\b`)

// definesTest reports whether a test's suite names a file: by its path, or as a
// module or class. Go names only the package, but its log names the file.
func definesTest(file string, test flake.Test, named []string) bool {
	if strings.HasSuffix(file, "_test.go") {
		return inPackage(file, test) && slices.Contains(named, path.Base(file))
	}
	suite, _, _ := strings.Cut(test.Scope(), " › ")
	if endsWith(file, suite) || endsWith(suite, file) {
		return true
	}
	module := strings.TrimSuffix(file, path.Ext(file))
	parts := strings.FieldsFunc(suite, func(r rune) bool { return r == '.' || r == '$' })
	// Trailing parts may be classes within the file, but a package's name alone is not enough.
	for n := len(parts); n > 0 && path.Ext(file) != ".go"; n-- {
		if endsWith(module, strings.Join(parts[:n], "/")) {
			return true
		}
		if parts[n-1] == strings.ToLower(parts[n-1]) {
			break
		}
	}
	return false
}

// isNamed reports whether a file is among those that a failure's text names, from
// whatever folder the tests ran in.
func isNamed(file string, test flake.Test, named []string) bool {
	return slices.ContainsFunc(named, func(name string) bool {
		switch name = strings.TrimLeft(name, "./"); {
		case strings.Contains(name, "site-packages/") && !strings.Contains(file, "/"), strings.Contains(name, "node_modules/"):
			return false
		case path.Ext(name) == ".go" && !strings.Contains(name, "/"):
			return inPackage(file, test) && path.Base(file) == name
		default:
			return endsWith(name, file) || endsWith(file, name)
		}
	})
}

func inPackage(file string, test flake.Test) bool {
	dir := path.Dir(file)
	return dir == "." || endsWith(test.Suite, dir) || path.Base(test.Suite) == path.Base(dir)
}

// endsWith reports whether a path ends with the whole parts of another.
func endsWith(whole, end string) bool { return whole == end || strings.HasSuffix(whole, "/"+end) }
