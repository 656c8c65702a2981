// Package audit holds the changes that people make, their log, and the reviews that wait for a person.
package audit

import (
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
)

// Action is a kind of change in the audit log.
type Action string

// The actions.
const (
	Admit       Action = "quarantine_admit"
	Add         Action = "quarantine_add"
	Evict       Action = "quarantine_evict"
	Release     Action = "quarantine_release"
	Expire      Action = "quarantine_expire"
	AliasTest   Action = "test_alias"
	UnaliasTest Action = "test_unalias"
	ExcludeRun  Action = "run_exclude"
	IncludeRun  Action = "run_include"
	AddRuling   Action = "ruling_add"
	UndoRuling  Action = "ruling_undo"
	SetPolicy   Action = "policy_set"
	SetAIPolicy Action = "ai_policy_set"

	SetDestinations Action = "destinations_set"
)

// The actions that alter no decision. Each starts with review_, remark_ or write_.
const (
	AddNote Action = "remark_add"

	ApproveReview Action = "review_approve"
	DismissReview Action = "review_dismiss"

	PostComment     Action = "write_comment"
	FileIssue       Action = "write_issue"
	UpdateIssue     Action = "write_issue_update"
	CloseIssue      Action = "write_issue_close"
	ReopenIssue     Action = "write_issue_reopen"
	StartRepair     Action = "write_fix"
	OpenPullRequest Action = "write_pull_request"
	SendEnding      Action = "write_investigation"
	SendAlert       Action = "write_alert"
	SendReview      Action = "write_review"
)

// Planner is the actor of those that no person has asked for. Logs already hold this name.
const Planner = "action gate"

// The actions in an org's own log.
const (
	CreateProject    Action = "project_create"
	SetMember        Action = "member_set"
	RemoveMember     Action = "member_remove"
	CreateToken      Action = "token_create"
	RevokeToken      Action = "token_revoke"
	BindAgent        Action = "agent_bind"
	UnbindAgent      Action = "agent_unbind"
	AgentRequest     Action = "agent_request"
	AllowRepository  Action = "repository_allow"
	RemoveRepository Action = "repository_remove"
)

// Note is who changes something, when and why.
type Note struct {
	At    time.Time `json:"at"`
	Actor string    `json:"actor" doc:"As their credential names them; or, where there is no sign-in, as they named themselves."`
	Why   string    `json:"why"`
}

// NewNote masks any credential in the reason.
func NewNote(at time.Time, actor, why string) Note {
	return Note{At: at, Actor: actor, Why: secret.MaskCredentials(strings.TrimSpace(why))}
}

// Check refuses a note that does not say why, or that could not be shown.
func (a Note) Check() error {
	if strings.TrimSpace(a.Why) == "" {
		return flake.Errorf(flake.ErrInvalid, "give a reason: it goes in the audit log")
	}
	if err := flake.CheckLabel("reason", a.Why); err != nil {
		return err
	}
	return flake.CheckLabel("caller's name", a.Actor)
}

// AuditEntry is one change to what a project's decisions rest on, or one write outside Inquest.
type AuditEntry struct {
	ID      int64  `json:"id"`
	Action  Action `json:"action"`
	Subject string `json:"subject" doc:"The test, run or setting, in words."`
	Note
}

// AliasRequest says that a test was renamed, so that its two names share a history.
type AliasRequest struct {
	Old    string `json:"old" doc:"A test's id; or its suite::name, or a part of that which only one test has."`
	New    string `json:"new" doc:"Likewise."`
	Reason string `json:"reason"`
	Undo   bool   `json:"undo,omitempty"`
}

// ExclusionRequest says that a run's results are to count for nothing.
type ExclusionRequest struct {
	Run    string `json:"run"`
	Reason string `json:"reason"`
	Undo   bool   `json:"undo,omitempty"`
}
