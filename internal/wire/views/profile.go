package views

import (
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// Profile is a test's explanation, with its results laid out and what has been done about it.
type Profile struct {
	Explanation
	Columns   []Column       `json:"columns" doc:"The branch's latest runs of the test, and those around the start of its break, oldest first."`
	Envs      []EnvResults   `json:"envs" doc:"On the branch, in the whole window."`
	Durations *Durations     `json:"durations,omitempty" doc:"Of its passes in the window, if reports gave any."`
	Errors    []ErrorExample `json:"errors" doc:"Its latest 5 signatures on the branch, and then 5 from elsewhere."`

	Branch    string          `json:"branch" doc:"The one that it is seen from."`
	Since     time.Time       `json:"since" doc:"When the window's oldest run started."`
	Elsewhere bool            `json:"only_elsewhere,omitempty" doc:"It has no result on the branch, so columns, envs and durations are of the others."`
	Blocked   *BlockedFailure `json:"blocked,omitempty" doc:"Present if the gate does not excuse it in the last run that it was in."`

	Quarantined    *flake.Quarantined                   `json:"quarantined,omitempty"`
	QuarantineLog  []audit.AuditEntry                   `json:"quarantine_log" doc:"The latest few, newest first; as are the lists below."`
	Repairs        []repairs.Repair                     `json:"repairs"`
	Investigations []investigation.InvestigationSummary `json:"investigations"`
}

// BlockedFailure is a failure that keeps a run from passing.
type BlockedFailure struct {
	Run string `json:"run"`
	flake.Failure
}

// Column is a test's results in one run.
type Column struct {
	flake.Run
	Skipped int    `json:"skipped,omitempty" doc:"Runs that are left out just before this one."`
	Onset   bool   `json:"onset,omitempty" doc:"The break began here."`
	Cells   []Cell `json:"cells"`
}

// Cell is a test's result in one env of a run.
type Cell struct {
	Env       string        `json:"env"`
	Outcome   flake.Outcome `json:"outcome"`
	Signature string        `json:"signature,omitempty"`
	Seconds   *float64      `json:"seconds,omitempty"`
}

// EnvResults count a test's results in one env.
type EnvResults struct {
	Env      string `json:"env"`
	Results  int    `json:"results" doc:"Chains that passed or failed."`
	Failures int    `json:"failures" doc:"Those with a failed attempt."`
}

// Durations are in seconds.
type Durations struct {
	Median float64 `json:"median_seconds"`
	P95    float64 `json:"p95_seconds"`
}

// ErrorExample is a signature, how often it has been seen, and its newest failure in full.
type ErrorExample struct {
	flake.Example
	Failures  int       `json:"failures"`
	LastSeen  time.Time `json:"last_seen_at"`
	Elsewhere string    `json:"elsewhere,omitempty" doc:"The other branch that these failures were on, or the words uncommitted changes. They do not count towards the verdict."`
}
