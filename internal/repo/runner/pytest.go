package runner

import (
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

type pytest struct{}

var pytestSigns = Signs{
	Name: "pytest", Programs: []string{"pytest", "pytest-3", "py.test"}, Bare: []string{"pytest"},
	Report: lazy.Compile(`<testsuites? name="pytest`), FlagsVariable: "PYTEST_ADDOPTS",
	FailFast: lazy.Compile(`^-[vqsl]*x`), // among short flags that take no value
	Stopped:  line(`!+ .*(?:stopping after|Interrupt|outcomes\.Exit|session-timeout).* !+`, `INTERNALERROR> .*`, `.*maximum crashed workers reached.*`),
	OtherFailure: line(`(?:FAIL Required test coverage|ERROR: Coverage failure).*`,
		`(?:=+ )?\d+ failed.* in [\d.]+s.*\n(?s:.*?)^(  File .*, in console_main)`), // a crash after its summary
	Exports: []Export{
		{"conftest", "a pytest plugin: the tests still run and are reported, and only the exit code changes", conftest},
		{"pytest", "--deselect arguments, one to a line", deselect},
	},
}

func (pytest) Signs() Signs { return pytestSigns }

// Template keeps a command's flags, but not what it writes besides its report.
func (pytest) Template(in Folder, command []string, args int) []string {
	long := named("verbose quiet strict strict-markers strict-config showlocals no-header no-summary no-cov cov-append cov-branch cache-clear doctest-modules " +
		"disable-warnings continue-on-collection-errors runxfail exitfirst lf last-failed ff failed-first nf new-first random-order")
	bare := func(word string) bool { return long(word) || pytestShortFlags.MatchString(word) }
	unwanted := strings.Fields("junitxml junit-xml html cov cov-report cov-config cov-fail-under cov-append cov-branch lf last-failed ff failed-first nf new-first random-order")
	return slices.Concat(command[:args], flagsOnly(command[args:], bare, in.has, unwanted), []string{testsWord})
}

// pytestShortFlags take no value, or have it attached.
var pytestShortFlags = lazy.Compile(`^-(?:[vqsxl]+|[a-zA-Z].+)$`)

func (p pytest) Again(c Call, tests []flake.Test) ([]Selection, error) {
	upTo, later := c.split(tests)
	return p.choose(c, tests, upTo, append([]flake.Test{}, later...))
}

func (p pytest) Only(c Call, tests []flake.Test) ([]Selection, error) {
	selections, err := p.choose(c, tests, tests, nil)
	for i, s := range selections {
		selections[i].serial, selections[i].Ordered = Rerun{}, len(s.serial.Args)+len(s.serial.Env) == 0
	}
	return selections, err
}

//go:embed inquest_rerun.py
var pytestPlugin string

var xdistOutput = lazy.Compile(`(?m)^(?:\d+ workers? \[|gw0 |bringing up nodes)`)

// choose runs the needed tests in one process and in their order: by node id, or behind a wrapper by a
// plugin. That also runs the tests that the first run never reached, unless later is nil.
func (p pytest) choose(c Call, tests, needed, later []flake.Test) ([]Selection, error) {
	s := Selection{Rerun: Rerun{Tests: tests, Needed: needed, Ordered: true}}
	if c.reach == direct {
		if err := p.byNodeID(c, &s, needed, later); err != nil {
			return nil, err
		}
		return []Selection{s}, nil
	}
	names := func(tests []flake.Test) [][2]string {
		pairs := make([][2]string, len(tests))
		for i, t := range tests {
			pairs[i] = [2]string{t.Suite, t.Name}
		}
		return pairs
	}
	_, variable, err := c.hook("inquest_rerun.py", pytestPlugin, struct {
		Run  [][2]string `json:"run"`
		Drop [][2]string `json:"drop"`
		Only bool        `json:"only"`
	}{names(needed), names(later), later == nil})
	s.Env = []string{variable, c.adding("PYTEST_PLUGINS", ",", "inquest_rerun"), c.adding("PYTHONPATH", string(os.PathListSeparator), c.Scratch), "RERUN_SERIAL="}
	if xdistOutput.MatchString(c.Output) {
		s.serial.Env = []string{"RERUN_SERIAL=1"}
	}
	return []Selection{s}, err
}

// byNodeID has the files of the later tests imported too, as they were before the
// first test ran, since a module can pollute as it loads.
func (pytest) byNodeID(c Call, s *Selection, tests, later []flake.Test) error {
	// A module that is skipped whole has a record and no suite.
	wholeModule := func(t flake.Test) bool { return t.Suite == "" }
	tests, later = slices.DeleteFunc(slices.Clone(tests), wholeModule), slices.DeleteFunc(slices.Clone(later), wholeModule)
	root, ids, err := nodeIDs(c.Dir, slices.Concat(tests, later), slices.Concat(c.command, c.template))
	if err != nil {
		return err
	}
	const mostNamed = 500 // pytest is slow to collect more, and a command line has its limits
	imported := map[string]bool{}
	for i, id := range ids {
		switch file := pathOf(id); {
		case i < len(tests) && (len(tests) <= mostNamed || file == pathOf(ids[len(tests)-1])):
			s.args = append(s.args, root+"/"+id)
		case imported[file]:
		case i < len(tests):
			s.args = append(s.args, root+"/"+file)
		default:
			s.args, s.last = append(s.args, root+"/"+file), append(s.last, "--deselect="+file+"::")
		}
		imported[pathOf(id)] = true
	}

	s.last = append(s.last, "--rootdir="+root, "--junitxml="+c.ReportPath(), "--maxfail=0", "-p", "no:randomly")
	settings := pytestSettings(c, root)
	if strings.Contains(settings, "--cov") { // part of a suite would miss its threshold
		s.last = append(s.last, "--no-cov")
	}
	if xdistFlag.MatchString(settings) {
		s.serial.Args = []string{"-n0"}
	}
	return nil
}

var xdistFlag = lazy.Compile(`(?:^|[\s"'=])(?:-n[\s"',=]*(?:auto|logical|[1-9])|--numprocesses)`)

// pytestSettings returns the text in which the rerun's flags are to be found.
func pytestSettings(c Call, root string) string {
	settings := strings.Join(c.template, " ") + " " + c.Getenv("PYTEST_ADDOPTS")
	for _, name := range []string{"pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"} {
		settings += " " + addopts.FindString(c.Dir.read(filepath.Join(root, name)))
	}
	return settings
}

// addopts is that setting, with the indented lines that continue it.
var addopts = lazy.Compile(`(?m)^addopts.*(?:\n[ \t]+.*)*`)
