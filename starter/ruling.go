package starter

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/sdk/client"
)

// RuleWorkflow takes a Ruling and returns a RulingResult. It is on TaskQueue.
const RuleWorkflow = "Rule"

// Ruling is a person's word on an investigation, and the input of the Rule workflow.
type Ruling struct {
	// Org and Project are both "default" if empty.
	Org     string `json:"org,omitempty"`
	Project string `json:"project"`
	// Investigation is its id, which starts with inv-.
	Investigation string `json:"investigation,omitempty"`
	// Incident is a number, from 1. Test is one of the investigation's, even an excused one.
	// With neither, it is the only incident or test; and a note is on the whole.
	Incident int    `json:"incident,omitempty"`
	Test     string `json:"test,omitempty"`
	// Kind is real, flaky, infrastructure or note; or undo, with the id of the ruling in Undoes.
	Kind   string `json:"kind"`
	Undoes int64  `json:"undoes,omitempty"`
	Reason string `json:"reason"`
	// By is the person's name. It is recorded with the identity of the Temporal client.
	By string `json:"by"`
	// ExpiresAt is within 90 days. By default flaky lasts 14 days, and infrastructure one.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// RulingResult is what the Rule workflow returns.
type RulingResult struct {
	Summary string `json:"summary"`
	// ID is the ruling's, by which it is undone.
	ID int64 `json:"id"`
}

// Rule records a ruling, and waits until it is in force.
func Rule(ctx context.Context, c client.Client, r Ruling, opts Options) (result RulingResult, err error) {
	run, err := c.ExecuteWorkflow(ctx, opts.with("Record a person's word on an investigation"), RuleWorkflow, r)
	if err == nil {
		err = run.Get(ctx, &result)
	}
	if err != nil {
		return RulingResult{}, fmt.Errorf("record the ruling: %w", err)
	}
	return result, nil
}
