package service_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/service/gate"
)

func (p *pipeline) export(forGate bool) string {
	var file bytes.Buffer
	must(0, must(gate.Export(p.Context(), p.find(p.Context(), p.project), forGate))(&file))
	return file.String()
}

// copy returns a new project with the history that this one exports.
func (p *pipeline) copy(forGate bool) *pipeline {
	copied := newPipeline(p.T)
	must(copied.Import(p.Context(), p.project, "history", strings.NewReader(p.export(forGate))))
	copied.runs = p.runs
	return copied
}

func verdictsOf(p *pipeline) map[string]flake.Verdict {
	verdicts := map[string]flake.Verdict{}
	for _, test := range must(p.Report(p.Context(), p.project, evidence.View{}, true)).Tests {
		verdicts[test.Name] = test.Verdict
	}
	return verdicts
}

// goReport makes what go test prints for a package, with random outcomes.
func goReport(random *rand.Rand, broken bool) gate.Reports {
	var events strings.Builder
	event := func(action, test, output string) {
		fmt.Fprintf(&events, `{"Action":%q,"Package":"shop","Test":%q,"Output":%q}`+"\n", action, test, output)
	}
	if random.IntN(12) == 0 {
		event("output", "", "FAIL\tshop [build failed]\n")
		event("fail", "", "")
		return reports(events.String())
	}
	outcome, cached := "pass", random.IntN(10) == 0
	for _, test := range []string{"TestZ", "TestFlaky", "TestBreaks", "TestParent", "TestFlaky", "TestLast"} {
		failed := !cached && (test == "TestBreaks" && broken || test != "TestLast" && random.IntN(9) == 0)
		if random.IntN(20) == 0 {
			continue
		}
		names := []string{test}
		if event("run", test, ""); test == "TestParent" {
			names = []string{test + "/sub", test}
			event("run", names[0], "")
		}
		if failed {
			outcome = "fail"
			event("output", names[0], "    shop_test.go:9: "+[]string{"timed out", "timed out", "got 1, want 2"}[random.IntN(3)]+"\n")
		}
		for _, name := range names {
			event(map[bool]string{true: "fail", false: "pass"}[failed], name, "")
		}
	}
	if cached {
		event("output", "", "ok  \tshop\t(cached)\n")
	}
	event(outcome, "", "")
	return reports(events.String())
}

// sendRandomRun sends jobs that may clash, be retried and be rerun, and returns their receipts.
func (p *pipeline) sendRandomRun(random *rand.Rand) (receipts []flake.Receipt) {
	p.runs++
	o := p.origin(1)
	switch random.IntN(6) {
	case 0:
		o.Run.Branch = "release"
	case 1:
		o.Run.Branch, o.Run.PullRequest, o.Run.TargetBranch = "topic", "7", []string{"", "release"}[random.IntN(2)]
	case 2:
		o.Run.Commit = fmt.Sprint("c", p.runs-1)
	}
	for range 1 + random.IntN(3) {
		o.Job, o.Env, o.Attempt = []string{"unit", "race"}[random.IntN(2)], []string{"linux", "linux", "mac"}[random.IntN(3)], 1+random.Int64N(2)
		receipt := must(p.Ingest(p.Context(), p.project, o, goReport(random, p.runs > 18 && o.Job == "unit")))
		if receipts = append(receipts, receipt); receipt.Failed > 0 && random.IntN(3) == 0 {
			of := flake.RerunOf{Run: receipt.Run, Upload: receipt.Upload, Tests: []string{flake.NewTest("", "shop", "TestFlaky").ID}}
			_, _ = gate.Rerun(p.Context(), p.find(p.Context(), p.project), of, goReport(random, false), p.Now()) // it is refused if that test did not fail
		}
	}
	return receipts
}

func TestACopyGivesTheSameVerdictsAndDecisions(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			original, random := newPipeline(t), rand.New(rand.NewPCG(seed, 0))
			for range 25 {
				original.sendRandomRun(random)
			}
			judge := func(p *pipeline) (said []string) {
				for _, branch := range []string{"", "release", "topic"} {
					for _, test := range must(p.Report(t.Context(), project, evidence.View{Branch: branch}, true)).Tests {
						said = append(said, fmt.Sprint(branch, test.Test, test.RunError, test.Verdict, test.Why))
					}
				}
				for run := 1; run <= p.runs; run++ {
					a := must(p.Gate(t.Context(), project, flake.GateRequest{Run: fmt.Sprint(run), Preview: true}))
					said = append(said, fmt.Sprint(run, explain(a), a.Warnings))
				}
				return said
			}
			if diff := cmp.Diff(judge(original), judge(original.copy(false))); diff != "" {
				t.Error(diff)
			}
			if !must(original.Import(t.Context(), project, "history", strings.NewReader(original.export(false)))).Duplicate {
				t.Error("its own export added to it")
			}
		})
	}
}

func TestAnExportKeepsWhatTellsErrorsApart(t *testing.T) {
	for _, folder := range must(filepath.Glob("testdata/runners/*/pass*")) {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			original := newPipeline(t)
			original.flakeAs(folder)
			whole, forGate := original.copy(false), original.copy(true)
			for _, path := range recordings(t, filepath.Dir(folder)) {
				if filepath.Ext(path) != filepath.Ext(folder) {
					continue
				}
				want := original.gateOnOwnBranch(path)
				if got := whole.gateOnOwnBranch(path); explain(got) != explain(want) {
					t.Errorf("%s: got %s\nwant %s", path, explain(got), explain(want))
				}
				if got := forGate.gateOnOwnBranch(path); got.Pass != want.Pass && (got.Pass || strings.Contains(path, "again")) {
					t.Errorf("%s, for a gate: got %s\nwant %s", path, explain(got), explain(want))
				}
			}
		})
	}
}

func (p *pipeline) gateOnOwnBranch(path string) flake.Answer {
	p.runs++
	o := p.origin(1)
	o.Run.Branch = path
	return p.ask(must(p.Ingest(p.Context(), p.project, o, files(path))), flake.GateRequest{Preview: true})
}

func TestAnExportForAGateHasNoFailureText(t *testing.T) {
	p := newPipeline(t)
	p.ingest(suite(failing("adds", `<failure message="private message">private trace</failure><system-out>private output</system-out>`), failing("lists", `<skipped message="private reason"/>`)))
	if whole, forGate := p.export(false), p.export(true); !strings.Contains(whole, "private") || strings.Contains(forGate, "private") || !strings.Contains(forGate, "adds") {
		t.Errorf("got %s", forGate)
	}
}

func TestAnExportForAGateStaysSmallAndStillShowsWhatIsMissing(t *testing.T) {
	p := newPipeline(t)
	whole := " b" + strings.Repeat(".", 50)
	rowsAfter := func(runs int) int {
		for p.runs < runs {
			p.run("main", "a.."+map[bool]string{true: "f", false: "."}[p.runs%10 == 5]+"."+whole)
		}
		return strings.Count(p.export(true), "\n")
	}
	if early, late := rowsAfter(500), rowsAfter(600); late != early || late > 500+12*54 {
		t.Errorf("got %d rows, and then %d", early, late)
	}
	fork := p.copy(true)
	fork.wantPass(fork.ask(fork.run("one", "a..f."+whole), flake.GateRequest{}))
	fork.wantBlock(fork.ask(fork.run("two", "a..n."+whole), flake.GateRequest{}), "only digests")
	fork.wantBlock(fork.ask(fork.run("three", "a..f."), flake.GateRequest{}), flake.ReasonIncompleteRun)
}

// A job that has secrets sends the kept copies of its reports, in the place of the reports.
func TestAReportsKeptCopyReadsAsItDoes(t *testing.T) {
	for _, path := range append(recordings(t, "testdata/runners/*"), recordings(t, "testdata/upgrade/bazel")...) {
		var original, copied formats.Batch
		next := files(path)
		for name, report, err := next(); err == nil; name, report, err = next() {
			must(0, original.Read(name, report))
		}
		kept, _ := original.Copies()
		for _, file := range kept {
			must(0, copied.Read(file.Name, must(formats.OpenCopy(file))))
		}
		want, _ := original.Upload(flake.Origin{})
		got, _ := copied.Upload(flake.Origin{})
		if diff := cmp.Diff(want.Results, got.Results); diff != "" || got.CutShort != want.CutShort || got.Digest != want.Digest {
			t.Errorf("%s: %s", path, diff)
		}
	}
}
