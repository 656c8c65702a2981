package investigation

import (
	"encoding/json"
	"time"
)

// Advice is what the stages after the verdict produce. It never alters a verdict.
type Advice struct {
	Query      string       `json:"query,omitempty" doc:"What research searched for."`
	Sources    []Source     `json:"sources"`
	Captures   []Capture    `json:"captures"`
	Hypotheses []Hypothesis `json:"hypotheses"`
	Rejections []Rejection  `json:"rejections"`
	Priorities []Priority   `json:"priorities"`
	Brief      string       `json:"brief"`
}

// Source is a page that a search found. Its words are a stranger's.
type Source struct {
	URL     string `json:"url"`
	Title   string `json:"title"`
	Snippet string `json:"snippet"`
}

// Capture is a try at keeping a source as it stood.
type Capture struct {
	URL        string    `json:"url"`
	SHA256     string    `json:"sha256,omitempty" doc:"Of the page's bytes, and the id by which to get them."`
	Bytes      int       `json:"bytes,omitempty"`
	CapturedAt time.Time `json:"captured_at"`
	Error      string    `json:"error,omitempty" doc:"Why there is no capture."`
}

// Hypothesis is a candidate cause of one test's failures.
type Hypothesis struct {
	Test    string  `json:"test_id"`
	Cause   string  `json:"cause" doc:"In snake_case, such as timeout or dependency."`
	Summary string  `json:"summary" doc:"If a model wrote it, only its numbers have been checked."`
	Next    string  `json:"next" doc:"What to try. No model writes it."`
	Source  Mode    `json:"source" doc:"What proposed it: rules or model."`
	Claims  []Claim `json:"claims" doc:"Code has found each to be true of the evidence that it cites."`
}

// Mode is what proposes causes.
type Mode string

// The modes.
const (
	ByRules Mode = "rules"
	ByModel Mode = "model"
)

// Claim is a statement about one piece of a test's evidence, of a kind that code can check.
type Claim struct {
	Kind     string `json:"kind" doc:"quote, concentration, follows, accompanies, onset, same_commit, interleaved or outage"`
	Evidence string `json:"evidence" doc:"An evidence id."`
	Value    string `json:"value,omitempty" doc:"The quoted words, or the env, tag, test or commit that the claim names."`
}

// Rejection is something that a model said and that did not hold.
type Rejection struct {
	Test   string `json:"test_id"`
	Try    int    `json:"try" doc:"1, or 2 for the corrective retry."`
	Cause  string `json:"cause,omitempty"`
	Claim  *Claim `json:"claim,omitempty" doc:"Present if only this claim was rejected."`
	Reason string `json:"reason" doc:"malformed_reply, unknown_cause, missing_evidence, false_claim, unsupported_cause, invented_number or unsafe_prose"`
	Why    string `json:"why"`
}

// Priority is one place in the order of what to look at.
type Priority struct {
	Rank int    `json:"rank"`
	Test string `json:"test_id"`
	Why  string `json:"why"`
}

// Prompt is what a model is asked. System also spells out the schema, since some
// models can be given neither apart from the user's text.
type Prompt struct {
	System, User string
	Schema       json.RawMessage
	// Shorten, if set, gives User again in at most so many bytes, or as near to that as it can.
	Shorten func(bytes int) string
}

// Whole is the prompt as one text.
func (p Prompt) Whole() string { return p.System + "\n\n" + p.User }
