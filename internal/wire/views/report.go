// Package views holds what reports, lists and pages show.
package views

import (
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Basis is where and when a project's tests were judged from, and how that branch is doing.
type Basis struct {
	Project   string        `json:"project"`
	Rules     string        `json:"rules"`
	AsOf      *time.Time    `json:"as_of,omitempty" doc:"Absent while the project has no results."`
	Since     time.Time     `json:"since,omitzero" doc:"When the window's oldest run started."`
	Focus     flake.Focus   `json:"focus,omitzero" doc:"What was asked for, if anything was left out."`
	Branch    string        `json:"branch"`
	Runs      int           `json:"runs" doc:"The branch's runs in the window."`
	OtherRuns int           `json:"other_runs" doc:"Those on other branches, or with uncommitted changes."`
	Known     int           `json:"known_tests" doc:"Every test in focus that the project has seen, listed or not."`
	Health    *flake.Health `json:"health,omitempty" doc:"Absent while the branch has no runs in the period. For a team, it counts only that team's failures."`
	Latest    *LatestRun    `json:"latest_run,omitempty" doc:"Absent from a view of an earlier time."`
}

// LatestRun is what the gate would say now of the branch's newest run, or if it has none of the project's.
// Where that passes, and an earlier one with other tests is blocked, it is of that one.
type LatestRun struct {
	ID         string           `json:"id"`
	Pass       bool             `json:"pass"`
	Summary    string           `json:"summary"`
	LeftOut    bool             `json:"left_out,omitempty" doc:"It is of another branch, or has uncommitted changes, so the verdicts leave it out."`
	Incomplete bool             `json:"incomplete,omitempty" doc:"Something other than a failed test blocks it, such as a missing report."`
	Earlier    bool             `json:"earlier,omitempty" doc:"Newer runs pass, but have not run what fails in this one."`
	Blocking   []BlockedFailure `json:"blocking" doc:"One failure each of the first few tests in focus that are not excused."`
}

// Name says which run it is, for a sentence.
func (l LatestRun) Name() string {
	if l.Earlier {
		return "the latest run of some tests"
	}
	return "the latest run"
}

// Report is the state of a project's tests, worst first.
type Report struct {
	Basis
	Tests     []flake.Finding  `json:"tests"`
	Incidents []flake.Incident `json:"incidents"`
	Observed  *Observation     `json:"observed,omitempty" doc:"Present if jobs have run the gate with --observe."`
}

// Observation is what the gate would have done for the runs in which it only observed.
type Observation struct {
	Since   time.Time `json:"since"`
	Runs    int       `json:"runs"`
	RedRuns int       `json:"red_runs"`
	Saved   int       `json:"saved_runs" doc:"Red runs in which it would have passed every job."`
	Caught  int       `json:"caught_runs" doc:"Green runs in which it would have blocked one."`
	Excuses int       `json:"excuses"`
	Wrong   []Excuse  `json:"wrong_excuses" doc:"Those of failures that turned out to be part of three or more in a row, or that a person then ruled real."`
}

// Excuse is a failure that the gate excused.
type Excuse struct {
	flake.Test
	Run    string `json:"run"`
	Env    string `json:"env"`
	Reason string `json:"reason"`
	Wrong  string `json:"wrong,omitempty" doc:"What has proved it wrong, as one sentence."`
}

// Explanation is everything known about one test.
type Explanation struct {
	flake.Finding
	Rules                string                     `json:"rules"`
	AsOf                 time.Time                  `json:"as_of"`
	SecondsSinceLastPass *int64                     `json:"seconds_since_last_pass,omitempty" doc:"Counted back from as_of. Absent if it has not passed in the window."`
	History              []Sighting                 `json:"history" doc:"Recent results in each env, oldest first."`
	Rulings              []flake.IncidentRuling     `json:"rulings,omitempty" doc:"What people have said of its errors, where that still holds. Oldest first."`
	Causes               []investigation.Hypothesis `json:"causes"`
	Mode                 investigation.Mode         `json:"mode" doc:"model, if one proposed a cause that held; else rules."`
	Hypothesize          investigation.Stage        `json:"hypothesize" doc:"How the search for causes went, as in an investigation."`
	Rejections           []investigation.Rejection  `json:"rejections"`
}

// Sighting is one chain, as shown to users.
type Sighting struct {
	Run       string          `json:"run"`
	Commit    string          `json:"commit"`
	Branch    string          `json:"branch"`
	StartedAt time.Time       `json:"started_at"`
	Env       string          `json:"env"`
	Outcome   flake.Outcome   `json:"outcome"`
	Attempts  []flake.Outcome `json:"attempts,omitempty" doc:"Present when an attempt failed."`
	Signature string          `json:"signature,omitempty"`
}
