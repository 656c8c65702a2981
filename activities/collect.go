package activities

import (
	"context"
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/starter"
)

// Collected is the result of Collect.
type Collected struct {
	starter.Stage
	Claim Ref `json:"claim"`
	// Answer is set if another workflow has investigated the same uploads.
	Answer *starter.Result `json:"answer,omitempty"`
}

// Collect claims the investigation and freezes its evidence.
func (a *Investigation) Collect(ctx context.Context, req starter.Request) (Collected, error) {
	defer heartbeat(ctx)()
	collected, err := a.collect(ctx, req)
	return collected, classify(ctx, err)
}

func (a *Investigation) collect(ctx context.Context, req starter.Request) (Collected, error) {
	project, me := flake.ProjectRef{Org: req.Org, Project: req.Project}, owner(ctx)
	inv, err := a.Triage.Claim(ctx, project, flake.InvestigationRequest{Subject: flake.Subject{Run: req.Run, Test: req.Test}, Again: req.Again}, me)
	if err != nil {
		return Collected{}, err
	}
	claim := Ref{ProjectRef: project, ID: inv.ID, ClaimedBy: inv.WorkflowRunID}
	if inv.Owner() == me {
		ended, err := a.Triage.Collect(ctx, inv)
		return Collected{Stage: publicStage(ended), Claim: claim}, err
	}

	full, err := inv.Read(ctx)
	return Collected{Claim: claim, Answer: new(publicResult(full)), Stage: publicStage(flake.Stage{
		Name: flake.StageCollect, Status: flake.StageSkipped, Reason: flake.NothingToDo,
		Summary: fmt.Sprintf("Workflow %s has investigated the same uploads, so its result stands. Add \"again\": true for a new revision.", inv.WorkflowID),
	})}, err
}
