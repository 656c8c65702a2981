package service_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/gate"
)

// drawn makes a report. Each word is a module's letter, and then a mark for each of its tests:
// '.' for a pass, 'f' for a timeout, 'n' for another error, 's' for a skip, or '-' for one that did not run.
func drawn(modules string) gate.Reports {
	var xml strings.Builder
	for module := range strings.FieldsSeq(modules) {
		for i, mark := range module[1:] {
			if body, ran := map[rune]string{'.': "", 's': "<skipped/>", 'f': `<failure message="TimeoutError: slow"/>`, 'n': `<failure message="KeyError: total"/>`}[mark]; ran {
				fmt.Fprintf(&xml, `<testcase classname="tests.test_%c" name="test_%[1]c%d">%s</testcase>`, module[0], i, body)
			}
		}
	}
	return reports("<testsuite>" + xml.String() + "</testsuite>")
}

// job is where an upload of the pipeline's current run comes from.
type job struct {
	name, shard, branch string
	attempt             int64
}

func (p *pipeline) send(j job, modules string) flake.Receipt {
	o := p.origin(j.attempt)
	o.Job, o.Shard, o.Run.Branch = j.name, j.shard, cmp.Or(j.branch, "main")
	return must(p.Ingest(p.Context(), p.project, o, drawn(modules)))
}

// run sends a new run of one job.
func (p *pipeline) run(branch, modules string) flake.Receipt {
	p.runs++
	return p.send(job{branch: branch}, modules)
}

func (p *pipeline) ask(r flake.Receipt, req flake.GateRequest) flake.Answer {
	req.Run, req.Upload = r.Run, r.Upload
	return must(p.Gate(p.Context(), p.project, req))
}

func (p *pipeline) askOfRun() flake.Answer {
	return p.ask(flake.Receipt{Run: fmt.Sprint(p.runs)}, flake.GateRequest{})
}

// learn sends twelve runs, in three of which the first module's third test flakes.
func (p *pipeline) learn(send func(mark string)) {
	for _, mark := range "..f...f...f." {
		p.runs++
		send(string(mark))
	}
}

func (p *pipeline) learnOneJob() {
	p.learn(func(mark string) { p.send(job{}, "a.."+mark+". b..........") })
}

func (p *pipeline) wantPass(a flake.Answer) {
	if p.Helper(); !a.Pass {
		p.Errorf("%s\n%+v", explain(a), a.Problems)
	}
}

func (p *pipeline) wantBlock(a flake.Answer, reason string) {
	if p.Helper(); a.Pass || !strings.Contains(fmt.Sprint(explain(a), a.Problems), reason) {
		p.Errorf("want %s: %s\n%+v", reason, explain(a), a.Problems)
	}
}

func TestAFlakeInAWholeRunIsExcused(t *testing.T) {
	p := newPipeline(t)
	p.learnOneJob()
	p.wantPass(p.ask(p.run("topic", "a..f. b.........."), flake.GateRequest{}))
	p.wantPass(p.askOfRun())
}

func TestAnAttemptThatStopsEarlyDoesNotClearTheFailureOfTheOneBefore(t *testing.T) {
	p := newPipeline(t)
	p.learnOneJob()
	p.run("topic", "a.... b....n.....")
	p.wantBlock(p.ask(p.send(job{branch: "topic", attempt: 2}, "a..f"), flake.GateRequest{}), "test_b4")
	p.wantBlock(p.askOfRun(), "test_b4")
	p.wantPass(p.ask(p.send(job{branch: "topic", attempt: 3}, "a.... b.........."), flake.GateRequest{}))
}

func TestNewTestsDoNotMakeUpForAModuleThatNeverRan(t *testing.T) {
	p := newPipeline(t)
	p.learnOneJob()
	p.wantBlock(p.ask(p.run("topic", "a..f............."), flake.GateRequest{ChangedFiles: []string{"tests/test_a.py"}}), flake.ReasonIncompleteRun)
}

func TestRedRunsThatStopEarlyDoNotChangeWhatIsExpected(t *testing.T) {
	p := newPipeline(t)
	p.learnOneJob()
	for range 20 {
		p.ask(p.run("main", "a...n"), flake.GateRequest{})
	}
	p.wantBlock(p.ask(p.run("topic", "a...n"), flake.GateRequest{AllowInherited: true}), flake.ReasonIncompleteRun)
	p.wantPass(p.ask(p.run("other", "a...n b.........."), flake.GateRequest{AllowInherited: true}))
}

func TestAJobIsMissedWhileTheDefaultBranchsNewestRunIsUnderWay(t *testing.T) {
	p := newPipeline(t)
	p.learn(func(mark string) { p.send(job{name: "unit"}, "a.."+mark+"."); p.send(job{name: "slow"}, "b....") })
	for range 3 {
		p.runs++
		p.send(job{name: "unit"}, "a....")
	}
	p.runs++
	p.send(job{name: "unit", branch: "topic"}, "a..f.")
	p.wantBlock(p.askOfRun(), flake.ReasonMissingReport)
	p.send(job{name: "slow", branch: "topic"}, "b....")
	p.wantPass(p.askOfRun())
}

func TestOneShardsRerunDoesNotCoverAnotherOfTheSameName(t *testing.T) {
	p := newPipeline(t)
	p.learn(func(mark string) { p.send(job{}, "a.."+mark+"."); p.send(job{}, "b..........") })
	p.runs++
	p.wantPass(p.ask(p.send(job{branch: "topic"}, "a..f."), flake.GateRequest{}))
	p.ask(p.send(job{branch: "topic"}, "b..."), flake.GateRequest{Problems: []flake.Problem{{Reason: flake.ReasonIncompleteRun, Why: "It was killed."}}})
	p.wantPass(p.ask(p.send(job{branch: "topic", attempt: 2}, "a...."), flake.GateRequest{}))
	p.wantBlock(p.askOfRun(), "It was killed.")
	p.send(job{branch: "topic", attempt: 2}, "b..........")
	p.wantPass(p.askOfRun())
}

func TestShardsThatAreDealtAnewAreComparedTogether(t *testing.T) {
	for second, whole := range map[string]bool{"c.... d....": true, "c....": false} {
		p := newPipeline(t)
		p.learn(func(mark string) {
			deal := [][2]string{{"b....", "c.... d...."}, {"c....", "d.... b...."}, {"d....", "b.... c...."}}[p.runs%3]
			p.send(job{shard: "1"}, "a.."+mark+". "+deal[0])
			p.send(job{shard: "2"}, deal[1])
		})
		p.runs++
		p.send(job{shard: "1", branch: "topic"}, "a..f. b....")
		p.send(job{shard: "2", branch: "topic"}, second)
		if a := p.askOfRun(); a.Pass != whole {
			t.Errorf("%s: %s", second, explain(a))
		}
	}
}

func TestAJobMayRunOnlyTheAffectedTestsIfItsGreenRunsDo(t *testing.T) {
	p := newPipeline(t)
	p.learn(func(mark string) {
		p.send(job{}, "a.."+mark+".. "+[]string{"b.....", "c..... d.....", "e....."}[p.runs%3])
	})
	p.wantPass(p.ask(p.run("topic", "a..f.."), flake.GateRequest{}))
	p.wantBlock(p.ask(p.run("other", "a..f"), flake.GateRequest{}), flake.ReasonIncompleteRun)
}

func TestTestsThatAreDeletedOrLeftOutOnPurposeAreNotMissed(t *testing.T) {
	deleted := []string{"tests/test_b.py"}
	for _, req := range []flake.GateRequest{{ChangedFiles: deleted, DeletedFiles: deleted}, {Subset: true}} {
		p := newPipeline(t)
		p.learnOneJob()
		p.wantPass(p.ask(p.run("topic", "a..f."), req))
		p.wantPass(p.askOfRun())
	}
}

func TestASubsetDoesNotChangeWhatIsExpected(t *testing.T) {
	p := newPipeline(t)
	p.learnOneJob()
	for range 3 {
		p.ask(p.run("main", "a...."), flake.GateRequest{Subset: true})
	}
	p.wantBlock(p.ask(p.run("topic", "a..f."), flake.GateRequest{}), flake.ReasonIncompleteRun)
}

func TestAJobThatBeganAndNeverEndedBlocksItsRun(t *testing.T) {
	p := newPipeline(t)
	passed := p.run("main", "a....")
	for _, name := range []string{"", "killed"} {
		must(0, gate.Begin(t.Context(), p.Store, project, flake.Beginning{Run: passed.Run, Job: flake.Job{Name: name}, Key: "key" + name}, p.Now()))
	}
	p.wantPass(p.ask(passed, flake.GateRequest{Began: "key"}))
	p.wantBlock(p.askOfRun(), "has not ended")
	p.send(job{name: "killed", attempt: 2}, "b....")
	p.wantPass(p.askOfRun())
}

func TestBranchesThatLackOneModuleDoNotHideTheLossOfAnother(t *testing.T) {
	p := newPipeline(t)
	p.learn(func(mark string) { p.send(job{}, "a.."+mark+". b.... c....") })
	p.run("stale", "a.... b....")
	p.run("older", "a.... b....")
	p.wantBlock(p.ask(p.run("topic", "a..f"), flake.GateRequest{}), "lacks 5 tests")
}

func TestABranchsOwnGreenRunDoesNotHideWhatItsTargetHasGained(t *testing.T) {
	p := newPipeline(t)
	p.run("main", "a...")
	p.run("topic", "a...")
	p.learn(func(mark string) { p.send(job{}, "a.."+mark+" b....") })
	p.wantBlock(p.ask(p.run("topic", "a..f"), flake.GateRequest{}), flake.ReasonIncompleteRun)
}

func TestTestsThatAreSkippedAfterAFailureAreMissed(t *testing.T) {
	p := newPipeline(t)
	p.learn(func(mark string) { p.send(job{}, "a.."+mark+" b..... cs") })
	p.wantBlock(p.ask(p.run("one", "a..f bsssss cs"), flake.GateRequest{}), flake.ReasonIncompleteRun)
	p.wantPass(p.ask(p.run("two", "a..f bsssss cs"), flake.GateRequest{ChangedFiles: []string{"tests/test_b.py"}}))
	p.wantPass(p.ask(p.run("three", "a..f b.s... cs"), flake.GateRequest{ChangedFiles: []string{"shop.py"}}))
}

func TestANewJobDoesNotHideThatAnotherStoppedEarly(t *testing.T) {
	p := newPipeline(t)
	p.learnOneJob()
	p.run("topic", "a..f")
	p.send(job{name: "new", branch: "topic"}, "z..")
	p.wantBlock(p.askOfRun(), flake.ReasonIncompleteRun)
}

func TestALaterAttemptReplacesOnlyItsOwnShard(t *testing.T) {
	p := newPipeline(t)
	first := p.run("main", "a....")
	lost := func(attempt int64) {
		must(p.Gate(t.Context(), project, flake.GateRequest{Run: first.Run, Job: &flake.Job{Attempt: attempt}, Problems: []flake.Problem{{Reason: flake.ReasonMissingReport}}}))
	}
	p.ask(first, flake.GateRequest{ExitCode: new(1)})
	lost(1)
	p.send(job{attempt: 2}, "b....")
	p.wantBlock(p.askOfRun(), flake.ReasonUnexplainedExit)
	lost(3)
	p.send(job{attempt: 4}, "a....")
	p.wantPass(p.askOfRun())
}

func TestChangesThatDeleteFilesDoNotMakeAJobLookSelective(t *testing.T) {
	p := newPipeline(t)
	p.learn(func(mark string) { p.send(job{}, "a.."+mark+". b.... c....") })
	p.ask(p.run("one", "a.... b...."), flake.GateRequest{DeletedFiles: []string{"tests/test_c.py"}})
	p.ask(p.run("two", "a.... c...."), flake.GateRequest{DeletedFiles: []string{"tests/test_b.py"}})
	p.wantBlock(p.ask(p.run("three", "a..f."), flake.GateRequest{}), flake.ReasonIncompleteRun)
}

func TestAnEditedFileMayLoseTheTestAfterAFlake(t *testing.T) {
	p := newPipeline(t)
	p.learnOneJob()
	p.wantPass(p.ask(p.run("topic", "a..f b.........."), flake.GateRequest{ChangedFiles: []string{"tests/test_a.py"}}))
}

func TestACommandThatRunsNoTestBlocksAJobThatHadSome(t *testing.T) {
	p := newPipeline(t)
	p.learnOneJob()
	p.wantBlock(p.ask(p.run("one", ""), flake.GateRequest{ExitCode: new(0)}), "No test ran")
	p.wantPass(p.ask(p.run("two", ""), flake.GateRequest{ExitCode: new(0), Subset: true}))
}
