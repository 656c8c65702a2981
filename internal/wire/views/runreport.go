package views

import (
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// ListedRun is a run in a list.
type ListedRun struct {
	flake.Run
	Excluded    bool `json:"excluded,omitempty"`
	Uploads     int  `json:"uploads"`
	FailedTests int  `json:"failed_tests" doc:"Those with a failed attempt, even if a retry passed."`
}

// RunQuery picks runs.
type RunQuery struct {
	Search string `query:"q" doc:"A whole run id, branch or pull request, or the start of a commit id."`
	Red    bool   `query:"red" doc:"Only runs with a failed attempt."`
}

// RunReport is what the gate would say of a whole run now, with the failures in full.
type RunReport struct {
	flake.Run
	Excluded       bool                                 `json:"excluded,omitempty"`
	Pass           bool                                 `json:"pass"`
	Summary        string                               `json:"summary"`
	Problems       []flake.Problem                      `json:"problems"`
	Warnings       []string                             `json:"warnings"`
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
	Verdict  flake.Verdict   `json:"verdict,omitempty"`
	Traits   []flake.Trait   `json:"traits,omitempty"`
	Attempts []AttemptInFull `json:"attempts"`
}

// AttemptInFull is one attempt of a chain.
type AttemptInFull struct {
	Outcome flake.Outcome `json:"outcome"`
	Seconds float64       `json:"seconds,omitempty"`
	Text    string        `json:"text,omitempty" doc:"Its error and output, secrets masked. Only a group's first 10 failures have it, and 200 in all."`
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
