package workflows

import (
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/starter"
)

var (
	orgKey      = temporal.NewSearchAttributeKeyKeyword("InquestOrg")
	projectKey  = temporal.NewSearchAttributeKeyKeyword("InquestProject")
	runKey      = temporal.NewSearchAttributeKeyKeyword("InquestRun")
	verdictsKey = temporal.NewSearchAttributeKeyKeywordList("InquestVerdicts")

	answerKey    = temporal.NewSearchAttributeKeyKeyword("InquestAnswer")
	branchKey    = temporal.NewSearchAttributeKeyKeyword("InquestBranch")
	testsKey     = temporal.NewSearchAttributeKeyKeywordList("InquestTests")
	decisionsKey = temporal.NewSearchAttributeKeyKeywordList("InquestDecisions")
)

// SearchAttributes lists the attributes that the workflows set. One that the
// namespace lacks stalls them.
func SearchAttributes() []temporal.SearchAttributeKey {
	return []temporal.SearchAttributeKey{orgKey, projectKey, runKey, verdictsKey}
}

// OptionalSearchAttributes lists those that they set only where the namespace has all of them.
func OptionalSearchAttributes() []temporal.SearchAttributeKey {
	return []temporal.SearchAttributeKey{answerKey, branchKey, testsKey, decisionsKey}
}

// index makes the workflow findable by its subject and, once there is one, by its answer.
func index(ctx workflow.Context, req starter.Request, counts map[string]int, more *activities.Index) error {
	const longest = 250 // what every visibility store takes
	updates := []temporal.SearchAttributeUpdate{
		orgKey.ValueSet(flake.Clip(req.Org, longest)),
		projectKey.ValueSet(flake.Clip(req.Project, longest)),
	}
	if req.Run != "" {
		updates = append(updates, runKey.ValueSet(flake.Clip(req.Run, longest)))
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
	if more != nil && more.Searchable {
		updates = append(updates, answerKey.ValueSet(flake.Clip(more.Answer, longest)))
		if more.Branch != "" {
			updates = append(updates, branchKey.ValueSet(flake.Clip(more.Branch, longest)))
		}
		if len(more.Tests) > 0 {
			updates = append(updates, testsKey.ValueSet(more.Tests))
		}
		if len(more.Decisions) > 0 {
			updates = append(updates, decisionsKey.ValueSet(more.Decisions))
		}
	}
	if err := workflow.UpsertTypedSearchAttributes(ctx, updates...); err != nil || more == nil {
		return err
	}
	return workflow.UpsertMemo(ctx, map[string]any{"subject": more.Subject, "answer": more.Answer})
}
