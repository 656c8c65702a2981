package activities

import (
	"context"
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/investigate"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/starter"
)

// Collected is the result of Collect.
type Collected struct {
	starter.Stage
	Claim Ref `json:"claim"`
	// Answer is set if another workflow has investigated the same uploads.
	Answer *starter.Result `json:"answer,omitempty"`
	Index  *Index          `json:"index,omitempty"`
	// Await is set while another workflow is at work on them. It is the id to give Collect after a wait.
	Await string `json:"await,omitempty"`
}

// Collect claims the investigation and freezes its evidence.
func (a *Investigation) Collect(ctx context.Context, req starter.Request, awaited string) (_ Collected, err error) {
	defer func() { err = classify(ctx, err) }()
	project, err := a.Store.Project(ctx, flake.ProjectRef{Org: req.Org, Project: req.Project})
	if err != nil {
		return Collected{}, err
	}
	asked := investigation.InvestigationRequest{Subject: investigation.Subject{Run: req.Run, Test: req.Test}, Again: req.Again}
	inv, err := a.Investigations.Claim(ctx, project, asked, owner(ctx), awaited)
	claim := Ref{ProjectRef: project.ProjectRef, ID: inv.ID, ClaimedBy: inv.WorkflowRunID}
	switch {
	case err != nil:
		return Collected{}, err
	case inv.Owner() == owner(ctx):
		ended, err := a.Investigations.Collect(ctx, inv)
		return Collected{Stage: publicStage(ended), Claim: claim}, err
	case inv.Status.Open():
		return Collected{Await: inv.ID, Stage: starter.Stage{Summary: "Workflow " + inv.WorkflowID + " is investigating the same uploads."}}, nil
	}

	full, err := investigate.Read(ctx, inv, a.Now())
	return Collected{Claim: claim, Answer: new(publicResult(full)), Index: a.index(full, ""), Stage: publicStage(investigation.Stage{
		Name: investigation.StageCollect, Status: investigation.StageSkipped, Reason: investigation.NothingToDo,
		Summary: fmt.Sprintf("Workflow %s has investigated the same uploads, so its result stands. Add \"again\": true for a new revision.", inv.WorkflowID),
	})}, err
}
