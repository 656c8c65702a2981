package flake

import (
	"cmp"
	"strings"
	"time"
)

// Job is one try of one job of a run.
type Job struct {
	Name      string `json:"name,omitempty"`
	Shard     string `json:"shard,omitempty"`
	Env       string `json:"env,omitempty"`
	Component string `json:"component,omitempty"`
	Attempt   int64  `json:"attempt,omitempty" minimum:"0"`
}

// AnyAttempt returns what all tries of the job have in common.
func (j Job) AnyAttempt() Job {
	j.Attempt = 0
	return j
}

func (j Job) String() string {
	var parts []string
	for _, label := range [][2]string{{"", j.Name}, {"", j.Component}, {"shard ", j.Shard}, {"on ", j.Env}} {
		if label[1] != "" {
			parts = append(parts, label[0]+label[1])
		}
	}
	return cmp.Or(strings.Join(parts, " "), "(unnamed)")
}

// GateRequest asks whether a job, or a whole run, may pass.
type GateRequest struct {
	Run    string `json:"run" required:"false" doc:"Alone, it asks about the whole run."`
	Upload int64  `json:"upload,omitempty" minimum:"1" doc:"Asks about the job that sent this upload of the run; from its receipt."`
	Job    *Job   `json:"job,omitempty" doc:"In place of upload, for a job that left no usable report. It must come with a problem."`
	Place  Place  `json:"place,omitzero" doc:"With job: where its run is, as no upload may tell."`

	AllowInherited bool       `json:"allow_inherited,omitempty"`
	ExitCode       *int       `json:"exit_code,omitempty" doc:"The test command's, if the caller ran it."`
	Problems       []Problem  `json:"problems,omitempty" maxItems:"100" doc:"What only the caller could see. Each blocks."`
	PassAlone      []string   `json:"passes_only_alone,omitempty" doc:"Ids of tests that failed again after those that ran before them, but passed alone."`
	FailedReruns   []string   `json:"failed_reruns,omitempty" doc:"Ids of tests that history excuses, and that failed as many reruns as their checks."`
	NotRerun       []string   `json:"not_rerun,omitempty" doc:"Ids of tests that a rerun was asked to run, and did not."`
	Edits          []TestEdit `json:"edits,omitempty" doc:"What the change does to the tests that failed or were repeated, and those that it renames."`
	Repeated       []Repeated `json:"repeated,omitempty" doc:"How tests did when they were run again and again. Those runs are not stored."`
	Branched       bool       `json:"branched,omitempty" doc:"Git shows that the commit is not on the main line, whichever branch the project has seen most."`
	RemovedTitles  []string   `json:"removed_titles,omitempty" doc:"The functions and titles that the change takes out of test files. Their tests are not missed."`
	Tree           string     `json:"tree,omitempty" maxLength:"100" doc:"Git's id of the files under test. A new flake goes on blocking until they change."`
	Observe        bool       `json:"observe,omitempty" doc:"The caller will not act on the answer."`
	ChangedFiles   []string   `json:"changed_files,omitempty" doc:"Paths from the repository's root. They show what a failure has to do with the change, and whether it can have removed tests."`
	DeletedFiles   []string   `json:"deleted_files,omitempty" doc:"Those of them that the change deletes. Their tests are not missed."`
	Subset         bool       `json:"subset,omitempty" doc:"The job is meant to run only some of its tests, so none is missed."`
	Began          string     `json:"began,omitempty" maxLength:"200" doc:"The key with which the job's beginning was recorded. This ends it."`
	Preview        bool       `json:"preview,omitempty" doc:"Do not store the answer."`

	// IdempotencyKey comes in a header.
	IdempotencyKey string `json:"-"`
}

// Place is the branch that a run tests.
type Place struct {
	Branch      string `json:"branch,omitempty"`
	PullRequest string `json:"pull_request,omitempty"`
	Dirty       bool   `json:"dirty,omitempty" doc:"The checkout has uncommitted changes."`
}

// IsOn reports whether it is known to be a clean checkout of a topic branch, or with none of the default one. Older clients tell no place.
func (p Place) IsOn(topic, defaultBranch string) bool {
	isKnown := p != Place{} || defaultBranch == ""
	return isKnown && !p.Dirty && Run{Branch: p.Branch, PullRequest: p.PullRequest}.Topic(defaultBranch) == topic
}

// EditKind is what a change does to a test.
type EditKind string

// The kinds of edit.
const (
	TestAdded     EditKind = "added"
	TestEdited    EditKind = "edited"
	TestRenamed   EditKind = "renamed"
	TestUntouched EditKind = "untouched"
)

// TestEdit is what a change's source shows of one test.
type TestEdit struct {
	Test    string   `json:"test" doc:"Its id."`
	Kind    EditKind `json:"kind" enum:"added,edited,renamed,untouched"`
	Was     string   `json:"was,omitempty" doc:"The id that a renamed or moved test had."`
	Certain bool     `json:"certain,omitempty" doc:"Nothing else of it has changed, so the gate joins the two histories."`
}

// Repeated is how a test did in some more runs.
type Repeated struct {
	Test     string `json:"test" doc:"Its id."`
	Runs     int    `json:"runs" minimum:"0"`
	Failures int    `json:"failures" minimum:"0"`
}

// Beginning records that a job has started its tests. Until the gate answers it, its run cannot pass.
type Beginning struct {
	Run string `json:"run" required:"false"`
	Job Job    `json:"job"`
	Key string `json:"key" minLength:"1" maxLength:"200" doc:"Any text that no other job of the run uses. Give it to the gate as began."`
}

// Problem is something that blocks, other than a failed test.
type Problem struct {
	Reason string `json:"reason" pattern:"^[a-z_]{1,40}$" doc:"Such as incomplete_run, unexplained_exit, missing_report, stale_report or unreadable_report."`
	Why    string `json:"why" maxLength:"2000"`
	Job    *Job   `json:"job,omitempty" doc:"Whose problem it is, in an answer on a whole run."`
}

// The reasons for a problem.
const (
	ReasonIncompleteRun    = "incomplete_run"
	ReasonUnexplainedExit  = "unexplained_exit"
	ReasonMissingReport    = "missing_report"
	ReasonStaleReport      = "stale_report"
	ReasonUnreadableReport = "unreadable_report"
)

// Answer is what the gate said.
type Answer struct {
	Pass     bool      `json:"pass"`
	Summary  string    `json:"summary"`
	Failures []Failure `json:"failures" doc:"Worst first."`
	Problems []Problem `json:"problems"`
	Warnings []string  `json:"warnings"`

	Run            string     `json:"run"`
	Job            *Job       `json:"job,omitempty" doc:"Absent in an answer on a whole run."`
	Place          Place      `json:"place,omitzero" doc:"Where the run is, if its job left no report."`
	Upload         int64      `json:"upload,omitempty"`
	ExitCode       *int       `json:"exit_code,omitempty" doc:"The test command's, if the gate ran it."`
	AllowInherited bool       `json:"allow_inherited"`
	DeletedFiles   []string   `json:"deleted_files,omitempty" doc:"Those that explain tests which the job lacks."`
	Tree           string     `json:"tree,omitempty" doc:"Git's id of the files under test, if it found a new flake."`
	Observed       bool       `json:"observed,omitempty" doc:"The job did not act on it."`
	Repeated       []Repeated `json:"repeated,omitempty" doc:"The tests that were run again and again."`
	Rules          string     `json:"rules"`
	EvidenceHash   string     `json:"evidence_hash" doc:"SHA-256 of the history that it saw, which is stored with it."`
	AnsweredAt     time.Time  `json:"answered_at"`
}

// RerunOf says which failures a rerun tried again.
type RerunOf struct {
	Run    string
	Upload int64
	Tests  []string // ids
	// IdempotencyKey tells a request that is sent again from another rerun with the same report.
	IdempotencyKey string
}

// UploadStatus is how one upload ended.
type UploadStatus struct {
	Job
	Upload int64
	Tests  int
	// Failed counts the tests that failed in the end.
	Failed int
	// CutShort is the reports' own sign that the runner died, or empty.
	CutShort string
}

// Completeness compares the tests that some uploads of a run have with those that they are expected to have.
type Completeness struct {
	// Job is the one to blame.
	Job Job
	// HadFailure means that a test failed or a job was cut short, in any attempt.
	HadFailure bool
	// HasBase means that the job runs all of its tests, and has done so on the branch that the change is for.
	HasBase bool
	// Expected counts the tests of the earlier whole run, for each of the uploads.
	Expected int
	// Missing are expected tests that no upload of this run has run in the env. Unsure has the ids of
	// those that a whole run may well lack, and Skipped of those that it has as skips.
	Missing         []Test
	Unsure, Skipped map[string]bool
	// Ran has each upload's results in the order in which they ran, and Added the tests that were not expected.
	Ran   [][]Result
	Added []Test
}

// ForGateHeader confirms that an export is the one for a gate. An older server would ignore the request for it.
const ForGateHeader = "Inquest-For-Gate"
