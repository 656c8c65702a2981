package views

import (
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// ListedRun is a run in a list.
type ListedRun struct {
	flake.Run
	Excluded    bool       `json:"excluded,omitempty"`
	Uploads     int        `json:"uploads"`
	FailedTests int        `json:"failed_tests" doc:"Those with a failed attempt, even if a retry passed."`
	Outcome     RunOutcome `json:"outcome,omitempty" doc:"What the gate would say of the whole run now: passed, excused, inherited or blocked. Given only if the query has an outcome."`
	Answered    *bool      `json:"passed_at_the_time,omitempty" doc:"Likewise, whether its last answers let the run pass. Absent if it was not asked."`
	// Cursor is the place after it in its list.
	Cursor string `json:"-"`
}

// PageListedRun is part of the runs. Generated clients know it by this name.
type PageListedRun struct {
	Page[ListedRun]
	Unreported []flake.Answer `json:"unreported,omitempty" doc:"With an outcome of any or blocked, on the first page: the gate's last answer on each of a few recent runs in which no job sent a report."`
	Unjudged   bool           `json:"unjudged,omitempty" doc:"Time ran out, so some runs have no outcome, or a filtered page stops short. Ask again, which goes on judging, or go on from next_cursor."`
}

// RunOutcome is the gate's answer on a whole run, in one word.
type RunOutcome string

// The outcomes.
const (
	RunPassed    RunOutcome = "passed"
	RunExcused   RunOutcome = "excused"
	RunInherited RunOutcome = "inherited"
	RunBlocked   RunOutcome = "blocked"
	// AnyOutcome asks for each run's, and leaves none out.
	AnyOutcome RunOutcome = "any"
)

// OutcomeOf sums up an answer. A run is inherited if nothing else keeps it from passing.
func OutcomeOf(a flake.Answer) RunOutcome {
	switch {
	case len(a.Problems) > 0 || len(a.Failures) > 0 && a.Failures[0].Decision == flake.Blocking:
		return RunBlocked
	case len(a.Failures) == 0:
		return RunPassed
	case a.Failures[0].Decision == flake.Inherited:
		return RunInherited
	default:
		return RunExcused
	}
}

// RunQuery picks runs.
type RunQuery struct {
	Search  string     `query:"q" doc:"A whole run id, branch or pull request, or the start of a commit id."`
	Red     bool       `query:"red" doc:"Only runs with a failed attempt."`
	Words   string     `query:"words" maxLength:"200" doc:"Words that are each in the run's id, branch or pull request, or that start a commit id, in any case."`
	Outcome RunOutcome `query:"outcome" enum:"any,passed,excused,inherited,blocked" doc:"Judge each run, which takes longer, and list those with this outcome."`
}

// RunReport is what the gate would say of a whole run now, with the failures in full.
type RunReport struct {
	flake.Run
	Excluded       bool                                 `json:"excluded,omitempty"`
	Topic          string                               `json:"topic,omitempty" doc:"The branch to judge from, to see its tests as the run does. Absent on the default one."`
	Outcome        RunOutcome                           `json:"outcome" doc:"passed, excused, inherited or blocked"`
	Answered       *bool                                `json:"passed_at_the_time,omitempty" doc:"Whether the gate's last answers let the run pass. Absent if it was not asked."`
	Pass           bool                                 `json:"pass"`
	Summary        string                               `json:"summary"`
	Problems       []flake.Problem                      `json:"problems"`
	Warnings       []string                             `json:"warnings"`
	Wrong          []Excuse                             `json:"wrong_excuses,omitempty" doc:"Those that later runs, or a ruling, have proved wrong."`
	Groups         []FailureGroup                       `json:"groups" doc:"Worst first."`
	Jobs           []JobResult                          `json:"jobs" doc:"Each job's last attempt."`
	Investigations []investigation.InvestigationSummary `json:"investigations" doc:"The latest few, newest first."`
}

// FailureGroup is a run's failures with one signature. With several tests, it is an incident.
type FailureGroup struct {
	Signature string          `json:"signature"`
	Tests     int             `json:"tests"`
	Failures  []FailureInFull `json:"failures" doc:"Worst first."`
}

// Unjudged reports whether these are the tests past the most that a run can have judged.
// Neither their errors nor their attempts were read.
func (g FailureGroup) Unjudged() bool { return g.Signature == "" && len(g.Failures[0].Attempts) == 0 }

// FailureInFull is a failure with its attempt chain.
type FailureInFull struct {
	flake.Failure
	// Verdict and Traits are the test's, as of the run.
	Verdict      flake.Verdict   `json:"verdict,omitempty"`
	Traits       []flake.Trait   `json:"traits,omitempty"`
	Attempts     []AttemptInFull `json:"attempts"`
	TextsLeftOut bool            `json:"texts_left_out,omitempty" doc:"Its attempts have no text here."`
}

// AttemptInFull is one attempt of a chain.
type AttemptInFull struct {
	Outcome flake.Outcome `json:"outcome"`
	Seconds float64       `json:"seconds,omitempty"`
	Text    string        `json:"text,omitempty" doc:"Its error and output, secrets masked. A group's first 10 failures have it, and the first of each of its first 10 tests, up to 200 in all. For the others, ask for their test."`
}

// JobResult is how one job ended.
type JobResult struct {
	flake.Job
	Tests int  `json:"tests"`
	Red   bool `json:"red" doc:"A test failed in the end."`
}

// JobsSeen tells, over one commit's runs from the newest back, which jobs have run again since.
type JobsSeen map[sizedJob]bool

// sizedJob tells a job from its namesake in another workflow, which seldom has as many tests.
type sizedJob struct {
	flake.Job
	tests int
}

// Add reports whether a job is new, and so has not run again.
func (seen JobsSeen) Add(job flake.Job, tests int) bool {
	key := sizedJob{job.AnyAttempt(), tests}
	isNew := !seen[key]
	seen[key] = true
	return isNew
}
