package starter

// BisectWorkflow takes a BisectRequest and returns a BisectResult. Like RepairWorkflow, it
// runs a repository's code, and so is on a checkout's own queue.
const BisectWorkflow = "Bisect"

// BisectRequest is the input of the Bisect workflow.
type BisectRequest struct {
	// Test is a test's id, its suite::name, a runner's own id for it, or a part of those that only one test has.
	Test string `json:"test"`
	// Good and Bad are commits. By default they are those of the test's verdict; with only Good, Bad is HEAD.
	Good string `json:"good,omitempty"`
	Bad  string `json:"bad,omitempty"`
	// OnlyMerged refuses a bad commit that is in neither the checkout's branch nor its upstream.
	OnlyMerged bool `json:"only_merged,omitempty"`
	// MaxRuns bounds the runs of the test. If it is zero, that is 1,000.
	MaxRuns int `json:"max_runs,omitempty"`
}

// BisectResult is what the Bisect workflow returns. It holds no test output.
type BisectResult struct {
	Summary string `json:"summary"`
	// Outcome is found, several_suspects, environment_changed, fails_alike, not_reproduced, cannot_run or inconclusive.
	Outcome string `json:"outcome"`
	// Culprit is the full id of the first bad commit, if the outcome is found.
	Culprit string `json:"culprit"`
	// Suspects are the commits of which one is the first bad, if the outcome is several_suspects.
	Suspects []string `json:"suspects,omitempty"`
	// Chance is that of the culprit or the suspects.
	Chance float64 `json:"chance,omitempty"`
	// Test is its suite::name. Alone means that it ran without the other tests.
	Test  string `json:"test"`
	Alone bool   `json:"alone"`
	Good  string `json:"good"`
	Bad   string `json:"bad"`
	// Commits counts those after the good one, and Runs has each that was tried, oldest first.
	Commits int          `json:"commits"`
	Runs    []CommitRuns `json:"runs"`
}

// CommitRuns is how a test did on one commit.
type CommitRuns struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	Runs    int    `json:"runs"`
	// Failures have one of the bad commit's errors, and OtherFailures do not.
	Failures      int `json:"failures"`
	OtherFailures int `json:"other_failures,omitempty"`
	// Errors counts both, by a digest of each error.
	Errors map[string]int `json:"errors,omitempty"`
	// Skipped says why the test gave no result there, if it did not.
	Skipped string `json:"skipped,omitempty"`
}
