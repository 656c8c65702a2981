package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Case is all that the gate knows of a job, or of a whole run.
type Case struct {
	flake.GateRequest
	// Failures are Decide's, for the job or the run.
	Failures []flake.Failure
	// Uploads is the job's one, or those of each job's last attempt.
	Uploads []flake.Attendance
	// Only for a whole run: the gate's last answers on its jobs, and the usual jobs
	// that sent nothing.
	JobAnswers  []flake.Answer
	MissingJobs []flake.Job
}

// Gate says whether a job or run may pass. Excusing a failure turns red to green,
// so it needs the failure to be the whole story: any sign that it is not blocks.
func Gate(c Case) flake.Answer {
	g := &gate{Case: c, answer: flake.Answer{
		Run: c.Run, Job: c.Job, Upload: c.Upload, ExitCode: c.ExitCode, AllowInherited: c.AllowInherited, Rules: Version,
		Failures: append([]flake.Failure{}, c.Failures...), Problems: []flake.Problem{}, Warnings: []string{},
	}}
	for _, p := range c.Problems {
		g.problem(c.Job, p.Reason, "%s", p.Why)
	}
	g.applyReruns(c.Job, c.PassAlone, c.NotRerun)
	for _, earlier := range c.JobAnswers {
		g.carryOver(earlier)
	}
	for _, upload := range c.Uploads {
		g.checkAttendance(upload)
	}
	g.checkJobs()
	g.withholdExcuses()

	a := g.answer
	slices.SortStableFunc(a.Failures, func(x, y flake.Failure) int { return x.Decision.Compare(y.Decision) })
	a.Pass = len(a.Problems) == 0 && !slices.ContainsFunc(a.Failures, func(f flake.Failure) bool {
		return f.Decision == flake.Blocking || f.Decision == flake.Inherited && !c.AllowInherited
	})
	a.Summary = summarise(a)
	return a
}

type gate struct {
	Case
	answer flake.Answer
}

// problem adds a job's problem, unless it has one of that kind.
func (g *gate) problem(job *flake.Job, reason, why string, args ...any) {
	if g.Job != nil { // the answer is about that job alone
		job = nil
	}
	same := func(p flake.Problem) bool {
		return p.Reason == reason && (p.Job == job || p.Job != nil && job != nil && *p.Job == *job)
	}
	if !slices.ContainsFunc(g.answer.Problems, same) {
		g.answer.Problems = append(g.answer.Problems, flake.Problem{Reason: reason, Why: fmt.Sprintf(why, args...), Job: job})
	}
}

// block overrules the decisions on the failures of a job's env that no retry made up for.
func (g *gate) block(job *flake.Job, reason string, why func(flake.Failure) string) {
	for i, f := range g.answer.Failures {
		if f.Reason == flake.ReasonRecovered || f.RunError || job != nil && (f.Env != job.Env || f.Component != job.Component) {
			continue
		}
		if sentence := why(f); sentence != "" {
			f.Decision, f.Reason, f.Why, f.Rerunnable = flake.Blocking, reason, sentence, false
			g.answer.Failures[i] = f
		}
	}
}

func (g *gate) applyReruns(job *flake.Job, passAlone, notRerun []string) {
	among := func(ids []string, why string) func(flake.Failure) string {
		return func(f flake.Failure) string {
			if slices.Contains(ids, f.ID) {
				return why
			}
			return ""
		}
	}
	g.block(job, flake.ReasonNotRerun, among(notRerun, "It is not known to flake this way, and the rerun did not run it after the tests that ran before it."))
	g.block(job, flake.ReasonPassesOnlyAlone, among(passAlone, "It passes alone, but failed again after the tests that ran before it: one of those may leave state behind."))
}

// carryOver keeps what only a job's own gate could see.
func (g *gate) carryOver(earlier flake.Answer) {
	for _, p := range earlier.Problems {
		g.problem(earlier.Job, p.Reason, "%s", p.Why)
	}
	byReason := map[string][]string{}
	for _, f := range earlier.Failures {
		byReason[f.Reason] = append(byReason[f.Reason], f.ID)
	}
	g.applyReruns(earlier.Job, byReason[flake.ReasonPassesOnlyAlone], byReason[flake.ReasonNotRerun])
}

func (g *gate) checkAttendance(a flake.Attendance) {
	failedExit := g.ExitCode != nil && *g.ExitCode != 0
	switch {
	case a.CutShort != "":
		g.problem(&a.Job, flake.ReasonIncompleteRun, "The run was cut short: %s.", a.CutShort)
	case failedExit && !a.Red && len(g.Problems) == 0:
		g.problem(&a.Job, flake.ReasonUnexplainedExit, "The command exited with %d, and no failed test in the report explains that.", *g.ExitCode)
	case a.Tests == 0 && !a.Red && g.ExitCode == nil && !g.vouchedFor(a):
		g.problem(&a.Job, flake.ReasonIncompleteRun, "The report holds no tests.")
	case a.Red && !slices.ContainsFunc(g.Failures, func(f flake.Failure) bool {
		return f.Env == a.Env && f.Component == a.Component || f.Reason == flake.ReasonTooManyTests
	}):
		g.problem(&a.Job, flake.ReasonUnexplainedExit, "The report has a failure that no test takes the blame for.")
	case len(a.Missing) == 0 || a.Tests >= a.Usual: // any that are missing were renamed
	case a.Red && stoppedAtFailure(a):
		g.problem(&a.Job, flake.ReasonIncompleteRun, "The run stops at a failure, as with fail-fast, and lacks %s.", describeMissing(a))
	case a.Red && (muchShorter(a) || lacksSuite(a)):
		g.problem(&a.Job, flake.ReasonIncompleteRun, "The run lacks %s.", describeMissing(a))
	case muchShorter(a):
		g.answer.Warnings = append(g.answer.Warnings, fmt.Sprintf("job %s lacks %s", a.Job, describeMissing(a)))
	}
}

// vouchedFor reports whether the job's own gate let an upload pass.
func (g *gate) vouchedFor(a flake.Attendance) bool {
	return slices.ContainsFunc(g.JobAnswers, func(earlier flake.Answer) bool { return earlier.Upload == a.Upload && earlier.Pass })
}

// stoppedAtFailure reports whether the last test to run failed, of them all or of
// a suite that lacks some. Go stops each package by itself.
func stoppedAtFailure(a flake.Attendance) bool {
	lastOf := map[string]flake.Outcome{}
	for _, r := range a.Ran {
		lastOf[r.Suite] = r.Outcome
	}
	return last(a.Ran).Outcome.IsFailure() || slices.ContainsFunc(a.Missing, func(t flake.Test) bool { return lastOf[t.Suite].IsFailure() })
}

// lacksSuite reports whether none of a usual suite ran, as when a build's later
// step is left out after a failure, or a report leaves out a file that did not load.
func lacksSuite(a flake.Attendance) bool {
	ran := map[string]bool{}
	for _, r := range a.Ran {
		ran[r.Suite] = true
	}
	return slices.ContainsFunc(a.Missing, func(t flake.Test) bool { return !ran[t.Suite] })
}

// muchShorter reports whether an upload has lost more tests than a change is
// likely to remove.
func muchShorter(a flake.Attendance) bool {
	const fewest, oneIn = 5, 10
	lost := min(len(a.Missing), a.Usual-a.Tests)
	return 2*lost >= a.Usual || lost >= fewest && oneIn*lost >= a.Usual
}

func describeMissing(a flake.Attendance) string {
	return fmt.Sprintf("%d of the job's usual %s, such as %s", len(a.Missing), flake.Plural(a.Usual, "test"), flake.Clip(a.Missing[0].String(), 200))
}

// checkJobs blocks a run that has a failure to excuse and lacks a usual job. With
// no such failure it only warns, or dropping a job from the matrix would block.
func (g *gate) checkJobs() {
	red := slices.ContainsFunc(g.Uploads, func(a flake.Attendance) bool { return a.Red })
	for _, job := range g.MissingJobs {
		if red {
			g.problem(&job, flake.ReasonMissingReport, "It usually sends a report, and has sent none for this run.")
		} else {
			g.answer.Warnings = append(g.answer.Warnings, fmt.Sprintf("job %s usually sends a report, and has sent none for this run", job))
		}
	}
}

// withholdExcuses blocks every failure of a job that was cut short, since the
// tests that never ran may have shown the failure to be part of something larger.
func (g *gate) withholdExcuses() {
	for _, p := range g.answer.Problems {
		if p.Reason == flake.ReasonIncompleteRun {
			g.block(p.Job, flake.ReasonIncompleteRun, func(f flake.Failure) string {
				if f.Reason == flake.ReasonIncompleteRun {
					return ""
				}
				return fmt.Sprintf("Nothing is excused in a run that was cut short; in a whole one it would be %s (%s).", f.Decision, f.Reason)
			})
		}
	}
}

func summarise(a flake.Answer) string {
	counts := map[flake.Decision]int{}
	for _, f := range a.Failures {
		counts[f.Decision]++
	}
	var parts []string
	if len(a.Failures) > 0 {
		parts = append(parts, flake.Plural(len(a.Failures), "failure")+" ("+flake.Tally(flake.Decisions(), counts)+")")
	}
	var reasons []string
	for _, p := range a.Problems {
		reasons = append(reasons, strings.ReplaceAll(p.Reason, "_", " "))
	}
	slices.Sort(reasons)
	parts = append(parts, slices.Compact(reasons)...)
	outcome := "Blocked"
	if a.Pass {
		outcome = "Passed"
	}
	return outcome + ": " + cmp.Or(strings.Join(parts, "; "), "nothing failed") + "."
}
