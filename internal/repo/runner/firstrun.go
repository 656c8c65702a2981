package runner

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
)

// FirstRun is the run that reruns follow. Its tests have only a suite and a name.
type FirstRun struct {
	// Results are in the order in which they ran.
	Results []flake.Result
	Reports []Report
	// Output is the start and the end of what its command printed, without colours.
	Output string
}

// Report is one of its files.
type Report struct {
	// Path is where it was written, and Copy where no rerun writes over it.
	Path, Copy string
	WrittenAt  time.Time
	Tests      []flake.Test
}

// NameOf returns a result's test as a runner knows it.
func NameOf(r flake.Result) flake.Test { return flake.Test{Suite: r.Suite, Name: r.Name} }

// split returns the tests that ran up to and with the last of some, and the rest.
func (f FirstRun) split(tests []flake.Test) (upTo, later []flake.Test) {
	var ran []flake.Test
	end := 0
	for _, r := range f.Results {
		if r.RunError != 0 {
			continue
		}
		if ran = append(ran, NameOf(r)); slices.Contains(tests, NameOf(r)) {
			end = len(ran)
		}
	}
	return ran[:end:end], ran[end:]
}

func (f FirstRun) passed(test flake.Test) bool {
	return slices.ContainsFunc(f.Results, func(r flake.Result) bool { return NameOf(r) == test && r.Outcome.IsPass() })
}

// inSuitesOf returns every test of the suites that some are in.
func (f FirstRun) inSuitesOf(tests []flake.Test) (all []flake.Test) {
	for _, r := range f.Results {
		if r.RunError == 0 && slices.ContainsFunc(tests, func(t flake.Test) bool { return t.Suite == r.Suite }) {
			all = append(all, NameOf(r))
		}
	}
	return all
}

func (f FirstRun) reportOf(test flake.Test) Report {
	return f.Reports[max(0, slices.IndexFunc(f.Reports, func(r Report) bool { return slices.Contains(r.Tests, test) }))]
}

// besideAny returns the reports in the same folders as some tests': those of their modules, in a build of several.
func (f FirstRun) besideAny(tests []flake.Test) []Report {
	dirs := map[string]bool{}
	for _, test := range tests {
		dirs[filepath.Dir(f.reportOf(test).Path)] = true
	}
	return slices.DeleteFunc(slices.Clone(f.Reports), func(r Report) bool { return !dirs[filepath.Dir(r.Path)] })
}

// inModulesOf returns the tests of those reports.
func (f FirstRun) inModulesOf(tests []flake.Test) (all []flake.Test) {
	for _, report := range f.besideAny(tests) {
		all = append(all, report.Tests...)
	}
	return all
}

// head returns the start of a report.
func (r Report) head() string {
	file, err := os.Open(r.Copy)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 64<<10)) // what there is will do
	return string(head)
}

// ReadResults returns the results in some reports, in the order in which they ran, with the names that a runner knows.
func ReadResults(paths []string) ([]flake.Result, error) {
	batch := formats.Batch{Masking: formats.Masking{RawNames: true}}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(batch.Read(path, file), file.Close()); err != nil {
			return nil, err
		}
	}
	upload, _ := batch.Upload(flake.Origin{})
	slices.SortFunc(upload.Results, func(a, b flake.Result) int { return cmp.Compare(a.Position, b.Position) })
	return upload.Results, nil
}
