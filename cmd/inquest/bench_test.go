package main

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/testenv"
)

func timed(b *testing.B, cmd *exec.Cmd) float64 { return timedUpTo(b, cmd, 0) }

// timedUpTo returns the seconds of a command that may exit with codes up to one.
func timedUpTo(b *testing.B, cmd *exec.Cmd, code int) float64 {
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState.ExitCode() < 0 || cmd.ProcessState.ExitCode() > code {
		b.Fatalf("%s: %v: %s", cmd.Args, err, cmd.Stderr)
	}
	return time.Since(start).Seconds()
}

func megabytesIn(path string) (total float64) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, _ error) error {
		total += float64(must(entry.Info()).Size()) / 1e6
		return nil
	})
	return total
}

// BenchmarkImportAndReport sets import beside sqlite3, which is handed the same
// history already unpacked, and report and backtest beside import.
func BenchmarkImportAndReport(b *testing.B) {
	sqlite := testenv.Program(b, "sqlite3", "sqlite3")
	packed := testenv.Shared(b, "histories/dask-distributed/results.csv.gz")
	p, plain := build(b), filepath.Join(b.TempDir(), "results.csv")
	if err := os.WriteFile(plain, must(io.ReadAll(must(gzip.NewReader(must(os.Open(packed)))))), 0o600); err != nil {
		b.Fatal(err)
	}

	var baseline, imported, reported, replayed []float64
	var baselineSize, size float64
	for b.Loop() {
		for range 5 {
			f := newFolder(b)
			database := filepath.Join(f.dir, "baseline.db")
			baseline = append(baseline, timed(b, exec.CommandContext(b.Context(), sqlite, database, ".import --csv "+plain+" results", "CREATE INDEX by_test ON results (suite, test)")))
			imported = append(imported, p.seconds(f, "import", packed))
			reported = append(reported, p.seconds(f, "report"))
			replayed = append(replayed, p.seconds(f, "backtest", packed))
			baselineSize, size = megabytesIn(database), megabytesIn(f.data())
		}
	}
	for unit, value := range map[string]float64{
		"ns/op": 0, "sqlite3-s": median(baseline), "import-s": median(imported), "report-s": median(reported), "backtest-s": median(replayed),
		"sqlite3-MB": baselineSize, "data-MB": size, "data/sqlite3": size / baselineSize,
		"import/sqlite3": median(imported) / median(baseline), "report/import": median(reported) / median(imported), "backtest/import": median(replayed) / median(imported),
	} {
		b.ReportMetric(value, unit)
	}
}

// BenchmarkIngestMemory sets the peak resident memory of ingesting a 100 MB report
// beside the report's size, and beside that of a command that does nothing.
func BenchmarkIngestMemory(b *testing.B) {
	p := build(b)
	log := strings.Repeat("2026-01-05 10:00:01 INFO cart: looked up the key in the cache\n", 32)
	for _, shape := range []struct{ name, open, repeated, end string }{
		{"tests with logs", "", `<testcase classname="shop.Cart" name="test_%d" time="0.1"><system-out>` + log + `</system-out></testcase>`, ""},
		{"only failures", "", `<testcase classname="shop.Cart" name="test_%[1]d"><failure message="boom">%[1]d ` + log + `</failure></testcase>`, ""},
		{"a million bare tests", "", `<testcase classname="shop.checkout.basket.CartTest" name="test_case_number_%d" time="0.125"/>` + "\n", ""},
		{"one log", `<testcase name="a"><failure/><system-out><![CDATA[`, "%d " + log, `]]></system-out></testcase>`},
	} {
		b.Run(shape.name, func(b *testing.B) {
			const size = 100e6
			report := must(os.Create(filepath.Join(b.TempDir(), "report.xml")))
			w := bufio.NewWriter(report)
			written := must(w.WriteString("<testsuite>" + shape.open))
			for i := 0; written < size; i++ {
				written += must(fmt.Fprintf(w, shape.repeated, i))
			}
			must(w.WriteString(shape.end + "</testsuite>"))
			if w.Flush() != nil || report.Close() != nil {
				b.Fatal("cannot write the report")
			}

			peak := func(args ...string) float64 {
				_, megabytes := p.measure(newFolder(b), args...)
				return megabytes * 1e6
			}
			var idle, ingest float64
			for b.Loop() {
				idle, ingest = max(idle, peak("version")), max(ingest, peak("ingest", report.Name()))
			}
			b.ReportMetric(idle/1e6, "version-MB")
			b.ReportMetric(ingest/1e6, "peak-MB")
			b.ReportMetric(ingest/size, "peak/file")
		})
	}
}
