package flake

import (
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

const browser = `(?i:(?:headless[ _]?)?(?:chrome|chromium|firefox|safari|(?:ms|microsoft)?edge|opera|electron|phantomjs|webkit)(?:[ _]?(?:headless|mobile))?)`

var (
	windowsPath = lazy.Compile(`^(?:[\w.@() -]+\\)+[\w.@() -]+\.(?:[cm]?[jt]sx?|vue|py|rb|php|go|rs|cs|cpp|cc|java|kt|dart|exs|lua|feature|bats|ps1|sh|t|ya?ml)\b`)
	// browserVersion takes the system's version too, which Karma puts after it.
	browserVersion = lazy.Compile(`(^|[ ./_(\[])(` + browser + `)[ _./-]v?\d+(?:[._]\d+){1,3}(?:([ _]\([A-Za-z _]+?)[ _]\d+(?:[._]\d+)*\))?`)
	xdistGroup     = lazy.Compile(`^(test\w*(?:\[.*\])?)@[\w.:/-]+$`)
	minitestNumber = lazy.Compile(`^test_\d{4}_`)
	dottedModule   = lazy.Compile(`^(?:[a-z_]\w*(?:\.\w+)*)?$`)
)

// SteadyName drops from a test's names what belongs to the machine or to the way it was
// run: the path separator, a browser's version, an xdist group, minitest's numbering.
func SteadyName(suite, name string) (string, string) {
	suite, name = withSlashes(suite), withSlashes(name)
	if hasVersion(suite) && mayNameBrowser(suite) {
		if steady := withoutBrowserVersion(suite); steady != suite {
			suite, name = steady, withoutBrowserVersion(name)
		}
	}
	if strings.Contains(name, "@") {
		name = xdistGroup.ReplaceAllString(name, "$1")
	}
	// Python's and Java's tests may be numbered by hand, but their names have no spaces.
	isNumbered := strings.IndexAny(name, "0123456789") == len("test_") && minitestNumber.MatchString(name)
	if isNumbered && (!dottedModule.MatchString(suite) || strings.Contains(name, " ") && !strings.HasSuffix(name, "]")) {
		name = minitestNumber.ReplaceAllLiteralString(name, "test_")
	}
	return suite, name
}

func withSlashes(name string) string {
	if !strings.Contains(name, `\`) {
		return name
	}
	return windowsPath.ReplaceAllStringFunc(name, func(path string) string { return strings.ReplaceAll(path, `\`, "/") })
}

// hasVersion reports whether a name has two digits with a dot or an underscore between them.
func hasVersion(name string) bool {
	isDigit := func(at int) bool { return '0' <= name[at] && name[at] <= '9' }
	for i := 1; i+1 < len(name); i++ {
		if (name[i] == '.' || name[i] == '_') && isDigit(i-1) && isDigit(i+1) {
			return true
		}
	}
	return false
}

// mayNameBrowser spares most names a slow pattern.
func mayNameBrowser(name string) bool {
	name = strings.ToLower(name)
	for _, hint := range []string{"chrom", "firefox", "safari", "edge", "opera", "electron", "phantomjs", "webkit"} {
		if strings.Contains(name, hint) {
			return true
		}
	}
	return false
}

func withoutBrowserVersion(name string) string {
	return browserVersion.ReplaceAllStringFunc(name, func(match string) string {
		group := browserVersion.FindStringSubmatch(match)
		if group[3] != "" {
			group[3] += ")"
		}
		return group[1] + group[2] + group[3]
	})
}

// generatedValue matches an id or a time.
var generatedValue = lazy.Compile(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{24,64}\b|\b1\d{9}(?:\d{3})?(?:\.\d+)?\b|` +
	`\d{4}-\d\d-\d\d(?:[T _]\d\d[:-]\d\d(?:[:-]\d\d(?:[.,]\d+)?)?(?:Z| ?[+-]\d\d:?\d\d)?)?|\b\d\d:\d\d:\d\d(?:\.\d+)?`)

// WithoutGeneratedValues replaces each id and time in a name. Only a test's history
// shows whether those are made anew in each run, or are its fixed input.
func WithoutGeneratedValues(name string) string {
	const fewestDigits = 6
	digits := 0
	for i := range len(name) {
		if '0' <= name[i] && name[i] <= '9' {
			digits++
		}
	}
	if digits < fewestDigits {
		return name
	}
	return generatedValue.ReplaceAllLiteralString(name, "…")
}

// Numbered names the nth test with a title. The first keeps the title alone.
func Numbered(title string, n int) string {
	if n == 1 {
		return title
	}
	return title + " #" + strconv.Itoa(n)
}
