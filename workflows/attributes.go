package workflows

import (
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/internal/flake"
)

var (
	orgKey      = temporal.NewSearchAttributeKeyKeyword("InquestOrg")
	projectKey  = temporal.NewSearchAttributeKeyKeyword("InquestProject")
	runKey      = temporal.NewSearchAttributeKeyKeyword("InquestRun")
	verdictsKey = temporal.NewSearchAttributeKeyKeywordList("InquestVerdicts")
)

// SearchAttributes lists the attributes that the workflows set. One that the
// namespace lacks stalls them.
func SearchAttributes() []temporal.SearchAttributeKey {
	return []temporal.SearchAttributeKey{orgKey, projectKey, runKey, verdictsKey}
}

// index makes the workflow findable by its subject and, once there are any, its verdicts.
func (inv *investigating) index(ctx workflow.Context, counts map[string]int) error {
	const longest = 250 // what every visibility store takes
	updates := []temporal.SearchAttributeUpdate{
		orgKey.ValueSet(flake.Clip(inv.req.Org, longest)),
		projectKey.ValueSet(flake.Clip(inv.req.Project, longest)),
	}
	if inv.req.Run != "" {
		updates = append(updates, runKey.ValueSet(flake.Clip(inv.req.Run, longest)))
	}
	var verdicts []string
	for _, verdict := range flake.Verdicts() {
		if counts[string(verdict)] > 0 {
			verdicts = append(verdicts, string(verdict))
		}
	}
	if len(verdicts) > 0 {
		updates = append(updates, verdictsKey.ValueSet(verdicts))
	}
	return workflow.UpsertTypedSearchAttributes(ctx, updates...)
}
