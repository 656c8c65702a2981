package flake

import (
	"math"
	"time"
)

// Flakiness measures a test's flakes in its window.
type Flakiness struct {
	Flakes  int     `json:"flakes"`
	Results int     `json:"results" doc:"Flakes and passes. Breaks and outages are not counted."`
	Rate    float64 `json:"rate"`
	Low     float64 `json:"rate_low" doc:"The rate's 95% Wilson interval."`
	High    float64 `json:"rate_high"`

	Envs       []EnvFlakes `json:"envs"`
	Dispersion *float64    `json:"dispersion,omitempty" doc:"Pearson's chi-squared across envs, over its degrees of freedom: near 1 if they flake alike, and far above if not. Absent with one env."`

	RedRuns      int     `json:"red_runs" doc:"Runs in which it flaked."`
	RerunMinutes float64 `json:"rerun_minutes" doc:"Test time to get past its flakes: the whole job's where it failed the job, else its failed attempts'."`

	Rise *Rise `json:"rise,omitempty" doc:"Present if the test is flaky, and its rate jumped within the window."`
}

// Rise is a jump in how often a test flakes.
type Rise struct {
	Since          string   `json:"since" doc:"The run in which it most likely began."`
	Before         float64  `json:"rate_before" doc:"The share of earlier runs in which the test flaked."`
	After          float64  `json:"rate_after"`
	LastGoodCommit string   `json:"last_good_commit"`
	Commits        []string `json:"commits" doc:"Oldest first: the tested commits after that one, of which one is the first bad with a chance of 95%."`
}

// EnvFlakes counts a test's flakes in one env.
type EnvFlakes struct {
	Env     string `json:"env"`
	Flakes  int    `json:"flakes"`
	Results int    `json:"results"`
}

// Period counts the runs and failures of one stretch of a branch.
type Period struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`

	Runs        int `json:"runs"`
	PassedRuns  int `json:"passed_runs" doc:"Those in which no test failed in the end."`
	FlakyRuns   int `json:"flaky_runs" doc:"Those with a flake, even one that a retry hid."`
	Cells       int `json:"cells" doc:"A cell is one env of one run."`
	PassedCells int `json:"passed_cells"`
	Failures    int `json:"failures" doc:"Results with a failed attempt."`
	Flakes      int `json:"flakes"`

	FlakyShare   float64 `json:"flaky_share" doc:"Flakes over failures."`
	CellPassRate float64 `json:"cell_pass_rate"`
	RunPassRate  float64 `json:"run_pass_rate"`
	Multiplier   float64 `json:"matrix_multiplier,omitempty" doc:"How many times likelier a run is to fail than one of its cells. Absent if none failed."`
}

// Health is how a branch has been doing lately.
type Health struct {
	Period
	Previous *Period `json:"previous,omitempty" doc:"The period before, if it has runs."`
	Fixes    []Fix   `json:"fixes" doc:"The few tests whose fix would have turned the most failed runs green, in the order to fix them."`
	Budget   float64 `json:"flake_budget_percent" doc:"The policy's: the percentage of runs that may have a flake."`
}

// OverBudget reports whether more than a percentage of the runs had a flake.
func (p Period) OverBudget(percent float64) bool {
	return 100*float64(p.FlakyRuns) > percent*float64(p.Runs)
}

// Fix is one step towards green runs.
type Fix struct {
	Test
	RunsGreened int `json:"runs_greened" doc:"By fixing this test and those before it."`
}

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

// Catches is the lowest failure rate that shows in some runs with a chance of 95%.
func Catches(runs int) float64 { return 1 - math.Pow(0.05, 1/float64(max(runs, 1))) }
