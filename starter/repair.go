package starter

// RepairWorkflow takes a RepairRequest and returns a RepairResult. It runs a
// repository's code, so it is not on TaskQueue: each checkout has a queue of its
// own, which only a command in that checkout polls, or a worker that lists it.
const RepairWorkflow = "Repair"

// RepairRequest is the input of the Repair workflow.
type RepairRequest struct {
	// Commit is what to check out; by default, HEAD.
	Commit string `json:"commit,omitempty"`
	// Tests, if any, are the only ones to look at: each a runner's own id for one,
	// its suite::name, or a part of either that only one test has.
	Tests []string `json:"tests,omitempty"`
	// SkipMissing passes over any of Tests that the checkout does not have.
	SkipMissing bool `json:"skip_missing,omitempty"`
	// Detection ends after Runs of the suite, or at the first to end after BudgetSeconds.
	// Where they are zero, they are 20, 60 and 1.
	Runs          int   `json:"runs,omitempty"`
	BudgetSeconds int   `json:"budget_seconds,omitempty"`
	Seed          int64 `json:"seed,omitempty"`
	// Fix has each flake patched, and a patch that works put on a new branch.
	Fix bool `json:"fix,omitempty"`
	// PullRequest has each such branch pushed, and a pull request opened for it.
	PullRequest bool `json:"pull_request,omitempty"`
	// Issue, as OWNER/REPO#NUMBER, is the planner's issue that the repair is for. Then only a
	// verified patch gets a pull request: a draft that links to it, while the policy still allows fixes.
	Issue string `json:"issue,omitempty"`
}

// RepairResult is what the Repair workflow returns. It holds no test output.
type RepairResult struct {
	Summary string `json:"summary"`
	Commit  string `json:"commit"`
	Seed    int64  `json:"seed"`
	// Runner is pytest, go, vitest, jest or surefire.
	Runner string `json:"runner"`
	Tests  int    `json:"tests"`
	Runs   int    `json:"runs"`
	// Catches is the lowest failure rate that so many runs show with a chance of 95%.
	Catches float64 `json:"catches_rate"`
	// EvidenceRun is the run under which their results were stored.
	EvidenceRun string  `json:"evidence_run,omitempty"`
	Flaky       []Flake `json:"flaky"`
	// NotReproduced were asked for or seen to fail, but could not be made to again; or an
	// error, which is their Why, ended the look at them.
	NotReproduced []Flake `json:"not_reproduced"`
	// Failing fail every time, so they are no flakes.
	Failing []string `json:"failing"`
	// Unexamined failed too, but were past the limit of tests to reproduce.
	Unexamined []string `json:"unexamined"`
	// LeftOut are the first 100 of the modules and packages that do not load, and of
	// the tests that were skipped or not reached in every run. Tests does not count them.
	LeftOut []string `json:"left_out"`
	// Repairs has one for each flake, and for each test that was asked for, if the request was to fix.
	Repairs []Repair `json:"repairs,omitempty"`
}

// Repair is how trying to fix one test ended. The API has its patches under its ID.
type Repair struct {
	ID   string `json:"id"`
	Test string `json:"test"`
	// Outcome is verified, needs_review, still_flaky, regression, could_not_verify,
	// not_reproduced or no_patch.
	Outcome string `json:"outcome"`
	Why     string `json:"why"`
	// Cause is that of one of its diagnoses.
	Cause  string `json:"cause"`
	Branch string `json:"branch"`
	// PullRequest is its URL, unless PullRequestError says why there is none.
	PullRequest      string `json:"pull_request,omitempty"`
	PullRequestError string `json:"pull_request_error,omitempty"`
}

// The kinds of flake, and of test that is none.
const (
	Victim        = "victim"
	Brittle       = "brittle"
	SecondRun     = "second_run"
	FailsAlone    = "fails_alone"
	NotReproduced = "not_reproduced"
	AlwaysFails   = "always_fails"
)

// Flake is a test, and what makes it fail.
type Flake struct {
	// Test is the runner's own id for it; Suite and Name are as in its reports.
	Test  string `json:"test"`
	Suite string `json:"suite"`
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Why   string `json:"why"`
	// Polluters each make a victim fail by running before it, unless Together says
	// that it takes them all. Needs are what a brittle test must run after.
	Polluters []string `json:"polluters"`
	Together  bool     `json:"together,omitempty"`
	Needs     []string `json:"needs,omitempty"`
	// SecondRun means that it fails when it runs twice in one process.
	SecondRun bool `json:"second_run,omitempty"`
	// Race means that it takes Go's race detector to fail, and Load busy processors.
	Race bool `json:"race,omitempty"`
	Load bool `json:"load,omitempty"`

	// Reproduce is a shell command, which failed in Failures of Runs.
	Reproduce string  `json:"reproduce"`
	Failures  int     `json:"failures"`
	Runs      int     `json:"runs"`
	Rate      float64 `json:"rate"`
	// Diagnoses come from reading the source, likeliest first. They are not proven.
	Diagnoses []Diagnosis `json:"diagnoses"`
}

// Diagnosis is a cause of flakiness, and the lines that point to it.
type Diagnosis struct {
	// Cause is unseeded_randomness, live_clock, shared_state, fixed_sleep,
	// ambient_environment, unordered_collection, unjoined_thread or data_race.
	Cause  string `json:"cause"`
	Source string `json:"source"`
	Lines  []Line `json:"lines"`
}

// The sources of a diagnosis. Code has checked the cause and lines of a model's.
const (
	ByRules = "rules"
	ByModel = "model"
)

// Line is a place in the repository.
type Line struct {
	// File is relative to the folder that was hunted in.
	File string `json:"file"`
	Line int    `json:"line"`
	// What says in a few words what the line does.
	What string `json:"what"`
}
