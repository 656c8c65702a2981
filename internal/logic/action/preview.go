package action

import "github.com/inquest-ci/inquest/internal/wire/settings"

// ActionPlan is what the planner would do now under some policy.
type ActionPlan struct {
	Policy   settings.ActionPolicy `json:"policy"`
	Steps    []PlannedStep         `json:"steps" doc:"For each incident that has not recovered, and each write that has yet to be made."`
	Warnings []string              `json:"warnings"`
}

// PlannedStep is one write, and where it stands.
type PlannedStep struct {
	Write settings.Write `json:"write"`
	Title string         `json:"title"`
	State PermitState    `json:"state" doc:"due, held for review, dismissed or done"`
	Why   string         `json:"why"`
	URL   string         `json:"url,omitempty" doc:"Of an issue that has been filed."`
	Error string         `json:"error,omitempty" doc:"Why the last try failed. It will be tried again."`
}
