package main

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/testenv"
)

// program is the built binary, which starts sooner and is smaller than a test's.
type program struct {
	*testing.B
	path string
}

func build(b *testing.B) program {
	p := program{b, filepath.Join(b.TempDir(), "inquest")}
	timed(b, exec.CommandContext(b.Context(), "go", "build", "-o", p.path, "."))
	return p
}

// seconds returns the time of a command that must succeed.
func (p program) seconds(f folder, args ...string) float64 {
	cmd := f.command(args...)
	cmd.Path, cmd.Stdout = p.path, io.Discard
	return timed(p.B, cmd)
}

// measure returns a command's seconds and peak megabytes. Linux counts a parent's
// peak into its child's, so GNU time measures from outside.
func (p program) measure(f folder, args ...string) (seconds, megabytes float64) {
	cmd, peak := f.command(args...), filepath.Join(p.TempDir(), "peak")
	cmd.Path, cmd.Stdout = testenv.Program(p, "time", "GNU time"), io.Discard
	cmd.Args = append([]string{"time", "-q", "-f", "%M", "-o", peak, p.path}, cmd.Args[1:]...)
	seconds = timedUpTo(p.B, cmd, 2)
	must(fmt.Sscan(string(must(os.ReadFile(peak))), &megabytes))
	return seconds, megabytes * 1024 / 1e6
}

// report gives a command's peak memory, and its time beside a baseline.
func (p program) report(name string, baseline float64, f folder, args ...string) float64 {
	seconds, megabytes := p.measure(f, args...)
	p.ReportMetric(0, "ns/op")
	p.ReportMetric(seconds, name+"-s")
	p.ReportMetric(megabytes, name+"-MB")
	if baseline > 0 {
		p.ReportMetric(seconds/baseline, name+"/baseline")
	}
	return seconds
}

// storeRuns stores hourly runs of the suite "shop", up to now. A test fails if it is given an error.
func (f folder) storeRuns(runs, envs, tests int, errorOf func(run, test int) string) {
	must(0, os.Mkdir(f.data(), 0o700))
	db := must(store.OpenSQLite(f.Context(), filepath.Join(f.data(), "inquest.db")))
	defer db.Close()
	project := must(db.Project(f.Context(), flake.ProjectRef{Org: flake.DefaultOrg, Project: flake.DefaultProject}))
	names := make([]string, tests)
	for i := range names {
		names[i] = fmt.Sprintf("test_%05d", i)
	}
	for run := range runs {
		uploads := make([]flake.Upload, envs)
		for env := range uploads {
			u := &uploads[env]
			u.Run = flake.Run{ID: fmt.Sprint(run), Commit: fmt.Sprint("c", run), Branch: "main", StartedAt: time.Now().Add(time.Duration(run-runs) * time.Hour)}
			u.Attempt, u.Env, u.Digest, u.Imported, u.Exact = 1, fmt.Sprint("env", env), [16]byte{byte(env)}, true, true
			for i, name := range names {
				r := flake.Result{Suite: "shop", Name: name, Outcome: flake.Passed, Position: int32(i), Duration: time.Duration(1+(i*31+run*17+env)%900) * time.Millisecond}
				if message := errorOf(run, i); message != "" {
					r.Outcome, r.Attempts = flake.Failed, []flake.Attempt{{Outcome: flake.Failed, Duration: r.Duration, Message: message}}
				}
				u.Results = append(u.Results, r)
			}
		}
		must(project.SaveUploads(f.Context(), uploads, time.Now()))
	}
}

func timeoutOf(test int) string { return fmt.Sprint("TimeoutError: no answer from service ", test) }

// BenchmarkWideMatrix has 200 tests that flake in 2% of 500 runs, and then all fail. The baseline has 4 envs, and the rest 40.
func BenchmarkWideMatrix(b *testing.B) {
	const tests = 200
	p, random := build(b), rand.New(rand.NewPCG(1, 2))
	narrow, wide := newFolder(b), newFolder(b)
	for envs, f := range map[int]folder{4: narrow, 40: wide} {
		f.storeRuns(500, envs, tests, func(_, test int) string {
			if random.IntN(50) > 0 {
				return ""
			}
			return timeoutOf(test)
		})
		var cases strings.Builder
		for i := range tests {
			fmt.Fprintf(&cases, `<testcase classname="shop" name="test_%05d"><failure message=%q/></testcase>`, i, timeoutOf(i))
		}
		put(filepath.Join(f.dir, "red.xml"), "<testsuite>"+cases.String()+"</testsuite>")
	}
	var run string
	var times [2][]float64
	gate := func() []string {
		run = fmt.Sprint("new", len(times[1]))
		return []string{"gate", "red.xml", "--env", "env0", "--run", run, "--branch", run, "--commit", run}
	}
	for b.Loop() {
		var peak float64
		for range 15 { // the gate is too quick for one run to tell
			baseline, _ := p.measure(narrow, gate()...)
			seconds, megabytes := p.measure(wide, gate()...)
			times[0], times[1], peak = append(times[0], baseline), append(times[1], seconds), max(peak, megabytes)
		}
		for unit, value := range map[string]float64{"baseline-s": median(times[0]), "gate-s": median(times[1]), "gate-MB": peak, "gate/baseline": median(times[1]) / median(times[0])} {
			b.ReportMetric(value, unit)
		}
		for _, args := range [][]string{{"report"}, {"investigate", run}} {
			baseline, _ := p.measure(narrow, args...)
			p.report(args[0], baseline, wide, args...)
		}
	}
}

// BenchmarkOldOutage has 20,000 tests that all failed in one of 500 runs. In the baseline, 20 did.
func BenchmarkOldOutage(b *testing.B) {
	p, few, all := build(b), newFolder(b), newFolder(b)
	for failed, f := range map[int]folder{20: few, 20_000: all} {
		f.storeRuns(500, 1, 20_000, func(run, test int) string {
			if run != 100 || test >= failed {
				return ""
			}
			return "ConnectionError: the registry is down"
		})
	}
	for b.Loop() {
		p.report("report", p.report("baseline", 0, few, "report"), all, "report")
	}
}

// BenchmarkDistinctErrors has a test whose every flake has another error: 3,000 of them, and 300 in the baseline.
func BenchmarkDistinctErrors(b *testing.B) {
	p, few, many := build(b), newFolder(b), newFolder(b)
	random := rand.New(rand.NewPCG(1, 2))
	for envs, f := range map[int]folder{2: few, 20: many} {
		f.storeRuns(500, envs, 1, func(_, _ int) string {
			if random.IntN(10) >= 3 {
				return ""
			}
			word := slices.Repeat([]byte{'a'}, 8)
			for i := range word {
				word[i] += byte(random.IntN(26))
			}
			return "AssertionError: no order for " + string(word)
		})
	}
	for b.Loop() {
		p.report("report", p.report("baseline", 0, few, "report"), many, "report")
	}
}

// writeLarge writes a file in a folder, gzipped if its name says so, with a part repeated. Each has its number.
func (f folder) writeLarge(name, start, part string, times int, end string) string {
	file := must(os.Create(filepath.Join(f.dir, name)))
	var to io.WriteCloser = file
	if strings.HasSuffix(name, ".gz") {
		to = must(gzip.NewWriterLevel(file, gzip.BestSpeed))
	}
	w := bufio.NewWriter(to)
	must(w.WriteString(start))
	before, after, numbered := strings.Cut(part, "#")
	for i := range times {
		if must(w.WriteString(before)); numbered {
			must(w.WriteString(strconv.Itoa(i) + after))
		}
	}
	must(w.WriteString(end))
	must(0, errors.Join(w.Flush(), to.Close()))
	_ = file.Close() // it may be closed already
	return name
}

// BenchmarkRefusals has small gzips that would take gigabytes. The baseline is a report of one test.
func BenchmarkRefusals(b *testing.B) {
	p, f := build(b), newFolder(b)
	plain := f.writeLarge("plain.xml", "<testsuite>", `<testcase name="a"/>`, 1, "</testsuite>")
	attributes := f.writeLarge("attributes.xml.gz", "<testsuite><testcase name='a'", ` a=""`, 6_000_000, "/></testsuite>")
	messages := f.writeLarge("jest.json.gz", `{"numTotalTestSuites":1,"testResults":[{"name":"a.js","assertionResults":[{"title":"a","status":"failed","failureMessages":[`,
		`"",`, 10_000_000, `""]}]}]}`)
	for b.Loop() {
		baseline := p.report("baseline", 0, f, "ingest", plain)
		p.report("attributes", baseline, f, "ingest", attributes)
		p.report("messages", baseline, f, "ingest", messages)
	}
}

// BenchmarkImportSize has 3 million rows, and more than the limit. The baseline has 300,000.
func BenchmarkImportSize(b *testing.B) {
	p, f := build(b), newFolder(b)
	history := func(runs int) string {
		file := must(os.Create(filepath.Join(f.dir, fmt.Sprint(runs, ".csv"))))
		w := bufio.NewWriter(file)
		must(w.WriteString("run,test,outcome,duration_s\n"))
		for i := range runs * 1000 {
			must(fmt.Fprintf(w, "%d,test_%d,passed,0.%d\n", i/1000, i%1000, i%97))
		}
		must(0, errors.Join(w.Flush(), file.Close()))
		return file.Name()
	}
	small, large, over := history(300), history(3000), history(20_001)
	for b.Loop() {
		baseline := p.report("baseline", 0, newFolder(b), "import", small)
		p.report("large", baseline, newFolder(b), "import", large)
		p.report("refused", baseline, newFolder(b), "import", over)
	}
}

// BenchmarkLargeUploadsAtOnce sends a server 16 reports of 6,000 stack traces, 91 MB each. The baseline is one.
func BenchmarkLargeUploadsAtOnce(b *testing.B) {
	p, f := build(b), newFolder(b)
	trace := strings.Repeat("\tat org.shop.checkout.BasketService.addItemToBasket(BasketService.java:151)\n", 198)
	report := filepath.Join(f.dir, f.writeLarge("traces.xml", "<testsuite>", `<testcase name="t"><failure message="boom">IllegalStateException: basket #`+"\n"+trace+"</failure></testcase>", 6000, "</testsuite>"))
	serve := func(uploads int) (seconds, megabytes float64) {
		cmd := newFolder(b).command("serve", "--listen", "127.0.0.1:0", "--settle", never)
		cmd.Path = p.path
		out := must(cmd.StdoutPipe())
		must(0, cmd.Start())
		defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }() // its end is not measured
		var addresses app.Addresses
		must(0, json.NewDecoder(out).Decode(&addresses))
		start := time.Now()
		var senders sync.WaitGroup
		for i := range uploads {
			senders.Go(func() {
				request := must(http.NewRequestWithContext(b.Context(), http.MethodPost, fmt.Sprint(addresses.API, "/v1/projects/default/uploads?run=", i), must(os.Open(report))))
				reply, err := http.DefaultClient.Do(request)
				if err != nil {
					b.Error(err)
				} else if must(0, reply.Body.Close()); reply.StatusCode != http.StatusOK {
					b.Error(reply.Status)
				}
			})
		}
		senders.Wait()
		_, peak, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)))), "VmHWM:")
		must(fmt.Sscan(peak, &megabytes))
		return time.Since(start).Seconds(), megabytes * 1024 / 1e6
	}
	for b.Loop() {
		baseline, baselinePeak := serve(1)
		seconds, peak := serve(16)
		for unit, value := range map[string]float64{"ns/op": 0, "baseline-s": baseline, "baseline-MB": baselinePeak, "all-MB": peak, "all/baseline": seconds / baseline} {
			b.ReportMetric(value, unit)
		}
	}
}
