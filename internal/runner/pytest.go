package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// pytestFlags keeps a command's flags, but not its paths or what it writes besides its report.
func pytestFlags(args []string) []string {
	long := named("verbose quiet strict strict-markers strict-config showlocals no-header no-summary no-cov cov-append cov-branch cache-clear doctest-modules " +
		"disable-warnings continue-on-collection-errors runxfail exitfirst lf last-failed ff failed-first nf new-first random-order")
	bare := func(word string) bool { return long(word) || pytestShortFlags.MatchString(word) }
	unwanted := strings.Fields("junitxml junit-xml html cov cov-report cov-config cov-fail-under cov-append cov-branch lf last-failed ff failed-first nf new-first random-order")
	return flagsOnly(args, bare, isPath, unwanted)
}

// pytestShortFlags take no value, or have it attached.
var pytestShortFlags = regexp.MustCompile(`^-(?:[vqsxl]+|[a-zA-Z].+)$`)

func pathOf(nodeID string) string {
	path, _, _ := strings.Cut(nodeID, "::")
	return path
}

// isPath reports whether an argument names a file or folder that is there, or a test in one.
func isPath(word string) bool {
	_, err := os.Stat(pathOf(word))
	return err == nil
}

// pytest selects tests by node id, in one process and in the order given. The
// files of the later tests are imported too, as they were before the first test
// ran, since a module can pollute as it loads.
func (r *Rerunner) pytest(tests, later []flake.Test, report string) (s selection, err error) {
	// A module that is skipped whole has a record and no suite.
	wholeModule := func(t flake.Test) bool { return t.Suite == "" }
	tests, later = slices.DeleteFunc(slices.Clone(tests), wholeModule), slices.DeleteFunc(slices.Clone(later), wholeModule)
	root, ids, err := nodeIDs(slices.Concat(tests, later), slices.Concat(r.command, r.template))
	if err != nil {
		return s, err
	}
	const mostNamed = 500 // pytest is slow to collect more, and a command line has its limits
	imported := map[string]bool{}
	for i, id := range ids {
		switch file := pathOf(id); {
		case i < len(tests) && (len(tests) <= mostNamed || file == pathOf(ids[len(tests)-1])):
			s.tests = append(s.tests, root+"/"+id)
		case imported[file]:
		case i < len(tests):
			s.tests = append(s.tests, root+"/"+file)
		default:
			s.tests, s.last = append(s.tests, root+"/"+file), append(s.last, "--deselect="+file+"::")
		}
		imported[pathOf(id)] = true
	}

	s.last, s.ordered = append(s.last, "--rootdir="+root, "--junitxml="+report, "--maxfail=0", "-p", "no:randomly"), true
	settings := r.pytestSettings(root)
	if strings.Contains(settings, "--cov") { // part of a suite would miss its threshold
		s.last = append(s.last, "--no-cov")
	}
	if xdistFlag.MatchString(settings) {
		s.serial = "-n0"
	}
	return s, nil
}

var xdistFlag = regexp.MustCompile(`(?:^|[\s"'=])(?:-n[\s"',=]*(?:auto|logical|[1-9])|--numprocesses)`)

// pytestSettings returns the text in which the rerun's flags are to be found.
func (r *Rerunner) pytestSettings(root string) string {
	settings := strings.Join(r.template, " ") + " " + r.getenv("PYTEST_ADDOPTS")
	for _, name := range []string{"pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"} {
		text, _ := os.ReadFile(filepath.Join(root, name)) // most are absent
		settings += " " + addopts.FindString(string(text))
	}
	return settings
}

// addopts is that setting, with the indented lines that continue it.
var addopts = regexp.MustCompile(`(?m)^addopts.*(?:\n[ \t]+.*)*`)

// nodeIDs turns report names back into node ids. A report writes a file's path
// with dots and adds its classes, so only the files themselves can say where the
// path ends. They are looked for from this folder, from those above it, and from
// those that hints name; root is the one that has them all.
func nodeIDs(tests []flake.Test, hints []string) (root string, ids []string, err error) {
	var lost flake.Test
	for _, root := range rootCandidates(hints) {
		prefixes := map[string]string{}
		ids = ids[:0]
		for _, t := range tests {
			if _, ok := prefixes[t.Suite]; !ok {
				prefixes[t.Suite] = nodePrefix(root, "", strings.Split(t.Suite, "."))
			}
			if prefixes[t.Suite] == "" {
				if lost.Name == "" || len(ids) > 0 {
					lost = t
				}
				break
			}
			ids = append(ids, prefixes[t.Suite]+"::"+t.Name)
		}
		if len(ids) == len(tests) {
			return filepath.ToSlash(root), ids, nil
		}
	}
	return "", nil, fmt.Errorf("no Python file here has the name of the test %s: run this in pytest's rootdir, without --junit-prefix", lost)
}

func rootCandidates(hints []string) []string {
	roots := []string{"."}
	for _, hint := range hints {
		if _, value, ok := strings.Cut(hint, "="); ok && strings.HasPrefix(hint, "-") {
			hint = value
		}
		for dir := filepath.Clean(pathOf(hint)); isPath(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			roots = append(roots, dir)
		}
	}
	here, _ := os.Getwd() // without it there is nothing above to try
	for up := ".."; here != filepath.Dir(here); here, up = filepath.Dir(here), filepath.Join(up, "..") {
		roots = append(roots, up)
	}
	return roots
}

// nodePrefix reads the parts of a dotted name as folders below dir, a file, and
// classes. A folder's or file's own name may have dots. It returns "" if no file fits.
func nodePrefix(root, dir string, parts []string) string {
	for n := 1; n <= len(parts); n++ {
		name := dir + strings.Join(parts[:n], ".")
		info, err := os.Stat(filepath.Join(root, name))
		if err == nil && info.IsDir() {
			if prefix := nodePrefix(root, name+"/", parts[n:]); prefix != "" {
				return prefix
			}
		}
		if isPath(filepath.Join(root, name+".py")) {
			return strings.Join(append([]string{name + ".py"}, parts[n:]...), "::")
		}
		if err == nil && info.Mode().IsRegular() && n > 1 { // a doctest, or a plugin's kind of test
			return strings.Join(append([]string{name}, parts[n:]...), "::")
		}
	}
	return ""
}
