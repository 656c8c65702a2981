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
	"github.com/inquest-ci/inquest/internal/store"
)

const benchTests, benchFailures = 5000, 20

// benchReport has some failures among 5,000 tests. Only every 250th test ever fails.
func benchReport(fails func(flaky int) bool) []byte {
	report := bytes.NewBufferString("<testsuite>")
	for i := range benchTests {
		fmt.Fprintf(report, `<testcase classname="shop.module%d" name="test_case_%d" time="0.%03d">`, i/50, i, i%997)
		if every := benchTests / benchFailures; i%every == 0 && fails(i/every) {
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
	if err := os.WriteFile(report, benchReport(func(int) bool { return true }), 0o600); err != nil {
		b.Fatal(err)
	}
	small, large := newFolder(b), newFolder(b)
	small.fill(5_000_000 / benchTests)
	large.fill(50_000_000 / benchTests)

	var times [3][]float64
	for b.Loop() {
		for range 7 {
			// Each on a branch of its own, where its failures are excused.
			gate := []string{"gate", report, "--run", fmt.Sprint("new", len(times[0])), "--branch", fmt.Sprint("topic", len(times[0])), "--commit", "c"}
			for i, cmd := range []*exec.Cmd{small.command("version"), small.command(gate...), large.command(gate...)} {
				cmd.Path, cmd.Stdout = program, io.Discard
				times[i] = append(times[i], timed(b, cmd))
			}
		}
	}
	var median [3]float64
	for i := range times {
		median[i] = slices.Sorted(slices.Values(times[i]))[len(times[i])/2]
	}
	for unit, value := range map[string]float64{
		"ns/op": 0, "version-ms": 1000 * median[0], "5M-ms": 1000 * median[1], "50M-ms": 1000 * median[2], "50M/5M": median[2] / median[1], "50M/version": median[2] / median[0],
	} {
		b.ReportMetric(value, unit)
	}
}
