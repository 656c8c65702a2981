package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// GateInput is all that the gate knows of a job, or of a whole run.
type GateInput struct {
	flake.GateRequest
	// Failures are Decide's, for the job or the run.
	Failures []flake.Failure
	// Uploads is the job's one, or those that no later attempt has replaced.
	Uploads      []flake.UploadStatus
	Completeness []flake.Completeness
	// UsualFailures says how many tests typically fail in the job, or in the whole run, by env and component.
	UsualFailures map[flake.Job]int
	// StandingFlakes says why, by test id, the job was blocked for a new flake on these very files.
	StandingFlakes map[string]string
	// NewFlakes are FindNewFlakes's, and Notes any other warnings. Only a job has them.
	NewFlakes []NewFlake
	Notes     []string
	// Only for a whole run: the gate's last answers on its jobs, the jobs that began and
	// never asked, and the usual jobs that sent nothing.
	JobAnswers           []flake.Answer
	Unended, MissingJobs []flake.Job
}

// Gate says whether a job or run may pass. Excusing a failure turns red to green,
// so it needs the failure to be the whole story: any sign that it is not blocks.
func Gate(c GateInput) flake.Answer {
	g := &gate{GateInput: c, answer: flake.Answer{
		Run: c.Run, Job: c.Job, Place: c.Place, Upload: c.Upload, ExitCode: c.ExitCode, AllowInherited: c.AllowInherited, Rules: Version,
		Failures: append([]flake.Failure{}, c.Failures...), Problems: []flake.Problem{}, Warnings: append([]string{}, c.Notes...),
		Observed: c.Observe, Repeated: c.Repeated,
	}}
	for _, p := range c.Problems {
		g.problem(c.Job, p.Reason, "%s", p.Why)
	}
	g.applyFindings(c.Job, map[string][]string{flake.ReasonFailedReruns: c.FailedReruns, flake.ReasonNotRerun: c.NotRerun, flake.ReasonPassesOnlyAlone: c.PassAlone})
	for _, n := range c.NewFlakes {
		g.applyNewFlake(n)
	}
	for _, earlier := range c.JobAnswers {
		g.carryOver(earlier)
	}
	for _, upload := range c.Uploads {
		g.checkStatus(upload)
	}
	for _, completeness := range c.Completeness {
		g.checkCompleteness(completeness)
	}
	g.checkJobs()
	g.limitExcuses()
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
	GateInput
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
			f.Decision, f.Reason, f.Why, f.Rerunnable, f.Checks = flake.Blocking, reason, sentence, false, 0
			g.answer.Failures[i] = f
		}
	}
}

// applyFindings blocks the tests of which a job's own gate has found something, given by reason.
func (g *gate) applyFindings(job *flake.Job, ids map[string][]string) {
	for _, finding := range []struct{ reason, why string }{
		{flake.ReasonTooManyFailures, "Its job had more failures than flakes account for."},
		{flake.ReasonFailedReruns, "It is known to flake with this error, but it failed every rerun, which is more often than its rate allows."},
		{flake.ReasonNotRerun, "It was to be rerun after the tests that ran before it, and the rerun did not do that."},
		{flake.ReasonPassesOnlyAlone, "It passes alone, but failed again after the tests that ran before it: one of those may leave state behind."},
	} {
		g.block(job, finding.reason, func(f flake.Failure) string {
			saysMore := finding.reason == flake.ReasonNotRerun || finding.reason == flake.ReasonPassesOnlyAlone // than any other reason to block
			if slices.Contains(ids[finding.reason], f.ID) && (saysMore || f.Decision == flake.Excused || f.Reason == flake.ReasonOnOtherBranches) {
				return finding.why
			}
			return ""
		})
	}
}

// carryOver keeps what only a job's own gate could see.
func (g *gate) carryOver(earlier flake.Answer) {
	for _, p := range earlier.Problems {
		g.problem(earlier.Job, p.Reason, "%s", p.Why)
	}
	if earlier.Run != g.Run && !earlier.Pass {
		g.problem(earlier.Job, flake.ReasonUnexplainedExit, "It tested another commit, as run %s. %s", earlier.Run, earlier.Summary)
	}
	g.DeletedFiles = slices.Concat(g.DeletedFiles, earlier.DeletedFiles)
	byReason := map[string][]string{}
	for _, f := range earlier.Failures {
		if byReason[f.Reason] = append(byReason[f.Reason], f.ID); f.Reason == flake.ReasonNewFlake && earlier.Run == g.Run {
			g.applyNewFlake(NewFlake{f, true})
		}
	}
	g.applyFindings(earlier.Job, byReason)
}

func (g *gate) checkStatus(u flake.UploadStatus) {
	failedExit := g.ExitCode != nil && *g.ExitCode != 0
	switch {
	case u.CutShort != "":
		g.problem(&u.Job, flake.ReasonIncompleteRun, "The run was cut short: %s.", u.CutShort)
	case failedExit && u.Failed == 0 && len(g.Problems) == 0:
		g.problem(&u.Job, flake.ReasonUnexplainedExit, "The command exited with %d, and no failed test in the report explains that.", *g.ExitCode)
	case u.Tests == 0 && g.ExitCode == nil && !g.vouchedFor(u):
		g.problem(&u.Job, flake.ReasonIncompleteRun, "The report holds no tests.")
	case u.Failed > 0 && !slices.ContainsFunc(g.Failures, func(f flake.Failure) bool {
		return f.Env == u.Env && f.Component == u.Component || f.Reason == flake.ReasonTooManyTests
	}):
		g.problem(&u.Job, flake.ReasonUnexplainedExit, "The report has a failure that no test takes the blame for.")
	}
}

// vouchedFor reports whether the job's own gate let an upload pass.
func (g *gate) vouchedFor(u flake.UploadStatus) bool {
	return slices.ContainsFunc(g.JobAnswers, func(earlier flake.Answer) bool { return earlier.Upload == u.Upload && earlier.Pass })
}

// checkJobs blocks a run that has a failure to excuse and lacks a usual job. With
// no such failure it only warns, or dropping a job from the matrix would block.
func (g *gate) checkJobs() {
	for _, job := range g.Unended {
		g.problem(&job, flake.ReasonIncompleteRun, "It began its tests and has not ended: it was killed, is still running, or could not reach the server.")
	}
	red := slices.ContainsFunc(g.Uploads, func(a flake.UploadStatus) bool { return a.Failed > 0 })
	for _, job := range g.MissingJobs {
		if slices.ContainsFunc(g.Unended, func(begun flake.Job) bool { return begun.AnyAttempt() == job }) {
			continue
		} else if red {
			g.problem(&job, flake.ReasonMissingReport, "It usually sends a report, and has sent none for this run.")
		} else {
			g.answer.Warnings = append(g.answer.Warnings, fmt.Sprintf("job %s usually sends a report, and has sent none for this run", job))
		}
	}
}

// limitExcuses blocks the failures that only history excuses, where an env has far more of them
// than its jobs usually do. Each may fit its own rate, but not all at once.
func (g *gate) limitExcuses() {
	const timesUsual = 3
	byHistory := func(f flake.Failure) bool {
		return f.Reason == flake.ReasonKnownFlake || f.Reason == flake.ReasonKnownError
	}
	excused := map[flake.Job]int{}
	for _, f := range filter(g.answer.Failures, byHistory) {
		excused[flake.Job{Env: f.Env, Component: f.Component}]++
	}
	for place := range excused {
		most := max(OutageSize-1, timesUsual*g.UsualFailures[place])
		g.block(&place, flake.ReasonTooManyFailures, func(f flake.Failure) string {
			if !byHistory(f) || excused[place] <= most {
				return ""
			}
			return fmt.Sprintf("It flakes with this error, but %d flaky tests failed at once, which is far more than usual.", excused[place])
		})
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
