package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

const benchTests, benchFailures = 5000, 20

func benchReport(fails func(flaky int) bool) []byte { return reportWith(benchTests, fails) }

// reportWith has some failures among its tests. Only 20 of them, evenly spread, ever fail.
func reportWith(tests int, fails func(flaky int) bool) []byte {
	report := bytes.NewBufferString("<testsuite>")
	for i := range tests {
		fmt.Fprintf(report, `<testcase classname="shop.module%d" name="test_case_%d" time="0.%03d">`, i/50, i, i%997)
		if every := tests / benchFailures; i%every == 0 && fails(i/every) {
			fmt.Fprintf(report, `<failure message="TimeoutError: no answer from service %d">a stack trace</failure>`, i)
		}
		report.WriteString("</testcase>\n")
	}
	return append(report.Bytes(), "</testsuite>"...)
}

// fill stores runs of one job, ten minutes apart, so that all are within the window's
// days. Each flaky test fails in one run of fifty. A second env has none of them.
func (f folder) fill(runs int) {
	var uploads [50]flake.Upload
	for i := range uploads {
		var batch formats.Batch
		if err := batch.Read("report", bytes.NewReader(benchReport(func(flaky int) bool { return 2*flaky == i }))); err != nil {
			f.Fatal(err)
		}
		uploads[i], _ = batch.Upload(flake.Origin{Attempt: 1})
	}
	elsewhere := flake.Upload{Origin: flake.Origin{Attempt: 1, Env: "other"}, Results: []flake.Result{{Name: "only_here", Outcome: flake.Passed}}}
	if err := os.Mkdir(f.data(), 0o700); err != nil {
		f.Fatal(err)
	}
	db := must(store.OpenSQLite(f.Context(), filepath.Join(f.data(), "inquest.db")))
	defer db.Close()
	project := must(db.Project(f.Context(), flake.ProjectRef{Org: flake.DefaultOrg, Project: flake.DefaultProject}))
	for run := 0; run < runs; run += len(uploads) {
		var others []flake.Upload
		for i := range uploads {
			uploads[i].Run = flake.Run{ID: fmt.Sprint(run + i), Commit: fmt.Sprint("c", run+i), Branch: "main", StartedAt: time.Now().Add(time.Duration(run+i-runs) * 10 * time.Minute)}
			elsewhere.Run, elsewhere.Digest = uploads[i].Run, [16]byte{1}
			others = append(others, elsewhere)
		}
		must(project.SaveUploads(f.Context(), append(others, uploads[:]...), time.Now()))
	}
}

// BenchmarkGate sets the gate on 50 million stored results beside the same on 5
// million, and beside a command that does nothing. It runs the built program, since
// a test binary is slower to start.
func BenchmarkGate(b *testing.B) {
	program, report := build(b).path, filepath.Join(b.TempDir(), "junit.xml")
	if err := os.WriteFile(report, benchReport(func(flaky int) bool { return flaky < rules.OutageSize-1 }), 0o600); err != nil {
		b.Fatal(err)
	}
	small, large := newFolder(b), newFolder(b)
	small.fill(5_000_000 / benchTests)
	large.fill(50_000_000 / benchTests)

	var times [3][]float64
	for b.Loop() {
		for range 21 {
			// Each on a branch of its own, where its failures are excused.
			gate := []string{"gate", report, "--run", fmt.Sprint("new", len(times[0])), "--branch", fmt.Sprint("topic", len(times[0])), "--commit", "c"}
			for i, cmd := range []*exec.Cmd{small.command("version"), small.command(gate...), large.command(gate...)} {
				cmd.Path, cmd.Stdout = program, io.Discard
				times[i] = append(times[i], timed(b, cmd))
			}
		}
	}
	idle, onSmall, onLarge := median(times[0]), median(times[1]), median(times[2])
	for unit, value := range map[string]float64{
		"ns/op": 0, "version-ms": 1000 * idle, "5M-ms": 1000 * onSmall, "50M-ms": 1000 * onLarge, "50M/5M": onLarge / onSmall, "50M/version": onLarge / idle,
	} {
		b.ReportMetric(value, unit)
	}
}

// BenchmarkBesideCaptain sets the whole gate, by itself and as the small client of a running server,
// beside RWX's Captain only parsing the same report.
func BenchmarkBesideCaptain(b *testing.B) {
	captain, err := exec.LookPath("captain")
	if err != nil {
		b.Skip("put RWX's captain on the PATH to compare with it")
	}
	program, client := build(b).path, filepath.Join(b.TempDir(), "inquest-ci")
	timed(b, exec.CommandContext(b.Context(), "go", "build", "-o", client, "../inquest-ci"))
	for _, tests := range []int{5000, 100_000} {
		b.Run(fmt.Sprint(tests, " tests"), func(b *testing.B) {
			f, report := newFolder(b), filepath.Join(b.TempDir(), "junit.xml")
			counted := bytes.Replace(reportWith(tests, func(int) bool { return true }), []byte("<testsuite>"), fmt.Appendf(nil, `<testsuite name="shop" tests="%d">`, tests), 1)
			must(0, os.WriteFile(report, fmt.Appendf(nil, "<testsuites>%s</testsuites>", counted), 0o600))
			// beside runs a gate in turn with Captain, and returns their median times.
			beside := func(gate ...string) (ours, theirs float64) {
				var times [2][]float64
				for run := range 45 {
					flags := []string{"gate", report, "--run", fmt.Sprint(run), "--branch", fmt.Sprint("topic", run), "--commit", "c"}
					for i, args := range [][]string{{captain, "parse", "results", report}, slices.Concat(gate, flags)} {
						cmd := exec.CommandContext(b.Context(), args[0], args[1:]...)
						cmd.Dir, cmd.Env = f.dir, []string{"PATH=" + os.Getenv("PATH")}
						times[i] = append(times[i], timedUpTo(b, cmd, i)) // the gate blocks, as the tests are not known to flake
					}
				}
				return median(times[1]), median(times[0])
			}
			for b.Loop() {
				alone, baseline := beside(program, "--data", b.TempDir()) // before a server takes its share of the cores
				asClient, besideServer := beside(client, "--server", newFolder(b).serve(never).API)
				for unit, value := range map[string]float64{"ns/op": 0, "captain-ms": 1000 * baseline, "inquest/captain": alone / baseline, "inquest-ci/captain": asClient / besideServer} {
					b.ReportMetric(value, unit)
				}
			}
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
