//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"golang.org/x/sync/errgroup"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

const jobsInARun = 50

// load is runs of 50 jobs, each with its own tests, of which one in 500 fails.
type load struct{ reports []string }

// eachResult gives a job's results.
func eachResult(job, tests int, fn func(suite, name, seconds, message string)) {
	for i := range tests {
		message := ""
		if i%500 == 0 {
			message = fmt.Sprintf("AssertionError: expected 200, got 503 from port %d", 40000+job)
		}
		fn(fmt.Sprintf("shop.part%d.test_module_%d", job, i/40), fmt.Sprint("test_a_thing_that_it_does_", i), fmt.Sprintf("%.3f", float64(i*7919%2000)/1000), message)
	}
}

func newLoad(tests int) (l load) {
	for job := range jobsInARun {
		var xml strings.Builder
		eachResult(job, tests, func(suite, name, seconds, message string) {
			if fmt.Fprintf(&xml, `<testcase classname="%s" name="%s" time="%s"`, suite, name, seconds); message == "" {
				xml.WriteString("/>\n")
			} else {
				fmt.Fprintf(&xml, "><failure message=\"%s\">Traceback (most recent call last):\n%[1]s</failure></testcase>\n", message)
			}
		})
		l.reports = append(l.reports, `<testsuite name="pytest">`+xml.String()+`</testsuite>`)
	}
	return l
}

// send uploads some runs, so many jobs at once, and returns the seconds that it took.
func (l load) send(e endpoint, firstRun, runs, atOnce int) float64 {
	start := time.Now()
	var jobs errgroup.Group
	jobs.SetLimit(atOnce)
	for n := range runs * jobsInARun {
		jobs.Go(func() error {
			var receipt flake.Receipt
			err := e.call(e.Context(), fmt.Sprintf("POST ~/uploads?run=%d&shard=%d", firstRun+n/jobsInARun, n%jobsInARun), l.reports[n%jobsInARun], &receipt)
			if err == nil && (receipt.Duplicate || len(receipt.Warnings) > 0) {
				err = fmt.Errorf("got %+v", receipt)
			}
			return err
		})
	}
	if err := jobs.Wait(); err != nil {
		e.Fatal(err)
	}
	return time.Since(start).Seconds()
}

// idleAPI starts a server that takes uploads and investigates nothing.
func idleAPI(f folder) endpoint {
	return f.endpoint("api", result[access.NewOrg](f, f.command("admin", "setup", "--project", "shop")).AdminToken.Secret, "--settle", never, "--rate-limit", "0")
}

func onDatabase(t testing.TB, name string) (f folder, url string) {
	if f = newFolder(t); name == "postgres" {
		_, url = f.ownPostgres()
		f.env = []string{"INQUEST_DATABASE_URL=" + url, "TEMPORAL_ADDRESS=127.0.0.1:" + freePort()}
	}
	return f, url
}

func TestFiftyJobsOfARunUploadAtOnce(t *testing.T) {
	for _, database := range []string{"sqlite", "postgres"} {
		t.Run(database, func(t *testing.T) {
			f, _ := onDatabase(t, database)
			e := idleAPI(f)
			newLoad(200).send(e, 1, 1, jobsInARun)
			var report views.Report
			if err := e.call(t.Context(), "GET ~/report", "", &report); err != nil || report.Runs != 1 || report.Known != 200*jobsInARun || len(report.Tests) != jobsInARun {
				t.Errorf("got %d runs, %d tests, %d of them failing, and %v", report.Runs, report.Known, len(report.Tests), err)
			}
		})
	}
}

const testsInAJob = 2000

// BenchmarkSustainedIngest sets uploads over HTTP beside psql copying the same rows
// into a table that is indexed by test. Each side has had one run before it is timed.
func BenchmarkSustainedIngest(b *testing.B) {
	const runs = 30
	psql, l := testenv.Program(b, "psql", "postgresql-client"), newLoad(testsInAJob)
	f, url := onDatabase(b, "postgres")
	lite, _ := onDatabase(b, "sqlite")
	e, onSQLite := idleAPI(f), idleAPI(lite)
	sql := func(command string) *exec.Cmd { return exec.Command(psql, "-X", "-At", url, "-c", command) }
	copyRuns := func(first, runs int) float64 {
		var csv strings.Builder
		for n := range runs * jobsInARun {
			eachResult(n%jobsInARun, testsInAJob, func(suite, name, seconds, message string) {
				fmt.Fprintf(&csv, "%d,%d,%s,%s,%s,%s,%q\n", first+n/jobsInARun, n%jobsInARun, suite, name, map[bool]string{true: "passed", false: "failed"}[message == ""], seconds, message)
			})
		}
		file := filepath.Join(f.dir, "rows.csv")
		must(0, os.WriteFile(file, []byte(csv.String()), 0o600))
		return timed(b, sql(`\copy plain FROM '`+file+`' CSV`))
	}
	stored := func() float64 {
		const size = `SELECT SUM(pg_total_relation_size(relid)) FROM pg_stat_user_tables WHERE relname <> 'plain'`
		return must(strconv.ParseFloat(strings.TrimSpace(string(must(sql(size).Output()))), 64))
	}
	timed(b, sql(`CREATE TABLE plain (run text, shard text, suite text, test text, outcome text, seconds real, message text); CREATE INDEX ON plain (suite, test)`))
	copyRuns(0, 1)
	first, firstOnSQLite, before := l.send(e, 0, 1, jobsInARun), l.send(onSQLite, 0, 1, jobsInARun), stored()

	var ingest, sqlite, baseline float64
	for next := 1; b.Loop(); next += runs {
		baseline += copyRuns(next, runs)
		ingest += l.send(e, next, runs, jobsInARun)
		sqlite += l.send(onSQLite, next, runs, jobsInARun)
	}
	results := float64(b.N * runs * jobsInARun * testsInAJob)
	for unit, value := range map[string]float64{
		"ns/op": 0, "first-run-s": first, "sqlite-first-run-s": firstOnSQLite, "results/s": results / ingest, "sqlite-results/s": results / sqlite,
		"copy-rows/s": results / baseline, "ingest/copy": baseline / ingest, "B/result": (stored() - before) / results,
	} {
		b.ReportMetric(value, unit)
	}
}

var peakMemory = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// BenchmarkServerMemory sets a server's peak under 50 uploads at once beside its peak
// under ten times as many, ten times as many at once.
func BenchmarkServerMemory(b *testing.B) {
	l := newLoad(testsInAJob)
	peak := func(times int) float64 {
		f, _ := onDatabase(b, "postgres")
		e := idleAPI(f)
		l.send(e, 0, 4*times, times*jobsInARun)
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", e.process.Process.Pid))
		if err != nil {
			b.Skip("needs Linux")
		}
		return must(strconv.ParseFloat(string(peakMemory.FindSubmatch(status)[1]), 64)) * 1024 / 1e6
	}
	var once, tenfold float64
	for b.Loop() {
		once, tenfold = max(once, peak(1)), max(tenfold, peak(10))
	}
	for unit, value := range map[string]float64{"ns/op": 0, "peak-MB": once, "tenfold-MB": tenfold, "tenfold/peak": tenfold / once} {
		b.ReportMetric(value, unit)
	}
}

func emptyActivity(context.Context) error { return nil }

func emptyWorkflow(ctx workflow.Context) (err error) {
	ctx = workflow.WithStartToCloseTimeout(ctx, time.Minute)
	for i := 0; i < 8 && err == nil; i++ {
		err = workflow.ExecuteActivity(ctx, emptyActivity).Get(ctx, nil)
	}
	return err
}

// BenchmarkInvestigations sets red runs, from their uploads to their completed
// investigations, beside workflows of eight empty activities on the same Temporal.
func BenchmarkInvestigations(b *testing.B) {
	const batch = 400
	c := newCluster(newFolder(b))
	e := c.endpoint("api", c.admin, "--settle", "0s", "--rate-limit", "0")
	c.worker("worker")
	w := worker.New(c.client, "empty", worker.Options{})
	w.RegisterWorkflow(emptyWorkflow)
	w.RegisterActivity(emptyActivity)
	must(0, w.Start())
	defer w.Stop()

	empty := func(n int) float64 {
		start := time.Now()
		var started []client.WorkflowRun
		for range n {
			started = append(started, must(c.client.ExecuteWorkflow(b.Context(), client.StartWorkflowOptions{TaskQueue: "empty"}, emptyWorkflow)))
		}
		for _, run := range started {
			must(0, run.Get(b.Context(), nil))
		}
		return time.Since(start).Seconds()
	}
	runs := 0
	investigate := func(n int) float64 {
		start := time.Now()
		for range n {
			runs++
			var xml strings.Builder
			for i := range 100 { // two fail, and each has a history of flakes
				fmt.Fprintf(&xml, `<testcase classname="shop" name="test_%d">%s</testcase>`, i, map[bool]string{true: `<failure message="timed out"/>`}[i%50 == runs*7%50])
			}
			must(0, e.call(b.Context(), fmt.Sprintf("POST ~/uploads?run=%d&commit=c%[1]d", runs), "<testsuite>"+xml.String()+"</testsuite>", nil))
		}
		c.until("the investigations", func() bool { <-time.After(200 * time.Millisecond); return c.backlog() == 0 })
		if done := c.count(`investigations WHERE status = 'completed'`); done != runs {
			b.Fatalf("%d of %d completed", done, runs)
		}
		return time.Since(start).Seconds()
	}
	empty(10)
	investigate(10)
	var baseline, ours float64
	for b.Loop() {
		baseline, ours = baseline+empty(batch), ours+investigate(batch)
	}
	for unit, value := range map[string]float64{
		"ns/op": 0, "empty/s": float64(b.N*batch) / baseline, "investigations/s": float64(b.N*batch) / ours, "investigations/empty": baseline / ours,
	} {
		b.ReportMetric(value, unit)
	}
}
