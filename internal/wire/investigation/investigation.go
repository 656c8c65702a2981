// Package investigation holds an investigation as it is stored and shown: its stages and their advice.
package investigation

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// Subject is what an investigation is about: a run or a test, never both.
type Subject struct {
	Run  string `json:"run,omitempty" doc:"A run id."`
	Test string `json:"test,omitempty" doc:"A test id. A request may also give suite::name, or a part of it that only one test has."`
}

// Check refuses a subject that is not exactly one of a run and a test.
func (s Subject) Check() error {
	if (s.Run == "") == (s.Test == "") {
		return flake.Errorf(flake.ErrInvalid, `say what to investigate: give either "run" or "test"`)
	}
	return nil
}

func (s Subject) String() string {
	if s.Run != "" {
		return "run " + s.Run
	}
	return "test " + s.Test
}

// InvestigationRequest asks for an investigation.
type InvestigationRequest struct {
	Subject
	Again bool `json:"again,omitempty" doc:"Make a new revision even if these uploads have been investigated."`
}

// Filter chooses among investigations. An empty field chooses all.
type Filter struct {
	Run     string        `query:"run"`
	Test    string        `query:"test" doc:"Those that judged this test: its id, its suite::name, or a part of that which only one test has."`
	Status  Status        `query:"status" enum:"queued,running,completed,cancelled,terminated,failed"`
	Verdict flake.Verdict `query:"verdict" enum:"regression,environment_break,broken,inconclusive,flaky,stable" doc:"Those that gave it to that test, or else to any."`
	flake.Focus
}

// Status is where an investigation stands.
type Status string

// The statuses.
const (
	StatusQueued     Status = "queued"
	StatusRunning    Status = "running"
	StatusCompleted  Status = "completed"
	StatusCancelled  Status = "cancelled"
	StatusTerminated Status = "terminated"
	StatusFailed     Status = "failed"
)

// Open reports whether the investigation has yet to end.
func (s Status) Open() bool { return s == StatusQueued || s == StatusRunning }

// StageName names a stage of an investigation.
type StageName string

// The stages.
const (
	StageCollect     StageName = "collect"
	StageVerdict     StageName = "verdict"
	StageResearch    StageName = "research"
	StageBrowse      StageName = "browse"
	StageHypothesize StageName = "hypothesize"
	StagePrioritize  StageName = "prioritize"
	StageBrief       StageName = "brief"
)

// StageNames lists the stages in the order in which they run.
func StageNames() []StageName {
	return []StageName{StageCollect, StageVerdict, StageResearch, StageBrowse, StageHypothesize, StagePrioritize, StageBrief}
}

// StageStatus is how a stage ended.
type StageStatus string

// The ways a stage can end.
const (
	StageDone     StageStatus = "done"
	StageFallback StageStatus = "fallback"
	StageSkipped  StageStatus = "skipped"
)

// Reasons for a stage to fall back or be skipped.
const (
	NotConfigured       = "not_configured"
	NothingToDo         = "nothing_to_do"
	StageError          = "stage_error"
	StageCancelled      = "cancelled"
	NotAsked            = "not_asked"
	PolicyOff           = "policy_off"
	BudgetExhausted     = "budget_exhausted"
	SettledByRules      = "settled_by_rules"
	InvalidHypothesis   = "invalid_hypothesis"
	NoHypothesis        = "no_hypothesis"
	InsufficientHistory = "insufficient_history"
	PageRefused         = "page_refused"

	ProviderHTTPError   = "provider_http_error"
	ProviderTimeout     = "provider_timeout"
	ProviderUnreachable = "provider_unreachable"
	ProviderBadReply    = "provider_bad_reply"
	ProviderRefused     = "provider_refused"
	ProviderFailed      = "provider_failed"
)

// Stage is a stage that has ended.
type Stage struct {
	Name     StageName   `json:"name"`
	Status   StageStatus `json:"status"`
	Reason   string      `json:"reason" doc:"Why it fell back or was skipped."`
	Summary  string      `json:"summary"`
	Provider string      `json:"provider,omitempty" doc:"The one that it called, if any, and after a slash the model."`
	Prompt   string      `json:"prompt,omitempty" doc:"The prompt's version, if it asked a model."`
}

// InvestigationSummary is an investigation without its findings.
type InvestigationSummary struct {
	ID      string `json:"id"`
	Project string `json:"project"`
	Subject
	TestName      string     `json:"test_name,omitempty" doc:"For a test, in a list."`
	Answer        string     `json:"answer,omitempty" doc:"In a list: the first line of its brief, once that is written."`
	Revision      int        `json:"revision" doc:"Counts the investigations of this subject, from 1."`
	Previous      string     `json:"previous,omitempty" doc:"The id of the revision before."`
	Status        Status     `json:"status"`
	Error         string     `json:"error,omitempty" doc:"Why it did not complete, or who cancelled it."`
	WorkflowID    string     `json:"workflow_id"`
	WorkflowRunID string     `json:"workflow_run_id"`
	Rules         string     `json:"rules"`
	CreatedAt     time.Time  `json:"created_at"`
	EndedAt       *time.Time `json:"ended_at,omitempty"`
}

// Investigation is an investigation with all that its stages have produced so far.
type Investigation struct {
	InvestigationSummary
	Incidents []IncidentEntry        `json:"incidents" doc:"One for each problem, worst first. Excused failures are in none."`
	Rulings   []flake.IncidentRuling `json:"rulings" doc:"The latest 100 that were made on it or on any of its tests, oldest first."`
	Stages    []Stage                `json:"stages"`
	Tests     []flake.Finding        `json:"tests"`
	Failures  []flake.Failure        `json:"failures" doc:"For a run: the decision on each of its failures."`
	Answers   []flake.Answer         `json:"gate_answers" doc:"For a run: what the gate said of it at the time, oldest first."`
	Advice
	Provenance *Provenance `json:"provenance,omitempty"`
}

// AroundEntries returns the lines of the brief that are of no incident, for where those are shown apart.
func (inv Investigation) AroundEntries() []string {
	return slices.DeleteFunc(strings.Split(inv.Brief, "\n"), func(line string) bool { return line == "" || len(inv.Incidents) > 0 && entryLine.MatchString(line) })
}

var entryLine = lazy.Compile(`^(?:\d+\. |   |And \d+ more problem)`)

// Ranked returns the tests in order of priority, or worst first if they have none.
func (inv Investigation) Ranked() []flake.Finding {
	rank := map[string]int{}
	for _, p := range inv.Priorities {
		rank[p.Test] = p.Rank
	}
	return slices.SortedStableFunc(slices.Values(inv.Tests), func(a, b flake.Finding) int { return rank[a.ID] - rank[b.ID] })
}

// Provenance records how an investigation came to its end.
type Provenance struct {
	StartedBy    string   `json:"started_by" doc:"The caller, named as in the audit log; dispatcher; or, for a workflow started directly, temporal and its client's identity."`
	Rules        string   `json:"rules"`
	Prompt       string   `json:"prompt" doc:"The prompt version; empty when no model was asked."`
	EvidenceHash string   `json:"evidence_hash" doc:"SHA-256 of the frozen evidence."`
	Providers    []string `json:"providers"`
}
