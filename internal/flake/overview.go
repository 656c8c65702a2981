package flake

import "time"

// RunCounts sum up some runs, or one env's part in them.
type RunCounts struct {
	Runs       int `json:"runs"`
	FailedRuns int `json:"failed_runs" doc:"Those in which a test failed in the end."`
	FlakyRuns  int `json:"flaky_runs" doc:"Those with a flake, even one that a retry hid."`
	Failures   int `json:"failures" doc:"Results with a failed attempt."`
	Flakes     int `json:"flakes"`
}

// Add counts some other runs too.
func (c *RunCounts) Add(other RunCounts) {
	*c = RunCounts{c.Runs + other.Runs, c.FailedRuns + other.FailedRuns, c.FlakyRuns + other.FlakyRuns, c.Failures + other.Failures, c.Flakes + other.Flakes}
}

// Bucket is one step of a trend.
type Bucket struct {
	Start time.Time `json:"start"`
	RunCounts
}

// EnvCounts are one env's part in a period.
type EnvCounts struct {
	Env string `json:"env"`
	RunCounts
}

// Overview is the state of a project at a glance.
type Overview struct {
	Scene
	Verdicts  []VerdictCount `json:"verdicts" doc:"Of the tests that need attention, worst first."`
	WasFlaky  int            `json:"was_flaky" doc:"The flaky tests that have now really broken."`
	Incidents int            `json:"open_incidents"`
	Failing   []Finding      `json:"failing" doc:"The worst few breaks, and failures that cannot be told from one yet."`
	Costliest []Finding      `json:"costliest" doc:"The few flaky tests that have cost the most red runs."`
	Days      []Bucket       `json:"days" doc:"Both of health's periods, by UTC day."`
	Weeks     []Bucket       `json:"weeks" doc:"The same, by weeks that start on Monday."`
	Envs      []EnvCounts    `json:"envs" doc:"In the latest period, those with the most failed runs first."`
}

// VerdictCount is how many tests have a verdict.
type VerdictCount struct {
	Verdict Verdict `json:"verdict"`
	Tests   int     `json:"tests"`
}

// TestQuery picks and orders tests.
type TestQuery struct {
	Search string `query:"q" doc:"Words that are each in the test's name or its signature, in any case."`
	Show   string `query:"show" enum:"attention,was_flaky,regression,environment_break,broken,inconclusive,flaky,stable,all" default:"attention" doc:"Only all has tests that have not failed in the window, and they come last."`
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
	Incident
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
	Test
	Verdict Verdict `json:"verdict"`
}
