package action

import (
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Alert is what a webhook is sent of a new break.
type Alert struct {
	ID    string `json:"id"`
	Event string `json:"event"`
	flake.ProjectRef
	Title string `json:"title"`
	URL   string `json:"url,omitempty"`
	// Tests are the worst few, of Total.
	Total int             `json:"total"`
	Tests []flake.Finding `json:"tests"`
	// Incidents are the entries that an investigation gives of them.
	Incidents []investigation.IncidentEntry `json:"incidents"`
}

// Ending is what a webhook is sent when an investigation ends.
type Ending struct {
	ID    string `json:"id"`
	Event string `json:"event"`
	flake.ProjectRef
	URL           string                             `json:"url,omitempty"`
	Investigation investigation.InvestigationSummary `json:"investigation"`
	Brief         string                             `json:"brief"`
	Incidents     []investigation.IncidentEntry      `json:"incidents"`
}

// Weekly is what a webhook is sent of a team's week.
type Weekly struct {
	ID    string `json:"id"`
	Event string `json:"event"`
	flake.ProjectRef
	URL    string           `json:"url,omitempty"`
	Review views.TeamReview `json:"review"`
}

// The events that a webhook is sent.
const (
	BreakEvent  = "break"
	EndedEvent  = "investigation_ended"
	WeeklyEvent = "weekly_review"
	TurnedEvent = "flaky_turned_break"
)
