package views

import (
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Overview is the state of a project at a glance.
type Overview struct {
	Basis
	Verdicts  []VerdictCount    `json:"verdicts" doc:"Of the tests that need attention, worst first."`
	WasFlaky  int               `json:"was_flaky" doc:"The flaky tests that have now really broken."`
	Incidents int               `json:"open_incidents"`
	Failing   []flake.Finding   `json:"failing" doc:"The worst few breaks, and failures that cannot be told from one yet."`
	Costliest []flake.Finding   `json:"costliest" doc:"The few flaky tests that have cost the most red runs."`
	Days      []flake.Bucket    `json:"days" doc:"Both of health's periods, by UTC day."`
	Weeks     []flake.Bucket    `json:"weeks" doc:"The same, by weeks that start on Monday."`
	Envs      []flake.EnvCounts `json:"envs" doc:"In the latest period, those with the most failed runs first."`

	FailedEnvs []string `json:"failed_envs" doc:"Those with a failure in the window, even if they have stopped running."`
	Branches   []string `json:"branches" doc:"The last 100 to run, other than the default one. A pull request from a branch of the default one's name is pull/NUMBER."`
}

// Teams are what views can be narrowed to.
type Teams struct {
	Owners     []string `json:"owners" doc:"The last is nobody, for tests that have none."`
	Components []string `json:"components"`
}

// Attention is why a project may need a person, as of its default branch's newest run.
type Attention struct {
	AsOf       *time.Time `json:"as_of,omitempty" doc:"Absent while the project has no results."`
	Blocked    string     `json:"blocked_run,omitempty" doc:"The latest run, if the gate blocks it."`
	Breaks     int        `json:"breaks"`
	Flaky      int        `json:"flaky"`
	OverBudget bool       `json:"over_budget"`
}

// VerdictCount is how many tests have a verdict.
type VerdictCount struct {
	Verdict flake.Verdict `json:"verdict"`
	Tests   int           `json:"tests"`
}

// TestQuery picks and orders tests.
type TestQuery struct {
	Search string `query:"q" doc:"Words that are each in the test's name or its signature, in any case."`
	Show   string `query:"show" enum:"attention,was_flaky,regression,environment_break,broken,inconclusive,flaky,stable,all" default:"attention" doc:"Only all has tests that have not failed in the window. They come last, unless the order is by name."`
	Env    string `query:"env" doc:"Only tests that have failed there."`
	Sort   string `query:"sort" enum:"worst,name,failures,rate,cost,recent" default:"worst"`
}

// IncidentQuery picks and orders incidents.
type IncidentQuery struct {
	Search string `query:"q" doc:"Words that are each in the signature or a test's name, in any case."`
	Show   string `query:"show" enum:"all,open,shared_error,shared_onset,outage" default:"all"`
	Sort   string `query:"sort" enum:"worst,tests,recent" default:"worst"`
}

// NamedIncident is an incident with its tests spelt out.
type NamedIncident struct {
	flake.Incident
	Members []JudgedTest `json:"members" doc:"Its worst 50 tests."`
	Envs    []EnvTests   `json:"envs" doc:"How many of its tests have failed in each env in the window, most first."`
}

// EnvTests counts some tests in one env.
type EnvTests struct {
	Env   string `json:"env"`
	Tests int    `json:"tests"`
}

// JudgedTest is a test and its verdict.
type JudgedTest struct {
	flake.Test
	Verdict flake.Verdict `json:"verdict"`
}
