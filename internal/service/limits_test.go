package service_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/gate"
	"github.com/inquest-ci/inquest/internal/service/report"
)

// numbered makes a report of sixty tests, of which some fail with the error that their number gives.
func numbered(errorOf func(int) string, fails func(int) bool) gate.Reports {
	var cases []string
	for i := range 60 {
		if cases = append(cases, passing(fmt.Sprint("t", i))); fails(i) {
			cases[i] = failing(fmt.Sprint("t", i), `<failure message="`+errorOf(i)+`"/>`)
		}
	}
	return suite(append(cases, passing("last"))...)
}

func TestThreeFlakesAtOnceAreExcusedAndSixtyAreNot(t *testing.T) {
	for _, errorOf := range []func(int) string{
		func(int) string { return "TimeoutError: slow" },
		func(i int) string { return "TimeoutError: no reply from " + strings.Repeat("x", i+1) },
	} {
		p := newPipeline(t)
		for run := range 62 {
			p.ingest(numbered(errorOf, func(i int) bool { return run < 60 && i%20 == run%20 }))
		}
		p.wantPass(p.gate(numbered(errorOf, func(i int) bool { return i < 3 })))
		p.ingest(numbered(errorOf, func(int) bool { return false }))
		p.wantBlock(p.gate(numbered(errorOf, func(int) bool { return true })), "at once")
		for shard := range 7 {
			p.send(job{shard: fmt.Sprint(shard + 1)}, fmt.Sprintf("%c.", 'a'+shard))
		}
		if a := p.askOfRun(); !strings.Contains(a.Summary, "(60 blocking)") {
			t.Error(a.Summary)
		}
	}
}

func TestOtherBranchesDoNotMakeABranchForgetItsStreak(t *testing.T) {
	p := newPipeline(t)
	p.learnOneJob()
	for range 3 {
		p.run("topic", "a..f. b..........")
	}
	for i := range 520 {
		p.run([]string{"other", "main"}[i/260], "a.... b..........")
		p.run("third", "a.... b..........")
	}
	p.wantBlock(p.ask(p.run("topic", "a..f. b.........."), flake.GateRequest{}), flake.ReasonTooManyFailures)
}

// live sends a run now, from a runner whose clock is off.
func (p *pipeline) live(off time.Duration, modules string) flake.Receipt {
	p.runs++
	o := p.origin(1)
	now := o.Run.StartedAt
	p.Now, o.Run.StartedAt = func() time.Time { return now }, now.Add(off)
	return must(p.Ingest(p.Context(), p.project, o, drawn(modules)))
}

const day = 24 * time.Hour

func TestARunFromTheFutureHidesNothing(t *testing.T) {
	for _, ahead := range []time.Duration{2 * day, 200 * day} {
		p := newPipeline(t)
		p.learnOneJob()
		if receipt := p.live(ahead, "a...."); !strings.Contains(fmt.Sprint(receipt.Warnings), "in the future") {
			t.Errorf("got %+v", receipt)
		}
		for range 5 {
			p.live(0, "an...")
		}
		if verdicts := verdictsOf(p); verdicts["test_a0"] != flake.Regression || verdicts["test_a2"] != flake.Flaky {
			t.Errorf("got %v", verdicts)
		}
	}
}

func TestARunnerThatIsBehindGetsNoRegressionExcused(t *testing.T) {
	p := newPipeline(t)
	p.learnOneJob()
	for range 100 {
		p.live(0, "a.... b..........")
	}
	for range 6 {
		p.live(0, "a..f. b..........")
	}
	p.wantBlock(p.ask(p.live(-4*day, "a..f. b.........."), flake.GateRequest{}), flake.ReasonTooManyFailures)
}

func TestAnImportedRunKeepsItsDate(t *testing.T) {
	p := newPipeline(t)
	ahead := time.Now().UTC().Add(2 * day).Truncate(time.Second)
	must(p.Import(t.Context(), project, "h.csv", strings.NewReader("run,started_at,test,outcome\n1,"+ahead.Format(time.RFC3339)+",a,passed\n")))
	if run := must(report.Run(t.Context(), p.find(t.Context(), project), "1", "", p.Now())); !run.StartedAt.Equal(ahead) {
		t.Errorf("got %+v", run)
	}
}

func TestAHuntsShuffledRunsExcuseNothing(t *testing.T) {
	p := newPipeline(t)
	for range 5 {
		p.run("main", "a....")
	}
	p.runs++
	for attempt, modules := range []string{"a..n.", "a....", "a..n.", "a...."} {
		o := p.origin(int64(attempt + 1))
		o.Run.ID, o.Job, o.Env = flake.HuntEnv+"-1", flake.HuntEnv, flake.HuntEnv
		must(p.Ingest(t.Context(), project, o, drawn(modules)))
	}
	p.wantBlock(p.ask(p.run("polluter", "a..n."), flake.GateRequest{}), flake.ReasonNoFlakeHistory)
}

func TestACrowdIsCountedAcrossShards(t *testing.T) {
	p := newPipeline(t)
	send := func(fails func(shard int) string) {
		p.runs++
		for shard := range 6 {
			p.send(job{shard: fmt.Sprint(shard)}, fmt.Sprintf("%c%s.", 'a'+shard, fails(shard)))
		}
	}
	for run := range 20 {
		send(func(shard int) string { return map[bool]string{true: "fff", false: "..."}[run < 18 && run%6 == shard] })
	}
	send(func(int) string { return "fff" })
	p.wantBlock(p.askOfRun(), "18 flaky tests failed at once")
}

func TestAJobThatFailsOnEveryAttemptIsNotExcusedForEver(t *testing.T) {
	p := newPipeline(t)
	p.learnOneJob()
	p.wantPass(p.ask(p.run("topic", "a..f. b.........."), flake.GateRequest{}))
	for attempt := range int64(7) {
		p.send(job{branch: "topic", attempt: attempt + 2}, "a..f. b..........")
	}
	p.wantBlock(p.askOfRun(), "8 failed attempts")
}
