package workflows

import (
	"cmp"

	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/starter"
)

// Rule records a person's word on an investigation, so that a history has it.
func Rule(ctx workflow.Context, in Input[starter.Ruling]) (starter.RulingResult, error) {
	req := in.Request
	req.Org, req.Project = cmp.Or(req.Org, flake.DefaultOrg), cmp.Or(req.Project, flake.DefaultProject)
	var ruled activities.Ruled
	if err := execute(ctx, activities.RuleName, "Store the ruling, and add it to the audit log", essentialAttempts, &ruled, req); err != nil {
		return starter.RulingResult{}, plainly(ctx, "RulingRefused", err)
	}
	return ruled.RulingResult, index(ctx, starter.Request{Org: req.Org, Project: req.Project, Run: ruled.Run}, nil, ruled.Index)
}
