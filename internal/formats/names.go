package formats

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// cleanName returns a name as one line of bounded length. Names that differ
// only past the bound stay different.
func cleanName(name string) string {
	if name = strings.TrimSpace(StripANSI(name)); !isPlain(name) {
		name = norm.NFC.String(strings.Map(visible, name))
	}
	if len(name) > maxNameBytes {
		sum := sha256.Sum256([]byte(name))
		return fmt.Sprintf("%s%x", flake.Clip(name, maxNameBytes), sum[:6])
	}
	return name
}

// joinTitles names a test or suite by the nested titles that lead to it.
func joinTitles(titles ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(titles), func(title string) bool { return title == "" }), " › ")
}

// sourceFolders are where a project's own paths tend to start, the likeliest first.
var sourceFolders = [][]string{{"packages", "apps", "libs"}, {"src"}, {"test", "tests", "__tests__", "spec", "e2e"}}

var absolutePath = lazy.Compile(`^(?:/|[A-Za-z]:/|file:/)`)

// projectPath drops from a test file's path the place of the checkout, which differs
// between machines and which reports do not give. It looks at no other path, so
// that a test has one name in whatever shard it runs.
func projectPath(path string) string {
	if path = strings.ReplaceAll(path, `\`, "/"); !absolutePath.MatchString(path) {
		return path
	}
	parts := strings.Split(path, "/")
	for _, folders := range sourceFolders {
		for i, part := range slices.Backward(parts) {
			if slices.Contains(folders, part) {
				return strings.Join(parts[i:], "/")
			}
		}
	}
	return parts[len(parts)-1]
}

// assemblyName drops the folder and ending of a .NET assembly, which mostly leaves its namespace.
func assemblyName(path string) string {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	if stem := len(name) - len(".dll"); stem > 0 && (strings.EqualFold(name[stem:], ".dll") || strings.EqualFold(name[stem:], ".exe")) {
		return name[:stem]
	}
	return name
}
